//! When does it happen?

mod answer;
mod figures;
mod sentences;
mod trial;

pub use answer::{Cause, Completion, Failure, Recovery, WhenAnswer};
pub use figures::when;

use std::str::FromStr;

use crate::{Goal, Sampling};
use crashloop_kernel::{Setup, Span, Workload};

use crate::case::Case;
use crate::error::Result;
use crate::note::Note;
use crate::output::{Cell, Table, Unit};
use crate::output::{Comparison, Layout, Report};
use crate::question::Question;
use crate::settings::Settings;

/// Long enough for any back-off to climb to its cap.
const FIRST_WAITS: Span = Span::from_secs(15 * 60);

/// When does the pod get to a [`Goal`]? The [crate's documentation](crate) has an example.
///
/// It parses from the goal as the command takes it, such as `5` or `capped`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When {
    goal: Goal,
    horizon: Option<Span>,
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let goal = match text.trim().to_lowercase().as_str() {
            "capped" => Goal::Capped,
            "failed" => Goal::Failed,
            "ready" => Goal::Ready,
            "succeeded" => Goal::Succeeded,
            "backoff" | "back-off" => Goal::BackOff,
            count => match count.replace('_', "").parse::<i32>().map(u32::try_from) {
                Ok(Ok(count)) => Goal::Restarts(count),
                _ => {
                    return Err(format!(
                        "give backoff, capped, failed, succeeded, ready, or a restart count from 0 \
                         to {}, the most that Kubernetes can store",
                        i32::MAX
                    ));
                }
            },
        };
        Ok(Self::new(goal))
    }
}

impl Question for When {
    type Input = Case;
    type Answer = WhenAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<WhenAnswer>> {
        case.in_each_reading(|case| self.answer(case, sampling), WhenAnswer::agrees)
    }

    fn compare(&self, cases: &[Case], sampling: &Sampling) -> Result<Comparison<WhenAnswer>> {
        let reports = cases.iter().map(|case| self.ask(case, sampling));
        let luck = Case::fix_at_one_moment(cases).filter(|_| self.goal == Goal::Ready);
        Ok(reports.collect::<Result<Comparison<_>>>()?.with_note(luck))
    }
}

impl When {
    /// Asks about `goal`.
    pub fn new(goal: Goal) -> Self {
        Self { goal, horizon: None }
    }

    /// Sets where a trial gives up. By default that is far enough for a steady loop, and at least
    /// 30 days, or one for [`Goal::BackOff`] and for a rollout.
    #[must_use]
    pub fn with_horizon(self, horizon: impl Into<Option<Span>>) -> Self {
        Self { horizon: horizon.into(), ..self }
    }

    /// The settings as this question takes them. It needs no run time to time a healthy rollout,
    /// or to see that a probe can never pass.
    ///
    /// # Errors
    /// If their manifests cannot be read.
    pub fn completed(&self, settings: Settings) -> Result<Settings> {
        let needs_no_run = |setup: &Setup| match self.goal {
            Goal::Succeeded => setup.workload.has_rollout(),
            _ => setup.containers.iter().any(|container| container.impassable_probe().is_some()),
        };
        let is_enough = matches!(self.goal, Goal::Succeeded | Goal::Ready)
            && settings.manifest()?.is_some_and(|manifest| needs_no_run(&manifest.setup));
        Ok(if is_enough { settings.for_rollout() } else { settings })
    }

    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Report<WhenAnswer>> {
        let mut found = when(&case.scenario, self.goal, self.horizon, sampling)?;
        let table = self.table(case, &found, sampling.percentile);
        let sentences = sentences::of(self.goal, &found, case);
        let gist = sentences::gist(self.goal, &found, case);
        let notes = self.notes(case, &found, sampling);
        found.json = table.object(0);
        found.json.insert("never".to_owned(), found.never.is_some().into());
        found.json.insert("extended".to_owned(), found.extended.into());
        let report = Report::about(case, found)
            .with_sentences(sentences)
            .with_gist(gist)
            .with_table(table, Layout::Sentences)
            .with_notes(notes);
        Ok(if self.is_about_the_end() { report } else { report.with_job_success(case, sampling) })
    }

