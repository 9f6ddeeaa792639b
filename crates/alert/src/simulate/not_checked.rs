//! Why a rule cannot be checked.

/// What is known of one rule, or why nothing is.
pub type Checked<T> = Result<T, NotChecked>;

/// Why a rule cannot be evaluated faithfully. It says nothing about whether the rule would fire.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct NotChecked {
    obstacle: Obstacle,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    OtherMetrics,
    Other,
}

impl NotChecked {
    pub(super) fn new(obstacle: Obstacle, reason: impl Into<String>) -> Self {
        Self { obstacle, reason: reason.into() }
    }

    /// Whether the rule reads nothing about the state of pods or workloads.
    pub(crate) fn is_about_other_things(&self) -> bool {
        self.obstacle == Obstacle::OtherMetrics
    }
}
