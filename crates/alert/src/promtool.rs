//! One trial as a unit test for `promtool test rules`.

use std::collections::HashSet;
use std::fmt::{self, Write};

use crashloop_analysis::Result;
use crashloop_kernel::{Span, Timing};

use crate::metrics::{Labels, Scraped, Series, Subject};
use crate::monitoring::{Monitoring, Ticks, span};
use crate::rules::Rule;
use crate::rules::yaml::{Duration, Quoted, Scalar};
use crate::simulate::{Plan, Run, State, sight, states};

/// How to write one trial as a unit test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// The name by which the test finds its rule file.
    pub rule_file: String,
    /// The trial.
    pub timing: Timing,
    /// The time from the first scrape to the next evaluation. By default evaluations fall midway
    /// between scrapes, where no sample sits on the edge of a window.
    pub lag: Option<Span>,
}

/// The two files of a unit test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitTest {
    /// The series as scraped, and the state of each rule at every evaluation.
    pub test: String,
    /// The rules that could be checked, without the matchers that the workload is taken to satisfy.
    pub rules: String,
    /// promtool evaluates all rules at one interval: theirs if they agree, or else the default.
    pub interval: Span,
    /// How many rules it holds.
    pub checked: usize,
}

impl Export {
    /// An export of this trial, whose rules will be saved as `rule_file`.
    pub fn new(rule_file: impl Into<String>, timing: Timing) -> Self {
        Self { rule_file: rule_file.into(), timing, lag: None }
    }

    pub(crate) fn write(
        &self,
        subject: &Subject,
        rules: &[Rule],
        monitoring: &Monitoring,
    ) -> Result<UnitTest> {
        let plans: Vec<_> =
            rules.iter().flat_map(|rule| Plan::new(rule, subject, monitoring)).collect();
        let mut intervals = plans.iter().map(|plan| plan.rule.interval);
        let shared =
            intervals.next().flatten().filter(|&first| intervals.all(|i| i == Some(first)));
        let interval = shared.unwrap_or(monitoring.evaluate);

        let mut scraped =
            Scraped::new(subject, sight(plans.iter()), monitoring, self.timing, &mut |_, _| {});
        crashloop_analysis::limit::finished(scraped.trial.summary())?;
        let common = gcd(monitoring.scrape.as_millis(), interval.as_millis());
        let lag = self.lag.map_or(common / 2, Span::as_millis) % interval.as_millis();
        let first = scraped.scrapes.first + lag as i64;
        let ticks = Ticks::new(first, interval, monitoring.until);

        // promtool's clock starts at an evaluation, so one that comes before the first scrape.
        let start = if lag == 0 { ticks.first } else { ticks.first - ticks.every };
        let ticks = Ticks { first: start, count: ticks.count + usize::from(lag > 0), ..ticks };
        scraped.epoch = -start;
        let mut names = HashSet::new();
        let cases = plans.iter().filter_map(|plan| {
            let run = plan.run(&scraped, ticks).ok()?;
            let mut rule = plan.rule.with_tree(plan.tree.clone());
            let numbered = (2..).map(|number| format!("{}_{number}", plan.rule.name));
            let mut choices = [plan.rule.name.clone()].into_iter().chain(numbered);
            rule.name = choices.find(|name| names.insert(name.clone()))?;
            Some(Exported { rule, plan, run })
        });
        let cases: Vec<_> = cases.collect();

        let mut text = String::from("groups:\n- name: crashloop\n  rules:\n");
        for case in &cases {
            text.extend(case.rule.to_string().lines().flat_map(|line| ["  ", line, "\n"]));
            let labels = case.plan.overwrites.iter();
            let labels: Vec<_> = labels
                .map(|one| format!("{}: {}", Quoted(one.name), Quoted(one.template)))
                .collect();
            if !labels.is_empty() {
                text += &format!("    labels: {{{}}}\n", labels.join(", "));
            }
        }
        let step = gcd(common, lag) as i64;
        let checked = cases.len();
        let test = Test { export: self, scraped: &scraped, cases, start, step, interval };
        Ok(UnitTest { test: test.to_string(), rules: text, interval, checked })
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

struct Exported<'a> {
    rule: Rule,
    plan: &'a Plan<'a>,
    run: Run,
}

struct Test<'a> {
    export: &'a Export,
    scraped: &'a Scraped<'a>,
    cases: Vec<Exported<'a>>,
    /// The pod's age at promtool's time zero.
    start: i64,
    /// The time between two items of a series' values.
    step: i64,
    interval: Span,
}

