//! What the kubelet publishes about a pod.

mod conditions;
mod row;
mod summary;

pub use conditions::Condition;
pub use row::Row;
pub use summary::{PrintedState, Summary};

use crate::sampler::NodeClocks;
use crate::{Exit, Instant, Span, Termination};

/// A pod's phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Some regular container has never run.
    Pending,
    /// Some container runs, or will again.
    Running,
    /// All regular containers succeeded, for good.
    Succeeded,
    /// All have stopped for good, and one failed.
    Failed,
}

impl Phase {
    /// The name that Kubernetes gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "Pending",
            Self::Running => "Running",
            Self::Succeeded => "Succeeded",
            Self::Failed => "Failed",
        }
    }

    /// Whether it is final.
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed)
    }
}

/// Why a container is waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaitReason {
    /// It has not run yet.
    ContainerCreating,
    /// It has not run yet, in a pod with init containers.
    PodInitializing,
    /// A restart was refused, with this delay.
    CrashLoopBackOff(Span),
    /// A pull failed.
    ErrImagePull,
    /// A pull was refused.
    ImagePullBackOff,
    /// Its configuration is incomplete.
    CreateContainerConfigError,
    /// The runtime could not start it.
    RunContainerError,
    /// Its `postStart` hook failed.
    PostStartHookError,
    /// It was removed, to start again with all the others.
    RestartingAllContainers,
}

impl WaitReason {
    /// The name that Kubernetes gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ContainerCreating => "ContainerCreating",
            Self::PodInitializing => "PodInitializing",
            Self::CrashLoopBackOff(_) => "CrashLoopBackOff",
            Self::ErrImagePull => "ErrImagePull",
            Self::ImagePullBackOff => "ImagePullBackOff",
            Self::CreateContainerConfigError => "CreateContainerConfigError",
            Self::RunContainerError => "RunContainerError",
            Self::PostStartHookError => "PostStartHookError",
            Self::RestartingAllContainers => "RestartingAllContainers",
        }
    }
}

/// A container's state. Kubernetes has these three and no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainerState {
    /// It is waiting to run.
    Waiting(WaitReason),
    /// It has been running since this moment.
    Running(Instant),
    /// It has exited.
    Terminated(Termination),
}

/// One entry of `containerStatuses` or `initContainerStatuses`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ContainerStatus {
    /// `state`
    pub state: ContainerState,
    /// `lastState.terminated`
    pub last: Option<Termination>,
    /// `restartCount`
    pub restarts: u32,
    /// `started`
    pub started: bool,
    /// `ready`
    pub ready: bool,
}

impl ContainerStatus {
    pub(crate) fn waiting(reason: WaitReason) -> Self {
        let state = ContainerState::Waiting(reason);
        Self { state, last: None, restarts: 0, started: false, ready: false }
    }

    /// The newest run that the status shows as ended.
    #[inline]
    pub fn newest_exit(&self) -> Option<Termination> {
        match self.state {
            ContainerState::Terminated(run) => Some(run),
            _ => self.last,
        }
    }

    pub(crate) fn is_running(&self) -> bool {
        matches!(self.state, ContainerState::Running(_))
    }

    /// Whether it is waiting, or was when its pod ended.
    pub(crate) fn is_waiting(&self) -> bool {
        match self.state {
            ContainerState::Waiting(_) => true,
            ContainerState::Running(_) => false,
            ContainerState::Terminated(run) => run.exit == Exit::StatusUnknown,
        }
    }

    pub(crate) fn has_succeeded(&self) -> bool {
        matches!(self.state, ContainerState::Terminated(run) if run.exit == Exit::SUCCESS)
    }
}

/// A pod's status, as the API server holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PodStatus {
    /// When the pod was created.
    pub created: Instant,
    /// Its phase.
    pub phase: Phase,
    /// One status for each of the scenario's containers, in that order; none before the first sync.
    pub containers: Vec<ContainerStatus>,
    /// The Initialized condition.
    pub initialized: bool,
    /// The Ready condition.
    pub ready: bool,
    /// Whether the pod has a deletion timestamp.
    pub terminating: bool,
    /// Why the kubelet failed the pod, if not because of its containers: `DeadlineExceeded`.
    pub reason: Option<&'static str>,
    /// The phase that the conditions speak of. A terminal one is not shown while containers may run.
    pub(crate) computed_phase: Phase,
    pub(crate) evicted: bool,
    pub(crate) all_restarting: bool,
    pub(crate) containers_ready: bool,
    pub(crate) has_sandbox: bool,
    pub(crate) node: NodeClocks,
}

impl PodStatus {
    /// The status of a pod that no kubelet has seen yet.
    pub(crate) fn pending(created: Instant, node: NodeClocks) -> Self {
        Self {
            created,
            phase: Phase::Pending,
            containers: Vec::new(),
            initialized: false,
            ready: false,
            terminating: false,
            reason: None,
            computed_phase: Phase::Pending,
            evicted: false,
            all_restarting: false,
            containers_ready: false,
            has_sandbox: false,
            node,
        }
    }

    /// The time from `then` to `now` as kubectl reckons it: the API stores `then` in whole seconds.
    pub fn since(&self, then: Instant, now: Instant) -> Span {
        (now - then) + self.node.truncation(then)
    }
}
