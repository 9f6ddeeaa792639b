//! What load do many looping pods make?

mod bins;
mod figures;

pub use figures::{Fleet, FleetAnswer, FleetRecovery, FleetRow, fleet};

use crate::{Chart, Sampling, fleet_chart};
use crashloop_kernel::{Distribution, Span};
use serde::Serialize;
use serde_json::{Value, json};

use crate::case::{Case, Legend};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::output::words::{counted, number, rate};
use crate::output::{Cell, Table};
use crate::output::{Comparison, Layout, Report};
use crate::question::Question;

/// KEP-4603's figure for the status updates that one restart causes.
const REQUESTS_PER_RESTART: f64 = 5.0;

#[derive(Clone, Copy, Debug, Serialize)]
struct Rates {
    restarts_per_second: f64,
    node_restarts_per_second: f64,
    estimated_requests_per_second: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Peak {
    #[serde(flatten)]
    rates: Rates,
    at_seconds: f64,
    window_seconds: f64,
}

impl Question for Fleet {
    type Input = Case;
    type Answer = FleetAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<FleetAnswer>> {
        let agree = |one: &FleetAnswer, other: &FleetAnswer| {
            one.total_restarts.abs_diff(other.total_restarts) <= one.total_restarts / 20
        };
        case.in_each_reading(|case| self.answer_for(case, sampling), agree)
    }

    fn compare(&self, cases: &[Case], sampling: &Sampling) -> Result<Comparison<FleetAnswer>> {
        let reports = cases.iter().map(|case| self.ask(case, sampling));
        Ok(reports.collect::<Result<Comparison<_>>>()?.with_note(Case::fix_at_one_moment(cases)))
    }
}

impl Fleet {
    /// A chart of the `answers` that [`Question::compare`] gave for `cases`.
    pub fn chart(&self, cases: &[Case], answers: &Comparison<FleetAnswer>) -> Chart {
        let Legend { names, subtitle } = Legend::of(cases);
        let loads = names.iter().zip(answers.reports());
        let loads = loads.map(|(name, report)| (name.as_str(), report.answer()));
        let mut chart = fleet_chart(&loads.collect::<Vec<_>>());
        chart.title = format!("The load of {}", counted(self.pods, "looping pod"));
        chart.subtitle = subtitle;
        // The moments are pod ages, which are the fleet's times only if the pods begin together.
        if self.spread == Span::ZERO {
            let scenarios: Vec<_> = cases.iter().map(Case::scenario).collect();
            chart.mark_moments(&scenarios, self.until, &Sampling::default());
        }
        chart
    }

    fn rates(&self, restarts_per_second: f64) -> Rates {
        let node_share = self.pods_per_node.min(self.pods) as f64 / self.pods as f64;
        Rates {
            restarts_per_second,
            node_restarts_per_second: restarts_per_second * node_share,
            estimated_requests_per_second: restarts_per_second * REQUESTS_PER_RESTART,
        }
    }

    fn table(&self, load: &FleetAnswer) -> Table {
        Table::of(&load.rows)
            .column("at_seconds", "UP TO", |row| Cell::Exact(row.at))
            .column("restarts", "", |row| Cell::Count(row.restarts))
            .column("restarts_per_second", "RESTARTS/S", |row| Cell::Rate(row.restarts_per_second))
            .column("node_restarts_per_second", "PER NODE", |row| {
                Cell::Rate(self.rates(row.restarts_per_second).node_restarts_per_second)
            })
            .column("estimated_requests_per_second", "EST. REQUESTS/S", |row| {
                Cell::Rate(self.rates(row.restarts_per_second).estimated_requests_per_second)
            })
            .column("ready_fraction", "READY", |row| Cell::Share(row.ready_fraction))
            .done()
    }

