//! What a workload's probes and limits tolerate.
