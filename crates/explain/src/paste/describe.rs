//! `kubectl describe` of a pod or a Job, old or new, whole or cut. Indentation is often lost, so it
//! plays no part.

use crashloop_kernel::{Exit, Probe, ProbeKind, Role, Span};

use super::clean::Line;
use super::event_line::EventLine;
use super::roster::Roster;
use super::{
    Activity, ContainerDetail, Event, JobDetail, Origin, Owner, Pod, Run, State, Status, Timestamp,
};

/// The kubelet keeps this many lines of a log as a termination message.
const MOST_MESSAGE_LINES: usize = 80;

/// Where in a description the reader is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Top,
    Container,
    State,
    LastState,
    Limits,
    /// Among environment variables or volumes, whose keys can be anything.
    Noise,
}

#[derive(Debug, Default)]
pub(super) struct Reader {
    pod: Option<Pod>,
    place: Place,
    in_init_containers: bool,
    /// Only a pod has a node. Deployments and the like have containers too.
    has_node: bool,
    job: JobDetail,
    is_job: bool,
    /// Whether prose, a command or a table has come since the last line of a status.
    interrupted: bool,
    /// How many more lines may be part of a termination message.
    message_lines: usize,
}

impl Reader {
    pub(super) fn read(&mut self, line: &Line<'_>, next: Option<&Line<'_>>, roster: &mut Roster) {
        if self.is_in_message(line) {
            self.message_lines -= 1;
            return self.message(line, &line.text);
        }
        self.message_lines = 0;
        self.interrupted |= is_prose(line);
        if let Some((namespace, name)) = k9s_title(&line.text) {
            self.finish(roster);
            self.pod(line).namespace = Some(namespace.to_owned());
            self.pod(line).name = Some(name.to_owned());
        }
        let Some((key, value)) = line.entry() else { return };
        if self.is_over(key) {
            self.finish(roster);
        }
        if self.job.read(key, value) {
            self.is_job = true;
            self.pod(line);
        }
        let next_key = next.and_then(Line::entry).map_or("", |(key, _)| key);
        let mut time = || {
            let unusable = |error| roster.warn(line.number, format!("{key} is left out: {error}"));
            Timestamp::recorded(value).map_err(unusable).ok().flatten()
        };
        match (key, self.place) {
            ("Start Time", Place::Top) => self.pod(line).created = time(),
            ("Started", Place::State | Place::LastState) => self.started(line, time()),
            ("Finished", _) => self.run(line).into_iter().for_each(|run| run.finished = time()),
            // The first letter is often lost in selecting the text.
            ("Name" | "ame", place) if place != Place::Noise || next_key == "Namespace" => {
                self.finish(roster);
                self.pod(line).name = Some(value.to_owned()).filter(|name| !name.is_empty());
            }
            ("Restart Count", _) => match value.parse() {
                Ok(count) => self.container(line, |c| c.restarts.is_some()).restarts = Some(count),
                Err(_) => roster.unreadable(line.number, &line.words(), "this is not a count"),
            },
            (name, _) if value.is_empty() && is_container(name, next_key) => self.begin(line, name),
            _ => self.read_plain(line, key, value),
        }
    }

