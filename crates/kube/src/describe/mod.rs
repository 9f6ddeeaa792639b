//! What `kubectl describe pod` would show.

mod containers;
mod correlator;
mod events;
mod notices;
mod print;
mod seconds;
mod subject;

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, End, EventKind, Instant, PodStatus, Scenario, Timing, Version};
use serde::Serialize;

use containers::ContainerView;
use events::EventView;
use seconds::Seconds;
use subject::Subject;

/// A pod's phase, conditions, containers and events at one moment.
///
/// It prints in kubectl's layout and serializes with times in seconds. There is no wall clock, so
/// a moment is given as the pod's age. What only a cluster knows stands in angle brackets.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Description {
    name: String,
    namespace: String,
    #[serde(rename = "age_seconds")]
    age: Seconds,
    phase: &'static str,
    reason: Option<&'static str>,
    terminating: bool,
    conditions: Vec<ConditionView>,
    init_containers: Vec<ContainerView>,
    containers: Vec<ContainerView>,
    events: Vec<EventView>,
    /// It stands for kubectl's version too.
    #[serde(skip)]
    version: Version,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct ConditionView {
    #[serde(rename = "type")]
    kind: &'static str,
    status: bool,
    reason: Option<&'static str>,
}

impl Description {
    /// Describes the newest pod in slot 0 at `at`, as `name` in `namespace`.
    ///
    /// The states come from a run with the `state` timing, and the events from one with the `events`
    /// timing, for the same pod at the same age. Give one trial for both to see one pod throughout.
    /// Nominal timing leaves out the syncs that repeat a BackOff event, so only sampled timing gives
    /// true counts.
    ///
    /// It is `None` if the pod is gone and not replaced, or if the simulation takes too many steps.
    ///
    /// ```
    /// use crashloop_kernel::{Container, Instant, Setup, Timing};
    /// use crashloop_kube::describe::Description;
    ///
    /// let mut app = Container::new("app");
    /// app.run = "5s".parse()?;
    /// let scenario = Setup::new(vec![app]).validate()?;
    ///
    /// let (trial, at) = (Timing::Sampled { seed: 0, trial: 0 }, Instant::at("150s".parse()?));
    /// let pod = Description::observe(&scenario, trial, trial, at, "web", "default");
    /// assert!(pod.is_some_and(|pod| pod.to_string().contains("Restart Count:  4")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn observe(
        scenario: &Scenario,
        state: Timing,
        events: Timing,
        at: Instant,
        name: &str,
        namespace: &str,
    ) -> Option<Self> {
        let subject = Subject { scenario, name, namespace };
        let (status, pods) = newest_pod(scenario, state, at)?;
        let age = at - status.created;
        let conditions = status.conditions(scenario).into_iter().map(|condition| ConditionView {
            kind: condition.kind,
            status: condition.holds,
            reason: condition.reason,
        });
        let (init_containers, containers) = containers::view(&subject, &status);
        Some(Self {
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            age: Seconds(age),
            phase: status.phase.name(),
            reason: status.reason,
            terminating: status.terminating,
            conditions: conditions.collect(),
            init_containers,
            containers,
            events: events::view(&subject, events, pods, age)?,
            version: scenario.version,
        })
    }
}

/// The status of the newest pod in slot 0, and how many pods have held the slot.
fn newest_pod(scenario: &Scenario, timing: Timing, at: Instant) -> Option<(PodStatus, u32)> {
    let mut newest = None;
    let trial = scenario.track(timing, at, Detail::Statuses, |tracker, event| {
        match event.kind {
            EventKind::Status(status) if event.pod == tracker.pod() => {
                newest = Some(status.clone())
            }
            _ => {}
        }
        ControlFlow::Continue(())
    });
    let is_known = trial.summary().end != End::TooLong && trial.tracker().is_listed(at);
    Some((newest.filter(|_| is_known)?, trial.tracker().pods()))
}
