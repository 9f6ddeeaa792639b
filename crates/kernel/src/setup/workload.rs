//! The controller that owns the pod.

use super::{CronJob, Job, PodCount, RollingUpdate, Strategy};
use crate::Span;

/// The controller that owns the pod.
///
/// A match on it needs no wildcard, so that a new kind stops the build wherever it must be judged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Workload {
    /// None: a bare pod.
    Pod,
    /// A Deployment.
    Deployment(Deployment),
    /// A ReplicaSet or ReplicationController.
    ReplicaSet(ReplicaSet),
    /// A StatefulSet.
    StatefulSet(StatefulSet),
    /// A DaemonSet.
    DaemonSet(DaemonSet),
    /// A Job.
    Job(Job),
    /// A CronJob.
    CronJob(CronJob),
}

impl Workload {
    /// No more pods than this are simulated side by side.
    pub const MOST_REPLICAS: u32 = 50_000;

    /// Its Kubernetes kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Pod => "Pod",
            Self::Deployment(_) => "Deployment",
            Self::ReplicaSet(_) => "ReplicaSet",
            Self::StatefulSet(_) => "StatefulSet",
            Self::DaemonSet(_) => "DaemonSet",
            Self::Job(_) => "Job",
            Self::CronJob(_) => "CronJob",
        }
    }

    /// Whether it keeps its pods running, where a Job or a bare pod may finish.
    pub fn keeps_pods_running(&self) -> bool {
        *self != Self::Pod && self.job().is_none()
    }

    /// Whether a change of its template is rolled out to its pods.
    pub fn has_rollout(&self) -> bool {
        self.strategy().is_some()
    }

    /// The Job, or the template of a CronJob's Jobs.
    #[inline]
    pub fn job(&self) -> Option<&Job> {
        match self {
            Self::Job(job) | Self::CronJob(CronJob { job, .. }) => Some(job),
            Self::Pod
            | Self::Deployment(_)
            | Self::ReplicaSet(_)
            | Self::StatefulSet(_)
            | Self::DaemonSet(_) => None,
        }
    }

    /// Like [`Self::job`], to change it.
    pub fn job_mut(&mut self) -> Option<&mut Job> {
        match self {
            Self::Job(job) | Self::CronJob(CronJob { job, .. }) => Some(job),
            Self::Pod
            | Self::Deployment(_)
            | Self::ReplicaSet(_)
            | Self::StatefulSet(_)
            | Self::DaemonSet(_) => None,
        }
    }

    /// How many pods it runs side by side.
    pub fn replicas(&self) -> u32 {
        match self {
            Self::Pod => 1,
            Self::Deployment(Deployment { replicas, .. })
            | Self::ReplicaSet(ReplicaSet { replicas, .. })
            | Self::StatefulSet(StatefulSet { replicas, .. }) => *replicas,
            Self::DaemonSet(set) => set.nodes.unwrap_or(1),
            Self::Job(job) | Self::CronJob(CronJob { job, .. }) => job.width(),
        }
    }

    /// Sets `replicas`, or a DaemonSet's nodes, and says whether this kind has them.
    pub fn set_replicas(&mut self, count: u32) -> bool {
        match self {
            Self::Deployment(Deployment { replicas, .. })
            | Self::ReplicaSet(ReplicaSet { replicas, .. })
            | Self::StatefulSet(StatefulSet { replicas, .. }) => *replicas = count,
            Self::DaemonSet(set) => set.nodes = Some(count),
            Self::Pod | Self::Job(_) | Self::CronJob(_) => return false,
        }
        true
    }

    /// `minReadySeconds`: how long a pod must be Ready before it is available.
    pub fn min_ready(&self) -> Span {
        match self {
            Self::Deployment(Deployment { min_ready, .. })
            | Self::ReplicaSet(ReplicaSet { min_ready, .. })
            | Self::StatefulSet(StatefulSet { min_ready, .. })
            | Self::DaemonSet(DaemonSet { min_ready, .. }) => *min_ready,
            Self::Pod | Self::Job(_) | Self::CronJob(_) => Span::ZERO,
        }
    }

    /// Sets `minReadySeconds`, and says whether this kind has it.
    pub fn set_min_ready(&mut self, time: Span) -> bool {
        match self {
            Self::Deployment(Deployment { min_ready, .. })
            | Self::ReplicaSet(ReplicaSet { min_ready, .. })
            | Self::StatefulSet(StatefulSet { min_ready, .. })
            | Self::DaemonSet(DaemonSet { min_ready, .. }) => *min_ready = time,
            Self::Pod | Self::Job(_) | Self::CronJob(_) => return false,
        }
        true
    }

    /// How it replaces its pods when its template changes, if it does.
    pub fn strategy(&self) -> Option<Strategy> {
        match self {
            Self::Deployment(Deployment { strategy, .. })
            | Self::StatefulSet(StatefulSet { strategy, .. })
            | Self::DaemonSet(DaemonSet { strategy, .. }) => Some(*strategy),
            Self::Pod | Self::ReplicaSet(_) | Self::Job(_) | Self::CronJob(_) => None,
        }
    }

    /// Like [`Self::strategy`], to change it.
    pub fn strategy_mut(&mut self) -> Option<&mut Strategy> {
        match self {
            Self::Deployment(Deployment { strategy, .. })
            | Self::StatefulSet(StatefulSet { strategy, .. })
            | Self::DaemonSet(DaemonSet { strategy, .. }) => Some(strategy),
            Self::Pod | Self::ReplicaSet(_) | Self::Job(_) | Self::CronJob(_) => None,
        }
    }
}

