//! A pod's spec.

use crashloop_kernel::{RestartPolicy, Role, Span, Workload};

use super::warnings::{Setting, Warnings};
use super::{Manifest, container, layout, missing, source, spec_of};
use crate::ReadError;
use crate::yaml::Node;

const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
const DEADLINE: &str = "activeDeadlineSeconds";
const GRACE: &str = "terminationGracePeriodSeconds";

const UNMODELLED: [(&str, &str); 3] = [
    ("readinessGates", "the pod counts as Ready as soon as its containers are"),
    ("schedulingGates", "times count from when the gates are removed"),
    ("schedulingGroup", "the pod is scheduled at once, without waiting for its group"),
];

/// Reads a Pod, or a controller's pod template.
pub(super) fn read(template: &Node, manifest: &mut Manifest) -> Result<(), ReadError> {
    manifest.pod_labels = source::labels(template);
    manifest.annotations.extend(source::annotations(template));
    let spec = spec_of(template, &mut manifest.tagged)?;
    manifest.keep_lines(spec, &[GRACE, DEADLINE]);
    manifest.shares_processes = spec.flag("shareProcessNamespace")? || spec.flag("hostPID")?;
    let Manifest { setup, tagged: warnings, .. } = manifest;
    layout::POD.check(spec, warnings)?;
    setup.active_deadline = deadline(spec, &setup.workload)?;
    warnings.unmodelled(spec, &UNMODELLED);

    setup.restart_policy =
        spec.choice("restartPolicy", RestartPolicy::ALL)?.unwrap_or(setup.restart_policy);
    setup.grace = grace(spec, warnings)?.unwrap_or(setup.grace);
    setup.unreachable_toleration =
        unreachable_toleration(spec, warnings)?.unwrap_or(setup.unreachable_toleration);

    if spec.list("containers")?.is_empty() {
        return Err(missing(spec, "containers"));
    }
    for (key, role) in [("initContainers", Role::Init), ("containers", Role::App)] {
        for node in spec.mappings(key)? {
            container::read(node, role, manifest)?;
        }
    }
    Ok(())
}

fn deadline(spec: &Node, workload: &Workload) -> Result<Option<Span>, ReadError> {
    let Some(entry) = spec.entry(DEADLINE) else { return Ok(None) };
    if workload.keeps_pods_running() {
        let kind = workload.kind();
        return Err(entry.invalid(format!("a {kind}'s pods cannot have {DEADLINE}; remove it")));
    }
    match spec.count(DEADLINE)? {
        Some(0) => Err(entry.mismatch("at least 1 on a pod", "remove it for no deadline")),
        _ => spec.seconds(DEADLINE),
    }
}

/// The API server lets a negative grace period through, and makes it 1 s.
fn grace(spec: &Node, warnings: &mut Warnings) -> Result<Option<Span>, ReadError> {
    if let (Some(..0), Some(entry)) = (spec.integer(GRACE)?, spec.entry(GRACE)) {
        let message = format!("{GRACE} is negative; Kubernetes takes that as 1");
        warnings.about(Setting::Grace, entry.warning(message));
        return Ok(Some(Span::SECOND));
    }
    spec.seconds(GRACE)
}

/// How long the pod tolerates the NoExecute taint of an unreachable node, unless that is the default.
///
/// Admission adds the default only if no toleration speaks of the taint
/// (plugin/pkg/admission/defaulttolerationseconds). Eviction then goes by the first that matches.
fn unreachable_toleration(spec: &Node, warnings: &mut Warnings) -> Result<Option<Span>, ReadError> {
    let mut mentioned = false;
    let mut first_match = None;
    for toleration in spec.mappings("tolerations")? {
        layout::TOLERATION.check(toleration, warnings)?;
        let key = toleration.word("key")?;
        let operator = toleration.choice("operator", &["Equal", "Exists", "Lt", "Gt"])?;
        let effect =
            toleration.choice("effect", &["NoSchedule", "PreferNoSchedule", "NoExecute"])?;
        let seconds = toleration.integer("tolerationSeconds")?;
        if seconds.is_some() && effect != Some("NoExecute") {
            return Err(toleration.invalid("tolerationSeconds needs `effect: NoExecute`; add it"));
        }
        if key.is_none() && operator != Some("Exists") {
            return Err(toleration.invalid("a toleration with no key needs `operator: Exists`"));
        }
        if operator == Some("Exists") && toleration.word("value")?.is_some() {
            let message = "a toleration with `operator: Exists` cannot have a value; remove the \
                           value, or write `operator: Equal`";
            return Err(toleration.invalid(message));
        }
        if matches!((key, effect), (None | Some(UNREACHABLE), None | Some("NoExecute"))) {
            mentioned = true;
            if toleration.word("value")?.is_none() {
                let span = seconds.map(|seconds| Span::from_secs(seconds.max(0).unsigned_abs()));
                first_match.get_or_insert(span.unwrap_or(Span::FOREVER));
            }
        }
    }
    Ok(first_match.or(mentioned.then_some(Span::ZERO)))
}
