//! A container: what its spec says, and how its process behaves.

use crate::{Distribution, Probe, ProbeKind, RestartPolicy, RestartRule, Span};

/// A container's place in its pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// An init container that must succeed before the next one starts.
    Init,
    /// An init container with `restartPolicy: Always`.
    Sidecar,
    /// A regular container.
    App,
}

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Exit {
    /// The process exits with this code.
    Code(u8),
    /// The kernel kills it for using too much memory.
    OutOfMemory,
    /// The runtime cannot start it, as when the binary is missing.
    StartError,
    /// The pod ended while the container was waiting, so the kubelet made an exit up for it.
    StatusUnknown,
    /// RestartAllContainers removed the container, so the kubelet made an exit up for it.
    RestartingAllContainers,
}

impl Exit {
    /// Exit code 0.
    pub const SUCCESS: Self = Self::Code(0);
    pub(crate) const SIGKILL: Self = Self::Code(137);

    /// The exit code in the container's status.
    pub fn code(self) -> u8 {
        match self {
            Self::Code(code) => code,
            Self::OutOfMemory | Self::StatusUnknown | Self::RestartingAllContainers => {
                Self::SIGKILL.code()
            }
            Self::StartError => 128,
        }
    }

    /// The reason in the container's status.
    pub fn reason(self) -> &'static str {
        match self {
            Self::SUCCESS => "Completed",
            Self::Code(_) => "Error",
            Self::OutOfMemory => "OOMKilled",
            Self::StartError => "StartError",
            Self::StatusUnknown => "ContainerStatusUnknown",
            Self::RestartingAllContainers => "RestartingAllContainers",
        }
    }

    /// Whether no runtime reported it. The status then has no times for it.
    #[inline]
    pub fn is_made_up(self) -> bool {
        matches!(self, Self::StatusUnknown | Self::RestartingAllContainers)
    }
}

/// What keeps a container from being created.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CreateFailure {
    /// Its image cannot be pulled.
    Pull,
    /// Its configuration is incomplete, as when a Secret is missing.
    Config,
}

/// A container: what its spec says, and how its process behaves.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Container {
    /// Its name, unique in the pod.
    pub name: String,
    /// Its image. Containers with the same image share a pull back-off.
    pub image: String,
    /// Its place in the pod.
    pub role: Role,
    /// Its own `restartPolicy`. A sidecar needs none.
    pub restart_policy: Option<RestartPolicy>,
    /// `restartPolicyRules`
    pub restart_rules: Vec<RestartRule>,
    /// `startupProbe`
    pub startup: Option<Probe>,
    /// `livenessProbe`
    pub liveness: Option<Probe>,
    /// `readinessProbe`
    pub readiness: Option<Probe>,
    /// How long each run lasts, unless it is killed.
    pub run: Distribution,
    /// How a run ends by itself.
    pub exit: Exit,
    /// Probes fail until this long into each run.
    pub healthy_after: Distribution,
    /// Probes fail again from this long into each run: a hang or a deadlock.
    pub healthy_until: Distribution,
    /// The chance that a run fails, from 0 to 1. The others are sound, as after a fix.
    pub failure_rate: f64,
    /// How long a sound run of a Job's container takes. Unset, it is as long as a failing one.
    pub run_when_fixed: Option<Distribution>,
    /// How long its `postStart` hook takes.
    pub post_start: Distribution,
    /// Whether that hook then fails, in each run that is not sound. The kubelet kills such a run.
    pub post_start_fails: bool,
    /// How long its `preStop` hook takes.
    pub pre_stop: Distribution,
    /// Whether a failing probe uses its whole timeout.
    pub probe_hangs: bool,
    /// The time from SIGTERM to exit.
    pub shutdown: Distribution,
    /// How a run ends when it obeys SIGTERM in time.
    pub shutdown_exit: Exit,
    /// What keeps it from being created.
    pub obstruction: Option<CreateFailure>,
}

