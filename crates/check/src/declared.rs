//! What the user says of the workloads, in flags and in annotations.

use std::collections::BTreeSet;

use crashloop_kernel::{Span, Workload};
use crashloop_kube::manifest::{Annotation, Manifest};

use crate::release::Entry;
use crate::rules::Rule;
use crashloop_analysis::Remarks;
use crashloop_analysis::output::words;
use crashloop_analysis::{Error, Result};

const PREFIX: &str = "crashloop/";
const IGNORE: &str = "ignore";

/// A time that can be declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Time {
    Start,
    Outage,
    Run,
}

impl Time {
    fn named(name: &str) -> Option<Self> {
        [Self::Start, Self::Outage, Self::Run].into_iter().find(|time| time.name() == name)
    }

    /// Its flag, and its annotation after the prefix.
    fn name(self) -> &'static str {
        match self {
            Self::Start => "start-time",
            Self::Outage => "outage",
            Self::Run => "run-time",
        }
    }

    fn suits(self, manifest: &Manifest) -> bool {
        self == Self::Start || manifest.setup.workload.job().is_some()
    }
}

/// One `[NAME=]TIME`.
#[derive(Clone, Debug)]
struct Declaration {
    time: Time,
    name: Option<String>,
    value: Span,
}

impl Declaration {
    fn read(time: Time, text: &str) -> Result<Self, String> {
        let (name, value) = text.rsplit_once('=').map_or((None, text), |(n, v)| (Some(n), v));
        let value: Span = value.trim().parse().map_err(|error| format!("{error}"))?;
        if value > Span::LONGEST {
            return Err("give a time that ends, like 90s or 5m".to_owned());
        }
        Ok(Self { time, name: name.map(|name| name.trim().to_owned()), value })
    }
}

/// The flags.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    declarations: Vec<Declaration>,
    ignored: Vec<Rule>,
}

/// All that is declared for one workload.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    /// For each container.
    pub start_times: Vec<Option<Span>>,
    pub outage: Option<Span>,
    pub run_time: Option<Span>,
    pub ignored: Vec<Rule>,
}

impl Declared {
    pub(crate) fn has_a_time(&self) -> bool {
        self.start_times.iter().chain([&self.outage, &self.run_time]).any(Option::is_some)
    }

    fn set(&mut self, declaration: &Declaration, container: Option<usize>) {
        let value = Some(declaration.value);
        match (declaration.time, container) {
            (Time::Start, Some(index)) => self.start_times[index] = value,
            (Time::Start, None) => self.start_times.fill(value),
            (Time::Outage, _) => self.outage = value,
            (Time::Run, _) => self.run_time = value,
        }
    }

    /// A container's own value outranks its workload's, and otherwise the later one counts.
    fn set_all(&mut self, mut all: Vec<(&Declaration, Option<usize>)>) {
        all.sort_by_key(|(_, container)| container.is_some());
        all.into_iter().for_each(|(declaration, container)| self.set(declaration, container));
    }

    fn annotate(&mut self, manifest: &Manifest, name: &str, value: &str) -> Result<(), String> {
        if name == IGNORE {
            self.ignored.extend(Rule::list(value)?);
            return Ok(());
        }
        let Some(time) = Time::named(name) else {
            let known =
                "crashloop/start-time, crashloop/outage, crashloop/run-time or crashloop/ignore";
            return Err(format!("there is no such annotation; use {known}"));
        };
        let parts = value.split(',').map(|part| Declaration::read(time, part));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        if parts.iter().filter(|part| part.name.is_none()).count() > 1 {
            return Err("give one time, like 90s or 1.5m, or CONTAINER=TIME for each".to_owned());
        }
        let mut all = Vec::new();
        for part in &parts {
            let find = |name| {
                container_index(manifest, name).ok_or_else(|| {
                    let names = manifest.setup.containers.iter().map(|one| one.name.clone());
                    format!("there is no container {name:?}; the pod has {}", words::some_of(names))
                })
            };
            all.push((part, part.name.as_deref().map(find).transpose()?));
        }
        self.set_all(all);
        Ok(())
    }
}

