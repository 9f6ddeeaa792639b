//! `-o json` and `-o yaml`: pods, their events, Jobs and nodes, or just a part of a status.

use crashloop_kernel::{Probe, ProbeKind, RestartPolicy, Role, Span};

use super::clean::Line;
use super::roster::Roster;
use super::{
    ContainerDetail, Event, JobDetail, Moment, Owner, Pod, PodCounts, Run, State, Status,
    Timestamp, event_line, fragment,
};
use crashloop_kube::yaml::{self, Node};
use crashloop_kube::{ReadError, manifest};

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
            let pod = fragment::read(lines);
            if pod.is_none() && (text.contains("restartCount") || text.contains("phase")) {
                report(error, roster);
            }
            return pod.map(|pod| roster.add(pod)).is_some();
        }
    };
    let mut any = false;
    for document in &documents {
        let mut pods = Vec::new();
        for object in objects(document) {
            let added = add(object, before + object.line(), &mut pods, roster);
            any |= added.map_err(|error| report(error, roster)).unwrap_or(true);
        }
        // One list is printed at one moment.
        let listed_after = pods.iter().filter_map(Pod::newest_timestamp).max();
        let listed_after = listed_after.filter(|_| pods.len() > 1);
        pods.into_iter().for_each(|pod| roster.add(Pod { listed_after, ..pod }));
    }
    any || fragment::read(lines).map(|pod| roster.add(pod)).is_some()
}

/// Adds an object, a pod to `pods` and any other to the roster, and says whether it was a whole
/// one.
fn add(
    object: &Node,
    line: usize,
    pods: &mut Vec<Pod>,
    roster: &mut Roster,
) -> Result<bool, ReadError> {
    let kubelet = object.at(&["status", "nodeInfo", "kubeletVersion"]).and_then(Node::as_str);
    if let Some(about) = object.get("involvedObject").or(object.get("regarding")) {
        add_event(object, about, line, roster);
    } else if let Some(version) = kubelet {
        roster.paste.kubelets.extend(metadata(object, "name").zip(version.parse().ok()));
    } else if object.text("kind") == Some("Job") {
        job(object)?.into_iter().for_each(|job| roster.add_job(job));
    } else if let Some(pod) = pod(object)? {
        pods.push(Pod { line, ..pod });
    } else {
        return Ok(object.get("kind").is_some());
    }
    Ok(true)
}

fn metadata(object: &Node, key: &str) -> Option<String> {
    object.at(&["metadata", key]).and_then(Node::as_str).map(str::to_owned)
}

/// Takes an event of the core API, or of `events.k8s.io`, which has other names for the same.
fn add_event(event: &Node, about: &Node, line: usize, roster: &mut Roster) {
    let either = |core: &str, newer: &str| event.get(core).or(event.get(newer));
    let note = either("message", "note").and_then(Node::as_str);
    let is_job = about.text("kind") == Some("Job");
    let source = if is_job { "job-controller" } else { "kubelet" };
    let texts =
        [event.text("type"), event.text("reason"), about.text("fieldPath"), Some(source), note];
    let text = texts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let words: Vec<&str> = text.split_whitespace().collect();
    let Some(mut found) = event_line::parse(&text, &words, false) else { return };

    let moment = |node: Option<&Node>| time(node).ok().flatten().map(Moment::At);
    let repeats = event.at(&["series", "count"]).or(either("count", "deprecatedCount"));
    let first = moment(either("firstTimestamp", "deprecatedFirstTimestamp"));
    let last = moment(event.at(&["series", "lastObservedTime"]));
    let last = last.or(moment(either("lastTimestamp", "deprecatedLastTimestamp")));
    found.event.count = repeats.and_then(|repeats| count(repeats).ok());
    found.event.first = first.or(moment(event.get("eventTime")));
    found.event.last = last.or(found.event.first);
    found.namespace = about.text("namespace");
    found.pod = about.text("name");
    found.job = about.text("name");
    if about.text("kind") == Some(if found.event.kind.is_of_a_job() { "Job" } else { "Pod" }) {
        roster.add_event(line, found);
    }
}

/// A manifest has no status, and so says nothing about what has happened.
fn job(object: &Node) -> Result<Option<JobDetail>, ReadError> {
    let Some(status) = object.get("status") else { return Ok(None) };
    let pods = |key| Ok::<_, ReadError>(status.get(key).map(count).transpose()?.unwrap_or(0));
    let mut conditions = status.get("conditions").map_or(&[][..], Node::items).iter();
    let failure =
        conditions.find(|one| matches!(one.text("type"), Some("Failed" | "FailureTarget")));
    let stated = |key| object.at(&["spec", key]);
    Ok(Some(JobDetail {
        name: metadata(object, "name"),
        namespace: metadata(object, "namespace"),
        started: time(status.get("startTime"))?,
        spec: object.get("spec").map(manifest::job_spec).transpose()?.unwrap_or_default(),
        states_limit: stated("backoffLimit").or(stated("backoffLimitPerIndex")).is_some(),
        is_suspended: stated("suspend").and_then(Node::as_bool) == Some(true),
        counts: Some(PodCounts {
            active: pods("active")?,
            succeeded: pods("succeeded")?,
            failed: pods("failed")?,
        }),
        failure: failure.map(|one| one.text("reason").unwrap_or("Failed").to_owned()),
        events: Vec::new(),
    }))
}

fn objects(document: &Node) -> &[Node] {
    // A watch with --output-watch-events wraps each pod in `object`.
    let inner = document.get("items").or(document.get("object")).unwrap_or(document);
    let is_one_pod = |items: &&[Node]| items.iter().any(is_container_status);
    inner.as_list().filter(|items| !is_one_pod(items)).unwrap_or(std::slice::from_ref(inner))
}

