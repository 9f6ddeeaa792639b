//! The manifests of a release, from any number of files.

mod file;
pub(crate) mod gap;
mod patches;

use std::collections::HashSet;

use crashloop_analysis::Source;
use crashloop_kube::ErrorKind;
use crashloop_kube::manifest::{Effect, Manifest, Setting, Skipped};

use file::File;
use gap::{Gap, Weight};
use patches::{ADVICE, Patches};

/// The manifests to review. A file that cannot be read is kept as a finding, and stops nothing.
#[derive(Clone, Debug, Default)]
pub struct Release {
    files: Vec<File>,
    /// Why a file cannot be read, by its index.
    unreadable: Vec<(usize, String)>,
}

/// A workload with its place.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'r> {
    pub manifest: &'r Manifest,
    pub file: &'r File,
    pub is_patched: bool,
}

impl<'r> Entry<'r> {
    pub(crate) fn line(&self) -> usize {
        self.manifest.line.unwrap_or(1)
    }

    pub(crate) fn namespace(&self) -> &str {
        self.manifest.namespace.as_deref().unwrap_or("default")
    }

    pub(crate) fn gap(&self, weight: Weight, reason: impl std::fmt::Display) -> Gap<'r> {
        let Manifest { kind, name, .. } = self.manifest;
        let gap = Gap::new(self.file, self.line(), weight, format!("{kind} {name:?}: {reason}"));
        Gap { kind: Some(kind.clone()), name: Some(name.clone()), is_in_an_object: true, ..gap }
    }
}

impl From<&Source> for Release {
    fn from(source: &Source) -> Self {
        let mut release = Self::default();
        release.add(source);
        release
    }
}

impl Release {
    /// Adds a file that is meant to hold manifests.
    pub fn add(&mut self, source: &Source) {
        self.files.push(File::read(source, false));
    }

    /// Adds a file that was found in a folder. Other data, such as a chart's values, is passed over.
    pub fn add_found(&mut self, source: &Source) {
        self.files.push(File::read(source, true));
    }

    /// Adds a file that cannot be read as text.
    pub fn add_unreadable(&mut self, name: impl Into<String>, reason: impl Into<String>) {
        self.unreadable.push((self.files.len(), reason.into()));
        self.files.push(File::unreadable(name.into()));
    }

    /// The workloads to check, and what cannot be checked.
    pub(crate) fn sort(&self) -> (Vec<Entry<'_>>, Vec<Gap<'_>>) {
        let mut patches = Patches::of(&self.files);
        let mut entries = Vec::new();
        let mut gaps = std::mem::take(&mut patches.gaps);
        let unreadable = self.unreadable.iter();
        gaps.extend(unreadable.map(|(at, why)| Gap::new(&self.files[*at], 1, Weight::Fatal, why)));
        for file in self.files.iter().filter(|file| !patches.files.contains(&file.path())) {
            gaps.extend(file.contents.skipped.iter().filter_map(|skipped| gap(file, skipped)));
            let opaque = file.contents.opaque.iter();
            gaps.extend(opaque.map(|it| Gap::new(file, it.line, Weight::Named, &it.reason)));
            for manifest in &file.contents.workloads {
                let entry = Entry { manifest, file, is_patched: patches.change(manifest) };
                // A refused `preStop` hook has a rule, which also gives the cure.
                let refusals = manifest.refusals().filter(|(about, _)| *about != Setting::PreStop);
                if let Some(flaw) = manifest.repeats().chain(refusals.map(|(_, why)| why)).next() {
                    let gap = entry.gap(Weight::Fatal, &flaw.message);
                    gaps.push(Gap { line: flaw.line.unwrap_or(gap.line), ..gap });
                    continue;
                }
                match file.contents.partial.get(&entry.line()).filter(|_| manifest.is_patch) {
                    Some(&effect) => gaps.push(entry.gap(
                        weight_of(file, effect),
                        format!("a container has no image, so this looks like a Kustomize patch. {ADVICE}"),
                    )),
                    None => entries.push(entry),
                }
            }
        }
        (without_copies(entries), gaps)
    }
}

/// Of an object that looks like a patch, though no Kustomization names it.
fn weight_of(file: &File, effect: Effect) -> Weight {
    match effect {
        // What has been rendered holds no patches, so this is a workload that is not whole.
        _ if file.is_piped() => Weight::Fatal,
        Effect::Nothing => Weight::Named,
        Effect::Rollout(_) => Weight::WithTimeout,
        Effect::Timing(_) | Effect::Unknown => Weight::Fatal,
    }
}

fn gap<'r>(file: &'r File, skipped: &Skipped) -> Option<Gap<'r>> {
    let Skipped { kind, name, error, effect_as_patch, is_other_data, .. } = skipped;
    let mut reason = error.message.clone();
    let weight = match (error.kind, *effect_as_patch) {
        _ if *is_other_data && file.was_found => return None,
        (ErrorKind::Missing, _) if *is_other_data => Weight::Named,
        // A template can fail in any way before it is rendered, but a folder of charts is sound.
        (kind, _)
            if file.was_found && (kind == ErrorKind::Template || has_actions(file.text())) =>
        {
            let reason =
                "a Helm template must be rendered first. Check what `helm template` prints";
            return Some(Gap::new(file, error.line.unwrap_or(1), Weight::Named, reason));
        }
        (_, Some(effect)) => {
            reason += &format!(". It may be a Kustomize patch. {ADVICE}");
            weight_of(file, effect)
        }
        // Any folder may hold YAML for other tools.
        _ if file.was_found && !may_hold_objects(file.text()) => Weight::Named,
        _ => Weight::Fatal,
    };
    let gap = Gap::new(file, error.line.unwrap_or(1), weight, reason);
    let is_in_an_object = error.kind == ErrorKind::Invalid;
    Some(Gap { kind: kind.clone(), name: name.clone(), is_in_an_object, ..gap })
}

fn has_actions(text: &str) -> bool {
    let is_helms = |action: &str| {
        let action = action.split("}}").next().unwrap_or_default();
        [".Values", ".Release", ".Chart", "include "].iter().any(|word| action.contains(word))
    };
    text.split("{{").skip(1).any(is_helms)
}

fn may_hold_objects(text: &str) -> bool {
    ["apiVersion", "kind:", "\"kind\"", "containers:"].iter().any(|key| text.contains(key))
}

/// Leaves out what another of the workloads made, as a dump has a Deployment's ReplicaSets and pods.
fn without_copies(mut entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let manifests = entries.iter().map(|entry| entry.manifest);
    let all: HashSet<_> = manifests.map(|one| (&one.namespace, &one.kind, &one.name)).collect();
    entries.retain(|Entry { manifest, .. }| {
        let is_here = |(kind, name): &(String, String)| {
            (kind, name) != (&manifest.kind, &manifest.name)
                && all.contains(&(&manifest.namespace, kind, name))
        };
        !manifest.owner.as_ref().is_some_and(is_here)
    });
    entries
}
