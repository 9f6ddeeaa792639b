//! When a rule fires and clears, over many trials.

use std::fmt;

use crashloop_analysis::{Sampling, Spread};
use crashloop_kernel::{Instant, Span};

use crate::metrics::scrape::Scraped;
use crate::monitoring::Monitoring;
use crate::simulate::plan::Run;
use crate::simulate::states::{State, stretches};

/// What happens in no more than this share of trials does not decide a [`Verdict`].
const RARE: f64 = 0.05;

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
    /// The share of trials in which it first fires when a pod that failed has already recovered.
    pub late_probability: f64,
    /// What happens after a fix, if it fires then in any trial.
    pub clearing: Option<Clearing>,
    /// When Alertmanager tells someone, if [`Monitoring::group_wait`] is set.
    pub notification: Option<Notification>,
    /// The first firings, in order.
    firsts: Vec<Instant>,
}

/// When Alertmanager first sends a notification, for a group that holds only this rule's alerts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notification {
    /// The share of trials in which it sends one.
    pub probability: f64,
    /// The pod's age then, over those trials.
    pub seconds: Option<Spread>,
    /// The share of trials in which the rule fires, but always clears before anyone is told.
    pub unsent_probability: f64,
    /// The notifications, in order.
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
        self.share_within(&self.firsts, age)
    }

    /// The share of trials in which Alertmanager has told someone by this age. Without a
    /// `group_wait`, that is when the rule fires.
    pub fn notified_within(&self, age: Span) -> f64 {
        self.share_within(self.notification.as_ref().map_or(&self.firsts, |one| &one.firsts), age)
    }

    fn share_within(&self, moments: &[Instant], age: Span) -> f64 {
        moments.partition_point(|&at| at <= Instant::at(age)) as f64 / f64::from(self.trials)
    }

    /// The first firings that come from `age` on, counted from there.
    pub(crate) fn first_seconds_after(&self, age: Span, sampling: &Sampling) -> Option<Spread> {
        let later = self.firsts.iter().filter(|first| first.elapsed() >= age);
        sampling.spread(later.map(|first| (first.elapsed() - age).as_secs_f64()))
    }

    pub(crate) fn of(
        outcomes: &[Outcome],
        monitoring: &Monitoring,
        sampling: &Sampling,
    ) -> Result<Self, crashloop_analysis::Limit> {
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
        let in_order = |moment: fn(&Outcome) -> Option<Instant>| {
            let mut moments: Vec<_> = outcomes.iter().filter_map(moment).collect();
            moments.sort_unstable();
            (sampling.spread(moments.iter().map(|at| at.as_secs_f64())), moments)
        };
        let (first_seconds, firsts) = in_order(|outcome| outcome.first);
        let notification = monitoring.group_wait.map(|_| {
            let (seconds, firsts) = in_order(|outcome| outcome.notified);
            let probability = share(|outcome| outcome.notified.is_some());
            let unsent_probability = share(|outcome| outcome.is_unsent);
            Notification { probability, seconds, unsent_probability, firsts }
        });
        let firings = sampling.spread(outcomes.iter().map(|outcome| outcome.firings.into()));
        Ok(Self {
            verdict,
            trials: outcomes.len() as u32,
            probability,
            first_seconds,
            firings: firings.ok_or(crashloop_analysis::Limit::Zero("the number of trials"))?,
            flap_probability,
            lapse_probability,
            late_probability: share(|outcome| outcome.is_late),
            clearing: Clearing::of(outcomes, sampling),
            notification,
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
pub(crate) struct Outcome {
    pub first: Option<Instant>,
    pub firings: u32,
    pub lapses: bool,
    /// The longest time from the first to the last evaluation of an unbroken stretch that holds.
    pub longest_hold: Option<Span>,
    is_late: bool,
    notified: Option<Instant>,
    is_unsent: bool,
    /// The fix and the last clearing, which may be never, if it is firing at the fix or later.
    fixed_and_cleared: Option<(Instant, Instant)>,
}

impl Outcome {
    pub(crate) fn of(run: &Run, scraped: &Scraped, monitoring: &Monitoring) -> Self {
        let Run { ticks, columns, states } = run;
        let (mut first, mut firings, mut lapses, mut last_end) = (None, 0, false, None);
        let (failing_until, wait) = (scraped.failing_until(), monitoring.group_wait);
        // Alertmanager sends what is firing when the wait is over, and forgets an empty group.
        let (mut flush, mut notified) = (None, None);
        for firing in stretches(states, |&state| state == State::Firing) {
            let start = ticks.instant(firing.start);
            let end =
                if firing.end < ticks.count { ticks.instant(firing.end) } else { Instant::NEVER };
            first = first.or(Some(start));
            firings += 1;
            lapses |= end < failing_until;
            last_end = Some(end);
            flush = flush.filter(|&flush| flush >= start).or(wait.map(|wait| start + wait));
            notified = notified.or(flush.filter(|&flush| flush < end));
        }
        let holds = columns.iter().flat_map(|column| stretches(&column.values, Option::is_some));
        let longest_hold =
            holds.map(|hold| ticks.instant(hold.end - 1) - ticks.instant(hold.start));
        let fixed_at = scraped.trial.summary().fixed_at;
        let has_failed = failing_until > Instant::ZERO;
        Self {
            first,
            firings,
            lapses,
            longest_hold: longest_hold.max(),
            is_late: has_failed
                && scraped.trial.ready_for_good().is_some_and(|at| first > Some(at)),
            notified: notified.filter(|at| at.elapsed() <= monitoring.until),
            is_unsent: first.is_some() && notified.is_none(),
            fixed_and_cleared: fixed_at.zip(last_end).filter(|(fix, end)| end >= fix),
        }
    }
}
