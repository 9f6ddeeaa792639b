//! When does it happen?

mod horizon;
mod trial;

use crashloop_kernel::{Instant, JobFailure, NeverReason, Scenario, Span, Timing};

use crate::error::finished;
use crate::steady::Steady;
use crate::{Error, Sampling, Spread};
pub(crate) use horizon::default_horizon;
use trial::{Outcome, follow};

/// What to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The start of the run that first makes RESTARTS reach this count.
    Restarts(u32),
    /// The first exit, or failed pull, whose stored delay is the cap.
    Capped,
    /// The failure of the pod, of its Job or of its Deployment's rollout.
    Failed,
    /// The pod being Ready for good.
    Ready,
}

/// What failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The pod reached the phase Failed.
    Pod,
    /// The Job failed.
    Job(JobFailure),
    /// The rollout passed its progress deadline.
    Rollout,
}

impl Cause {
    /// The reason that Kubernetes would give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pod => "PodFailed",
            Self::Job(failure) => failure.name(),
            Self::Rollout => "ProgressDeadlineExceeded",
        }
    }
}

/// How the median failing trial fails.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// What failed.
    pub cause: Cause,
    /// The share of the failing trials that have this cause.
    pub share: f64,
    /// How often the container that ran most was started. Not counted for a rollout.
    pub runs: u32,
    /// How many pods were created. Not counted for a rollout.
    pub pods: u32,
}

/// The trials that succeed instead of failing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// Their share of all trials.
    pub probability: f64,
    /// When they succeed.
    pub seconds: Spread,
}

/// How long a pod stays down once the cause has gone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovery {
    /// From the fix until the pod is Ready for good.
    pub after_fix: Spread,
    /// The same, if the pod is deleted at the moment of the fix and replaced.
    pub after_deletion: Option<Spread>,
}

/// The answer of [`when`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct When {
    /// The time with nothing random and nothing late, if there is one.
    pub nominal: Option<Span>,
    /// The time, over the trials that get there.
    pub seconds: Option<Spread>,
    /// The share of trials that get there.
    pub probability: f64,
    /// The share of trials that were still under way at the horizon.
    pub undecided: f64,
    /// Why it can never happen, if that is proved. No trial is run then.
    pub never: Option<NeverReason>,
    /// How many trials the answer rests on.
    pub trials: u32,
    /// Where a trial gave up.
    pub horizon: Span,
    /// Whether the spread extends a measured steady state, instead of following each restart.
    pub extended: bool,
    /// For [`Goal::Failed`].
    pub failure: Option<Failure>,
    /// For [`Goal::Failed`].
    pub completion: Option<Completion>,
    /// For [`Goal::Ready`], in a scenario with a fix.
    pub recovery: Option<Recovery>,
}

