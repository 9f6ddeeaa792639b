//! Workload manifests.
