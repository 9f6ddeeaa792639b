//! A pod's conditions (pkg/kubelet/status/generate.go).

use crate::{Phase, PodStatus, Scenario};

/// One of a pod's conditions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Condition {
    /// Its type, such as `Ready`.
    pub kind: &'static str,
    /// Whether it is True.
    pub holds: bool,
    /// Its reason, where the kubelet gives one.
    pub reason: Option<&'static str>,
}

impl PodStatus {
    /// The conditions, in the order in which `kubectl describe` lists them.
    pub fn conditions(&self, scenario: &Scenario) -> Vec<Condition> {
        let condition = |kind, holds, reason| Condition { kind, holds, reason };
        let initialized = match self.computed_phase {
            Phase::Succeeded => Some("PodCompleted"),
            _ => (!self.initialized).then_some("ContainersNotInitialized"),
        };
        let unready = match self.computed_phase {
            Phase::Succeeded => Some("PodCompleted"),
            Phase::Failed => Some("PodFailed"),
            _ => (!self.containers_ready).then_some("ContainersNotReady"),
        };
        let explained = !self.has_sandbox && scenario.version_rules.explains_missing_sandbox;
        let no_sandbox = explained.then_some("PodSandboxNotReady");
        let sandbox = condition("PodReadyToStartContainers", self.has_sandbox, no_sandbox);
        let rest = [
            condition("Initialized", self.initialized, initialized),
            condition("Ready", self.ready, unready),
            condition("ContainersReady", self.containers_ready, unready),
            condition("PodScheduled", true, None),
        ];
        let evicted = self.evicted && scenario.version.has_pod_failure_policy();
        let disruption = condition("DisruptionTarget", true, Some("DeletionByTaintManager"));
        let why_restarting = match self.computed_phase {
            Phase::Succeeded | Phase::Failed => unready,
            _ => self.all_restarting.then_some("RestartAllContainersStarted"),
        };
        let restarting = condition("AllContainersRestarting", self.all_restarting, why_restarting);
        let first =
            [evicted.then_some(disruption), scenario.version.reports_sandbox().then_some(sandbox)];
        let last = scenario.has_restart_all_rule.then_some(restarting);
        first.into_iter().flatten().chain(rest).chain(last).collect()
    }
}