impl fmt::Display for Test<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.scraped.prometheus;
        writeln!(
            f,
            "# One workload simulated by crashloop, and its alerts under Prometheus {version}."
        )?;
        // promtool takes the name for a pattern.
        let literal = |c| if "*?[".contains(c) { format!("[{c}]") } else { String::from(c) };
        let pattern: String = self.export.rule_file.chars().map(literal).collect();
        writeln!(f, "rule_files:\n- {}", Scalar(&pattern))?;
        writeln!(f, "evaluation_interval: {}", Duration(self.interval))?;
        writeln!(f, "tests:\n- interval: {}\n  input_series:", Duration(span(self.step)))?;
        let selectors = self.cases.iter().flat_map(|case| case.plan.node.selectors());
        let mut written = HashSet::new();
        for metric in selectors.map(|one| one.metric).filter(|one| written.insert(one.index())) {
            for series in self.scraped.series(metric) {
                let name = format!("{metric}{{{}}}", Self::labels(&series.labels, "="));
                writeln!(
                    f,
                    "  - series: {}\n    values: '{}'",
                    Scalar(&name),
                    self.values(series)?
                )?;
            }
        }
        writeln!(
            f,
            "  # The alerts that are firing, at each change and at the end.\n  alert_rule_test:"
        )?;
        self.cases.iter().try_for_each(|case| self.firing_alerts(f, case))?;
        writeln!(
            f,
            "  # How many alerts are pending and firing, at every evaluation.\n  promql_expr_test:"
        )?;
        self.cases.iter().try_for_each(|case| self.every_state(f, case))
    }
}

impl Test<'_> {
    fn labels(labels: &Labels, equals: &str) -> String {
        let pairs = labels.iter().map(|(label, value)| format!("{label}{equals}{}", Quoted(value)));
        pairs.collect::<Vec<_>>().join(", ")
    }

    /// promtool's notation: a value a step, with `_xN` for N steps that have no scrape.
    fn values(&self, series: &Series) -> Result<String, fmt::Error> {
        let mut text = String::new();
        let mut next = self.start;
        let mut put = |at: i64, item: &dyn fmt::Display| {
            let skipped = (at - next) / self.step;
            next = at + self.step;
            match skipped {
                0 => write!(text, " {item}"),
                1 => write!(text, " _ {item}"),
                _ => write!(text, " _x{skipped} {item}"),
            }
        };
        let scrapes = self.scraped.scrapes;
        let followers = series.samples.iter().skip(1).map(|sample| sample.at);
        for (sample, follower) in
            series.samples.iter().zip(followers.chain([scrapes.at(scrapes.count)]))
        {
            put(sample.at, &sample.value)?;
            if follower > sample.at + scrapes.every {
                put(sample.at + scrapes.every, &"stale")?;
            }
        }
        Ok(text.trim_start().to_owned())
    }

    /// At each evaluation, its time and the state of each of the rule's alerts.
    fn evaluations(&self, case: &Exported) -> impl Iterator<Item = (Duration, Vec<State>)> {
        let Run { ticks, columns, .. } = &case.run;
        let mut alerts: Vec<_> =
            columns.iter().map(|column| states(&column.values, &case.rule, *ticks)).collect();
        ticks.iter().map(move |at| {
            (
                Duration(span(at - self.start)),
                alerts.iter_mut().filter_map(Iterator::next).collect(),
            )
        })
    }

    fn firing_alerts(&self, f: &mut fmt::Formatter<'_>, case: &Exported) -> fmt::Result {
        let mut before = Vec::new();
        for (tick, (time, states)) in self.evaluations(case).enumerate() {
            let alerts = case.run.columns.iter().zip(states);
            let firing = alerts.filter(|(_, state)| *state == State::Firing);
            let firing: Vec<_> = firing.map(|(alert, _)| &alert.labels).collect();
            if firing != before || tick + 1 == case.run.ticks.count {
                writeln!(f, "  - alertname: {}\n    eval_time: {time}", Scalar(&case.rule.name))?;
                writeln!(f, "    exp_alerts:{}", if firing.is_empty() { " []" } else { "" })?;
                for labels in &firing {
                    writeln!(f, "    - exp_labels: {{{}}}", Self::labels(labels, ": "))?;
                }
            }
            before = firing;
        }
        Ok(())
    }

    fn every_state(&self, f: &mut fmt::Formatter<'_>, case: &Exported) -> fmt::Result {
        let query =
            format!("count by (alertstate) (ALERTS{{alertname={}}})", Quoted(&case.rule.name));
        let query = query.replace('\'', "''");
        for (time, states) in self.evaluations(case) {
            let sample = |(state, name)| {
                let count = states.iter().filter(|&&own| own == state).count();
                (count > 0)
                    .then(|| format!("{{labels: '{{alertstate=\"{name}\"}}', value: {count}}}"))
            };
            let kinds = [(State::Pending, "pending"), (State::Firing, "firing")];
            let samples = kinds.into_iter().filter_map(sample).collect::<Vec<_>>().join(", ");
            writeln!(f, "  - {{eval_time: {time}, expr: '{query}', exp_samples: [{samples}]}}")?;
        }
        Ok(())
    }
}
