//! What is known about a pod.

use crashloop_kernel::{Container, Exit, Span};

/// A length of time that is known only to lie between two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The least that it can be.
    pub low: Span,
    /// The most that it can be.
    pub high: Span,
}

impl Interval {
    /// From `low` to `high`.
    pub fn new(low: Span, high: Span) -> Self {
        Self { low, high }
    }

    /// The distance between the bounds.
    pub fn width(self) -> Span {
        self.high - self.low
    }

    /// Whether `span` lies between the bounds or on one.
    pub fn contains(self, span: Span) -> bool {
        (self.low..=self.high).contains(&span)
    }

    /// The shortest interval that covers both.
    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }
}

/// What a status says that the container is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObservedState {
    /// It is running. "Ago" counts from the exit before this run.
    Running,
    /// It has exited, as in Error or Completed. "Ago" counts from the exit *before* this one.
    Exited,
    /// It is in CrashLoopBackOff. "Ago" counts from the newest exit.
    BackingOff,
    /// It is between runs, whatever STATUS reads. "Ago" counts from the newest exit.
    Down,
    /// It has exited, and its restart policy leaves it so.
    Finished,
    /// Something that a crash loop does not show, such as Pending or ImagePullBackOff.
    Other,
}

/// One look at a pod: a row of `kubectl get pods`, or one container's status.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Observation {
    /// What the status says.
    pub shown: ObservedState,
    /// The restart count.
    pub restarts: Option<u32>,
    /// The time since the exit that [`ObservedState`] names.
    pub ago: Option<Interval>,
    /// The pod's age.
    pub age: Option<Interval>,
    /// How many containers the count may be summed over.
    pub containers: u32,
    /// How many of them are not ready, if that is known.
    pub unready: Option<u32>,
    /// Whether the status is that of an init container.
    pub init: bool,
    /// Whether a watch printed it, at the moment of a change.
    pub watched: bool,
}

impl Observation {
    /// A pod of one container, with no times known.
    pub fn new(shown: ObservedState, restarts: Option<u32>) -> Self {
        Self {
            shown,
            restarts,
            ago: None,
            age: None,
            containers: 1,
            unready: None,
            init: false,
            watched: false,
        }
    }
}

/// All that is known about a pod, or about one of its containers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The newest look at it. Forecasts count from this.
    pub latest: Observation,
    /// Earlier looks, oldest first.
    pub earlier: Vec<Observation>,
    /// The pod's age at the exit that "ago" counts from, where timestamps give it.
    pub exit_age: Option<Span>,
    /// The lengths of recent runs, where timestamps give them.
    pub runs: Vec<Span>,
    /// The wait before the newest run, where timestamps give it.
    pub waited: Option<Span>,
    /// The delay that the kubelet's back-off message states.
    pub delay: Option<Span>,
    /// How the last run ended.
    pub exit: Option<Exit>,
    /// The container with its probes, if it is known which it has.
    pub container: Option<Container>,
    /// Whether an event says that a probe had it killed.
    pub probe_killed: bool,
}

impl Evidence {
    /// One look, and nothing else.
    pub fn new(latest: Observation) -> Self {
        Self {
            latest,
            earlier: Vec::new(),
            exit_age: None,
            runs: Vec::new(),
            waited: None,
            delay: None,
            exit: None,
            container: None,
            probe_killed: false,
        }
    }
}
