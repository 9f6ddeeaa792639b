//! What is simulated.

mod builders;
mod container;
mod job;
mod probe;
mod restart;
mod validate;
mod workload;

use std::ops::Deref;

pub use container::{Container, CreateFailure, Exit, Role};
pub use job::{Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy};
pub use probe::{Probe, ProbeKind};
pub use restart::{RestartPolicy, RestartRule};
pub use validate::ScenarioError;
pub use workload::{Deployment, Workload};

use crate::version::VersionRules;
use crate::{Curve, Distribution, KubeletConfig, Span, Version};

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

    /// Checks the setup as the API server and the kubelet would.
    ///
    /// # Errors
    /// If Kubernetes would refuse it, or it exceeds a limit of the model.
    pub fn validate(mut self) -> Result<Scenario, ScenarioError> {
        let curve = self.kubelet.curve(self.version)?;
        validate::check(&self)?;
        let shared = [&mut self.first_start, &mut self.start_lag].into_iter();
        let specs = self.containers.iter_mut().flat_map(Container::specs_mut).chain(shared);
        specs.chain(&mut self.fixed_at).for_each(Distribution::sort_measured);
        let mut name_order: Vec<usize> = (0..self.containers.len())
            .filter(|&index| self.containers[index].role == Role::App)
            .collect();
        name_order.sort_by_key(|&index| &self.containers[index].name);
        Ok(Scenario { curve, version_rules: self.version.version_rules(), name_order, setup: self })
    }
}

/// A valid [`Setup`], ready to be simulated. Its fields can be read through it.
#[derive(Clone, Debug)]
pub struct Scenario {
    setup: Setup,
    curve: Curve,
    pub(crate) version_rules: VersionRules,
    /// The regular containers, in the order of a pod's `containerStatuses`.
    pub(crate) name_order: Vec<usize>,
}

impl Scenario {
    /// A copy of the setup, to change and validate again.
    pub fn to_setup(&self) -> Setup {
        self.setup.clone()
    }

    /// The crash back-off curve that the version and the kubelet's settings give.
    pub fn curve(&self) -> Curve {
        self.curve
    }

    /// Whether nominal timing has one answer: no time but the two lags is random.
    pub fn has_nominal(&self) -> bool {
        !self
            .containers
            .iter()
            .flat_map(Container::specs)
            .chain(&self.fixed_at)
            .any(Distribution::is_random)
    }

    /// How many runs of one container pass before no list of times has items left.
    pub fn lead_in(&self) -> u32 {
        let specs = self.containers.iter().flat_map(Container::specs);
        specs.chain([&self.start_lag]).map(Distribution::lead_in).max().unwrap_or(0)
    }

    /// Whether nothing is due to end a loop from outside: no fix, lost node or Job controller.
    pub fn is_open_ended(&self) -> bool {
        self.fixed_at.is_none() && self.node_lost_at.is_none() && self.job().is_none()
    }

    pub(crate) fn job(&self) -> Option<&Job> {
        match &self.workload {
            Workload::Job(job) => Some(job),
            _ => None,
        }
    }

    /// How many of the containers are init containers or sidecars.
    pub(crate) fn init_count(&self) -> usize {
        self.containers.len() - self.name_order.len()
    }
}

impl Deref for Scenario {
    type Target = Setup;

    #[inline]
    fn deref(&self) -> &Setup {
        &self.setup
    }
}
