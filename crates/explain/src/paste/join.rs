//! Makes one pod of the pieces that are about it.

use super::{Activity, ContainerDetail, EventKind, Pod, Row, State};

/// A description may be taken this many restarts before or after a row of the same pod.
const DRIFT: u32 = 3;

/// Whether `later` is another pod of the same name, as a StatefulSet makes them.
pub(super) fn is_replacement(known: &Pod, later: &Pod) -> bool {
    let apart = |a: &Pod, b: &Pod| a.created.zip(b.created).and_then(|(a, b)| a.since(b));
    // `describe` gives the time at which the node took the pod, and YAML that of its creation.
    let is_other =
        apart(known, later).or(apart(later, known)).is_some_and(|gap| gap.as_secs() > 60);
    let has_fallen = later.restarts() == Some(0) && known.restarts() > Some(0);
    !known.containers.is_empty() && !later.containers.is_empty() && (is_other || has_fallen)
}

/// Adds a piece to a pod. Of two statuses the newer is kept, with what only the older shows.
pub(super) fn absorb(pod: &mut Pod, mut piece: Pod) {
    let newness = |pod: &Pod| (!pod.containers.is_empty(), pod.restarts(), pod.newest_timestamp());
    if newness(&piece) >= newness(pod) {
        std::mem::swap(&mut pod.containers, &mut piece.containers);
        std::mem::swap(&mut pod.phase, &mut piece.phase);
    }
    for older in piece.containers {
        let (is_only, has_room) =
            (pod.containers.len() == 1, pod.containers.len() < Pod::MOST_CONTAINERS);
        let is_same = |c: &&mut ContainerDetail| {
            c.spec.name == older.spec.name
                || (is_only && (c.spec.name.is_empty() || older.spec.name.is_empty()))
        };
        match pod.containers.iter_mut().find(is_same) {
            Some(newer) => complete(newer, older),
            None if !older.spec.name.is_empty() && has_room => pod.containers.push(older),
            None => {}
        }
    }
    pod.line = pod.line.min(piece.line);
    pod.events.append(&mut piece.events);
    pod.name = pod.name.take().or(piece.name);
    pod.namespace = pod.namespace.take().or(piece.namespace);
    pod.node = pod.node.take().or(piece.node);
    pod.owner = pod.owner.take().or(piece.owner);
    pod.phase = pod.phase.take().or(piece.phase);
    pod.listed_after = pod.listed_after.max(piece.listed_after);
    pod.created = pod.created.or(piece.created);
    pod.restart_policy = pod.restart_policy.or(piece.restart_policy);
}

fn complete(newer: &mut ContainerDetail, older: ContainerDetail) {
    if newer.restarts == older.restarts || newer.restarts.is_none() || older.restarts.is_none() {
        newer.restarts = newer.restarts.or(older.restarts);
        newer.last = newer.last.take().or(older.last);
        match (&mut newer.state, older.state) {
            (Some(State::Waiting(_, delay @ None)), Some(State::Waiting(_, stated))) => {
                *delay = stated;
            }
            (state @ None, older) => *state = older,
            _ => {}
        }
    }
    newer.memory_limit = newer.memory_limit.take().or(older.memory_limit);
    if !newer.probes_known && (older.probes_known || older.spec.probes().next().is_some()) {
        (newer.spec, newer.probes_known) = (older.spec, older.probes_known);
    }
}

/// The one pod among `pods` that a piece with no name must be about.
pub(super) fn owner_of(piece: &Pod, pods: &[Pod]) -> Option<usize> {
    let mut candidates: Vec<usize> = (0..pods.len())
        .filter(|&index| !std::ptr::eq(&pods[index], piece) && may_own(&pods[index], piece))
        .collect();
    let row = |pod: &'_ Pod| pod.rows.last().cloned();
    let signs: [&dyn Fn(&Pod) -> bool; 4] = [
        &|pod| row(pod).is_some_and(|row| Some(row.restarts) == piece.restarts()),
        &|pod| row(pod).is_none_or(|row| row.restarts > 0 || is_down(&row)),
        &|pod| row(pod).is_none_or(|row| is_pulling(piece) == row.status.is_failed_pull()),
        &|pod| row(pod).is_none_or(|row| is_down(&row)),
    ];
    for sign in signs {
        if candidates.iter().any(|&index| sign(&pods[index])) {
            candidates.retain(|&index| sign(&pods[index]));
        }
    }
    candidates.first().copied().filter(|_| candidates.len() == 1)
}

fn may_own(pod: &Pod, piece: &Pod) -> bool {
    let row = pod.rows.last();
    if piece.containers.is_empty() {
        let mut named = piece.events.iter().filter(|event| event.container.is_some());
        let is_known = |event: &super::Event| {
            pod.containers.iter().any(|container| event.may_be_about(&container.spec.name))
        };
        return match pod.containers[..] {
            [] => row.is_some(),
            _ => named.all(is_known),
        };
    }
    let Some(row) = row.filter(|_| pod.containers.is_empty()) else { return false };
    let is_part = row.ready.is_some_and(|(_, all)| all as usize > piece.containers.len());
    let has_exited = piece.containers.iter().any(|container| container.newest_exit().is_some());
    match piece.restarts() {
        Some(count) if (count == 0) != (row.restarts == 0) && !is_down(row) => false,
        Some(count) if is_part => count <= row.restarts.saturating_add(DRIFT),
        Some(count) => count.abs_diff(row.restarts) <= DRIFT.max(count / 4),
        None => !has_exited || row.restarts > 0 || is_down(row),
    }
}

fn is_down(row: &Row) -> bool {
    let is_unready = row.ready.is_some_and(|(ready, all)| ready < all);
    let has_completed = row.restarts == 0 && row.status.exit().is_some_and(|e| e.code() == 0);
    (is_unready || row.status.activity() != Activity::Running) && !has_completed
}

fn is_pulling(piece: &Pod) -> bool {
    piece.events.iter().any(|event| event.kind == EventKind::PullFailed)
}
