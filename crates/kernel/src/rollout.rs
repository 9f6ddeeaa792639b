//! When the tools that deploy call a rollout done.

use std::ops::ControlFlow;

use crate::{
    Detail, EventKind, Instant, Progressing, Scenario, Start, Strategy, Timing, TrialSummary,
    Workload, WorkloadStatus,
};

/// A tool that waits for a rollout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// `kubectl rollout status` (pkg/polymorphichelpers/rollout_status.go).
    Kubectl,
    /// Helm 3 with `--wait` (pkg/kube/ready.go). It looks every 2 s.
    Helm3,
    /// kstatus, which Helm 4 and Flux use (pkg/kstatus/status/core.go in cli-utils).
    Kstatus,
}

/// What a tool makes of a workload's status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It goes on waiting.
    Waiting,
    /// It reports success.
    Done,
    /// It reports that the progress deadline has passed.
    Failed,
    /// There is no rollout that it could wait for.
    Unsupported,
}

/// How a tool's wait ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WaitEnd {
    /// It reported success at this moment. Later crashes do not undo that.
    Complete(Instant),
    /// The controller reported ProgressDeadlineExceeded at this moment. It goes on trying.
    DeadlineExceeded(Instant),
}

impl Tool {
    /// Every tool.
    pub const ALL: [Self; 3] = [Self::Kubectl, Self::Helm3, Self::Kstatus];

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Kubectl => "kubectl",
            Self::Helm3 => "helm3",
            Self::Kstatus => "kstatus",
        }
    }

    /// What it says when the scenario's workload has this status.
    pub fn verdict(self, scenario: &Scenario, status: &WorkloadStatus) -> Verdict {
        let wanted = scenario.workload.replicas();
        let least_ready = || wanted - scenario.update_limits().unavailable;
        let is_on_delete = scenario.workload.strategy() == Some(Strategy::OnDelete);
        let is_done = match (&scenario.workload, self) {
            (
                Workload::Pod | Workload::ReplicaSet(_) | Workload::Job(_) | Workload::CronJob(_),
                _,
            ) => {
                return Verdict::Unsupported;
            }
            (_, Self::Kubectl) if is_on_delete => return Verdict::Unsupported,

            // Helm 3 looks neither at the deadline, nor at the old pods, nor at minReadySeconds.
            (Workload::Deployment(_), Self::Helm3) => status.ready_new >= least_ready(),
            (Workload::Deployment(_), Self::Kubectl | Self::Kstatus) => {
                if status.progressing == Progressing::ProgressDeadlineExceeded {
                    return Verdict::Failed;
                }
                status.is_complete(wanted)
            }

            // No tool waits for the last pod's minReadySeconds.
            (Workload::StatefulSet(set), _) => {
                let to_update = wanted.saturating_sub(set.strategy.partition());
                is_on_delete || (status.ready == wanted && status.updated >= to_update)
            }

            (Workload::DaemonSet(_), Self::Helm3) => {
                is_on_delete || (status.updated == wanted && status.ready >= least_ready())
            }
            (Workload::DaemonSet(_), Self::Kubectl | Self::Kstatus) => status.is_complete(wanted),
        };
        if is_done { Verdict::Done } else { Verdict::Waiting }
    }
}

impl Scenario {
    /// Runs one trial of a rollout, for as long as `tool` waits for it. The outcome is `None` if
    /// the tool still waits at `until`, or has no rollout to wait for.
    ///
    /// ```
    /// use crashloop_kernel::{Container, Deployment, Instant, Probe, WaitEnd, Setup};
    /// use crashloop_kernel::{Start, Timing, Tool, Workload};
    ///
    /// let app = Container::new("app").with_readiness(Probe::default());
    /// let mut workload = Workload::Deployment(Deployment::default());
    /// workload.set_replicas(3);
    /// let setup = Setup::new(vec![app.with_healthy_after("45s".parse()?)]).with_workload(workload);
    ///
    /// // One pod at a time, each found Ready by the probe at 50 s.
    /// let (rollout, _) =
    ///     setup.validate()?.wait_for(Tool::Kubectl, Start::Update, Timing::Nominal, Instant::NEVER);
    /// assert_eq!(rollout, Some(WaitEnd::Complete(Instant::at("150s".parse()?))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn wait_for(
        &self,
        tool: Tool,
        start: Start,
        timing: Timing,
        until: Instant,
    ) -> (Option<WaitEnd>, TrialSummary) {
        let mut outcome = None;
        let summary = self.simulate_all(start, timing, until, Detail::Runs, |event| {
            let EventKind::Workload(status) = event.kind else { return ControlFlow::Continue(()) };
            outcome = match tool.verdict(self, status) {
                Verdict::Waiting => return ControlFlow::Continue(()),
                Verdict::Done => Some(WaitEnd::Complete(event.at)),
                Verdict::Failed => Some(WaitEnd::DeadlineExceeded(event.at)),
                Verdict::Unsupported => None,
            };
            ControlFlow::Break(())
        });
        (outcome, summary)
    }
}