impl Flags {
    pub(crate) fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        match Time::named(name) {
            Some(time) => self.declarations.push(Declaration::read(time, text)?),
            None if name == IGNORE => self.ignored.extend(Rule::list(text)?),
            None => return Err("check has no such setting".to_owned()),
        }
        Ok(())
    }

    /// What holds for each workload: a named flag, or else an annotation, or else a bare flag.
    pub(crate) fn apply(
        &self,
        entries: &[Entry<'_>],
        remarks: &mut Remarks,
    ) -> Result<Vec<Declared>> {
        let mut unused: BTreeSet<_> = (0..self.declarations.len()).collect();
        let mut all = Vec::new();
        for entry in entries {
            let manifest = entry.manifest;
            let start_times = vec![None; manifest.setup.containers.len()];
            let ignored = self.ignored.clone();
            let mut declared = Declared { start_times, outage: None, run_time: None, ignored };
            let mut named = Vec::new();
            for (index, declaration) in self.declarations.iter().enumerate() {
                match declaration.name.as_deref().map(|name| target(entry, name)) {
                    None if declaration.time.suits(manifest) => declared.set(declaration, None),
                    None => {}
                    Some(Some(container)) if declaration.time.suits(manifest) => {
                        named.push((declaration, container));
                    }
                    Some(_) => continue,
                }
                unused.remove(&index);
            }
            for Annotation { key, value, line, .. } in &manifest.annotations {
                let Some(name) = key.strip_prefix(PREFIX) else { continue };
                let place = format!("{}: line {line}: {key}", entry.file);
                declared
                    .annotate(manifest, name, value)
                    .map_err(|why| Error::input(&place, why))?;
                if Time::named(name).is_some_and(|time| !time.suits(manifest)) {
                    remarks.warn(format!(
                        "{place} is for Jobs, and does nothing on a {}.",
                        manifest.kind
                    ));
                }
            }
            declared.set_all(named);
            all.push(declared);
        }
        unused.first().map_or(Ok(all), |&index| Err(unmatched(&self.declarations[index], entries)))
    }
}

/// If `name` is this workload or one of its containers: the container, if it names one.
fn target(entry: &Entry<'_>, name: &str) -> Option<Option<usize>> {
    let manifest = entry.manifest;
    let is_kind = |kind: &str| kind.eq_ignore_ascii_case(&manifest.kind);
    let is_workload = |text: &str| match text
        .strip_suffix(&manifest.name)
        .map(|rest| rest.split('/').collect::<Vec<_>>())
        .as_deref()
    {
        Some([""]) => true,
        Some([scope, ""]) => is_kind(scope) || *scope == entry.namespace(),
        Some([namespace, kind, ""]) => *namespace == entry.namespace() && is_kind(kind),
        _ => false,
    };
    let of_workload = name.rsplit_once('/').filter(|(workload, _)| is_workload(workload));
    match of_workload.and_then(|(_, container)| container_index(manifest, container)) {
        None => is_workload(name).then_some(None),
        container => Some(container),
    }
}

fn container_index(manifest: &Manifest, name: &str) -> Option<usize> {
    manifest.setup.containers.iter().position(|container| container.name == name)
}

fn unmatched(declaration: &Declaration, entries: &[Entry<'_>]) -> Error {
    let Declaration { time, name, .. } = declaration;
    let name = name.as_deref().unwrap_or_default();
    let suitable = || entries.iter().filter(|entry| time.suits(entry.manifest));
    let workload = name.rsplit_once('/').map_or(name, |(workload, _)| workload);
    let what = if *time == Time::Start { "workload" } else { "Job" };
    let problem = match suitable().find(|entry| target(entry, workload) == Some(None)) {
        Some(entry) => {
            let names = entry.manifest.setup.containers.iter().map(|one| one.name.clone());
            format!("there is no container {name:?}; {workload} has {}", words::some_of(names))
        }
        None => {
            let names: BTreeSet<_> = suitable().map(|entry| entry.manifest.name.clone()).collect();
            let all = if names.is_empty() {
                "none".to_owned()
            } else {
                words::some_of(names.into_iter())
            };
            format!("there is no {what} {name:?} that can be checked; the input has {all}")
        }
    };
    Error::input(format!("--{}", time.name()), problem)
}
