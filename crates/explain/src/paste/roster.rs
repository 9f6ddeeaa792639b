//! The pods found so far. Whatever names the same pod adds to one entry.

use std::collections::HashMap;

use super::event_line::Message;
use super::{Contents, EventKind, JobDetail, Pod, State, Unreadable, dating, join};
use crashloop_kube::Warning;

/// An unreadable line is quoted up to this many characters.
const LONGEST_QUOTE: usize = 120;
/// With more nameless pieces than this, no pod is sought for them.
const MOST_PIECES: usize = 100;

#[derive(Debug, Default)]
pub(super) struct Roster {
    pub paste: Contents,
    /// The pods of each name, which differ by namespace or have replaced one another.
    by_name: HashMap<String, Namesakes>,
    /// The commands, by line, each with the namespace and the one pod that it asks for.
    commands: Vec<(usize, Option<String>, Option<String>)>,
    /// The piece for each container that log lines name without its pod.
    by_container: HashMap<Option<String>, usize>,
}

#[derive(Debug)]
struct Namesakes {
    latest: usize,
    earlier: HashMap<String, usize>,
}

impl Roster {
    /// The index of a pod, which is added if it is new. One with no name always is.
    pub(super) fn find(
        &mut self,
        namespace: Option<&str>,
        name: Option<&str>,
        line: usize,
    ) -> usize {
        let Some(index) = name.and_then(|name| self.known(namespace, name)) else {
            let (name, namespace) = (name.map(str::to_owned), namespace.map(str::to_owned));
            return self.push(Pod { name, namespace, line, ..Pod::default() });
        };
        let pod = self.pod(index);
        pod.namespace = pod.namespace.take().or_else(|| namespace.map(str::to_owned));
        index
    }

    fn known(&self, namespace: Option<&str>, name: &str) -> Option<usize> {
        let namesakes = self.by_name.get(name)?;
        match namespace.zip(self.paste.pods[namesakes.latest].namespace.as_deref()) {
            Some((wanted, latest)) if wanted != latest => namesakes.earlier.get(wanted).copied(),
            _ => Some(namesakes.latest),
        }
    }

    fn push(&mut self, pod: Pod) -> usize {
        let latest = self.paste.pods.len();
        if let Some(name) = &pod.name {
            let new = Namesakes { latest, earlier: HashMap::new() };
            let namesakes = self.by_name.entry(name.clone()).or_insert(new);
            let before = std::mem::replace(&mut namesakes.latest, latest);
            let namespace = self.paste.pods.get(before).and_then(|pod| pod.namespace.clone());
            namesakes.earlier.extend(namespace.map(|namespace| (namespace, before)));
        }
        self.paste.pods.push(pod);
        latest
    }

    pub(super) fn pod(&mut self, index: usize) -> &mut Pod {
        &mut self.paste.pods[index]
    }

    /// Adds a pod that was described or dumped, or some of its events.
    pub(super) fn add(&mut self, pod: Pod) {
        let known = pod.name.as_ref().and_then(|name| self.known(pod.namespace.as_deref(), name));
        match known.filter(|&index| !join::is_replacement(self.pod(index), &pod)) {
            Some(index) => join::absorb(self.pod(index), pod),
            None => drop(self.push(pod)),
        }
    }

    pub(super) fn add_job(&mut self, job: JobDetail) {
        self.paste.jobs.push(job);
    }

    /// Adds an event that stands outside any description.
    pub(super) fn add_message(&mut self, line: usize, message: Message<'_>) {
        let container = &message.event.container;
        let known = self.by_container.get(container).filter(|_| message.pod.is_none());
        let index = match known {
            Some(&index) => index,
            None => self.find(message.namespace, message.pod, line),
        };
        if message.pod.is_none() {
            self.by_container.insert(container.clone(), index);
        }
        self.pod(index).events.push(message.event);
    }

    pub(super) fn note_command(&mut self, line: usize, namespace: Option<&str>, pod: Option<&str>) {
        self.commands.push((line, namespace.map(str::to_owned), pod.map(str::to_owned)));
    }

