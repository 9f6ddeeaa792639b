//! When a rule fires and clears, over many trials.

use std::fmt;
use std::ops::RangeInclusive;

use crashloop_analysis::{Limit, Result, Sampling, Spread};
use crashloop_kernel::{Instant, Span};

use super::outcome::Outcome;
use crate::monitoring::Monitoring;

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
    /// The first notifications in order, if every tie with the `group_wait` ended in one, and if
    /// none did.
    possibly_notified: Vec<Instant>,
    surely_notified: Vec<Instant>,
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
    /// The share of trials in which a tie decides whether anyone is told: the wait ends at the very
    /// evaluation at which the rule clears, or fires again.
    pub tie_probability: f64,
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

    /// The least and the greatest share of trials in which Alertmanager has told someone by this
    /// age, as the ties fall. Without a `group_wait`, that is when the rule fires.
    pub fn notified_within(&self, age: Span) -> RangeInclusive<f64> {
        self.share_within(&self.surely_notified, age)
            ..=self.share_within(&self.possibly_notified, age)
    }

    fn share_within(&self, moments: &[Instant], age: Span) -> f64 {
        moments.partition_point(|&at| at <= Instant::at(age)) as f64 / f64::from(self.trials)
    }

    pub(crate) fn of(
        outcomes: &[Outcome],
        monitoring: &Monitoring,
        sampling: &Sampling,
    ) -> Result<Self> {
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
            moments
        };
        let seconds =
            |moments: &[Instant]| sampling.spread(moments.iter().map(|at| at.as_secs_f64()));
        let firsts = in_order(|outcome| outcome.first);
        let notification = monitoring.group_wait.map(|_| Notification {
            probability: share(|outcome| outcome.notified.is_some()),
            seconds: seconds(&in_order(|outcome| outcome.notified)),
            unsent_probability: share(|outcome| outcome.is_unsent),
            tie_probability: share(|one| {
                one.possibly_notified.is_some() && one.surely_notified.is_none()
            }),
        });
        let firings = sampling.spread(outcomes.iter().map(|outcome| outcome.firings.into()));
        Ok(Self {
            verdict,
            trials: outcomes.len() as u32,
            probability,
            first_seconds: seconds(&firsts),
            firings: firings.ok_or(Limit::Zero("the number of trials"))?,
            flap_probability,
            lapse_probability,
            late_probability: share(|outcome| outcome.is_late),
            clearing: Clearing::of(outcomes, sampling),
            notification,
            firsts,
            possibly_notified: in_order(|outcome| outcome.possibly_notified),
            surely_notified: in_order(|outcome| outcome.surely_notified),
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
