//! Workloads from manifests: what people write, render with Helm or dump with kubectl.

mod container;
mod contents;
mod custom;
mod depth;
mod doubt;
mod edit;
mod hook;
mod job;
mod kustomization;
mod layout;
mod opaque;
mod pod;
mod probe;
mod schedule;
mod script;
mod shell;
mod sigterm;
mod source;
mod strategy;
mod waiting;
mod warnings;
mod workload;

use std::collections::BTreeMap;

use crashloop_kernel::{Job, RestartRule, Setup};

pub use contents::{Contents, Skipped};
pub use depth::Depth;
pub use doubt::{Behaviour, Doubt};
pub use edit::{Edit, Place, edit};
pub use kustomization::{Effect, Patch};
pub use opaque::Opaque;
pub use schedule::{ScheduleError, schedule};
pub use source::{Annotation, ContainerSource, HookSource, ProbeSource};
pub use warnings::Setting;

use crate::yaml::{self, Node};
use crate::{ErrorKind, ReadError, Warning};
use warnings::Warnings;

/// The built-in kinds of workload, which [`read`] takes. It passes over all others.
pub const KINDS: &[&str] = &[
    "Pod",
    "Deployment",
    "ReplicaSet",
    "ReplicationController",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
];

/// One workload of a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// One of [`KINDS`], or from [`read_all`] the kind of a custom resource.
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
    shares_processes: bool,
    lines: Vec<(&'static str, usize)>,
    tagged: Warnings,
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

    /// A workload with its metadata, and nothing yet of its spec.
    fn named(kind: &str, object: &Node) -> Result<Self, ReadError> {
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

    fn keep_lines(&mut self, spec: &Node, keys: &[&'static str]) {
        self.lines.extend(keys.iter().filter_map(|&key| Some((key, spec.entry(key)?.line()))));
    }
}

/// Reads every built-in workload in YAML or JSON text, in order. There are none if it holds only
/// other kinds.
///
/// ```
/// let pod = "
/// kind: Pod
/// metadata: {name: demo}
/// spec:
///   containers:
///   - {name: app, image: 'busybox:1.36', command: [sh, -c, 'sleep 5; exit 3']}
/// ";
/// let manifests = crashloop_kube::manifest::read(pod)?;
/// let app = &manifests[0].setup.containers[0];
/// assert_eq!((app.run.to_string(), app.exit.code()), ("5s".to_owned(), 3));
/// # Ok::<(), crashloop_kube::ReadError>(())
/// ```
///
/// # Errors
/// If the text holds something other than Kubernetes objects, or a workload has a field that bears
/// on timing and is misspelt, misplaced or refused by the API server.
pub fn read(text: &str) -> Result<Vec<Manifest>, ReadError> {
    let contents = Contents::of(&yaml::documents(text)?, false);
    let refusals = contents.workloads.iter().flat_map(Manifest::refusals);
    let refusals = refusals.map(|(_, it)| ReadError::new(ErrorKind::Invalid, it.line, &it.message));
    let first = contents.skipped.into_iter().map(|one| one.error).chain(refusals).next();
    first.map_or(Ok(contents.workloads), Err)
}

/// Reads every object that has a pod template, custom resources too, and lists what it cannot read.
///
/// A `sleep` action that outlasts the grace period is only a warning here, so that the caller can
/// show what it would do, or change either time.
///
/// ```
/// let text = "
/// {kind: Pod, metadata: {name: good}, spec: {containers: [{name: app, image: 'app:1'}]}}
/// ---
/// {kind: Deployment, metadata: {name: patch}, spec: {replicas: 2}}
/// ";
/// let contents = crashloop_kube::manifest::read_all(text);
/// assert_eq!(contents.workloads[0].name, "good");
/// assert_eq!(contents.skipped[0].error.line, Some(4));
/// ```
pub fn read_all(text: &str) -> Contents {
    let (mut documents, mut broken) = yaml::sound_documents(text);
    documents.retain(|document| joined_objects(document).map(|error| broken.push(error)).is_none());
    let mut contents = Contents::of(&documents, true);
    if !broken.is_empty() {
        contents.skipped.retain(|skipped| skipped.error.kind != ErrorKind::Missing);
        contents.skipped.extend(broken.into_iter().map(Skipped::from));
        contents.skipped.sort_by_key(|skipped| skipped.error.line);
    }
    contents
}

/// Files that were joined with no `---` between them read as one object, and all but the last is lost.
fn joined_objects(document: &Node) -> Option<ReadError> {
    let mut kinds = document.entries().iter().filter(|entry| *entry.key == *"kind");
    let (first, second) = (kinds.next()?, kinds.next()?);
    Some(second.invalid(format!(
        "kind is also set on line {}, so two objects run together and the first is lost; put a \
         line with --- between them",
        first.line()
    )))
}

/// The `spec` of a Job that the API server has already accepted.
///
/// # Errors
/// If a field has a value that it cannot have.
pub fn job_spec(spec: &Node) -> Result<Job, ReadError> {
    job::read(spec, &mut Warnings::default())
}

/// The `restartPolicyRules` of a container that the API server has already accepted.
///
/// # Errors
/// If a rule is not whole.
pub fn restart_rules(container: &Node) -> Result<Vec<RestartRule>, ReadError> {
    let rules = container.mappings("restartPolicyRules")?.iter();
    rules.map(|rule| container::restart_rule(rule, &mut Warnings::default())).collect()
}

/// Says which object, container or probe an error is about.
fn within(what: &str, mut error: ReadError) -> ReadError {
    if error.kind == ErrorKind::Invalid {
        error.message = format!("{what}: {}", error.message);
    }
    error
}

/// The mapping for `key`, which `parent` must have.
fn required<'n>(parent: &'n Node, key: &str) -> Result<&'n Node, ReadError> {
    parent.mapping(key)?.ok_or_else(|| missing(parent, key))
}

fn missing(parent: &Node, key: &str) -> ReadError {
    parent.invalid(format!("{key} is missing or empty; add it, or check its indentation"))
}

fn spec_of<'n>(object: &'n Node, warnings: &mut Warnings) -> Result<&'n Node, ReadError> {
    layout::OBJECT.check(object, warnings)?;
    required(object, "spec")
}