    fn answer_for(&self, case: &Case, sampling: &Sampling) -> Result<Report<FleetAnswer>> {
        if self.pods_per_node == 0 {
            return Err(Error::flag("pods-per-node", "it must be above zero"));
        }
        let load = fleet(&case.scenario, self, sampling)?;
        let table = self.table(&load);
        let sentences = self.sentences(case, &load);
        let spreads_fix = self.spread > Span::ZERO && case.scenario.fixed_at.is_some();
        Ok(Report::about(case, FleetAnswer { json: self.json(&load, &table), ..load })
            .with_sentences(sentences)
            .with_table(table, Layout::SideBySide(&["RESTARTS/S", "READY"]))
            .with_assumed(format!(
                "{}; {REQUESTS_PER_RESTART} API requests for each restart (from KEP-4603), and a busy node is no slower",
                case.assumed
            ))
            .with_job_success(case, sampling)
            .with_notes(case.slow_starts(sampling))
            .with_notes(spreads_fix.then_some(Note::FixIsSpread)))
    }

    fn json(&self, load: &FleetAnswer, rows: &Table) -> Value {
        let seconds = |at: Option<Span>| at.map(Span::as_secs_f64);
        json!({
            "pods": self.pods,
            "pods_per_node": self.pods_per_node,
            "total_restarts": load.total_restarts,
            "peak": Peak {
                rates: self.rates(load.peak_per_second),
                at_seconds: load.peak_at.as_secs_f64(),
                window_seconds: load.peak_window.as_secs_f64(),
            },
            "steady": load.steady_per_second.map(|per_second| self.rates(per_second)),
            "recovery": load.recovery.map(|recovery| json!({
                "half_seconds": seconds(recovery.half),
                "p95_seconds": seconds(recovery.most),
                "all_seconds": seconds(recovery.all),
            })),
            "rows": rows,
        })
    }

    fn sentences(&self, case: &Case, load: &FleetAnswer) -> Vec<String> {
        let figures = |per_second: f64| {
            format!(
                "{} restarts a second, {} on a node of {}, and an estimated {} API requests a \
                 second",
                rate(per_second),
                rate(self.rates(per_second).node_restarts_per_second),
                number(self.pods_per_node.min(self.pods)),
                rate(self.rates(per_second).estimated_requests_per_second)
            )
        };
        let pods = counted(self.pods, "pod");
        let restarts = counted(load.total_restarts, "restart");
        let mut lines = vec![format!(
            "In {}, {pods} make{} {restarts}.",
            self.until,
            if self.pods == 1 { "s" } else { "" }
        )];
        if load.total_restarts > 0 {
            let (from, to) = (load.peak_at, load.peak_at + load.peak_window);
            lines.push(format!(
                "At the peak, from {from} to {to}: {}.",
                figures(load.peak_per_second)
            ));
        }
        let steady = if load.recovery.is_some() {
            "In the long run, if nothing were fixed"
        } else {
            "In the long run"
        };
        lines.extend(
            load.steady_per_second.map(|per_second| format!("{steady}: {}.", figures(per_second))),
        );
        // A Job's pods finish instead of staying Ready.
        let recovery = load.recovery.filter(|_| case.scenario.workload.job().is_none());
        lines.extend(recovery.map(|recovery| self.recovery_text(case, recovery)));
        lines
    }

    fn recovery_text(&self, case: &Case, recovery: FleetRecovery) -> String {
        let by = |at: Span| match case.scenario.fixed_at {
            Some(Distribution::Fixed(fix)) if at > fix && self.spread == Span::ZERO => {
                format!("{} after the fix", at - fix)
            }
            _ => format!("by {at}"),
        };
        let until = self.until;
        match [recovery.half, recovery.most, recovery.all].map(|at| at.map(by)) {
            [None, ..] => format!("By {until}, fewer than half of the pods have recovered."),
            [Some(half), None, _] => {
                format!("Half of the pods have recovered {half}, but not yet 95% by {until}.")
            }
            [Some(half), Some(most), None] => {
                format!(
                    "Half of the pods have recovered {half} and 95% {most}, but not yet all by {until}."
                )
            }
            [Some(half), Some(most), Some(all)] => {
                format!("Half of the pods have recovered {half}, 95% {most}, and all {all}.")
            }
        }
    }
}
