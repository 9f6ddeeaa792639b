//! What a review cannot check.

use super::file::File;

pub(crate) struct Gap<'r> {
    pub file: &'r File,
    pub line: usize,
    /// The workload's kind and name, as far as they are known.
    pub kind: Option<String>,
    pub name: Option<String>,
    /// Whether it is in a Kubernetes object, and not in some other text.
    pub is_in_an_object: bool,
    pub reason: String,
    pub weight: Weight,
}

/// Whether a gap can hide a fault of the release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    /// It is not a workload, or not yet one, so it is only named.
    Named,
    /// It bears only on how long a rollout takes.
    WithTimeout,
    /// The release must not pass.
    Fatal,
}

impl<'r> Gap<'r> {
    pub(crate) fn new(
        file: &'r File,
        line: usize,
        weight: Weight,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            file,
            line,
            kind: None,
            name: None,
            is_in_an_object: false,
            reason: reason.into(),
            weight,
        }
    }
}
