//! What would page, and what would be missed.

use std::collections::BTreeMap;

use crashloop_analysis::output::words::{counted, percent, some_of};
use crashloop_analysis::output::{Block, Cell, Table};
use crashloop_analysis::{Report, Sampling, Spread};
use crashloop_kernel::Span;
use serde::Serialize;

use super::figures::{self, Figures, Rows};
use super::{remarks, sentences};
use crate::answer::{SingleFields, SuggestionFields};
use crate::diagnose::Purpose;
use crate::metrics::Controller;
use crate::monitoring::Monitoring;
use crate::rules::Rule;
use crate::simulate::{Checked, Verdict};
use crate::survey::failures::{Beginning, REPLICAS, Site};
use crate::survey::{Attempt, Coverage, RuleSurvey};

/// A list shows no more rules than this.
const MOST_LISTED: usize = 15;
/// A cell of the table quotes no more characters of a rule's matchers than this.
const LONGEST_SCOPE: usize = 32;

/// The figures of [`Alert::survey`](crate::Alert::survey).
#[derive(Clone, Debug, Serialize)]
pub struct SurveyAnswer {
    /// What the rules make of each failure.
    pub failures: Vec<FailureAnswer>,
    rules: Vec<SurveyedFields>,
    pub(crate) until_seconds: f64,
    #[serde(skip)]
    blocks: Vec<Block>,
}

/// What the rules make of one failure.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FailureAnswer {
    /// Its name, such as `slow leak`.
    pub name: &'static str,
    /// What happens in it.
    pub description: &'static str,
    /// Whether some rule fires in time for its usual kind of workload, in 95% of trials or more.
    pub caught: bool,
    /// The rule to count on first, if any fires.
    pub first_rule: Option<String>,
    /// The share of trials in which that rule fires.
    pub probability: Option<f64>,
    /// When it first does, from the start of the failure.
    pub first_firing_seconds: Option<Spread>,
    /// All the rules that fire for it in some trial, and not in good health.
    pub rules: Vec<String>,
    suggestion: Option<SuggestionFields>,
}

#[derive(Clone, Debug, Serialize)]
struct SurveyedFields {
    /// Its figures for its own `failure`.
    #[serde(flatten)]
    own: SingleFields,
    /// Its verdict for each failure that it was tried on.
    verdicts: Option<BTreeMap<&'static str, String>>,
}

type Row<'a> = (&'a Rule, &'a Checked<RuleSurvey>);

pub(crate) fn report(
    rules: &[Rule],
    surveys: &[Checked<RuleSurvey>],
    coverage: &[Coverage],
    (site, monitoring): (&Site, &Monitoring),
    sampling: &Sampling,
) -> Report<SurveyAnswer> {
    let rows: Vec<Row> = rules.iter().zip(surveys).collect();
    let checked: Vec<_> =
        rows.iter().filter_map(|(rule, one)| Some((&*rule.name, one.as_ref().ok()?))).collect();
    let unchecked: Vec<_> =
        rows.iter().filter_map(|(rule, one)| Some((&*rule.name, one.as_ref().err()?))).collect();
    let verdict = verdict(coverage, rules, checked.len(), monitoring.until);
    let advice = coverage.iter().filter_map(|one| {
        let goal = format!("To catch a {}", one.failure.name);
        Some(sentences::advice(&goal, None, one.suggestion.as_ref()?))
    });
    let advice: Vec<_> = advice.collect();
    let assumed = format!(
        "Kubernetes {}; each rule meets the kind of workload that it reads, with {REPLICAS} pods that \
         all fail, or a CronJob that is due every 5m; the workload is one that the rule's matchers \
         pick; {}",
        site.version,
        remarks::watching(rules, monitoring)
    );
    let listing = sentences::listing(coverage.iter().filter_map(|one| one.suggestion.as_ref()));
    let mut blocks = vec![Block::Table(table(coverage, rules)), Block::Sentences(verdict.clone())];
    blocks.extend(faults(&checked));
    blocks.extend([
        Block::Sentences(asides(&checked).chain(sentences::not_checked(&unchecked)).collect()),
        Block::Sentences(advice.clone()),
        sentences::assumed(Some(&assumed)),
        Block::Listing(listing.unwrap_or_default()),
    ]);

    let attempts = || checked.iter().filter_map(|&(name, one)| Some((name, one.attempts.first()?)));
    let warnings =
        remarks::counted_otherwise(attempts().map(|(name, one)| (name, &one.conduct.caveats)));
    let answer = SurveyAnswer {
        failures: coverage.iter().map(|one| FailureAnswer::of(one, rules)).collect(),
        rules: rows.iter().map(|row| SurveyedFields::of(row, sampling.percentile)).collect(),
        until_seconds: monitoring.until.as_secs_f64(),
        blocks,
    };
    Report::new(answer)
        .with_assumed(assumed)
        .with_sentences(verdict.into_iter().chain(advice))
        .with_csv(every_attempt(&rows, sampling.percentile))
        .with_remarks(&warnings)
        .with_blocks(|report| report.answer().blocks.clone())
}

