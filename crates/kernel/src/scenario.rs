//! A setup that Kubernetes would accept, ready to be simulated.

use std::ops::Deref;

use crate::setup::validate;
use crate::version::VersionRules;
use crate::{
    Container, Curve, Distribution, Exit, Job, Role, ScenarioError, Setup, Span, Workload,
};

impl Setup {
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

    /// The same workload in good health: every run is sound, and nothing disturbs or ends it.
    #[must_use]
    pub fn healthy(&self) -> Self {
        let mut setup = self.to_setup();
        (setup.broken_at, setup.fixed_at) = (None, Some(Distribution::ZERO));
        (setup.deleted_at, setup.node_lost_at, setup.kubelet_restarted_at) = (None, None, None);
        setup.active_deadline = None;
        if let Workload::Job(job) = &mut setup.workload {
            job.active_deadline = None;
        }
        for container in &mut setup.containers {
            container.healthy_after = Distribution::ZERO;
            let never_ends =
                container.run.longest() == Span::FOREVER || container.exit == Exit::StartError;
            if never_ends && container.role == Role::App && self.job().is_some() {
                container.run_when_fixed.get_or_insert(Distribution::ZERO);
            }
        }
        Self { setup, ..self.clone() }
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
