//! What each rule does in one case.

use std::collections::HashMap;

use crashloop_analysis::output::words::{about, counted};
use crashloop_analysis::output::{Block, Table};
use crashloop_analysis::{Layout, Report};
use crashloop_kernel::{Span, Workload};

use super::figures::{self, Figures, Rows};
use super::{Asked, remarks, sentences};
use crate::answer::{AlertAnswer, Found, RuleFields, SingleFields};
use crate::diagnose::Purpose;
use crate::expect::{Expectation, FEW};
use crate::finding::Finding;
use crate::rules::Rule;
use crate::simulate::{Checked, Conduct, NotChecked};
use crate::survey::RuleSurvey;

/// With more rules than this, those that fire first come first.
const SCREENFUL: usize = 12;

/// One rule, and what is known of it.
type Row<'a> = (&'a Rule, Result<&'a Finding, &'a NotChecked>);

/// `elsewhere` has what the rules that are meant for another failure do there, by their numbers.
pub(crate) fn report(
    asked: &Asked,
    mut findings: Vec<Checked<Finding>>,
    elsewhere: &HashMap<usize, RuleSurvey>,
    is_compared: bool,
) -> Report<AlertAnswer> {
    let Asked { case, rules, monitoring, sampling, .. } = *asked;
    name_apart(rules, &mut findings);
    let rows: Vec<Row> = rules.iter().zip(findings.iter().map(Result::as_ref)).collect();
    let checked = || rows.iter().filter_map(|&(rule, one)| Some((&*rule.name, one.ok()?)));
    let unchecked: Vec<_> =
        rows.iter().filter_map(|(rule, one)| Some((&*rule.name, one.err()?))).collect();
    let (shown, set_aside) = arrange(&rows);

    let about_each = shown.iter().flat_map(|&(index, rule, finding)| {
        sentences::about_rule(&rule.name, finding, elsewhere.get(&index), monitoring.until)
    });
    let sentences =
        summary(&shown, monitoring.until).into_iter().chain(about_each).chain(set_aside);
    let sentences: Vec<_> = sentences.chain(sentences::not_checked(&unchecked)).collect();
    let percentile = sampling.percentile;
    let for_people = table(shown.iter().map(|&(_, rule, one)| (rule, Ok(one))), percentile);
    let for_programs = table(rows.iter().copied(), percentile);
    let listing = sentences::listing(shown.iter().filter_map(|row| row.2.suggestion.as_ref()));

    let caveats = || checked().map(|(_, finding)| &finding.caveats);
    let assumed = remarks::assumed(case, caveats());
    let notes = remarks::assumed_scope(caveats());
    let warnings = remarks::counted_otherwise(checked().map(|(name, one)| (name, &one.caveats)));
    let expectation = asked.expectation.map(|expected| {
        let shortfalls = checked().filter_map(|(name, finding)| {
            let shortfall = |both| expected.shortfall(name, None, both, monitoring);
            let own = shortfall((&finding.firing, &finding.caveats));
            Expectation::in_each_reading(name, own, &finding.alternatives, |other: &Conduct| {
                expected.shortfall(name, None, (&other.firing, &other.caveats), monitoring)
            })
        });
        expected.outcome(shortfalls.collect(), unchecked.iter().map(|&(name, _)| name), monitoring)
    });
    let fields = rows.iter().enumerate().map(|(index, &(rule, finding))| {
        let fields = SingleFields::of(for_programs.object(index), rule, finding.ok());
        RuleFields::Single(Box::new(fields))
    });

    let has_many = shown.len() > 1;
    let layout = if has_many || is_compared || percentile.is_some() {
        Layout::Stacked
    } else {
        Layout::Sentences
    };
    let answer = AlertAnswer {
        rules: fields.collect(),
        until_seconds: monitoring.until.as_secs_f64(),
        expectation,
        found: Found::Findings { table: for_people.clone(), listing: listing.clone(), findings },
    };
    let report = Report::about(case, answer)
        .with_assumed(assumed)
        .with_sentences(sentences)
        .with_table(for_people, layout)
        .with_csv(for_programs)
        .with_listing(listing)
        .with_remarks(&warnings)
        .with_notes(notes);
    // The success of one Job says little of a CronJob.
    let is_scheduled = matches!(case.scenario().workload, Workload::CronJob(_));
    let report = if is_scheduled { report } else { report.with_job_success(case, sampling) };
    if has_many && !is_compared { report.with_blocks(table_first) } else { report }
}

