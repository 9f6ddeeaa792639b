//! The timetable of a loop: one row a restart, or one row a step of time.

mod figures;

pub use figures::{Extent, RestartRow, Rows, TimeRow, by_restart, by_time};

use crate::output::words::about;
use crate::{Sampling, Spread};
use crashloop_kernel::Span;
use serde::Serialize;

use crate::case::Case;
use crate::error::{Error, Result};
use crate::note::Note;
use crate::output::{Cell, Table, Unit};
use crate::output::{Layout, Report};
use crate::question::Question;

/// The timetable of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Timetable {
    /// One row for each restart, up to this pod age.
    Until(Span),
    /// One row for each restart, up to this one.
    Restarts(u32),
    /// One row for each step of time.
    Steps {
        /// The length of a step.
        every: Span,
        /// The pod's age in the last row.
        until: Span,
    },
}

/// The figures of a [`Timetable`].
#[derive(Clone, Debug, Serialize)]
pub struct TimetableAnswer {
    rows: Table,
    trials: u32,
    #[serde(skip)]
    restarts: Vec<RestartRow>,
    #[serde(skip)]
    steps: Vec<TimeRow>,
}

impl TimetableAnswer {
    /// The rows, unless [`Timetable::Steps`] was asked for.
    pub fn restarts(&self) -> &[RestartRow] {
        &self.restarts
    }

    /// The rows of [`Timetable::Steps`].
    pub fn steps(&self) -> &[TimeRow] {
        &self.steps
    }
}

impl Question for Timetable {
    type Input = Case;
    type Answer = TimetableAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<TimetableAnswer>> {
        let ask = |case: &Case| match *self {
            Self::Until(until) => of_restarts(case, Extent::Until(until), sampling),
            Self::Restarts(count) => of_restarts(case, Extent::Restarts(count), sampling),
            Self::Steps { every, until } => of_steps(case, every, until, sampling),
        };
        case.in_each_reading(ask, |one, other| {
            let mut restarts = one.restarts.iter().zip(&other.restarts);
            let mut steps = one.steps.iter().zip(&other.steps);
            one.restarts.is_empty() == other.restarts.is_empty()
                && restarts.all(|(one, other)| Spread::agree(one.seconds, other.seconds, 1.0))
                && steps.all(|(one, other)| {
                    Spread::agree(Some(one.restarts), Some(other.restarts), 0.0)
                })
        })
    }
}

fn of_restarts(
    case: &Case,
    extent: Extent,
    sampling: &Sampling,
) -> Result<Report<TimetableAnswer>> {
    let found = by_restart(&case.scenario, extent, sampling)?;
    let until = if let Extent::Until(until) = extent { Some(until) } else { None };
    let some_fall_short = found.rows.iter().any(|row| row.probability < 1.0);
    let table = Table::of(&found.rows)
        .column("restart", "RESTART", |row| Cell::count(row.restart))
        .spread("seconds", "LIKELY", Unit::Seconds, sampling.percentile, |row| row.seconds)
        .column("nominal_seconds", "IN THEORY", |row| row.nominal.map(Cell::Exact))
        .column("nominal_wait_seconds", "WAIT IN THEORY", |row| row.nominal_wait.map(Cell::Exact))
        .column("probability", if some_fall_short { "CHANCE" } else { "" }, |row| {
            Cell::Share(row.probability)
        })
        .done();

    let sentence = match (found.ends.map(|never| case.reason(never)), found.rows.len()) {
        (Some(reason), 0) => Some(format!("There is no restart: {reason}.")),
        (Some(reason), count) => {
            Some(format!("There is no restart after number {count}: {reason}."))
        }
        (None, 0) => Some(match until {
            Some(until) => {
                format!("A typical pod has no restart by {until}; --until looks further.")
            }
            None => "No simulated pod restarts.".to_owned(),
        }),
        (None, _) => None,
    };
    let layout = Layout::SideBySide(&["LIKELY", "90% RANGE", "IN THEORY", "CHANCE"]);
    let last = found.rows.last().and_then(|row| row.seconds);
    let gist =
        last.map(|at| format!("Restart {} comes after about {}.", found.rows.len(), about(at.p50)));
    let covered = last.map(|seconds| Span::from_secs_f64(seconds.p95)).max(until);
    let Rows { rows: restarts, trials, .. } = found;
    Ok(Report::about(
        case,
        TimetableAnswer { rows: table.clone(), trials, restarts, steps: Vec::new() },
    )
    .with_sentences(sentence)
    .with_gist(gist)
    .with_table(table, layout)
    .with_job_success(case, sampling)
    .with_notes(Note::few_trials(trials, sampling))
    .with_notes(case.surprises(covered.unwrap_or_default(), sampling)))
}

fn of_steps(
    case: &Case,
    every: Span,
    until: Span,
    sampling: &Sampling,
) -> Result<Report<TimetableAnswer>> {
    if every > until {
        let problem = format!("the step is longer than --until, which is {until}");
        return Err(Error::flag("every", problem));
    }
    let found = by_time(&case.scenario, until, every, sampling)?;
    let table = Table::of(&found.rows)
        .column("at_seconds", "AT", |row| Cell::Exact(row.at))
        .spread("restarts", "RESTARTS", Unit::Count, sampling.percentile, |row| Some(row.restarts))
        .column("nominal_restarts", "IN THEORY", |row| row.nominal_restarts.map(Cell::count))
        .done();
    let layout = Layout::SideBySide(&["RESTARTS", "90% RANGE", "IN THEORY"]);
    let gist = found
        .rows
        .last()
        .map(|row| format!("At {}, RESTARTS is about {}.", row.at, row.restarts.p50));
    let Rows { rows: steps, trials, .. } = found;
    Ok(Report::about(
        case,
        TimetableAnswer { rows: table.clone(), trials, restarts: Vec::new(), steps },
    )
    .with_gist(gist)
    .with_table(table, layout)
    .with_notes(case.surprises(until, sampling)))
}
