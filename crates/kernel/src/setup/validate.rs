//! What the API server refuses (pkg/apis/core/validation, and its twin for apps).

use super::problem::{MOST_RULE_CODES, MOST_RULES, first_problem};
use super::validate_workload::workload_problem;
use super::{Container, Probe, ProbeKind, RestartPolicy, RestartRule, Role, Setup};
use crate::{Distribution, DistributionError, Gate, KubeletError, Span, Version};

const MOST_CONTAINERS: usize = 200;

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
    for spec in [&setup.first_start, &setup.start_lag]
        .into_iter()
        .chain(&setup.broken_at)
        .chain(&setup.fixed_at)
    {
        spec.check()?;
    }
    if let Some(problem) = pod_problem(setup).or_else(|| workload_problem(setup)) {
        return Err(ScenarioError::Workload(problem));
    }
    for (index, container) in setup.containers.iter().enumerate() {
        check_container(container, &setup.containers[..index], setup)?;
    }
    Ok(())
}

fn check_policy(setup: &Setup) -> Result<(), ScenarioError> {
    let policy = setup.restart_policy;
    let allowed = match policy == RestartPolicy::Always {
        true if setup.workload.job().is_some() => "OnFailure or Never",
        false if setup.workload.keeps_pods_running() => "Always",
        _ => return Ok(()),
    };
    Err(ScenarioError::Policy { kind: setup.workload.kind(), policy, allowed })
}

fn pod_problem(setup: &Setup) -> Option<&'static str> {
    // No `..` here, so that a new field must be judged.
    let Setup {
        containers,
        grace,
        active_deadline,
        workload,
        first_start,
        start_lag,
        broken_at,
        fixed_at,
        // These are checked apart.
        restart_policy: _,
        version: _,
        kubelet: _,
        // Any value of these will do.
        unreachable_toleration: _,
        rules: _,
        deleted_at: _,
        node_lost_at: _,
        kubelet_restarted_at: _,
    } = setup;
    let is_app = |container: &Container| container.role == Role::App;
    let is_list = |at: &Option<Distribution>| matches!(at, Some(Distribution::List(_)));
    let outage = broken_at.as_ref().zip(fixed_at.as_ref());
    let keeps_pods_running = workload.keeps_pods_running();
    first_problem([
        (!containers.iter().any(is_app), "a pod needs at least one regular container"),
        (containers.len() > MOST_CONTAINERS, "the model takes at most 200 containers"),
        (!containers.is_sorted_by_key(is_app), "init containers must come first"),
        (
            first_start.longest().max(start_lag.longest()) == Span::FOREVER,
            "a start lag cannot be forever",
        ),
        (is_list(fixed_at), "a fix comes at one time, not a list"),
        (is_list(broken_at), "the cause begins at one time, not a list"),
        (
            outage.is_some_and(|(begins, ends)| ends.longest() <= begins.shortest()),
            "the fix must come after the cause begins",
        ),
        (*grace > Span::LONGEST, "the grace period cannot exceed 100 years"),
        (*active_deadline == Some(Span::ZERO), "a pod's activeDeadlineSeconds must be at least 1"),
        (
            active_deadline.is_some() && keeps_pods_running,
            "only a bare pod or a Job's pod may have activeDeadlineSeconds",
        ),
    ])
}

fn container_problem(container: &Container, setup: &Setup) -> Option<&'static str> {
    // No `..` here, so that a new field must be judged.
    let Container {
        role,
        restart_policy,
        restart_rules: rules,
        failure_rate,
        run_when_fixed,
        post_start,
        post_start_fails,
        pre_stop,
        // These are checked apart.
        name: _,
        startup: _,
        liveness: _,
        readiness: _,
        run: _,
        healthy_after: _,
        healthy_until: _,
        shutdown: _,
        // Any value of these will do.
        image: _,
        exit: _,
        probe_hangs: _,
        shutdown_exit: _,
        obstruction: _,
    } = container;
    let is_on = |gate| setup.kubelet.gates.is_on(gate, setup.version);
    let init = *role == Role::Init;
    let sidecar = *role == Role::Sidecar;
    let never_finishes = !init && container.policy(setup.restart_policy) == RestartPolicy::Always;
    first_problem([
        (
            init && container.probes().next().is_some(),
            "an init container may have a probe only with restartPolicy Always",
        ),
        (
            init && (*post_start_fails
                || post_start.longest().max(pre_stop.longest()) > Span::ZERO),
            "an init container may have a hook only with restartPolicy Always",
        ),
        (
            !rules.is_empty() && restart_policy.is_none() && !sidecar,
            "restartPolicyRules need a restartPolicy on the container",
        ),
        (
            !rules.is_empty() && sidecar && !is_on(Gate::RestartAllContainers),
            "a sidecar may have restartPolicyRules only with the feature gate RestartAllContainersOnContainerExits, which is on from Kubernetes 1.36",
        ),
        (rules.len() > MOST_RULES, "there may be at most 20 restartPolicyRules"),
        (
            rules.iter().any(|rule| rule.codes().len() > MOST_RULE_CODES),
            "a restart rule may list at most 255 exit codes",
        ),
        (!(0.0..=1.0).contains(failure_rate), "the failure rate must be from 0 to 1"),
        (
            run_when_fixed.is_some() && never_finishes,
            "it is always restarted, so a sound run stays up and has no run time",
        ),
        (post_start.longest() == Span::FOREVER, "a postStart hook must end"),
    ])
}

fn check_container(
    container: &Container,
    earlier: &[Container],
    setup: &Setup,
) -> Result<(), ScenarioError> {
    let name = || container.name.clone();
    container.times().try_for_each(Distribution::check)?;
    let repeated = earlier.iter().any(|other| other.name == container.name);
    let problem = repeated.then_some("two containers have this name");
    if let Some(problem) = problem.or_else(|| container_problem(container, setup)) {
        return Err(ScenarioError::Container { container: name(), problem });
    }

    let rules = &container.restart_rules;
    let sidecar = container.role == Role::Sidecar;
    let own_policy = !rules.is_empty() || (container.restart_policy.is_some() && !sidecar);
    for (gate, needed) in [
        (Gate::Sidecars, sidecar),
        (Gate::RestartRules, own_policy),
        (Gate::RestartAllContainers, rules.iter().any(RestartRule::restarts_all)),
    ] {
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
