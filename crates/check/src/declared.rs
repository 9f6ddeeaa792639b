//! What the user says of the workloads, in flags and in annotations.

use std::collections::BTreeSet;

use crashloop_analysis::output::words;
use crashloop_analysis::{Error, Remarks, Result};
use crashloop_kernel::Role;
use crashloop_kube::manifest::{Annotation, Manifest};

use crate::needs::{Need, Needs, SETTINGS, Setting};
use crate::release::Entry;
use crate::rules::Rule;

const PREFIX: &str = "crashloop/";

/// One `[NAME=]VALUE`.
#[derive(Clone, Debug)]
struct Declaration {
    setting: &'static Setting,
    name: Option<String>,
    need: Need,
}

impl Declaration {
    fn read(setting: &'static Setting, text: &str) -> Result<Self, String> {
        let (name, value) = text.rsplit_once('=').map_or((None, text), |(n, v)| (Some(n), v));
        let need = (setting.read)(value.trim())?;
        Ok(Self { setting, name: name.map(|name| name.trim().to_owned()), need })
    }
}

/// The rules that are switched off and on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    ignored: Vec<Rule>,
    enabled: Vec<Rule>,
}

impl Selection {
    fn list(&mut self, setting: &str) -> Option<&mut Vec<Rule>> {
        match setting {
            "ignore" => Some(&mut self.ignored),
            "enable" => Some(&mut self.enabled),
            _ => None,
        }
    }

    pub(crate) fn has(&self, rule: Rule) -> bool {
        let is_on = rule.definition().is_on_by_default || self.enabled.contains(&rule);
        is_on && !self.ignored.contains(&rule)
    }
}

/// The flags.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flags {
    declarations: Vec<Declaration>,
    pub selection: Selection,
}

/// All that is declared for one workload.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub needs: Needs,
    pub selection: Selection,
}

impl Declared {
    fn set(&mut self, manifest: &Manifest, need: Need, container: Option<usize>) {
        let needs = &mut self.needs;
        match (need, container) {
            (Need::Start(time), Some(index)) => needs.start_times[index] = Some(time),
            (Need::Start(time), None) => {
                let all = needs.start_times.iter_mut().zip(&manifest.setup.containers);
                all.filter(|(_, it)| it.role != Role::Init).for_each(|(own, _)| *own = Some(time));
            }
            (Need::Outage(time), _) => needs.outage = Some(time),
            (Need::Run(time), _) => needs.run_time = Some(time),
            (Need::Failure(time), _) => needs.fail_time = Some(time),
            (Need::Timeout(time), _) => needs.timeout = Some(time),
            (Need::Nodes(count), _) => needs.nodes = Some(count),
        }
    }

    /// A container's own value outranks its workload's, and otherwise the later one counts.
    fn set_all(&mut self, manifest: &Manifest, mut all: Vec<(Need, Option<usize>)>) {
        all.sort_by_key(|(_, container)| container.is_some());
        all.into_iter().for_each(|(need, container)| self.set(manifest, need, container));
    }

    fn annotate(&mut self, manifest: &Manifest, name: &str, value: &str) -> Result<(), String> {
        if let Some(list) = self.selection.list(name) {
            list.extend(Rule::list(value)?);
            return Ok(());
        }
        let Some(setting) = Setting::named(name) else {
            let known = SETTINGS.iter().map(|setting| setting.name).chain(["ignore", "enable"]);
            let known: Vec<_> = known.map(|name| format!("{PREFIX}{name}")).collect();
            return Err(format!("there is no such annotation; use one of {}", known.join(", ")));
        };
        let parts = value.split(',').map(|part| Declaration::read(setting, part));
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
            all.push((part.need, part.name.as_deref().map(find).transpose()?));
        }
        if (setting.suits)(manifest) {
            self.set_all(manifest, all);
        }
        Ok(())
    }
}

impl Flags {
    pub(crate) fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
        match (Setting::of_flag(name), self.selection.list(name)) {
            (Some(setting), _) => self.declarations.push(Declaration::read(setting, text)?),
            (None, Some(list)) => list.extend(Rule::list(text)?),
            (None, None) => return Err("check has no such setting".to_owned()),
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
            let needs = Needs { start_times, ..Needs::default() };
            let mut declared = Declared { needs, selection: self.selection.clone() };
            let mut named = Vec::new();
            for (index, &Declaration { setting, ref name, need }) in
                self.declarations.iter().enumerate()
            {
                match name.as_deref().map(|name| target(entry, name)) {
                    None if setting.is_implied_for(manifest) => declared.set(manifest, need, None),
                    None => {}
                    Some(Some(container)) if (setting.suits)(manifest) => {
                        named.push((need, container))
                    }
                    Some(_) => continue,
                }
                unused.remove(&index);
            }
            for Annotation { key, value, line, .. } in &manifest.annotations {
                let Some(name) = key.strip_prefix(PREFIX) else { continue };
                let place = format!("{}: line {line}: {key}", entry.file.name());
                declared
                    .annotate(manifest, name, value)
                    .map_err(|why| Error::input(&place, why))?;
                if let Some(setting) = Setting::named(name).filter(|it| !(it.suits)(manifest)) {
                    let Manifest { kind, .. } = manifest;
                    let suitable = setting.suitable;
                    remarks
                        .warn(format!("{place} is for {suitable}s, and does nothing on a {kind}."));
                }
            }
            declared.set_all(manifest, named);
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
    let Declaration { setting, name, .. } = declaration;
    let name = name.as_deref().unwrap_or_default();
    let suitable = || entries.iter().filter(|entry| (setting.suits)(entry.manifest));
    let workload = name.rsplit_once('/').map_or(name, |(workload, _)| workload);
    let what = setting.suitable;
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
    Error::flag(setting.name, problem)
}
