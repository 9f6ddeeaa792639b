//! What each rule does in one case.

use std::collections::HashSet;

use crashloop_analysis::Sampling;
use crashloop_analysis::alert::{self, Finding, NotChecked, Rule};

use super::answer::{AlertAnswer, Definition, Found, RuleFields, SingleFields, SuggestionFields};
use super::expect::Expectation;
use super::figures::{self, Figures};
use super::question::Alert;
use super::reach::{self, Reach};
use super::sentences;
use crate::case::Case;
use crate::error::Result;
use crate::remarks::Remarks;
use crate::render::Table;
use crate::render::words::counted;
use crate::report::{Layout, Report};

/// One rule, and what is known of it.
type Row<'a> = (&'a Rule, Result<&'a Finding, &'a NotChecked>);

pub(super) fn report(
    question: &Alert,
    case: &Case,
    sampling: &Sampling,
    is_compared: bool,
) -> Result<Report<AlertAnswer>> {
    let Alert { rules, monitoring, expectation, .. } = question;
    let mut findings = alert::check(case.scenario(), rules.all(), monitoring, sampling)?;
    if expectation.is_some_and(Expectation::wants_silence) {
        findings.iter_mut().flatten().for_each(|finding| finding.suggestion = None);
    }
    let rows: Vec<Row> = rules.all().iter().zip(findings.iter().map(Result::as_ref)).collect();
    let checked: Vec<_> = rows.iter().filter_map(|&(rule, one)| Some((rule, one.ok()?))).collect();
    let unchecked: Vec<_> =
        rows.iter().filter_map(|(rule, one)| Some((&*rule.name, one.err()?))).collect();

    let about = |&(rule, finding): &(&Rule, _)| {
        sentences::about_rule(&rule.name, finding, monitoring.until)
    };
    let sentences = checked.iter().flat_map(about).chain(sentences::not_checked(&unchecked));
    let sentences: Vec<_> = sentences.collect();
    let percentile = sampling.percentile;
    let shown = table(checked.iter().map(|&(rule, finding)| (rule, Ok(finding))), percentile);
    let has_much = checked.len() > 1 || is_compared || percentile.is_some();
    let everything = table(rows.iter().copied(), percentile);
    let (listing, remarks) = (listing(&checked), remarks(&checked));

    let expectation = expectation.map(|expected| {
        let shortfall = |(rule, one): &Row| {
            expected.shortfall(&rule.name, one.map(|one| &one.firing), monitoring)
        };
        expected.outcome(rows.iter().filter_map(shortfall).collect(), monitoring)
    });
    let answer = AlertAnswer {
        rules: rows
            .iter()
            .enumerate()
            .map(|(index, row)| fields(row, &everything, index))
            .collect(),
        until_seconds: monitoring.until.as_secs_f64(),
        expectation,
        found: Found::Findings(findings),
    };
    Ok(Report::about(case, answer)
        .with_sentences(sentences)
        .with_table(shown, if has_much { Layout::Stacked } else { Layout::Sentences })
        .with_csv(everything)
        .with_listing(listing)
        .with_remarks(&remarks))
}

fn table<'a>(rows: impl Iterator<Item = Row<'a>>, percentile: Option<f64>) -> Table {
    let figures = rows.map(|(rule, finding)| Figures {
        name: &rule.name,
        run: None,
        firing: finding.map(|finding| &finding.firing),
        why: finding.ok().and_then(|finding| finding.why.as_deref()),
    });
    figures::table(&figures.collect::<Vec<_>>(), false, percentile)
}

/// A rule's row of the table, with what does not fit in a cell.
fn fields(&(rule, finding): &Row, table: &Table, row: usize) -> RuleFields {
    let finding = finding.ok();
    RuleFields::Single(Box::new(SingleFields {
        figures: table.object(row),
        rule: Definition::of(rule),
        assumed_scope: finding.map(|finding| finding.assumed_scope.clone()),
        suggestion: finding.and_then(|one| one.suggestion.as_ref()).map(SuggestionFields::of),
    }))
}

fn remarks(checked: &[(&Rule, &Finding)]) -> Remarks {
    let reach = checked.iter().map(|(rule, finding)| Reach {
        name: &rule.name,
        assumed_scope: &finding.assumed_scope,
        mixes_pods: finding.mixes_pods,
    });
    let mut remarks = reach::remarks(&reach.collect::<Vec<_>>());
    for (Rule { name, .. }, _) in checked.iter().filter(|(_, finding)| finding.fires_when_healthy) {
        remarks.warn(format!(
            "{name} fires for a healthy pod too. An alert fires for every series that its \
             expression returns, even one whose value is 0."
        ));
    }
    remarks
}

/// The suggested rules, ready to paste.
fn listing(checked: &[(&Rule, &Finding)]) -> Option<String> {
    let suggestions: Vec<_> =
        checked.iter().filter_map(|(_, one)| one.suggestion.as_ref()).collect();
    let trials = counted(suggestions.first()?.firing.trials.into(), "trial");
    let mut seen = HashSet::new();
    let rules = suggestions.iter().map(|suggestion| suggestion.rule.to_string());
    let rules: String = rules.filter(|rule| seen.insert(rule.clone())).collect();
    Some(format!("# Checked against the same {trials}:\n{rules}"))
}
