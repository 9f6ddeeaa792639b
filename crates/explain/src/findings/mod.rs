//! What the evidence amounts to, for each pod and each Job.

pub(crate) mod clues;
mod ending;
pub(crate) mod explainers;
pub(crate) mod finding;
pub(crate) mod inquiry;
pub(crate) mod jobs;
