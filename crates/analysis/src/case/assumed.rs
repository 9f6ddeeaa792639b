//! A scenario in one sentence.

use crashloop_kernel::{
    BackOffModel, Container, CreateFailure, Curve, Distribution, Exit, Job, PodReplacementPolicy,
    Probe, ProbeKind, Role, Scenario, Setup, Span,
};

use crate::output::words::{counted, percent};

/// Some facts about the cluster and the pod, about one container, or about what happens when.
pub(super) struct Clause {
    /// The container's name, in a pod with several.
    pub subject: Option<String>,
    pub facts: Vec<String>,
}

/// The clauses as a sentence without its full stop.
pub(super) fn sentence(clauses: &[Clause]) -> String {
    let clauses = clauses.iter().filter(|clause| !clause.facts.is_empty()).map(|clause| {
        let subject = clause.subject.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        subject + &clause.facts.join(", ")
    });
    clauses.collect::<Vec<_>>().join("; ")
}

/// What an answer takes for granted.
pub(super) fn clauses(scenario: &Scenario) -> Vec<Clause> {
    let general = |facts| Clause { subject: None, facts };
    let mut clauses = vec![general(pod(scenario))];
    if let [only] = &scenario.containers[..] {
        let mut facts = behaviour(only);
        if facts.is_empty() {
            facts.push("a container that stays up".to_owned());
            facts.extend(passing_probes(only));
        }
        clauses[0].facts.extend(facts.into_iter().chain(stopping(scenario, 0)));
    } else {
        let described = scenario.containers.iter().enumerate().map(|(index, container)| Clause {
            subject: Some(container.name.clone()),
            facts: [behaviour(container), stopping(scenario, index)].concat(),
        });
        clauses.extend(described.filter(|clause| !clause.facts.is_empty()));
        let rest = match clauses.len() - 1 {
            0 => Some("every container is healthy"),
            told if told < scenario.containers.len() => Some("the other containers are healthy"),
            _ => None,
        };
        clauses.push(general(rest.map(str::to_owned).into_iter().collect()));
    }
    clauses.push(general(timing(scenario)));
    clauses
}

/// `waits of 10s doubling to 5m`
pub fn waits(curve: Curve) -> String {
    match curve.first == curve.cap {
        true => format!("waits of {}", curve.cap),
        false => format!("waits of {} doubling to {}", curve.first, curve.cap),
    }
}

fn pod(scenario: &Scenario) -> Vec<String> {
    let kubelet_restarts = scenario.why_never_restarts(1).is_none();
    let mut facts = vec![
        Some(format!("Kubernetes {}", scenario.version)),
        kubelet_restarts.then(|| waits(scenario.curve())),
        (scenario.rules == BackOffModel::Docs)
            .then(|| "back-off as the docs describe it".to_owned()),
        scenario.kubelet.sync_frequency.map(|period| format!("a syncFrequency of {period}")),
        Some(format!("restartPolicy {}", scenario.restart_policy)),
        scenario.active_deadline.map(|deadline| format!("a pod deadline of {deadline}")),
    ];
    if let Some(job) = scenario.workload.job() {
        facts.extend(job_facts(job));
    }
    facts.into_iter().flatten().collect()
}

fn job_facts(job: &Job) -> [Option<String>; 8] {
    let rules = job.pod_failure_policy.len() as u64;
    [
        (job.backoff_limit != Job::NO_LIMIT || job.backoff_limit_per_index.is_none())
            .then(|| format!("backoffLimit {}", job.backoff_limit)),
        job.backoff_limit_per_index.map(|limit| format!("backoffLimitPerIndex {limit}")),
        job.max_failed_indexes.map(|most| format!("maxFailedIndexes {most}")),
        (rules > 0).then(|| format!("a podFailurePolicy of {}", counted(rules, "rule"))),
        (job.pod_replacement_policy == Some(PodReplacementPolicy::Failed))
            .then(|| "podReplacementPolicy Failed".to_owned()),
        job.active_deadline.map(|deadline| format!("an active deadline of {deadline}")),
        job.completions.filter(|&count| count > 1).map(|count| counted(count.into(), "completion")),
        (job.width() > 1).then(|| format!("{} at a time", counted(job.width().into(), "pod"))),
    ]
}

