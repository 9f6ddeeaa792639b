//! A scenario in one sentence.

use crashloop_kernel::{
    BackOffModel, Container, CreateFailure, Curve, Distribution, Exit, Probe, ProbeKind, Role,
    Scenario, Setup, Span, Workload,
};

use crate::render::words::counted;

/// What an answer takes for granted.
pub(super) fn assumed(scenario: &Scenario) -> String {
    let mut parts = vec![format!("Kubernetes {}", scenario.version)];
    let kubelet_restarts = scenario.why_never_restarts(1).is_none();
    if kubelet_restarts {
        parts.push(waits(scenario.curve()));
    }
    if scenario.rules == BackOffModel::Docs {
        parts.push("the docs rules".to_owned());
    }
    parts.push(format!("restartPolicy {}", scenario.restart_policy));
    if let Workload::Job(job) = &scenario.workload {
        parts.push(format!("backoffLimit {}", job.backoff_limit));
        parts.extend(
            job.active_deadline.map(|deadline| format!("an active deadline of {deadline}")),
        );
        parts.extend(
            (job.width() > 1).then(|| format!("{} at a time", counted(job.width().into(), "pod"))),
        );
    }

    let mut clauses = Vec::new();
    if let [only] = &scenario.containers[..] {
        let behaviour = behaviour(only, scenario);
        parts.extend(if behaviour.is_empty() {
            vec!["a container that stays up".to_owned()]
        } else {
            behaviour
        });
    } else {
        for container in &scenario.containers {
            let behaviour = behaviour(container, scenario).join(", ");
            clauses.extend(
                (!behaviour.is_empty()).then(|| format!("{}: {behaviour}", container.name)),
            );
        }
        match clauses.len() {
            0 => clauses.push("every container is healthy".to_owned()),
            told if told < scenario.containers.len() => {
                clauses.push("the other containers are healthy".to_owned())
            }
            _ => {}
        }
    }
    let story = story(scenario).join(", ");
    clauses.insert(0, parts.join(", "));
    clauses.extend((!story.is_empty()).then_some(story));
    clauses.join("; ")
}

/// `waits of 10s doubling to 5m`
pub(crate) fn waits(curve: Curve) -> String {
    match curve.first == curve.cap {
        true => format!("waits of {}", curve.cap),
        false => format!("waits of {} doubling to {}", curve.first, curve.cap),
    }
}

/// How a container differs from one that works.
fn behaviour(container: &Container, scenario: &Scenario) -> Vec<String> {
    let mut parts = Vec::new();
    match container.obstruction {
        Some(CreateFailure::Pull) => return vec!["an image that cannot be pulled".to_owned()],
        Some(_) => return vec!["a configuration error".to_owned()],
        None => {}
    }
    let quiet_init = container.role == Role::Init
        && (&container.run, container.exit) == (&Distribution::ZERO, Exit::SUCCESS);
    match container.exit {
        Exit::StartError => parts.push("a process that cannot be started".to_owned()),
        _ if quiet_init || container.run == Distribution::FOREVER => {}
        Exit::OutOfMemory => parts.push(format!("runs of {}, out of memory", container.run)),
        exit => parts.push(format!("runs of {}, exit code {}", container.run, exit.code())),
    }
    parts.extend(container.restart_policy.map(|policy| format!("its own restartPolicy {policy}")));
    if container.probes().next().is_none() || container.healthy_after == Distribution::ZERO {
        return parts;
    }

    parts.extend(container.probes().map(|(kind, probe)| probe_text(kind, probe)));
    let fail = if container.probe_hangs { "hang" } else { "fail" };
    parts.push(match &container.healthy_after {
        Distribution::Fixed(Span::FOREVER) => format!("probes that always {fail}"),
        after => format!("probes that {fail} for the first {after} of a run"),
    });
    if container.may_be_probe_killed() {
        parts.push(match &container.shutdown {
            Distribution::Fixed(Span::ZERO) => "an exit as soon as SIGTERM comes".to_owned(),
            Distribution::Fixed(Span::FOREVER) => {
                format!("SIGTERM ignored (pod grace {})", scenario.grace)
            }
            takes => format!("{takes} to shut down (pod grace {})", scenario.grace),
        });
    }
    parts
}

fn probe_text(kind: ProbeKind, probe: &Probe) -> String {
    let delay = if probe.initial_delay > Span::ZERO {
        format!(" after {}", probe.initial_delay)
    } else {
        String::new()
    };
    format!("{kind} {} x {}{delay}", probe.failure_threshold, probe.period)
}

fn story(scenario: &Scenario) -> Vec<String> {
    let usual = Setup::new(Vec::new());
    let lag = |what, lag: &Distribution, usual: &Distribution| {
        (lag != usual).then(|| format!("{what} {lag}"))
    };
    let parts = [
        lag("a first start after", &scenario.first_start, &usual.first_start),
        lag("a start lag of", &scenario.start_lag, &usual.start_lag),
        scenario.fixed_at.as_ref().map(|at| format!("fixed at {at}")),
        scenario.deleted_at.map(|at| format!("deleted at {at}")),
        scenario.node_lost_at.map(|at| format!("node lost at {at}")),
    ];
    parts.into_iter().flatten().collect()
}
