//! The `status` of a Deployment, ReplicaSet, StatefulSet, DaemonSet, Job or CronJob.

use crate::Instant;

/// A workload's `status`. What its kind does not have keeps its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkloadStatus {
    /// `replicas`, a DaemonSet's `currentNumberScheduled`, or a Job's `active`.
    pub replicas: u32,
    /// How many of those are Ready. A StatefulSet or DaemonSet counts terminating pods too.
    pub ready: u32,
    /// How many have been Ready for `minReadySeconds`.
    pub available: u32,
    /// How many have the new template.
    pub updated: u32,
    /// A StatefulSet's `currentReplicas`.
    pub current: u32,
    /// Whether a StatefulSet's `currentRevision` is its `updateRevision`.
    pub is_revision_current: bool,
    /// How many old pods get traffic: they are Ready, and not being deleted.
    pub ready_old: u32,
    /// How many new pods get traffic.
    pub ready_new: u32,
    /// A Deployment's Available condition.
    pub has_minimum_availability: bool,
    /// A Deployment's Progressing condition.
    pub progressing: Progressing,
    /// When a Deployment's rollout last made progress. Its deadline counts from then.
    pub last_progress: Instant,
    /// When a Job was created.
    pub created_at: Instant,
    /// How many of a Job's pods have succeeded.
    pub succeeded: u32,
    /// How many of a Job's pods have failed.
    pub failed: u32,
    /// When a Job got its Complete condition.
    pub completed_at: Option<Instant>,
    /// The reason in a Job's Failed condition.
    pub failure: Option<JobFailure>,
    /// Whether a Job has been deleted. Its pods that had ended are gone with it.
    pub is_removed: bool,
}

impl WorkloadStatus {
    /// Whether a Job has its Complete or its Failed condition.
    pub fn is_finished(&self) -> bool {
        self.completed_at.is_some() || self.failure.is_some()
    }

    /// Whether it has just the `wanted` pods, and all are new and available.
    pub(crate) fn is_complete(&self, wanted: u32) -> bool {
        [self.replicas, self.updated, self.available] == [wanted; 3]
    }
}

/// A CronJob's `status`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CronJobStatus {
    /// How many of its Jobs have not finished.
    pub active: u32,
    /// `lastScheduleTime`: when its latest Job was due.
    pub last_schedule: Option<Instant>,
    /// `lastSuccessfulTime`
    pub last_success: Option<Instant>,
    /// The first due time after `last_schedule`, or after its creation. It may have passed.
    pub next_due: Instant,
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

/// Why a Job failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum JobFailure {
    /// It used up `backoffLimit`.
    BackoffLimitExceeded,
    /// It outlasted `activeDeadlineSeconds`.
    DeadlineExceeded,
    /// A FailJob rule of `podFailurePolicy` matched.
    PodFailurePolicy,
    /// Every index is over, and some failed.
    FailedIndexes,
    /// More than `maxFailedIndexes` indexes failed.
    MaxFailedIndexesExceeded,
}

impl JobFailure {
    /// The reason in the Job's condition.
    pub fn name(self) -> &'static str {
        match self {
            Self::BackoffLimitExceeded => "BackoffLimitExceeded",
            Self::DeadlineExceeded => "DeadlineExceeded",
            Self::PodFailurePolicy => "PodFailurePolicy",
            Self::FailedIndexes => "FailedIndexes",
            Self::MaxFailedIndexesExceeded => "MaxFailedIndexesExceeded",
        }
    }
}
