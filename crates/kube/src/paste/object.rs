//! `-o json` and `-o yaml`: a pod, a list of them, or just a part of a status.

use crashloop_kernel::{Probe, ProbeKind, RestartPolicy, Role, Span};

use super::clean::Line;
use super::describe::MOST_CONTAINERS;
use super::roster::Roster;
use super::{ContainerDetail, Pod, Run, State, Status, Timestamp, events};
use crate::ReadError;
use crate::yaml::{self, Node};

/// Reads a block of lines, and says whether it was well-formed.
pub(super) fn read(lines: &[Line<'_>], roster: &mut Roster) -> bool {
    let before = lines.first().map_or(0, |line| line.number - 1);
    let report = |error: ReadError, roster: &mut Roster| {
        let line = error.line.unwrap_or(1).min(lines.len());
        let words = lines.get(line.saturating_sub(1)).map(Line::words).unwrap_or_default();
        roster.unreadable(before + line, &words, error.message);
    };
    // YAML allows no tab in an indent, so an editor put it there, for one of kubectl's levels.
    let spaced = |line: &Line<'_>| {
        let rest = line.text.trim_start_matches('\t');
        "  ".repeat(line.text.len() - rest.len()) + rest + "\n"
    };
    let text: String = lines.iter().map(spaced).collect();
    let documents = match yaml::documents(&text) {
        Ok(documents) => documents,
        Err(error) => {
            report(error, roster);
            return false;
        }
    };
    for object in documents.iter().flat_map(objects) {
        match pod(object) {
            Ok(Some(pod)) => roster.add(Pod { line: before + object.line(), ..pod }),
            Ok(None) => {}
            Err(error) => report(error, roster),
        }
    }
    true
}

fn objects(document: &Node) -> &[Node] {
    // A watch with --output-watch-events wraps each pod in `object`.
    let inner = document.get("items").or(document.get("object")).unwrap_or(document);
    let is_one_pod = |items: &&[Node]| items.iter().any(is_container_status);
    inner.as_list().filter(|items| !is_one_pod(items)).unwrap_or(std::slice::from_ref(inner))
}

fn is_container_status(node: &Node) -> bool {
    node.get("restartCount").is_some()
}

fn pod(object: &Node) -> Result<Option<Pod>, ReadError> {
    let (status, spec) = (object.get("status").unwrap_or(object), object.get("spec"));
    let list = |key| status.get(key).map_or(&[][..], Node::items);
    let apps = match status.as_list() {
        Some(statuses) => statuses,
        None if is_container_status(status) => std::slice::from_ref(status),
        None => list("containerStatuses"),
    };
    let inits = list("initContainerStatuses");
    let is_pod = match object.text("kind") {
        Some(kind) => kind == "Pod" && status.get("phase").is_some(),
        None => spec.is_some_and(|spec| spec.get("containers").is_some()),
    };
    if !is_pod && apps.is_empty() && inits.is_empty() {
        return Ok(None);
    }

    let metadata = |key| object.at(&["metadata", key]);
    let statuses = inits
        .iter()
        .map(|node| (node, Role::Init))
        .chain(apps.iter().map(|node| (node, Role::App)));
    let containers = statuses.take(MOST_CONTAINERS).map(|(node, role)| container(node, role, spec));
    let phase = metadata("deletionTimestamp").map(|_| "Terminating");
    let policy = spec.and_then(|spec| spec.text("restartPolicy"));
    Ok(Some(Pod {
        name: metadata("name").and_then(Node::as_str).map(str::to_owned),
        namespace: metadata("namespace").and_then(Node::as_str).map(str::to_owned),
        containers: containers.collect::<Result<_, _>>()?,
        created: time(metadata("creationTimestamp").or(status.get("startTime")))?,
        phase: phase.or(status.text("reason")).or(status.text("phase")).map(Status::new),
        restart_policy: policy.and_then(restart_policy),
        ..Pod::default()
    }))
}

fn restart_policy(name: &str) -> Option<RestartPolicy> {
    RestartPolicy::ALL.iter().copied().find(|policy| policy.to_string() == name)
}

fn container(status: &Node, role: Role, pod: Option<&Node>) -> Result<ContainerDetail, ReadError> {
    let name = status.text("name");
    let mut detail = ContainerDetail::new(name.unwrap_or_default(), role);
    detail.restarts = status.get("restartCount").map(count).transpose()?;
    detail.ready = status.get("ready").and_then(Node::as_bool);
    detail.last = status.at(&["lastState", "terminated"]).map(run).transpose()?;
    detail.state = status.get("state").map(state).transpose()?.flatten();

    let key = if role == Role::App { "containers" } else { "initContainers" };
    let specs = pod.and_then(|pod| pod.get(key)).map_or(&[][..], Node::items);
    let Some(spec) = specs.iter().take(MOST_CONTAINERS).find(|spec| spec.text("name") == name)
    else {
        return Ok(detail);
    };
    match (role, spec.text("restartPolicy").and_then(restart_policy)) {
        (Role::Init, Some(RestartPolicy::Always)) => detail.spec.role = Role::Sidecar,
        (_, policy) => detail.spec.restart_policy = policy,
    }
    for &kind in ProbeKind::ALL {
        *detail.spec.probe_mut(kind) = spec.get(&format!("{kind}Probe")).map(probe).transpose()?;
    }
    detail.probes_known = true;
    Ok(detail)
}

fn state(node: &Node) -> Result<Option<State>, ReadError> {
    Ok(if let Some(waiting) = node.get("waiting") {
        let message: Vec<&str> = waiting.text("message").unwrap_or_default().split(' ').collect();
        Some(State::Waiting(waiting.text("reason").map(Status::new), events::delay(&message)))
    } else if let Some(running) = node.get("running") {
        Some(State::Running(time(running.get("startedAt"))?))
    } else {
        node.get("terminated").map(run).transpose()?.map(State::Terminated)
    })
}

fn run(node: &Node) -> Result<Run, ReadError> {
    Ok(Run {
        started: time(node.get("startedAt"))?,
        finished: time(node.get("finishedAt"))?,
        reason: node.text("reason").map(Status::new),
        code: node.get("exitCode").and_then(Node::as_i64),
    })
}

fn probe(node: &Node) -> Result<Probe, ReadError> {
    // As in the API, zero asks for the default.
    let field = |key| Ok::<_, ReadError>(node.get(key).map(count).transpose()?.filter(|&n| n > 0));
    let seconds = |key| Ok::<_, ReadError>(field(key)?.map(|n| Span::from_secs(n.into())));
    let mut probe = Probe::default();
    probe.initial_delay = seconds("initialDelaySeconds")?.unwrap_or(probe.initial_delay);
    probe.period = seconds("periodSeconds")?.unwrap_or(probe.period);
    probe.timeout = seconds("timeoutSeconds")?.unwrap_or(probe.timeout);
    probe.failure_threshold = field("failureThreshold")?.unwrap_or(probe.failure_threshold);
    Ok(probe)
}

fn count(node: &Node) -> Result<u32, ReadError> {
    let number = node.as_i64().or_else(|| node.as_str()?.parse().ok());
    let count = number.and_then(|number| number.try_into().ok());
    count.ok_or_else(|| node.invalid(format!("{} is not a count", node.describe())))
}

fn time(node: Option<&Node>) -> Result<Option<Timestamp>, ReadError> {
    let Some(node) = node else { return Ok(None) };
    let recorded = Timestamp::recorded(node.as_str().unwrap_or_default());
    recorded.map_err(|error| node.invalid(error.to_string()))
}
