//! What each rule does in one case.

use std::collections::HashSet;

use crashloop_analysis::output::Table;
use crashloop_analysis::output::words::counted;
use crashloop_analysis::{Case, Layout, Report, Result, Sampling};

use crate::expect::Expectation;
use crate::question::Alert;
use crate::simulate::{Finding, NotChecked, Purpose, Rule};
use crate::watched::Watched;
use crate::words::figures::{self, Figures};
use crate::words::json::{
    AlertAnswer, CaveatFields, Definition, Found, RuleFields, SingleFields, SuggestionFields,
};
use crate::words::remarks::{self, Reach};
use crate::words::sentences::{self, FEW};

/// One rule, and what is known of it.
type Row<'a> = (&'a Rule, Result<&'a Finding, &'a NotChecked>);

pub(crate) fn report(
    question: &Alert,
    case: &Case,
    sampling: &Sampling,
    is_compared: bool,
) -> Result<Report<AlertAnswer>> {
    let Alert { rules, monitoring, expectation, .. } = question;
    let watched = Watched::of(case, question.replicas)?;
    let mut findings = watched.subject().check(rules.all(), monitoring, sampling)?;
    if expectation.is_some_and(Expectation::wants_silence) {
        findings.iter_mut().flatten().for_each(|finding| finding.suggestion = None);
    }
    let rows: Vec<Row> = rules.all().iter().zip(findings.iter().map(Result::as_ref)).collect();
    let mut checked: Vec<_> =
        rows.iter().filter_map(|&(rule, one)| Some((rule, one.ok()?))).collect();
    let elsewhere = set_aside(&mut checked);
    let unchecked: Vec<_> =
        rows.iter().filter_map(|(rule, one)| Some((&*rule.name, one.err()?))).collect();

    let about = |&(rule, finding): &(&Rule, _)| {
        sentences::about_rule(&rule.name, finding, monitoring.until)
    };
    let sentences =
        checked.iter().flat_map(about).chain(elsewhere).chain(sentences::not_checked(&unchecked));
    let sentences: Vec<_> = sentences.collect();
    let percentile = sampling.percentile;
    let shown = table(checked.iter().map(|&(rule, finding)| (rule, Ok(finding))), percentile);
    let has_much = checked.len() > 1 || is_compared || percentile.is_some();
    let everything = table(rows.iter().copied(), percentile);
    let (listing, remarks) = (listing(&checked), remarks::remarks(&reaches(&checked), &watched));

    let expectation = expectation.map(|expected| {
        let shortfalls = rows.iter().filter_map(|&(rule, finding)| {
            let Finding { firing, caveats, .. } = finding.ok()?;
            expected.shortfall(&rule.name, None, (firing, caveats), monitoring)
        });
        expected.outcome(shortfalls.collect(), unchecked.iter().map(|&(name, _)| name), monitoring)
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
        .with_job_success(case, sampling)
        .with_csv(everything)
        .with_listing(listing)
        .with_remarks(&remarks))
}

fn table<'a>(rows: impl Iterator<Item = Row<'a>>, percentile: Option<f64>) -> Table {
    let figures = rows.map(|(rule, finding)| Figures {
        name: &rule.name,
        run: None,
        firing: finding.map(|finding| &finding.firing),
        caveats: finding.ok().map(|finding| &finding.caveats),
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
        caveats: CaveatFields::of(finding.map(|finding| &finding.caveats)),
        meant_for: finding.and_then(|finding| finding.meant_for).map(Purpose::name),
        first_firing_seconds_if_up_before: finding.and_then(|one| one.first_seconds_if_up_before),
    }))
}

/// If many rules are for other workloads, takes them out and counts them in a sentence.
fn set_aside(checked: &mut Vec<(&Rule, &Finding)>) -> Option<String> {
    let is_elsewhere = |(_, finding): &(&Rule, &Finding)| {
        matches!(finding.meant_for, Some(Purpose::OtherKind(_) | Purpose::OtherWorkload))
    };
    let count =
        Some(checked.iter().filter(|row| is_elsewhere(row)).count()).filter(|&n| n > FEW)?;
    checked.retain(|row| !is_elsewhere(row));
    let count = counted(count as u64, "rule");
    Some(format!("{count} are for other workloads, and do not fire for this one."))
}

fn reaches<'r>(checked: &[(&'r Rule, &'r Finding)]) -> Vec<Reach<'r>> {
    let reaches = checked.iter().map(|(rule, finding)| Reach {
        name: &rule.name,
        assumed_scope: &finding.assumed_scope,
        mixes_pods: finding.mixes_pods,
        caveats: &finding.caveats,
    });
    reaches.collect()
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
