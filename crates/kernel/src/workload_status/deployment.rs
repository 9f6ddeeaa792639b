//! How a new Deployment's rollout ends (pkg/controller/deployment/progress.go).

use std::ops::ControlFlow;

use super::observer::StatusObserver;
use super::status::{Progressing, WorkloadStatus};
use crate::{Deployment, Detail, Instant, Scenario, Timing, TrialSummary};

/// How a rollout ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rollout {
    /// All replicas were available at this moment. Later crashes do not undo that.
    Complete(Instant),
    /// The controller gave up at this moment, with ProgressDeadlineExceeded.
    DeadlineExceeded(Instant),
}

impl Rollout {
    fn of(&(at, status): &(Instant, WorkloadStatus)) -> Option<Self> {
        match status.progressing {
            Progressing::ReplicaSetUpdated => None,
            Progressing::NewReplicaSetAvailable => Some(Self::Complete(at)),
            Progressing::ProgressDeadlineExceeded => Some(Self::DeadlineExceeded(at)),
        }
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
        let replicas = deployment.replicas.clamp(1, 100);
        let mut observer = StatusObserver::new(self, Some(deployment), replicas, timing);
        let mut outcome = None;
        let trial = self.track_replicas(replicas, timing, until, Detail::Runs, |_, event| {
            observer.observe(event);
            outcome = observer.history.drain(..).find_map(|change| Rollout::of(&change));
            if outcome.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        observer.finish(trial, until);
        (outcome.or_else(|| observer.history.iter().find_map(Rollout::of)), trial.summary())
    }
}
