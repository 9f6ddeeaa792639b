//! An event about a pod or a Job, or a line of the kubelet's log that says the same.

use crashloop_kernel::{ProbeKind, Span};

use super::{Printed, Timestamp};

/// An event, or a line of the kubelet's log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The container that it names.
    pub container: Option<String>,
    /// How often it happened. The kubelet drops events that come too fast, so this falls behind.
    pub count: Option<u32>,
    /// When it first happened.
    pub first: Option<Moment>,
    /// When it last happened.
    pub last: Option<Moment>,
}

/// The events that bear on restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// The pod was bound to its node.
    Scheduled,
    /// An image was pulled, or found on the node.
    Pulled,
    /// A pull failed, or was refused by its back-off.
    PullFailed,
    /// A container started.
    Started,
    /// A liveness or startup probe failed once.
    ProbeFailed(ProbeKind),
    /// A probe had a container killed.
    ProbeKill(ProbeKind),
    /// A `postStart` hook failed, which has its container killed.
    PostStartFailed,
    /// A restart was refused, with this delay if the message states it.
    BackOff(Option<Span>),
    /// The pod's sandbox was lost, which ends all its containers.
    SandboxChanged,
    /// A Job made a pod.
    PodCreated,
    /// A Job used up its `backoffLimit`, or its deadline.
    JobFailed,
}

/// When an event happened, as the paste gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// This long before the paste.
    Ago(Printed),
    /// At this time.
    At(Timestamp),
}

impl EventKind {
    /// Whether it shows, with nothing else, that a pod is in trouble.
    pub(super) fn is_trouble(self) -> bool {
        !matches!(
            self,
            Self::Scheduled | Self::Pulled | Self::Started | Self::PodCreated | Self::JobFailed
        )
    }
}

impl Event {
    /// Whether it names this container, or none.
    pub fn may_be_about(&self, container: &str) -> bool {
        container.is_empty() || self.container.as_ref().is_none_or(|name| name == container)
    }
}

impl Moment {
    /// The age, if that is how it is given.
    pub fn ago(self) -> Option<Printed> {
        match self {
            Self::Ago(age) => Some(age),
            Self::At(_) => None,
        }
    }

    /// The time, if that is how it is given.
    pub fn at(self) -> Option<Timestamp> {
        match self {
            Self::At(time) => Some(time),
            Self::Ago(_) => None,
        }
    }
}
