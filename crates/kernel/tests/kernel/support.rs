//! Short ways to write a scenario and to read a trial of it.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, Detail, EventKind, Instant, Job, PodId, PodStatus, Probe, RestartPolicy, Scenario,
    Setup, Span, Timing, TrialSummary, Workload,
};

pub(crate) fn secs(seconds: u64) -> Span {
    Span::from_secs(seconds)
}

pub(crate) fn at(seconds: u64) -> Instant {
    Instant::at(secs(seconds))
}

/// `value`, after `change`.
pub(crate) fn with<T>(mut value: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut value);
    value
}

/// A regular container that exits with code 1 after `run`.
pub(crate) fn crashing(name: &str, run: &str) -> Container {
    with(Container::new(name), |c| c.run = run.parse().unwrap())
}

/// A container that stays up, but fails its probes until `healthy_after`.
pub(crate) fn slow(healthy_after: &str, probes: impl FnOnce(&mut Container)) -> Container {
    with(with(Container::new("app"), |c| c.healthy_after = healthy_after.parse().unwrap()), probes)
}

pub(crate) fn probe(delay: u64, period: u64, threshold: u32) -> Option<Probe> {
    Some(with(Probe::default(), |probe| {
        (probe.initial_delay, probe.period) = (secs(delay), secs(period));
        probe.failure_threshold = threshold;
    }))
}

/// A container whose default liveness probe always fails.
pub(crate) fn unresponsive() -> Container {
    slow("never", |c| c.liveness = Some(Probe::default()))
}

pub(crate) fn pod(
    containers: impl Into<Vec<Container>>,
    change: impl FnOnce(&mut Setup),
) -> Scenario {
    with(Setup::new(containers.into()), change).validate().unwrap()
}

pub(crate) fn lone(container: Container) -> Scenario {
    pod([container], |_| {})
}

/// Makes a setup a Job's.
pub(crate) fn as_job(setup: &mut Setup, policy: RestartPolicy, change: impl FnOnce(&mut Job)) {
    (setup.restart_policy, setup.workload) = (policy, Workload::Job(with(Job::default(), change)));
}

pub(crate) fn trials(count: u64) -> impl Iterator<Item = Timing> + Clone {
    (0..count).map(|trial| Timing::Sampled { seed: 0, trial })
}

/// What `pick` makes of each event of one trial.
pub(crate) fn gather<T>(
    scenario: &Scenario,
    timing: Timing,
    until: Instant,
    detail: Detail,
    mut pick: impl FnMut(Instant, PodId, EventKind<'_>) -> Option<T>,
) -> (Vec<T>, TrialSummary) {
    let mut found = Vec::new();
    let report = scenario.simulate(timing, until, detail, |event| {
        found.extend(pick(event.at, event.pod, event.kind));
        ControlFlow::Continue(())
    });
    (found, report)
}

/// When the events that are `wanted` happen, in seconds.
pub(crate) fn times(
    scenario: &Scenario,
    timing: Timing,
    until: u64,
    wanted: impl Fn(EventKind<'_>) -> bool,
) -> Vec<f64> {
    let pick = |at: Instant, _, kind: EventKind<'_>| wanted(kind).then(|| at.as_secs_f64());
    gather(scenario, timing, at(until), Detail::Everything, pick).0
}

/// Like [`times`] with nominal timing, where they are whole seconds.
pub(crate) fn nominal(
    scenario: &Scenario,
    until: u64,
    wanted: impl Fn(EventKind<'_>) -> bool,
) -> Vec<u64> {
    let found = times(scenario, Timing::Nominal, until, wanted);
    assert!(found.iter().all(|at| at.fract() == 0.0), "{found:?} are not whole seconds");
    found.into_iter().map(|at| at as u64).collect()
}

pub(crate) fn restart(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::Started { restart: 1.., .. })
}

pub(crate) fn start_of(index: usize) -> impl Fn(EventKind<'_>) -> bool {
    move |kind| matches!(kind, EventKind::Started { container, .. } if container == index)
}

pub(crate) fn created(kind: EventKind<'_>) -> bool {
    kind == EventKind::Created
}

pub(crate) fn ready(kind: EventKind<'_>) -> bool {
    kind == EventKind::Ready(true)
}

pub(crate) fn statuses(
    scenario: &Scenario,
    timing: Timing,
    until: u64,
) -> Vec<(Instant, PodStatus)> {
    let pick = |at, _, kind: EventKind<'_>| match kind {
        EventKind::Status(status) => Some((at, status.clone())),
        _ => None,
    };
    gather(scenario, timing, at(until), Detail::Statuses, pick).0
}

/// The nominal status at `seconds`.
pub(crate) fn status_at(scenario: &Scenario, seconds: u64) -> PodStatus {
    statuses(scenario, Timing::Nominal, seconds).pop().unwrap().1
}

/// READY, STATUS, RESTARTS and the phase, nominally at `seconds`.
pub(crate) fn row_at(scenario: &Scenario, seconds: u64) -> String {
    let status = status_at(scenario, seconds);
    let row = status.row(scenario, at(seconds));
    format!("{}/{} {} {} {}", row.ready, row.total, row.status, row.restarts, status.phase.name())
}

/// A sample of numbers, in order.
pub(crate) struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(with(Vec::from_iter(values), |values| values.sort_by(f64::total_cmp)))
    }
}

impl Sample {
    /// By nearest rank.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.0[(percent * self.0.len()).div_ceil(100).max(1) - 1]
    }

    pub(crate) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub(crate) fn share(&self, wanted: impl Fn(f64) -> bool) -> f64 {
        self.0.iter().filter(|&&value| wanted(value)).count() as f64 / self.0.len() as f64
    }

    /// Asserts that all of it is in `low..=high`, and that it comes within `slack` of both ends.
    #[track_caller]
    pub(crate) fn assert_fills(&self, low: f64, high: f64, slack: f64) {
        let (least, most) = (self.percentile(0), self.percentile(100));
        assert!((low..=low + slack).contains(&least), "the least is {least}, not just over {low}");
        assert!((high - slack..=high).contains(&most), "the most is {most}, not just under {high}");
    }
}
