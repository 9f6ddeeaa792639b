//! `crashloop when`

mod sentences;

use crashloop_analysis::{Cause, Goal, When, when};
use crashloop_kernel::{JobFailure, Span};
use serde_json::json;

use crate::case::Case;
use crate::error::Result;
use crate::flags::values;
use crate::output::{Answer, Cell, OutputFlags, Table, Unit};
use crate::study::{Study, StudyFlags};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A restart count; capped (the first wait at the cap begins); failed (the pod, Job or rollout
    /// fails); or ready (the pod is Ready for good)
    #[arg(value_name = "N|capped|failed|ready", value_parser = goal, allow_negative_numbers = true)]
    goal: Goal,
    /// Where a trial gives up [default: far enough for a steady loop, and at least 30d]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    horizon: Option<Span>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

fn goal(text: &str) -> std::result::Result<Goal, String> {
    match text.trim().to_lowercase().as_str() {
        "capped" => Ok(Goal::Capped),
        "failed" => Ok(Goal::Failed),
        "ready" => Ok(Goal::Ready),
        count => match count.replace('_', "").parse::<i32>().map(u32::try_from) {
            Ok(Ok(count)) => Ok(Goal::Restarts(count)),
            _ => Err(format!(
                "give capped, failed, ready, or a restart count from 0 to {}, the most that \
                 Kubernetes can store",
                i32::MAX
            )),
        },
    }
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let study = self.study.load()?;
        study.print(self.output.format, |case| self.answer(case, &study))
    }

    fn answer(&self, case: &Case, study: &Study) -> Result<Answer> {
        let found = when(&case.scenario, self.goal, self.horizon, &study.sampling)?;
        let table = self.table(case, &found, study.sampling.percentile);
        let sentences = sentences::of(self.goal, &found, case);
        let mut answer = Answer { sentences, json: table.object(0), table, ..Answer::default() };
        answer.json.insert("never".into(), json!(found.never.is_some()));
        answer.json.insert("extended".into(), json!(found.extended));
        if found.extended {
            answer.remarks.note(
                "The range extends the measured steady state statistically, instead of following \
                 every restart. Far out, most of its width is the doubt in the measured time \
                 between restarts."
                    .to_owned(),
            );
        }
        match found.seconds {
            Some(seconds) => {
                case.note_surprises(Span::from_secs_f64(seconds.p50), &study.sampling, &mut answer)
            }
            None => case.note_rescues(&study.sampling, &mut answer),
        }
        Ok(answer)
    }

    fn table(&self, case: &Case, found: &When, percentile: Option<f64>) -> Table {
        let mut columns = Table::of(std::slice::from_ref(found))
            .spread("seconds", "LIKELY", Unit::Seconds, percentile, |w| w.seconds)
            .column("nominal_seconds", "NOMINAL", |w| w.nominal.map(Cell::Exact))
            .column("probability", if found.probability < 1.0 { "GET THERE" } else { "" }, |w| {
                Cell::Share(w.probability)
            });
        if self.goal == Goal::Ready {
            columns = columns
                .spread("after_fix_seconds", "AFTER THE FIX", Unit::Seconds, percentile, |w| {
                    Some(w.recovery?.after_fix)
                })
                .spread("after_deletion_seconds", "", Unit::Seconds, percentile, |w| {
                    w.recovery?.after_deletion
                });
        }
        if self.goal == Goal::Failed {
            let counted = |w: &When| w.failure.filter(|failure| failure.cause != Cause::Rollout);
            columns = columns
                .column("reason", "REASON", |w| {
                    w.failure.map(|failure| Cell::text(reason(failure.cause)))
                })
                .column("runs", "RUNS", |w| counted(w).map(|failure| Cell::count(failure.runs)))
                .column("pods", "PODS", |w| counted(w).map(|failure| Cell::count(failure.pods)))
                .column("success_probability", "", |w| {
                    w.completion.map(|done| Cell::Share(done.probability))
                })
                .spread("success_seconds", "", Unit::Seconds, percentile, |w| {
                    Some(w.completion?.seconds)
                });
        }
        columns
            .column("never_reason", "NEVER, BECAUSE", |w| {
                w.never.map(|obstacle| Cell::Text(case.reason(obstacle)))
            })
            .column("undecided", "", |w| Cell::Share(w.undecided))
            .column("horizon_seconds", "", |w| {
                (w.horizon < Span::FOREVER).then_some(Cell::Exact(w.horizon))
            })
            .column("trials", "", |w| Cell::count(w.trials))
            .done()
    }
}

/// The reason that Kubernetes would give.
fn reason(cause: Cause) -> &'static str {
    match cause {
        Cause::Job(JobFailure::DeadlineExceeded) => "DeadlineExceeded",
        Cause::Job(_) => "BackoffLimitExceeded",
        Cause::Rollout => "ProgressDeadlineExceeded",
        _ => "PodFailed",
    }
}
