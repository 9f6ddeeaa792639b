//! Why a container fails: who ended its last run, the paste's own words, and what they mostly mean.

use crashloop_kernel::Exit;

use super::account;
use crate::answer::{Cause, EndedBy};
use crate::findings::clues::Clue;
use crate::findings::finding::{Finding, Subject};
use crate::infer::{Kind, NodeFault, Verdict, is_sure};
use crate::meanings::CauseKind;
use crate::paste::Origin;

/// No more messages than this are quoted for one container.
const MOST_QUOTES: usize = 2;

/// The sentences on one container, from its clues.
pub(crate) fn sentences(subject: &Subject<'_>, clues: &[&Clue<'_>]) -> Vec<String> {
    let quoted: Vec<_> =
        clues.iter().filter(|clue| clue.origin.is_some()).take(MOST_QUOTES).collect();
    let is_explained = quoted.iter().any(|clue| clue.meaning.is_some());
    let unquoted = clues.iter().find(|clue| clue.origin.is_none());
    let unquoted = unquoted.filter(|clue| !is_explained || clue.kind != CauseKind::Exit);
    let opening =
        [ending(subject, clues), unquoted.and_then(|clue| Some(clue.meaning?.hint.to_owned()))];
    let opening = opening.into_iter().flatten().collect::<Vec<_>>().join(" ");

    let mut lines = Vec::from_iter(Some(opening).filter(|line| !line.is_empty()));
    let first_meant = quoted.iter().position(|clue| clue.meaning.is_some());
    for (index, clue) in quoted.iter().enumerate() {
        lines.push(format!("{}: {}", speaker(clue), clue.words));
        lines.extend(
            clue.meaning
                .filter(|_| first_meant == Some(index))
                .map(|meaning| meaning.hint.to_owned()),
        );
    }
    lines
}

/// A clue, for the JSON.
pub(crate) fn cause(finding: &Finding<'_>, clue: &Clue<'_>) -> Cause {
    let subject = finding.subjects().find(|one| one.container() == clue.container);
    let limit =
        (clue.kind == CauseKind::Memory).then(|| memory(subject.unwrap_or(&finding.worst)) + " ");
    Cause {
        kind: clue.kind,
        container: clue.container.map(str::to_owned),
        message: clue.words.clone(),
        hint: clue.meaning.map(|meaning| limit.unwrap_or_default() + meaning.hint),
        label: clue.meaning.map(|meaning| meaning.label),
        is_quote: clue.origin.is_some(),
    }
}

fn speaker(clue: &Clue<'_>) -> &'static str {
    match clue.origin {
        Some(Origin::Status) if clue.kind == CauseKind::Log => "Its termination message says",
        Some(Origin::Event) => "An event says",
        Some(Origin::Kubelet) => "The kubelet's log says",
        Some(Origin::Log) => "Its log says",
        Some(Origin::Loose) => "The paste also says",
        Some(Origin::Status) | None => "Its status says",
    }
}

/// Who ended the last run, where neither the first sentence nor a quote says that.
fn ending(subject: &Subject<'_>, clues: &[&Clue<'_>]) -> Option<String> {
    let evidence = &subject.evidence;
    let is_done = subject.explanation.verdict == Verdict::Quiet && !subject.is_running();
    let code = evidence.exit.map(Exit::code);
    let is_told = |kinds: &[CauseKind]| {
        clues.iter().any(|clue| clue.origin.is_some() && kinds.contains(&clue.kind))
    };
    Some(match subject.ended_by().filter(|_| !is_done)? {
        EndedBy::Node if is_told(&[CauseKind::Sandbox, CauseKind::Eviction]) => return None,
        EndedBy::Node => match evidence.node_fault {
            Some(NodeFault::Recurring) => {
                "The cause is on the node, and not in the app: read the kubelet's log there.".into()
            }
            None if subject.was_lost() => "A restart of its node ended the last run.".into(),
            _ => return None,
        },
        EndedBy::Memory => memory(subject),
        EndedBy::Runtime if is_told(&[CauseKind::Start]) => return None,
        EndedBy::Runtime => "The runtime could not start its command.".into(),
        EndedBy::Probe if subject.is_a(Kind::ProbeKill) && is_told(&[CauseKind::Probe]) => {
            return None;
        }
        EndedBy::Probe if subject.is_a(Kind::ProbeKill) && evidence.probe_killed => {
            "A Killing event confirms the probe. An Unhealthy event would say what the probe got."
                .into()
        }
        EndedBy::Probe if evidence.probe_killed => {
            format!("A Killing event shows that {} had it killed.", account::probe(subject))
        }
        EndedBy::Probe => {
            format!("Exit code {} and the length of the run both fit that probe.", code?)
        }
        EndedBy::Hook if is_told(&[CauseKind::Hook]) => return None,
        EndedBy::Hook => "Its postStart hook fails, and that has the container killed.".into(),
        EndedBy::Signal => signal(subject, code?),
        EndedBy::App => {
            let mut readings = subject.explanation.readings.iter();
            let is_open =
                readings.any(|one| one.kind == Kind::ProbeKill && !is_sure(1.0 - one.weight));
            let probably = if is_open { " probably" } else { "" };
            format!("The app{probably} ended the last run itself, with exit code {}.", code?)
        }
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
