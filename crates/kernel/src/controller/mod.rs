//! The controllers that decide when a workload has failed or succeeded.

mod deployment;
mod job;

pub use deployment::Rollout;
pub(crate) use job::{Decision, JobController};
