//! A setup that Kubernetes would accept, ready to be simulated.

use std::ops::Deref;

use crate::process::Process;
use crate::setup::validate;
use crate::version::VersionRules;
use crate::{
    Container, Curve, Distribution, Exit, Gate, Job, RestartPolicy, RestartRule, Role,
    ScenarioError, Setup, Span, Strategy, UpdateLimits, Workload,
};

impl Setup {
    /// Checks the setup as the API server and the kubelet would.
    ///
    /// # Errors
    /// If Kubernetes would refuse it, or it exceeds a limit of the model.
    pub fn validate(mut self) -> Result<Scenario, ScenarioError> {
        let curve = self.kubelet.curve(self.version)?;
        validate::check(&self)?;
        self.drop_disabled_fields();
        let shared = [&mut self.first_start, &mut self.start_lag].into_iter();
        let times = self.containers.iter_mut().flat_map(Container::times_mut).chain(shared);
        times
            .chain(&mut self.broken_at)
            .chain(&mut self.fixed_at)
            .for_each(Distribution::sort_measured);
        Ok(Scenario::new(self, curve))
    }

    /// The API server drops these in silence while their gates are off.
    fn drop_disabled_fields(&mut self) {
        let Workload::StatefulSet(set) = &mut self.workload else { return };
        if !self.version.has_stateful_set_min_ready() {
            set.min_ready = Span::ZERO;
        }
        if !self.version.has_start_ordinal() {
            set.first_ordinal = 0;
        }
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
    /// One for each container.
    pub(crate) processes: Vec<Process>,
    init_count: usize,
    pub(crate) relists_on_demand: bool,
    /// Without ContainerRestartRules, only the pod's policy says whether a status shows a wait. So
    /// under Never a sidecar does not, though it is restarted.
    pub(crate) shows_waits: bool,
    /// Whether the gate for RestartAllContainers is on, and whether a container has such a rule.
    pub(crate) may_restart_all: bool,
    pub(crate) has_restart_all_rule: bool,
    pub(crate) has_readiness_probe: bool,
}

impl Scenario {
    fn new(setup: Setup, curve: Curve) -> Self {
        let containers = || setup.containers.iter();
        let init_count = containers().filter(|container| container.role != Role::App).count();
        let mut name_order: Vec<usize> = (init_count..setup.containers.len()).collect();
        name_order.sort_by_key(|&index| &setup.containers[index].name);
        let is_on = |gate| setup.kubelet.gates.is_on(gate, setup.version);
        Self {
            curve,
            version_rules: setup.version.version_rules(),
            name_order,
            processes: containers().map(|container| Process::new(container, &setup)).collect(),
            init_count,
            relists_on_demand: is_on(Gate::OnDemandRelist),
            shows_waits: is_on(Gate::RestartRules) || setup.restart_policy != RestartPolicy::Never,
            may_restart_all: is_on(Gate::RestartAllContainers),
            has_restart_all_rule: containers()
                .flat_map(|c| &c.restart_rules)
                .any(RestartRule::restarts_all),
            has_readiness_probe: containers().any(|container| container.readiness.is_some()),
            setup,
        }
    }

    /// A copy of the setup, to change and validate again.
    pub fn to_setup(&self) -> Setup {
        self.setup.clone()
    }