    fn read_plain(&mut self, line: &Line<'_>, key: &str, value: &str) {
        let word = value.split_whitespace().next().unwrap_or_default();
        match (key, self.place) {
            ("Namespace", Place::Top) => self.pod(line).namespace = Some(word.to_owned()),
            ("Node", Place::Top) => {
                let node = word.split('/').next().filter(|node| !matches!(*node, "" | "<none>"));
                self.has_node = true;
                self.pod(line).node = node.map(str::to_owned);
            }
            ("Controlled By" | "Controllers", Place::Top) => {
                let owner = word.split_once('/').map(|(kind, name)| Owner::new(kind, name));
                self.pod(line).owner = owner;
            }
            // The line with the state was left out.
            ("Reason", Place::Top)
                if self.pod.as_ref().is_none_or(|pod| pod.phase.is_none())
                    && begins_a_state(word) =>
            {
                let is_waiting = Status::new(word).activity() == Activity::BackingOff;
                self.read_plain(
                    line,
                    if is_waiting { "State" } else { "Last State" },
                    if is_waiting { "Waiting" } else { "Terminated" },
                );
                self.reason(line, Status::new(word));
            }
            ("Exit Code", Place::Top) => {
                self.read_plain(line, "Last State", "Terminated");
                self.read_plain(line, key, value);
            }
            ("Message", Place::State | Place::LastState) => {
                self.message(line, value);
                let is_apps_own = self
                    .run(line)
                    .is_some_and(|run| run.code.is_none() && run.exit() != Some(Exit::StartError));
                self.message_lines = if is_apps_own { MOST_MESSAGE_LINES } else { 0 };
            }
            ("Status" | "Reason", Place::Top) if self.pod.is_some() => {
                self.pod(line).phase = Some(Status::new(word));
            }
            ("Init Containers" | "Containers", place) => {
                self.in_init_containers = key != "Containers";
                // The owner is listed between the status and the containers.
                let is_whole = self.has_node && place == Place::Top && !self.interrupted;
                if let Some(pod) = self.pod.as_mut().filter(|pod| is_whole && pod.phase.is_some()) {
                    pod.owner.get_or_insert(Owner::Nobody);
                }
            }
            ("Limits", Place::Container | Place::State | Place::LastState) => {
                self.place = Place::Limits;
            }
            ("memory", Place::Limits) => {
                self.container(line, |_| false).memory_limit = Some(word.to_owned());
            }
            ("Requests", Place::Limits) => self.place = Place::Container,
            ("State", _) => {
                let state = match word {
                    "Waiting" => State::Waiting(None, None),
                    "Running" => State::Running(None),
                    "Terminated" => State::Terminated(Run::default()),
                    _ => return,
                };
                self.container(line, |c| c.state.is_some()).state = Some(state);
                self.place = Place::State;
            }
            ("Last State" | "Last Termination State", _) if word == "Terminated" => {
                self.container(line, |c| c.last.is_some()).last = Some(Run::default());
                self.place = Place::LastState;
            }
            ("Reason", Place::State | Place::LastState) => self.reason(line, Status::new(word)),
            ("Exit Code", _) => {
                self.run(line).into_iter().for_each(|run| run.code = word.parse().ok())
            }
            ("Ready", Place::Container | Place::State | Place::LastState | Place::Limits) => {
                self.container(line, |_| false).ready = Some(word == "True");
                self.place = Place::Container;
            }
            ("Liveness", _) => self.probe(line, ProbeKind::Liveness, value),
            ("Startup", _) => self.probe(line, ProbeKind::Startup, value),
            ("Readiness", _) => self.probe(line, ProbeKind::Readiness, value),
            // Probes are listed before these.
            ("Environment" | "Environment Variables" | "Mounts" | "Volumes" | "Conditions", _) => {
                let containers = self.pod.iter_mut().flat_map(|pod| pod.containers.last_mut());
                containers.for_each(|container| container.probes_known |= key.starts_with('E'));
                self.place = Place::Noise;
            }
            _ => {}
        }
    }

    /// Notes a line that is no part of a description.
    pub(super) fn interrupt(&mut self) {
        self.interrupted = true;
        self.message_lines = 0;
    }

    /// Whether a command can stand here. Among a container's arguments, "get" is not kubectl's.
    pub(super) fn may_end(&self) -> bool {
        let container = self.pod.as_ref().and_then(|pod| pod.containers.last());
        container.is_none_or(ContainerDetail::has_status) || self.place == Place::Noise
    }

    /// Whether a line goes on with a termination message, which may be the end of the app's log.
    fn is_in_message(&self, line: &Line<'_>) -> bool {
        let follows = |key| matches!(key, "Started" | "Finished" | "Ready" | "Restart Count");
        self.message_lines > 0
            && !is_field(line)
            && !line.entry().is_some_and(|(key, _)| follows(key))
    }

    /// Takes a line of the current state's message.
    fn message(&mut self, line: &Line<'_>, text: &str) {
        let container = self.container(line, |_| false).spec.name.clone();
        let reason = match self.run(line) {
            Some(run) => run.reason.clone(),
            None => self.container(line, |_| false).status(),
        };
        let reason = reason.as_ref().map_or("", Status::reason);
        self.pod(line).events.extend(Event::of_status(&container, reason, text));
    }

