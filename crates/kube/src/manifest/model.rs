//! A workload as it was read.

use std::collections::BTreeMap;

use crashloop_kernel::Setup;

use super::doubt::Doubt;
use super::source::{self, Annotation, ContainerSource};
use super::warnings::{Setting, Tagged, Warnings};
use crate::yaml::Node;
use crate::{ReadError, Warning};

/// One workload of a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// One of [`KINDS`](super::KINDS), or the kind of a custom resource.
    pub kind: String,
    /// Its name; failing that, its `generateName` or its kind in lower case.
    pub name: String,
    /// Its namespace, if it names one.
    pub namespace: Option<String>,
    /// The line on which it starts.
    pub line: Option<usize>,
    /// Its pod and controller, with the API server's defaults. It is not yet validated.
    pub setup: Setup,
    /// What it does not settle. `setup` holds the likelier reading of each.
    pub doubts: Vec<Doubt>,
    /// The containers whose run time and exit code were read from their command.
    pub scripted: Vec<String>,
    /// For each container with a startup or else a liveness probe: its name, and that probe's check
    /// as one line of YAML, such as `httpGet: {path: /healthz, port: http}`.
    pub checks: Vec<(String, String)>,
    /// What it holds that changes timing and is not modelled.
    pub warnings: Vec<Warning>,
    /// False for a custom resource. A warning then says what is assumed of its controller.
    pub is_built_in: bool,
    /// Whether it looks like a Kustomize patch: a container has no image, and it has no selector.
    pub is_patch: bool,
    /// Whether `name` is its `metadata.name`.
    pub is_named: bool,
    /// The kind and name of the controller that made it, as a dump shows them.
    pub owner: Option<(String, String)>,
    /// Its own labels.
    pub labels: BTreeMap<String, String>,
    /// The labels of the Jobs that a CronJob makes.
    pub job_labels: BTreeMap<String, String>,
    /// The labels of its pods.
    pub pod_labels: BTreeMap<String, String>,
    /// Its own annotations, and then those of its templates, from the outside in.
    pub annotations: Vec<Annotation>,
    /// How each container is written, in the order of `setup.containers`.
    pub containers: Vec<ContainerSource>,
    /// Whether its containers share their processes, so that no command is process 1.
    pub(super) shares_processes: bool,
    pub(super) lines: Vec<(&'static str, usize)>,
    pub(super) tagged: Warnings,
}

impl Manifest {
    /// The line of a field that limits the workload or its pod, such as `backoffLimit` or
    /// `terminationGracePeriodSeconds`, if it is written. The controller's comes before the pod's.
    pub fn line_of(&self, field: &str) -> Option<usize> {
        self.lines.iter().find(|(key, _)| *key == field).map(|&(_, line)| line)
    }

    /// For a custom resource, the one of its warnings that says what is assumed of its controller.
    pub fn assumed_controller(&self) -> Option<&Warning> {
        self.tagged.first().filter(|_| !self.is_built_in)
    }

    /// What the API server would refuse though the model can run it, each with the setting that
    /// would replace it. These are among the warnings too.
    pub fn refusals(&self) -> impl Iterator<Item = (Setting, &Warning)> {
        let refused = self.tagged.iter().filter(|tagged| tagged.is_refusal);
        refused.filter_map(|tagged| Some((tagged.setting?, &tagged.warning)))
    }

    /// The warnings about each field that bears on timing and is written twice, so that one of its
    /// values is lost.
    pub fn repeats(&self) -> impl Iterator<Item = &Warning> {
        self.tagged.iter().filter(|tagged| tagged.is_repeat).map(|tagged| &tagged.warning)
    }

    /// Drops the warnings about a setting that the caller has replaced, or that cannot change its
    /// answer. With a `container`, only that container's go.
    pub fn drop_warnings(&mut self, setting: Setting, container: Option<&str>) {
        let is_dropped = |tagged: &&Tagged| {
            tagged.setting == Some(setting)
                && container.is_none_or(|name| tagged.container.as_deref() == Some(name))
        };
        for tagged in self.tagged.iter().filter(is_dropped) {
            self.warnings.retain(|warning| *warning != tagged.warning);
        }
    }

    /// A workload with its metadata, and nothing yet of its spec.
    pub(super) fn named(kind: &str, object: &Node) -> Result<Self, ReadError> {
        let metadata = object.mapping("metadata")?;
        let word = |key| metadata.map_or(Ok(None), |metadata| metadata.word(key));
        let name = word("name")?.or(word("generateName")?.map(|stem| stem.trim_end_matches('-')));
        let kind = object.word("kind")?.unwrap_or(kind);
        Ok(Self {
            kind: kind.to_owned(),
            name: name.map_or_else(|| kind.to_lowercase(), str::to_owned),
            namespace: word("namespace")?.map(str::to_owned),
            line: Some(object.line()),
            setup: Setup::new(Vec::new()),
            doubts: Vec::new(),
            shares_processes: false,
            scripted: Vec::new(),
            checks: Vec::new(),
            warnings: Vec::new(),
            is_built_in: true,
            is_patch: false,
            is_named: word("name")?.is_some(),
            owner: source::owner(object),
            job_labels: BTreeMap::new(),
            labels: source::labels(object),
            pod_labels: BTreeMap::new(),
            annotations: Vec::new(),
            containers: Vec::new(),
            lines: Vec::new(),
            tagged: Warnings::default(),
        })
    }

    pub(super) fn keep_lines(&mut self, spec: &Node, keys: &[&'static str]) {
        self.lines.extend(keys.iter().filter_map(|&key| Some((key, spec.entry(key)?.line()))));
    }
}