impl Container {
    /// A regular container that stays up and healthy. Given a `run`, it exits with code 1.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            image: name.clone(),
            name,
            role: Role::App,
            restart_policy: None,
            restart_rules: Vec::new(),
            startup: None,
            liveness: None,
            readiness: None,
            run: Distribution::FOREVER,
            exit: Exit::Code(1),
            healthy_after: Distribution::ZERO,
            healthy_until: Distribution::FOREVER,
            failure_rate: 1.0,
            run_when_fixed: None,
            post_start: Distribution::ZERO,
            post_start_fails: false,
            pre_stop: Distribution::ZERO,
            probe_hangs: false,
            shutdown: Distribution::ZERO,
            shutdown_exit: Exit::Code(143),
            obstruction: None,
        }
    }

    /// An init container that succeeds at once.
    pub fn init(name: impl Into<String>) -> Self {
        Self { role: Role::Init, run: Distribution::ZERO, exit: Exit::SUCCESS, ..Self::new(name) }
    }

    /// A sidecar that stays up and healthy.
    pub fn sidecar(name: impl Into<String>) -> Self {
        Self { role: Role::Sidecar, ..Self::new(name) }
    }

    /// Its probe of this kind.
    pub fn probe(&self, kind: ProbeKind) -> Option<&Probe> {
        match kind {
            ProbeKind::Startup => self.startup.as_ref(),
            ProbeKind::Liveness => self.liveness.as_ref(),
            ProbeKind::Readiness => self.readiness.as_ref(),
        }
    }

    /// The place for its probe of this kind.
    pub fn probe_mut(&mut self, kind: ProbeKind) -> &mut Option<Probe> {
        match kind {
            ProbeKind::Startup => &mut self.startup,
            ProbeKind::Liveness => &mut self.liveness,
            ProbeKind::Readiness => &mut self.readiness,
        }
    }

    /// The probes that it has.
    pub fn probes(&self) -> impl Iterator<Item = (ProbeKind, &Probe)> {
        ProbeKind::ALL.iter().filter_map(|&kind| Some((kind, self.probe(kind)?)))
    }

    /// Its probe of this kind, if that can run.
    pub(crate) fn working_probe(&self, kind: ProbeKind) -> Option<&Probe> {
        self.probe(kind).filter(|probe| !probe.lacks_port)
    }

    /// The startup or readiness probe that it can never pass, since that lacks its port.
    pub fn impassable_probe(&self) -> Option<ProbeKind> {
        let lacks_port = |&kind: &ProbeKind| self.probe(kind).is_some_and(|probe| probe.lacks_port);
        [ProbeKind::Startup, ProbeKind::Readiness].into_iter().find(lacks_port)
    }

    /// The probe that decides whether a run comes up. Liveness waits for a startup probe.
    pub(crate) fn first_killing_probe(&self) -> Option<&Probe> {
        self.startup.as_ref().or(self.liveness.as_ref()).filter(|probe| !probe.lacks_port)
    }

    /// No probe comes sooner after a start. The worker counts from a start cut to whole seconds,
    /// and learns of a run only once its `postStart` hook has ended.
    pub(crate) fn earliest_probe(&self, probe: &Probe) -> Span {
        (probe.initial_delay - Span::SECOND).max(self.post_start.shortest())
    }

    /// A run that is healthy after this long is not killed, unless it inherits failures.
    pub fn allowed_warm_up(&self) -> Span {
        self.first_killing_probe().map_or(Span::LONGEST, |probe| {
            self.earliest_probe(probe)
                + probe.period * probe.failure_threshold.saturating_sub(1).into()
        })
    }

    /// Each of its times.
    pub fn times(&self) -> impl Iterator<Item = &Distribution> {
        // No `..` here, so that a new field must be judged.
        let Self {
            run,
            run_when_fixed,
            healthy_after,
            healthy_until,
            post_start,
            pre_stop,
            shutdown,
            name: _,
            image: _,
            role: _,
            restart_policy: _,
            restart_rules: _,
            startup: _,
            liveness: _,
            readiness: _,
            exit: _,
            failure_rate: _,
            post_start_fails: _,
            probe_hangs: _,
            shutdown_exit: _,
            obstruction: _,
        } = self;
        [run, healthy_after, healthy_until, post_start, pre_stop, shutdown]
            .into_iter()
            .chain(run_when_fixed)
    }

    pub(crate) fn times_mut(&mut self) -> impl Iterator<Item = &mut Distribution> {
        let Self { run, healthy_after, healthy_until, post_start, pre_stop, shutdown, .. } = self;
        [run, healthy_after, healthy_until, post_start, pre_stop, shutdown]
            .into_iter()
            .chain(&mut self.run_when_fixed)
    }

    /// The policy in force for this container, in a pod whose policy is `pod`.
    pub fn policy(&self, pod: RestartPolicy) -> RestartPolicy {
        match self.role {
            Role::Sidecar => RestartPolicy::Always,
            Role::Init | Role::App => self.restart_policy.unwrap_or(pod),
        }
    }

    /// Whether the kubelet restarts it after `exit`, in a pod whose policy is `pod`.
    #[inline]
    pub fn restarts_after(&self, exit: Exit, pod: RestartPolicy) -> bool {
        let failed = exit != Exit::SUCCESS;
        let by_policy = match self.policy(pod) {
            RestartPolicy::Always => true,
            RestartPolicy::OnFailure => failed,
            RestartPolicy::Never => false,
        };
        match self.matching_rule(exit) {
            Some(rule) if rule.restarts_all() => true,
            rule => (by_policy || rule.is_some()) && (failed || self.role != Role::Init),
        }
    }

    /// Whether the first of its rules to match `exit` is a RestartAllContainers.
    #[inline]
    pub(crate) fn restarts_all_after(&self, exit: Exit) -> bool {
        self.matching_rule(exit).is_some_and(RestartRule::restarts_all)
    }

    #[inline]
    fn matching_rule(&self, exit: Exit) -> Option<&RestartRule> {
        self.restart_rules.iter().find(|rule| rule.matches(exit.code()))
    }
}
