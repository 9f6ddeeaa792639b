//! What a simulation tells its observer.

use std::ops::ControlFlow;

use crate::run::Run;
use crate::{
    CronJobStatus, Curve, Exit, Instant, JobFailure, KillReason, Phase, PodStatus, ProbeKind, Span,
    WorkloadStatus,
};

/// How much an observer wants to hear. More detail costs more, and changes no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// Starts, exits, restart counts, readiness, failed attempts and what controllers decide.
    Runs,
    /// Also each change of a pod's status.
    Statuses,
    /// Also all that the kubelet records as a Kubernetes event, down to each failed probe.
    Everything,
}

/// Which pod an event is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PodId {
    /// Its place among the pods that run side by side. A replacement takes over the place.
    pub slot: u32,
    /// How many pods were created before it.
    pub serial: u32,
    /// How many Jobs its CronJob made before the one that owns it.
    pub job: u32,
    /// Which template it was made from.
    pub revision: Revision,
}

/// One of the two templates of an update.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Revision {
    /// The one before the update, whose pods are healthy.
    Old,
    /// The scenario's own.
    #[default]
    New,
}

/// Something that happened. Events arrive in order of time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// When.
    pub at: Instant,
    /// To which pod.
    pub pod: PodId,
    /// Whether that is the pod that a user follows: the first new pod, and then each that takes
    /// its place. A pod that has been replaced may still be stopping.
    pub is_followed: bool,
    /// What.
    pub kind: EventKind<'a>,
}

/// What happened. `container` is an index into the scenario's containers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum EventKind<'a> {
    /// The pod was created.
    Created,
    /// A container started: `restart` is 0 for its first run, and `waited` counts from its last exit.
    #[non_exhaustive]
    Started { container: usize, restart: u32, waited: Option<Span> },
    /// A container exited after it `ran` this long, with `delay` in its back-off entry. It is
    /// `capped` if it `will_restart` and that delay is the longest.
    #[non_exhaustive]
    Exited {
        container: usize,
        exit: Exit,
        killed_by: Option<ProbeKind>,
        delay: Option<Span>,
        ran: Span,
        will_restart: bool,
        capped: bool,
    },
    /// The sum that kubectl prints as RESTARTS changed. A restart counts from its start, which the
    /// status shows up to a second later.
    Restarts(u32),
    /// The pod's Ready condition changed, or it was deleted while it was Ready.
    Ready(bool),
    /// An image pull failed, and the next must wait `delay`.
    #[non_exhaustive]
    PullFailed { container: usize, delay: Span },
    /// A container could not be created from its configuration.
    #[non_exhaustive]
    ConfigFailed { container: usize },
    /// The pod reached a terminal phase.
    Finished(Phase),
    /// The pod was deleted or evicted. It is listed until `gone_at`. The exits of its containers
    /// and its last status follow.
    #[non_exhaustive]
    Deleted { gone_at: Instant },
    /// The controller decided that the Job has failed: its FailureTarget condition.
    JobFailed(JobFailure),
    /// The Job got its Complete condition. From 1.31 that is only once its pods have stopped.
    JobComplete,
    /// The Job was deleted before it had finished, since its CronJob's next one is due.
    JobReplaced,
    /// The status of the workload, or of the pod's Job, changed. Only from
    /// [`Scenario::simulate_all`](crate::Scenario::simulate_all), as are the next three.
    Workload(&'a WorkloadStatus),
    /// The CronJob's status changed.
    CronJob(&'a CronJobStatus),
    /// A time of the CronJob's schedule has come, whether or not it makes a Job.
    Due,
    /// The CronJob made the pod's Job, for this time of its schedule.
    #[non_exhaustive]
    JobCreated { scheduled: Instant },
    /// The pod's status changed. From [`Detail::Statuses`].
    Status(&'a PodStatus),
    /// A sync refused to restart a container. From [`Detail::Everything`], as are the rest.
    #[non_exhaustive]
    Refused { container: usize },
    /// A sync refused to pull an image.
    #[non_exhaustive]
    PullRefused { container: usize },
    /// One pass of a probe failed, or could not run.
    #[non_exhaustive]
    ProbeFailed { container: usize, probe: ProbeKind },
    /// The kubelet began to stop a container.
    #[non_exhaustive]
    Killing { container: usize, reason: KillReason },
    /// The Job got its Failed condition, which `kubectl wait` sees. From 1.31 that is only once its
    /// pods have stopped. From [`Detail::Runs`].
    JobFailedCondition(JobFailure),
    /// The kubelet found the pod past its `activeDeadlineSeconds`. From [`Detail::Everything`].
    PastDeadline,
    /// The kubelet began to replace the pod's stopped sandbox. From [`Detail::Everything`].
    SandboxChanged,
    /// A container exited before its `preStop` hook had ended. From [`Detail::Everything`].
    #[non_exhaustive]
    PreStopFailed { container: usize },
}

impl EventKind<'_> {
    /// The end of `run`, with `delay` in the container's back-off entry.
    #[inline]
    pub(crate) fn exited(
        container: usize,
        run: &Run,
        delay: Option<Span>,
        will_restart: bool,
        curve: Curve,
    ) -> Self {
        let Run { exit, killed_by, started, ends, .. } = *run;
        let capped = will_restart && delay == Some(curve.cap);
        Self::Exited {
            container,
            exit,
            killed_by,
            delay,
            ran: ends - started,
            will_restart,
            capped,
        }
    }

    /// The least detail at which an observer hears of it.
    #[inline]
    pub fn detail(&self) -> Detail {
        match self {
            Self::Status(_) => Detail::Statuses,
            Self::Refused { .. }
            | Self::PullRefused { .. }
            | Self::ProbeFailed { .. }
            | Self::PastDeadline
            | Self::SandboxChanged
            | Self::PreStopFailed { .. }
            | Self::Killing { .. } => Detail::Everything,
            _ => Detail::Runs,
        }
    }
}

/// Why a simulation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// Nothing more will ever happen.
    Settled,
    /// The next thing to happen is later than the time asked for.
    Horizon,
    /// The observer had heard enough.
    Stopped,
    /// It took more than [`TrialSummary::MOST_STEPS`] steps, and was abandoned.
    TooLong,
}

