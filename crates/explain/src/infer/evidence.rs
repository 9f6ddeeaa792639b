//! What is known about a pod.

use std::ops::RangeInclusive;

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

    /// A length that is known exactly.
    pub fn exactly(span: Span) -> Self {
        Self::new(span, span)
    }

    /// What both cover, if anything.
    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low <= both.high)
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
    pub(crate) fn hull(self, other: Self) -> Self {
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
    /// Something that a crash loop does not show, such as Pending.
    Other,
    /// The paste does not show it, or not in a way that was understood.
    Unknown,
    /// A pull of its image has just failed: ErrImagePull.
    PullFailed,
    /// It waits for the next pull: ImagePullBackOff.
    PullBackOff,
}

impl ObservedState {
    /// Whether a crash loop passes through it.
    pub(super) fn is_in_a_loop(self) -> bool {
        matches!(self, Self::Running | Self::Exited | Self::BackingOff | Self::Down)
    }
}

/// How its node has ended a container's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeFault {
    /// The node or its runtime restarted, which ended the last run.
    Restarted,
    /// It keeps ending them, as when the pod's sandbox is lost again and again.
    Recurring,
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
    /// Whether an event says that a liveness or startup probe failed.
    pub probe_failed: bool,
    /// Whether its log ends in a fatal error.
    pub logged_a_crash: bool,
    /// Where the count is not known: how often an event had it killed, and from the first to the
    /// last.
    pub recurrence: Option<(u32, Interval)>,
    /// The time since the newest run began, where no exit has a time.
    pub started_ago: Option<Interval>,
    /// The least that the restart count can be, where it is not known.
    pub least_restarts: u32,
    /// How many restarts there have been since the kubelet restarted, if events show that it did.
    pub since_kubelet_restart: Option<RangeInclusive<u32>>,
    /// What its node did to it, if the paste shows that.
    pub node_fault: Option<NodeFault>,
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
            probe_failed: false,
            logged_a_crash: false,
            recurrence: None,
            started_ago: None,
            least_restarts: 0,
            since_kubelet_restart: None,
            node_fault: None,
        }
    }
}
