//! The kinds of workload that a rule can be about, and an example of each.

use crashloop_kernel::{
    ConcurrencyPolicy, CronJob, DaemonSet, Deployment, Job, StatefulSet, Workload,
};
use crashloop_kube::manifest::{ScheduleError, schedule};

/// Often enough that a rule on the time since the last run is silent in good health.
const EXAMPLE_SCHEDULE: &str = "*/5 * * * *";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Controller {
    Deployment,
    StatefulSet,
    DaemonSet,
    Job,
    CronJob,
}

impl Controller {
    pub(crate) const ALL: [Self; 5] =
        [Self::Deployment, Self::StatefulSet, Self::DaemonSet, Self::Job, Self::CronJob];

    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Deployment => "Deployment",
            Self::StatefulSet => "StatefulSet",
            Self::DaemonSet => "DaemonSet",
            Self::Job => "Job",
            Self::CronJob => "CronJob",
        }
    }

    /// The kind of the object that owns its pods.
    pub(crate) fn pod_owner(self) -> &'static str {
        match self {
            Self::Deployment => "ReplicaSet",
            Self::CronJob => "Job",
            Self::StatefulSet | Self::DaemonSet | Self::Job => self.kind(),
        }
    }

    /// One with Kubernetes' defaults. A CronJob is due every five minutes, and its runs do not
    /// overlap.
    pub(crate) fn example(self) -> Result<Workload, ScheduleError> {
        Ok(match self {
            Self::Deployment => Workload::Deployment(Deployment::default()),
            Self::StatefulSet => Workload::StatefulSet(StatefulSet::default()),
            Self::DaemonSet => Workload::DaemonSet(DaemonSet::default()),
            Self::Job => Workload::Job(Job::default()),
            Self::CronJob => {
                let mut cron_job = CronJob::new(schedule(EXAMPLE_SCHEDULE)?, Job::default());
                cron_job.concurrency = ConcurrencyPolicy::Forbid;
                Workload::CronJob(cron_job)
            }
        })
    }
}
