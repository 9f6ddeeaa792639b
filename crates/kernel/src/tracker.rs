//! What the events so far say about the pod that a user follows.

use std::ops::ControlFlow;

use crate::{
    Detail, End, Event, EventKind, Exit, Instant, PodId, Scenario, Start, Timing, TrialSummary,
};

/// Follows the first new pod, and each pod that replaces it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tracker {
    pod: PodId,
    pods: u32,
    restarts: u32,
    ready_since: Option<Instant>,
    last_failure: Option<Instant>,
    gone_at: Option<Instant>,
}

impl Tracker {
    /// The newest pod.
    pub fn pod(&self) -> PodId {
        self.pod
    }

    /// How many pods it has followed, the newest included.
    pub fn pods(&self) -> u32 {
        self.pods
    }

    /// The newest pod's RESTARTS.
    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    /// Since when the pod has been Ready with no restart, if it is Ready.
    pub fn ready_since(&self) -> Option<Instant> {
        self.ready_since
    }

    /// The latest failure: an exit with an error or one that is restarted, or a failed attempt to
    /// create a container.
    pub fn last_failure(&self) -> Option<Instant> {
        self.last_failure
    }

    /// Whether `kubectl get pods` still lists the newest pod at `at`.
    pub fn is_listed(&self, at: Instant) -> bool {
        self.gone_at.is_none_or(|gone_at| at < gone_at)
    }

    #[inline(always)]
    fn observe(&mut self, Event { at, pod, is_followed, kind }: Event<'_>) {
        match kind {
            _ if !is_followed => {}
            EventKind::Created => (self.pod, self.pods, self.gone_at) = (pod, self.pods + 1, None),
            EventKind::Restarts(restarts) => self.restarts = restarts,
            EventKind::Ready(ready) => self.ready_since = ready.then_some(at),
            // A kill and a restart in one sync never show as unready, but the pod was not well.
            EventKind::Started { .. } => self.ready_since = self.ready_since.map(|_| at),
            EventKind::Deleted { gone_at } => self.gone_at = Some(gone_at),
            // The containers of a deleted pod are stopped on purpose.
            EventKind::Exited { .. } if self.gone_at.is_some() => {}
            EventKind::Exited { exit: Exit::SUCCESS, will_restart: false, .. } => {}
            EventKind::Exited { .. }
            | EventKind::PullFailed { .. }
            | EventKind::ConfigFailed { .. } => self.last_failure = Some(at),
            _ => {}
        }
    }
}

/// A trial that [`Scenario::track`] has followed to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    summary: TrialSummary,
    tracker: Tracker,
}

impl Trial {
    /// Why it ended, and the work that it took.
    pub fn summary(&self) -> TrialSummary {
        self.summary
    }

    /// The pod after the last event.
    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }

    /// When the pod recovered: from then on it is Ready, and nothing more happens to it.
    pub fn ready_for_good(&self) -> Option<Instant> {
        self.tracker.ready_since.filter(|_| self.summary.end == End::Settled)
    }
}

impl Scenario {
    /// Like [`Scenario::simulate`], but `each` also gets a [`Tracker`] that has seen the event.
    ///
    /// ```
    /// use std::ops::ControlFlow::Continue;
    /// use crashloop_kernel::{Container, Detail, Instant, Setup, Timing};
    ///
    /// let app = Container::new("app").with_run("5s,5s,forever".parse()?);
    /// let scenario = Setup::new(vec![app]).validate()?;
    /// let trial = scenario.track(Timing::Nominal, Instant::NEVER, Detail::Runs, |_, _| Continue(()));
    /// assert_eq!(trial.tracker().restarts(), 2);
    /// assert_eq!(trial.ready_for_good(), Some(Instant::at("20s".parse()?)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn track(
        &self,
        timing: Timing,
        until: Instant,
        detail: Detail,
        mut each: impl FnMut(&Tracker, Event<'_>) -> ControlFlow<()>,
    ) -> Trial {
        let mut tracker = Tracker::default();
        let summary = self.simulate(
            timing,
            until,
            detail,
            #[inline(always)]
            |event| {
                tracker.observe(event);
                each(&tracker, event)
            },
        );
        Trial { summary, tracker }
    }

    /// Like [`Scenario::simulate_all`], but `each` also gets a [`Tracker`] that has seen the event.
    pub fn track_all(
        &self,
        start: Start,
        timing: Timing,
        until: Instant,
        detail: Detail,
        mut each: impl FnMut(&Tracker, Event<'_>) -> ControlFlow<()>,
    ) -> Trial {
        let mut tracker = Tracker::default();
        let summary = self.simulate_all(start, timing, until, detail, |event| {
            // The first pod of a CronJob's next Job takes nothing over.
            if event.is_followed
                && event.kind == EventKind::Created
                && event.pod.job != tracker.pod.job
            {
                tracker.restarts = 0;
                tracker.ready_since = None;
            }
            tracker.observe(event);
            each(&tracker, event)
        });
        Trial { summary, tracker }
    }
}
