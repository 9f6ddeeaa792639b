//! A CronJob's spec.

use std::fmt;

use super::{Job, Schedule};
use crate::Span;

/// When a CronJob makes its Jobs, and what it does with them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CronJob {
    /// The spec in its `jobTemplate`.
    pub job: Job,
    /// `schedule`
    pub schedule: Schedule,
    /// `concurrencyPolicy`
    pub concurrency: ConcurrencyPolicy,
    /// `startingDeadlineSeconds`
    pub starting_deadline: Option<Span>,
    /// `suspend`
    pub is_suspended: bool,
    /// `successfulJobsHistoryLimit`
    pub successful_history: u32,
    /// `failedJobsHistoryLimit`
    pub failed_history: u32,
}

impl CronJob {
    /// A CronJob that makes this Job on this schedule, with the defaults of Kubernetes.
    pub fn new(schedule: Schedule, job: Job) -> Self {
        Self {
            job,
            schedule,
            concurrency: ConcurrencyPolicy::Allow,
            starting_deadline: None,
            is_suspended: false,
            successful_history: 3,
            failed_history: 1,
        }
    }
}

/// What a CronJob does when a Job is due and the last one has not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConcurrencyPolicy {
    /// Both run.
    Allow,
    /// The new one waits, or is left out.
    Forbid,
    /// The old one is deleted.
    Replace,
}

impl ConcurrencyPolicy {
    /// Every policy.
    pub const ALL: &[Self] = &[Self::Allow, Self::Forbid, Self::Replace];
}

impl fmt::Display for ConcurrencyPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
