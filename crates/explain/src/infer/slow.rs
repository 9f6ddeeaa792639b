//! Loops whose runs last for hours or days, as a memory leak's do.
//!
//! Each such run resets the back-off, so the restarts are simply a run apart and nothing is left to
//! search for. The question is only whether the restarts are a habit or a few accidents.

use crashloop_kernel::{Container, Distribution, Exit, Setup, Span};

use super::constraints::Constraints;
use super::evidence::{Evidence, Interval, Observation, ObservedState};
use super::model::{LONG_RUN, SLOW_RUN};
use super::range::Range;
use super::reading::{Forecast, Kind, Reading, Verdict};
use super::{priors, watch};

const DAY: f64 = 86_400.0;
/// With no sign of a cause, restarts that are further apart than this are accidents.
const RARE: f64 = 4.0 * DAY;
/// Nodes seldom restart more often than this, so a row's own numbers can show a loop.
const FREQUENT: f64 = DAY / 2.0;
/// So many restarts are a habit.
const MANY: u32 = 10;
/// A pod's first start, and the printing of its times, can move its mean run by this much. Seconds.
const BLUR: f64 = 20.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct SlowLoop {
    pub verdict: Verdict,
    /// Whether timestamps or a watch gave the last run.
    pub is_measured: bool,
    run: Range,
    /// How far the run under way may be from that, as a share of it.
    variation: f64,
    /// From an exit to the restart. Seconds.
    wait: f64,
}

impl SlowLoop {
    /// The slow loop that fits the evidence, if any does.
    pub(super) fn find(evidence: &Evidence, constraints: &Constraints, wait: f64) -> Option<Self> {
        let latest = &evidence.latest;
        let restarts = latest.restarts.or(evidence.recurrence.map(|(count, _)| count))?;
        let is_possible = latest.shown.is_in_a_loop() && latest.shown != ObservedState::BackingOff;
        if restarts == 0 || !is_possible {
            return None;
        }
        let mean = mean_gap(evidence, constraints).map(|gap| gap + -wait);
        let last = last_run(evidence, wait);
        let run = last.or(mean).filter(|run| run.low <= run.high)?;
        if run.middle() < if last.is_some() { SLOW_RUN } else { LONG_RUN } {
            return None;
        }
        let is_like_the_mean = |factor: f64| {
            mean.is_some_and(|mean| run.low <= mean.high * factor && mean.low <= run.high * factor)
        };
        let is_borne_out = last.is_some() && restarts > 1 && is_like_the_mean(2.0);
        let is_blamed = evidence.exit == Some(Exit::OutOfMemory) || evidence.probe_killed;
        let up = constraints.latest.ago.or(constraints.started_ago);
        // How many runs' time it has been up for.
        let lasted = up.map(|up| up.low / run.high);

        let is_occasional = restarts == 2 || (restarts < MANY / 2 && run.low > FREQUENT);
        let verdict = match latest.shown {
            // A row that has shown an exit for long looks the same, so the count must bear it out.
            ObservedState::Exited if !latest.watched => {
                let tolerance = if is_blamed { 3.0 } else { 1.25 };
                (restarts > 1 && is_like_the_mean(tolerance)).then_some(Verdict::Looping)?
            }
            ObservedState::Down if up.is_some_and(|down| down.low > LONG_RUN) => return None,
            ObservedState::Exited | ObservedState::Down if is_borne_out || is_blamed => {
                Verdict::Looping
            }
            ObservedState::Exited | ObservedState::Down => Verdict::Unclear,
            _ if lasted > Some(if restarts < MANY { 1.5 } else { 4.0 }) => return None,
            _ if !is_blamed && (run.low > RARE || restarts == 1) => return None,
            _ if !is_blamed && !is_borne_out && is_occasional => Verdict::Quiet,
            _ if lasted.is_none_or(|lasted| lasted > 1.5) || restarts == 1 => Verdict::Unclear,
            _ if is_borne_out || (is_blamed && (last.is_none() || mean.is_none())) => {
                Verdict::Looping
            }
            _ if last.is_none() && restarts >= MANY && run.high < FREQUENT => Verdict::Looping,
            _ => Verdict::Unclear,
        };
        let is_steady = is_borne_out && is_like_the_mean(1.0 + priors::STEADY_VARIATION);
        let variation =
            if is_steady { priors::STEADY_VARIATION } else { priors::UNCONFIRMED_VARIATION };
        let run = if last.is_some() { run.widen(2.0) } else { run.widen(BLUR) };
        Some(Self { verdict, is_measured: last.is_some(), run, variation, wait })
    }

    /// Its weight, in the unit of the simulated loops' weights. `None` if they need not be tried.
    pub(super) fn weight(&self, constraints: &Constraints) -> Option<f64> {
        let row = constraints.latest;
        if self.run.middle() < SLOW_RUN {
            // Loops like it are among the simulated ones.
            return Some(0.0);
        }
        let (ago, age) = row.ago.zip(row.age).filter(|_| !self.is_measured)?;
        Some(priors::SLOW * ago.width() / (priors::LOG_COUNTS * age.middle()))
    }

