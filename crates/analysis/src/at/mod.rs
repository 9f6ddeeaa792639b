//! What will kubectl show at a given time?

mod figures;

pub use figures::{AtAnswer, PodSnapshot, at, status_shares};

use crate::{Sampling, Spread};
use crashloop_kernel::{BackOffModel, Instant, Span, Timing};
use crashloop_kube::describe::Description;
use crashloop_kube::duration::human;
use serde::Serialize;
use serde_json::{Value, json};

use crate::case::Case;
use crate::error::Result;
use crate::note::Note;
use crate::output::words::{counted, percent, range};
use crate::output::{Cell, Table, Unit};
use crate::output::{Layout, Report};
use crate::question::Question;
use crate::watch::{ready_cell, restarts_cell};

/// A sentence names no more outcomes than this.
const MOST_NAMED: usize = 3;

/// What will kubectl show when the pod has this age?
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct At {
    time: Span,
    describe: bool,
}

#[derive(Clone, Debug, Serialize)]
struct PodFields {
    status: String,
    phase: &'static str,
    ready: String,
    restarts: u32,
    ago_seconds: Option<f64>,
}

impl PodFields {
    fn of(PodSnapshot { row, phase, .. }: &PodSnapshot) -> Self {
        Self {
            status: row.status.to_string(),
            phase: phase.name(),
            ready: ready_cell(row),
            restarts: row.restarts,
            ago_seconds: row.ago.map(Span::as_secs_f64),
        }
    }
}

impl Question for At {
    type Input = Case;
    type Answer = AtAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<AtAnswer>> {
        let agree = |one: &AtAnswer, other: &AtAnswer| {
            let shown = |it: &AtAnswer| (it.typical.1.row.status.clone(), it.typical.1.row.ready);
            Spread::agree(Some(one.restarts), Some(other.restarts), 0.0)
                && shown(one) == shown(other)
        };
        case.in_each_reading(|case| self.answer(case, sampling), agree)
    }
}

impl At {
    /// Asks about the moment when the pod has this age.
    pub fn new(time: Span) -> Self {
        Self { time, describe: false }
    }

    /// Sets whether to add what `kubectl describe pod` would show.
    #[must_use]
    pub fn with_description(self, describe: bool) -> Self {
        Self { describe, ..self }
    }

    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Report<AtAnswer>> {
        let found = at(&case.scenario, self.time, sampling)?;
        // Whoever asks for the docs' rule wants the pod that the rule itself gives.
        let by_the_docs =
            found.nominal.as_ref().filter(|_| case.scenario.rules == BackOffModel::Docs);
        let table = self.table(&found, sampling);
        let sentences = self.sentences(&found, by_the_docs);
        let mut row = table.object(0);
        row.retain(|key, _| key == "nominal_restarts" || !key.starts_with("nominal_"));

        let pod = by_the_docs.map_or(found.typical.0, |_| Timing::Nominal);
        let describe = self.describe.then(|| {
            let now = Instant::at(self.time);
            Description::observe(&case.scenario, pod, pod, now, &case.name, &case.namespace)
        });
        // The same pods have just been followed this far, so only a deletion leaves none.
        let listing = describe.as_ref().map(|description| match description {
            Some(description) => description.to_string(),
            None => "There is nothing to describe: the pod has been deleted.".to_owned(),
        });
        let statuses =
            found.statuses.iter().map(|(status, share)| (status.clone(), (*share).into()));
        let shows_an_exit = |note: &Note| {
            by_the_docs.is_none()
                && matches!(note, Note::BackOffHidden { status, .. } if *status == found.typical.1.row.status)
        };
        let hidden = case.hidden_back_off(self.time, sampling).filter(shows_an_exit);
        let few_trials = Note::few_trials(found.trials, sampling);
        let row_of_typical = &found.typical.1.row;
        let gist = format!(
            "A typical pod shows READY {}, STATUS {} and RESTARTS {}.",
            ready_cell(row_of_typical),
            row_of_typical.status,
            row_of_typical.restarts
        );
        row.insert("probabilities".to_owned(), json!(found.probabilities));
        row.insert("statuses".to_owned(), Value::Object(statuses.collect()));
        row.insert("nominal".to_owned(), json!(found.nominal.as_ref().map(PodFields::of)));
        row.insert("typical".to_owned(), json!(PodFields::of(&found.typical.1)));
        // It is left out unless it was asked for, and null for a pod that has been deleted.
        row.extend(describe.as_ref().map(|it| ("describe".to_owned(), json!(it))));
        let answer = AtAnswer { json: row, description: describe.flatten(), ..found };
        Ok(Report::about(case, answer)
            .with_sentences(sentences)
            .with_gist(gist)
            .with_table(table, Layout::Sentences)
            .with_listing(listing)
            .with_job_success(case, sampling)
            .with_notes(few_trials.into_iter().chain(hidden))
            .with_notes(case.surprises(self.time, sampling))
            .with_notes(case.later_replicas()))
    }

