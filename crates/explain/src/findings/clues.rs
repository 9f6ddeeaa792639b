//! Which of a pod's messages say why it fails now, and which are past or only a symptom.

use std::cmp::Reverse;

use crashloop_kernel::Exit;

use super::finding::{Finding, Subject};
use crate::answer::EndedBy;
use crate::infer::{ObservedState, Verdict};
use crate::meanings::{CauseKind, Gravity, Meaning};
use crate::paste::{ContainerDetail, Event, EventKind, Message, Origin, Status};

/// Only so many of a container's messages are looked at, from the end of the paste.
const MOST_MESSAGES: usize = 100;
/// No more clues than this are kept for one pod.
const MOST_CLUES: usize = 6;

/// Something in the paste that says why.
pub(crate) struct Clue<'p> {
    pub kind: CauseKind,
    pub container: Option<&'p str>,
    /// Where its message stands. `None` for a reason or an exit code.
    pub origin: Option<Origin>,
    pub words: String,
    pub meaning: Option<&'static Meaning>,
}

/// The clues to a pod's trouble: the worst container's first, and the most telling of those first.
pub(crate) fn of<'p>(finding: &Finding<'p>) -> Vec<Clue<'p>> {
    let mut clues: Vec<Clue<'p>> = Vec::new();
    for subject in finding.subjects() {
        let is_worst = std::ptr::eq(subject, &finding.worst);
        // The worst also speaks for the containers that only wait.
        let is_its = |event: &&Event| match event.container.as_deref() {
            Some(name) if subject.container() == Some(name) => true,
            Some(name) if finding.subjects().any(|other| other.container() == Some(name)) => false,
            Some(_) if subject.container().is_some() => is_worst && event.blocks_creation(),
            _ => is_worst,
        };
        let events = finding.pod.events.iter().rev().filter(is_its);
        let mut told: Vec<_> = events
            .filter_map(|event| Some((event, event.message.as_ref()?)))
            .take(MOST_MESSAGES)
            .filter(|&(event, message)| still_holds(finding, subject, event, message))
            .collect();
        told.sort_by_cached_key(|&(event, message)| {
            (message.kind, Reverse(merit(subject, event, message)))
        });
        told.dedup_by_key(|(_, message)| message.kind);

        let quoted = told.into_iter().map(|(event, message)| Clue {
            kind: message.kind,
            container: event.container.as_deref().or(subject.container()),
            origin: Some(message.origin),
            words: message.excerpt(),
            meaning: message.meaning(),
        });
        let mut own: Vec<_> = quoted.chain(of_status(finding, subject)).collect();
        own.sort_by_key(|clue| clue.kind);
        own.dedup_by_key(|clue| clue.kind);
        // Whatever else is wrong fails a readiness probe too.
        if own.len() > 1 {
            own.retain(|clue| clue.kind != CauseKind::Readiness);
        }
        clues.append(&mut own);
    }
    clues.truncate(MOST_CLUES);
    clues
}

/// Higher for the message that says more, among those of one kind.
fn merit(subject: &Subject<'_>, event: &Event, message: &Message) -> impl Ord + use<> {
    let is_killer = subject.events.killing_probe().map(EventKind::ProbeFailed) == Some(event.kind);
    let is_specific = message.meaning().is_some_and(Meaning::is_specific);
    // A probe also fails in other ways while its container stops, but less often.
    let repeats = event.count.filter(|_| message.kind == CauseKind::Probe);
    let gravity = (message.kind == CauseKind::Log).then(|| Gravity::of(&message.text));
    // A back-off and a bare reason only repeat that something has failed.
    let says_more = message.text.contains(' ') && !message.text.contains("Back-off");
    (is_killer, is_specific, repeats, gravity, says_more, message.origin != Origin::Loose)
}

