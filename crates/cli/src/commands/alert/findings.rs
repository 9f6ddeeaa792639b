//! What each rule does in one scenario, in words and as a table.

use std::collections::HashSet;

use crashloop_analysis::alert::{self, Finding, Firing, NotChecked, Rule, Suggestion, Verdict};
use crashloop_kernel::Span;
use serde_json::{Value, json};

use super::figures::{self, Figures, how_many};
use super::{Question, Reply, note_reach};
use crate::case::Case;
use crate::error::Result;
use crate::output::words::{about, counted, percent, time_range};
use crate::output::{Answer, Layout, Table};

/// One rule, and what is known of it.
#[derive(Clone, Copy)]
struct Row<'a> {
    rule: &'a Rule,
    finding: std::result::Result<&'a Finding, &'a NotChecked>,
    suggestion: Option<&'a Suggestion>,
}

impl Row<'_> {
    fn figures(&self) -> Figures<'_> {
        Figures {
            name: &self.rule.name,
            run: None,
            firing: self.finding.map(|finding| &finding.firing),
            why: self.finding.ok().and_then(|finding| finding.why.as_deref()),
        }
    }
}

pub(super) fn ask(question: &Question, case: &Case) -> Result<Reply> {
    let Question { rules, monitoring, expectation, study, .. } = question;
    let findings = alert::check(&case.scenario, rules, monitoring, &study.sampling)?;
    let wants_advice = !expectation.as_ref().is_some_and(|expected| expected.wants_silence());
    let rows = rules.iter().zip(&findings).map(|(rule, finding)| Row {
        rule,
        finding: finding.as_ref(),
        suggestion: finding.iter().find_map(|one| one.suggestion.as_ref()).filter(|_| wants_advice),
    });
    let rows: Vec<_> = rows.collect();
    let (checked, unchecked): (Vec<Row>, Vec<Row>) =
        rows.iter().partition(|row| row.finding.is_ok());

    let percentile = study.sampling.percentile;
    let everything = table(&rows, percentile);
    let objects =
        rows.iter().enumerate().map(|(index, row)| object(row, everything.object(index).into()));
    let has_much = checked.len() > 1 || study.cases.len() > 1 || percentile.is_some();
    let mut answer = Answer {
        json: [("rules".to_owned(), objects.collect())].into_iter().collect(),
        sentences: checked
            .iter()
            .chain(&unchecked)
            .flat_map(|row| sentences(row, monitoring.until))
            .collect(),
        table: if question.is_for_people() { table(&checked, percentile) } else { everything },
        layout: if has_much { Layout::Stacked } else { Layout::Sentences },
        listing: listing(&checked),
        ..Answer::default()
    };

    let found = || rows.iter().filter_map(|row| Some((row.rule.name.as_str(), row.finding.ok()?)));
    for (name, _) in found().filter(|(_, finding)| finding.fires_when_healthy) {
        answer.remarks.warn(format!(
            "{name} fires for a healthy pod too. An alert fires for every series that its \
             expression returns, even one whose value is 0."
        ));
    }
    let reach = found().map(|(name, one)| (name, &one.assumed_scope[..], one.mixes_pods));
    note_reach(reach, &mut answer.remarks);

    let shortfalls = rows
        .iter()
        .filter_map(|row| expectation.as_ref()?.shortfall(&row.rule.name, row.figures().firing));
    Ok(Reply { answer, shortfalls: shortfalls.collect(), chart: None })
}

fn table(rows: &[Row], percentile: Option<f64>) -> Table {
    figures::table(&rows.iter().map(Row::figures).collect::<Vec<_>>(), false, percentile)
}

/// A rule's row of the table, with what does not fit in a cell.
fn object(row: &Row, mut object: Value) -> Value {
    let describe = |object: &mut Value, rule: &Rule| {
        object["expr"] = json!(rule.expr());
        object["for_seconds"] = json!(rule.hold.as_secs_f64());
        object["keep_firing_for_seconds"] = json!(rule.keep_firing_for.as_secs_f64());
    };
    describe(&mut object, row.rule);
    object["assumed_scope"] = json!(row.finding.ok().map(|finding| &finding.assumed_scope));
    object["suggestion"] =
        row.suggestion.map_or(Value::Null, |Suggestion { rule, change, firing, .. }| {
            let mut object = json!({ "name": rule.name, "change": change });
            describe(&mut object, rule);
            object["probability"] = json!(firing.probability);
            object["first_firing_seconds"] = json!(firing.first_seconds);
            object["firings"] = json!(firing.firings);
            object
        });
    object
}

