//! Going through a file's objects, and keeping the workloads apart from what cannot be read.

use std::collections::BTreeMap;

use super::kustomization::{self, Effect, Patch};
use super::opaque::Opaque;
use super::{KINDS, Manifest, custom, within, workload};
use crate::error::Quoted;
use crate::yaml::{self, Node};
use crate::{ErrorKind, ReadError};

/// All that a file holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// The workloads that can be read, in order.
    pub workloads: Vec<Manifest>,
    /// The objects and documents that cannot, in order.
    pub skipped: Vec<Skipped>,
    /// The objects that may make pods, but do not hold their template.
    pub opaque: Vec<Opaque>,
    /// The patches of a Kustomization here.
    pub patches: Vec<Patch>,
    /// The paths and addresses from which that takes its objects, each with its line.
    pub bases: Vec<(usize, String)>,
    /// What each workload that [looks like a patch](Manifest::is_patch) would change, by its line.
    pub partial: BTreeMap<usize, Effect>,
}

/// An object, a document or a whole file that cannot be read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skipped {
    /// The workload's kind, if it got that far.
    pub kind: Option<String>,
    /// The workload's name, if it got that far.
    pub name: Option<String>,
    /// The reason and its line. A file with no Kubernetes object has [`ErrorKind::Missing`].
    pub error: ReadError,
    /// What it would change, if it [looks like a Kustomize patch](Manifest::is_patch).
    pub effect_as_patch: Option<Effect>,
    /// Whether it is sound data that is no Kubernetes object, as a chart's values are.
    pub is_other_data: bool,
}

impl From<ReadError> for Skipped {
    fn from(error: ReadError) -> Self {
        Self { kind: None, name: None, error, effect_as_patch: None, is_other_data: false }
    }
}

impl Contents {
    pub(super) fn of(documents: &[Node]) -> Self {
        let objects = yaml::objects(documents);
        let mut contents = Self::default();
        for &(kind, object) in &objects {
            contents.patches.extend(kustomization::patches(kind, object));
            contents.bases.extend(kustomization::bases(kind, object));
            let known = contents.skipped.len();
            match (built_in_kind(kind, object), kind) {
                (Ok(Some(kind)), _) => contents.add(kind, object, None, workload::read),
                (Ok(None), _) => contents.add_custom(kind, object),
                (Err(error), _) => contents.skipped.push(error.into()),
            }
            // A chart's values may have a `kind`, or `containers`, of their own.
            let has = |key| object.get(key).is_some();
            let is_an_object = has("apiVersion") || has("metadata") || (has("kind") && has("spec"));
            contents.skipped[known..].iter_mut().for_each(|it| it.is_other_data = !is_an_object);
        }
        let has_no_kind =
            contents.skipped.is_empty() && objects.iter().all(|(kind, _)| kind.is_none());
        if let Some((_, first)) = objects.first().filter(|_| has_no_kind) {
            let message = "no Kubernetes object here, as nothing has a `kind`; pass a manifest, \
                           or the output of `kubectl get -o yaml`";
            let error = ReadError::new(ErrorKind::Missing, Some(first.line()), message);
            let is_other_data = documents.iter().all(|document| document.as_str().is_none());
            contents.skipped.push(Skipped { is_other_data, ..error.into() });
        }
        contents
    }

    fn add_custom(&mut self, kind: Option<&str>, object: &Node) {
        let templates = custom::templates(object);
        let Some(kind) = kind.filter(|_| !templates.is_empty()) else {
            return self.opaque.extend(Opaque::of(kind, object));
        };
        for template in &templates {
            let label =
                Some(&*template.label).filter(|label| templates.len() > 1 && !label.is_empty());
            self.add(kind, object, label, |object, manifest| {
                manifest.is_built_in = false;
                custom::read(object, template, manifest)
            });
        }
    }

    fn add(
        &mut self,
        kind: &str,
        object: &Node,
        label: Option<&str>,
        read: impl FnOnce(&Node, &mut Manifest) -> Result<(), ReadError>,
    ) {
        let mut manifest = match Manifest::named(kind, object) {
            Ok(manifest) => manifest,
            Err(error) => return self.skipped.push(error.into()),
        };
        if let Some(label) = label {
            manifest.name = format!("{}-{}", manifest.name, label.escape_debug());
        }
        let outcome = read(object, &mut manifest);
        manifest.is_patch = manifest.is_built_in && looks_like_a_patch(object);
        let effect_as_patch = manifest.is_patch.then(|| Effect::of(object));
        match outcome {
            Ok(()) => {
                if let Some(effect) = effect_as_patch {
                    let known = self.partial.entry(object.line()).or_insert(effect);
                    *known = effect.max(*known);
                }
                manifest.warnings = manifest.tagged.by_line();
                self.workloads.push(manifest);
            }
            Err(error) => self.skipped.push(Skipped {
                error: within(
                    &format!("{} {}", kind.escape_debug(), Quoted(&manifest.name)),
                    error,
                ),
                effect_as_patch,
                is_other_data: false,
                kind: Some(manifest.kind),
                name: Some(manifest.name),
            }),
        }
    }
}

fn built_in_kind(kind: Option<&str>, object: &Node) -> Result<Option<&'static str>, ReadError> {
    // A custom resource may borrow a kind's name, as Volcano's Job does. Its group has a dot.
    let group = object.text("apiVersion").and_then(|version| version.split_once('/'));
    if group.is_some_and(|(group, _)| group.contains('.')) {
        return Ok(None);
    }
    let Some(kind) = kind else {
        return match ["spec", "containers"].into_iter().find_map(|key| object.get(key)) {
            Some(_) => Err(object.invalid("this object has no `kind`; pass the whole manifest")),
            None => Ok(None),
        };
    };
    match yaml::meant(kind, KINDS) {
        Some(meant) => {
            let message = format!("there is no kind {}; did you mean {meant}?", Quoted(kind));
            Err(object.get("kind").unwrap_or(object).invalid(message))
        }
        None => Ok(KINDS.iter().copied().find(|&known| known == kind)),
    }
}

/// A whole manifest may leave its images to Kustomize's `images`, but then it has a selector.
fn looks_like_a_patch(object: &Node) -> bool {
    let mut holder = object;
    for key in ["jobTemplate", "template"] {
        holder = holder.at(&["spec", key]).unwrap_or(holder);
    }
    let containers = holder.at(&["spec", "containers"]).map(Node::items).unwrap_or_default();
    let is_partial = containers.is_empty() || containers.iter().any(|c| c.get("image").is_none());
    is_partial && object.at(&["spec", "selector"]).is_none()
}
