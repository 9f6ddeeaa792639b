//! When a rule fires and clears, over many trials.

use std::fmt;

use crashloop_kernel::{Instant, Scenario, Span, Timing};

use super::plan::{NotChecked, Plan, Run};
use super::scrape::Scraped;
use super::states::{State, stretches};
use super::{AlertError, Monitoring};
use crate::{Sampling, Spread};

/// What happens in no more than this share of trials does not decide a [`Verdict`].
const RARE: f64 = 0.05;
/// About this many values are evaluated in the time of one step of the kernel.
const VALUES_PER_STEP: usize = 3;

/// How a rule does, in a word. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// It fires in no trial.
    Silent,
    /// It fires in under 95% of trials.
    Sometimes,
    /// It fires more than once in over 5% of trials.
    Flaps,
    /// It clears while the pod is still failing in over 5% of trials.
    Lapses,
    /// It fires, and stays firing as long as the pod fails.
    Fires,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Silent => "silent",
            Self::Sometimes => "sometimes",
            Self::Flaps => "flaps",
            Self::Lapses => "lapses",
            Self::Fires => "fires",
        })
    }
}

/// When a rule fires and clears. A rule is firing while any of its alerts is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Firing {
    /// The rest, in a word.
    pub verdict: Verdict,
    /// How many trials it rests on.
    pub trials: u32,
    /// The share of trials in which it fires.
    pub probability: f64,
    /// The pod's age at the first firing, over the trials that have one.
    pub first_seconds: Option<Spread>,
    /// How often it goes from not firing to firing, over all trials.
    pub firings: Spread,
    /// The share of trials in which it fires more than once.
    pub flap_probability: f64,
    /// The share of trials in which it clears while the pod is still failing.
    pub lapse_probability: f64,
    /// The share of trials in which it first fires when a pod that failed is already Ready for good.
    pub late_probability: f64,
    /// What happens after a fix, if it fires then in any trial.
    pub clearing: Option<Clearing>,
    /// The first firings, in order.
    firsts: Vec<Instant>,
}

/// When a rule clears for good, over the trials in which it is firing at the fix or later.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clearing {
    /// The share of those trials in which it has cleared when watching ends.
    pub probability: f64,
    /// The pod's age when it clears.
    pub seconds: Option<Spread>,
    /// The same, counted from the fix.
    pub after_fix_seconds: Option<Spread>,
}

impl Firing {
    /// The share of trials in which it has fired by this age.
    pub fn probability_within(&self, age: Span) -> f64 {
        self.firsts.partition_point(|&first| first <= Instant::at(age)) as f64
            / f64::from(self.trials)
    }

    pub(super) fn of(outcomes: &[Outcome], sampling: &Sampling) -> Result<Self, crate::Error> {
        let share = |holds: fn(&Outcome) -> bool| {
            outcomes.iter().filter(|outcome| holds(outcome)).count() as f64 / outcomes.len() as f64
        };
        let probability = share(|outcome| outcome.firings > 0);
        let flap_probability = share(|outcome| outcome.firings > 1);
        let lapse_probability = share(|outcome| outcome.lapses);
        let verdict = match probability {
            0.0 => Verdict::Silent,
            _ if probability < 1.0 - RARE => Verdict::Sometimes,
            _ if flap_probability > RARE => Verdict::Flaps,
            _ if lapse_probability > RARE => Verdict::Lapses,
            _ => Verdict::Fires,
        };
        let mut firsts: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.first).collect();
        firsts.sort_unstable();
        let firings = sampling.spread(outcomes.iter().map(|outcome| outcome.firings.into()));
        Ok(Self {
            verdict,
            trials: outcomes.len() as u32,
            probability,
            first_seconds: sampling.spread(firsts.iter().map(|first| first.as_secs_f64())),
            firings: firings.ok_or(crate::Error::Zero("the number of trials"))?,
            flap_probability,
            lapse_probability,
            late_probability: share(|outcome| outcome.is_late),
            clearing: Clearing::of(outcomes, sampling),
            firsts,
        })
    }
}

