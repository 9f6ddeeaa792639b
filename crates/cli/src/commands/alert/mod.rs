//! `crashloop alert`

mod expect;
mod figures;
mod findings;
mod promtool;
mod rules;
mod sweep;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use crashloop_analysis::Chart;
use crashloop_analysis::alert::{self, AlertError, Monitoring, Prometheus, Rule};
use crashloop_kernel::Span;

use crate::error::{Error, Result};
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, Answer, Format, OutputFlags, Remarks, words};
use crate::study::{Study, StudyFlags};
use expect::{ExpectFlags, Expectation};
use rules::RuleFlags;
use sweep::SweepRange;

#[derive(clap::Args)]
#[command(mut_arg("trials", |trials| {
    trials.help("How many pods to simulate [default: 2000, or 200 for each run time of a sweep]")
}))]
pub(crate) struct Flags {
    #[command(flatten)]
    rules: RuleFlags,
    /// How long to watch the pod [default: 2h]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    until: Option<Span>,
    /// The time between scrapes of kube-state-metrics
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::length)]
    scrape: Span,
    /// The time between evaluations, unless a rule's group sets its own
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = values::length)]
    evaluate: Span,
    /// The version of Prometheus, such as 2.42, 2.53 or 3
    #[arg(long, value_name = "VERSION", default_value = "3")]
    prometheus: Prometheus,
    /// Show which run times in this range each rule misses, such as 1s..15m; it replaces --run
    #[arg(long, value_name = "RANGE", value_parser = SweepRange::parse, conflicts_with = "runs_from")]
    sweep: Option<SweepRange>,
    #[command(flatten)]
    expect: ExpectFlags,
    /// Also draw the sweep, or else one pod and its alerts; the name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: Option<ChartFile>,
    /// Also write one pod as a test for `promtool test rules`, with its rule file beside it
    #[arg(long, value_name = "FILE", conflicts_with = "sweep")]
    emit_promtool: Option<PathBuf>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

/// What is asked of each scenario.
struct Question {
    rules: Vec<Rule>,
    monitoring: Monitoring,
    expectation: Option<Expectation>,
    study: Study,
    format: Format,
}

/// The answer for one scenario.
struct Reply {
    answer: Answer,
    /// How each rule that does not meet `--expect` falls short.
    shortfalls: Vec<String>,
    /// The chart, if it comes of the same work.
    chart: Option<Chart>,
}

impl Flags {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let mut remarks = Remarks::default();
        let question = self.question(&mut remarks)?;
        let Question { rules, monitoring, study, .. } = &question;
        let ask = |case| match &self.sweep {
            Some(range) => sweep::ask(&question, case, range),
            None => findings::ask(&question, case),
        };
        let mut replies = study.cases.iter().map(ask).collect::<Result<Vec<_>>>()?;

        let (base, timing) = (&study.cases[0].scenario, study.sampling.timing(0));
        let chart = self.out.as_ref().map(|_| match replies[0].chart.take() {
            Some(sweep) => Ok(sweep),
            None => alert::run_chart(base, rules, monitoring, timing),
        });
        let chart = chart.transpose()?;
        let unit_test = (self.emit_promtool.as_deref())
            .map(|path| promtool::Files::new(path, &question, &self.rules.files, &mut remarks))
            .transpose()?;
        if let Some((out, mut chart)) = self.out.as_ref().zip(chart) {
            chart.subtitle = study.subtitle();
            out.write(&chart)?;
        }
        unit_test.map_or(Ok(()), |files| files.write())?;
        if study.cases.len() > 1 && (self.out.is_some() || self.emit_promtool.is_some()) {
            remarks.note("The files show the base scenario only.".to_owned());
        }
        question.print(replies, &remarks)
    }

    fn question(&self, remarks: &mut Remarks) -> Result<Question> {
        let rules = self.rules.load(remarks)?;
        let mut monitoring = Monitoring::default();
        (monitoring.prometheus, monitoring.scrape, monitoring.evaluate) =
            (self.prometheus, self.scrape, self.evaluate);
        let long_enough = monitoring.until.max(self.expect.within.unwrap_or_default());
        monitoring.until = self.until.unwrap_or(long_enough);
        let expectation = self.expect.resolve(monitoring.until)?;

        let mut study = match &self.sweep {
            Some(range) => range.load(&self.study)?,
            None => self.study.load()?,
        };
        let watching = watching(&monitoring, &rules);
        study.cases.iter_mut().for_each(|case| case.assumed += &format!("; {watching}"));
        Ok(Question { rules, monitoring, expectation, study, format: self.output.format })
    }
}

/// How the pod is watched, as part of what was assumed.
fn watching(monitoring: &Monitoring, rules: &[Rule]) -> String {
    let Monitoring { prometheus, scrape, evaluate, .. } = *monitoring;
    let mut intervals = rules.iter().map(|rule| rule.interval.unwrap_or(evaluate));
    let shared = intervals.next().filter(|&first| intervals.all(|every| every == first));
    let pace = match shared {
        Some(every) if every == scrape => format!("scrapes and evaluates every {scrape}"),
        Some(every) => format!("scrapes every {scrape} and evaluates every {every}"),
        None => format!("scrapes every {scrape} and evaluates at each group's interval"),
    };
    format!("Prometheus {prometheus} {pace}")
}

impl Question {
    fn is_for_people(&self) -> bool {
        matches!(self.format, Format::Text | Format::Markdown)
    }

    fn print(&self, replies: Vec<Reply>, remarks: &Remarks) -> Result<ExitCode> {
        let cases = &self.study.cases;
        let (mut answers, mut failures) = (Vec::new(), Vec::new());
        for (case, Reply { mut answer, shortfalls, .. }) in cases.iter().zip(replies) {
            answer.remarks.append(remarks);
            answer.json.insert("until_seconds".into(), self.monitoring.until.as_secs_f64().into());
            if let Some(expectation) = &self.expectation {
                expectation.report(&shortfalls, &mut answer);
            }
            let label = if cases.len() > 1 { format!("[{}] ", case.label) } else { String::new() };
            failures.extend(shortfalls.iter().map(|shortfall| format!("{label}{shortfall}")));
            answers.push(answer);
        }
        output::print_answers(cases, answers, self.format)?;
        failures.iter().for_each(|failure| output::remark("failed", &output::plain(failure)));
        Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Notes what was taken for granted about the rules' reach, given each one's name, its matchers and
/// whether it mixes pods.
fn note_reach<'r>(
    rules: impl Iterator<Item = (&'r str, &'r [String], bool)>,
    remarks: &mut Remarks,
) {
    let (mut scope, mut mixing) = (BTreeSet::new(), Vec::new());
    for (name, matchers, mixes_pods) in rules {
        scope.extend(matchers);
        mixing.extend(mixes_pods.then(|| name.to_owned()));
    }
    if !scope.is_empty() {
        let scope = words::some_of(scope.into_iter().cloned());
        remarks.note(format!("The pod is taken to be in scope of {scope}."));
    }
    if !mixing.is_empty() {
        remarks.note(format!(
            "Only the failing pod is simulated, but other pods would count too in {}.",
            words::some_of(mixing.into_iter())
        ));
    }
}

impl From<AlertError> for Error {
    fn from(error: AlertError) -> Self {
        match error {
            AlertError::Scrape { .. } => Self::input("--scrape and --until", error),
            AlertError::Evaluate { .. } => Self::input("--evaluate and --until", error),
            AlertError::TooManySamples => Self::input("--until", error),
            AlertError::Sampling(error) => error.into(),
            _ => Self::Usage(error.to_string()),
        }
    }
}
