//! The `status` of a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job.

use crate::{Instant, JobFailure};

/// A workload's `status`. What its kind does not have keeps its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadStatus {
    /// `replicas`, or a Job's `active`.
    pub replicas: u32,
    /// How many pods are Ready.
    pub ready: u32,
    /// How many have been Ready for a Deployment's `minReadySeconds`.
    pub available: u32,
    /// A Deployment's Available condition.
    pub has_minimum_availability: bool,
    /// A Deployment's Progressing condition.
    pub progressing: Progressing,
    /// How many of a Job's pods have succeeded.
    pub succeeded: u32,
    /// How many of a Job's pods have failed.
    pub failed: u32,
    /// When a Job got its Complete condition.
    pub completed_at: Option<Instant>,
    /// The reason in a Job's Failed condition.
    pub failure: Option<JobFailure>,
    /// Whether `ttlSecondsAfterFinished` has removed the Job and its pods.
    pub is_removed: bool,
}

/// A Deployment's Progressing condition, by its reason.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progressing {
    /// True: the rollout goes on.
    #[default]
    ReplicaSetUpdated,
    /// True: all replicas have been available at once. Later crashes do not undo that.
    NewReplicaSetAvailable,
    /// False: there has been no progress for `progressDeadlineSeconds`.
    ProgressDeadlineExceeded,
}

impl Progressing {
    /// The condition's reason.
    pub fn name(self) -> &'static str {
        match self {
            Self::ReplicaSetUpdated => "ReplicaSetUpdated",
            Self::NewReplicaSetAvailable => "NewReplicaSetAvailable",
            Self::ProgressDeadlineExceeded => "ProgressDeadlineExceeded",
        }
    }

    /// Whether the condition is True.
    pub fn holds(self) -> bool {
        self != Self::ProgressDeadlineExceeded
    }
}