    /// What follows, if its runs end in this way. `further` restarts away is the one asked about.
    pub(super) fn reading(
        &self,
        kind: Kind,
        evidence: &Evidence,
        base: &Setup,
        further: u32,
    ) -> Reading {
        let typical = Span::from_secs_f64((self.run.middle() / 60.0).round() * 60.0);
        let mut app = Container::new("app");
        if kind == Kind::ProbeKill {
            let own = evidence.container.as_ref().and_then(|container| container.liveness);
            app.liveness = Some(own.unwrap_or_default());
            app.healthy_until = typical.into();
            app.healthy_after = Distribution::ZERO;
        } else {
            app.run = typical.into();
            app.exit = evidence.exit.unwrap_or(app.exit);
        }
        let mut setup = base.clone();
        setup.containers = vec![app];
        let bare = Reading {
            is_slow: true,
            resets: true,
            ..Reading::bare(kind, self.run.rounded_out(), setup)
        };
        if self.verdict == Verdict::Quiet {
            return bare;
        }
        Reading {
            next_restart: self.forecast(&evidence.latest, 1),
            target: (further > 0).then(|| self.forecast(&evidence.latest, further)),
            period: (self.run + self.wait).rounded_out(),
            ..bare
        }
    }

    /// The restart that is this many away.
    fn forecast(&self, latest: &Observation, restarts: u32) -> Forecast {
        let is_running = latest.shown == ObservedState::Running;
        let runs = f64::from(restarts - u32::from(!is_running));
        if runs == 0.0 {
            let soon = Range::new(0.0, self.wait + BLUR).rounded_out();
            return Forecast { from_now: soon, from_exit: soon };
        }
        let doubt = self.variation * self.run.middle() * runs.sqrt();
        let lap = self.run + self.wait;
        let from_exit = Range::new(lap.low * runs, lap.high * runs).widen(doubt);
        let up = match latest.ago {
            _ if !is_running => Range::point(0.0),
            Some(ago) => ago.into(),
            None => Range::new(0.0, self.run.high),
        };
        // A run that has outlasted the usual one may end at any time.
        let overdue = (up.low - self.run.high).max(0.0);
        let from_exit = Range::new(from_exit.low.max(up.low), from_exit.high + 2.0 * overdue);
        Forecast { from_now: in_minutes(from_exit - up), from_exit: in_minutes(from_exit) }
    }
}

fn in_minutes(times: Range) -> Interval {
    Range::new((times.low / 60.0).floor() * 60.0, (times.high / 60.0).ceil() * 60.0).rounded_out()
}

/// The newest run whose length timestamps or a row give. While STATUS shows an exit, "ago" counts
/// from the exit before, and so holds that run.
fn last_run(evidence: &Evidence, wait: f64) -> Option<Range> {
    let timed = evidence.runs.last().map(|run| Range::point(run.as_secs_f64()));
    timed.or_else(|| {
        let rows = watch::same_life(evidence);
        let exit = rows.iter().rfind(|row| row.shown == ObservedState::Exited)?;
        let first = exit.age.filter(|_| exit.restarts == Some(0));
        let run = Range::from(exit.ago.or(first)?);
        Some(Range::new(run.low - wait - BLUR, run.high))
    })
}

/// The mean time from one exit to the next: over the pod's life, unless a watch shows another pace.
fn mean_gap(evidence: &Evidence, constraints: &Constraints) -> Option<Range> {
    let per = |time: Range, exits: u32| {
        (exits > 0).then(|| Range::new(time.low / f64::from(exits), time.high / f64::from(exits)))
    };
    let latest = &evidence.latest;
    let Some(restarts) = latest.restarts else {
        let (count, span) = evidence.recurrence?;
        return per(span.into(), count.saturating_sub(1));
    };
    let exit_age = |row: &Observation| Some(Range::from(row.age?) - row.ago?.into());
    let whole = match (latest.shown, constraints.exit_age.or(exit_age(latest))) {
        (ObservedState::Running, Some(exit_age)) => per(exit_age, restarts)?,
        (ObservedState::Running, None) => {
            let age = Range::from(latest.age?);
            per(age, restarts)?.hull(per(age, restarts.saturating_add(1))?)
        }
        _ => per(latest.age?.into(), restarts.saturating_add(1))?,
    };
    let rows = watch::same_life(evidence);
    let mut running =
        rows.into_iter().filter(|row| row.shown == ObservedState::Running && row.ago.is_some());
    let watched = running.next().zip(running.next_back()).and_then(|(first, last)| {
        per(exit_age(last)? - exit_age(first)?, last.restarts?.checked_sub(first.restarts?)?)
    });
    Some(watched.filter(|watched| watched.overlap(whole.widen(BLUR)).is_none()).unwrap_or(whole))
}
