//! Questions asked of many simulated pods.

pub mod alert;
pub mod explain;
