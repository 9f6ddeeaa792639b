//! How long does an update take, and what does a bad one do?

mod advice;
mod answer;
mod caveats;
mod change;
mod chart;
mod course;
mod forecast;
mod sentences;

pub use answer::RolloutAnswer;
pub use change::{ChangedField, StrategyChange};
pub use course::RolloutOutcome;
pub use forecast::{OutcomeShare, RolloutForecast, ToolForecast};

use crashloop_kernel::{Detail, Instant, Revision, Scenario, Span, Start, Workload};

use crate::case::{Case, Legend};
use crate::limit::finished;
use crate::output::{Comparison, Layout, Report};
use crate::watch::{self, WatchAnswer, WatchLine};
use crate::{Chart, Error, Note, Question, Result, Sampling};
use advice::Search;
use course::Plan;
use sentences::Wording;

/// How long does an update of a Deployment, StatefulSet or DaemonSet take, and what does a bad one
/// do? The case describes the new pods. The old ones have the same template, and are healthy.
///
/// ```
/// use crashloop_analysis::{Case, Question, Rollout, RolloutOutcome, Sampling, Settings};
///
/// let settings = Settings::new().for_rollout().with("replicas", "3")?.with("start-time", "45s")?;
/// let rollout = Rollout::default().with_timeout(Some("2m".parse()?));
/// let report = rollout.ask(&Case::from_settings(&settings)?, &Sampling::default())?;
///
/// let answer = report.answer();
/// assert_eq!(answer.forecast.outcome, RolloutOutcome::Succeeds);
/// assert_eq!(answer.forecast.timeout_probability, Some(0.0));
/// assert_eq!(answer.strategy_that_fits.as_ref().unwrap().to_string(), "maxSurge: 2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rollout {
    is_first_install: bool,
    timeout: Option<Span>,
    until: Option<Span>,
}

/// One rollout, as `kubectl get pods -w` would print it. The sampling's seed picks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RolloutWatch(Rollout);

impl Rollout {
    /// Sets whether there are no old pods.
    #[must_use]
    pub fn with_first_install(self, is_first_install: bool) -> Self {
        Self { is_first_install, ..self }
    }

