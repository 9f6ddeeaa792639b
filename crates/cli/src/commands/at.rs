//! `crashloop at`

use crashloop_analysis::{At, PodSnapshot, Sampling, at};
use crashloop_kernel::{Instant, Span, Timing};
use crashloop_kube::describe::Description;
use crashloop_kube::duration::human;
use serde_json::{Value, json};

use super::watch::{ready_cell, restarts_cell};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::output::words::{counted, percent, range};
use crate::output::{Answer, Cell, Format, OutputFlags, Table, Unit};
use crate::study::StudyFlags;

/// A sentence names no more outcomes than this.
const MOST_NAMED: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The pod's age
    #[arg(allow_hyphen_values = true)]
    time: Span,
    /// Add what `kubectl describe pod` would show: states, conditions and events
    #[arg(long)]
    describe: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.describe && self.output.format == Format::Csv {
            return Err(Error::input("--describe", "it does not fit in CSV; use -o json"));
        }
        let study = self.study.load()?;
        study.print(self.output.format, |case| self.answer(case, &study.sampling))
    }

    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Answer> {
        let found = at(&case.scenario, self.time, sampling)?;
        let nominal = |cell: fn(&PodSnapshot) -> Cell| move |at: &At| at.nominal.as_ref().map(cell);
        let table = Table::of(std::slice::from_ref(&found))
            .column("at_seconds", "", |_| Cell::Exact(self.time))
            .spread("restarts", "RESTARTS", Unit::Count, sampling.percentile, |at| {
                Some(at.restarts)
            })
            .column("status", "LIKELIEST STATUS", |at| {
                at.statuses.first().map(|top| Cell::text(&top.0))
            })
            .column(
                "nominal_restarts",
                "NOMINAL RESTARTS",
                nominal(|sight| Cell::count(sight.row.restarts)),
            )
            .column(
                "nominal_status",
                "NOMINAL STATUS",
                nominal(|sight| Cell::text(&*sight.row.status)),
            )
            .column("nominal_phase", "", nominal(|sight| Cell::text(sight.phase.name())))
            .column("nominal_ready", "", nominal(|sight| Cell::Text(ready_cell(&sight.row))))
            .column("trials", "", |at| Cell::count(at.trials))
            .done();

        let mut json = table.object(0);
        json.retain(|key, _| key == "nominal_restarts" || !key.starts_with("nominal_"));
        let shares =
            found.probabilities.iter().map(|(count, share)| (count.to_string(), json!(share)));
        json.insert("probabilities".into(), shares.collect());
        json.insert("statuses".into(), found.statuses.iter().cloned().collect());
        json.insert("nominal".into(), found.nominal.as_ref().map_or(Value::Null, sight_json));
        json.insert("typical".into(), sight_json(&found.typical.1));

        let mut answer =
            Answer { sentences: self.sentences(&found), table, json, ..Answer::default() };
        if self.describe {
            self.add_description(case, &found, &mut answer)?;
        }
        case.note_surprises(self.time, sampling, &mut answer);
        Ok(answer)
    }

    fn sentences(&self, found: &At) -> Vec<String> {
        let restarts = &found.restarts;
        let mut counts: Vec<_> =
            found.probabilities.iter().map(|(count, &share)| (count.to_string(), share)).collect();
        counts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let count = match counts.len() {
            ..=MOST_NAMED => outcomes(&counts, found.trials),
            _ => format!(
                "about {} (90% of pods: {})",
                restarts.p50,
                range(restarts.p5.to_string(), restarts.p95.to_string())
            ),
        };
        let mut lines = vec![format!("At {}, RESTARTS is {count}.", self.time)];
        lines.extend(
            restarts
                .extra
                .map(|(percent, count)| format!("{percent}% of pods have {count} or fewer.")),
        );
        lines.push(format!("STATUS reads {}.", outcomes(&found.statuses, found.trials)));
        lines.push(format!("A typical pod shows: {}.", sight_text(&found.typical.1)));
        lines.extend(
            found
                .nominal
                .as_ref()
                .map(|sight| format!("With nothing late it would be: {}.", sight_text(sight))),
        );
        lines
    }

    fn add_description(&self, case: &Case, found: &At, answer: &mut Answer) -> Result<()> {
        let typical = found.typical.0;
        let state = if found.nominal.is_some() { Timing::Nominal } else { typical };
        let now = Instant::at(self.time);
        let description =
            Description::observe(&case.scenario, state, typical, now, &case.name, &case.namespace);
        answer.json.insert("describe".into(), serde_json::to_value(&description)?);
        // `at` has just followed the same pods this far, so only a deletion leaves none.
        let Some(description) = description else {
            answer.listing =
                Some("There is nothing to describe: the pod has been deleted.".to_owned());
            return Ok(());
        };
        answer.listing = Some(description.to_string());
        if state != typical {
            answer.remarks.note(
                "The states are those with nothing late. The events are the typical pod's, since \
                 their counts follow real syncs."
                    .to_owned(),
            );
        }
        Ok(())
    }
}

/// `4 in 99% of pods, or 5 (1%)`, from shares in falling order.
fn outcomes(shares: &[(String, f64)], trials: u32) -> String {
    match shares {
        [(only, _)] => format!("{only} in all of {}", counted(trials.into(), "simulated pod")),
        [(first, share), others @ ..] => {
            let others = others
                .iter()
                .take(MOST_NAMED - 1)
                .map(|(other, share)| format!("{other} ({})", percent(*share)));
            format!(
                "{first} in {} of pods, or else {}",
                percent(*share),
                others.collect::<Vec<_>>().join(" or ")
            )
        }
        [] => String::new(),
    }
}

fn sight_text(PodSnapshot { row, phase, .. }: &PodSnapshot) -> String {
    let (ready, restarts, age) = (ready_cell(row), restarts_cell(row), human(row.age));
    format!(
        "READY {ready}, STATUS {}, RESTARTS {restarts}, AGE {age}, phase {}",
        row.status,
        phase.name()
    )
}

fn sight_json(PodSnapshot { row, phase, .. }: &PodSnapshot) -> Value {
    json!({
        "status": row.status,
        "phase": phase.name(),
        "ready": ready_cell(row),
        "restarts": row.restarts,
        "ago_seconds": row.ago.map(Span::as_secs_f64),
    })
}