fn table_first(report: &Report<AlertAnswer>) -> Vec<Block> {
    let Found::Findings { table, listing, .. } = &report.answer().found else { return Vec::new() };
    // A long table has a summary, which would be off the screen below it.
    let (summary, details) = report.sentences().split_at(usize::from(table.len() > SCREENFUL));
    vec![
        Block::Sentences(summary.to_vec()),
        Block::Table(table.clone()),
        Block::Sentences(details.to_vec()),
        sentences::assumed(report.assumed()),
        Block::Listing(listing.clone().unwrap_or_default()),
    ]
}

fn table<'a>(rows: impl Iterator<Item = Row<'a>>, percentile: Option<f64>) -> Table {
    let figures = rows.map(|(rule, finding)| {
        let others = finding.iter().flat_map(|finding| &finding.alternatives);
        Figures {
            why: finding.ok().and_then(|finding| finding.why.as_deref()),
            depends: others.into_iter().any(|other| other.differs && other.is_required),
            ..Figures::new(&rule.name, finding.map(|one| (&one.firing, &one.caveats)))
        }
    });
    figures::table(&figures.collect::<Vec<_>>(), Rows::Rules, percentile)
}

type Shown<'a> = (usize, &'a Rule, &'a Finding);

/// The rules that people are told of, each with its number. If many are for other workloads, a
/// sentence counts those instead.
fn arrange<'a>(rows: &[Row<'a>]) -> (Vec<Shown<'a>>, Option<String>) {
    let checked =
        rows.iter().enumerate().filter_map(|(n, &(rule, one))| Some((n, rule, one.ok()?)));
    let mut shown: Vec<_> = checked.collect();
    let is_elsewhere = |(.., finding): &Shown| {
        matches!(finding.meant_for, Some(Purpose::OtherKind(_) | Purpose::OtherWorkload))
    };
    let elsewhere = shown.iter().filter(|row| is_elsewhere(row)).count();
    let sentence = (elsewhere > FEW).then(|| {
        shown.retain(|row| !is_elsewhere(row));
        let count = counted(elsewhere as u64, "rule");
        format!("{count} are for other workloads, and do not fire for this one.")
    });
    if shown.len() > SCREENFUL {
        shown.sort_by_key(|(.., finding)| {
            let first = finding.firing.first_seconds.map(|first| Span::from_secs_f64(first.p50));
            let is_unsure =
                finding.firing.probability < 0.5 || finding.caveats.fires_when_healthy();
            (finding.meant_for.is_some(), first.is_none(), is_unsure, first)
        });
    }
    (shown, sentence)
}

fn summary(shown: &[Shown], until: Span) -> Option<String> {
    let &(_, rule, first) = shown.first().filter(|_| shown.len() > SCREENFUL)?;
    let fires = |one: &Finding| one.firing.probability >= 0.5 && !one.caveats.fires_when_healthy();
    let count = shown.iter().filter(|row| fires(row.2)).count();
    let all = counted(shown.len() as u64, "rule");
    let place = first.caveats.example.map(|kind| format!(", on a {kind},")).unwrap_or_default();
    Some(match first.firing.first_seconds.filter(|_| count > 0) {
        Some(first) => format!(
            "This failure is caught by {count} of these {all}, first by {}{place} after about {}.",
            rule.name,
            about(first.p50)
        ),
        None => format!("None of these {all} catches this failure within {until}."),
    })
}

/// Numbers the new rules that are suggested under one name, but for different pods.
fn name_apart(rules: &[Rule], findings: &mut [Checked<Finding>]) {
    let mut texts: HashMap<String, Vec<String>> = HashMap::new();
    for (rule, finding) in rules.iter().zip(findings) {
        let suggestion = finding.as_mut().ok().and_then(|finding| finding.suggestion.as_mut());
        let Some(new) = suggestion.map(|one| &mut one.rule).filter(|new| new.name != rule.name)
        else {
            continue;
        };
        let text = new.to_string();
        let known = texts.entry(new.name.clone()).or_default();
        let place = known.iter().position(|known| *known == text).unwrap_or(known.len());
        known.extend((place == known.len()).then_some(text));
        if place > 0 {
            new.name = format!("{}{}", new.name, place + 1);
        }
    }
}
