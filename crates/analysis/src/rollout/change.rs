//! A change of strategy, as the fields of a manifest and as flags.

use std::fmt;

use crashloop_kernel::{Gate, Scenario, Span, Strategy, Workload};
use serde::Serialize;

use super::course::{RolloutOutcome, progress_deadline};
use super::forecast::RolloutForecast;
use crate::Spread;

/// A change of strategy, and what the rollout did when it was simulated with it.
///
/// It displays as `maxSurge: 2 and minReadySeconds: 30`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StrategyChange {
    /// The workload with the change.
    #[serde(skip)]
    pub workload: Workload,
    /// The fields that change.
    pub fields: Vec<ChangedField>,
    /// A feature gate that the cluster must turn on for it.
    pub needs_gate: Option<&'static str>,
    /// The flags that make the same change, if there are flags for all of it.
    pub flags: Option<String>,
    /// The commonest outcome with it.
    pub outcome: RolloutOutcome,
    /// When kubectl reports success with it.
    pub success_seconds: Option<Spread>,
    /// When the progress deadline passes with it.
    pub failure_seconds: Option<Spread>,
    /// The fewest pods that serve with it.
    pub fewest_ready: Spread,
}

/// A field of a workload, with its new value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ChangedField {
    /// Where it is under `spec`, such as `strategy.rollingUpdate.maxSurge`.
    pub path: String,
    /// Its value, as YAML.
    pub value: String,
    #[serde(skip)]
    flag: Option<String>,
}

impl StrategyChange {
    pub(super) fn between(before: &Scenario, after: &Scenario, forecast: &RolloutForecast) -> Self {
        let unchanged = fields(before);
        let mut fields = fields(after);
        fields.retain(|field| !unchanged.contains(field));
        let gate = Gate::MaxUnavailableStatefulSet;
        let is_on = |scenario: &Scenario| scenario.kubelet.gates.is_on(gate, scenario.version);
        let needs_gate = (is_on(after) && !is_on(before)).then(|| gate.name());
        let gate_flag = needs_gate.map(|gate| Some(format!("--feature-gates {gate}=true")));
        let flags = fields.iter().map(|field| field.flag.clone()).chain(gate_flag);
        Self {
            workload: after.workload.clone(),
            flags: flags.collect::<Option<Vec<_>>>().map(|flags| flags.join(" ")),
            fields,
            needs_gate,
            outcome: forecast.outcome,
            success_seconds: forecast.success_seconds,
            failure_seconds: forecast.failure_seconds,
            fewest_ready: forecast.fewest_ready,
        }
    }
}

impl ChangedField {
    /// The last part of its path, such as `maxSurge`.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    fn new(path: impl ToString, value: impl ToString, flag: Option<String>) -> Self {
        Self { path: path.to_string(), value: value.to_string(), flag }
    }

    fn seconds(path: &str, time: Span, flag: &str) -> Self {
        Self::new(path, time.as_secs(), Some(format!("--{flag} {time}")))
    }
}

/// Every field that advice may change.
fn fields(scenario: &Scenario) -> Vec<ChangedField> {
    let workload = &scenario.workload;
    let is_deployment = matches!(workload, Workload::Deployment(_));
    let parent = if is_deployment { "strategy" } else { "updateStrategy" };
    let mut fields = Vec::new();
    if let Workload::StatefulSet(set) = workload {
        let policy = if set.is_parallel { "Parallel" } else { "OrderedReady" };
        fields.push(ChangedField::new("podManagementPolicy", policy, None));
    }
    if let Some(strategy @ Strategy::RollingUpdate(update)) = workload.strategy() {
        fields.push(ChangedField::new(format!("{parent}.type"), strategy.name(), None));
        for (name, flag, count) in [
            ("maxSurge", "max-surge", update.max_surge),
            ("maxUnavailable", "max-unavailable", update.max_unavailable),
        ] {
            let path = format!("{parent}.rollingUpdate.{name}");
            fields.push(ChangedField::new(path, count, Some(format!("--{flag} {count}"))));
        }
    }
    fields.push(ChangedField::seconds("minReadySeconds", workload.min_ready(), "min-ready"));
    fields.extend(progress_deadline(scenario).map(|deadline| {
        ChangedField::seconds("progressDeadlineSeconds", deadline, "progress-deadline")
    }));
    fields
}

impl fmt::Display for StrategyChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields.iter().map(|field| format!("{}: {}", field.name(), field.value));
        let gate = self.needs_gate.map(|gate| format!("the feature gate {gate}"));
        f.write_str(&fields.chain(gate).collect::<Vec<_>>().join(" and "))
    }
}
