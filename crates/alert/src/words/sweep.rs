//! The run times that each rule misses.

use std::ops::RangeInclusive;

use crashloop_analysis::output::words::{about, percent, range};
use crashloop_analysis::output::{Cell, Table};
use crashloop_analysis::{Case, Layout, Report, Result, Sampling};
use crashloop_kernel::Span;

use crate::expect::Expectation;
use crate::note::AlertNote;
use crate::question::Alert;
use crate::simulate::{Firing, Monitoring, NotChecked, RuleSweep, Verdict};
use crate::sweep::range::SweepRange;
use crate::watched::Watched;
use crate::words::figures::{self, Figures};
use crate::words::json::{AlertAnswer, Band, CaveatFields, Found, RuleFields, SweptFields};
use crate::words::remarks::{self, Reach};
use crate::words::sentences;

type Swept<'a> = (&'a str, Result<&'a RuleSweep, &'a NotChecked>);

pub(crate) fn report(
    question: &Alert,
    case: &Case,
    range: &SweepRange,
    sampling: &Sampling,
) -> Result<Report<AlertAnswer>> {
    let Alert { rules, monitoring, expectation, .. } = question;
    let (container, rules) = (range.container(case)?, rules.all());
    let watched = Watched::of(case, question.replicas)?;
    let sweep = watched.subject().sweep(container, range.runs(), rules, monitoring, sampling)?;
    let names = rules.iter().map(|rule| rule.name.as_str());
    let swept: Vec<Swept> = names.zip(sweep.rules.iter().map(Result::as_ref)).collect();
    let checked = || swept.iter().filter_map(|&(name, one)| Some((name, one.ok()?)));
    let unchecked: Vec<_> =
        swept.iter().filter_map(|&(name, one)| Some((name, one.err()?))).collect();

    let sentences = checked().map(|(name, one)| {
        format!("{name} {}{}.", blind_spots(one), sentences::also_when_healthy(&one.caveats))
    });
    let sentences: Vec<_> = sentences.chain(sentences::not_checked(&unchecked)).collect();
    let (shown, everything) = (bands(checked()), points(&swept, sampling.percentile));
    let reach = checked().map(|(name, one)| Reach {
        name,
        assumed_scope: &one.assumed_scope,
        mixes_pods: one.mixes_pods,
        caveats: &one.caveats,
    });
    let remarks = remarks::remarks(&reach.collect::<Vec<_>>(), &watched);
    let expectation = expectation.map(|expected| {
        let shortfalls = checked().filter_map(|one| shortfall(expected, one, monitoring));
        expected.outcome(shortfalls.collect(), unchecked.iter().map(|&(name, _)| name), monitoring)
    });
    let answer = AlertAnswer {
        rules: swept.iter().map(|one| fields(one, sampling.percentile)).collect(),
        until_seconds: monitoring.until.as_secs_f64(),
        expectation,
        found: Found::Sweep(sweep),
    };
    Ok(Report::about(case, answer)
        .with_sentences(sentences)
        .with_table(shown, Layout::Stacked)
        .with_csv(everything)
        .with_remarks(&remarks)
        .with_notes([AlertNote::Swept { until: monitoring.until }]))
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
        let caveats = swept.ok().map(|swept| &swept.caveats);
        let row = |run, firing| Figures { name, run, firing, caveats, why: None };
        match swept {
            Ok(swept) => {
                rows.extend(swept.points.iter().map(|(run, one)| row(Some(*run), Ok(one))))
            }
            Err(reason) => rows.push(row(None, Err(reason))),
        }
    }
    figures::table(&rows, true, percentile)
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
        assumed_scope: swept.ok().map(|swept| swept.assumed_scope.clone()),
        bands: swept.ok().map(|swept| swept.bands().map(band).collect()),
        runs: swept.is_ok().then(|| points(&[(name, swept)], percentile)),
        caveats: CaveatFields::of(swept.ok().map(|swept| &swept.caveats)),
    })
}
