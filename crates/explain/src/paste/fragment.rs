//! A piece of a status in YAML or JSON that no parser accepts: cut off, or with its indentation
//! lost. The keys of a container's status tell its structure by themselves.

use crashloop_kernel::Role;

use super::clean::Line;
use super::{ContainerDetail, Event, Pod, Run, State, Status, Timestamp, event_line};

/// A message is folded over no more lines than this.
const MOST_FOLDS: usize = 12;

/// The pod in some lines, if they hold a container's status.
pub(super) fn read(lines: &[Line<'_>]) -> Option<Pod> {
    let entries: Vec<(&str, &str)> = lines.iter().flat_map(|line| entries(&line.text)).collect();
    if entries.iter().any(|&(key, _)| key == "items") {
        return None;
    }
    let mut reader = Reader { containers: Vec::new(), role: Role::App, in_last_state: false };
    for (index, &(key, value)) in entries.iter().enumerate() {
        reader.read(key, value, entries.get(index + 1).map_or("", |&(key, _)| key));
    }
    let mut containers = reader.containers;
    containers.retain(ContainerDetail::has_status);
    containers.truncate(Pod::MOST_CONTAINERS);

    let words: Vec<&str> = lines.iter().flat_map(Line::words).collect();
    let mut messages = words.windows(2).filter(|pair| pair[1] == "restarting");
    for container in &mut containers {
        let is_backing_off = container.status() == Some(Status::new("CrashLoopBackOff"));
        if let (true, Some(State::Waiting(_, delay))) = (is_backing_off, &mut container.state) {
            *delay = messages.next().and_then(event_line::delay);
        }
    }
    let named = words.iter().find_map(|word| event_line::name(word.strip_prefix("container=")?));
    if let ([only], Some(name)) = (&mut containers[..], named) {
        name.clone_into(&mut only.spec.name);
    }
    let full = event_line::full_name(&words);
    let events = messages_of(lines, &containers);
    let started = entries.iter().find(|&&(key, _)| key == "startTime");
    (!containers.is_empty()).then(|| Pod {
        namespace: full.map(|(namespace, _)| namespace.to_owned()),
        name: full.map(|(_, name)| name.to_owned()),
        line: lines[0].number,
        created: started.and_then(|&(_, value)| time(value)),
        containers,
        events,
        phase: entries
            .iter()
            .find(|&&(key, _)| key == "phase")
            .map(|&(_, phase)| Status::new(phase)),
        ..Pod::default()
    })
}

/// The messages of the statuses. One may be folded over several lines, up to the next key.
fn messages_of(lines: &[Line<'_>], containers: &[ContainerDetail]) -> Vec<Event> {
    let is_key = |line: &&Line<'_>| {
        entries(&line.text).next().is_some_and(|(key, _)| {
            matches!(
                key,
                "reason" | "startedAt" | "name" | "ready" | "state" | "exitCode" | "message"
            )
        })
    };
    let name = match containers {
        [only] => only.spec.name.as_str(),
        _ => "",
    };
    let message = |(at, line): (usize, &Line<'_>)| {
        let (_, first) = line.text.split_once("message").filter(|_| is_key(&line))?;
        let rest = lines[at + 1..]
            .iter()
            .take(MOST_FOLDS)
            .take_while(|next| !is_key(next) && next.indent() > line.indent());
        let text = rest.fold(first.to_owned(), |text, next| text + " " + next.text.trim());
        let text = text.trim_matches([':', ' ', '"', '\'', ',']).replace("\\\"", "\"");
        Event::of_status(name, "", &text).filter(Event::is_trouble)
    };
    lines.iter().enumerate().filter_map(message).collect()
}

/// The memory limit in some lines of a manifest or a description, if they have just one.
pub(super) fn only_memory_limit(lines: &[Line<'_>]) -> Option<String> {
    let mut is_in_limits = false;
    let mut limits =
        lines.iter().flat_map(|line| entries(&line.text)).filter_map(|(key, value)| {
            match key {
                "limits" | "Limits" => is_in_limits = true,
                "memory" => return std::mem::take(&mut is_in_limits).then_some(value),
                "cpu" | "ephemeral-storage" => {}
                _ => is_in_limits = false,
            }
            None
        });
    let first = limits.next().filter(|limit| limit.starts_with(|c: char| c.is_ascii_digit()))?;
    limits.all(|other| other == first).then(|| first.to_owned())
}

/// The `key: value` pairs in a line. JSON may have many.
fn entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_json = text.contains("\":");
    let bare = |part| str::trim_matches(part, [' ', '\t', '"', '\'', '-', '[', ']', '`']);
    let parts = text.split(move |c| is_json && matches!(c, ',' | '{' | '}'));
    parts.filter_map(|part| part.split_once(':')).map(move |(key, value)| (bare(key), bare(value)))
}

fn time(text: &str) -> Option<Timestamp> {
    Timestamp::recorded(text).ok().flatten()
}

struct Reader {
    containers: Vec<ContainerDetail>,
    role: Role,
    in_last_state: bool,
}

impl Reader {
    fn read(&mut self, key: &str, value: &str, next_key: &str) {
        match key {
            "containerStatuses" => self.begin(Role::App),
            "initContainerStatuses" => self.begin(Role::Init),
            // This key comes first in a status, after `containerID` only.
            "imageID" => self.begin(self.role),
            "lastState" | "state" => self.in_last_state = key == "lastState",
            "name" if next_key == "ready" => {
                value.clone_into(&mut self.container(|c| !c.spec.name.is_empty()).spec.name);
            }
            "ready" => self.container(|_| false).ready = value.parse().ok(),
            "restartCount" => {
                self.container(|c| c.restarts.is_some()).restarts = value.parse().ok()
            }
            "terminated" if self.in_last_state => {
                self.container(|c| c.last.is_some()).last = Some(Run::default());
            }
            "terminated" => self.enter(State::Terminated(Run::default())),
            "waiting" => self.enter(State::Waiting(None, None)),
            "running" => self.enter(State::Running(None)),
            "exitCode" | "reason" | "startedAt" | "finishedAt" => self.fill(key, value),
            _ => {}
        }
    }

    fn begin(&mut self, role: Role) {
        self.role = role;
        self.containers.push(ContainerDetail::new("", role));
    }

    /// The current container, or a new one if there is none or `is_full`.
    fn container(&mut self, is_full: fn(&ContainerDetail) -> bool) -> &mut ContainerDetail {
        if self.containers.last().is_none_or(is_full) {
            self.begin(self.role);
        }
        let last = self.containers.len() - 1;
        &mut self.containers[last]
    }

    fn enter(&mut self, state: State) {
        self.in_last_state = false;
        self.container(|c| c.state.is_some()).state = Some(state);
    }

    /// Sets a field of the state that was entered last. Conditions have a `reason` too.
    fn fill(&mut self, key: &str, value: &str) {
        let in_last_state = self.in_last_state;
        let container = self.container(|_| false);
        let run = match (&mut container.last, &mut container.state, key) {
            (Some(run), ..) if in_last_state => run,
            (_, Some(State::Terminated(run)), _) => run,
            (_, Some(State::Running(started @ None)), "startedAt") => {
                return *started = time(value);
            }
            (_, Some(State::Waiting(reason @ None, _)), "reason") => {
                return *reason = Some(Status::new(value));
            }
            _ => return,
        };
        match key {
            "exitCode" => run.code = run.code.or(value.parse().ok()),
            "reason" => run.reason = run.reason.take().or(Some(Status::new(value))),
            "startedAt" => run.started = run.started.or(time(value)),
            _ => run.finished = run.finished.or(time(value)),
        }
    }
}
