//! `--sweep`: the run times that each rule misses.

use std::ops::RangeInclusive;

use crashloop_analysis::alert::{self, AlertError, Firing, NotChecked, RuleSweep, Verdict};
use crashloop_kernel::{Distribution, Span};
use serde_json::{Value, json};

use super::expect::Expectation;
use super::figures::{self, Figures};
use super::{Question, Reply, note_reach};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::flags::{Named, values};
use crate::output::words::{about, percent, range};
use crate::output::{Answer, Cell, Layout, Table};
use crate::study::{Study, StudyFlags};

/// The run times to try, and the container that has them if it is named.
#[derive(Clone)]
pub(super) struct SweepRange {
    container: Option<String>,
    low: Span,
    high: Span,
}

impl SweepRange {
    pub(super) fn parse(text: &str) -> std::result::Result<Self, String> {
        match values::named_spec(text)? {
            Named { name, value: Distribution::Uniform(low, high) }
                if Span::ZERO < low && low < high =>
            {
                Ok(Self { container: name, low, high })
            }
            _ => Err(AlertError::SweepRange.to_string()),
        }
    }

    fn spec(&self) -> Distribution {
        Distribution::Uniform(self.low, self.high)
    }

    /// Loads the scenarios with the range as a `--run`, so that it picks its container as that does.
    pub(super) fn load(&self, flags: &StudyFlags) -> Result<Study> {
        let mut flags = flags.clone();
        let runs = &mut flags.scenario.containers.run;
        let only_run = if let [only] = &runs[..] { only.name.clone() } else { None };
        runs.push(Named { name: self.container.clone().or(only_run), value: self.spec() });
        let is_alone = runs.len() == 1;
        flags.load().map_err(|error| match error {
            Error::Input { origin, problem } if origin == "--run" && is_alone => {
                Error::input("--sweep", problem.replace("--run", "--sweep"))
            }
            error => error,
        })
    }
}

type Swept<'a> = (&'a str, std::result::Result<&'a RuleSweep, &'a NotChecked>);

pub(super) fn ask(question: &Question, case: &Case, range: &SweepRange) -> Result<Reply> {
    let Question { rules, monitoring, expectation, study, .. } = question;
    let container = case.scenario.containers.iter().position(|one| one.run == range.spec());
    let container = container.ok_or_else(|| {
        Error::input("--sweep", format!("{} sets the run time too; leave that out", case.label))
    })?;
    let runs = range.low..=range.high;
    let sweep = alert::sweep(&case.scenario, container, runs, rules, monitoring, &study.sampling)?;
    let names = rules.iter().map(|rule| rule.name.as_str());
    let swept: Vec<Swept> = names.zip(sweep.rules.iter().map(|one| one.as_ref())).collect();
    let checked = || swept.iter().filter_map(|&(name, one)| Some((name, one.ok()?)));
    let unchecked = swept.iter().filter_map(|(name, one)| Some((name, one.err()?)));

    let percentile = study.sampling.percentile;
    let sentences = (checked().map(|(name, one)| format!("{name} {}.", blind_spots(one))))
        .chain(unchecked.map(|(name, reason)| format!("{name} was not checked: {reason}.")));
    let objects = swept.iter().map(|one| object(one, percentile)).collect();
    let mut answer = Answer {
        sentences: sentences.collect(),
        table: if question.is_for_people() { bands(checked()) } else { points(&swept, percentile) },
        layout: Layout::Stacked,
        json: [("rules".to_owned(), objects)].into_iter().collect(),
        ..Answer::default()
    };
    let reach = checked().map(|(name, one)| (name, &one.assumed_scope[..], one.mixes_pods));
    note_reach(reach, &mut answer.remarks);
    answer.remarks.note(format!(
        "Each run time is watched for {}. To learn why one is missed, give it as --run.",
        monitoring.until
    ));

    let shortfalls = swept.iter().filter_map(|one| shortfall(expectation.as_ref()?, one)).collect();
    Ok(Reply { answer, shortfalls, chart: Some(alert::sweep_chart(&sweep, rules)) })
}