fn still_holds(
    finding: &Finding<'_>,
    subject: &Subject<'_>,
    event: &Event,
    message: &Message,
) -> bool {
    let latest = &subject.evidence.latest;
    let ended_by = subject.ended_by();
    let is_quiet = subject.explanation.verdict == Verdict::Quiet;
    let is_unready = latest.shown == ObservedState::Running && latest.unready > Some(0);
    let is_by = |enders: &[EndedBy]| ended_by.is_none_or(|by| enders.contains(&by));
    match message.kind {
        kind if kind.blocks_creation() => subject.events.holds_up(event, statuses(finding)),
        CauseKind::Readiness => {
            is_unready || (!is_quiet && latest.unready.is_none() && ended_by.is_none())
        }
        CauseKind::Probe if is_quiet => is_unready || ended_by == Some(EndedBy::Probe),
        CauseKind::Probe => {
            subject.evidence.probe_killed
                || is_by(&[EndedBy::Probe, EndedBy::Signal])
                || subject.evidence.exit == Some(Exit::SUCCESS)
        }
        CauseKind::Log if is_quiet => {
            message.origin != Origin::Loose
                && (is_unready || (subject.is_running() && ended_by.is_some()))
        }
        _ if is_quiet => false,
        // An error of the runtime's own may have passed since.
        CauseKind::Start
            if ended_by != Some(EndedBy::Runtime)
                && !message.meaning().is_some_and(Meaning::is_specific) =>
        {
            subject.events.holds_up(event, statuses(finding))
        }
        CauseKind::Start => {
            is_by(&[EndedBy::Runtime])
                || subject.evidence.exit.is_some_and(|exit| (126..=128).contains(&exit.code()))
        }
        CauseKind::Sandbox => {
            ended_by == Some(EndedBy::Node)
                || (subject.events.is_at_last_exit(event, latest) && is_by(&[EndedBy::Signal]))
        }
        CauseKind::Eviction => {
            message.origin == Origin::Status || is_by(&[EndedBy::Node, EndedBy::Signal])
        }
        _ => true,
    }
}

/// The pod's STATUS, and that of each of its containers.
fn statuses(finding: &Finding<'_>) -> impl Iterator<Item = Status> {
    let containers = finding.pod.containers.iter().filter_map(ContainerDetail::status);
    finding.cells.status.clone().into_iter().chain(containers)
}

/// What a reason or an exit code says by itself.
fn of_status<'p>(finding: &Finding<'p>, subject: &Subject<'p>) -> Option<Clue<'p>> {
    let clue = |kind, words: String, key: &str| {
        let meaning = Some(Meaning::of(kind, key)?);
        Some(Clue { kind, container: subject.container(), origin: None, words, meaning })
    };
    let own =
        subject.detail.and_then(ContainerDetail::status).filter(|_| finding.pod.rows.is_empty());
    let mut reasons = own.iter().chain(&finding.cells.status).map(Status::reason);
    if let Some((kind, reason)) =
        reasons.find_map(|reason| Some((CauseKind::of_reason(reason)?, reason)))
    {
        return clue(kind, reason.to_owned(), reason);
    }
    match (subject.ended_by()?, subject.evidence.exit?) {
        (EndedBy::Memory, exit) => {
            let has_no_limit =
                subject.detail.is_some_and(|one| one.probes_known && one.memory_limit.is_none());
            let is_slow = subject.likeliest().is_some_and(|first| first.is_slow);
            let key = match () {
                () if is_slow => "after a long run",
                () if has_no_limit => "with no limit",
                () => "",
            };
            clue(CauseKind::Memory, exit.reason().to_owned(), key)
        }
        (EndedBy::Runtime, exit) => clue(CauseKind::Start, exit.reason().to_owned(), ""),
        (EndedBy::App, Exit::SUCCESS) if !subject.may_loop() => None,
        (EndedBy::App | EndedBy::Signal, exit) => {
            let words = format!("exit code {}", exit.code());
            clue(CauseKind::Exit, words.clone(), &words)
        }
        _ => None,
    }
}
