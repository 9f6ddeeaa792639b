//! Why one rule cannot be checked, or none.

use crashloop_kernel::{ScenarioError, Span};

use crate::monitoring::{Monitoring, misfit};

/// Why a rule cannot be evaluated faithfully. It says nothing about whether the rule would fire.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct NotChecked {
    obstacle: Obstacle,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    OtherMetrics,
    NoManifest,
    Other,
}

impl NotChecked {
    pub(crate) fn new(obstacle: Obstacle, reason: impl Into<String>) -> Self {
        Self { obstacle, reason: reason.into() }
    }

    /// Whether the rule reads nothing about the state of pods or workloads.
    pub fn is_about_other_things(&self) -> bool {
        self.obstacle == Obstacle::OtherMetrics
    }

    /// Whether it is about a kind of workload, and the pod's owner is not known.
    pub fn needs_manifest(&self) -> bool {
        self.obstacle == Obstacle::NoManifest
    }
}

/// Why no rule can be checked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AlertError {
    /// The scrape interval does not suit the time watched.
    #[error("{}", misfit("scrapes", *every, *until))]
    #[non_exhaustive]
    Scrape {
        /// The interval.
        every: Span,
        /// The time watched.
        until: Span,
    },
    /// The evaluation interval does not suit the time watched.
    #[error("{}", misfit("evaluations", *every, *until))]
    #[non_exhaustive]
    Evaluate {
        /// The interval.
        every: Span,
        /// The time watched.
        until: Span,
    },
    /// One trial's samples would not fit in memory.
    #[error("that many pods make too many samples; watch them for a shorter time")]
    TooManySamples,
    /// A sweep's range is empty or endless, or starts at zero.
    #[error("a sweep goes from a time above zero to a longer one, like 1s..15m")]
    SweepRange,
    /// A sweep names a container that the pod does not have.
    #[error("the pod has no container number {0}")]
    NoContainer(usize),
    /// One of a sweep's scenarios is not valid.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// The sample cannot be drawn.
    #[error(transparent)]
    Sampling(#[from] crashloop_analysis::Limit),
    /// The outcomes would not fit in memory.
    #[error("{trials} trials of {rules} rules would not fit in memory; ask for fewer of either")]
    #[non_exhaustive]
    TooManyTrials {
        /// How many rules can be checked.
        rules: usize,
        /// How many trials were asked for.
        trials: u32,
    },
}

pub(crate) fn validate(monitoring: &Monitoring) -> Result<(), AlertError> {
    let Monitoring { scrape, evaluate, until, .. } = *monitoring;
    if until > Span::LONGEST || !monitoring.allows(scrape) {
        return Err(AlertError::Scrape { every: scrape, until });
    }
    if !monitoring.allows(evaluate) {
        return Err(AlertError::Evaluate { every: evaluate, until });
    }
    Ok(())
}
