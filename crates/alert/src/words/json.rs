//! The figures of an answer, and their JSON.

use crashloop_analysis::Spread;
use crashloop_analysis::output::Table;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::expect::Outcome;
use crate::simulate::{Caveats, Finding, NotChecked, Rule, Suggestion, Sweep};

/// The figures of an [`Alert`](crate::Alert).
#[derive(Clone, Debug, Serialize)]
pub struct AlertAnswer {
    pub(crate) rules: Vec<RuleFields>,
    pub(crate) until_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) expectation: Option<Outcome>,
    #[serde(skip)]
    pub(crate) found: Found,
}

#[derive(Clone, Debug)]
pub(crate) enum Found {
    Findings(Vec<Result<Finding, NotChecked>>),
    Sweep(Sweep),
}

impl AlertAnswer {
    /// What each rule does, in order. A sweep has none.
    pub fn findings(&self) -> &[Result<Finding, NotChecked>] {
        match &self.found {
            Found::Findings(findings) => findings,
            Found::Sweep(_) => &[],
        }
    }

    /// What each rule does at each run time, if that was asked.
    pub fn sweep(&self) -> Option<&Sweep> {
        match &self.found {
            Found::Findings(_) => None,
            Found::Sweep(sweep) => Some(sweep),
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
    pub figures: Map<String, Value>,
    #[serde(flatten)]
    pub rule: Definition,
    pub assumed_scope: Option<Vec<String>>,
    pub suggestion: Option<SuggestionFields>,
    #[serde(flatten)]
    pub caveats: CaveatFields,
    pub meant_for: Option<&'static str>,
    pub first_firing_seconds_if_up_before: Option<Spread>,
}

/// All are null for a rule that was not checked.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct CaveatFields {
    fires_when_healthy: Option<bool>,
    unknown_labels: Option<Vec<String>>,
    replicas: Option<u32>,
}

impl CaveatFields {
    pub(crate) fn of(caveats: Option<&Caveats>) -> Self {
        Self {
            fires_when_healthy: caveats.map(Caveats::fires_when_healthy),
            unknown_labels: caveats.map(|caveats| caveats.unknown_labels.clone()),
            replicas: caveats.map(|caveats| caveats.replicas),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Definition {
    expr: String,
    for_seconds: f64,
    keep_firing_for_seconds: f64,
}

impl Definition {
    pub(crate) fn of(rule: &Rule) -> Self {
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
    pub assumed_scope: Option<Vec<String>>,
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
