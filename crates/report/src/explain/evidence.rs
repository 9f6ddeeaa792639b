//! From what was pasted to what the analysis weighs.

use crashloop_analysis::explain::{Evidence, Interval, Observation, ObservedState};
use crashloop_kernel::{RestartPolicy, Role};
use crashloop_kube::paste::{Activity, ContainerDetail, Pod, Printed, Row, Run, State, Status};

use super::clock::Clock;

/// A pod that is known by its rows, or only by events.
pub(super) fn of_rows(pod: &Pod) -> Evidence {
    let mut evidence = match pod.rows.split_last() {
        Some((latest, earlier)) => {
            let mut evidence = Evidence::new(sighting(latest));
            evidence.earlier = earlier.iter().map(sighting).collect();
            let exited = pod.rows.iter().rfind(|row| row.status.activity() == Activity::Exited);
            evidence.exit = latest.status.exit().or(exited.and_then(|row| row.status.exit()));
            evidence
        }
        None if pod.backed_off => {
            let mut evidence = Evidence::new(Observation::new(ObservedState::BackingOff, None));
            evidence.delay = pod.delay;
            evidence
        }
        None => {
            let phase = pod.phase.as_ref();
            let mut evidence =
                Evidence::new(Observation::new(phase.map_or(ObservedState::Other, shown), Some(0)));
            evidence.exit = phase.and_then(Status::exit);
            evidence
        }
    };
    evidence.probe_killed = pod.probe_killed;
    evidence
}

fn sighting(row: &Row) -> Observation {
    let interval = |time: Printed| Interval::new(time.value, time.value + time.step);
    let mut sighting = Observation::new(shown(&row.status), Some(row.restarts));
    (sighting.ago, sighting.age) = (row.ago.map(interval), row.age.map(interval));
    (sighting.init, sighting.watched) = (row.status.is_init(), row.watched);
    // While an init container runs, READY says nothing about it.
    if let Some((ready, all)) = row.ready.filter(|_| !sighting.init) {
        (sighting.containers, sighting.unready) = (all, Some(all.saturating_sub(ready)));
    }
    sighting
}

fn shown(status: &Status) -> ObservedState {
    match status.activity() {
        Activity::Running => ObservedState::Running,
        Activity::Exited => ObservedState::Exited,
        Activity::BackingOff => ObservedState::BackingOff,
        Activity::FailedToStart => ObservedState::Down,
        Activity::Finished => ObservedState::Finished,
        _ => ObservedState::Other,
    }
}

/// One container of a pod that was described or dumped.
pub(super) fn of_container(pod: &Pod, container: &ContainerDetail, clock: Clock) -> Evidence {
    let newest = container.newest_exit();
    let finished = newest.and_then(|run| run.finished);
    let mut latest = Observation::new(container_shown(pod, container), container.restarts);
    latest.ago = finished.and_then(|finished| clock.since(finished));
    latest.age = pod.created.and_then(|created| clock.since(created));
    latest.init = container.spec.role == Role::Init && container.spec.probes().next().is_none();
    latest.unready = container.ready.map(|ready| u32::from(!ready));

    let mut evidence = Evidence::new(latest);
    evidence.exit_age = finished.zip(pod.created).and_then(|(exit, created)| exit.since(created));
    evidence.exit = newest.and_then(Run::exit);
    evidence.runs = container.last.iter().chain(newest).filter_map(Run::length).collect();
    let previous_exit = container.last.as_ref().and_then(|run| run.finished);
    evidence.waited = container.started().zip(previous_exit).and_then(|(to, from)| to.since(from));
    if let Some(State::Waiting(_, delay)) = container.state {
        evidence.delay = delay;
    }
    let probes_known = container.probes_known || container.spec.probes().next().is_some();
    evidence.container = probes_known.then(|| container.spec.clone());
    evidence.probe_killed = container.probe_killed || pod.probe_killed;
    evidence
}

fn container_shown(pod: &Pod, container: &ContainerDetail) -> ObservedState {
    let phase = pod.phase.as_ref();
    let policy = pod.restart_policy.unwrap_or(RestartPolicy::Always);
    match &container.state {
        _ if phase.is_some_and(|phase| *phase == Status::new("Terminating")) => {
            ObservedState::Other
        }
        _ if phase.is_some_and(|phase| shown(phase) == ObservedState::Finished) => {
            ObservedState::Finished
        }
        Some(State::Terminated(run)) => {
            let restarted =
                run.exit().is_none_or(|exit| container.spec.restarts_after(exit, policy));
            if restarted { ObservedState::Down } else { ObservedState::Finished }
        }
        Some(State::Running(_)) => ObservedState::Running,
        Some(State::Waiting(Some(reason), _)) => shown(reason),
        // The state was cut off. Of an exit, that it happened is all that is known.
        Some(State::Waiting(None, _)) | None if container.last.is_some() => ObservedState::Down,
        Some(State::Waiting(None, _)) => ObservedState::Other,
        None if container.restarts > Some(0) && pod.backed_off => ObservedState::Down,
        None if container.restarts > Some(0) => ObservedState::Running,
        None => phase.map_or(ObservedState::Other, shown),
    }
}