/// The verdict, then indented what explains it.
fn sentences(row: &Row, until: Span) -> Vec<String> {
    let name = &row.rule.name;
    let Finding { firing, why, .. } = match row.finding {
        Ok(finding) => finding,
        Err(reason) => return vec![format!("{name} was not checked: {reason}.")],
    };
    let late = (firing.late_probability > 0.0).then(|| {
        let share = percent(firing.late_probability);
        format!("In {share} of pods it starts firing only after the pod has recovered.")
    });
    let advice = row.suggestion.map(|Suggestion { rule, change, firing, .. }| {
        let first = about(firing.first_seconds.map_or(0.0, |first| first.p50));
        let place =
            if rule.name == *name { "below".into() } else { format!("{} below", rule.name) };
        format!(
            "To catch this loop, {change} ({place}): that fires after about {first} and stays on."
        )
    });
    let details = [why.clone(), late, clearing(firing, until), advice].into_iter().flatten();
    let verdict = format!("{name} {}.", verdict(firing, until));
    [verdict].into_iter().chain(details.map(|detail| format!("  {detail}"))).collect()
}

fn verdict(firing: &Firing, until: Span) -> String {
    let Some(first) = firing.first_seconds else {
        let trials = counted(firing.trials.into(), "trial");
        return format!("does not fire within {until} in any of {trials}");
    };
    let when = format!("after about {} (90% of pods: {})", about(first.p50), time_range(&first));
    let some = |share: f64| match share {
        1.0 => String::new(),
        _ => format!(" in {} of pods", percent(share)),
    };
    let Firing { probability, flap_probability: flaps, lapse_probability: lapses, .. } = *firing;
    match firing.verdict {
        Verdict::Flaps => {
            let (share, count) = (some(flaps), how_many(firing));
            format!("flaps{share}: it fires {count} times in {until}, first {when}")
        }
        Verdict::Lapses => {
            format!("fires {when}, but{} clears while the pod is still failing", some(lapses))
        }
        Verdict::Sometimes => {
            let also = if flaps > 0.0 {
                format!(", and flaps in {}", percent(flaps))
            } else {
                String::new()
            };
            let (share, median, range) =
                (percent(probability), about(first.p50), time_range(&first));
            format!(
                "fires in only {share} of pods within {until}, after about {median} (90% of \
                 those: {range}){also}"
            )
        }
        _ if flaps > 0.0 => format!("fires{}, {when}, and flaps{}", some(probability), some(flaps)),
        _ => format!("fires once{}, {when}", some(probability)),
    }
}

fn clearing(firing: &Firing, until: Span) -> Option<String> {
    let clearing = firing.clearing?;
    let Some(after) = clearing.after_fix_seconds else {
        return Some(format!("The fix does not clear it: it is still firing at {until}."));
    };
    let rest = match 1.0 - clearing.probability {
        0.0 => String::new(),
        still => format!(", but {} are still firing at {until}", percent(still)),
    };
    let (median, range) = (about(after.p50), time_range(&after));
    Some(format!("It clears about {median} after the fix (90% of pods: {range}){rest}."))
}

/// The suggested rules, ready to paste.
fn listing(rows: &[Row]) -> Option<String> {
    let suggestions: Vec<_> = rows.iter().filter_map(|row| row.suggestion).collect();
    let trials = counted(suggestions.first()?.firing.trials.into(), "trial");
    let mut seen = HashSet::new();
    let rules = suggestions.iter().map(|suggestion| suggestion.rule.to_string());
    let rules: String = rules.filter(|rule| seen.insert(rule.clone())).collect();
    Some(format!("# Checked against the same {trials}:\n{rules}"))
}
