//! From rows and statuses to what the analysis weighs.

use crate::infer::{Evidence, Interval, NodeFault, Observation, ObservedState};
use crate::paste::{Activity, ContainerDetail, Pod, Row, Run, State, Status};
use crashloop_kernel::{Curve, RestartPolicy, Role};

use crate::evidence::clock::Clock;

/// A pod as its rows show it. `None` if it has none.
pub(crate) fn of_rows(rows: &[Row]) -> Option<Evidence> {
    let (latest, earlier) = rows.split_last()?;
    let mut evidence = Evidence::new(observation(latest));
    evidence.earlier = earlier.iter().map(observation).collect();
    let exited = rows.iter().rfind(|row| row.status.activity() == Activity::Exited);
    evidence.exit = latest.status.exit().or(exited.and_then(|row| row.status.exit()));
    let is_lost = latest.status.reason() == "Unknown";
    evidence.node_fault = is_lost.then_some(NodeFault::Restarted);
    Some(evidence)
}

/// A pod of which only the phase is known.
pub(crate) fn of_phase(phase: &Status) -> Evidence {
    let mut evidence = Evidence::new(Observation::new(shown(phase), Some(0)));
    evidence.exit = phase.exit();
    evidence
}

fn observation(row: &Row) -> Observation {
    let is_ready = row.ready.is_some_and(|(ready, all)| ready == all);
    let shown = match row.status.is_known() {
        false if row.status.is_missing() && is_ready => ObservedState::Running,
        // A status that is not understood cannot deny a loop.
        false if row.status.is_missing() || row.restarts > 0 => ObservedState::Unknown,
        _ => shown(&row.status),
    };
    let mut seen = Observation::new(shown, Some(row.restarts));
    seen.ago = row.ago.map(Interval::from);
    seen.age = row.age.map(Interval::from);
    seen.init = row.status.is_init();
    seen.watched = row.watched;
    match row.ready {
        // Beside a container that is ready, an init container can only be a sidecar.
        Some((ready, _)) if seen.init => {
            seen.init = ready == 0 || seen.shown == ObservedState::Running
        }
        Some((ready, all)) => {
            seen.containers = all;
            seen.unready = Some(all.saturating_sub(ready));
        }
        None => {}
    }
    seen
}

fn shown(status: &Status) -> ObservedState {
    match status.activity() {
        Activity::Running => ObservedState::Running,
        Activity::Exited => ObservedState::Exited,
        Activity::BackingOff => ObservedState::BackingOff,
        Activity::FailedToStart => ObservedState::Down,
        Activity::Finished => ObservedState::Finished,
        _ if status.reason() == "ErrImagePull" => ObservedState::PullFailed,
        _ if status.is_failed_pull() => ObservedState::PullBackOff,
        _ => ObservedState::Other,
    }
}

/// One container of a pod that was described or dumped.
pub(crate) fn of_container(pod: &Pod, container: &ContainerDetail, clock: Clock) -> Evidence {
    let finished = container.newest_exit().and_then(|run| run.finished);
    let mut latest = Observation::new(container_shown(pod, container), container.restarts);
    latest.ago = finished.and_then(|finished| clock.since(finished));
    // An exit shows that the paste is fresh. The pod's creation does not.
    let is_dated = clock.known().is_some() || finished.is_some();
    latest.age = pod.created.filter(|_| is_dated).and_then(|created| clock.since(created));
    latest.init = container.spec.role == Role::Init && container.spec.probes().next().is_none();
    latest.unready = container.ready.map(|ready| u32::from(!ready));

    let mut evidence = Evidence::new(latest);
    evidence.exit_age = finished.zip(pod.created).and_then(|(exit, created)| exit.since(created));
    let previous_exit = container.last.as_ref().and_then(|run| run.finished);
    evidence.waited = container.started().zip(previous_exit).and_then(|(to, from)| to.since(from));
    let started = container.started().filter(|_| finished.is_none());
    evidence.started_ago = container
        .started_ago
        .map(Interval::from)
        .or(started.and_then(|started| clock.since(started)));
    if let [_] = pod.containers[..] {
        let earlier = pod.rows.iter().filter(|row| Some(row.restarts) <= container.restarts);
        evidence.earlier = earlier.map(observation).collect();
        evidence.earlier.pop_if(|row| row.restarts == container.restarts);
    }
    add_cause(&mut evidence, container);
    add_times(&mut evidence, container);
    evidence
}

