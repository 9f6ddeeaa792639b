//! What a controller reports about its pods.

mod deployment;

pub use deployment::Rollout;
