//! What does a CronJob do over its schedule?

mod answer;
mod chart;
mod history;
mod sentences;

pub use answer::CronAnswer;

use crashloop_kernel::{CronJob, Scenario, Span, TrialSummary, Workload};

use crate::case::{Case, Legend};
use crate::limit::{finished, row_count};
use crate::output::words::number;
use crate::output::{Comparison, Layout, Report};
use crate::{Chart, Error, Limit, Note, Question, Result, Sampling};
use history::History;

const DAY: Span = Span::from_secs(86_400);
/// By default an answer covers at least this many runs, and a chart about this many.
const FEWEST_RUNS: u64 = 10;
const DRAWN_RUNS: u64 = 20;
/// So many runs show what all of them will cost.
const PILOT_RUNS: u64 = 200;
/// A run each minute for a year is within this.
const MOST_RUNS: u64 = 600_000;

/// How many of a CronJob's runs start, succeed, fail, are skipped or replaced? It is created at a
/// random moment of its schedule, and the case describes each of its Jobs.
///
/// ```
/// use crashloop_analysis::{Case, Cron, Question, Sampling, Settings};
///
/// let settings = Settings::new().with("schedule", "*/5 * * * *")?.with("concurrency", "Replace")?;
/// let case = Case::from_settings(&settings.with("run", "8m")?.with("exit", "0")?)?;
/// let report = Cron::default().with_until(Some("2h".parse()?)).ask(&case, &Sampling::default())?;
///
/// assert_eq!(report.answer().started.p50, 24.0);
/// assert_eq!(report.answer().succeeded.p95, 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cron {
    until: Option<Span>,
}

impl Cron {
    /// Sets how long to watch. By default that is a day, or ten runs if they take longer.
    #[must_use]
    pub fn with_until(self, until: impl Into<Option<Span>>) -> Self {
        Self { until: until.into() }
    }

    /// The figures alone, with no words.
    ///
    /// # Errors
    /// If the workload is no CronJob, or is beyond a limit of the simulation.
    pub fn forecast(&self, scenario: &Scenario, sampling: &Sampling) -> Result<CronAnswer> {
        let spec = cron_job(scenario)?;
        let until = self.until(spec);
        if let Some(interval) = spec.schedule.longest_interval() {
            refuse_what_is_too_long(scenario, interval, until, sampling)?;
        }
        Ok(CronAnswer::of(scenario, until, sampling)?)
    }

    /// A timeline of one trial for each case, which the sampling's seed picks.
    ///
    /// # Errors
    /// As for [`Self::forecast`], or if there are too many runs to draw.
    pub fn chart(&self, cases: &[Case], sampling: &Sampling) -> Result<Chart> {
        let mut shown = Span::SECOND;
        for case in cases {
            let spec = cron_job(&case.scenario)?;
            let first_runs = spec.schedule.longest_interval().map_or(DAY, |gap| gap * DRAWN_RUNS);
            shown = shown.max(self.until.unwrap_or(first_runs.min(self.until(spec))));
        }
        let Legend { names, subtitle } = Legend::of(cases);
        let mut histories = Vec::new();
        for (name, case) in names.iter().zip(cases) {
            let (history, summary) = History::of(&case.scenario, sampling.timing(0), shown);
            finished(summary)?;
            row_count(history.due.len() as u64)?;
            histories.push((name.as_str(), history));
        }
        let mut chart = chart::chart(&histories, shown);
        chart.subtitle = match cases {
            [only] => format!("One simulation of {}.", assumed(only)?),
            _ => format!("One simulation of each. {subtitle}"),
        };
        Ok(chart)
    }

    fn until(&self, spec: &CronJob) -> Span {
        let runs = spec.schedule.longest_interval().map_or(DAY, |gap| gap * FEWEST_RUNS);
        self.until.unwrap_or(runs.clamp(DAY, Span::LONGEST))
    }

    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Report<CronAnswer>> {
        let answer = self.forecast(&case.scenario, sampling)?;
        let capacity = (answer.most_active.p50 > 10.0).then(|| {
            "Quotas and the cluster's room are left out. Once they are used up, new pods stay \
             Pending or are refused."
                .to_owned()
        });
        Ok(Report::about(case, answer)
            .with_sentences(sentences::sentences(cron_job(&case.scenario)?, &answer))
            .with_table(answer.table(sampling.percentile), Layout::Sentences)
            .with_assumed(assumed(case)?)
            .with_notes(case.slow_starts(sampling))
            .with_notes(capacity)
            .with_notes(Note::few_trials(answer.trials, sampling)))
    }
}

impl Question for Cron {
    type Input = Case;
    type Answer = CronAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<CronAnswer>> {
        case.in_each_reading(|case| self.answer(case, sampling), CronAnswer::agrees_with)
    }

    /// Counts can be compared only over one length of time, so all get the longest default.
    fn compare(&self, cases: &[Case], sampling: &Sampling) -> Result<Comparison<CronAnswer>> {
        let times = cases.iter().map(|case| Ok(self.until(cron_job(&case.scenario)?)));
        let alike = self.with_until(times.collect::<Result<Vec<_>>>()?.into_iter().max());
        cases.iter().map(|case| alike.ask(case, sampling)).collect()
    }
}

/// Refuses at once what the simulation would give up on only after many seconds.
fn refuse_what_is_too_long(
    scenario: &Scenario,
    interval: Span,
    until: Span,
    sampling: &Sampling,
) -> Result<()> {
    let runs = until.count(interval);
    if runs > MOST_RUNS {
        let problem = format!(
            "over {} runs are due in {until}; ask about an earlier time",
            number(MOST_RUNS)
        );
        return Err(Error::flag("until", problem));
    }
    // Later runs cost no less than the first ones, unless the cause is fixed.
    if runs > 10 * PILOT_RUNS && scenario.fixed_at.is_none() {
        let (_, pilot) = History::of(scenario, sampling.timing(0), interval * PILOT_RUNS);
        if pilot.steps * (runs / PILOT_RUNS) > TrialSummary::MOST_STEPS {
            return Err(Limit::TooLong.into());
        }
    }
    Ok(())
}

fn assumed(case: &Case) -> Result<String> {
    Ok(format!("{}; {}", sentences::assumed(cron_job(&case.scenario)?), case.assumed))
}

fn cron_job(scenario: &Scenario) -> Result<&CronJob> {
    match &scenario.workload {
        Workload::CronJob(spec) => Ok(spec),
        other @ (Workload::Pod
        | Workload::Deployment(_)
        | Workload::ReplicaSet(_)
        | Workload::StatefulSet(_)
        | Workload::DaemonSet(_)
        | Workload::Job(_)) => {
            Err(Error::Usage(format!("a {} has no schedule; only a CronJob has", other.kind())))
        }
    }
}