fn table(coverage: &[Coverage], rules: &[Rule]) -> Table {
    fn first(row: &Coverage) -> Option<&Attempt> {
        row.rules.first().map(|(_, attempt)| attempt)
    }
    Table::of(coverage)
        .column("", "FAILURE", |row| Cell::text(row.failure.name))
        .column("", "FIRST RULE TO FIRE", |row| {
            Cell::text(row.rules.first().map_or("none", |&(index, _)| &rules[index].name))
        })
        .column("", "AFTER", |row| Some(Cell::About(first(row)?.conduct.firing.first_seconds?.p50)))
        .column("", "OTHER RULES", |row| {
            let others = row.rules.iter().skip(1).filter(|(_, other)| other.catches()).count();
            (others > 0).then_some(Cell::Count(others as u64))
        })
        .column("", "BUT", |row| reservation(first(row)?).map(Cell::Text))
        .done()
}

/// What to know before counting on a rule.
fn reservation(attempt: &Attempt) -> Option<String> {
    let firing = &attempt.conduct.firing;
    let scope = remarks::scope(&attempt.conduct.caveats).cloned().collect::<Vec<_>>().join(", ");
    let scope = match scope.char_indices().nth(LONGEST_SCOPE) {
        Some((end, _)) => format!("{}...", &scope[..end]),
        None => scope,
    };
    let clauses = [
        match firing.verdict {
            Verdict::Sometimes => {
                Some(format!("only in {} of trials", percent(firing.probability)))
            }
            Verdict::Flaps => Some("it flaps".to_owned()),
            Verdict::Lapses => Some("it clears too soon".to_owned()),
            Verdict::Fires | Verdict::Silent => None,
        },
        (!attempt.is_on_usual_kind()).then(|| format!("only for a {}", attempt.controller.kind())),
        attempt.only_if.as_ref().map(|_| "see below".to_owned()),
        (!scope.is_empty()).then(|| format!("only for {scope}")),
    ];
    clauses.into_iter().flatten().reduce(|all, clause| format!("{all}; {clause}"))
}

fn verdict(coverage: &[Coverage], rules: &[Rule], checked: usize, until: Span) -> Vec<String> {
    let missed = coverage.iter().filter(|one| !one.is_caught);
    let missed: Vec<_> = missed.map(|one| one.failure).collect();
    let all = coverage.len();
    let who = match (checked, rules.len()) {
        (0, _) => return vec!["No rule could be checked, so nothing is known to fire.".to_owned()],
        (1, 1) => "The rule catches".to_owned(),
        (checked, given) if checked == given => format!("The {checked} rules catch"),
        (1, given) => format!("1 of the {given} rules was checked. It catches"),
        (checked, given) => format!("{checked} of the {given} rules were checked. They catch"),
    };
    let mut lines = vec![match missed.len() {
        0 => format!("{who} all {all} failures within {until}."),
        count => format!("{who} {} of these {all} failures within {until}.", all - count),
    }];
    lines.extend(missed.iter().map(|one| format!("  Missed: a {} ({}).", one.name, one.story)));
    for (index, first) in coverage.iter().filter_map(|one| one.rules.first()) {
        let line = first
            .only_if
            .as_ref()
            .map(|only_if| format!("{} fires only if {only_if}.", rules[*index].name));
        lines.extend(line.filter(|line| !lines.contains(line)));
    }
    lines
}

/// The rules that flap, that fire in good health, and that fire for nothing.
fn faults(checked: &[(&str, &RuleSurvey)]) -> [Block; 3] {
    let list = |lead: &str, item: fn(&RuleSurvey) -> Option<String>| {
        let items = checked.iter().filter_map(|(name, one)| Some(format!("{name}{}", item(one)?)));
        let mut items: Vec<_> = items.collect();
        if items.len() > MOST_LISTED {
            let more = items.split_off(MOST_LISTED - 1).len();
            items.push(format!("{more} more, which -o json and -o csv list"));
        }
        Block::List { lead: lead.to_owned(), items }
    };
    [
        list("These flap:", flapping),
        list("These fire in good health:", in_good_health),
        list("These fire for none of the failures:", |survey| {
            let (failure, finding) = survey.miss.as_ref()?;
            Some(format!(", on a {}: {}", failure.name, finding.why.as_deref().unwrap_or_default()))
        }),
    ]
}

fn flapping(survey: &RuleSurvey) -> Option<String> {
    let flaps = |one: &&Attempt| one.notices() && one.conduct.firing.verdict == Verdict::Flaps;
    let each = survey.attempts.iter().filter(flaps).map(|one| {
        format!("{} times for a {}", one.conduct.firing.firings.p50.max(2.0), one.failure.name)
    });
    each.reduce(|all, one| format!("{all}, {one}")).map(|each| format!(" fires about {each}."))
}

