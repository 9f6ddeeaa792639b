//! What is simulated.

mod builders;
mod container;
mod cron_job;
mod job;
mod probe;
mod problem;
mod restart;
mod schedule;
mod strategy;
pub(crate) mod validate;
mod validate_job;
mod validate_workload;
mod workload;

pub use container::{Container, CreateFailure, Exit, Role};
pub use cron_job::{ConcurrencyPolicy, CronJob};
pub use job::{
    Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy, SuccessRule,
};
pub use probe::{Probe, ProbeKind};
pub use restart::{RestartPolicy, RestartRule};
pub use schedule::Schedule;
pub use strategy::{PodCount, PodCountError, RollingUpdate, Strategy, UpdateLimits};
pub use validate::ScenarioError;
pub use workload::{DaemonSet, Deployment, ReplicaSet, StatefulSet, Workload};

use crate::{Distribution, KubeletConfig, Span, Version};

/// Which reading of the back-off rule to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BackOffModel {
    /// What the kubelet does.
    Kubelet,
    /// What many guides say: every restart waits, and only a run of 10 minutes resets the delay.
    Docs,
}

/// A scenario in the making. [`Setup::validate`] turns it into one that can be simulated.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// The init containers and sidecars in order, then the regular containers.
    pub containers: Vec<Container>,
    /// The pod's `restartPolicy`.
    pub restart_policy: RestartPolicy,
    /// The pod's `terminationGracePeriodSeconds`.
    pub grace: Span,
    /// The pod's own `activeDeadlineSeconds`. A Job's is in [`Job::active_deadline`].
    pub active_deadline: Option<Span>,
    /// How long the pod tolerates an unreachable node.
    pub unreachable_toleration: Span,
    /// The controller that owns the pod.
    pub workload: Workload,
    /// The cluster's version.
    pub version: Version,
    /// The kubelet's settings.
    pub kubelet: KubeletConfig,
    /// Which reading of the back-off rule to apply.
    pub rules: BackOffModel,
    /// From a pod's creation to its first container's start.
    pub first_start: Distribution,
    /// From a sync's decision to any later start.
    pub start_lag: Distribution,
    /// When the cause begins: runs before that are sound, and the one under way fails then.
    pub broken_at: Option<Distribution>,
    /// When the cause goes away: runs that start from then on are sound.
    pub fixed_at: Option<Distribution>,
    /// When the pod is deleted.
    pub deleted_at: Option<Span>,
    /// When the pod's node stops answering.
    pub node_lost_at: Option<Span>,
    /// When the kubelet restarts, and forgets every back-off.
    pub kubelet_restarted_at: Option<Span>,
}

impl Setup {
    /// A bare pod with these containers, on a default cluster of the newest version.
    pub fn new(containers: Vec<Container>) -> Self {
        Self {
            containers,
            restart_policy: RestartPolicy::Always,
            grace: Span::from_secs(30),
            unreachable_toleration: Span::from_secs(300),
            workload: Workload::Pod,
            version: Version::NEWEST,
            kubelet: KubeletConfig::default(),
            rules: BackOffModel::Kubelet,
            first_start: Distribution::Uniform(Span::from_millis(300), Span::from_secs(3)),
            start_lag: Distribution::Uniform(Span::from_millis(100), Span::SECOND),
            fixed_at: None,
            deleted_at: None,
            node_lost_at: None,
            kubelet_restarted_at: None,
            broken_at: None,
            active_deadline: None,
        }
    }
}
