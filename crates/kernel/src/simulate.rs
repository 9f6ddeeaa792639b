//! The way in: run one trial of a scenario.

use std::ops::ControlFlow;

use crate::context::Context;
use crate::controller::Extent;
use crate::event::Sink;
use crate::world::{World, run_lone_pod};
use crate::{
    Detail, End, Event, Instant, Scenario, Start, Timing, TrialSummary, Workload, fast_path,
};

impl Scenario {
    /// Runs one trial up to and including `until`, and hands each event to `observer`, which can
    /// break off. The [crate's documentation](crate) has an example.
    ///
    /// One pod, with its replacements, stands for all the replicas. A Job has all its pods. For a
    /// CronJob this is one Job, which under Replace is deleted when the next is due.
    pub fn simulate(
        &self,
        timing: Timing,
        until: Instant,
        detail: Detail,
        mut observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> TrialSummary {
        match (fast_path::process(self), timing, detail) {
            (Some(process), Timing::Sampled { seed, trial }, Detail::Runs) => {
                fast_path::simulate(self, process, (seed, trial), until, observer)
            }
            _ => self.simulate_one(timing, until, Sink::new(detail, &mut observer)),
        }
    }

    fn simulate_one(&self, timing: Timing, until: Instant, sink: Sink<'_>) -> TrialSummary {
        let cx = Context::new(self, timing, sink);
        if self.is_left_alone() {
            run_lone_pod(cx, until)
        } else {
            World::new(Extent::OnePod, cx).run(until)
        }
    }

    /// Like [`Self::simulate`], with every replica or every Job, and with what their controller
    /// reports. With more than [`Workload::MOST_REPLICAS`] it ends at once, as too long.
    ///
    /// ```
    /// use std::ops::ControlFlow::Continue;
    /// use crashloop_kernel::{Container, DaemonSet, Detail, EventKind, Instant, Setup};
    /// use crashloop_kernel::{Start, Timing, Workload};
    ///
    /// let mut workload = Workload::DaemonSet(DaemonSet::default());
    /// workload.set_replicas(3);
    /// let scenario = Setup::new(vec![Container::new("app")]).with_workload(workload).validate()?;
    ///
    /// let mut fewest_ready = 3;
    /// scenario.simulate_all(Start::Update, Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
    ///     if let EventKind::Workload(status) = event.kind {
    ///         fewest_ready = fewest_ready.min(status.ready_old + status.ready_new);
    ///     }
    ///     Continue(())
    /// });
    /// assert_eq!(fewest_ready, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn simulate_all(
        &self,
        start: Start,
        timing: Timing,
        until: Instant,
        detail: Detail,
        mut observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> TrialSummary {
        self.simulate_whole(start, timing, until, Sink::new(detail, &mut observer))
    }

    fn simulate_whole(
        &self,
        start: Start,
        timing: Timing,
        until: Instant,
        sink: Sink<'_>,
    ) -> TrialSummary {
        if self.workload.replicas() > Workload::MOST_REPLICAS {
            return TrialSummary::new(End::TooLong, TrialSummary::MOST_STEPS, Instant::NEVER);
        }
        let old = (start == Start::Update).then(|| self.before_update());
        let cx = Context { old: old.as_ref().unwrap_or(self), ..Context::new(self, timing, sink) };
        World::new(Extent::All(start), cx).run(until)
    }
}
