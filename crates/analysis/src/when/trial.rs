//! One pod, Job or rollout, followed until it gets to a goal.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Curve, Detail, End, EventKind, Instant, Phase, Scenario, Span, Start, Timing, Tool,
    TrialSummary, Verdict,
};

use super::answer::Cause;
use crate::Goal;

const BACK_OFFS: [&str; 2] = ["CrashLoopBackOff", "ImagePullBackOff"];

/// How one trial went.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// When it got to the goal.
    pub at: Option<Instant>,
    /// When the pod, Job or rollout failed, why, and after how many runs and pods.
    pub failed: Option<(Instant, Cause)>,
    pub runs: u32,
    pub pods: u32,
    /// When a Job got its Failed condition.
    pub failed_condition: Option<Instant>,
    /// When the pod, Job or rollout succeeded.
    pub completed: Option<Instant>,
    /// When the next run of its CronJob replaced the Job.
    pub replaced: Option<Instant>,
    /// The cap that was reached: the one for restarts, or the one for pulls.
    pub cap: Option<Span>,
    /// Which back-off STATUS showed.
    pub back_off: Option<&'static str>,
    pub fixed_at: Option<Instant>,
    /// Whether the horizon cut it short.
    pub open: bool,
}

pub(super) fn follow(
    scenario: &Scenario,
    goal: Goal,
    timing: Timing,
    until: Instant,
) -> (Outcome, TrialSummary) {
    let pod = Pod { scenario, timing, until };
    let (mut outcome, summary) = match goal {
        Goal::Restarts(count) => pod.restarts(count),
        Goal::Capped => pod.capped(),
        Goal::BackOff => pod.back_off(),
        Goal::Ready => pod.ready(),
        Goal::Failed | Goal::Succeeded if goal.is_about_rollout(scenario) => pod.rollout(goal),
        Goal::Failed | Goal::Succeeded => pod.end(),
    };
    let failed = outcome.failed.map(|(at, _)| at);
    match goal {
        Goal::Failed => outcome.at = failed,
        Goal::Succeeded => outcome.at = outcome.completed,
        Goal::Restarts(_) | Goal::Capped | Goal::BackOff | Goal::Ready => {}
    }
    outcome.fixed_at = summary.fixed_at;
    outcome.open =
        summary.end == End::Horizon && outcome.at.or(outcome.completed).or(failed).is_none();
    (outcome, summary)
}

#[derive(Clone, Copy)]
struct Pod<'s> {
    scenario: &'s Scenario,
    timing: Timing,
    until: Instant,
}

impl Pod<'_> {
    /// The first event of the followed pod in which `find` finds something.
    fn first<T>(
        self,
        detail: Detail,
        find: impl Fn(EventKind<'_>, Instant) -> Option<T>,
    ) -> (Outcome, Option<T>, TrialSummary) {
        let mut found = None;
        let summary = self.scenario.simulate(self.timing, self.until, detail, |event| {
            if event.is_followed
                && let Some(what) = find(event.kind, event.at)
            {
                found = Some((event.at, what));
                return Break(());
            }
            Continue(())
        });
        let (at, what) = found.unzip();
        (Outcome { at, ..Outcome::default() }, what, summary)
    }

    fn restarts(self, count: u32) -> (Outcome, TrialSummary) {
        let (outcome, _, summary) = self.first(Detail::Runs, |kind, _| match kind {
            EventKind::Created => (count == 0).then_some(()),
            EventKind::Restarts(restarts) => (restarts >= count).then_some(()),
            _ => None,
        });
        (outcome, summary)
    }

    fn capped(self) -> (Outcome, TrialSummary) {
        let (outcome, cap, summary) = self.first(Detail::Runs, |kind, _| match kind {
            EventKind::Exited { capped: true, delay, .. } => delay,
            EventKind::PullFailed { delay, .. } => (delay == Curve::DEFAULT.cap).then_some(delay),
            _ => None,
        });
        (Outcome { cap, ..outcome }, summary)
    }

    fn back_off(self) -> (Outcome, TrialSummary) {
        let (outcome, back_off, summary) = self.first(Detail::Statuses, |kind, at| {
            let EventKind::Status(status) = kind else { return None };
            let shown = status.row(self.scenario, at).status;
            BACK_OFFS.into_iter().find(|&back_off| shown.trim_start_matches("Init:") == back_off)
        });
        (Outcome { back_off, ..outcome }, summary)
    }

    fn ready(self) -> (Outcome, TrialSummary) {
        let trial = self.scenario.track(self.timing, self.until, Detail::Runs, |_, _| Continue(()));
        (Outcome { at: trial.ready_for_good(), ..Outcome::default() }, trial.summary())
    }

    /// How the Job ends, or else the pod.
    fn end(self) -> (Outcome, TrialSummary) {
        let is_job = self.scenario.workload.job().is_some();
        let mut outcome = Outcome::default();
        let mut runs = vec![0; self.scenario.containers.len()];
        let summary = self.scenario.simulate(self.timing, self.until, Detail::Runs, |event| {
            let at = event.at;
            match event.kind {
                EventKind::JobFailedCondition(_) => outcome.failed_condition = Some(at),
                // Even a Job that is about to fail then never gets its Failed condition.
                EventKind::JobReplaced => {
                    outcome.failed = None;
                    outcome.replaced = Some(at);
                }
                _ if outcome.failed.is_some() => {}
                EventKind::Created => outcome.pods += 1,
                EventKind::Started { container, .. } => runs[container] += 1,
                EventKind::JobFailed(reason) => outcome.failed = Some((at, Cause::Job(reason))),
                EventKind::JobComplete => outcome.completed = Some(at),
                EventKind::Finished(_) if is_job => {}
                EventKind::Finished(Phase::Failed) => outcome.failed = Some((at, Cause::Pod)),
                EventKind::Finished(_) => outcome.completed = Some(at),
                _ => {}
            }
            let has_failed =
                outcome.failed.is_some() && (!is_job || outcome.failed_condition.is_some());
            if has_failed || outcome.completed.or(outcome.replaced).is_some() {
                Break(())
            } else {
                Continue(())
            }
        });
        outcome.runs = runs.into_iter().max().unwrap_or(0);
        (outcome, summary)
    }

    /// How a first rollout ends. One that has passed its deadline goes on, and may still succeed.
    fn rollout(self, goal: Goal) -> (Outcome, TrialSummary) {
        let Self { scenario, timing, until } = self;
        let mut outcome = Outcome::default();
        let summary = scenario.simulate_all(Start::Install, timing, until, Detail::Runs, |event| {
            let EventKind::Workload(status) = event.kind else { return Continue(()) };
            match Tool::Kubectl.verdict(scenario, status) {
                Verdict::Done => outcome.completed = Some(event.at),
                // kubectl does not wait under OnDelete, but a first rollout is the same under it.
                Verdict::Unsupported if status.ready == scenario.workload.replicas() => {
                    outcome.completed = Some(event.at);
                }
                Verdict::Failed => _ = outcome.failed.get_or_insert((event.at, Cause::Rollout)),
                Verdict::Waiting | Verdict::Unsupported => {}
            }
            let is_over =
                outcome.completed.is_some() || (goal == Goal::Failed && outcome.failed.is_some());
            if is_over { Break(()) } else { Continue(()) }
        });
        (outcome, summary)
    }
}
