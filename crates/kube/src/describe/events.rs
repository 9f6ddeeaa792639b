//! One pod's events, as the API server holds them at a given age.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;

use crashloop_kernel::{Detail, End, Event, EventKind, Instant, PodId, Scenario, Span, Timing};
use serde::Serialize;

use super::correlator::{Correlator, Notice, Record, Severity};
use super::notices::{self, Step};
use super::{Seconds, Subject};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct EventView {
    #[serde(rename = "type")]
    pub severity: Severity,
    pub reason: &'static str,
    pub from: &'static str,
    pub container: Option<String>,
    pub message: String,
    /// The count at the last write that the spam filter let through.
    pub count: u64,
    /// How often it has really happened.
    pub true_count: u64,
    #[serde(rename = "first_seconds")]
    pub first: Seconds,
    #[serde(rename = "last_seconds")]
    pub last: Seconds,
}

/// The events of the pod with so many `predecessors` in slot 0 when it is `age` old, oldest first.
pub(super) fn view(
    subject: &Subject,
    timing: Timing,
    predecessors: usize,
    age: Span,
) -> Option<Vec<EventView>> {
    let scenario = subject.scenario;
    let (pod, created) = counterpart(scenario, timing, predecessors)?;
    // A trial draws its fix first, so a run of no length tells when that comes.
    let no_run = scenario.simulate(timing, Instant::ZERO, Detail::Runs, |_| ControlFlow::Break(()));
    let mut recorder = Recorder {
        subject,
        created,
        fixed_at: no_run.fixed_at.unwrap_or(Instant::NEVER),
        running: BTreeSet::new(),
        wordings: HashMap::new(),
        kubelet: Correlator::new(scenario.version),
    };
    let report = scenario.simulate(timing, created + age, Detail::Everything, |event| {
        if event.pod == pod {
            recorder.hear(event);
        }
        ControlFlow::Continue(())
    });
    if report.end == End::TooLong {
        return None;
    }

    let mut scheduler = Correlator::new(scenario.version);
    let Subject { name, namespace, .. } = subject;
    let message = format!("Successfully assigned {namespace}/{name} to <node>").into();
    let scheduled =
        Notice { severity: Severity::Normal, reason: "Scheduled", container: None, message };
    scheduler.record(Span::ZERO, &scheduled);

    let sources = [("default-scheduler", scheduler), ("kubelet", recorder.kubelet)];
    let views = sources.into_iter().flat_map(|(from, source)| {
        source.stored(age).into_iter().map(move |record| one(scenario, from, record))
    });
    Some(views.collect())
}

fn one(scenario: &Scenario, from: &'static str, record: Record) -> EventView {
    let Notice { severity, reason, container, message } = record.notice;
    let container = container.and_then(|index| scenario.containers.get(index));
    EventView {
        severity,
        reason,
        from,
        container: container.map(|container| container.name.clone()),
        message: message.to_string(),
        count: record.count,
        true_count: record.true_count,
        first: Seconds(record.first),
        last: Seconds(record.last),
    }
}

/// The pod of this trial that has so many predecessors, or else its last, and when it is created.
fn counterpart(
    scenario: &Scenario,
    timing: Timing,
    predecessors: usize,
) -> Option<(PodId, Instant)> {
    let (mut newest, mut to_pass) = (None, predecessors);
    scenario.simulate(timing, Instant::NEVER, Detail::Runs, |event| {
        if event.pod.slot == 0 && event.kind == EventKind::Created {
            newest = Some((event.pod, event.at));
            match to_pass.checked_sub(1) {
                Some(fewer) => to_pass = fewer,
                None => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    });
    newest
}

/// Turns what the kernel reports about one pod into the kubelet's events.
struct Recorder<'s> {
    subject: &'s Subject<'s>,
    created: Instant,
    fixed_at: Instant,
    running: BTreeSet<usize>,
    /// A long loop repeats the same few steps millions of times.
    wordings: HashMap<(usize, Step), Vec<Notice>>,
    kubelet: Correlator,
}

impl Recorder<'_> {
    fn hear(&mut self, Event { at, kind, .. }: Event<'_>) {
        match kind {
            EventKind::Started { container, restart, .. } => {
                self.running.insert(container);
                let step = Step::Start { first: restart == 0, fixed: at >= self.fixed_at };
                self.record(at, container, step);
            }
            EventKind::Exited { container, .. } => _ = self.running.remove(&container),
            EventKind::Refused { container, .. } => self.record(at, container, Step::RefuseStart),
            EventKind::PullFailed { container, .. } => self.record(at, container, Step::FailPull),
            EventKind::PullRefused { container, .. } => {
                self.record(at, container, Step::RefusePull)
            }
            EventKind::ConfigFailed { container, .. } => {
                self.record(at, container, Step::FailConfig)
            }
            EventKind::ProbeFailed { container, probe, .. } => {
                self.record(at, container, Step::FailProbe(probe));
            }
            EventKind::Killing { container, probe, .. } => {
                self.record(at, container, Step::Kill(probe));
            }
            // A kubelet that is out of reach stops nothing.
            EventKind::Deleted { gone_at, .. } if gone_at < Instant::NEVER => {
                for container in std::mem::take(&mut self.running) {
                    self.record(at, container, Step::Kill(None));
                }
            }
            _ => {}
        }
    }

    fn record(&mut self, at: Instant, container: usize, step: Step) {
        let wording = self.wordings.entry((container, step));
        for notice in wording.or_insert_with(|| notices::of(self.subject, container, step)) {
            self.kubelet.record(at - self.created, notice);
        }
    }
}
