//! What a workload's probes and limits allow at worst, and the least change that allows more.
//!
//! The other questions ask what is likely. These figures hold for every phase of a probe's ticks,
//! and however early or late the kubelet acts.

mod attempts;
pub(crate) mod job;
mod lateness;
pub(crate) mod probes;
mod ranges;
pub(crate) mod rollout;
pub(crate) mod trials;
