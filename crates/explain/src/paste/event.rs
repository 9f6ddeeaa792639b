//! An event about a pod or a Job, or a line of the kubelet's log that says the same.

use crashloop_kernel::{ProbeKind, Span};

use crate::meanings::{CauseKind, Gravity, Meaning, excerpt};

use super::{Printed, Timestamp};

/// An event, or a line of the kubelet's log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Event {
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
    /// What it says of why.
    pub message: Option<Message>,
}

/// The paste's own words on what went wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    /// What they are about.
    pub kind: CauseKind,
    /// Where they stand.
    pub origin: Origin,
    /// The words, cut if they are very many. They may hold control characters.
    pub text: String,
}

/// Where a message stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// In an event.
    Event,
    /// In the status of the pod or of a container.
    Status,
    /// In the kubelet's log.
    Kubelet,
    /// In the output of `kubectl logs`.
    Log,
    /// On a line by itself.
    Loose,
}

impl Message {
    /// No more of a message is kept than this many characters.
    const LONGEST: usize = 2000;

    pub(super) fn new(kind: CauseKind, origin: Origin, text: &str) -> Self {
        Self { kind, origin, text: text.trim().chars().take(Self::LONGEST).collect() }
    }

    /// What it mostly means.
    pub(crate) fn meaning(&self) -> Option<&'static Meaning> {
        Meaning::of(self.kind, &self.text)
    }

    /// The part that matters.
    pub(crate) fn excerpt(&self) -> String {
        excerpt(&self.text, self.kind == CauseKind::Log, self.meaning())
    }
}

/// The events that bear on restarts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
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
    /// Nothing that bears on the times, but it has a message.
    Other,
}

/// When an event happened, as the paste gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Moment {
    /// This long before the paste.
    Ago(Printed),
    /// At this time.
    At(Timestamp),
}

impl EventKind {
    /// Whether it is about a Job, and not about a pod.
    pub(super) fn is_of_a_job(self) -> bool {
        matches!(self, Self::PodCreated | Self::JobFailed)
    }
}

impl Event {
    /// A message with no time.
    pub(crate) fn saying(kind: CauseKind, origin: Origin, text: &str) -> Self {
        let message = Some(Message::new(kind, origin, text));
        Self {
            kind: EventKind::Other,
            container: None,
            count: None,
            first: None,
            last: None,
            message,
        }
    }

    /// The message in a status that has this reason, unless it only states a back-off.
    pub(super) fn of_status(container: &str, reason: &str, text: &str) -> Option<Self> {
        let kind =
            CauseKind::of_reason(reason).or(CauseKind::of_message(text).map(|(kind, _)| kind));
        let text = if kind.is_some() {
            text
        } else {
            text.lines().max_by_key(|line| Gravity::of(line))?
        };
        let event = Self::saying(kind.unwrap_or(CauseKind::Log), Origin::Status, text);
        let container = Some(container.to_owned()).filter(|name| !name.is_empty());
        let says_why = !text.trim().is_empty() && reason != "CrashLoopBackOff";
        says_why.then_some(Self { container, ..event })
    }

    /// Whether it says why a container cannot be created.
    pub(crate) fn blocks_creation(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.kind.blocks_creation())
    }

    /// Whether it shows, with nothing else, that a pod is in trouble.
    pub(super) fn is_trouble(&self) -> bool {
        match self.kind {
            EventKind::Scheduled | EventKind::Pulled | EventKind::Started => false,
            EventKind::Other => self.message.as_ref().is_some_and(|message| {
                let is_logged_error =
                    message.origin == Origin::Log && Gravity::of(&message.text) >= Gravity::Error;
                is_logged_error || message.meaning().is_some()
            }),
            kind => !kind.is_of_a_job(),
        }
    }

    /// Whether it names this container, or none.
    pub(crate) fn may_be_about(&self, container: &str) -> bool {
        container.is_empty() || self.container.as_ref().is_none_or(|name| name == container)
    }
}

impl Moment {
    /// The age, if that is how it is given.
    pub(crate) fn ago(self) -> Option<Printed> {
        match self {
            Self::Ago(age) => Some(age),
            Self::At(_) => None,
        }
    }

    /// The time, if that is how it is given.
    pub(crate) fn at(self) -> Option<Timestamp> {
        match self {
            Self::At(time) => Some(time),
            Self::Ago(_) => None,
        }
    }
}
