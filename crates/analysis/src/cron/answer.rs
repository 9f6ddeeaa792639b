//! The figures of many simulated CronJobs.

use crashloop_kernel::{Scenario, Span};
use serde::Serialize;

use super::history::{Ending, History};
use crate::output::{Cell, Table, Unit};
use crate::{Limit, Sampling, Spread};

/// The figures of a [`Cron`](crate::Cron), from the CronJob's creation to the end of the watch.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CronAnswer {
    /// How many CronJobs were simulated.
    pub trials: u32,
    /// For how long.
    pub until_seconds: f64,
    /// The scheduled times.
    pub due: Spread,
    /// The Jobs that were created.
    pub started: Spread,
    /// The scheduled times that got no Job.
    pub skipped: Spread,
    /// The Jobs that completed.
    pub succeeded: Spread,
    /// Those that failed.
    pub failed: Spread,
    /// Those that the next one replaced.
    pub replaced: Spread,
    /// Those that had not ended.
    pub active_at_end: Spread,
    /// The most Jobs that were active at once.
    pub most_active: Spread,
    /// The longest time from a scheduled time to the creation of its Job.
    pub longest_delay_seconds: Spread,
    /// The longest time with no success.
    pub longest_gap_seconds: Spread,
}

/// The same figures, of one trial.
struct Tally {
    due: usize,
    started: usize,
    succeeded: usize,
    failed: usize,
    replaced: usize,
    active_at_end: u32,
    most_active: u32,
    longest_delay: Span,
    longest_gap: Span,
}

impl Tally {
    fn of(history: &History, until: Span) -> Self {
        let delays = history.runs.iter().map(|run| run.created - run.due);
        Self {
            due: history.due.len(),
            started: history.runs.len(),
            succeeded: history.endings(Ending::Succeeded).count(),
            failed: history.endings(Ending::Failed).count(),
            replaced: history.endings(Ending::Replaced).count(),
            active_at_end: history.active_now(),
            most_active: history.most_active(),
            longest_delay: delays.max().unwrap_or_default(),
            longest_gap: history.longest_gap(until),
        }
    }
}

impl CronAnswer {
    pub(super) fn of(scenario: &Scenario, until: Span, sampling: &Sampling) -> Result<Self, Limit> {
        let tallies = sampling.map_workload(|timing| {
            let (history, summary) = History::of(scenario, timing, until);
            (Tally::of(&history, until), summary)
        })?;
        let figure = |value: fn(&Tally) -> f64| {
            sampling.spread(tallies.iter().map(value)).ok_or(Limit::Zero("the number of trials"))
        };
        Ok(Self {
            trials: tallies.len() as u32,
            until_seconds: until.as_secs_f64(),
            due: figure(|tally| tally.due as f64)?,
            started: figure(|tally| tally.started as f64)?,
            skipped: figure(|tally| tally.due.saturating_sub(tally.started) as f64)?,
            succeeded: figure(|tally| tally.succeeded as f64)?,
            failed: figure(|tally| tally.failed as f64)?,
            replaced: figure(|tally| tally.replaced as f64)?,
            active_at_end: figure(|tally| tally.active_at_end.into())?,
            most_active: figure(|tally| tally.most_active.into())?,
            longest_delay_seconds: figure(|tally| tally.longest_delay.as_secs_f64())?,
            longest_gap_seconds: figure(|tally| tally.longest_gap.as_secs_f64())?,
        })
    }

    /// Whether two answers would lead a reader to do the same.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let counts = |it: &Self| [it.started, it.succeeded, it.failed, it.replaced].map(|n| n.p50);
        let allowed = (0.05 * self.due.p50).max(1.0);
        counts(self).into_iter().zip(counts(other)).all(|(a, b)| (a - b).abs() <= allowed)
    }

    /// One row, which stands for the answer in CSV and in a comparison.
    pub(super) fn table(&self, percentile: Option<f64>) -> Table {
        let counts = [
            ("due", "DUE", self.due),
            ("started", "STARTED", self.started),
            ("skipped", "SKIPPED", self.skipped),
            ("succeeded", "SUCCEEDED", self.succeeded),
            ("failed", "FAILED", self.failed),
            ("replaced", "REPLACED", self.replaced),
            ("active_at_end", "", self.active_at_end),
            ("most_active", "MOST ACTIVE", self.most_active),
        ];
        let mut columns = Table::of(std::slice::from_ref(self));
        for (key, title, count) in counts {
            columns = columns.column("", title, |_| Cell::Count(count.p50 as u64)).spread(
                key,
                "",
                Unit::Count,
                percentile,
                |_| Some(count),
            );
        }
        columns
            .spread("longest_delay_seconds", "", Unit::Seconds, percentile, |row| {
                Some(row.longest_delay_seconds)
            })
            .column("", "LONGEST GAP", |row| Cell::About(row.longest_gap_seconds.p50))
            .spread("longest_gap_seconds", "", Unit::Seconds, percentile, |row| {
                Some(row.longest_gap_seconds)
            })
            .done()
    }
}