/// A Deployment's spec. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deployment {
    /// `replicas`
    pub replicas: u32,
    /// `minReadySeconds`
    pub min_ready: Span,
    /// `strategy`
    pub strategy: Strategy,
    /// `progressDeadlineSeconds`, or [`Span::FOREVER`] for none.
    pub progress_deadline: Span,
}

impl Default for Deployment {
    fn default() -> Self {
        let quarter = PodCount::Percent(25);
        Self {
            replicas: 1,
            min_ready: Span::ZERO,
            strategy: Strategy::RollingUpdate(RollingUpdate::new(quarter, quarter)),
            progress_deadline: Span::from_secs(600),
        }
    }
}

/// A ReplicaSet's spec. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplicaSet {
    /// `replicas`
    pub replicas: u32,
    /// `minReadySeconds`
    pub min_ready: Span,
}

impl Default for ReplicaSet {
    fn default() -> Self {
        Self { replicas: 1, min_ready: Span::ZERO }
    }
}

/// A StatefulSet's spec. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatefulSet {
    /// `replicas`
    pub replicas: u32,
    /// `minReadySeconds`
    pub min_ready: Span,
    /// `updateStrategy`
    pub strategy: Strategy,
    /// Whether `podManagementPolicy` is Parallel, and not OrderedReady.
    pub is_parallel: bool,
    /// `ordinals.start`: the number in the name of the pod in slot 0.
    pub first_ordinal: u32,
}

impl Default for StatefulSet {
    fn default() -> Self {
        Self {
            replicas: 1,
            min_ready: Span::ZERO,
            strategy: Strategy::ONE_AT_A_TIME,
            is_parallel: false,
            first_ordinal: 0,
        }
    }
}

/// A DaemonSet's spec. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DaemonSet {
    /// How many nodes it runs on, which its manifest does not say. Unknown, one is simulated.
    pub nodes: Option<u32>,
    /// `minReadySeconds`
    pub min_ready: Span,
    /// `updateStrategy`
    pub strategy: Strategy,
}

impl Default for DaemonSet {
    fn default() -> Self {
        Self { nodes: None, min_ready: Span::ZERO, strategy: Strategy::ONE_AT_A_TIME }
    }
}
