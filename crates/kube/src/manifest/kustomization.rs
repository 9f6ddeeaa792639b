//! What a Kustomization takes in, and whether its patches bear on timing. They are not applied.

use super::Manifest;
use crate::yaml::{self, Node};

const TIMING: [&str; 20] = [
    "startupProbe",
    "livenessProbe",
    "readinessProbe",
    "lifecycle",
    "restartPolicy",
    "restartPolicyRules",
    "terminationGracePeriodSeconds",
    "progressDeadlineSeconds",
    "activeDeadlineSeconds",
    "backoffLimit",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
    "podFailurePolicy",
    "successPolicy",
    "completions",
    "parallelism",
    "schedule",
    "concurrencyPolicy",
    "startingDeadlineSeconds",
    "suspend",
];
const ROLLOUT: [&str; 5] =
    ["replicas", "minReadySeconds", "strategy", "updateStrategy", "podManagementPolicy"];
/// Their keys are the user's own.
const FREE_FORM: [&str; 6] = ["labels", "matchLabels", "nodeSelector", "env", "volumes", "data"];

/// The most that a patch changes, with the field that does it. More sorts later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing that bears on timing.
    Nothing,
    /// How long a rollout takes.
    Rollout(&'static str),
    /// The timing of a pod or a Job.
    Timing(&'static str),
    /// It has not been read, or cannot be.
    Unknown,
}

impl Effect {
    /// Of a strategic merge patch, or of a list of JSON patch operations.
    pub(super) fn of(patch: &Node) -> Self {
        let of_operation = |operation: &Node| {
            let path = operation.text("path").unwrap_or_default().split('/');
            Self::at(path.map(|step| step.replace("~1", "/")), operation.get("value"))
        };
        match patch.as_list() {
            Some(operations) => operations.iter().map(of_operation).max().unwrap_or(Self::Nothing),
            None => Self::of_value(patch),
        }
    }

    fn at(path: impl IntoIterator<Item: AsRef<str>>, value: Option<&Node>) -> Self {
        let mut is_annotation = false;
        let mut is_command = false;
        for step in path {
            let step = step.as_ref();
            let among = |fields: &[&'static str]| fields.iter().copied().find(|&it| it == step);
            match (among(&TIMING), among(&ROLLOUT)) {
                _ if is_annotation && step.starts_with("crashloop/") => {
                    return Self::Timing("what is declared");
                }
                _ if is_annotation || among(&FREE_FORM).is_some() => return Self::Nothing,
                (Some(field), _) => return Self::Timing(field),
                (_, Some(field)) => return Self::Rollout(field),
                _ => {}
            }
            is_annotation = step == "annotations";
            is_command |= matches!(step, "command" | "args");
        }
        match value {
            Some(value) if is_command && value.flow().contains("sleep") => {
                Self::Timing("a command")
            }
            Some(value) if is_annotation => {
                let keys =
                    value.entries().iter().map(|it| Self::at(["annotations", &it.key], None));
                keys.max().unwrap_or(Self::Nothing)
            }
            value => value.map_or(Self::Nothing, Self::of_value),
        }
    }

    fn of_value(value: &Node) -> Self {
        let entries = value.entries().iter().map(|it| Self::at([&*it.key], Some(&it.value)));
        entries.chain(value.items().iter().map(Self::of_value)).max().unwrap_or(Self::Nothing)
    }
}

/// One of a Kustomization's patches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Patch {
    /// Its line in the Kustomization.
    pub line: usize,
    /// The file that holds it, by its path from the Kustomization. [`Self::read`] takes its text.
    pub file: Option<String>,
    /// The kind of its target, if it names one.
    pub kind: Option<String>,
    /// The name of its target, if it names one.
    pub name: Option<String>,
    /// What it changes.
    pub effect: Effect,
    /// Whether it is Flux's, and so may be for manifests from anywhere.
    pub is_for_other_source: bool,
}

impl Patch {
    fn new(node: &Node, target: Option<&Node>, effect: Effect) -> Self {
        let of_target = |key| target.and_then(|target| target.text(key)).map(str::to_owned);
        Self {
            line: node.line(),
            file: None,
            kind: of_target("kind"),
            name: of_target("name"),
            effect,
            is_for_other_source: false,
        }
    }

    /// The patches in its text: one for each document.
    pub fn read(&self, text: &str) -> Vec<Self> {
        let Ok(documents) = yaml::documents(text) else { return vec![self.clone()] };
        let of_document = |document: &Node| {
            let own = |path| document.at(path).and_then(Node::as_str).map(str::to_owned);
            // A target outranks the patch's own name, which is then often a placeholder.
            let has_target = self.kind.is_some() || self.name.is_some();
            Self {
                kind: self.kind.clone().or(own(&["kind"])),
                name: if has_target { self.name.clone() } else { own(&["metadata", "name"]) },
                effect: Effect::of(document),
                ..self.clone()
            }
        };
        documents.iter().map(of_document).collect()
    }

    /// Whether it may be for an object of this kind.
    pub fn may_be_for_kind(&self, kind: &str) -> bool {
        may_match(self.kind.as_deref(), kind)
    }

    /// Whether it may be for this workload.
    pub fn is_for(&self, manifest: &Manifest) -> bool {
        self.may_be_for_kind(&manifest.kind) && may_match(self.name.as_deref(), &manifest.name)
    }
}

/// A target is a regular expression. One that is more than a list of names may match anything.
fn may_match(pattern: Option<&str>, text: &str) -> bool {
    pattern.is_none_or(|pattern| {
        pattern.contains(['*', '+', '?', '[', '(', '\\', '^', '$'])
            || pattern.split('|').any(|name| name == text)
    })
}

/// A Kustomization need not have a `kind`.
fn is_kustomization(kind: Option<&str>, object: &Node) -> bool {
    matches!(kind, None | Some("Kustomization" | "Component")) && object.get("spec").is_none()
}

fn items<'n>(object: &'n Node, keys: &'n [&str]) -> impl Iterator<Item = &'n Node> {
    keys.iter().filter_map(|key| object.get(key)).flat_map(Node::items)
}

/// The patches of a Kustomization, of one of its transformers, or of Flux's Kustomization.
pub(super) fn patches(kind: Option<&str>, object: &Node) -> Vec<Patch> {
    const LISTS: &[&str] = &["patches", "patchesStrategicMerge", "patchesJson6902"];
    match (kind, object.get("spec")) {
        (Some("PatchTransformer" | "PatchJson6902Transformer"), _) => listed(object),
        (Some("Kustomization"), Some(spec)) => {
            let all = items(spec, LISTS).flat_map(listed);
            all.map(|patch| Patch { is_for_other_source: true, ..patch }).collect()
        }
        _ if is_kustomization(kind, object) => {
            let counts = items(object, &["replicas"]).filter(|it| it.get("count").is_some());
            let counts = counts.map(|it| Patch::new(it, Some(it), Effect::Rollout("replicas")));
            let targets = items(object, &["replacements"]).flat_map(|it| items(it, &["targets"]));
            let annotations = object.get("commonAnnotations").map(|annotations| {
                Patch::new(annotations, None, Effect::at(["annotations"], Some(annotations)))
            });
            let others = counts.chain(targets.map(replacement)).chain(annotations);
            items(object, LISTS).flat_map(listed).chain(others).collect()
        }
        _ => Vec::new(),
    }
}

/// An item of a list of patches: a path or a text, bare or under its key.
fn listed(item: &Node) -> Vec<Patch> {
    let unread = Patch::new(item, item.get("target"), Effect::Unknown);
    let bare = |is_text: bool| item.as_str().filter(|text| text.contains(':') == is_text);
    match (
        item.text("patch").or(item.text("jsonOp")).or(bare(true)),
        item.text("path").or(bare(false)),
    ) {
        (Some(text), _) => unread.read(text),
        (None, Some(path)) => vec![Patch { file: Some(path.to_owned()), ..unread }],
        (None, None) => Vec::new(),
    }
}

fn replacement(target: &Node) -> Patch {
    let paths = items(target, &["fieldPaths"]).filter_map(Node::as_str);
    let effect = paths.map(|path| Effect::at(path.split('.'), None)).max();
    Patch::new(target, target.get("select"), effect.unwrap_or(Effect::Nothing))
}

/// The paths and addresses from which a Kustomization takes objects, each with its line.
pub(super) fn bases(kind: Option<&str>, object: &Node) -> Vec<(usize, String)> {
    let all = items(object, &["resources", "bases", "components"]);
    let all = all.filter(|_| is_kustomization(kind, object));
    all.filter_map(|item| Some((item.line(), item.as_str()?.to_owned()))).collect()
}
