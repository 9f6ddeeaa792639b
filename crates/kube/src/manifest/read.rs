//! The ways in: a whole file, or one part of an object.

use crashloop_kernel::{Job, RestartRule};

use super::warnings::Warnings;
use super::{Contents, Skipped, container, job};
use crate::yaml::{self, Node};
use crate::{ErrorKind, ReadError};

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
    let mut contents = Contents::of(&documents);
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