    /// Sets the deploy tool's limit.
    #[must_use]
    pub fn with_timeout(self, timeout: impl Into<Option<Span>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Sets how long to watch. By default that is until the outcome is plain.
    #[must_use]
    pub fn with_until(self, until: impl Into<Option<Span>>) -> Self {
        Self { until: until.into(), ..self }
    }

    /// The same rollout, as a watch of its pods.
    pub fn watch(self) -> RolloutWatch {
        RolloutWatch(self)
    }

    /// The figures alone, with no words and no advice.
    ///
    /// # Errors
    /// If the workload has no rollout, is a DaemonSet whose nodes are not known, or is beyond a
    /// limit of the simulation.
    pub fn forecast(&self, scenario: &Scenario, sampling: &Sampling) -> Result<RolloutForecast> {
        require_a_rollout(&scenario.workload)?;
        Ok(RolloutForecast::of(&self.plan(), scenario, sampling)?)
    }

    /// The smallest change of strategy with which a rollout that may miss its timeout does not.
    ///
    /// # Errors
    /// As for [`Self::forecast`].
    pub fn strategy_that_fits(
        &self,
        scenario: &Scenario,
        sampling: &Sampling,
    ) -> Result<Option<StrategyChange>> {
        let forecast = &self.forecast(scenario, sampling)?;
        Search { plan: self.plan(), scenario, forecast, sampling }.strategy_that_fits()
    }

    /// A chart of the `answers` that [`Question::compare`] gave for `cases`.
    pub fn chart(&self, cases: &[Case], answers: &Comparison<RolloutAnswer>) -> Chart {
        let plan = self.plan();
        let Legend { names, subtitle } = Legend::of(cases);
        let drawn = names.iter().zip(cases).zip(answers.reports()).map(|((name, case), report)| {
            chart::Drawn { name, scenario: &case.scenario, forecast: &report.answer().forecast }
        });
        let mut chart = chart::chart(&plan, &drawn.collect::<Vec<_>>());
        chart.subtitle = match cases {
            [only] => format!("One typical simulation of {}.", self.assumed(only)),
            _ => format!("One typical simulation of each. {subtitle}"),
        };
        chart
    }

    fn plan(&self) -> Plan {
        let start = if self.is_first_install { Start::Install } else { Start::Update };
        Plan { start, timeout: self.timeout, until: self.until }
    }

    fn assumed(&self, case: &Case) -> String {
        format!("{}; {}", caveats::assumed(&case.scenario, self.plan().start), case.assumed)
    }

    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Report<RolloutAnswer>> {
        let scenario = &case.scenario;
        let plan = self.plan();
        let forecast = &self.forecast(scenario, sampling)?;
        let search = Search { plan, scenario, forecast, sampling };
        let answer = RolloutAnswer {
            forecast: forecast.clone(),
            strategy_that_fits: search.strategy_that_fits()?,
            min_ready_that_protects: search.min_ready_that_protects()?,
        };
        let wording = Wording { plan: &plan, scenario, forecast };
        let mut sentences = wording.sentences(&answer, search.loses_pods());
        if forecast.outcome == RolloutOutcome::Unfinished {
            let forecast = &self.with_until(None).forecast(scenario, sampling)?;
            let later = Wording { forecast, ..wording }.outcomes().swap_remove(0);
            sentences.push(format!("Without --until: {later}"));
        }
        let table = answer.table(sampling.percentile);
        Ok(Report::about(case, answer)
            .with_sentences(sentences)
            .with_table(table, Layout::Sentences)
            .with_assumed(self.assumed(case))
            .with_notes(case.slow_starts(sampling))
            .with_notes(caveats::notes(case, plan.start, forecast.outcome))
            .with_notes(Note::few_trials(forecast.trials, sampling)))
    }
}

impl Question for Rollout {
    type Input = Case;
    type Answer = RolloutAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<RolloutAnswer>> {
        case.in_each_reading(|case| self.answer(case, sampling), RolloutAnswer::agrees_with)
    }
}

impl Question for RolloutWatch {
    type Input = Case;
    type Answer = WatchAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<WatchAnswer>> {
        let Self(rollout) = self;
        let scenario = &case.scenario;
        require_a_rollout(&scenario.workload)?;
        let plan = rollout.plan();
        let timing = sampling.timing(0);
        let (course, summary) = plan.follow(scenario, timing);
        finished(summary)?;
        // The last old pod may still be stopping when the rollout is done.
        let stopped = chart::worth_showing(&course) + scenario.grace + Span::from_secs(5);
        let until = Instant::at(plan.until.unwrap_or(stopped));
        let lines = watch::lines(scenario, |observer| {
            scenario.simulate_all(plan.start, timing, until, Detail::Statuses, observer)
        })?;
        let old_pods = if rollout.is_first_install { 0 } else { scenario.workload.replicas() };
        let name = |WatchLine { pod, .. }: &WatchLine| match (&scenario.workload, pod.revision) {
            (Workload::StatefulSet(set), _) => {
                format!("{}-{}", case.name, u64::from(set.first_ordinal) + u64::from(pod.slot))
            }
            (_, Revision::Old) => format!("{}-old-{}", case.name, pod.serial + 1),
            (_, Revision::New) => format!("{}-new-{}", case.name, pod.serial + 1 - old_pods),
        };
        Ok(watch::report(case, lines, name).with_assumed(rollout.assumed(case)))
    }
}

fn require_a_rollout(workload: &Workload) -> Result<()> {
    let instead = match workload {
        Workload::DaemonSet(set) if set.nodes.is_none() => {
            let question = "on how many nodes does the DaemonSet run? Give it as --replicas 20";
            return Err(Error::Missing { setting: "replicas", question: question.to_owned() });
        }
        Workload::Deployment(_) | Workload::StatefulSet(_) | Workload::DaemonSet(_) => {
            return Ok(());
        }
        Workload::Pod | Workload::ReplicaSet(_) => "`crashloop when ready` says when it is Ready",
        Workload::Job(_) => {
            "`crashloop when succeeded` says when it ends, and `crashloop check --timeout` whether \
             a Helm hook fits"
        }
        Workload::CronJob(_) => "`crashloop cron` follows it through its schedule",
    };
    Err(Error::Usage(format!(
        "a {} has no rollout; only a Deployment, StatefulSet or DaemonSet has. {instead}",
        workload.kind()
    )))
}