/// When `scenario` gets to `goal`. The [crate's documentation](crate) has an example.
///
/// A trial gives up at `horizon`: by default far enough that a steady loop gets there, and at
/// least 30 days.
///
/// # Errors
/// If one pod would take too long to follow that far.
pub fn when(
    scenario: &Scenario,
    goal: Goal,
    horizon: Option<Span>,
    sampling: &Sampling,
) -> Result<When, Error> {
    let horizon = horizon.unwrap_or_else(|| default_horizon(scenario, goal));
    let until = Instant::at(horizon);
    let never = match goal {
        Goal::Restarts(count) => scenario.why_never_restarts(count),
        Goal::Capped => scenario.why_never_capped(),
        Goal::Failed => scenario.why_never_fails(),
        Goal::Ready => scenario.why_never_ready(),
    };
    let mut answer = When { never, horizon, ..When::default() };
    if never.is_some() {
        return Ok(answer);
    }

    let outcomes = match extend(scenario, goal, until, sampling) {
        Some(outcomes) if until == Instant::NEVER && outcomes.iter().any(|one| one.open) => {
            return Err(Error::BeyondTheClock);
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
    answer.trials = outcomes.len() as u32;
    answer.nominal = nominal(scenario, goal, until);
    (answer.probability, answer.seconds) = times(|outcome| outcome.at);
    answer.undecided = share(outcomes.iter().filter(|outcome| outcome.open).count());
    if goal == Goal::Failed {
        let (probability, seconds) = times(|outcome| outcome.completed);
        answer.completion = seconds.map(|seconds| Completion { probability, seconds });
        answer.failure = median_failure(&outcomes);
    }
    if goal == Goal::Ready {
        answer.recovery = recovery(scenario, &outcomes, until, sampling)?;
    }
    Ok(answer)
}

/// The nominal time, with whole cycles skipped. There is none for a far count whose cycle is too
/// long to find, as when several containers take ages to line up.
fn nominal(scenario: &Scenario, goal: Goal, until: Instant) -> Option<Span> {
    if !scenario.has_nominal() {
        return None;
    }
    let (mut goal, mut skipped) = (goal, Span::ZERO);
    if let Goal::Restarts(count) = goal
        && count > Steady::reach(scenario)
        && let Some(cycle) = scenario.nominal_cycle().filter(|cycle| cycle.after < count)
    {
        let cycles = (count - cycle.after - 1) / cycle.restarts;
        (goal, skipped) =
            (Goal::Restarts(count - cycles * cycle.restarts), cycle.period * cycles.into());
    }
    let (outcome, report) = follow(scenario, goal, Timing::Nominal, until);
    finished(report).ok()?;
    let at = outcome.at? + skipped;
    (at <= until && at < Instant::NEVER).then(|| at.elapsed())
}

/// Stand-ins for the trials of a restart count that is too far to step to.
fn extend(
    scenario: &Scenario,
    goal: Goal,
    until: Instant,
    sampling: &Sampling,
) -> Option<Vec<Outcome>> {
    let Goal::Restarts(count) = goal else { return None };
    // A pod that is deleted late may get there before its replacement is measured.
    let before_deletion = scenario.deleted_at.map_or(0, |at| at.count(scenario.curve().first));
    let stepped = before_deletion.saturating_mul(2 * scenario.containers.len() as u64);
    if u64::from(count) <= stepped.max(Steady::reach(scenario).into()) {
        return None;
    }
    let steady = Steady::measure(scenario, sampling, until)?;
    let outcome = |time| {
        let at = Some(Instant::at(time)).filter(|&at| at <= until && at < Instant::NEVER);
        Outcome { at, open: at.is_none(), ..Outcome::default() }
    };
    Some(steady.times(count, sampling.full_size().max(1)).map(outcome).collect())
}

fn median_failure(outcomes: &[Outcome]) -> Option<Failure> {
    let mut failures: Vec<_> = outcomes.iter().filter(|outcome| outcome.cause.is_some()).collect();
    failures.sort_by_key(|outcome| outcome.at);
    let median = failures.get(failures.len().saturating_sub(1) / 2)?;
    let alike = failures.iter().filter(|outcome| outcome.cause == median.cause).count();
    let share = alike as f64 / failures.len() as f64;
    Some(Failure { cause: median.cause?, share, runs: median.runs, pods: median.pods })
}

fn recovery(
    scenario: &Scenario,
    outcomes: &[Outcome],
    until: Instant,
    sampling: &Sampling,
) -> Result<Option<Recovery>, Error> {
    let downtime = |outcome: &Outcome| Some((outcome.at? - outcome.fixed_at?).as_secs_f64());
    let Some(after_fix) = sampling.spread(outcomes.iter().filter_map(downtime)) else {
        return Ok(None);
    };
    if scenario.deleted_at.or(scenario.node_lost_at).is_some() {
        return Ok(Some(Recovery { after_fix, after_deletion: None }));
    }

    // Each trial again, with its pod deleted at that trial's own moment of the fix.
    let deleted = sampling.first(outcomes.len() as u32).map_numbered(|trial, timing| {
        let kept = outcomes[trial as usize];
        let mut setup = scenario.to_setup();
        setup.deleted_at = kept.fixed_at.filter(|&fix| kept.at > Some(fix)).map(Instant::elapsed);
        follow(setup.validate().as_ref().unwrap_or(scenario), Goal::Ready, timing, until)
    })?;
    let after_deletion = sampling.spread(deleted.iter().filter_map(downtime));
    Ok(Some(Recovery { after_fix, after_deletion }))
}
