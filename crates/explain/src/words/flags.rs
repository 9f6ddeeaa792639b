//! The flags that give a reading's loop in crashloop's other commands.

use crashloop_kernel::{Container, Curve, Distribution, Exit, Probe, Setup, Span, Version};

use crate::infer::{Kind, Reading};

/// Empty if the node is at fault, or the paste has no times.
pub(crate) fn of(reading: &Reading) -> String {
    if reading.kind == Kind::NodeRestart || !reading.has_times {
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
