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
    let Workload::DaemonSet(DaemonSet { nodes: None, .. }) = subject.setup.workload else {
        return Ok(None);
    };
    Ok(subject.needs.timeout.map(|timeout| Fault {
        line: None,
        message: format!(
            "Whether its rollout ends within {timeout} depends on the number of nodes. Give that \
             with --nodes."
        ),
        shown_by: None,
        cure: None,
    }))
}
