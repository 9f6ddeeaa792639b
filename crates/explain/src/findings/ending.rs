//! Who ended a container's last run.

use crate::infer::{Kind, NodeFault, Verdict};
use crate::paste::{ContainerDetail, EventKind, Run, Status};
use crashloop_kernel::{Exit, ProbeKind};

use crate::answer::EndedBy;
use crate::findings::finding::Subject;
use crate::words::times::is_sure;

/// What the exit code, the reason and the events show. A row's times alone are not enough.
pub(crate) fn ended_by(subject: &Subject<'_>) -> Option<EndedBy> {
    let evidence = &subject.evidence;
    let is_evicted = |phase: &Status| phase.reason() == "Evicted";
    let pod = subject.events.pod;
    let is_probed = match subject.likeliest() {
        Some(first) => {
            let is_shown = evidence.probe_killed || evidence.exit.is_some();
            first.kind == Kind::ProbeKill && is_sure(first.weight) && is_shown
        }
        None => evidence.probe_killed,
    };
    Some(match evidence.exit {
        _ if evidence.node_fault.is_some() || was_lost(subject) => EndedBy::Node,
        _ if pod
            .rows
            .last()
            .map(|row| &row.status)
            .or(pod.phase.as_ref())
            .is_some_and(is_evicted) =>
        {
            EndedBy::Node
        }
        Some(Exit::OutOfMemory) => EndedBy::Memory,
        Some(Exit::StartError) => EndedBy::Runtime,
        _ if is_probed => EndedBy::Probe,
        _ if subject.events.has(EventKind::PostStartFailed) => EndedBy::Hook,
        Some(Exit::Code(137 | 143)) => EndedBy::Signal,
        Some(_) if !subject.is_a(Kind::ProbeKill) => EndedBy::App,
        _ => return None,
    })
}

fn was_lost(subject: &Subject<'_>) -> bool {
    subject.detail.and_then(ContainerDetail::newest_exit).is_some_and(Run::was_lost)
}

/// `its liveness probe`, or `a probe` if the paste does not show which.
pub(crate) fn probe(subject: &Subject<'_>) -> String {
    let fitted = subject.likeliest().filter(|first| first.kind == Kind::ProbeKill);
    let fitted = fitted.filter(|_| subject.evidence.container.is_some());
    let fitted = fitted.and_then(|first| first.setup.containers.first()?.probes().next());
    let kind: Option<ProbeKind> = subject.events.killing_probe().or(fitted.map(|(kind, _)| kind));
    kind.map_or_else(|| "a probe".to_owned(), |kind| format!("its {kind} probe"))
}

/// A sentence on who ended the last run, where that adds to the first sentence.
pub(crate) fn sentence(subject: &Subject<'_>) -> Option<String> {
    let evidence = &subject.evidence;
    let is_done = subject.explanation.verdict == Verdict::Quiet && !subject.is_running();
    let code = evidence.exit.map(Exit::code);
    Some(match ended_by(subject).filter(|_| !is_done)? {
        EndedBy::Node => match evidence.node_fault {
            Some(NodeFault::Recurring) => {
                "The cause is on the node, and not in the app: read the kubelet's log there.".into()
            }
            Some(_) => return None,
            None if was_lost(subject) => "A restart of its node ended the last run.".into(),
            None => "Its node evicted it. `kubectl describe pod` says what the node lacked.".into(),
        },
        EndedBy::Memory => memory(subject),
        EndedBy::Runtime => {
            "The runtime could not start its command. The Message in its description says why."
                .into()
        }
        EndedBy::Probe if subject.is_a(Kind::ProbeKill) && evidence.probe_killed => {
            "A Killing event confirms the probe.".into()
        }
        EndedBy::Probe if evidence.probe_killed => {
            format!("A Killing event shows that {} had it killed.", probe(subject))
        }
        EndedBy::Probe => {
            format!("Exit code {} and the length of the run both fit that probe.", code?)
        }
        EndedBy::Hook => "Its postStart hook fails, and that has the container killed.".into(),
        EndedBy::Signal => signal(subject, code?),
        EndedBy::App => app(subject, code?),
    })
}

fn memory(subject: &Subject<'_>) -> String {
    let detail = subject.detail;
    match detail.and_then(|container| container.memory_limit.as_ref()) {
        Some(limit) => format!("Its memory limit of {limit} ended the last run (OOMKilled)."),
        None if detail.is_some_and(|container| container.probes_known) => {
            "The last run was OOMKilled. The paste shows no memory limit, so the node itself may \
             have run out."
                .into()
        }
        None => "The last run was OOMKilled: it reached its memory limit, or the node's.".into(),
    }
}

fn signal(subject: &Subject<'_>, code: u8) -> String {
    let name = if code == 137 { "SIGKILL" } else { "SIGTERM" };
    let spec = subject.evidence.container.as_ref();
    let has_no_probe = spec.is_some_and(|spec| spec.liveness.or(spec.startup).is_none());
    let senders = match (has_no_probe, code) {
        (true, 137) => "It has no probe that kills, so suspect a lack of memory, or the node",
        (true, _) => "It has no probe that kills, so suspect the node",
        (false, 137) => "A probe, a lack of memory or the node can send that",
        (false, _) => "A probe or the node can send that",
    };
    format!("Exit code {code} means that {name} ended the last run. {senders}.")
}

fn app(subject: &Subject<'_>, code: u8) -> String {
    let meaning = match code {
        0 if subject.may_loop() => ". Kubernetes restarts it all the same, and with the same waits",
        126 => ", which means that a command could not be run",
        127 => ", which means that a command was not found",
        134 => ", which means that it aborted (SIGABRT)",
        139 => ", which means a segmentation fault (SIGSEGV)",
        _ => "",
    };
    let readings = &subject.explanation.readings;
    let is_open = readings.iter().any(|r| r.kind == Kind::ProbeKill && !is_sure(1.0 - r.weight));
    let probably = if is_open { " probably" } else { "" };
    format!("The app{probably} ended the last run itself, with exit code {code}{meaning}.")
}
