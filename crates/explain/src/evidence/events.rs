//! What a pod's events add to the evidence, and what they show alone.

use std::ops::RangeInclusive;

use crate::infer::{Evidence, Interval, NodeFault, Observation, ObservedState};
use crate::meanings::{CauseKind, Gravity, Meaning};
use crate::paste::{Event, EventKind, Moment, Origin, Pod, Status, Timestamp};
use crashloop_kernel::{Exit, ProbeKind, Span};

use crate::evidence::clock::Clock;

/// While something keeps happening, its event is renewed well within this time.
const RENEWED: Span = Span::from_secs(1200);
/// A loop takes at least this long to leave its first waits behind.
const RAMP: Span = Span::from_secs(600);
/// One restart of a node can change a pod's sandbox several times, within about this long.
const NODE_START: Span = Span::from_secs(180);
/// A sandbox that has changed this often, over a longer time, is being lost again and again.
const REPEATED: u32 = 3;

/// The events that may be about one container.
#[derive(Clone, Copy)]
pub(crate) struct Events<'p> {
    pub pod: &'p Pod,
    /// Empty for any container.
    pub container: &'p str,
    pub clock: Clock,
}

impl<'p> Events<'p> {
    fn all(self) -> impl DoubleEndedIterator<Item = &'p Event> {
        self.pod.events.iter().filter(move |event| event.may_be_about(self.container))
    }

    pub(crate) fn has(self, kind: EventKind) -> bool {
        self.all().any(|event| event.kind == kind)
    }

    /// Of the events of some kinds, the one that happened last, or else the last in the paste.
    fn newest(self, is_wanted: impl Fn(EventKind) -> bool) -> Option<&'p Event> {
        let wanted = self.all().rev().filter(|event| is_wanted(event.kind));
        wanted.min_by_key(|event| self.age(event).map(|age| age.low))
    }

    fn age(self, event: &Event) -> Option<Interval> {
        self.clock.age_of(event.last)
    }

    fn is_recent(self, event: &Event) -> bool {
        self.age(event).is_none_or(|age| age.low < RENEWED)
    }

    /// The probe that last had it killed.
    pub(crate) fn killing_probe(self) -> Option<ProbeKind> {
        match self.newest(is_kill)?.kind {
            EventKind::ProbeKill(probe) => Some(probe),
            _ => None,
        }
    }

    /// Whether a restart was refused so lately that the run since is too short to show a recovery.
    pub(crate) fn has_just_backed_off(self) -> bool {
        let newest = self.newest(|kind| matches!(kind, EventKind::BackOff(_)));
        newest.and_then(|event| self.age(event)).is_some_and(|age| age.low < NODE_START)
    }

    /// The liveness or startup probe that failed last.
    pub(crate) fn failing_probe(self) -> Option<ProbeKind> {
        match self.newest(|kind| matches!(kind, EventKind::ProbeFailed(_)))?.kind {
            EventKind::ProbeFailed(probe) => Some(probe),
            _ => None,
        }
    }

    /// How often the newest event of some kinds happened, and how long from the first to the last.
    pub(crate) fn tally(self, is_wanted: fn(EventKind) -> bool) -> (u32, Option<Interval>) {
        let Some(newest) = self.newest(is_wanted) else { return (0, None) };
        let lines = || self.all().filter(|event| is_wanted(event.kind)).count() as u32;
        let span = match newest.first.zip(newest.last) {
            Some((Moment::At(first), Moment::At(last))) => last.since(first).map(Interval::exactly),
            Some((Moment::Ago(first), Moment::Ago(last))) => {
                let (first, last) = (Interval::from(first), Interval::from(last));
                Some(Interval::new(first.low - last.high, first.high - last.low))
            }
            _ => None,
        };
        (newest.count.unwrap_or_else(lines), span)
    }

    /// Whether an event may have happened at the last exit, or since.
    pub(crate) fn is_at_last_exit(self, event: &Event, latest: &Observation) -> bool {
        self.age(event).zip(latest.ago).is_none_or(|(age, ago)| age.low <= ago.high + NODE_START)
    }

    /// Whether an event that keeps a container from being created still does, by the pod's
    /// statuses, or else by what has happened since.
    pub(crate) fn holds_up(self, event: &Event, statuses: impl Iterator<Item = Status>) -> bool {
        let Some(message) = &event.message else { return false };
        let statuses: Vec<Status> = statuses.collect();
        let is_shown = statuses
            .iter()
            .any(|status| CauseKind::of_reason(status.reason()) == Some(message.kind));
        let is_early = statuses.first().is_none_or(|status| match status.reason() {
            "Pending" => true,
            _ if message.kind == CauseKind::Scheduling => false,
            "ContainerCreating" | "PodInitializing" | "Unknown" | "CreateContainerError" => true,
            reason => status.is_init() && reason.starts_with("0/"),
        });
        message.origin == Origin::Status || is_shown || (is_early && !self.is_overtaken(event))
    }

    /// Whether something has happened since an event that shows the pod to have come further.
    fn is_overtaken(self, event: &Event) -> bool {
        let mut is_below = false;
        self.pod.events.iter().any(|other| {
            is_below |= std::ptr::eq(other, event);
            let ages = self.age(other).zip(self.age(event)).filter(|(other, own)| other != own);
            progress(other) > progress(event)
                && ages.map_or(is_below, |(other, own)| other.low < own.low)
        })
    }

    /// Whether the events alone show that a container cannot be created.
    pub(crate) fn is_blocked(self) -> bool {
        self.all()
            .rfind(|event| event.blocks_creation())
            .is_some_and(|event| !self.is_overtaken(event))
    }

    /// Whether the events show a pod that is older than its last row does, and has restarted since.
    pub(crate) fn are_later_than_row(self) -> bool {
        let Some((row, age)) =
            self.pod.rows.last().and_then(|row| Some((row, Interval::from(row.age?))))
        else {
            return false;
        };
        // A StatefulSet's pod has the name of the one before, and so its events too.
        let scheduled =
            self.newest(|kind| kind == EventKind::Scheduled).and_then(|event| self.age(event));
        let oldest = || {
            self.all().filter_map(|event| self.clock.age_of(event.first)).max_by_key(|age| age.low)
        };
        let has_restarted = || {
            self.alone().least_restarts > row.restarts || (row.restarts == 0 && self.pod.backed_off)
        };
        scheduled.or_else(oldest).is_some_and(|born| born.low > age.high + NODE_START)
            && has_restarted()
    }

    /// When a probe last had it killed, if the event has a timestamp.
    pub(crate) fn last_kill_at(self) -> Option<Timestamp> {
        self.newest(is_kill)?.last?.at()
    }

    /// The delay that the last line with one states.
    pub(crate) fn delay(self) -> Option<Span> {
        self.all().rev().find_map(|event| match event.kind {
            EventKind::BackOff(delay) => delay,
            _ => None,
        })
    }

    /// Adds what the events say about the cause.
    pub(crate) fn add_to(self, evidence: &mut Evidence) {
        let killer = self.killing_probe();
        evidence.probe_killed = killer.is_some();
        evidence.probe_failed = self.all().any(|e| matches!(e.kind, EventKind::ProbeFailed(_)));
        for message in self.all().filter_map(|event| event.message.as_ref()) {
            match message.kind {
                CauseKind::Log => {
                    evidence.logged_a_crash |= Gravity::of(&message.text) >= Gravity::Fatal
                }
                CauseKind::Start
                    if evidence.exit.is_none()
                        && evidence.latest.shown != ObservedState::Running =>
                {
                    evidence.exit = message
                        .meaning()
                        .is_some_and(Meaning::is_specific)
                        .then_some(Exit::StartError);
                }
                _ => {}
            }
        }
        match (killer, &mut evidence.container) {
            (Some(ProbeKind::Startup), Some(spec)) if spec.startup.is_some() => {
                spec.liveness = None
            }
            (Some(ProbeKind::Liveness), Some(spec)) if spec.liveness.is_some() => {
                spec.startup = None
            }
            // The event is sure, and the probe's line may have been cut.
            (Some(_), spec) if self.container.is_empty() || self.pod.containers.len() == 1 => {
                *spec = None;
            }
            _ => {}
        }
        let restarts = evidence.latest.restarts;
        evidence.since_kubelet_restart = restarts.and_then(|all| self.since_kubelet_restart(all));
        evidence.node_fault = evidence.node_fault.or_else(|| self.sandbox_fault(evidence));
    }

    /// A kubelet counts events in memory, so a new one begins a second line for the same event.
    fn since_kubelet_restart(self, restarts: u32) -> Option<RangeInclusive<u32>> {
        let is_start = |kind| kind == EventKind::Started;
        let newest = self.newest(is_start)?;
        let began = self.clock.age_of(newest.first)?;
        let starts = || self.all().filter(|e| is_start(e.kind) && e.container == newest.container);
        starts().find(|earlier| self.age(earlier).is_some_and(|ended| ended.low >= began.high))?;
        let is_its_own = newest.container.is_some() || self.pod.containers.len() == 1;
        let least = newest.count.filter(|&count| is_its_own && count < restarts)?;
        // The counts can fall behind, unless they add up to every start.
        let counted = starts().filter_map(|event| event.count).fold(0, u32::saturating_add);
        Some(least..=if counted > restarts { least } else { restarts })
    }

    fn sandbox_fault(self, evidence: &Evidence) -> Option<NodeFault> {
        let changed = self.newest(|kind| kind == EventKind::SandboxChanged)?;
        let latest = &evidence.latest;
        if evidence.probe_killed || evidence.exit == Some(Exit::OutOfMemory) {
            return None;
        }
        let (last, first) = (self.age(changed), self.clock.age_of(changed.first));
        let lasts = last.zip(first).is_some_and(|(last, first)| first.low > last.low + NODE_START);
        let is_restless = latest.restarts.is_none_or(|count| count > 1)
            && latest.ago.is_none_or(|ago| ago.low < RENEWED);
        if changed.count >= Some(REPEATED) && lasts && is_restless && self.is_recent(changed) {
            return Some(NodeFault::Recurring);
        }
        // The sandbox changes just before the start that follows the exit.
        let exit = latest.ago?;
        let last = last?;
        let is_at_exit = last.low <= exit.high && exit.low <= last.high + NODE_START;
        (is_at_exit && latest.shown == ObservedState::Running).then_some(NodeFault::Restarted)
    }

    /// A container that nothing but events and log lines shows.
    pub(crate) fn alone(self) -> Evidence {
        let recent = |is_wanted: fn(EventKind) -> bool| {
            self.newest(is_wanted).filter(|event| self.is_recent(event))
        };
        let backs_off = recent(|kind| matches!(kind, EventKind::BackOff(_))).is_some();
        let mut evidence = Evidence::new(Observation::new(ObservedState::Running, None));
        match self.newest(|kind| kind == EventKind::PullFailed) {
            _ if backs_off => {
                evidence.latest.shown = ObservedState::BackingOff;
                evidence.delay = self.delay();
            }
            Some(pull) if self.is_recent(pull) || !self.has(EventKind::Started) => {
                evidence.latest.shown = ObservedState::PullBackOff;
                let ages = self.all().filter_map(|event| self.clock.age_of(event.first));
                evidence.latest.age = ages.max_by_key(|age| age.low);
            }
            _ if self.is_blocked() => evidence.latest.shown = ObservedState::Other,
            _ => evidence.latest.ago = self.newest(is_kill).and_then(|kill| self.age(kill)),
        }
        // In a young pod, the age tells how far the waits have grown.
        let scheduled = self.newest(|kind| kind == EventKind::Scheduled).and_then(|e| self.age(e));
        evidence.latest.age = evidence.latest.age.or(scheduled.filter(|age| age.high < RAMP));
        let count = |is_wanted: fn(EventKind) -> bool| self.newest(is_wanted)?.count;
        let starts =
            count(|kind| kind == EventKind::Started).map(|starts| starts.saturating_sub(1));
        evidence.least_restarts = starts.max(count(is_kill)).unwrap_or(0);
        let (kills, span) = self.tally(is_kill);
        evidence.recurrence = span.map(|span| (kills, span));
        // Events expire, so in an old pod the first of two need not be of the same run.
        evidence.runs.extend(self.first_killed_run().filter(|&run| run < RENEWED || kills == 1));
        evidence
    }

    /// From the first start to the first kill, if both times are given to the second.
    fn first_killed_run(self) -> Option<Span> {
        let first = |event: &Event| event.first.or(event.last);
        let started = first(self.all().find(|event| event.kind == EventKind::Started)?)?;
        let run = match (started, first(self.all().find(|event| is_kill(event.kind))?)?) {
            (Moment::At(started), Moment::At(killed)) => killed.since(started)?,
            (Moment::Ago(started), Moment::Ago(killed)) if started.step == Span::SECOND => {
                started.value - killed.value
            }
            _ => return None,
        };
        Some(run).filter(|&run| run > Span::SECOND)
    }
}