    pub(super) fn unreadable(&mut self, line: usize, words: &[&str], reason: impl Into<String>) {
        let characters = words.iter().flat_map(|word| word.chars().chain([' ']));
        let text = characters.take(LONGEST_QUOTE).collect::<String>().trim().to_owned();
        self.paste.unreadable.push(Unreadable { line, text, reason: reason.into() });
    }

    pub(super) fn warn(&mut self, line: usize, message: String) {
        self.paste.warnings.push(Warning { line: Some(line), message });
    }

    pub(super) fn into_paste(mut self) -> Contents {
        self.paste.pods.iter_mut().for_each(Pod::mark_sidecars);
        let pods = self.paste.pods.iter().enumerate();
        let is_piece = |pod: &Pod| pod.name.is_none() && pod.rows.is_empty();
        let pieces: Vec<usize> = pods.filter(|(_, pod)| is_piece(pod)).map(|(at, _)| at).collect();
        if pieces.len() <= MOST_PIECES {
            pieces.into_iter().for_each(|index| self.place(index));
        }
        let pods = &mut self.paste.pods;
        pods.retain(|pod| is_shown(pod) || pod.events.iter().any(|event| event.kind.is_trouble()));
        pods.iter_mut().for_each(apply_events);
        pods.sort_by_key(|pod| pod.line);
        self.paste.unreadable.sort_by_key(|unreadable| unreadable.line);
        self.paste
    }

    /// Joins a piece with no name to its pod: that of the command above it, or the one that fits.
    fn place(&mut self, index: usize) {
        let line = self.pod(index).line;
        let command = self.commands.iter().rfind(|(at, ..)| *at < line).cloned();
        let (_, namespace, name) = command.unwrap_or_default();
        // In "kubectl describe pod shows this", the word is no name.
        let name = name.filter(|name| name.contains('-') || self.by_name.contains_key(name));
        if name.is_some() {
            let piece = std::mem::take(self.pod(index));
            return self.add(Pod { name, namespace, ..piece });
        }
        let pods = &self.paste.pods;
        let is_one_of_many = self.by_container.len() > 1
            && self.by_container.values().any(|&logged| logged == index);
        let piece = &pods[index];
        if let Some(owner) = join::owner_of(piece, pods).filter(|_| !is_one_of_many) {
            let piece = std::mem::take(self.pod(index));
            join::absorb(self.pod(owner), piece);
        } else if !is_shown(piece) && !is_one_of_many && pods.iter().any(is_shown) {
            let events = std::mem::take(self.pod(index)).events;
            if events.iter().any(|event| event.kind.is_trouble()) {
                let message = "these events name no pod, so they are left out; paste them under \
                               their pod's description";
                self.warn(line, message.into());
            }
        }
    }
}

/// Whether a row or a status shows the pod, and not events alone.
fn is_shown(pod: &Pod) -> bool {
    !pod.rows.is_empty() || !pod.containers.is_empty() || pod.phase.is_some()
}

/// Notes on the pod and its containers what its events say.
fn apply_events(pod: &mut Pod) {
    // A StatefulSet's pod inherits the events of the one that it replaced.
    let created = pod.created;
    pod.events
        .retain(|event| event.last.and_then(|last| last.at()).is_none_or(|at| Some(at) >= created));
    for event in &pod.events {
        let mut named = pod.containers.iter_mut().filter(|c| event.may_be_about(&c.spec.name));
        match (event.kind, named.next().filter(|_| named.next().is_none())) {
            (EventKind::BackOff(delay), container) => {
                (pod.backed_off, pod.delay) = (true, delay.or(pod.delay));
                if let Some(State::Waiting(_, stated @ None)) =
                    container.and_then(|c| c.state.as_mut())
                {
                    *stated = delay;
                }
            }
            (EventKind::ProbeKill(_), Some(container)) => container.probe_killed = true,
            (EventKind::ProbeKill(_), None) => pod.probe_killed = true,
            _ => {}
        }
    }
    pod.described = dating::described(pod);
}
