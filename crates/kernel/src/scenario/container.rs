//! A container: what its spec says, and how its process behaves.

use std::fmt;

use crate::{Distribution, Span};

/// When a container is restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RestartPolicy {
    /// After any exit.
    Always,
    /// After a failure.
    OnFailure,
    /// Not at all.
    Never,
}

impl RestartPolicy {
    /// Every policy.
    pub const ALL: &[Self] = &[Self::Always, Self::OnFailure, Self::Never];
}

impl fmt::Display for RestartPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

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
}

impl Exit {
    /// Exit code 0.
    pub const SUCCESS: Self = Self::Code(0);
    pub(crate) const SIGKILL: Self = Self::Code(137);

    /// The exit code in the container's status.
    pub fn code(self) -> u8 {
        match self {
            Self::Code(code) => code,
            Self::OutOfMemory => Self::SIGKILL.code(),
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
        }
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

/// One of `restartPolicyRules`, with the action Restart.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestartRule {
    /// Restart on these exit codes.
    In(Vec<i32>),
    /// Restart on all but these exit codes.
    NotIn(Vec<i32>),
}

impl RestartRule {
    pub(super) fn codes(&self) -> &[i32] {
        let (Self::In(codes) | Self::NotIn(codes)) = self;
        codes
    }

    fn matches(&self, exit: Exit) -> bool {
        self.codes().contains(&exit.code().into()) == matches!(self, Self::In(_))
    }
}

/// The three kinds of probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeKind {
    /// Holds the other two back, and kills a container that does not come up.
    Startup,
    /// Kills a container that does not answer.
    Liveness,
    /// Marks a container ready.
    Readiness,
}

impl ProbeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Startup, Self::Liveness, Self::Readiness];
}

impl fmt::Display for ProbeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Startup => "startup",
            Self::Liveness => "liveness",
            Self::Readiness => "readiness",
        })
    }
}

/// A probe's timing. The default is that of Kubernetes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Probe {
    /// `initialDelaySeconds`
    pub initial_delay: Span,
    /// `periodSeconds`
    pub period: Span,
    /// `timeoutSeconds`
    pub timeout: Span,
    /// `failureThreshold`
    pub failure_threshold: u32,
    /// `successThreshold`
    pub success_threshold: u32,
    /// The probe's own `terminationGracePeriodSeconds`.
    pub grace: Option<Span>,
}

impl Probe {
    /// No pass comes sooner after a start. The worker counts from a start cut to whole seconds.
    pub(crate) fn earliest_pass(&self) -> Span {
        self.initial_delay - Span::SECOND
    }

    /// No two passes begin further apart.
    pub(crate) fn longest_stride(&self) -> Span {
        self.period.max(self.timeout)
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            initial_delay: Span::ZERO,
            period: Span::from_secs(10),
            timeout: Span::SECOND,
            failure_threshold: 3,
            success_threshold: 1,
            grace: None,
        }
    }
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

    /// The probe that decides whether a run comes up. After a startup probe, liveness passes too.
    pub(crate) fn first_killing_probe(&self) -> Option<&Probe> {
        self.startup.as_ref().or(self.liveness.as_ref())
    }

    /// A run that is healthy after this long is not killed, unless it inherits failures.
    pub(crate) fn allowed_warm_up(&self) -> Span {
        self.first_killing_probe().map_or(Span::LONGEST, |probe| {
            probe.earliest_pass() + probe.period * probe.failure_threshold.saturating_sub(1).into()
        })
    }

    pub(crate) fn specs(&self) -> [&Distribution; 3] {
        [&self.run, &self.healthy_after, &self.shutdown]
    }

    pub(super) fn specs_mut(&mut self) -> [&mut Distribution; 3] {
        [&mut self.run, &mut self.healthy_after, &mut self.shutdown]
    }

    /// The policy in force for this container, in a pod whose policy is `pod`.
    pub fn policy(&self, pod: RestartPolicy) -> RestartPolicy {
        match self.role {
            Role::Sidecar => RestartPolicy::Always,
            Role::Init | Role::App => self.restart_policy.unwrap_or(pod),
        }
    }

    /// Whether the kubelet restarts it after `exit`, in a pod whose policy is `pod`.
    pub fn restarts_after(&self, exit: Exit, pod: RestartPolicy) -> bool {
        let failed = exit != Exit::SUCCESS;
        let by_policy = match self.policy(pod) {
            RestartPolicy::Always => true,
            RestartPolicy::OnFailure => failed,
            RestartPolicy::Never => false,
        };
        (failed || self.role != Role::Init)
            && (by_policy || self.restart_rules.iter().any(|rule| rule.matches(exit)))
    }
}