/// The containers that a pod's events say are in trouble, or one with no name.
pub(crate) fn troubled_containers(pod: &Pod) -> Vec<&str> {
    let is_trouble = |kind| is_kill(kind) || matches!(kind, EventKind::BackOff(_));
    let events = pod.events.iter().filter(|event| is_trouble(event.kind));
    let mut names: Vec<&str> = events.filter_map(|event| event.container.as_deref()).collect();
    names.sort_unstable();
    names.dedup();
    names.truncate(Pod::MOST_CONTAINERS);
    if names.is_empty() { vec![""] } else { names }
}

/// How far a pod has come on its way to running, by an event.
fn progress(event: &Event) -> u8 {
    match (event.kind, event.message.as_ref().map(|message| message.kind)) {
        (
            _,
            Some(CauseKind::Scheduling | CauseKind::Log | CauseKind::Eviction | CauseKind::Sandbox),
        ) => 0,
        (EventKind::Scheduled, _) | (_, Some(CauseKind::Mount | CauseKind::Network)) => 1,
        (EventKind::Pulled | EventKind::PullFailed, _) | (_, Some(CauseKind::Pull)) => 2,
        (_, Some(CauseKind::Config | CauseKind::Start)) => 3,
        _ => 4,
    }
}

fn is_kill(kind: EventKind) -> bool {
    matches!(kind, EventKind::ProbeKill(_))
}
