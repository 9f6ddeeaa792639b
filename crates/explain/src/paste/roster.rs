//! The pods found so far. Whatever names the same pod adds to one entry.

use std::collections::HashMap;

use super::command::Command;
use super::event_line::EventLine;
use crashloop_kernel::Exit;

use super::{
    Contents, Event, EventKind, JobDetail, Message, Pod, Row, Run, State, Unreadable, dating, join,
};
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
    /// The commands, in order.
    commands: Vec<Asked>,
    /// The Jobs, by name.
    jobs: HashMap<Option<String>, usize>,
    /// Lines of logs, each as a piece with the name in its command.
    logs: Vec<Pod>,
    /// The piece for each container that log lines name without its pod.
    by_container: HashMap<Option<String>, usize>,
}

/// What a command asks for.
#[derive(Clone, Debug, Default)]
struct Asked {
    line: usize,
    context: Option<Box<str>>,
    namespace: Option<String>,
    pod: Option<String>,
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

    /// The pod that a row of a new table is about: the one of its name, unless it cannot be.
    pub(super) fn owner_of_row(&mut self, namesake: usize, row: &Row, line: usize) -> usize {
        let known = &self.paste.pods[namesake];
        let [then, now] = [known.line, line].map(|line| self.asked_above(line)?.context.as_ref());
        let is_elsewhere = then.zip(now).is_some_and(|(then, now)| then != now);
        if !is_elsewhere && !known.rows.last().is_some_and(|last| join::is_other_pod(last, row)) {
            return namesake;
        }
        let (name, namespace) = (known.name.clone(), known.namespace.clone());
        self.push(Pod { name, namespace, line, ..Pod::default() })
    }

    /// Adds a Job that was described or dumped. It keeps the events that came before it.
    pub(super) fn add_job(&mut self, mut job: JobDetail) {
        let known = self.job(job.namespace.as_deref(), job.name.as_deref());
        job.events.append(&mut known.events);
        *known = job;
    }

    fn job(&mut self, namespace: Option<&str>, name: Option<&str>) -> &mut JobDetail {
        let (jobs, name) = (&mut self.paste.jobs, name.map(str::to_owned));
        let is_here = |&index: &usize| {
            namespace.zip(jobs[index].namespace.as_deref()).is_none_or(|(a, b)| a == b)
        };
        // An event that names no Job is about the one above it.
        let known =
            if name.is_some() { self.jobs.get(&name).copied() } else { jobs.len().checked_sub(1) };
        let index = known.filter(is_here).unwrap_or_else(|| {
            self.jobs.insert(name.clone(), jobs.len());
            jobs.push(JobDetail {
                name,
                namespace: namespace.map(str::to_owned),
                ..JobDetail::default()
            });
            jobs.len() - 1
        });
        &mut jobs[index]
    }

    /// Adds an event that stands outside any description.
    pub(super) fn add_event(&mut self, line: usize, found: EventLine<'_>) {
        if found.event.kind.is_of_a_job() {
            return self.job(found.namespace, found.job).events.push(found.event);
        }
        let container = &found.event.container;
        let known = self.by_container.get(container).filter(|_| found.pod.is_none());
        let index = match known {
            Some(&index) => index,
            None => self.find(found.namespace, found.pod, line),
        };
        if found.pod.is_none() {
            self.by_container.insert(container.clone(), index);
        }
        self.pod(index).events.push(found.event);
    }

    /// Adds a line of a log. Its pod may come further down.
    pub(super) fn add_log(
        &mut self,
        line: usize,
        namespace: Option<&str>,
        name: Option<&str>,
        event: Event,
    ) {
        let (name, namespace) = (name.map(str::to_owned), namespace.map(str::to_owned));
        self.logs.push(Pod { name, namespace, line, events: vec![event], ..Pod::default() });
    }

    pub(super) fn note_command(&mut self, line: usize, command: Command<'_>) {
        self.commands.push(Asked {
            line,
            context: command.context.map(Box::from),
            namespace: command.namespace.map(str::to_owned),
            pod: command.pod.filter(|_| !command.is_logs).map(str::to_owned),
        });
    }

    fn asked_above(&self, line: usize) -> Option<&Asked> {
        self.commands[..self.commands.partition_point(|asked| asked.line < line)].last()
    }

    pub(super) fn unreadable(&mut self, line: usize, words: &[&str], reason: impl Into<String>) {
        let characters = words.iter().flat_map(|word| word.chars().chain([' ']));
        let text = characters.take(LONGEST_QUOTE).collect::<String>().trim().to_owned();
        self.paste.unreadable.push(Unreadable { line, text, reason: reason.into() });
    }

    pub(super) fn warn(&mut self, line: usize, message: String) {
        self.paste.warnings.push(Warning { line: Some(line), message });
    }