    fn table(&self, found: &AtAnswer, sampling: &Sampling) -> Table {
        let nominal =
            |cell: fn(&PodSnapshot) -> Cell| move |at: &AtAnswer| at.nominal.as_ref().map(cell);
        Table::of(std::slice::from_ref(found))
            .column("at_seconds", "", |_| Cell::Exact(self.time))
            .spread("restarts", "RESTARTS", Unit::Count, sampling.percentile, |at| {
                Some(at.restarts)
            })
            .column("status", "LIKELIEST STATUS", |at| {
                at.statuses.first().map(|top| Cell::text(&top.0))
            })
            .column("nominal_restarts", "RESTARTS IN THEORY", |at| {
                at.nominal_restarts.map(Cell::count)
            })
            .column(
                "nominal_status",
                "STATUS IN THEORY",
                nominal(|pod| Cell::text(&*pod.row.status)),
            )
            .column("nominal_phase", "", nominal(|pod| Cell::text(pod.phase.name())))
            .column("nominal_ready", "", nominal(|pod| Cell::Text(ready_cell(&pod.row))))
            .column("trials", "", |at| Cell::count(at.trials))
            .done()
    }

    fn sentences(&self, found: &AtAnswer, by_the_docs: Option<&PodSnapshot>) -> Vec<String> {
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
        if let Some((pod, restarts)) = by_the_docs.zip(found.nominal_restarts) {
            return vec![
                format!("At {}, RESTARTS is {restarts} by the rule in the docs.", self.time),
                format!("The pod shows: {}.", row_text(pod)),
                format!("With a node's usual delays added, RESTARTS is {count}."),
            ];
        }
        let mut lines = vec![format!("At {}, RESTARTS is {count}.", self.time)];
        lines.extend(
            restarts
                .extra
                .map(|(percent, count)| format!("{percent}% of pods have {count} or fewer.")),
        );
        lines.push(format!("STATUS reads {}.", outcomes(&found.statuses, found.trials)));
        let typical = row_text(&found.typical.1);
        if self.describe {
            lines.push(format!("A typical pod, described below, shows: {typical}."));
        } else {
            lines.push(format!("A typical pod shows: {typical}."));
            let nominal =
                found.nominal.as_ref().map(row_text).filter(|nominal| *nominal != typical);
            lines.extend(
                nominal.map(|row| format!("In theory, with exact timing, it shows: {row}.")),
            );
        }
        lines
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

fn row_text(PodSnapshot { row, phase, .. }: &PodSnapshot) -> String {
    let ready = ready_cell(row);
    let restarts = restarts_cell(row);
    let age = human(row.age);
    format!(
        "READY {ready}, STATUS {}, RESTARTS {restarts}, AGE {age}, phase {}",
        row.status,
        phase.name()
    )
}
