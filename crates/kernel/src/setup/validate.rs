//! What the API server refuses (pkg/apis/core/validation, and its twins for apps and batch).

use super::{Container, Job, Probe, ProbeKind, RestartPolicy, Role, Setup, Workload};
use crate::{Distribution, DistributionError, Gate, KubeletError, Span, Version};

const MOST_CONTAINERS: usize = 200;
const MOST_RULES: usize = 20;
const MOST_RULE_CODES: usize = 255;

/// Why a [`Setup`] cannot be simulated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScenarioError {
    /// The kubelet would not start.
    #[error(transparent)]
    Kubelet(#[from] KubeletError),
    /// A time is not valid.
    #[error(transparent)]
    Spec(#[from] DistributionError),
    /// The workload's kind does not allow the restart policy.
    #[error("a {kind} cannot have restartPolicy {policy}; Kubernetes allows only {allowed}")]
    Policy {
        /// The workload's kind.
        kind: &'static str,
        /// The pod's policy.
        policy: RestartPolicy,
        /// The policies that it may have.
        allowed: &'static str,
    },
    /// The pod or its controller is not valid.
    #[error("{0}")]
    Workload(&'static str),
    /// A container is not valid.
    #[error("container {container:?}: {problem}")]
    Container {
        /// Its name.
        container: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// A probe is not valid.
    #[error("container {container:?}: {kind}Probe: {problem}")]
    Probe {
        /// The container's name.
        container: String,
        /// Which probe.
        kind: ProbeKind,
        /// What is wrong.
        problem: &'static str,
    },
    /// A container uses a field whose gate is off or absent.
    #[error(
        "container {container:?}: its restartPolicy needs the feature gate {gate}, which is {state} in Kubernetes {version}; {fix}",
        state = if gate.since() <= *version { "off" } else { "absent" },
        fix = if gate.since() <= *version { "turn it on".to_owned() } else { format!("it came in {}", gate.since()) }
    )]
    Gated {
        /// The container's name.
        container: String,
        /// The gate that it needs.
        gate: Gate,
        /// The cluster's version.
        version: Version,
    },
}

pub(crate) fn check(setup: &Setup) -> Result<(), ScenarioError> {
    check_policy(setup)?;
    for spec in [&setup.first_start, &setup.start_lag].into_iter().chain(&setup.fixed_at) {
        spec.check()?;
    }
    if let Some(problem) = pod_problem(setup).or_else(|| controller_problem(&setup.workload)) {
        return Err(ScenarioError::Workload(problem));
    }
    for (index, container) in setup.containers.iter().enumerate() {
        check_container(container, &setup.containers[..index], setup)?;
    }
    Ok(())
}

fn check_policy(setup: &Setup) -> Result<(), ScenarioError> {
    let policy = setup.restart_policy;
    let allowed = match (&setup.workload, policy == RestartPolicy::Always) {
        (Workload::Pod, _) | (Workload::Job(_), false) => return Ok(()),
        (Workload::Job(_), true) => "OnFailure or Never",
        (_, true) => return Ok(()),
        (_, false) => "Always",
    };
    Err(ScenarioError::Policy { kind: setup.workload.kind(), policy, allowed })
}

fn pod_problem(setup: &Setup) -> Option<&'static str> {
    let is_app = |container: &Container| container.role == Role::App;
    first_problem([
        (!setup.containers.iter().any(is_app), "a pod needs at least one regular container"),
        (setup.containers.len() > MOST_CONTAINERS, "the model takes at most 200 containers"),
        (!setup.containers.is_sorted_by_key(is_app), "init containers must come first"),
        (
            setup.first_start.longest().max(setup.start_lag.longest()) == Span::FOREVER,
            "a start lag cannot be forever",
        ),
        (
            matches!(setup.fixed_at, Some(Distribution::List(_))),
            "a fix comes at one time, not a list",
        ),
        (setup.grace > Span::LONGEST, "the grace period cannot exceed 100 years"),
    ])
}

fn controller_problem(workload: &Workload) -> Option<&'static str> {
    match workload {
        Workload::Job(job) => first_problem([
            (job.width() == 0, "a Job with parallelism or completions 0 runs no pod"),
            (job.width() > Job::MOST_PODS, "the model takes a parallelism of at most 1000"),
        ]),
        Workload::Deployment(deployment) => first_problem([(
            deployment.progress_deadline <= deployment.min_ready,
            "progressDeadlineSeconds must be greater than minReadySeconds",
        )]),
        _ => None,
    }
}

fn check_container(
    container: &Container,
    earlier: &[Container],
    setup: &Setup,
) -> Result<(), ScenarioError> {
    let name = || container.name.clone();
    container.specs().into_iter().try_for_each(Distribution::check)?;

    let rules = &container.restart_rules;
    let sidecar = container.role == Role::Sidecar;
    let problem = first_problem([
        (earlier.iter().any(|other| other.name == container.name), "two containers have this name"),
        (
            container.role == Role::Init && container.probes().next().is_some(),
            "an init container may have a probe only with restartPolicy Always",
        ),
        (
            !rules.is_empty() && container.restart_policy.is_none() && !sidecar,
            "restartPolicyRules need a restartPolicy on the container",
        ),
        (rules.len() > MOST_RULES, "there may be at most 20 restartPolicyRules"),
        (
            rules.iter().any(|rule| rule.codes().len() > MOST_RULE_CODES),
            "a restart rule may list at most 255 exit codes",
        ),
    ]);
    if let Some(problem) = problem {
        return Err(ScenarioError::Container { container: name(), problem });
    }

    let own_policy = !rules.is_empty() || (container.restart_policy.is_some() && !sidecar);
    for (gate, needed) in [(Gate::Sidecars, sidecar), (Gate::RestartRules, own_policy)] {
        if needed && !setup.kubelet.gates.is_on(gate, setup.version) {
            return Err(ScenarioError::Gated { container: name(), gate, version: setup.version });
        }
    }

    container.probes().try_for_each(|(kind, probe)| match probe_problem(kind, probe) {
        Some(problem) => Err(ScenarioError::Probe { container: name(), kind, problem }),
        None => Ok(()),
    })
}

fn probe_problem(kind: ProbeKind, probe: &Probe) -> Option<&'static str> {
    let times = [probe.initial_delay, probe.period, probe.timeout, probe.grace.unwrap_or_default()];
    let readiness = kind == ProbeKind::Readiness;
    first_problem([
        (times.iter().any(|&time| time > Span::LONGEST), "its times cannot exceed 100 years"),
        (times.iter().any(|time| time.as_millis() % 1000 != 0), "its times must be whole seconds"),
        (probe.period == Span::ZERO, "periodSeconds must be at least 1"),
        (probe.timeout == Span::ZERO, "timeoutSeconds must be at least 1"),
        (probe.failure_threshold == 0, "failureThreshold must be at least 1"),
        (probe.success_threshold == 0, "successThreshold must be at least 1"),
        (!readiness && probe.success_threshold != 1, "successThreshold must be 1"),
        (readiness && probe.grace.is_some(), "terminationGracePeriodSeconds must not be set"),
        (probe.grace == Some(Span::ZERO), "terminationGracePeriodSeconds must be greater than 0"),
    ])
}

fn first_problem<const N: usize>(checks: [(bool, &'static str); N]) -> Option<&'static str> {
    checks.into_iter().find_map(|(failed, problem)| failed.then_some(problem))
}
