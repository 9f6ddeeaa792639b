//! What people read of a review: the verdict, what is wrong, what to change, and the figures.

use std::collections::HashMap;
use std::hash::Hash;

use crashloop_analysis::output::words::{counted, number};
use crashloop_analysis::{Block, Report};

use super::tables;
use crate::review::{Change, Finding, Review, Skipped};
use crate::rule::Severity;

/// With more findings than this, a table of the rules comes first.
const FEW_FINDINGS: usize = 4;
/// People see no more kinds of skipped things than this.
const MOST_SKIPPED: usize = 30;

pub(crate) fn headline(review: &Review, is_anything_declared: bool) -> Vec<String> {
    let is_untested = !is_anything_declared && !review.workloads.is_empty();
    let hint =
        is_untested.then(|| "To test the times below, give --start-time or --outage.".into());
    [verdict(review)].into_iter().chain(hint).collect()
}

pub(super) fn verdict(review: &Review) -> String {
    let count = |severity: Severity| {
        let count = review.findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| counted(count as u64, &severity.to_string()))
    };
    let counts: Vec<_> =
        [Severity::Error, Severity::Warning].into_iter().filter_map(count).collect();
    let found = if counts.is_empty() { "no problems".to_owned() } else { counts.join(" and ") };
    let checked = match review.workloads.len() {
        0 if counts.is_empty() => "Found no workload to check".to_owned(),
        0 => format!("Found {found}, and no workload that can be checked"),
        count => format!("Found {found} in {}", counted(count as u64, "workload")),
    };
    match review.skipped.iter().filter(|skipped| !skipped.is_a_finding).count() {
        0 => format!("{checked}."),
        1 => format!("{checked}. Did not look into 1 file or object."),
        count => format!("{checked}. Did not look into {} files or objects.", number(count as u64)),
    }
}

pub(crate) fn all(report: &Report<Review>) -> Vec<Block> {
    let review = report.answer();
    let by_rule = alike(&review.findings, |finding| finding.rule);
    let mut blocks = vec![Block::sentence(report.sentences().join(" "))];
    if review.findings.len() > FEW_FINDINGS {
        blocks.push(Block::Table(tables::rules(&by_rule)));
    }
    blocks.extend(by_rule.iter().map(|findings| of_rule(findings)));
    let changes = alike(&review.changes, |change| (&change.fix, &change.leaves));
    blocks.extend(changes.iter().map(|changes| of_change(changes)));
    blocks.push(not_looked_into(&review.skipped));
    blocks.extend([tables::containers(review), tables::jobs(review)].map(Block::Table));
    blocks
}

/// Items with the same key together, in the order in which each key first comes.
pub(crate) fn alike<'i, T, K: Eq + Hash>(
    items: impl IntoIterator<Item = &'i T>,
    key: impl Fn(&'i T) -> K,
) -> Vec<Vec<&'i T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

fn of_rule(findings: &[&Finding]) -> Block {
    let first = findings[0];
    let of_message = |same: &Vec<&Finding>| Block::List {
        lead: same[0].message.clone(),
        items: same.iter().map(|finding| finding.place()).collect(),
    };
    let by_message = alike(findings.iter().copied(), |finding| &finding.message);
    let mut blocks: Vec<_> = by_message.iter().map(of_message).collect();
    let lead = match findings {
        [_] => first.command_lead().to_owned(),
        _ => first.command_lead().replace("see it", "see the first"),
    };
    blocks.push(Block::Code { lead, text: first.command.clone() });
    Block::Section { heading: format!("{}: {}", first.severity, first.rule), blocks }
}

fn of_change(changes: &[&Change]) -> Block {
    let first = changes[0];
    let text = first.fix.clone();
    let (heading, mut blocks) = match changes {
        [only] => {
            let lead = format!("Merge this into {}:", only.fix_in);
            let heading = format!("fix: {}:{}: {}", only.file, only.line, only.label);
            (heading, vec![Block::Code { lead, text }])
        }
        _ => {
            let place =
                |it: &&Change| format!("{}:{}: {}, {}", it.file, it.line, it.label, it.fix_in);
            let code = Block::Code { lead: "Merge this:".to_owned(), text };
            let items = changes.iter().map(place).collect();
            let places = Block::List { lead: "Into each of these:".to_owned(), items };
            (format!("fix: {}", counted(changes.len() as u64, "workload")), vec![code, places])
        }
    };
    let left: Vec<_> = first.leaves.iter().map(|rule| rule.name()).collect();
    if !left.is_empty() {
        blocks.push(Block::sentence(format!(
            "That leaves {}, which no number cures.",
            left.join(" and ")
        )));
    }
    Block::Section { heading, blocks }
}

fn not_looked_into(skipped: &[Skipped]) -> Block {
    let groups = alike(skipped.iter().filter(|it| !it.is_a_finding), |skipped| &skipped.reason);
    let mut items: Vec<_> = groups.iter().take(MOST_SKIPPED).map(|it| skipped_line(it)).collect();
    let more: usize = groups.iter().skip(MOST_SKIPPED).map(Vec::len).sum();
    items.extend((more > 0).then(|| format!("and {more} more, which -o json lists")));
    Block::List { lead: "Not looked into:".to_owned(), items }
}

/// Things that were skipped for the same reason.
pub(crate) fn skipped_line(same: &[&Skipped]) -> String {
    let Skipped { file, line, reason, .. } = same[0];
    match same.len() - 1 {
        0 => format!("{file}: line {line}: {reason}"),
        more => format!("{file}: line {line}, and {} more: {reason}", number(more as u64)),
    }
}
