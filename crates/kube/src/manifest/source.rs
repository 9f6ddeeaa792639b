//! What a manifest says beside its timing, and on which lines.

use std::collections::BTreeMap;

use crashloop_kernel::ProbeKind;

use super::depth::Depth;
use crate::yaml::Node;

/// One annotation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Annotation {
    /// Its key.
    pub key: String,
    /// Its value. One that is not text is given as one line of YAML.
    pub value: String,
    /// Its line.
    pub line: usize,
}

/// How a container is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContainerSource {
    /// The line on which it starts.
    pub line: usize,
    /// Its probes.
    pub probes: Vec<ProbeSource>,
    /// The numbers of its ports.
    pub ports: Vec<i64>,
    /// Its `preStop` hook.
    pub pre_stop: Option<HookSource>,
    /// Whether it waits in a loop with no way out, as `until pg_isready; do ...` does.
    pub waits: bool,
}

impl ContainerSource {
    /// Its probe of this kind.
    pub fn probe(&self, kind: ProbeKind) -> Option<&ProbeSource> {
        self.probes.iter().find(|probe| probe.kind == kind)
    }
}

/// How a probe is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProbeSource {
    /// Which probe it is.
    pub kind: ProbeKind,
    /// The line of its key.
    pub line: usize,
    /// The key of its check, such as `httpGet`.
    pub handler: String,
    /// How much that asks of the app.
    pub depth: Depth,
    /// Its check as one line of YAML, such as `httpGet: {path: /healthz, port: http}`.
    pub check: String,
    /// False if it names a port that the container lacks: it then neither passes nor fails.
    pub can_run: bool,
    /// The check with its defaults filled in and its port as a number.
    pub(super) target: String,
}

impl ProbeSource {
    /// Whether both ask the same thing, however each is written.
    pub fn has_same_check(&self, other: &Self) -> bool {
        self.target == other.target
    }
}

/// How a lifecycle hook is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HookSource {
    /// The line of its key.
    pub line: usize,
    /// Whether it is a `sleep` action, which the API server holds to the grace period.
    pub is_sleep_action: bool,
    /// Whether its whole time is known. If not, the model has the least that it can take.
    pub is_timed: bool,
}

pub(super) fn labels(object: &Node) -> BTreeMap<String, String> {
    let entries = object.at(&["metadata", "labels"]).map(Node::entries).unwrap_or_default();
    let text = |value: &Node| value.as_str().unwrap_or_default().to_owned();
    entries.iter().map(|entry| (entry.key.to_string(), text(&entry.value))).collect()
}

pub(super) fn owner(object: &Node) -> Option<(String, String)> {
    let owner = object.at(&["metadata", "ownerReferences"])?.items().first()?;
    Some((owner.text("kind")?.to_owned(), owner.text("name")?.to_owned()))
}

pub(super) fn annotations(object: &Node) -> impl Iterator<Item = Annotation> {
    let entries = object.at(&["metadata", "annotations"]).map(Node::entries).unwrap_or_default();
    entries.iter().map(|entry| Annotation {
        key: entry.key.to_string(),
        value: entry.value.as_str().map_or_else(|| entry.value.flow(), str::to_owned),
        line: entry.line(),
    })
}
