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
        let initialized = match self.phase {
            Phase::Succeeded => Some("PodCompleted"),
            _ => (!self.initialized).then_some("ContainersNotInitialized"),
        };
        let unready = match self.phase {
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
        scenario.version.reports_sandbox().then_some(sandbox).into_iter().chain(rest).collect()
    }
}