    /// The same workload in good health: every run is sound, and nothing disturbs or ends it.
    #[must_use]
    pub fn healthy(&self) -> Self {
        let mut setup = self.to_setup();
        setup.broken_at = None;
        setup.fixed_at = Some(Distribution::ZERO);
        setup.deleted_at = None;
        setup.node_lost_at = None;
        setup.kubelet_restarted_at = None;
        setup.active_deadline = None;
        if let Some(job) = setup.workload.job_mut() {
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
        Self::new(setup, self.curve)
    }

    /// The crash back-off curve that the version and the kubelet's settings give.
    #[inline]
    pub fn curve(&self) -> Curve {
        self.curve
    }

    /// Whether nominal timing has one answer: nothing but the two lags is random.
    pub fn has_nominal(&self) -> bool {
        let times = self.containers.iter().flat_map(Container::times);
        !times.chain(&self.broken_at).chain(&self.fixed_at).any(Distribution::is_random)
            && self.containers.iter().all(|c| c.failure_rate == 0.0 || c.failure_rate == 1.0)
    }

    /// How many runs of one container pass before no list of times has items left.
    pub fn lead_in(&self) -> u32 {
        let times = self.containers.iter().flat_map(Container::times);
        times.chain([&self.start_lag]).map(Distribution::lead_in).max().unwrap_or(0)
    }

    /// Whether nothing is due to end a loop: no fix, sound run, deadline, lost node or controller.
    pub fn is_open_ended(&self) -> bool {
        self.fixed_at.is_none()
            && self.node_lost_at.or(self.active_deadline).is_none()
            && !self.controller_watches_pod()
            && self.containers.iter().all(|container| container.failure_rate == 1.0)
    }

    /// By when the cause has begun, and any deletion or restart of the kubelet has happened. A loop
    /// cannot be steady before that.
    pub fn last_disruption(&self) -> Span {
        let broken = self.broken_at.as_ref().map(Distribution::longest);
        broken.max(self.deleted_at).max(self.kubelet_restarted_at).unwrap_or_default()
    }

    /// What the workload's rolling update allows, rounded as its controller does. Any other
    /// strategy has zeros.
    ///
    /// ```
    /// use crashloop_kernel::{Container, Deployment, Setup, Workload};
    ///
    /// let mut workload = Workload::Deployment(Deployment::default());
    /// workload.set_replicas(10);
    /// let setup = Setup::new(vec![Container::new("app")]).with_workload(workload);
    /// let limits = setup.validate()?.update_limits();
    /// assert_eq!((limits.surge, limits.unavailable), (3, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update_limits(&self) -> UpdateLimits {
        let Some(Strategy::RollingUpdate(update)) = self.workload.strategy() else {
            return UpdateLimits::default();
        };
        let replicas = self.workload.replicas();
        let is_on = |gate| self.kubelet.gates.is_on(gate, self.version);
        let unavailable = match self.workload {
            Workload::StatefulSet(_) if !is_on(Gate::MaxUnavailableStatefulSet) => 1,
            Workload::DaemonSet(_) => update.max_unavailable.rounded_up(replicas),
            Workload::Deployment(_) | Workload::StatefulSet(_) => {
                update.max_unavailable.rounded_down(replicas)
            }
            Workload::Pod | Workload::ReplicaSet(_) | Workload::Job(_) | Workload::CronJob(_) => 0,
        };
        let surge = update.max_surge.rounded_up(replicas).min(replicas);
        // With neither, no pod could ever be replaced.
        UpdateLimits { surge, unavailable: unavailable.min(replicas).max(u32::from(surge == 0)) }
    }

    /// The template before an update: its pods are up at once, never fail, and stop as these do.
    pub(crate) fn before_update(&self) -> Self {
        let healthy = |container: &Container| {
            let Container { name, image, role, pre_stop, shutdown, shutdown_exit, .. } =
                container.clone();
            let run = if role == Role::Init { Distribution::ZERO } else { Distribution::FOREVER };
            let exit = Exit::SUCCESS;
            Container {
                image,
                role,
                run,
                exit,
                pre_stop,
                shutdown,
                shutdown_exit,
                ..Container::new(name)
            }
        };
        let setup = Setup {
            grace: self.grace,
            version: self.version,
            kubelet: self.kubelet.clone(),
            first_start: Distribution::ZERO,
            start_lag: Distribution::ZERO,
            ..Setup::new(self.containers.iter().map(healthy).collect())
        };
        Self::new(setup, self.curve)
    }

    /// Whether only its kubelet ever acts on the pod: it is not disrupted, and no controller would
    /// delete or replace it.
    #[inline]
    pub(crate) fn is_left_alone(&self) -> bool {
        self.deleted_at.or(self.node_lost_at).or(self.kubelet_restarted_at).is_none()
            && !self.controller_watches_pod()
    }

    /// Whether what the pod itself does can make its controller delete or replace it.
    #[inline]
    pub(crate) fn controller_watches_pod(&self) -> bool {
        self.job().is_some()
            || (self.workload.keeps_pods_running() && self.allows_a_final_exit() && self.may_end())
    }

    pub(crate) fn job(&self) -> Option<&Job> {
        self.workload.job()
    }

    /// How many of the containers are init containers or sidecars.
    #[inline]
    pub(crate) fn init_count(&self) -> usize {
        self.init_count
    }
}

impl Deref for Scenario {
    type Target = Setup;

    #[inline]
    fn deref(&self) -> &Setup {
        &self.setup
    }
}
