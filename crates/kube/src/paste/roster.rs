//! The pods found so far. Whatever names the same pod adds to one entry.

use std::collections::{HashMap, HashSet};

use super::{Paste, Pod, Unreadable};
use crate::Warning;

/// An unreadable line is quoted up to this many characters.
const LONGEST_QUOTE: usize = 120;

#[derive(Debug, Default)]
pub(super) struct Roster {
    paste: Paste,
    by_place: HashMap<(Option<String>, String), usize>,
    /// The latest pod of each name, in any namespace.
    by_name: HashMap<String, usize>,
    probe_killed: HashSet<String>,
    nameless_back_off: Option<usize>,
}

impl Roster {
    /// The index of a pod, which is added if it is new. One with no name always is.
    pub(super) fn find(
        &mut self,
        namespace: Option<&str>,
        name: Option<&str>,
        line: usize,
    ) -> usize {
        let pods = &mut self.paste.pods;
        let mut index = pods.len();
        if let Some(name) = name {
            let place = (namespace.map(str::to_owned), name.to_owned());
            let namesake = self.by_name.get(name).copied();
            let namesake =
                namesake.filter(|&at| namespace.is_none() || pods[at].namespace.is_none());
            index = *self.by_place.entry(place).or_insert(namesake.unwrap_or(index));
            self.by_name.insert(name.to_owned(), index);
        }
        if index == pods.len() {
            pods.push(Pod { name: name.map(str::to_owned), line, ..Pod::default() });
        }
        if let Some(namespace) = namespace {
            pods[index].namespace = Some(namespace.to_owned());
        }
        index
    }

    /// A probe kill alone makes no loop, so it adds no pod.
    pub(super) fn note_probe_kill(&mut self, name: &str) {
        self.probe_killed.insert(name.to_owned());
    }

    /// A back-off event that names no pod stands for one only if the paste has no other.
    pub(super) fn note_nameless_back_off(&mut self, line: usize) {
        self.nameless_back_off.get_or_insert(line);
    }

    pub(super) fn pod(&mut self, index: usize) -> &mut Pod {
        &mut self.paste.pods[index]
    }

    /// Adds a pod that was described or dumped, and keeps the rows that it already has.
    pub(super) fn add(&mut self, pod: Pod) {
        let index = self.find(pod.namespace.as_deref(), pod.name.as_deref(), pod.line);
        let known = self.pod(index);
        let (rows, namespace) = (std::mem::take(&mut known.rows), known.namespace.take());
        *known = Pod { rows, namespace, line: known.line, ..pod };
    }

    pub(super) fn unreadable(&mut self, line: usize, words: &[&str], reason: impl Into<String>) {
        let characters = words.iter().flat_map(|word| word.chars().chain([' ']));
        let text = characters.take(LONGEST_QUOTE).collect::<String>().trim().to_owned();
        self.paste.unreadable.push(Unreadable { line, text, reason: reason.into() });
    }

    pub(super) fn warn(&mut self, line: usize, message: String) {
        self.paste.warnings.push(Warning { line: Some(line), message });
    }

    pub(super) fn into_paste(mut self) -> Paste {
        if let Some(line) = self.nameless_back_off.filter(|_| self.paste.pods.is_empty()) {
            self.paste.pods.push(Pod { line, backed_off: true, ..Pod::default() });
        }
        for pod in &mut self.paste.pods {
            pod.probe_killed |=
                pod.name.as_ref().is_some_and(|name| self.probe_killed.contains(name));
        }
        self.paste.pods.sort_by_key(|pod| pod.line);
        self.paste.unreadable.sort_by_key(|unreadable| unreadable.line);
        self.paste
    }
}