    /// Joins the pieces. `memory_limit` is the only one in the paste, wherever it stood.
    pub(super) fn into_contents(mut self, memory_limit: Option<String>) -> Contents {
        self.paste.pods.iter_mut().for_each(Pod::mark_sidecars);
        let pods = self.paste.pods.iter().enumerate();
        let is_piece = |pod: &Pod| pod.name.is_none() && pod.rows.is_empty();
        let pieces: Vec<usize> = pods.filter(|(_, pod)| is_piece(pod)).map(|(at, _)| at).collect();
        if pieces.len() <= MOST_PIECES {
            pieces.into_iter().for_each(|index| self.place(index));
        }
        let logs = std::mem::take(&mut self.logs);
        logs.into_iter().take(MOST_PIECES).for_each(|log| self.place_log(log));

        let mut pods = std::mem::take(&mut self.paste.pods);
        pods.retain(is_worth_an_answer);
        for pod in &mut pods {
            apply_events(pod);
            pod.context = self.asked_above(pod.line).and_then(|asked| asked.context.clone());
        }
        let containers = pods.iter_mut().flat_map(|pod| &mut pod.containers);
        let mut starved = containers
            .filter(|one| one.newest_exit().and_then(Run::exit) == Some(Exit::OutOfMemory));
        if let (Some(only), None) = (starved.next(), starved.next())
            && !only.probes_known
        {
            only.memory_limit = only.memory_limit.take().or(memory_limit);
        }
        pods.sort_by_key(|pod| pod.line);
        self.paste.unreadable.sort_by_key(|unreadable| unreadable.line);
        Contents { pods, ..self.paste }
    }

    /// Joins a piece with no name to its pod: that of the command above it, or the one that fits.
    fn place(&mut self, index: usize) {
        let line = self.pod(index).line;
        let Asked { namespace, pod: name, .. } =
            self.asked_above(line).cloned().unwrap_or_default();
        // In "kubectl describe pod shows this", the word is no name.
        let name = name.filter(|name| name.contains('-') || self.by_name.contains_key(name));
        if name.is_some() {
            let piece = std::mem::take(self.pod(index));
            return self.add(Pod { name, namespace, ..piece });
        }
        if self.by_container.len() > 1 && self.by_container.values().any(|&logged| logged == index)
        {
            return;
        }
        let pods = &self.paste.pods;
        match join::owners(&pods[index], pods)[..] {
            [] => {}
            [owner] => {
                let piece = std::mem::take(self.pod(index));
                join::absorb(self.pod(owner), piece);
            }
            _ if is_shown(&pods[index]) => {}
            _ => {
                let piece = std::mem::take(self.pod(index));
                self.leave_out(&piece);
            }
        }
    }

    /// Joins a line of a log to the pod in its command, or else to the one that fits.
    fn place_log(&mut self, mut log: Pod) {
        let pods = &self.paste.pods;
        let named = log.name.as_ref().and_then(|name| self.known(log.namespace.as_deref(), name));
        let mut answered = (0..pods.len()).filter(|&index| is_worth_an_answer(&pods[index]));
        let only = answered.next().filter(|_| answered.next().is_none());
        let is_elsewhere = |&index: &usize| log.name.is_some() && pods[index].name.is_some();
        let fitting = || only.map_or_else(|| join::owners(&log, pods), |only| vec![only]);
        let mut owners = named.map_or_else(fitting, |named| vec![named]);
        owners.retain(|index| named.is_some() || !is_elsewhere(index));
        match owners[..] {
            [] if log.name.is_some() || !pods.iter().any(is_worth_an_answer) => {
                self.paste.pods.push(log)
            }
            [] => {}
            [owner] => {
                let pod = self.pod(owner);
                pod.events.append(&mut log.events);
                pod.name = pod.name.take().or(log.name);
                pod.namespace = pod.namespace.take().or(log.namespace);
            }
            _ => self.leave_out(&log),
        }
    }

    /// Warns of events that could belong to several pods.
    fn leave_out(&mut self, piece: &Pod) {
        let message = piece.events.iter().rev().find_map(|event| event.message.as_ref());
        let quote = message.map(Message::excerpt).map(|words| format!(". They say: {words}"));
        if quote.is_some() || piece.events.iter().any(Event::is_trouble) {
            let warning = "these lines name no pod, so they are left out; paste them under their \
                           pod's description";
            self.warn(piece.line, format!("{warning}{}", quote.unwrap_or_default()));
        }
    }
}

fn is_worth_an_answer(pod: &Pod) -> bool {
    is_shown(pod) || pod.events.iter().any(Event::is_trouble)
}

/// Whether a row or a status shows the pod, and not events alone.
fn is_shown(pod: &Pod) -> bool {
    !pod.rows.is_empty() || !pod.containers.is_empty() || pod.phase.is_some()
}

/// Notes on the pod and its containers what its events say.
fn apply_events(pod: &mut Pod) {
    let mut named = pod.events.iter().filter_map(|event| event.container.as_ref());
    if let ([only], Some(name)) = (&mut pod.containers[..], named.next())
        && only.spec.name.is_empty()
        && named.all(|other| other == name)
    {
        only.spec.name.clone_from(name);
    }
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
