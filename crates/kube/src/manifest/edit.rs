//! Changing a workload in the text of its manifest.

use std::collections::BTreeMap;

use crashloop_kernel::Role;

use super::Manifest;
use crate::yaml::{self, Node, Step};
use crate::{ErrorKind, ReadError};

/// A mapping of a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The container with this index in the setup.
    Container(usize),
    /// The pod's spec.
    Pod,
    /// The spec that holds the pod's template.
    Controller,
    /// The spec that holds a Job's template.
    CronJob,
}

/// YAML to merge into one place of a workload, as [`edit`] does.
#[derive(Clone, Debug)]
pub struct Edit {
    line: usize,
    /// The workload's name, if that is its object's.
    name: Option<String>,
    namespace: Option<String>,
    /// Its last container's line, which tells an object's templates apart.
    container_line: usize,
    /// How many of its containers are init containers or sidecars.
    inits: usize,
    place: Place,
    yaml: String,
}

impl Edit {
    /// `yaml` is a mapping. The containers in it are matched by their names.
    pub fn new(manifest: &Manifest, place: Place, yaml: &str) -> Self {
        Self {
            line: manifest.line.unwrap_or(1),
            name: (manifest.is_named && manifest.is_built_in).then(|| manifest.name.clone()),
            namespace: manifest.namespace.clone(),
            container_line: manifest.containers.last().map_or(0, |container| container.line),
            inits: manifest.setup.containers.iter().filter(|it| it.role != Role::App).count(),
            place,
            yaml: yaml.to_owned(),
        }
    }

    fn path<'n>(&self, document: &'n Node) -> Option<Vec<Step<'n>>> {
        let is_pod = |node: &Node| {
            let last = node.get("containers").and_then(|containers| containers.items().last());
            last.is_some_and(|container| container.line() == self.container_line)
        };
        let is_object = |node: &Node| {
            let said = |key| node.at(&["metadata", key]).and_then(Node::as_str);
            node.line() == self.line
                && self.name.as_deref().is_none_or(|name| said("name") == Some(name))
                && self.namespace.as_deref() == said("namespace").filter(|it| !it.is_empty())
                && node
                    .get("spec")
                    .is_some_and(|spec| find(spec, &is_pod, &mut Vec::new()).is_some())
        };
        let mut path = Vec::new();
        let spec = find(document, &is_object, &mut path)?.get("spec")?;
        path.push(Step::Key("spec"));
        find(spec, &is_pod, &mut path)?;
        match self.place {
            Place::Container(index) => path.extend(match index.checked_sub(self.inits) {
                Some(index) => [Step::Key("containers"), Step::Item(index)],
                None => [Step::Key("initContainers"), Step::Item(index)],
            }),
            Place::Pod => {}
            Place::Controller => path.truncate(path.len().checked_sub(2)?),
            Place::CronJob => path.truncate(path.len().checked_sub(4)?),
        }
        Some(path)
    }
}

/// The first value at or below `node` that `is_it`. Its path is added to `path`.
fn find<'n>(
    node: &'n Node,
    is_it: &dyn Fn(&Node) -> bool,
    path: &mut Vec<Step<'n>>,
) -> Option<&'n Node> {
    if is_it(node) {
        return Some(node);
    }
    let entries = node.entries().iter().map(|entry| (Step::Key(&entry.key), &entry.value));
    let items = node.items().iter().enumerate().map(|(index, item)| (Step::Item(index), item));
    entries.chain(items).find_map(|(step, inner)| {
        path.push(step);
        find(inner, is_it, path).or_else(|| path.pop().and(None))
    })
}

/// `text` with these changes to workloads that were read from it. Its comments, its layout and its
/// style stay as they are: block, flow or JSON.
///
/// ```
/// use crashloop_kube::manifest::{Edit, Place, edit, read_all};
///
/// let text = "kind: Pod\nspec:\n  restartPolicy: Never # once\n  containers: [{name: app}]\n";
/// let change = Edit::new(&read_all(text).workloads[0], Place::Pod, "restartPolicy: Always");
/// assert_eq!(edit(text, &[&change])?, text.replace("Never", "Always"));
/// # Ok::<(), crashloop_kube::ReadError>(())
/// ```
///
/// # Errors
/// If a workload is not in the text, or a YAML anchor shares the place with others.
pub fn edit(text: &str, edits: &[&Edit]) -> Result<String, ReadError> {
    let mut pending: BTreeMap<_, _> =
        edits.iter().enumerate().map(|(index, &edit)| ((edit.line, index), edit)).collect();
    let edited = yaml::merge_into(text, |document, lines| {
        let own: Vec<_> =
            pending.range((lines.start, 0)..(lines.end, 0)).map(|(&key, &it)| (key, it)).collect();
        let mut patches = Vec::new();
        for (key, edit) in own {
            if let Some(path) = edit.path(document) {
                patches.push((path, edit.yaml.as_str()));
                pending.remove(&key);
            }
        }
        patches
    })?;
    pending.values().next().map_or(Ok(edited), |lost| {
        let message = "the workload to change is no longer here; check the text again";
        Err(ReadError::new(ErrorKind::Missing, Some(lost.line), message))
    })
}