fn is_container_status(node: &Node) -> bool {
    ["restartCount", "lastState"].iter().any(|key| node.get(key).is_some())
}

fn pod(object: &Node) -> Result<Option<Pod>, ReadError> {
    let status = object.get("status").unwrap_or(object);
    let spec = object.get("spec");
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

    let meta = |key| object.at(&["metadata", key]);
    let statuses = inits
        .iter()
        .map(|node| (node, Role::Init))
        .chain(apps.iter().map(|node| (node, Role::App)));
    let containers =
        statuses.take(Pod::MOST_CONTAINERS).map(|(node, role)| container(node, role, spec));
    let phase = meta("deletionTimestamp").map(|_| "Terminating");
    let policy = spec.and_then(|spec| spec.text("restartPolicy"));
    let full =
        inits.iter().chain(apps).find_map(|status| event_line::full_name(&waiting_words(status)));
    let owner = meta("ownerReferences").and_then(|owners| owners.items().first());
    let owner = owner.and_then(|owner| Some(Owner::new(owner.text("kind")?, owner.text("name")?)));
    let created = time(meta("creationTimestamp"))?;
    let started = time(status.get("startTime"))?;
    // Only a static pod can start before the API server has it. The other times are the node's too.
    let lag = created.zip(started).and_then(|(created, started)| created.since(started));
    let lag = lag.filter(|_| owner != Some(Owner::Node));
    Ok(Some(Pod {
        name: metadata(object, "name").or(full.map(|(_, name)| name.to_owned())),
        namespace: metadata(object, "namespace").or(full.map(|(space, _)| space.to_owned())),
        node: spec.and_then(|spec| spec.text("nodeName")).map(str::to_owned),
        owner: owner.or(meta("uid").map(|_| Owner::Nobody)),
        events: messages(status, inits.iter().chain(apps)),
        node_lag: lag.map_or(0, |lag| lag.as_secs().try_into().unwrap_or(u32::MAX)),
        containers: containers.collect::<Result<_, _>>()?,
        created: if lag.is_some() { started } else { created.or(started) },
        phase: phase.or(status.text("reason")).or(status.text("phase")).map(Status::new),
        restart_policy: policy.and_then(restart_policy),
        ..Pod::default()
    }))
}

/// What a pod's status and those of its containers say of why.
fn messages<'n>(status: &Node, containers: impl Iterator<Item = &'n Node>) -> Vec<Event> {
    let message = |container: &str, node: &Node| {
        Event::of_status(container, node.text("reason").unwrap_or_default(), node.text("message")?)
    };
    let conditions = status.get("conditions").map_or(&[][..], Node::items);
    let of_pod = conditions.iter().chain([status]).filter_map(|node| message("", node));
    let states = [["lastState", "terminated"], ["state", "terminated"], ["state", "waiting"]];
    let of_containers = containers.take(Pod::MOST_CONTAINERS).flat_map(|container| {
        let name = container.text("name").unwrap_or_default();
        states.into_iter().filter_map(move |path| message(name, container.at(&path)?))
    });
    of_pod.filter(Event::is_trouble).chain(of_containers).collect()
}

/// The words of the message with which a container waits.
fn waiting_words(status: &Node) -> Vec<&str> {
    let message = status.at(&["state", "waiting", "message"]).and_then(Node::as_str);
    message.unwrap_or_default().split_whitespace().collect()
}

fn restart_policy(name: &str) -> Option<RestartPolicy> {
    RestartPolicy::ALL.iter().copied().find(|policy| policy.to_string() == name)
}

fn container(status: &Node, role: Role, pod: Option<&Node>) -> Result<ContainerDetail, ReadError> {
    let words = waiting_words(status);
    let name =
        status.text("name").or(words.iter().find_map(|word| word.strip_prefix("container=")));
    let mut detail = ContainerDetail::new(name.unwrap_or_default(), role);
    detail.restarts = status.get("restartCount").map(count).transpose()?;
    detail.ready = status.get("ready").and_then(Node::as_bool);
    detail.last = status.at(&["lastState", "terminated"]).map(run).transpose()?;
    detail.state = status.get("state").map(|node| state(node, &words)).transpose()?.flatten();

    let key = if role == Role::App { "containers" } else { "initContainers" };
    let specs = pod.and_then(|pod| pod.get(key)).map_or(&[][..], Node::items);
    let Some(spec) = specs.iter().take(Pod::MOST_CONTAINERS).find(|spec| spec.text("name") == name)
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
    detail.spec.restart_rules = manifest::restart_rules(spec)?;
    detail.probes_known = true;
    let limit = spec.at(&["resources", "limits", "memory"]).and_then(Node::as_str);
    detail.memory_limit = limit.map(str::to_owned);
    Ok(detail)
}

fn state(node: &Node, message: &[&str]) -> Result<Option<State>, ReadError> {
    Ok(if let Some(waiting) = node.get("waiting") {
        Some(State::Waiting(waiting.text("reason").map(Status::new), event_line::delay(message)))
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
        code: node.get("exitCode").and_then(number),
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

/// Some tools put numbers in quotes.
fn number(node: &Node) -> Option<i64> {
    node.as_i64().or_else(|| node.as_str()?.parse().ok())
}

fn count(node: &Node) -> Result<u32, ReadError> {
    let count = number(node).and_then(|number| number.try_into().ok());
    count.ok_or_else(|| node.invalid(format!("{} is not a count", node.describe())))
}

fn time(node: Option<&Node>) -> Result<Option<Timestamp>, ReadError> {
    let Some(node) = node else { return Ok(None) };
    let recorded = Timestamp::recorded(node.as_str().unwrap_or_default());
    recorded.map_err(|error| node.invalid(error.to_string()))
}
