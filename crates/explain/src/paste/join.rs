//! Makes one pod of the pieces that are about it.

use crashloop_kernel::Span;

use super::{Activity, ContainerDetail, Event, EventKind, Pod, Row, State, name};

/// A description may be taken this many restarts before or after a row of the same pod.
const DRIFT: u32 = 3;
/// Events may be listed this long after a row of the same pod.
const STALE: Span = Span::from_secs(3600);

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
    pod.node_lag = pod.node_lag.max(piece.node_lag);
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
        newer.spec = older.spec;
        newer.probes_known = older.probes_known;
    }
}

/// Whether `later` cannot be a row of the same pod: a count never falls while the pod grows older.
pub(super) fn is_other_pod(earlier: &Row, later: &Row) -> bool {
    let is_older = earlier.age.zip(later.age).is_some_and(|(then, now)| now.value >= then.value);
    // While STATUS is that of an init container, RESTARTS counts only those.
    is_older
        && later.restarts < earlier.restarts
        && !earlier.status.is_init()
        && !later.status.is_init()
}

/// The pods among `pods` that a piece with no name could be about. Of replicas that fail alike, the
/// first stands for all.
pub(super) fn owners(piece: &Pod, pods: &[Pod]) -> Vec<usize> {
    let mut candidates: Vec<usize> = (0..pods.len())
        .filter(|&index| !std::ptr::eq(&pods[index], piece) && may_own(&pods[index], piece))
        .collect();
    let row = |pod: &'_ Pod| pod.rows.last().cloned();
    // A weak sign, but better than losing a message that says why.
    let is_named_alike = |pod: &Pod| {
        let mut containers = piece.events.iter().filter_map(|event| event.container.as_deref());
        piece.events.iter().any(|event| event.message.is_some())
            && pod
                .name
                .as_ref()
                .is_some_and(|name| containers.any(|container| name.contains(container)))
    };
    let signs: [&dyn Fn(&Pod) -> bool; 6] = [
        &|pod| row(pod).is_some_and(|row| Some(row.restarts) == piece.restarts()),
        &|pod| row(pod).is_none_or(|row| row.restarts > 0 || is_down(&row)),
        &|pod| row(pod).is_none_or(|row| is_pulling(piece) == row.status.is_failed_pull()),
        &|pod| row(pod).is_none_or(|row| is_down(&row)),
        &|pod| row(pod).is_none_or(|row| has_run(piece) == (row.restarts > 0)),
        &is_named_alike,
    ];
    for sign in signs {
        if candidates.iter().any(|&index| sign(&pods[index])) {
            candidates.retain(|&index| sign(&pods[index]));
        }
    }
    let state = |&index: &usize| {
        let pod = &pods[index];
        let row = pod.rows.last().filter(|row| is_down(row))?;
        Some((&pod.namespace, name::of(pod.name.as_ref()?), row.restarts > 0))
    };
    let first = candidates.first().and_then(state).filter(|_| piece.containers.is_empty());
    if first.is_some() && candidates.iter().all(|index| state(index) == first) {
        candidates.truncate(1);
    }
    candidates
}

fn may_own(pod: &Pod, piece: &Pod) -> bool {
    let row = pod.rows.last();
    if piece.containers.is_empty() {
        let mut named = piece.events.iter().filter(|event| event.container.is_some());
        let is_known = |event: &Event| {
            pod.containers.iter().any(|container| event.may_be_about(&container.spec.name))
        };
        return match pod.containers[..] {
            [] => row.is_some_and(|row| !was_up_during(row, piece)),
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

/// Whether a row shows a pod that has stayed up since long before the piece's newest kill.
fn was_up_during(row: &Row, piece: &Pod) -> bool {
    let kills = piece.events.iter().filter(|event| matches!(event.kind, EventKind::ProbeKill(_)));
    let killed = kills.filter_map(|kill| kill.last?.ago()).map(|age| age.value + age.step).min();
    !is_down(row) && row.ago.zip(killed).is_some_and(|(ago, killed)| ago.value > killed + STALE)
}

/// Whether a piece shows that a container has run, or only what keeps it from being created.
fn has_run(piece: &Pod) -> bool {
    let newest = piece.events.iter().rev().find(|event| event.is_trouble());
    !newest.is_some_and(Event::blocks_creation)
}

fn is_down(row: &Row) -> bool {
    let is_unready = row.ready.is_some_and(|(ready, all)| ready < all);
    let has_completed = row.restarts == 0 && row.status.exit().is_some_and(|e| e.code() == 0);
    (is_unready || row.status.activity() != Activity::Running) && !has_completed
}

fn is_pulling(piece: &Pod) -> bool {
    piece.events.iter().any(|event| event.kind == EventKind::PullFailed)
}
