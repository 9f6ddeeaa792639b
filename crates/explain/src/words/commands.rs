//! What to run next: kubectl, and crashloop's other commands.

use crate::infer::{Kind, NodeFault, ObservedState, Reading, Verdict};
use crashloop_kernel::{Container, Curve, Distribution, Exit, Probe, Setup, Span, Version};

use crate::findings::finding::Finding;
use crashloop_analysis::output::plain;

/// The one or two kubectl commands that would tell the most.
pub(crate) fn commands(finding: &Finding<'_>) -> Vec<String> {
    let (pod, subject) = (finding.pod, &finding.worst);
    let kubectl = |verb: &str, flags: &str| {
        let namespace = pod.namespace.as_deref().map(|space| format!(" -n {}", quoted(space)));
        let (namespace, name) = (namespace.unwrap_or_default(), pod.name.as_deref());
        match name.map_or("POD".into(), quoted) {
            // Quotes do not keep kubectl from taking such a name for a flag.
            name if name.trim_start_matches(['\'', '"']).starts_with('-') => {
                format!("kubectl {verb}{namespace}{flags} -- {name}")
            }
            name => format!("kubectl {verb} {name}{namespace}{flags}"),
        }
    };

    let latest = &subject.evidence.latest;
    let container = match subject.container() {
        Some(name) if pod.containers.len() != 1 || latest.containers > 1 => {
            format!(" -c {}", quoted(name))
        }
        None if latest.init || latest.containers > 1 => " -c CONTAINER".into(),
        _ => String::new(),
    };
    // Until the back-off shows, the run that failed is still the current one.
    let is_current = matches!(
        latest.shown,
        ObservedState::Exited | ObservedState::Down | ObservedState::Finished
    );
    let logs =
        kubectl("logs", &format!("{container}{}", if is_current { "" } else { " --previous" }));
    let describe = kubectl("describe pod", "");
    let described = subject.detail.is_some_and(|container| container.probes_known);
    let is_probed = subject.is_a(Kind::ProbeKill);
    let never_ran = subject.evidence.exit == Some(Exit::StartError);
    match finding.explanation().verdict {
        Verdict::Quiet => Vec::new(),
        // `crictl ps` was pasted, so kubectl may not work.
        _ if subject.detail.is_some_and(|container| container.started_ago.is_some()) => {
            let name = quoted(subject.events.container);
            vec![format!("crictl logs $(crictl ps --all --latest --quiet --name {name})")]
        }
        _ if subject.evidence.node_fault == Some(NodeFault::Recurring) => {
            vec![describe, "journalctl --unit kubelet".into()]
        }
        Verdict::NotRunning => vec![describe],
        _ if never_ran => vec![describe],
        _ if described && is_probed && !subject.evidence.probe_killed => vec![logs, describe],
        _ if described => vec![logs],
        _ if is_probed || container.ends_with("CONTAINER") => vec![describe, logs],
        _ => vec![logs, describe],
    }
}

/// A word that a shell leaves as it is.
fn quoted(word: &str) -> String {
    // `plain` has spelt out any NUL, which is all that cannot be quoted.
    shlex::try_quote(&plain(word)).map(String::from).unwrap_or_default()
}

/// The flags that give this loop in the other commands.
pub(crate) fn flags(reading: &Reading) -> String {
    if reading.kind == Kind::NodeRestart {
        return String::new();
    }
    let setup = &reading.setup;
    let mut flags = Vec::new();
    for container in &setup.containers {
        let name =
            if setup.containers.len() > 1 { format!("{}=", container.name) } else { String::new() };
        let own = container_flags(container).into_iter();
        flags.extend(own.map(|(flag, value)| format!("--{flag} {name}{value}")));
    }
    if let Distribution::Fixed(late) = setup.first_start {
        flags.push(format!("--first-start {late}"));
    }
    flags.extend(setup.kubelet_restarted_at.map(|at| format!("--kubelet-restarted-at {at}")));
    flags.extend(cluster_flags(setup));
    flags.join(" ")
}

fn container_flags(container: &Container) -> Vec<(String, String)> {
    let usual = Container::new("");
    let exit = match container.exit {
        Exit::OutOfMemory => "oom".into(),
        Exit::StartError => "start-error".into(),
        exit => exit.code().to_string(),
    };
    let shutdown = container.shutdown.to_string().replace("forever", "never");
    let plain_flags = [
        ("run", container.run.to_string(), container.run != usual.run),
        ("exit", exit, container.exit != usual.exit),
        (
            "healthy-until",
            container.healthy_until.to_string(),
            container.healthy_until != usual.healthy_until,
        ),
        ("fails", "pull".into(), container.obstruction.is_some()),
        ("shutdown", shutdown, container.shutdown != usual.shutdown),
    ];
    let changed = plain_flags.into_iter().filter(|(.., changed)| *changed);
    let probes = container.probes().map(|(kind, probe)| (kind.to_string(), probe_settings(probe)));
    probes.chain(changed.map(|(flag, value, _)| (flag.to_owned(), value))).collect()
}

fn probe_settings(probe: &Probe) -> String {
    let values = |probe: &Probe| {
        let [delay, period] = [probe.initial_delay, probe.period].map(|time| time.to_string());
        [("delay", delay), ("period", period), ("threshold", probe.failure_threshold.to_string())]
    };
    let changed = values(probe).into_iter().filter(|set| !values(&Probe::default()).contains(set));
    let settings: Vec<_> = changed.map(|(key, value)| format!("{key}={value}")).collect();
    if settings.is_empty() { "default".into() } else { settings.join(",") }
}

fn cluster_flags(setup: &Setup) -> impl Iterator<Item = String> {
    let Curve { first, cap, .. } = setup.kubelet.curve(setup.version).unwrap_or(Curve::DEFAULT);
    let is_reduced = first == Curve::REDUCED.first && cap > Span::SECOND;
    let usual_cap = if is_reduced { Curve::REDUCED.cap } else { Curve::DEFAULT.cap };
    let flags = [
        (setup.version != Version::NEWEST).then(|| format!("--kubernetes {}", setup.version)),
        is_reduced.then(|| "--reduced-decay".into()),
        (cap != usual_cap).then(|| format!("--max-restart-period {cap}")),
    ];
    flags.into_iter().flatten()
}