    fn is_about_the_end(&self) -> bool {
        matches!(self.goal, Goal::Failed | Goal::Succeeded)
    }

    fn notes(&self, case: &Case, found: &WhenAnswer, sampling: &Sampling) -> Vec<Note> {
        let mut notes = Vec::from_iter(found.extended.then_some(Note::Extrapolated));
        notes.extend(Note::few_trials(found.trials, sampling));
        notes.extend(match found.seconds {
            Some(seconds) => case.surprises(Span::from_secs_f64(seconds.p95), sampling),
            None => case.slow_starts(sampling),
        });
        notes.extend(case.later_replicas().filter(|_| !self.is_about_the_end()));
        notes.extend(sentences::scope(self.goal, &case.scenario).map(Note::from));
        if self.goal == Goal::BackOff && found.never.is_none() {
            notes.extend(case.hidden_back_off(FIRST_WAITS, sampling));
        }
        notes
    }

    fn table(&self, case: &Case, found: &WhenAnswer, percentile: Option<f64>) -> Table {
        let mut columns = Table::of(std::slice::from_ref(found))
            .spread("seconds", "LIKELY", Unit::Seconds, percentile, |w| w.seconds)
            .column("nominal_seconds", "IN THEORY", |w| w.nominal.map(Cell::Exact))
            .column("probability", if found.probability < 1.0 { "CHANCE" } else { "" }, |w| {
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
        if self.is_about_the_end() {
            let counted =
                |w: &WhenAnswer| w.failure.filter(|failure| failure.cause != Cause::Rollout);
            columns = columns
                .column("reason", "REASON", |w| {
                    w.failure.map(|failure| Cell::text(failure.cause.name()))
                })
                .column("runs", "RUNS", |w| counted(w).map(|failure| Cell::count(failure.runs)))
                .column("pods", "PODS", |w| counted(w).map(|failure| Cell::count(failure.pods)))
                .column(
                    "success_probability",
                    if self.goal == Goal::Failed { "SUCCEEDS" } else { "" },
                    |w| w.completion.map(|done| Cell::Share(done.probability)),
                )
                .spread("success_seconds", "", Unit::Seconds, percentile, |w| {
                    Some(w.completion?.seconds)
                });
        }
        columns = columns
            .column("never_reason", "NEVER, BECAUSE", |w| {
                w.never.map(|obstacle| Cell::Text(case.reason(obstacle)))
            })
            .column("undecided", "", |w| Cell::Share(w.undecided))
            .column("horizon_seconds", "", |w| {
                (w.horizon < Span::FOREVER).then_some(Cell::Exact(w.horizon))
            })
            .column("trials", "", |w| Cell::count(w.trials));
        if self.is_about_the_end() {
            columns = columns
                .column("failure_probability", "", |w| {
                    w.failing.map(|end| Cell::Share(end.probability))
                })
                .spread("failure_seconds", "", Unit::Seconds, percentile, |w| {
                    Some(w.failing?.seconds)
                })
                .spread("failed_condition_seconds", "", Unit::Seconds, percentile, |w| {
                    w.failed_condition
                })
                .column("nominal_failed_condition_seconds", "", |w| {
                    w.nominal_failed_condition.map(Cell::Exact)
                });
        }
        if self.is_about_the_end() && matches!(case.scenario.workload, Workload::CronJob(_)) {
            columns = columns
                .column("replaced_probability", "REPLACED", |w| {
                    w.replaced.map(|end| Cell::Share(end.probability))
                })
                .spread("replaced_seconds", "", Unit::Seconds, percentile, |w| {
                    Some(w.replaced?.seconds)
                });
        }
        columns.done()
    }
}
