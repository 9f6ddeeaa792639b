//! When does it happen?

use crashloop_kernel::{Instant, Scenario, Span, Timing};

use super::answer::{Completion, Failure, Recovery, WhenAnswer};
use super::trial::{Outcome, follow};
use crate::extrapolate::{SteadyState, skip_cycles};
use crate::horizon::default_horizon;
use crate::limit::finished;
use crate::{Goal, Limit, Sampling};

/// When `scenario` gets to `goal`. The [crate's documentation](crate) has an example.
///
/// A trial gives up at `horizon`: by default far enough that a steady loop gets there, and at
/// least 30 days, or one for [`Goal::BackOff`] and for a rollout.
///
/// # Errors
/// If one pod would take too long to follow that far.
pub fn when(
    scenario: &Scenario,
    goal: Goal,
    horizon: Option<Span>,
    sampling: &Sampling,
) -> Result<WhenAnswer, Limit> {
    let horizon = horizon.unwrap_or_else(|| default_horizon(scenario, goal));
    let until = Instant::at(horizon);
    let never = match goal {
        Goal::Restarts(count) => scenario.why_never_restarts(count),
        Goal::Capped => scenario.why_never_capped(),
        Goal::Failed => scenario.why_never_fails(),
        Goal::Ready => scenario.why_never_ready(),
        Goal::Succeeded => scenario.why_never_succeeds(),
        Goal::BackOff => scenario.why_never_backs_off(),
    };
    let mut answer = WhenAnswer { never, horizon, ..WhenAnswer::default() };
    if never.is_some() {
        return Ok(answer);
    }

    let outcomes = match extend(scenario, goal, until, sampling) {
        Some(outcomes) if until == Instant::NEVER && outcomes.iter().any(|one| one.open) => {
            return Err(Limit::BeyondTheClock);
        }
        Some(outcomes) => {
            answer.extended = true;
            outcomes
        }
        None => sampling.map(|timing| follow(scenario, goal, timing, until))?,
    };
    let share = |count: usize| count as f64 / outcomes.len() as f64;
    let times = |pick: fn(&Outcome) -> Option<Instant>| {
        let times = || outcomes.iter().filter_map(pick).map(Instant::as_secs_f64);
        (share(times().count()), sampling.spread(times()))
    };
    let ending = |pick| {
        let (probability, seconds) = times(pick);
        seconds.map(|seconds| Completion { probability, seconds })
    };
    answer.trials = outcomes.len() as u32;
    (answer.probability, answer.seconds) = times(|outcome| outcome.at);
    answer.undecided = share(outcomes.iter().filter(|outcome| outcome.open).count());
    answer.completion = ending(|outcome| outcome.completed);
    answer.failing = ending(|outcome| Some(outcome.failed?.0));
    answer.replaced = ending(|outcome| outcome.replaced);
    answer.failure = median_failure(&outcomes);
    answer.failed_condition = times(|outcome| outcome.failed_condition).1;
    if matches!(goal, Goal::Capped | Goal::BackOff)
        && let Some(median) = median(&outcomes, |outcome| outcome.at)
    {
        answer.cap = median.cap;
        answer.back_off = median.back_off;
    }
    if let Some(nominal) = nominal(scenario, goal, until) {
        answer.nominal = nominal.at.map(Instant::elapsed);
        answer.nominal_failed_condition = nominal.failed_condition.map(Instant::elapsed);
    }
    if goal == Goal::Ready {
        answer.recovery = recovery(scenario, &outcomes, until, sampling);
    }
    Ok(answer)
}

/// The nominal trial, with whole cycles skipped. There is none for a far count whose cycle is too
/// long to find, as when several containers take ages to line up.
fn nominal(scenario: &Scenario, goal: Goal, until: Instant) -> Option<Outcome> {
    if !scenario.has_nominal() {
        return None;
    }
    let mut goal = goal;
    let mut skipped = Span::ZERO;
    if let Goal::Restarts(count) = goal
        && let Some((count, time)) = skip_cycles(scenario, count)
    {
        goal = Goal::Restarts(count);
        skipped = time;
    }
    let (outcome, summary) = follow(scenario, goal, Timing::Nominal, until);
    finished(summary).ok()?;
    let at = outcome.at.map(|at| at + skipped).filter(|&at| at <= until && at < Instant::NEVER);
    Some(Outcome { at, ..outcome })
}

/// Stand-ins for the trials of a restart count that is too far to step to.
fn extend(
    scenario: &Scenario,
    goal: Goal,
    until: Instant,
    sampling: &Sampling,
) -> Option<Vec<Outcome>> {
    let Goal::Restarts(count) = goal else { return None };
    if count <= SteadyState::reach(scenario) {
        return None;
    }
    let steady = SteadyState::measure(scenario, sampling, count, until)?;
    let outcome = |time| {
        let at = Some(Instant::at(time)).filter(|&at| at <= until && at < Instant::NEVER);
        Outcome { at, open: at.is_none(), ..Outcome::default() }
    };
    Some(steady.times(count, sampling.full_size().max(1)).map(outcome).collect())
}

/// The middle one of the trials that have a `time`.
fn median(outcomes: &[Outcome], time: fn(&Outcome) -> Option<Instant>) -> Option<&Outcome> {
    let mut timed: Vec<_> = outcomes.iter().filter(|outcome| time(outcome).is_some()).collect();
    timed.sort_by_key(|outcome| time(outcome));
    timed.get(timed.len().saturating_sub(1) / 2).copied()
}

fn median_failure(outcomes: &[Outcome]) -> Option<Failure> {
    let median = median(outcomes, |outcome| Some(outcome.failed?.0))?;
    let (_, cause) = median.failed?;
    let causes = || outcomes.iter().filter_map(|outcome| Some(outcome.failed?.1));
    let share = causes().filter(|&other| other == cause).count() as f64 / causes().count() as f64;
    Some(Failure { cause, share, runs: median.runs, pods: median.pods })
}

fn recovery(
    scenario: &Scenario,
    outcomes: &[Outcome],
    until: Instant,
    sampling: &Sampling,
) -> Option<Recovery> {
    let downtime = |outcome: &Outcome| Some((outcome.at? - outcome.fixed_at?).as_secs_f64());
    let after_fix = sampling.spread(outcomes.iter().filter_map(downtime))?;
    if scenario.deleted_at.or(scenario.node_lost_at).is_some() {
        return Some(Recovery { after_fix, after_deletion: None });
    }

    // Each trial again, with its pod deleted at that trial's own moment of the fix.
    let again = sampling.by_default_at_most(outcomes.len() as u64);
    let deleted = again.map_numbered(|trial, timing| {
        let kept = outcomes[trial as usize];
        let mut setup = scenario.to_setup();
        setup.deleted_at = kept.fixed_at.filter(|&fix| kept.at > Some(fix)).map(Instant::elapsed);
        follow(setup.validate().as_ref().unwrap_or(scenario), Goal::Ready, timing, until)
    });
    let after_deletion = sampling.spread(deleted.iter().flatten().filter_map(downtime));
    Some(Recovery { after_fix, after_deletion })
}
