//! The figures of an answer, and their JSON.

use crashloop_analysis::Spread;
use crashloop_analysis::output::Table;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::diagnose::{Purpose, Suggestion};
use crate::expect::Judgement;
use crate::finding::Finding;
use crate::rules::Rule;
use crate::simulate::{Alternative, Caveats, Checked, Conduct};
use crate::sweep::RuleSweep;

/// The figures of an [`Alert`](crate::Alert).
#[derive(Clone, Debug, Serialize)]
pub struct AlertAnswer {
    pub(crate) rules: Vec<RuleFields>,
    pub(crate) until_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) expectation: Option<Judgement>,
    #[serde(skip)]
    pub(crate) found: Found,
}

#[derive(Clone, Debug)]
pub(crate) enum Found {
    /// With the table and the suggested rules that people see.
    Findings {
        findings: Vec<Checked<Finding>>,
        table: Table,
        listing: Option<String>,
    },
    Sweeps(Vec<Checked<RuleSweep>>),
}

impl AlertAnswer {
    /// What each rule does, in order. A sweep has none.
    pub fn findings(&self) -> &[Checked<Finding>] {
        match &self.found {
            Found::Findings { findings, .. } => findings,
            Found::Sweeps(_) => &[],
        }
    }

    /// What each rule does at each run time, in order. Only a sweep has any.
    pub fn sweeps(&self) -> &[Checked<RuleSweep>] {
        match &self.found {
            Found::Findings { .. } => &[],
            Found::Sweeps(sweeps) => sweeps,
        }
    }

    /// How the rules fall short of the expectation. There are none if it is met, or if none was set.
    pub fn failures(&self) -> &[String] {
        self.expectation.as_ref().map_or(&[], |outcome| &outcome.failures)
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum RuleFields {
    Single(Box<SingleFields>),
    Swept(SweptFields),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SingleFields {
    /// Its row of the CSV.
    #[serde(flatten)]
    figures: Map<String, Value>,
    #[serde(flatten)]
    rule: Definition,
    suggestion: Option<SuggestionFields>,
    #[serde(flatten)]
    caveats: CaveatFields,
    pub meant_for: Option<&'static str>,
    first_firing_seconds_if_up_before: Option<Spread>,
    other_readings: Vec<ReadingFields>,
}

impl SingleFields {
    pub(crate) fn of(figures: Map<String, Value>, rule: &Rule, finding: Option<&Finding>) -> Self {
        let others = finding.iter().flat_map(|finding| &finding.alternatives);
        Self {
            suggestion: finding.and_then(|one| one.suggestion.as_ref()).map(SuggestionFields::of),
            meant_for: finding.and_then(|finding| finding.meant_for).map(Purpose::name),
            first_firing_seconds_if_up_before: finding
                .and_then(|one| one.first_seconds_if_up_before),
            other_readings: others.filter(|other| other.differs).map(ReadingFields::of).collect(),
            ..Self::with_caveats(figures, rule, finding.map(|finding| &finding.caveats))
        }
    }

    pub(crate) fn with_caveats(
        figures: Map<String, Value>,
        rule: &Rule,
        caveats: Option<&Caveats>,
    ) -> Self {
        Self {
            figures,
            rule: Definition::of(rule),
            suggestion: None,
            caveats: CaveatFields::of(caveats),
            meant_for: None,
            first_firing_seconds_if_up_before: None,
            other_readings: Vec::new(),
        }
    }
}

/// What a rule does in a reading in which it does something else.
#[derive(Clone, Debug, Serialize)]
struct ReadingFields {
    condition: String,
    verdict: String,
    probability: Option<f64>,
    first_firing_seconds: Option<Spread>,
}

impl ReadingFields {
    fn of(Alternative { condition, found, .. }: &Alternative<Conduct>) -> Self {
        let firing = found.as_ref().ok().map(|conduct| &conduct.firing);
        Self {
            condition: condition.clone(),
            verdict: firing.map_or("not-checked".into(), |firing| firing.verdict.to_string()),
            probability: firing.map(|firing| firing.probability),
            first_firing_seconds: firing.and_then(|firing| firing.first_seconds),
        }
    }
}

/// All are null for a rule that was not checked.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CaveatFields {
    assumed_scope: Option<Vec<String>>,
    fires_when_healthy: Option<bool>,
    unknown_labels: Option<Vec<String>>,
    replicas: Option<u32>,
}

impl CaveatFields {
    pub(crate) fn of(caveats: Option<&Caveats>) -> Self {
        Self {
            assumed_scope: caveats.map(|caveats| caveats.assumed_scope.clone()),
            fires_when_healthy: caveats.map(Caveats::fires_when_healthy),
            unknown_labels: caveats.map(|caveats| caveats.unknown_labels.clone()),
            replicas: caveats.map(|caveats| caveats.replicas),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Definition {
    expr: String,
    for_seconds: f64,
    keep_firing_for_seconds: f64,
}

impl Definition {
    fn of(rule: &Rule) -> Self {
        Self {
            expr: rule.expr().to_owned(),
            for_seconds: rule.hold.as_secs_f64(),
            keep_firing_for_seconds: rule.keep_firing_for.as_secs_f64(),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SuggestionFields {
    name: String,
    change: String,
    #[serde(flatten)]
    rule: Definition,
    probability: f64,
    first_firing_seconds: Option<Spread>,
    firings: Spread,
}

impl SuggestionFields {
    pub(crate) fn of(Suggestion { rule, change, firing, .. }: &Suggestion) -> Self {
        Self {
            name: rule.name.clone(),
            change: change.clone(),
            rule: Definition::of(rule),
            probability: firing.probability,
            first_firing_seconds: firing.first_seconds,
            firings: firing.firings,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SweptFields {
    pub name: String,
    pub not_checked: Option<String>,
    pub bands: Option<Vec<Band>>,
    pub runs: Option<Table>,
    #[serde(flatten)]
    pub caveats: CaveatFields,
}

/// Neighbouring run times that share a verdict.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Band {
    pub from_seconds: f64,
    pub to_seconds: f64,
    pub verdict: String,
}