impl Clearing {
    fn of(outcomes: &[Outcome], sampling: &Sampling) -> Option<Self> {
        let after_fix: Vec<_> = outcomes.iter().filter_map(|one| one.fixed_and_cleared).collect();
        let cleared = || after_fix.iter().filter(|(_, cleared)| *cleared < Instant::NEVER);
        (!after_fix.is_empty()).then(|| Self {
            probability: cleared().count() as f64 / after_fix.len() as f64,
            seconds: sampling.spread(cleared().map(|(_, at)| at.as_secs_f64())),
            after_fix_seconds: sampling
                .spread(cleared().map(|&(fix, at)| (at - fix).as_secs_f64())),
        })
    }
}

/// What is kept of one rule in one trial.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub first: Option<Instant>,
    pub firings: u32,
    pub lapses: bool,
    /// The longest time from the first to the last evaluation of an unbroken stretch that holds.
    pub longest_hold: Option<Span>,
    is_late: bool,
    /// The fix and the last clearing, which may be never, if it is firing at the fix or later.
    fixed_and_cleared: Option<(Instant, Instant)>,
}

impl Outcome {
    fn of(run: &Run, scraped: &Scraped) -> Self {
        let Run { ticks, columns, states } = run;
        let (mut first, mut firings, mut lapses, mut last_end) = (None, 0, false, None);
        for firing in stretches(states, |&state| state == State::Firing) {
            let end =
                if firing.end < ticks.count { ticks.instant(firing.end) } else { Instant::NEVER };
            first = first.or(Some(ticks.instant(firing.start)));
            firings += 1;
            lapses |= end < scraped.failing_until;
            last_end = Some(end);
        }
        let holds = columns.iter().flat_map(|column| stretches(&column.values, Option::is_some));
        let longest_hold =
            holds.map(|hold| ticks.instant(hold.end - 1) - ticks.instant(hold.start));
        let has_failed = scraped.failing_until > Instant::ZERO;
        Self {
            first,
            firings,
            lapses,
            longest_hold: longest_hold.max(),
            is_late: has_failed && scraped.recovered_at.is_some_and(|at| first > Some(at)),
            fixed_and_cleared: scraped
                .report
                .fixed_at
                .zip(last_end)
                .filter(|(fix, end)| end >= fix),
        }
    }
}

/// One rule's outcome in each trial, or why it has none.
pub(super) type Outcomes = Result<Vec<Outcome>, NotChecked>;

/// Runs every plan against the same trials.
pub(super) fn sample(
    scenario: &Scenario,
    plans: &[Result<Plan, NotChecked>],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Outcomes>, AlertError> {
    let usable: Vec<&Plan> = plans.iter().flatten().collect();
    let nodes: Vec<usize> = usable.iter().map(|plan| plan.node.walk().count()).collect();
    let trial = |timing: Timing| {
        let scraped = Scraped::new(scenario, monitoring, timing, |_| {});
        let mut report = scraped.report;
        let outcomes = usable.iter().zip(&nodes).map(|(plan, nodes)| {
            let ticks = plan.ticks(&scraped);
            report.steps += (scraped.size(ticks)? * (nodes + 1) / VALUES_PER_STEP) as u64;
            Ok(plan.run(&scraped, ticks).map(|run| Outcome::of(&run, &scraped)))
        });
        (outcomes.collect::<Result<Vec<_>, AlertError>>(), report)
    };
    let trials = if usable.is_empty() { Vec::new() } else { sampling.map(trial)? };
    let trials = trials.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut place = 0;
    let outcomes = plans.iter().map(|plan| {
        plan.as_ref().map_err(Clone::clone)?;
        place += 1;
        trials.iter().map(|trial| trial[place - 1].clone()).collect()
    });
    Ok(outcomes.collect())
}
