//! Answers about Kubernetes crash loops, as typed reports and in plain words.

pub mod alert;
pub mod check;
pub mod explain;
