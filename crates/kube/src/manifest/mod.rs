//! Workloads from manifests: what people write, render with Helm or dump with kubectl.

mod container;
mod layout;
mod pod;
mod probe;
mod script;
mod shell;
mod workload;

use crashloop_kernel::Setup;

use crate::error::Quoted;
use crate::yaml::{self, Node};
use crate::{ErrorKind, ReadError, Warning};

/// The kinds that [`read`] takes. It passes over all others.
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
    /// One of [`KINDS`].
    pub kind: String,
    /// Its name; failing that, its `generateName` or its kind in lower case.
    pub name: String,
    /// Its namespace, if it names one.
    pub namespace: Option<String>,
    /// The line on which it starts.
    pub line: Option<usize>,
    /// Its pod and controller, with the API server's defaults. It is not yet validated.
    pub setup: Setup,
    /// The containers whose run time and exit code were read from their command.
    pub scripted: Vec<String>,
    /// For each container with a startup or else a liveness probe: its name, and that probe's check
    /// as one line of YAML, such as `httpGet: {path: /healthz, port: http}`.
    pub checks: Vec<(String, String)>,
    /// What it holds that changes timing and is not modelled.
    pub warnings: Vec<Warning>,
}

/// Reads every workload in YAML or JSON text, in order. There are none if it holds only other kinds.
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
    let documents = yaml::documents(text)?;
    let objects = yaml::objects(&documents);
    let mut manifests = Vec::new();
    for &(kind, object) in &objects {
        if let Some(kind) = workload_kind(kind, object)? {
            manifests.push(manifest(kind, object)?);
        }
    }
    match objects.first() {
        Some((_, first)) if objects.iter().all(|(kind, _)| kind.is_none()) => {
            let message = "no Kubernetes object here, as nothing has a `kind`; pass a manifest, \
                           or the output of `kubectl get -o yaml`";
            Err(ReadError::new(ErrorKind::Missing, Some(first.line()), message))
        }
        _ => Ok(manifests),
    }
}

fn workload_kind(kind: Option<&str>, object: &Node) -> Result<Option<&'static str>, ReadError> {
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

fn manifest(kind: &'static str, object: &Node) -> Result<Manifest, ReadError> {
    let metadata = object.mapping("metadata")?;
    let word = |key| metadata.map_or(Ok(None), |metadata| metadata.word(key));
    let name = word("name")?.or(word("generateName")?.map(|stem| stem.trim_end_matches('-')));
    let mut manifest = Manifest {
        kind: kind.to_owned(),
        name: name.map_or_else(|| kind.to_lowercase(), str::to_owned),
        namespace: word("namespace")?.map(str::to_owned),
        line: Some(object.line()),
        setup: Setup::new(Vec::new()),
        scripted: Vec::new(),
        checks: Vec::new(),
        warnings: Vec::new(),
    };
    workload::read(object, &mut manifest)
        .map_err(|error| within(&format!("{kind} {}", Quoted(&manifest.name)), error))?;
    manifest.warnings.sort_by_key(|warning| warning.line);
    Ok(manifest)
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

/// A warning for each of `fields` that is in use. Each comes with what the model does without it.
fn unmodelled(parent: &Node, fields: &[(&str, &str)]) -> impl Iterator<Item = Warning> {
    fields.iter().filter_map(|(key, instead)| {
        let entry = parent.entry(key)?;
        let idle = entry.value.as_bool() == Some(false)
            || entry.value.as_list().is_some_and(<[_]>::is_empty)
            || entry.value.as_map().is_some_and(<[_]>::is_empty);
        (!idle).then(|| entry.warning(format!("{key} is not modelled: {instead}")))
    })
}
