//! `kubectl describe pod`, old or new, whole or cut. Indentation is often lost, so it plays no part.

use crashloop_kernel::{Probe, ProbeKind, Role, Span};

use super::clean::Line;
use super::events::{Event, News};
use super::roster::Roster;
use super::{ContainerDetail, Pod, Printed, Run, State, Status, Timestamp};

/// No more containers than this are kept for one pod.
pub(super) const MOST_CONTAINERS: usize = 200;

/// Where in a description the reader is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Top,
    Container,
    State,
    LastState,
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
}

impl Reader {
    pub(super) fn read(&mut self, line: &Line<'_>, next: Option<&Line<'_>>, roster: &mut Roster) {
        let Some((key, value)) = line.entry() else { return };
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
            ("Node", Place::Top) => self.has_node = true,
            ("Status" | "Reason", Place::Top) if self.pod.is_some() => {
                self.pod(line).phase = Some(Status::new(word));
            }
            ("Init Containers" | "Containers", _) => self.in_init_containers = key != "Containers",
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
            ("Ready", Place::Container | Place::State | Place::LastState) => {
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

    /// Takes an event if it is about the pod being described.
    pub(super) fn takes(&mut self, event: &Event<'_>) -> bool {
        let is_its = |pod: &&mut Pod| {
            let named = event.pod.zip(pod.name.as_deref());
            !pod.containers.is_empty() && named.is_none_or(|(about, name)| about == name)
        };
        let Some(pod) = self.pod.as_mut().filter(is_its) else { return false };
        if pod.name.is_none() {
            pod.name = event.pod.map(str::to_owned);
            pod.namespace = pod.namespace.take().or(event.namespace.map(str::to_owned));
        }
        let only = (pod.containers.len() == 1).then_some(0);
        let named = pod.containers.iter().position(|c| Some(&*c.spec.name) == event.container);
        match (event.news, named.or(only).map(|index| &mut pod.containers[index])) {
            (News::BackOff(Some(stated)), Some(container)) => {
                if let Some(State::Waiting(_, delay @ None)) = &mut container.state {
                    *delay = Some(stated);
                }
            }
            (News::BackOff(_), _) => pod.backed_off = true,
            (News::ProbeKill, Some(container)) => container.probe_killed = true,
            (News::ProbeKill, None) => pod.probe_killed = true,
            (News::Scheduled(age), _) => date(pod, pod.created, age),
            // The count soon falls behind, and then the age is not that of the newest start.
            (News::Started(count, age), Some(c)) if c.restarts == count.checked_sub(1) => {
                let started = c.started().or(c.last.as_ref().and_then(|run| run.started));
                date(pod, started, age);
            }
            (News::Started(..), _) => {}
        }
        true
    }

    /// Hands over the pod being described.
    pub(super) fn finish(&mut self, roster: &mut Roster) {
        let Self { pod: Some(pod), has_node, .. } = std::mem::take(self) else { return };
        let has_status =
            |c: &ContainerDetail| c.state.is_some() || c.last.is_some() || c.restarts.is_some();
        if pod.containers.iter().any(has_status) || (has_node && pod.phase.is_some()) {
            roster.add(pod);
        }
    }

    fn pod(&mut self, line: &Line<'_>) -> &mut Pod {
        self.pod.get_or_insert_with(|| Pod { line: line.number, ..Pod::default() })
    }

    fn begin(&mut self, line: &Line<'_>, name: &str) {
        let role = if self.in_init_containers { Role::Init } else { Role::App };
        let containers = &mut self.pod(line).containers;
        containers.truncate(MOST_CONTAINERS - 1);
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
        probe.success_threshold = count("#success=").unwrap_or(probe.success_threshold);
        probe.failure_threshold = count("#failure=").unwrap_or(probe.failure_threshold);
        if self.place != Place::Top {
            *self.container(line, |_| false).spec.probe_mut(kind) = Some(probe);
        }
    }
}

fn is_container(name: &str, next_key: &str) -> bool {
    matches!(next_key, "Container ID" | "Image" | "State")
        && name.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && !name.contains(' ')
}

/// Narrows when the pod was described, from an event's age and the moment at which it happened.
fn date(pod: &mut Pod, happened: Option<Timestamp>, age: Printed) {
    let Some(happened) = happened else { return };
    let bounds = happened.after(age.value).zip(happened.after(age.value + age.step));
    let width = |(earliest, latest): (Timestamp, Timestamp)| latest.since(earliest);
    pod.described = pod.described.into_iter().chain(bounds).min_by_key(|&bounds| width(bounds));
}
