//! `crashloop alert`

mod promtool;
mod rules;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use crashloop_kernel::Span;
use crashloop_report::alert::{
    Alert, Expect, Expectation, Exporter, Monitoring, Prometheus, SweepRange,
};
use crashloop_report::{Question, Remarks, Settings};

use crate::error::Result;
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, OutputFlags};
use crate::study::{Study, StudyFlags};
use rules::RuleFlags;

#[derive(clap::Args)]
#[command(mut_arg("trials", |trials| {
    trials.help("How many pods to simulate [default: 2000, or 200 for each run time or failure]")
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
    /// The version of Prometheus, such as 2.42, 2.53 or 3 [default: 3]
    #[arg(long, value_name = "VERSION")]
    prometheus: Option<Prometheus>,
    /// Alertmanager's group_wait, often 30s; also say when someone is notified
    #[arg(long, value_name = "TIME")]
    group_wait: Option<Span>,
    /// A label that your scrape adds to every series; repeatable
    #[arg(long = "label", value_name = "NAME=VALUE")]
    labels: Vec<String>,
    /// The scrape adds no other labels of your own, so a matcher that needs one matches nothing
    #[arg(long)]
    strict_labels: bool,
    /// kube-state-metrics has allowlists for the _labels and _annotations metrics that the rules read
    #[arg(long)]
    allowlist: bool,
    /// The failure comes with a rolling update, so old pods stay up
    #[arg(long)]
    rollout: bool,
    /// Show which run times in this range each rule misses, such as 1s..15m; it replaces --run
    #[arg(long, value_name = "RANGE", conflicts_with = "runs-from")]
    sweep: Option<SweepRange>,
    /// Exit with 1 unless every rule does this; one that cannot be checked does not, and one that
    /// fires for a healthy pod does not count as firing
    #[arg(long, value_name = "WHAT", value_parser = expect(), ignore_case = true)]
    expect: Option<Expect>,
    /// The pod's age up to which --expect looks [default: --until]
    #[arg(long, value_name = "TIME", requires = "expect", value_parser = values::length)]
    within: Option<Span>,
    /// The share of trials that must meet --expect
    #[arg(long, value_name = "SHARE", default_value = "0.95", requires = "expect", value_parser = share)]
    confidence: f64,
    /// Also draw the failures, the sweep, or one pod and its alerts; the name ends in .svg or .png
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

fn expect() -> impl TypedValueParser<Value = Expect> {
    PossibleValuesParser::new(["fires", "silent"]).map(|given| {
        if given.eq_ignore_ascii_case("fires") { Expect::Fires } else { Expect::Silent }
    })
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    let share = share.ok().filter(|&share| 0.0 < share && share <= 1.0);
    share.ok_or("give a share above 0 and up to 1, like 0.95")
}

impl Flags {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let question = self.question()?;
        let settings = self.study.scenario.settings()?;
        if !self.needs_scenario() && !settings.describes_a_workload() {
            return self.survey(&question, &settings);
        }
        let Study { cases, sampling } = match &self.sweep {
            Some(range) => self.study.load_from(&range.settings(&settings)?)?,
            None => self.study.load_from(&settings)?,
        };
        let prometheus = self.prometheus.unwrap_or_default();
        let mut remarks = Remarks::default();
        let unit_test = (self.emit_promtool.as_deref())
            .map(|path| {
                promtool::Files::new(
                    path,
                    &question,
                    prometheus,
                    &cases[0],
                    &sampling,
                    &mut remarks,
                )
            })
            .transpose()?;
        if cases.len() > 1 && (self.out.is_some() || unit_test.is_some()) {
            remarks.note("The files show the base scenario only.".to_owned());
        }
        let question = question.with_remarks(&remarks);
        let answers = question.compare(&cases, &sampling)?;
        if let Some(out) = &self.out {
            out.write(&question.chart(&cases, &answers, &sampling)?)?;
        }
        unit_test.map_or(Ok(()), promtool::Files::write)?;

        let mut failures = Vec::new();
        for (case, report) in cases.iter().zip(answers.reports()) {
            let label =
                if cases.len() > 1 { format!("[{}] ", case.label()) } else { String::new() };
            failures.extend(report.answer().failures().iter().map(|one| format!("{label}{one}")));
        }
        output::print_report(answers, self.output.format)?;
        failures.iter().for_each(|failure| output::remark("failed", &output::plain(failure)));
        Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn needs_scenario(&self) -> bool {
        self.expect.is_some()
            || self.sweep.is_some()
            || self.rollout
            || self.emit_promtool.is_some()
            || !self.study.compare.is_empty()
    }

    fn survey(&self, question: &Alert, settings: &Settings) -> Result<ExitCode> {
        let report = question.survey(&settings.cluster()?, &self.study.sample.start()?)?;
        if let Some(out) = &self.out {
            let mut chart = report.answer().chart();
            chart.subtitle = format!("{}.", report.assumed().unwrap_or_default());
            out.write(&chart)?;
        }
        output::print_report(report, self.output.format)?;
        Ok(ExitCode::SUCCESS)
    }

    fn question(&self) -> Result<Alert> {
        let mut monitoring = Monitoring::default();
        monitoring.prometheus = self.prometheus.unwrap_or_default();
        monitoring.scrape = self.scrape;
        monitoring.evaluate = self.evaluate;
        monitoring.group_wait = self.group_wait;
        let long_enough = monitoring.until.max(self.within.unwrap_or_default());
        monitoring.until = self.until.unwrap_or(long_enough);

        let mut exporter = Exporter::default();
        exporter.strict_labels = self.strict_labels;
        exporter.has_allowlist = self.allowlist;
        self.labels.iter().try_for_each(|label| exporter.add_label(label))?;

        let rules = self.rules.load()?;
        let expectation = self.expect.map(|expect| {
            Expectation::new(expect).within(self.within).with_confidence(self.confidence)
        });
        Ok(Alert::new(if self.prometheus.is_some() { rules.for_prometheus() } else { rules })
            .with_monitoring(monitoring)
            .with_exporter(exporter)
            .with_expectation(expectation)
            .with_rollout(self.rollout)
            .with_sweep(self.sweep.clone()))
    }
}
