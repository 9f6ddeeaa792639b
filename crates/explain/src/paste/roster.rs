//! The pods found so far. Whatever names the same pod adds to one entry.

use std::collections::HashMap;

use super::command::Command;
use super::event_line::EventLine;

use super::{Contents, Event, JobDetail, Pod, Row, Unreadable, join};
use crashloop_kube::Warning;

/// An unreadable line is quoted up to this many characters.
const LONGEST_QUOTE: usize = 120;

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
    pub logs: Vec<Pod>,
    /// The piece for each container that log lines name without its pod.
    pub by_container: HashMap<Option<String>, usize>,
}

/// What a command asks for.
#[derive(Clone, Debug, Default)]
pub(super) struct Asked {
    line: usize,
    pub context: Option<Box<str>>,
    pub namespace: Option<String>,
    pub pod: Option<String>,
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
            let name = name.map(str::to_owned);
            let namespace = namespace.map(str::to_owned);
            return self.push(Pod { name, namespace, line, ..Pod::default() });
        };
        let pod = self.pod(index);
        pod.namespace = pod.namespace.take().or_else(|| namespace.map(str::to_owned));
        index
    }

    pub(super) fn known(&self, namespace: Option<&str>, name: &str) -> Option<usize> {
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
        let name = known.name.clone();
        let namespace = known.namespace.clone();
        self.push(Pod { name, namespace, line, ..Pod::default() })
    }

    /// Adds a Job that was described or dumped. It keeps the events that came before it.
    pub(super) fn add_job(&mut self, mut job: JobDetail) {
        let known = self.job(job.namespace.as_deref(), job.name.as_deref());
        job.events.append(&mut known.events);
        *known = job;
    }

    fn job(&mut self, namespace: Option<&str>, name: Option<&str>) -> &mut JobDetail {
        let jobs = &mut self.paste.jobs;
        let name = name.map(str::to_owned);
        let is_here = |&index: &usize| {
            namespace.zip(jobs[index].namespace.as_deref()).is_none_or(|(a, b)| a == b)
        };
        // An event that names no Job is about the one above it.
        let above =
            jobs.len().checked_sub(1).filter(|&last| name.is_none() || jobs[last].name.is_none());
        let known = self.jobs.get(&name).copied().filter(|_| name.is_some()).or(above);
        let index = known.filter(is_here).unwrap_or_else(|| {
            jobs.push(JobDetail {
                namespace: namespace.map(str::to_owned),
                ..JobDetail::default()
            });
            jobs.len() - 1
        });
        jobs[index].name = jobs[index].name.take().or(name);
        self.jobs.insert(jobs[index].name.clone(), index);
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
        let name = name.map(str::to_owned);
        let namespace = namespace.map(str::to_owned);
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

    pub(super) fn asked_above(&self, line: usize) -> Option<&Asked> {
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
}