/// How a container differs from one that works.
fn behaviour(container: &Container) -> Vec<String> {
    let is_quiet_init = container.role == Role::Init
        && (&container.run, container.exit) == (&Distribution::ZERO, Exit::SUCCESS);
    let runs = match (container.obstruction, container.exit) {
        (Some(CreateFailure::Pull), _) => return vec!["an image that cannot be pulled".to_owned()],
        (Some(_), _) => return vec!["a configuration error".to_owned()],
        (None, Exit::StartError) => Some("a process that cannot be started".to_owned()),
        _ if is_quiet_init || container.run == Distribution::FOREVER => None,
        (None, Exit::OutOfMemory) => Some(format!("runs of {}, out of memory", container.run)),
        (None, exit) => Some(format!("runs of {}, exit code {}", container.run, exit.code())),
    };
    let rate = container.failure_rate;
    let own = [
        runs,
        (rate < 1.0).then(|| format!("{} of runs fail", percent(rate))),
        container.run_when_fixed.as_ref().map(|run| format!("a good run takes {run}")),
        container.restart_policy.map(|policy| format!("its own restartPolicy {policy}")),
        hook("postStart", &container.post_start),
        container.post_start_fails.then(|| "a postStart hook that fails".to_owned()),
    ];
    let mut facts: Vec<_> = own.into_iter().flatten().collect();
    let idle = container.probes().filter(|(_, probe)| probe.lacks_port);
    facts.extend(idle.map(|(kind, _)| format!("a {kind} probe that cannot run")));
    match failing_probes(container) {
        Some(failing) => {
            facts.extend(working_probes(container).map(|(kind, probe)| probe_text(kind, probe)));
            facts.push(failing);
        }
        None if facts.is_empty() => {}
        None => facts.extend(passing_probes(container)),
    }
    facts
}

/// How a container is stopped, if anything stops it.
fn stopping(scenario: &Scenario, index: usize) -> Vec<String> {
    if !scenario.may_stop(index) {
        return Vec::new();
    }
    let container = &scenario.containers[index];
    let grace = scenario.grace;
    let shutdown = match &container.shutdown {
        Distribution::Fixed(Span::ZERO) => {
            scenario.probe_may_kill(index).then(|| "an exit at once on SIGTERM".to_owned())
        }
        Distribution::Fixed(Span::FOREVER) => {
            Some(format!("SIGTERM ignored (grace period {grace})"))
        }
        takes => Some(format!("{takes} to shut down (grace period {grace})")),
    };
    hook("preStop", &container.pre_stop).into_iter().chain(shutdown).collect()
}

fn hook(name: &str, takes: &Distribution) -> Option<String> {
    (*takes != Distribution::ZERO).then(|| format!("a {name} hook of {takes}"))
}

fn working_probes(container: &Container) -> impl Iterator<Item = (ProbeKind, &Probe)> {
    container.probes().filter(|(_, probe)| !probe.lacks_port)
}

fn passing_probes(container: &Container) -> Option<String> {
    working_probes(container).next().map(|_| "probes that pass".to_owned())
}

fn failing_probes(container: &Container) -> Option<String> {
    working_probes(container).next()?;
    let fail = if container.probe_hangs { "hang" } else { "fail" };
    Some(match (&container.healthy_after, &container.healthy_until) {
        (Distribution::Fixed(Span::ZERO), Distribution::Fixed(Span::FOREVER)) => return None,
        (Distribution::Fixed(Span::FOREVER), _) => format!("probes that always {fail}"),
        (after, Distribution::Fixed(Span::FOREVER)) => {
            format!("probes that {fail} for the first {after} of a run")
        }
        (Distribution::Fixed(Span::ZERO), until) => {
            format!("probes that pass for the first {until} of a run and then {fail}")
        }
        (after, until) => {
            format!("probes that pass from {after} to {until} into a run and else {fail}")
        }
    })
}

fn probe_text(kind: ProbeKind, probe: &Probe) -> String {
    let pace = match probe.initial_delay {
        Span::ZERO => format!("every {}", probe.period),
        delay => format!("after {delay} and then every {}", probe.period),
    };
    let then = if kind == ProbeKind::Readiness { "not Ready" } else { "killed" };
    let failures = counted(probe.failure_threshold.into(), "failure");
    format!("a {kind} probe {pace} ({then} after {failures})")
}

fn timing(scenario: &Scenario) -> Vec<String> {
    let usual = Setup::new(Vec::new());
    let lag = |what, lag: &Distribution, usual: &Distribution| {
        (lag != usual).then(|| format!("{what} {lag}"))
    };
    let facts = [
        lag("a first start after", &scenario.first_start, &usual.first_start),
        lag("a start lag of", &scenario.start_lag, &usual.start_lag),
        scenario.broken_at.as_ref().map(|at| format!("the cause begins at {at}")),
        scenario.fixed_at.as_ref().map(|at| format!("the cause is fixed at {at}")),
        scenario.deleted_at.map(|at| format!("the pod is deleted at {at}")),
        scenario.node_lost_at.map(|at| format!("the node is lost at {at}")),
        scenario.kubelet_restarted_at.map(|at| format!("the kubelet restarts at {at}")),
    ];
    facts.into_iter().flatten().collect()
}
