//! Most of this rule's findings are what a [`Release`](crate::Release) could not read.

use crashloop_kernel::{DaemonSet, Workload};

use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "not-checked",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A workload could not be checked.",
    reason: "The manifest is broken, Kubernetes would refuse it, or a patch changes its timing. \
             A review that passed over it would pass a release that nobody has checked.",
    help: "Mend the manifest, or check what `kustomize build` or `helm template` prints.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Some(timeout) = subject.needs.timeout else { return Ok(None) };
    let problem = match &subject.setup.workload {
        Workload::DaemonSet(DaemonSet { nodes: None, .. }) => {
            "depends on the number of nodes. Give that with --nodes".to_owned()
        }
        workload if workload.has_rollout() && workload.replicas() > Workload::MOST_REPLICAS => {
            format!("cannot be simulated for more than {} pods", Workload::MOST_REPLICAS)
        }
        _ => return Ok(None),
    };
    let message = format!("Whether its rollout ends within {timeout} {problem}.");
    Ok(Some(Fault { line: None, message, shown_by: None, cure: None }))
}
