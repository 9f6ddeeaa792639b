//! The manifests of a release, from any number of files.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use crashloop_kube::manifest::{self, Manifest};

use crate::review::Skipped;
use crashloop_analysis::Source;

const PATCH: &str = "a Kustomize patch; check the output of `kustomize build`";

/// The manifests to review. A file that cannot be read is kept as skipped, and stops nothing.
#[derive(Clone, Debug, Default)]
pub struct Release {
    files: Vec<File>,
    /// What its Kustomizations name as patches.
    patches: HashSet<PathBuf>,
}

#[derive(Clone, Debug, Default)]
struct File {
    name: String,
    workloads: Vec<Manifest>,
    /// Each with its line.
    skipped: Vec<(usize, String)>,
    /// The line of each document, with the template that Helm names above it.
    templates: Vec<(usize, Option<String>)>,
}

/// A workload with its place.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'r> {
    pub manifest: &'r Manifest,
    pub file: &'r str,
    pub template: Option<&'r str>,
}

impl Entry<'_> {
    pub(crate) fn line(&self) -> usize {
        self.manifest.line.unwrap_or(1)
    }

    pub(crate) fn namespace(&self) -> &str {
        self.manifest.namespace.as_deref().unwrap_or("default")
    }

    pub(crate) fn skipped(&self, reason: impl std::fmt::Display) -> Skipped {
        let Manifest { kind, name, .. } = self.manifest;
        let reason = format!("{kind} {name:?}: {reason}");
        Skipped { file: self.file.to_owned(), line: self.line(), reason }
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
        self.read(source, false);
    }

    /// Adds a file that was found in a folder. Other data, such as a chart's values, is passed over.
    pub fn add_found(&mut self, source: &Source) {
        self.read(source, true);
    }

    /// Lists a file as skipped.
    pub fn add_unreadable(&mut self, name: impl Into<String>, reason: impl Into<String>) {
        let skipped = vec![(1, reason.into())];
        self.files.push(File { name: name.into(), skipped, ..File::default() });
    }

    fn read(&mut self, source: &Source, may_be_other_data: bool) {
        let contents = manifest::read_all(source.text());
        let folder = Path::new(source.name()).parent().unwrap_or(Path::new(""));
        self.patches.extend(contents.patch_files.iter().map(|path| normal(&folder.join(path))));
        let skipped = contents.skipped.into_iter();
        let skipped = skipped.filter(|one| !(one.is_other_data && may_be_other_data)).map(|one| {
            let hint = if one.is_patch { format!(". It may be {PATCH}") } else { String::new() };
            (one.error.line.unwrap_or(1), one.error.message + &hint)
        });
        self.files.push(File {
            name: source.name().to_owned(),
            workloads: contents.workloads,
            skipped: skipped.collect(),
            templates: helm_templates(source.text()),
        });
    }

    /// The workloads to check, and what is skipped.
    pub(crate) fn sort(&self) -> (Vec<Entry<'_>>, Vec<Skipped>) {
        let (mut entries, mut skipped) = (Vec::new(), Vec::new());
        for file in &self.files {
            let skip = |line, reason| Skipped { file: file.name.clone(), line, reason };
            if self.patches.contains(&normal(Path::new(&file.name))) {
                skipped.push(skip(1, format!("this is {PATCH}")));
                continue;
            }
            let first = skipped.len();
            skipped.extend(file.skipped.iter().map(|(line, reason)| skip(*line, reason.clone())));
            for manifest in &file.workloads {
                let above =
                    file.templates.partition_point(|&(line, _)| Some(line) <= manifest.line);
                let template = file.templates[..above].last().and_then(|(_, name)| name.as_deref());
                let entry = Entry { manifest, file: &file.name, template };
                if manifest.is_patch {
                    skipped.push(
                        entry.skipped(format!(
                            "a container has no image, so this looks like {PATCH}"
                        )),
                    );
                } else {
                    entries.push(entry);
                }
            }
            skipped[first..].sort_by_key(|skipped| skipped.line);
        }
        (without_copies(entries), skipped)
    }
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

fn helm_templates(text: &str) -> Vec<(usize, Option<String>)> {
    let marks = (1..).zip(text.lines()).filter_map(|(number, line)| {
        let template = line.strip_prefix("# Source: ").map(|name| name.trim().to_owned());
        (template.is_some() || line.starts_with("---")).then_some((number, template))
    });
    marks.collect()
}

/// A path without its `.` and `..` steps.
fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            step => normal.push(step),
        }
    }
    normal
}
