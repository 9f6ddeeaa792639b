//! One pod's events, as the API server holds them at a given age.

use std::collections::HashMap;
use std::ops::ControlFlow;

use crashloop_kernel::{Detail, End, Event, EventKind, Exit, Instant, Scenario, Span, Timing};
use serde::Serialize;

use super::correlator::{Correlator, Notice, Record, Severity};
use super::notices::{self, Step};
use super::seconds::Seconds;
use super::subject::Subject;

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

/// The events of the `nth` pod in slot 0 when it is `age` old, oldest first. If this trial has fewer
/// pods, they are those of its last.
pub(super) fn view(
    subject: &Subject,
    timing: Timing,
    nth: u32,
    age: Span,
) -> Option<Vec<EventView>> {
    let scenario = subject.scenario;
    let mut recorder = Recorder::new(subject, Instant::ZERO);
    let mut pods = 0;
    let trial = scenario.track(timing, Instant::NEVER, Detail::Everything, |tracker, event| {
        if tracker.pods() > pods && pods < nth {
            recorder = Recorder::new(subject, event.at);
            pods = tracker.pods();
        }
        let is_over = event.at - recorder.created > age || tracker.pods() > pods;
        if is_over && pods == nth {
            return ControlFlow::Break(());
        }
        if !is_over && event.pod == tracker.pod() {
            recorder.hear(event);
        }
        ControlFlow::Continue(())
    });
    if trial.summary().end == End::TooLong {
        return None;
    }
    recorder.confirm_start();

    let mut scheduler = Correlator::new(scenario.version);
    let Subject { name, namespace, .. } = subject;
    let message = format!("Successfully assigned {namespace}/{name} to <node>").into();
    let scheduled =
        Notice { severity: Severity::Normal, reason: "Scheduled", container: None, message };
    scheduler.record(Span::ZERO, &scheduled);

    let kubelets = recorder.kubelets.into_iter().map(|kubelet| ("kubelet", kubelet));
    let sources = [("default-scheduler", scheduler)].into_iter().chain(kubelets);
    let views = sources.flat_map(|(from, source)| {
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

/// Turns what the kernel reports about one pod into the kubelet's events.
struct Recorder<'s> {
    subject: &'s Subject<'s>,
    created: Instant,
    /// A start that is still to be recorded, since the runtime may yet refuse it.
    starting: Option<(Instant, usize)>,
    /// A long loop repeats the same few steps millions of times.
    wordings: HashMap<(usize, Step), Vec<Notice>>,
    /// Before and after the kubelet's restart: a new kubelet counts from 1 again.
    kubelets: [Correlator; 2],
}

impl<'s> Recorder<'s> {
    fn new(subject: &'s Subject<'s>, created: Instant) -> Self {
        let kubelets = std::array::from_fn(|_| Correlator::new(subject.scenario.version));
        Self { subject, created, starting: None, wordings: HashMap::new(), kubelets }
    }

    fn hear(&mut self, Event { at, kind, .. }: Event<'_>) {
        let (container, step) = match kind {
            EventKind::Started { container, restart, .. } => {
                (container, Step::Create { first: restart == 0 })
            }
            EventKind::Exited { container, exit: Exit::StartError, .. } => {
                self.starting.take_if(|&mut (_, starting)| starting == container);
                (container, Step::FailStart)
            }
            EventKind::Refused { container, .. } => (container, Step::RefuseStart),
            EventKind::PullFailed { container, .. } => (container, Step::FailPull),
            EventKind::PullRefused { container, .. } => (container, Step::RefusePull),
            EventKind::ConfigFailed { container, .. } => (container, Step::FailConfig),
            EventKind::ProbeFailed { container, probe, .. } => (container, Step::FailProbe(probe)),
            EventKind::Killing { container, reason, .. } => (container, Step::Kill(reason)),
            EventKind::PreStopFailed { container, .. } => (container, Step::FailPreStop),
            EventKind::PastDeadline => return self.record_of_pod(at, &notices::past_deadline()),
            EventKind::SandboxChanged => {
                return self.record_of_pod(at, &notices::sandbox_changed());
            }
            _ => return,
        };
        self.confirm_start();
        self.record(at, container, step);
        self.starting = matches!(step, Step::Create { .. }).then_some((at, container));
    }

    fn confirm_start(&mut self) {
        if let Some((at, container)) = self.starting.take() {
            self.record(at, container, Step::Start);
        }
    }

    fn kubelet_at(&self, at: Instant) -> usize {
        let restart = self.subject.scenario.kubelet_restarted_at;
        restart.is_some_and(|restart| at.elapsed() >= restart).into()
    }

    fn record_of_pod(&mut self, at: Instant, notice: &Notice) {
        self.confirm_start();
        self.kubelets[self.kubelet_at(at)].record(at - self.created, notice);
    }

    fn record(&mut self, at: Instant, container: usize, step: Step) {
        let kubelet = &mut self.kubelets[self.kubelet_at(at)];
        let wording = self.wordings.entry((container, step));
        for notice in wording.or_insert_with(|| notices::of(self.subject, container, step)) {
            kubelet.record(at - self.created, notice);
        }
    }
}
