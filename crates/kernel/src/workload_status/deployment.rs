//! A new Deployment's progress deadline (pkg/controller/deployment/progress.go).

use std::ops::ControlFlow;

use crate::event::Sink;
use crate::sampler::Sampler;
use crate::world::World;
use crate::{
    Deployment, Detail, End, Event, EventKind, Instant, Scenario, Span, Timing, TrialSummary,
};

/// How a rollout ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rollout {
    /// All replicas were available at this moment. Later crashes do not undo that.
    Complete(Instant),
    /// The controller gave up at this moment, with ProgressDeadlineExceeded.
    DeadlineExceeded(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Replica {
    Unready,
    AvailableFrom(Instant),
    Available,
}

struct Progress<'d> {
    deployment: &'d Deployment,
    /// How long after the deadline the controller looks.
    check_lag: Span,
    replicas: Vec<Replica>,
    last_progress: Instant,
}

impl Progress<'_> {
    /// Lets the time up to `now` pass.
    fn advance(&mut self, now: Instant) -> ControlFlow<Rollout> {
        loop {
            let deadline = self.last_progress + self.deployment.progress_deadline + self.check_lag;
            let maturing = self.replicas.iter_mut().filter_map(|replica| match *replica {
                Replica::AvailableFrom(at) if at <= now.min(deadline) => Some((at, replica)),
                _ => None,
            });
            match maturing.min_by_key(|&(at, _)| at) {
                Some((at, replica)) => (self.last_progress, *replica) = (at, Replica::Available),
                None if deadline < now => {
                    return ControlFlow::Break(Rollout::DeadlineExceeded(deadline));
                }
                None => return ControlFlow::Continue(()),
            }
            if self.replicas.iter().all(|&replica| replica == Replica::Available) {
                return ControlFlow::Break(Rollout::Complete(self.last_progress));
            }
        }
    }

    fn observe(&mut self, event: Event<'_>) -> ControlFlow<Rollout> {
        self.advance(event.at)?;
        let replica = &mut self.replicas[event.pod.slot as usize];
        match event.kind {
            EventKind::Ready(false) => *replica = Replica::Unready,
            EventKind::Ready(true) => {
                *replica = Replica::AvailableFrom(event.at + self.deployment.min_ready);
                self.last_progress = event.at;
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

impl Scenario {
    /// Runs one trial of `deployment`'s first rollout, with all replicas created at once. The
    /// outcome is `None` if the rollout is still open at `until`.
    pub fn roll_out(
        &self,
        deployment: &Deployment,
        timing: Timing,
        until: Instant,
    ) -> (Option<Rollout>, TrialSummary) {
        let replicas = deployment.replicas.clamp(1, Deployment::MOST_REPLICAS);
        let slots = self.job().map_or(replicas, |job| job.width());
        let mut progress = Progress {
            deployment,
            check_lag: Sampler::new(timing).late(Span::SECOND),
            replicas: vec![Replica::Unready; slots as usize],
            last_progress: Instant::ZERO,
        };
        let mut outcome = None;
        let mut observer =
            |event: Event<'_>| progress.observe(event).map_break(|end| outcome = Some(end));
        let sink = Sink::new(Detail::Runs, &mut observer);
        let report = World::new(self, timing, replicas, sink).run(until);
        if matches!(report.end, End::Settled | End::Horizon) {
            // With no more events to come by then, a deadline at `until` itself has passed too.
            outcome = progress.advance(Instant::NEVER).break_value().filter(|outcome| {
                let (Rollout::Complete(at) | Rollout::DeadlineExceeded(at)) = *outcome;
                at <= until
            });
        }
        (outcome, report)
    }
}
