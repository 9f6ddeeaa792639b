//! What a controller reports about its pods.

mod deployment;
mod observer;
mod status;

pub use deployment::Rollout;
pub use status::{Progressing, WorkloadStatus};