/// How a rule falls short at its worst run time, if it does.
fn shortfall(expectation: &Expectation, &(name, swept): &Swept) -> Option<String> {
    let points = match swept {
        Ok(swept) => swept.points.iter(),
        Err(reason) => return expectation.shortfall(name, Err(reason)),
    };
    let (run, firing) =
        points.min_by(|a, b| expectation.share(&a.1).total_cmp(&expectation.share(&b.1)))?;
    expectation.shortfall(&format!("With runs of {run}, {name}"), Ok(firing))
}

fn times(runs: &RangeInclusive<Span>) -> String {
    range(runs.start().to_string(), runs.end().to_string())
}

fn blind_spots(swept: &RuleSweep) -> String {
    let faults = [
        (Verdict::Silent, "misses runs of"),
        (Verdict::Sometimes, "can miss runs of"),
        (Verdict::Flaps, "flaps on runs of"),
        (Verdict::Lapses, "clears too soon on runs of"),
    ];
    let clauses = faults.into_iter().filter_map(|(verdict, words)| {
        let bands = swept.bands().filter(|band| band.1 == verdict);
        let runs: Vec<_> = bands.map(|(runs, _)| times(&runs)).collect();
        (!runs.is_empty()).then(|| format!("{words} {}", runs.join(", ")))
    });
    match clauses.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => "catches every run time that was tried".to_owned(),
        some => some,
    }
}

/// For people: a row for each stretch of run times with one verdict.
fn bands<'a>(checked: impl Iterator<Item = (&'a str, &'a RuleSweep)>) -> Table {
    let rows = checked.flat_map(|(name, swept)| {
        swept.bands().map(move |(runs, verdict)| {
            let inside = swept.points.iter().filter(|(run, _)| runs.contains(run));
            (name, times(&runs), verdict, inside.map(|(_, firing)| firing).collect::<Vec<_>>())
        })
    });
    let across = |all: &[&Firing], of: fn(&Firing) -> Option<f64>, show: fn(f64) -> String| {
        let values = || all.iter().filter_map(|firing| of(firing));
        Some(Cell::Text(range(show(values().reduce(f64::min)?), show(values().reduce(f64::max)?))))
    };
    Table::of(&rows.collect::<Vec<_>>())
        .column("", "RULE", |row| Cell::text(row.0))
        .column("", "RUNS OF", |row| Cell::text(&row.1))
        .column("", "VERDICT", |row| Cell::text(row.2.to_string()))
        .column("", "CHANCE", |row| across(&row.3, |firing| Some(firing.probability), percent))
        .column("", "FIRST FIRES", |row| {
            across(&row.3, |firing| Some(firing.first_seconds?.p50), about)
        })
        .done()
}

/// For programs: a row for each rule and run time, and one for a rule that was not checked.
fn points(swept: &[Swept], percentile: Option<f64>) -> Table {
    let mut rows = Vec::new();
    for &(name, swept) in swept {
        let row = |run, firing| Figures { name, run, firing, why: None };
        match swept {
            Ok(swept) => {
                rows.extend(swept.points.iter().map(|(run, one)| row(Some(*run), Ok(one))))
            }
            Err(reason) => rows.push(row(None, Err(reason))),
        }
    }
    figures::table(&rows, true, percentile)
}

fn object(&(name, swept): &Swept, percentile: Option<f64>) -> Value {
    let band = |(runs, verdict): (RangeInclusive<Span>, Verdict)| {
        let (from, to) = (runs.start().as_secs_f64(), runs.end().as_secs_f64());
        json!({ "from_seconds": from, "to_seconds": to, "verdict": verdict.to_string() })
    };
    json!({
        "name": name,
        "not_checked": swept.err().map(ToString::to_string),
        "assumed_scope": swept.ok().map(|swept| &swept.assumed_scope),
        "bands": swept.ok().map(|swept| swept.bands().map(band).collect::<Value>()),
        "runs": swept.is_ok().then(|| points(&[(name, swept)], percentile).objects()),
    })
}
