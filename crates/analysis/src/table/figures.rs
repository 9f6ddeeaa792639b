//! The timetable of a loop: by restart, or by time.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Detail, EventKind, Instant, NeverReason, Scenario, Span, Timing, TrialSummary,
};

use crate::horizon::default_horizon;
use crate::limit::{MOST_ROWS, finished, row_count};
use crate::{Goal, Limit, Sampling, Spread};

/// Every trial's value for every row is held at once, up to this many.
const MOST_CELLS: u64 = 100_000_000;

/// How far a table goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// To the last restart by this time: nominally, or else in the median pod.
    Until(Span),
    /// To this restart.
    Restarts(u32),
}

/// A table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rows<R> {
    /// Its rows.
    pub rows: Vec<R>,
    /// How many trials it rests on.
    pub trials: u32,
    /// Why there can be no restart after the last row, if that is proved.
    pub ends: Option<NeverReason>,
}

/// One restart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RestartRow {
    /// What RESTARTS becomes.
    pub restart: u32,
    /// The nominal time from the container's exit to this start.
    pub nominal_wait: Option<Span>,
    /// The nominal time of the start.
    pub nominal: Option<Span>,
    /// The time of the start, over the trials that get there.
    pub seconds: Option<Spread>,
    /// The share of trials that get there.
    pub probability: f64,
}

/// One moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TimeRow {
    /// The pod's age.
    pub at: Span,
    /// The nominal RESTARTS.
    pub nominal_restarts: Option<u32>,
    /// RESTARTS.
    pub restarts: Spread,
}

/// One row for each restart that some trial gets to.
///
/// # Errors
/// If there would be too many rows, or one pod would take too long to follow.
pub fn by_restart(
    scenario: &Scenario,
    extent: Extent,
    sampling: &Sampling,
) -> Result<Rows<RestartRow>, Limit> {
    let count = match extent {
        Extent::Restarts(count) => count,
        Extent::Until(until) => restarts_by(scenario, Instant::at(until), sampling)?,
    };
    let sampling = &sized_for(count.into(), sampling)?;
    let until = Instant::at(default_horizon(scenario, Goal::Restarts(count)));
    let mut nominal = Vec::new();
    let mut trials = Vec::new();
    if count > 0 && scenario.why_never_restarts(1).is_none() {
        if scenario.has_nominal() {
            finished(climb(scenario, Timing::Nominal, count, until, |at, wait| {
                nominal.push((at, wait))
            }))?;
        }
        trials = sampling.map(|timing| {
            let mut times = Vec::new();
            let summary = climb(scenario, timing, count, until, |at, _| times.push(at));
            (times, summary)
        })?;
    }

    let reached = trials.iter().map(Vec::len).fold(nominal.len(), usize::max);
    let row = |index: usize| {
        let times = || trials.iter().filter_map(move |times| times.get(index));
        RestartRow {
            restart: index as u32 + 1,
            nominal_wait: nominal.get(index).and_then(|&(_, wait)| wait),
            nominal: nominal.get(index).map(|(at, _)| at.elapsed()),
            seconds: sampling.spread(times().map(|at| at.as_secs_f64())),
            probability: times().count() as f64 / trials.len() as f64,
        }
    };
    Ok(Rows {
        rows: (0..reached).map(row).collect(),
        trials: trials.len() as u32,
        ends: scenario.why_never_restarts(reached as u32 + 1),
    })
}

/// Calls `reached` with the time and the wait of each new height of RESTARTS, up to `count`.
fn climb(
    scenario: &Scenario,
    timing: Timing,
    count: u32,
    until: Instant,
    mut reached: impl FnMut(Instant, Option<Span>),
) -> TrialSummary {
    let mut highest = 0;
    let mut wait = None;
    let trial = scenario.track(timing, until, Detail::Runs, |tracker, event| {
        if let EventKind::Started { waited, .. } = event.kind
            && event.is_followed
        {
            wait = waited;
        }
        while highest < tracker.restarts().min(count) {
            highest += 1;
            reached(event.at, wait);
        }
        if highest == count { Break(()) } else { Continue(()) }
    });
    trial.summary()
}

fn restarts_by(scenario: &Scenario, until: Instant, sampling: &Sampling) -> Result<u32, Limit> {
    let height = |timing| {
        let mut height = 0;
        let beyond_the_limit = MOST_ROWS as u32 + 1;
        let summary = climb(scenario, timing, beyond_the_limit, until, |_, _| height += 1);
        (height, summary)
    };
    if scenario.has_nominal() {
        let (height, summary) = height(Timing::Nominal);
        finished(summary)?;
        if height > 0 {
            return Ok(height);
        }
    }
    let heights = sampling.map(height)?;
    Ok(sampling.spread(heights.into_iter().map(f64::from)).map_or(0, |spread| spread.p50 as u32))
}

/// One row for each multiple of `every`, up to `until`.
///
/// # Errors
/// If `every` is zero, there would be too many rows, or one pod would take too long to follow.
pub fn by_time(
    scenario: &Scenario,
    until: Span,
    every: Span,
    sampling: &Sampling,
) -> Result<Rows<TimeRow>, Limit> {
    if every == Span::ZERO {
        return Err(Limit::Zero("the step"));
    }
    let sampling = &sized_for(until.count(every), sampling)?;
    let steps = until.count(every) as usize;
    let counts = |timing| {
        let mut counts = Vec::with_capacity(steps);
        let mut current = 0;
        let trial = scenario.track(timing, Instant::at(until), Detail::Runs, |tracker, event| {
            if tracker.restarts() != current {
                let earlier_rows = (event.at.elapsed() - Span::from_millis(1)).count(every);
                counts.resize(steps.min(earlier_rows as usize), current);
                current = tracker.restarts();
            }
            Continue(())
        });
        counts.resize(steps, current);
        (counts, trial.summary())
    };

    let mut nominal = Vec::new();
    if scenario.has_nominal() {
        let summary;
        (nominal, summary) = counts(Timing::Nominal);
        finished(summary)?;
    }
    let trials = sampling.map(counts)?;
    let row = |index: usize| {
        let restarts = sampling.spread(trials.iter().map(|counts| f64::from(counts[index])))?;
        let nominal_restarts = nominal.get(index).copied();
        Some(TimeRow { at: every * (index as u64 + 1), nominal_restarts, restarts })
    };
    Ok(Rows { rows: (0..steps).filter_map(row).collect(), trials: trials.len() as u32, ends: None })
}

/// The sampling for a table of this many rows: a long one gets fewer trials by default.
fn sized_for(rows: u64, sampling: &Sampling) -> Result<Sampling, Limit> {
    let fitting = MOST_CELLS / row_count(rows)?.max(1) as u64;
    match sampling.trials {
        Some(trials) if u64::from(trials) > fitting => Err(Limit::TooManyTrials(trials)),
        _ => Ok(sampling.by_default_at_most(fitting / 10)),
    }
}