fn in_good_health(survey: &RuleSurvey) -> Option<String> {
    let attempt = survey.attempts.iter().find(|one| one.conduct.caveats.fires_when_healthy())?;
    let kind = attempt.controller.kind();
    let when = match (attempt.controller, attempt.failure.beginning) {
        (Controller::Job, _) => "for a Job that succeeds".to_owned(),
        (Controller::CronJob, _) => "for a CronJob that succeeds every 5m".to_owned(),
        (_, Beginning::Breaks) => format!("for a {kind} with {REPLICAS} healthy pods"),
        (_, Beginning::Install) => format!("while a new {kind} starts"),
        (_, Beginning::Rollout) => format!("while a {kind} rolls out"),
    };
    Some(format!(" fires {when}."))
}

/// The rules that are for none of the common failures.
fn asides(checked: &[(&str, &RuleSurvey)]) -> impl Iterator<Item = String> {
    let named = |holds: fn(&RuleSurvey) -> bool, deed: &str| {
        let names =
            checked.iter().filter(|(_, one)| holds(one)).map(|(name, _)| (*name).to_owned());
        let names: Vec<_> = names.collect();
        let count = counted(names.len() as u64, "rule");
        (!names.is_empty()).then(|| format!("{deed} ({count}): {}.", some_of(names.into_iter())))
    };
    let rarer = named(
        |one| one.own_attempt().is_some_and(|own| own.notices() && !own.failure.is_common()),
        "Firing only for a rarer failure, such as a missing Secret",
    );
    let larger = named(
        |one| one.own_attempt().is_some_and(|own| own.is_stretched),
        "Firing only after a longer time, or with more pods",
    );
    let unknown = named(
        |one| one.is_silent() && one.miss.is_none(),
        "Silent, and meant for a trouble that is not simulated, such as an eviction",
    );
    rarer.into_iter().chain(larger).chain(unknown)
}

fn figures<'a>(name: &'a str, attempt: &'a Attempt, survey: &'a RuleSurvey) -> Figures<'a> {
    let miss = survey.miss.as_ref().filter(|(failure, _)| *failure == attempt.failure);
    Figures {
        failure: Some((attempt.failure.name, attempt.controller.kind())),
        why: miss.and_then(|(_, finding)| finding.why.as_deref()),
        ..Figures::new(name, Ok((&attempt.conduct.firing, &attempt.conduct.caveats)))
    }
}

/// For programs: a row for each rule and failure, and one for a rule that was not checked.
fn every_attempt(rows: &[Row], percentile: Option<f64>) -> Table {
    let mut all = Vec::new();
    for &(rule, survey) in rows {
        match survey {
            Ok(survey) => {
                all.extend(survey.attempts.iter().map(|one| figures(&rule.name, one, survey)))
            }
            Err(reason) => all.push(Figures::new(&rule.name, Err(reason))),
        }
    }
    figures::table(&all, Rows::Failures, percentile)
}

impl FailureAnswer {
    fn of(coverage: &Coverage, rules: &[Rule]) -> Self {
        let names: Vec<_> = coverage.rules.iter().map(|&(n, _)| rules[n].name.clone()).collect();
        let firing = coverage.rules.first().map(|(_, first)| &first.conduct.firing);
        Self {
            name: coverage.failure.name,
            description: coverage.failure.story,
            caught: coverage.is_caught,
            first_rule: names.first().cloned(),
            probability: firing.map(|firing| firing.probability),
            first_firing_seconds: firing.and_then(|firing| firing.first_seconds),
            rules: names,
            suggestion: coverage.suggestion.as_ref().map(SuggestionFields::of),
        }
    }
}

impl SurveyedFields {
    fn of(&(rule, survey): &Row, percentile: Option<f64>) -> Self {
        let own = survey.as_ref().ok().and_then(RuleSurvey::own_attempt);
        let row = match survey {
            Ok(survey) => own.map(|own| figures(&rule.name, own, survey)),
            Err(reason) => Some(Figures::new(&rule.name, Err(reason))),
        };
        let table = figures::table(row.as_slice(), Rows::Failures, percentile);
        let row = if table.is_empty() { Default::default() } else { table.object(0) };
        let mut fields = SingleFields::with_caveats(row, rule, own.map(|own| &own.conduct.caveats));
        let is_for_others = survey.as_ref().is_ok_and(|one| one.is_silent() && one.miss.is_none());
        fields.meant_for = is_for_others.then(|| Purpose::OtherFailure.name());
        let verdicts = survey.as_ref().ok().map(|survey| {
            let each = survey.attempts.iter();
            each.map(|one| (one.failure.name, one.conduct.firing.verdict.to_string())).collect()
        });
        Self { own: fields, verdicts }
    }
}