impl End {
    /// Whether a simulation that runs until `until` goes on to something due at `next`.
    #[inline]
    pub(crate) fn check(next: Instant, until: Instant) -> Result<(), Self> {
        match next {
            Instant::NEVER => Err(Self::Settled),
            next if next > until => Err(Self::Horizon),
            _ => Ok(()),
        }
    }
}

/// How one simulation went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrialSummary {
    /// Why it ended.
    pub end: End,
    /// A repeatable measure of the work that it took. A step costs some tens of nanoseconds.
    pub steps: u64,
    /// When the cause went away in this trial, if it ever does.
    pub fixed_at: Option<Instant>,
}

impl TrialSummary {
    /// A simulation is abandoned after this many steps, so that no input runs for ever.
    pub const MOST_STEPS: u64 = 50_000_000;

    pub(crate) fn new(end: End, steps: u64, fixed_at: Instant) -> Self {
        Self { end, steps, fixed_at: Some(fixed_at).filter(|&at| at < Instant::NEVER) }
    }
}

/// An observer, and whether it has heard enough.
pub(crate) struct Sink<'o> {
    observer: &'o mut dyn FnMut(Event<'_>) -> ControlFlow<()>,
    pub detail: Detail,
    pub stopped: bool,
    /// The serial of the pod that is followed.
    pub followed: u32,
    /// Whether all of the workload is simulated, so that what its controller reports is true.
    pub hears_workload: bool,
    /// Set by each change of a pod's status, even one that the observer does not want to hear of.
    pub has_published: bool,
}

impl<'o> Sink<'o> {
    pub(crate) fn new(
        detail: Detail,
        observer: &'o mut dyn FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> Self {
        Self {
            observer,
            detail,
            stopped: false,
            followed: 0,
            hears_workload: false,
            has_published: false,
        }
    }

    #[inline(always)]
    pub(crate) fn emit(&mut self, at: Instant, pod: PodId, kind: EventKind<'_>) {
        if let EventKind::Status(_) = kind {
            self.has_published = true;
        }
        if kind.detail() <= self.detail && !self.stopped {
            let is_followed = pod.serial == self.followed;
            self.stopped = (self.observer)(Event { at, pod, is_followed, kind }).is_break();
        }
    }

    /// Emits what a controller says of the whole workload.
    pub(crate) fn report(&mut self, at: Instant, pod: PodId, kind: EventKind<'_>) {
        if self.hears_workload {
            self.emit(at, pod, kind);
        }
    }
}

/// The status that a controller last wrote, so that only changes are reported.
#[derive(Debug, Default)]
pub(crate) struct Published(Option<WorkloadStatus>);

impl Published {
    pub(crate) fn last(&self) -> WorkloadStatus {
        self.0.unwrap_or_default()
    }

    #[inline]
    pub(crate) fn update(
        &mut self,
        at: Instant,
        pod: PodId,
        status: WorkloadStatus,
        sink: &mut Sink<'_>,
    ) {
        if sink.hears_workload && self.0 != Some(status) {
            sink.emit(at, pod, EventKind::Workload(self.0.insert(status)));
        }
    }
}
