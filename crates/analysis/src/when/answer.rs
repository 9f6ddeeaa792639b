//! The figures that say when something happens.

use crashloop_kernel::{JobFailure, NeverReason, Span};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::Spread;

/// What failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The pod reached the phase Failed.
    Pod,
    /// The Job failed.
    Job(JobFailure),
    /// The rollout passed its progress deadline.
    Rollout,
}

impl Cause {
    /// The reason that Kubernetes would give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pod => "PodFailed",
            Self::Job(failure) => failure.name(),
            Self::Rollout => "ProgressDeadlineExceeded",
        }
    }
}

/// How the median failing trial fails.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// What failed.
    pub cause: Cause,
    /// The share of the failing trials that have this cause.
    pub share: f64,
    /// How often the container that ran most was started. Not counted for a rollout.
    pub runs: u32,
    /// How many pods were created. Not counted for a rollout.
    pub pods: u32,
}

/// The trials that end in one way: those that succeed, that fail, or that are replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// Their share of all trials.
    pub probability: f64,
    /// When they end.
    pub seconds: Spread,
}

/// How long a pod stays down once the cause has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovery {
    /// From the fix until the pod stays Ready.
    pub after_fix: Spread,
    /// The same, if the pod is deleted at the moment of the fix and replaced.
    pub after_deletion: Option<Spread>,
}

/// The figures of [`When`](crate::When).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WhenAnswer {
    /// The time with exact timing, if there is one.
    pub nominal: Option<Span>,
    /// The time, over the trials that get there.
    pub seconds: Option<Spread>,
    /// The share of trials that get there.
    pub probability: f64,
    /// The share of trials that were still under way at the horizon.
    pub undecided: f64,
    /// Why it can never happen, if that is proved. No trial is run then.
    pub never: Option<NeverReason>,
    /// How many trials the answer rests on.
    pub trials: u32,
    /// Where a trial gave up.
    pub horizon: Span,
    /// Whether the spread extends a measured steady state, instead of following each restart.
    pub extended: bool,
    /// How the trials fail, if the goal is to fail or to succeed.
    pub failure: Option<Failure>,
    /// The trials that succeed, if the goal is to fail or to succeed.
    pub completion: Option<Completion>,
    /// For [`Goal::Ready`](crate::Goal::Ready), in a scenario with a fix.
    pub recovery: Option<Recovery>,
    /// The trials that fail, if the goal is to fail or to succeed.
    pub failing: Option<Completion>,
    /// The trials in which a CronJob replaces its Job, if the goal is to fail or to succeed.
    pub replaced: Option<Completion>,
    /// When a Job that fails gets its Failed condition, which may be later than the decision.
    pub failed_condition: Option<Spread>,
    /// The same with exact timing.
    pub nominal_failed_condition: Option<Span>,
    /// The cap that the median trial reaches, if that is the goal. Pulls have a cap of their own.
    pub cap: Option<Span>,
    /// The back-off that STATUS shows first in the median trial, if that is the goal.
    pub back_off: Option<&'static str>,
    pub(super) json: Map<String, Value>,
}

/// The JSON that the command prints.
impl Serialize for WhenAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

impl WhenAnswer {
    /// Whether a reader would take the two for the same answer.
    pub(super) fn agrees(&self, other: &Self) -> bool {
        let fails = |answer: &Self| answer.failing.map_or(0.0, |end| end.probability);
        (self.probability - other.probability).abs() < 0.05
            && (fails(self) - fails(other)).abs() < 0.05
            && Spread::agree(self.seconds, other.seconds, 1.0)
    }
}