/// Adds how a container's last run ended. That holds even if the pod has moved on since.
pub(crate) fn add_cause(evidence: &mut Evidence, container: &ContainerDetail) {
    let newest = container.newest_exit();
    evidence.exit = evidence.exit.or(newest.and_then(Run::exit));
    let probes_known = container.probes_known || container.spec.probes().next().is_some();
    evidence.container = probes_known.then(|| container.spec.clone());
    let is_current = container.restarts.is_none_or(|own| Some(own) >= evidence.latest.restarts);
    if let Some(lost) = newest.filter(|run| is_current && run.was_lost()) {
        // A short run and then a wait: the node only interrupted a loop.
        let is_short = lost.length().is_some_and(|run| run < Curve::RESET_AFTER);
        let was_looping = is_short && evidence.latest.shown == ObservedState::BackingOff;
        evidence.node_fault = (!was_looping).then_some(NodeFault::Restarted);
    }
}

/// Adds a container's runs, and the delay that it states.
pub(crate) fn add_times(evidence: &mut Evidence, container: &ContainerDetail) {
    let runs = container.last.iter().chain(container.newest_exit());
    evidence.runs = runs.filter_map(Run::length).collect();
    let is_current = container.restarts.is_none_or(|own| Some(own) == evidence.latest.restarts);
    if let (true, Some(State::Waiting(_, delay))) = (is_current, &container.state) {
        evidence.delay = delay.filter(|_| evidence.latest.shown == ObservedState::BackingOff);
    }
}

fn container_shown(pod: &Pod, container: &ContainerDetail) -> ObservedState {
    let phase = pod.phase.as_ref();
    let policy = pod.restart_policy.unwrap_or(RestartPolicy::Always);
    let shows_trouble =
        container.ready == Some(false) || container.restarts > Some(2) || pod.backed_off;
    match &container.state {
        _ if phase.is_some_and(|phase| phase.reason() == "Terminating") => ObservedState::Other,
        _ if phase.is_some_and(|phase| shown(phase) == ObservedState::Finished) => {
            ObservedState::Finished
        }
        Some(State::Terminated(run)) => {
            let restarted =
                run.exit().is_none_or(|exit| container.spec.restarts_after(exit, policy));
            if restarted { ObservedState::Down } else { ObservedState::Finished }
        }
        Some(State::Running(_)) => ObservedState::Running,
        Some(State::Waiting(Some(reason), _))
            if reason.is_known() || !shows_trouble || container.last.is_none() =>
        {
            shown(reason)
        }
        Some(State::Waiting(Some(_), _)) => ObservedState::Down,
        // The state was cut off. If it is ready it runs; else only the exit is known.
        None if container.ready == Some(true) => ObservedState::Running,
        // A healthy container has a last state too.
        None if container.last.is_some() && !shows_trouble => ObservedState::Running,
        Some(State::Waiting(None, _)) | None if container.last.is_some() => ObservedState::Down,
        Some(State::Waiting(None, _)) if container.restarts == Some(0) => ObservedState::Other,
        Some(State::Waiting(None, _)) => ObservedState::Unknown,
        None if container.restarts > Some(0) && pod.backed_off => ObservedState::Down,
        None if container.restarts > Some(0) => ObservedState::Running,
        None => phase.map_or(ObservedState::Unknown, shown),
    }
}
