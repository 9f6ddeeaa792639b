//! The run times that each rule misses.

use std::ops::RangeInclusive;

use crashloop_analysis::output::words::{about, percent, range};
use crashloop_analysis::output::{Cell, Table};
use crashloop_analysis::{Layout, Report};
use crashloop_kernel::Span;

use super::figures::{self, Figures, Rows};
use super::{Asked, remarks, sentences};
use crate::answer::{AlertAnswer, Band, CaveatFields, Found, RuleFields, SweptFields};
use crate::expect::Expectation;
use crate::monitoring::Monitoring;
use crate::simulate::{Checked, Firing, NotChecked, Verdict};
use crate::sweep::RuleSweep;

type Swept<'a> = (&'a str, Result<&'a RuleSweep, &'a NotChecked>);

pub(crate) fn report(asked: &Asked, sweeps: Vec<Checked<RuleSweep>>) -> Report<AlertAnswer> {
    let Asked { case, rules, monitoring, sampling, .. } = *asked;
    let names = rules.iter().map(|rule| rule.name.as_str());
    let swept: Vec<Swept> = names.zip(sweeps.iter().map(Result::as_ref)).collect();
    let checked = || swept.iter().filter_map(|&(name, one)| Some((name, one.ok()?)));
    let unchecked: Vec<_> =
        swept.iter().filter_map(|&(name, one)| Some((name, one.err()?))).collect();

    let deed = |one: &RuleSweep| {
        format!("{}{}", blind_spots(one), sentences::also_when_healthy(&one.caveats))
    };
    let sentences = checked().flat_map(|(name, one)| {
        sentences::in_each_reading(name, deed(one), &one.alternatives, deed)
    });
    let sentences: Vec<_> = sentences.chain(sentences::not_checked(&unchecked)).collect();
    let for_people = bands(checked());
    let for_programs = points(&swept, sampling.percentile);

    let caveats = || checked().map(|(_, one)| &one.caveats);
    let assumed = remarks::assumed(case, caveats());
    let hint = format!(
        "Each run time is watched for {}. To learn why one is missed, give it as --run.",
        monitoring.until
    );
    let notes = remarks::assumed_scope(caveats()).into_iter().chain([hint]);
    let warnings = remarks::counted_otherwise(checked().map(|(name, one)| (name, &one.caveats)));
    let expectation = asked.expectation.map(|expected| {
        let shortfalls = checked().filter_map(|(name, own)| {
            let shortfall = |one: &RuleSweep| shortfall(expected, (name, one), monitoring);
            Expectation::in_each_reading(name, shortfall(own), &own.alternatives, shortfall)
        });
        expected.outcome(shortfalls.collect(), unchecked.iter().map(|&(name, _)| name), monitoring)
    });
    let answer = AlertAnswer {
        rules: swept.iter().map(|one| fields(one, sampling.percentile)).collect(),
        until_seconds: monitoring.until.as_secs_f64(),
        expectation,
        found: Found::Sweeps(sweeps),
    };
    Report::about(case, answer)
        .with_assumed(assumed)
        .with_sentences(sentences)
        .with_table(for_people, Layout::Stacked)
        .with_csv(for_programs)
        .with_remarks(&warnings)
        .with_notes(notes)
}

/// How a rule falls short at its worst run time, if it does.
fn shortfall(
    expected: Expectation,
    (name, swept): (&str, &RuleSweep),
    monitoring: &Monitoring,
) -> Option<String> {
    let share = |(_, firing): &(Span, Firing)| expected.share(firing, monitoring);
    let (run, firing) = swept.points.iter().min_by(|a, b| share(a).total_cmp(&share(b)))?;
    expected.shortfall(name, Some(*run), (firing, &swept.caveats), monitoring)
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
        match swept {
            Ok(swept) => rows.extend(swept.points.iter().map(|(run, firing)| Figures {
                run: Some(*run),
                ..Figures::new(name, Ok((firing, &swept.caveats)))
            })),
            Err(reason) => rows.push(Figures::new(name, Err(reason))),
        }
    }
    figures::table(&rows, Rows::Runs, percentile)
}

fn fields(&(name, swept): &Swept, percentile: Option<f64>) -> RuleFields {
    let band = |(runs, verdict): (RangeInclusive<Span>, Verdict)| Band {
        from_seconds: runs.start().as_secs_f64(),
        to_seconds: runs.end().as_secs_f64(),
        verdict: verdict.to_string(),
    };
    RuleFields::Swept(SweptFields {
        name: name.to_owned(),
        not_checked: swept.err().map(ToString::to_string),
        bands: swept.ok().map(|swept| swept.bands().map(band).collect()),
        runs: swept.is_ok().then(|| points(&[(name, swept)], percentile)),
        caveats: CaveatFields::of(swept.ok().map(|swept| &swept.caveats)),
    })
}
