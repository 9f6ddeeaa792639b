//! `crashloop fleet`

use clap::value_parser;
use crashloop_analysis::{Fleet, FleetLoad, FleetRecovery, fleet, fleet_chart};
use crashloop_kernel::{Distribution, Span};
use serde_json::{Value, json};

use crate::case::Case;
use crate::error::{Error, Result};
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::words::{counted, number, rate};
use crate::output::{self, Answer, Cell, Layout, OutputFlags, Table};
use crate::study::StudyFlags;

/// KEP-4603's figure for the status updates that one restart causes.
const REQUESTS_PER_RESTART: f64 = 5.0;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How many pods loop
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    pods: u64,
    /// How far to go
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// The length of a row [default: about 30 rows]
    #[arg(long, value_name = "STEP", value_parser = values::length)]
    every: Option<Span>,
    /// The pods are created evenly over this long
    #[arg(long, value_name = "TIME", default_value = "0s")]
    spread: Span,
    /// How many of the pods share a node
    #[arg(long, value_name = "N", default_value_t = 110, value_parser = value_parser!(u64).range(1..))]
    pods_per_node: u64,
    /// Also draw a chart in this file; its name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: Option<ChartFile>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.study.sample.trials.is_some() {
            return Err(Error::input(
                "--trials",
                "in a fleet each pod is one trial; give only --pods",
            ));
        }
        let study = self.study.load()?;
        let mut pods = Fleet::new(self.pods, self.until);
        (pods.every, pods.spread) = (self.every, self.spread);
        let mut loads = Vec::new();
        for case in &study.cases {
            loads.push((case.label.as_str(), fleet(&case.scenario, &pods, &study.sampling)?));
        }

        if let Some(out) = &self.out {
            let mut chart =
                fleet_chart(&loads.iter().map(|(label, load)| (*label, load)).collect::<Vec<_>>());
            chart.title = format!("The load of {}", counted(self.pods, "looping pod"));
            chart.subtitle = study.subtitle();
            out.write(&chart)?;
        }
        let answers =
            study.cases.iter().zip(&loads).map(|(case, (_, load))| self.answer(case, load));
        output::print_answers(&study.cases, answers.collect(), self.output.format)
    }

    /// A full node's share of the fleet.
    fn node_share(&self) -> f64 {
        self.pods_per_node.min(self.pods) as f64 / self.pods as f64
    }

    fn answer(&self, case: &Case, load: &FleetLoad) -> Answer {
        let table = Table::of(&load.rows)
            .column("at_seconds", "UP TO", |row| Cell::Exact(row.at))
            .column("restarts", "", |row| Cell::Count(row.restarts))
            .column("restarts_per_second", "RESTARTS/S", |row| Cell::Rate(row.restarts_per_second))
            .column("node_restarts_per_second", "PER NODE", |row| {
                Cell::Rate(row.restarts_per_second * self.node_share())
            })
            .column("estimated_requests_per_second", "EST. REQUESTS/S", |row| {
                Cell::Rate(row.restarts_per_second * REQUESTS_PER_RESTART)
            })
            .column("ready_fraction", "READY", |row| Cell::Share(row.ready_fraction))
            .done();
        let figures = |per_second: f64| {
            json!({
                "restarts_per_second": per_second,
                "node_restarts_per_second": per_second * self.node_share(),
                "estimated_requests_per_second": per_second * REQUESTS_PER_RESTART,
            })
        };
        let mut peak = figures(load.peak_per_second);
        peak["at_seconds"] = json!(load.peak_at.as_secs_f64());
        peak["window_seconds"] = json!(load.peak_window.as_secs_f64());
        let seconds = |at: Option<Span>| at.map(Span::as_secs_f64);
        let recovery = load.recovery.map(|r| {
            json!({ "half_seconds": seconds(r.half), "p95_seconds": seconds(r.most), "all_seconds": seconds(r.all) })
        });
        let fields = [
            ("pods", json!(self.pods)),
            ("pods_per_node", json!(self.pods_per_node)),
            ("total_restarts", json!(load.total_restarts)),
            ("peak", peak),
            ("steady", load.steady_per_second.map_or(Value::Null, figures)),
            ("recovery", json!(recovery)),
            ("rows", table.objects()),
        ];

        let mut answer = Answer {
            sentences: self.sentences(case, load),
            table,
            layout: Layout::SideBySide(&["RESTARTS/S", "READY"]),
            json: fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            ..Answer::default()
        };
        answer.remarks.note(format!(
            "API requests are an estimate: {REQUESTS_PER_RESTART} a restart, as KEP-4603 assumes. \
             The model does not slow a busy node."
        ));
        if self.spread > Span::ZERO && case.scenario.fixed_at.is_some() {
            answer.remarks.note(
                "--fixed-at counts from each pod's own creation, so --spread spreads the fix too."
                    .to_owned(),
            );
        }
        answer
    }

    fn sentences(&self, case: &Case, load: &FleetLoad) -> Vec<String> {
        let figures = |per_second: f64| {
            format!(
                "{} restarts a second, {} on a node of {}, and an estimated {} API requests a \
                 second",
                rate(per_second),
                rate(per_second * self.node_share()),
                number(self.pods_per_node.min(self.pods)),
                rate(per_second * REQUESTS_PER_RESTART)
            )
        };
        let (pods, restarts) = (counted(self.pods, "pod"), counted(load.total_restarts, "restart"));
        let mut lines = vec![format!(
            "In {}, {pods} make{} {restarts}.",
            self.until,
            if self.pods == 1 { "s" } else { "" }
        )];
        if load.total_restarts > 0 {
            let (from, to) = (load.peak_at, load.peak_at + load.peak_window);
            lines.push(format!("Peak, from {from} to {to}: {}.", figures(load.peak_per_second)));
        }
        let steady = if load.recovery.is_some() { "Steady, without the fix" } else { "Steady" };
        lines.extend(
            load.steady_per_second.map(|per_second| format!("{steady}: {}.", figures(per_second))),
        );
        lines.extend(load.recovery.map(|recovery| self.recovery_text(case, recovery)));
        lines
    }

    fn recovery_text(&self, case: &Case, recovery: FleetRecovery) -> String {
        let by = |at: Option<Span>| match (at, &case.scenario.fixed_at) {
            (None, _) => format!("not by {}", self.until),
            (Some(at), &Some(Distribution::Fixed(fix)))
                if at > fix && self.spread == Span::ZERO =>
            {
                format!("{} after the fix", at - fix)
            }
            (Some(at), _) => format!("by {at}"),
        };
        format!(
            "Ready for good: half of the pods {}, 95% {}, all {}.",
            by(recovery.half),
            by(recovery.most),
            by(recovery.all)
        )
    }
}