    /// Whether a line is among a container's arguments or variables, which can say anything.
    pub(super) fn is_in_spec(&self, line: &Line<'_>) -> bool {
        let is_variable = |key: &str| {
            let is_in_a_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
            key.chars().all(is_in_a_name) && !matches!(key, "ERROR" | "FATAL")
        };
        let is_setting = || line.entry().is_some_and(|(key, _)| is_variable(key));
        !self.may_end()
            || self.message_lines > 0
            || (self.place == Place::Noise && (line.indent() > 3 || is_setting()))
    }

    /// Whether `key` begins another piece, as in "before" and "after", and not another container.
    fn is_over(&mut self, key: &str) -> bool {
        let Some(pod) = &self.pod else { return false };
        let last = pod.containers.last();
        let repeats = match key {
            "State" => last.is_some_and(|last| last.state.is_some() && last.restarts.is_some()),
            "Last State" => last.is_some_and(|last| last.last.is_some()),
            "Restart Count" => last.is_some_and(|last| last.restarts.is_some()),
            "Containers" => pod.containers.iter().any(|c| c.spec.role == Role::App),
            // Each description has one list of events, and it comes last.
            "Events" => return !pod.events.is_empty() && pod.containers.is_empty(),
            _ => return false,
        };
        let interrupted = std::mem::take(&mut self.interrupted);
        self.interrupted = interrupted && key == "Containers" && !repeats;
        repeats && interrupted && self.place != Place::Noise || repeats && key == "Containers"
    }

    /// Takes an event, as one of the pod being described unless it names another.
    pub(super) fn take(&mut self, line: &Line<'_>, mut found: EventLine<'_>, roster: &mut Roster) {
        let is_status = line.entry().is_some_and(|(key, _)| key == "Message");
        let own = self.pod.as_ref().and_then(|pod| pod.name.as_deref());
        let names_another = found.pod.zip(own).is_some_and(|(about, own)| about != own);
        if found.event.kind.is_of_a_job() && self.is_job && !found.stands_alone {
            return self.job.events.push(found.event);
        } else if found.event.kind.is_of_a_job() || (found.stands_alone && !is_status) {
            return roster.add_event(line.number, found);
        } else if names_another {
            self.finish(roster);
        }
        if let Some(message) = found.event.message.as_mut().filter(|_| is_status) {
            message.origin = Origin::Status;
            let current = self.pod.as_ref().and_then(|pod| pod.containers.last());
            found.event.container =
                current.map(|one| one.spec.name.clone()).filter(|name| !name.is_empty());
        }
        let pod = self.pod(line);
        pod.name = pod.name.take().or(found.pod.map(str::to_owned));
        pod.namespace = pod.namespace.take().or(found.namespace.map(str::to_owned));
        pod.events.push(found.event);
    }

    /// Hands over the pod or the Job being described.
    pub(super) fn finish(&mut self, roster: &mut Roster) {
        let Self { pod: Some(mut pod), has_node, job, is_job, .. } = std::mem::take(self) else {
            return;
        };
        if is_job {
            let Pod { name, namespace, created: started, .. } = pod;
            return roster.add_job(JobDetail { name, namespace, started, ..job });
        }
        if !pod.containers.iter().any(ContainerDetail::has_status) {
            pod.containers.clear();
            pod.phase = pod.phase.filter(|_| has_node);
        }
        if !pod.containers.is_empty() || pod.phase.is_some() || !pod.events.is_empty() {
            roster.add(pod);
        }
    }

    fn pod(&mut self, line: &Line<'_>) -> &mut Pod {
        self.pod.get_or_insert_with(|| Pod { line: line.number, ..Pod::default() })
    }

    fn begin(&mut self, line: &Line<'_>, name: &str) {
        let role = if self.in_init_containers { Role::Init } else { Role::App };
        let containers = &mut self.pod(line).containers;
        containers.truncate(Pod::MOST_CONTAINERS - 1);
        containers.push(ContainerDetail::new(name, role));
        self.place = Place::Container;
    }

