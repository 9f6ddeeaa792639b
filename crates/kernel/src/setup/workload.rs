//! The controller that owns the pod.

use crate::{Job, Span};

/// The controller that owns the pod.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Workload {
    /// None: a bare pod.
    Pod,
    /// A Deployment.
    Deployment(Deployment),
    /// A ReplicaSet or ReplicationController.
    ReplicaSet,
    /// A StatefulSet.
    StatefulSet,
    /// A DaemonSet.
    DaemonSet,
    /// A Job, or the Job that a CronJob makes.
    Job(Job),
}

impl Workload {
    /// Its Kubernetes kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Pod => "Pod",
            Self::Deployment(_) => "Deployment",
            Self::ReplicaSet => "ReplicaSet",
            Self::StatefulSet => "StatefulSet",
            Self::DaemonSet => "DaemonSet",
            Self::Job(_) => "Job",
        }
    }

    /// Whether it keeps its pods running, where a Job or a bare pod may finish.
    pub fn keeps_pods_running(&self) -> bool {
        !matches!(self, Self::Pod | Self::Job(_))
    }

    /// Whether it makes a new pod without waiting for the old one to go.
    pub(crate) fn replaces_at_once(&self) -> bool {
        matches!(self, Self::Deployment(_) | Self::ReplicaSet)
    }
}

/// What decides a Deployment's rollout. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Deployment {
    /// `replicas`
    pub replicas: u32,
    /// `progressDeadlineSeconds`
    pub progress_deadline: Span,
    /// `minReadySeconds`
    pub min_ready: Span,
    /// `maxUnavailable` as a number of pods. Unset, it is a quarter of the replicas.
    pub max_unavailable: Option<u32>,
}

impl Deployment {
    /// A rollout simulates no more replicas than this.
    pub const MOST_REPLICAS: u32 = 100;
}

impl Default for Deployment {
    fn default() -> Self {
        Self {
            replicas: 1,
            progress_deadline: Span::from_secs(600),
            min_ready: Span::ZERO,
            max_unavailable: None,
        }
    }
}
