//! Custom resources that hold a pod template, such as Argo's Rollout or KEDA's ScaledJob.

use crashloop_kernel::RestartPolicy;

use super::{Manifest, pod, source, workload};
use crate::ReadError;
use crate::yaml::Node;

/// A JobSet's templates lie deepest. Below that are the patterns of policies, such as Kyverno's.
const MOST_DEPTH: usize = 4;

/// A pod template in a custom resource.
pub(super) struct Template<'n> {
    /// What tells it from the object's other templates: `worker`, `head`.
    pub label: String,
    node: &'n Node,
    /// The mapping that holds it, which has any `replicas` or `backoffLimit`.
    holder: &'n Node,
    is_in_job_spec: bool,
}

pub(super) fn templates(object: &Node) -> Vec<Template<'_>> {
    let mut found = Vec::new();
    if let Some(spec) = object.get("spec") {
        search(spec, "spec", "", 1, &mut found);
    }
    found
}

fn search<'n>(
    holder: &'n Node,
    key: &str,
    label: &str,
    depth: usize,
    found: &mut Vec<Template<'n>>,
) {
    let is_in_job_spec = key == "jobTargetRef" || holder.get("backoffLimit").is_some();
    // A chart's `values` are not yet a manifest.
    for entry in holder.entries().iter().filter(|entry| *entry.key != *"values") {
        let key = entry.key.to_lowercase();
        let stem = ["spec", "template", "group"]
            .iter()
            .fold(&*key, |stem, end| stem.trim_end_matches(end));
        let label = if stem.is_empty() || stem == "pod" { label } else { stem };
        if key.contains("template") && is_whole_template(&entry.value) {
            found.push(Template {
                label: label.to_owned(),
                node: &entry.value,
                holder,
                is_in_job_spec,
            });
        } else if depth < MOST_DEPTH {
            for item in entry.value.as_list().unwrap_or(std::slice::from_ref(&entry.value)) {
                let name = item.text("name").or(item.text("groupName"));
                search(item, &entry.key, name.unwrap_or(label), depth + 1, found);
            }
        }
    }
}

/// Without an image, it only changes a pod that the controller makes up itself.
fn is_whole_template(node: &Node) -> bool {
    let containers = node.at(&["spec", "containers"]).map(Node::items).unwrap_or_default();
    containers.iter().any(|container| container.get("image").is_some())
}

pub(super) fn read(
    object: &Node,
    template: &Template<'_>,
    manifest: &mut Manifest,
) -> Result<(), ReadError> {
    let policy = template.node.at(&["spec", "restartPolicy"]).and_then(Node::as_str);
    let runs_to_an_end = matches!(policy, Some("Never" | "OnFailure"))
        || template.node.at(&["spec", "activeDeadlineSeconds"]).is_some();
    let like = match manifest.kind.as_str() {
        _ if template.is_in_job_spec => "Job",
        _ if runs_to_an_end => "Pod",
        "Rollout" => "Deployment",
        kind if kind.ends_with("StatefulSet") => "StatefulSet",
        kind if kind.ends_with("DaemonSet") => "DaemonSet",
        _ => "ReplicaSet",
    };
    let assumed = if like == "Pod" {
        "nothing is taken to replace its pod".to_owned()
    } else {
        format!("its controller is taken to act as a {like}'s does")
    };
    let message = format!("{} is not a built-in kind, so {assumed}", manifest.kind.escape_debug());
    manifest.tagged.push(object.warning(message));
    if like != "Pod" {
        workload::controller(like, template.holder, manifest)?;
    }
    if like == "Job" {
        manifest.setup.restart_policy = RestartPolicy::OnFailure;
    }
    manifest.annotations.extend(source::annotations(object));
    pod::read(template.node, manifest)
}