    /// The current container, or a new one if there is none or `is_full`: its name was cut off.
    fn container(
        &mut self,
        line: &Line<'_>,
        is_full: fn(&ContainerDetail) -> bool,
    ) -> &mut ContainerDetail {
        if self.pod(line).containers.last().is_none_or(is_full) {
            self.begin(line, "");
        }
        let containers = &mut self.pod(line).containers;
        let last = containers.len() - 1;
        &mut containers[last]
    }

    /// The run whose lines are being read.
    fn run(&mut self, line: &Line<'_>) -> Option<&mut Run> {
        match self.place {
            Place::LastState => self.container(line, |_| false).last.as_mut(),
            Place::State => match &mut self.container(line, |_| false).state {
                Some(State::Terminated(run)) => Some(run),
                _ => None,
            },
            _ => None,
        }
    }

    fn started(&mut self, line: &Line<'_>, time: Option<Timestamp>) {
        if let Some(run) = self.run(line) {
            run.started = time;
        } else if let Some(State::Running(started)) = &mut self.container(line, |_| false).state {
            *started = time;
        }
    }

    fn reason(&mut self, line: &Line<'_>, status: Status) {
        if let Some(run) = self.run(line) {
            run.reason = Some(status);
        } else if let Some(State::Waiting(reason, _)) = &mut self.container(line, |_| false).state {
            *reason = Some(status);
        }
    }

    /// Reads `http-get http://:80/ delay=15s timeout=1s period=20s #success=1 #failure=3`.
    fn probe(&mut self, line: &Line<'_>, kind: ProbeKind, value: &str) {
        let field = |name: &str| value.split_whitespace().rev().find_map(|w| w.strip_prefix(name));
        let time = |name| field(name)?.parse::<Span>().ok();
        let count = |name| field(name)?.parse::<u32>().ok();
        // A long command can push the timing onto other lines. The probe is there all the same.
        let mut probe = Probe::default();
        probe.initial_delay = time("delay=").unwrap_or(probe.initial_delay);
        probe.timeout = time("timeout=").unwrap_or(probe.timeout);
        probe.period = time("period=").unwrap_or(probe.period);
        let successes = count("#success=").or(count("successThreshold="));
        probe.success_threshold = successes.unwrap_or(probe.success_threshold);
        let failures = count("#failure=").or(count("failureThreshold="));
        probe.failure_threshold = failures.unwrap_or(probe.failure_threshold);
        if self.place != Place::Top {
            *self.container(line, |_| false).spec.probe_mut(kind) = Some(probe);
        }
    }
}

/// Whether a line is one that only a description has.
pub(super) fn is_field(line: &Line<'_>) -> bool {
    let keys =
        ["Name", "Namespace", "State", "Last State", "Reason", "Message", "Exit Code", "Events"];
    line.entry().is_some_and(|(key, _)| keys.contains(&key))
}

/// The namespace and the name in `Describe(shop/cart-0)`.
fn k9s_title(text: &str) -> Option<(&str, &str)> {
    text.split_once("Describe(")?.1.split_once(')')?.0.split_once('/')
}

/// Whether a reason is a container's, and never a pod's.
fn begins_a_state(reason: &str) -> bool {
    matches!(reason, "CrashLoopBackOff" | "OOMKilled" | "Error" | "StartError")
}

fn is_container(name: &str, next_key: &str) -> bool {
    matches!(next_key, "Container ID" | "Image" | "State")
        && name.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && !name.contains(' ')
}

/// Whether a line reads like the writer's own, such as "After the fix:".
fn is_prose(line: &Line<'_>) -> bool {
    let is_heading = |key| {
        matches!(key, "Limits" | "Requests" | "Environment" | "Mounts" | "Command" | "Args")
            || matches!(key, "IP" | "IPs" | "Containers" | "Init Containers" | "Annotations")
    };
    let begins_a_sentence =
        line.text.trim_start_matches(['#', '*', ' ']).starts_with(char::is_uppercase);
    begins_a_sentence
        && line.entry().is_none_or(|(key, value)| value.is_empty() && !is_heading(key))
}
