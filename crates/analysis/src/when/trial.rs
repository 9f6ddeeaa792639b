//! One pod, followed until it gets to a goal.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Curve, Deployment, Detail, End, EventKind, Instant, Phase, Rollout, Scenario, Timing,
    TrialSummary, Workload,
};

use super::{Cause, Goal};

/// How one trial went.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outcome {
    /// When it got to the goal.
    pub at: Option<Instant>,
    /// For a failure: why, and after how many runs and pods.
    pub cause: Option<Cause>,
    pub runs: u32,
    pub pods: u32,
    /// When the pod, Job or rollout succeeded instead of failing.
    pub completed: Option<Instant>,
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
    let first = |arrived: &dyn Fn(EventKind<'_>) -> bool| first(scenario, timing, until, arrived);
    let cap = scenario.curve().cap;
    let (mut outcome, report) = match (goal, &scenario.workload) {
        (Goal::Restarts(0), _) => first(&|kind| kind == EventKind::Created),
        (Goal::Restarts(count), _) => restarts(scenario, count, timing, until),
        (Goal::Capped, _) => first(&|kind| match kind {
            EventKind::Exited { container, exit, delay, .. } => {
                delay == Some(cap)
                    && scenario.containers[container].restarts_after(exit, scenario.restart_policy)
            }
            EventKind::PullFailed { delay, .. } => delay == Curve::DEFAULT.cap,
            _ => false,
        }),
        (Goal::Failed, Workload::Deployment(deployment)) => {
            rollout(scenario, deployment, timing, until)
        }
        (Goal::Failed, _) => failure(scenario, timing, until),
        (Goal::Ready, _) => ready(scenario, timing, until),
    };
    outcome.fixed_at = report.fixed_at;
    outcome.open = report.end == End::Horizon && outcome.at.or(outcome.completed).is_none();
    (outcome, report)
}

fn restarts(
    scenario: &Scenario,
    count: u32,
    timing: Timing,
    until: Instant,
) -> (Outcome, TrialSummary) {
    first(scenario, timing, until, |kind| matches!(kind, EventKind::Restarts(now) if now >= count))
}

/// The first event of the followed pod for which `arrived` holds.
fn first(
    scenario: &Scenario,
    timing: Timing,
    until: Instant,
    arrived: impl Fn(EventKind<'_>) -> bool,
) -> (Outcome, TrialSummary) {
    let mut at = None;
    let report = scenario.simulate(timing, until, Detail::Runs, |event| {
        if event.pod.slot == 0 && arrived(event.kind) {
            at = Some(event.at);
            return Break(());
        }
        Continue(())
    });
    (Outcome { at, ..Outcome::default() }, report)
}

fn failure(scenario: &Scenario, timing: Timing, until: Instant) -> (Outcome, TrialSummary) {
    let is_job = matches!(scenario.workload, Workload::Job(_));
    let mut outcome = Outcome::default();
    let mut runs = vec![0; scenario.containers.len()];
    let report = scenario.simulate(timing, until, Detail::Runs, |event| {
        match event.kind {
            EventKind::Created => outcome.pods += 1,
            EventKind::Started { container, .. } => runs[container] += 1,
            EventKind::JobFailed(reason) => outcome.cause = Some(Cause::Job(reason)),
            EventKind::JobComplete => outcome.completed = Some(event.at),
            EventKind::Finished(Phase::Failed) if !is_job => outcome.cause = Some(Cause::Pod),
            EventKind::Finished(_) if !is_job => outcome.completed = Some(event.at),
            _ => {}
        }
        outcome.at = outcome.cause.map(|_| event.at);
        if outcome.at.or(outcome.completed).is_some() { Break(()) } else { Continue(()) }
    });
    outcome.runs = runs.into_iter().max().unwrap_or(0);
    (outcome, report)
}

fn rollout(
    scenario: &Scenario,
    deployment: &Deployment,
    timing: Timing,
    until: Instant,
) -> (Outcome, TrialSummary) {
    let (end, report) = scenario.roll_out(deployment, timing, until);
    let mut outcome = Outcome::default();
    match end {
        Some(Rollout::Complete(at)) => outcome.completed = Some(at),
        Some(Rollout::DeadlineExceeded(at)) => {
            (outcome.at, outcome.cause) = (Some(at), Some(Cause::Rollout))
        }
        _ => {}
    }
    (outcome, report)
}

fn ready(scenario: &Scenario, timing: Timing, until: Instant) -> (Outcome, TrialSummary) {
    let mut since = None;
    let report = scenario.simulate(timing, until, Detail::Runs, |event| {
        match event.kind {
            _ if event.pod.slot != 0 => {}
            EventKind::Ready(ready) => since = ready.then_some(event.at),
            // A kill and a restart in one sync never show as unready, but the pod was not well.
            EventKind::Started { .. } => since = since.map(|_| event.at),
            _ => {}
        }
        Continue(())
    });
    let at = since.filter(|_| report.end == End::Settled);
    (Outcome { at, ..Outcome::default() }, report)
}
