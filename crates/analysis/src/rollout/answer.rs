//! The figures that `crashloop rollout` gives, and their table.

use serde::Serialize;

use super::change::StrategyChange;
use super::forecast::RolloutForecast;
use crate::output::{Cell, Table, Unit};

/// The figures of a [`Rollout`](crate::Rollout).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RolloutAnswer {
    /// What the rollout does as it is.
    #[serde(flatten)]
    pub forecast: RolloutForecast,
    /// If it may miss its timeout: the smallest change with which it does not, if there is one.
    pub strategy_that_fits: Option<StrategyChange>,
    /// If a bad version takes the old pods' place: the smallest `minReadySeconds` that keeps them.
    pub min_ready_that_protects: Option<StrategyChange>,
}

impl RolloutAnswer {
    /// Whether two answers would lead a reader to do the same.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let outline = |forecast: &RolloutForecast| {
            (forecast.outcome, forecast.fewest_ready.p50, forecast.may_time_out())
        };
        let time = |answer: &Self| answer.forecast.success_seconds.map_or(0.0, |time| time.p50);
        outline(&self.forecast) == outline(&other.forecast)
            && (time(self) - time(other)).abs() <= (0.1 * time(self)).max(5.0)
    }

    /// One row, which stands for the answer in CSV and in a comparison.
    pub(super) fn table(&self, percentile: Option<f64>) -> Table {
        let rows = std::slice::from_ref(&self.forecast);
        let outcome = |row: &RolloutForecast| Cell::text(<&str>::from(row.outcome));
        let mut columns = Table::of(rows)
            .column("outcome", "OUTCOME", outcome)
            .column("success_probability", "DONE", |row| Cell::Share(row.success_probability))
            .spread("success_seconds", "AFTER", Unit::Seconds, percentile, |it| it.success_seconds)
            .column("timeout_probability", "IN TIME", |it| it.timeout_probability.map(Cell::Share))
            .column("failure_probability", "", |row| Cell::Share(row.failure_probability))
            .column("", "FAILS AFTER", |row| row.failure_seconds.map(|time| Cell::About(time.p50)))
            .spread("failure_seconds", "", Unit::Seconds, percentile, |row| row.failure_seconds)
            .column("", "FEWEST READY", |row| Cell::Count(row.fewest_ready.p50 as u64))
            .spread("fewest_ready", "", Unit::Count, percentile, |row| Some(row.fewest_ready))
            .spread("fewest_ready_seconds", "", Unit::Seconds, percentile, |row| {
                Some(row.fewest_ready_seconds)
            })
            .spread("ready_at_end", "", Unit::Count, percentile, |row| Some(row.ready_at_end))
            .column("safe_timeout_seconds", "", |row| row.safe_timeout_seconds.map(Cell::About))
            .column("safe_progress_deadline_seconds", "", |row| {
                row.safe_progress_deadline_seconds.map(Cell::About)
            });
        for tool in &self.forecast.tools {
            let key = |figure| format!("{}_success_{figure}", tool.name);
            columns = columns
                .column(&key("probability"), "", |_| Cell::Share(tool.success_probability))
                .column(&key("seconds_p50"), "", |_| {
                    tool.success_seconds.map(|time| Cell::About(time.p50))
                });
        }
        columns.done()
    }
}
