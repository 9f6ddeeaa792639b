use crashloop_kernel::{Role, Workload};

use crate::cures::raise_progress_deadline;
use crate::limits::probes::starting;
use crate::limits::rollout::progress_deadline_for;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::{Allowance, Subject};

pub(super) const RULE: Definition = Definition {
    name: "startup-outlasts-rollout",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "The probes allow a start that the progress deadline does not.",
    reason: "Someone gave the app that long to start. If it needs the time, the Deployment reports \
             ProgressDeadlineExceeded first, and deploy tools fail or undo the release.",
    help: "Raise progressDeadlineSeconds, or lower the probe's allowance.",
    check: Checker::Container(check),
};

/// A lone container's start varies little, and nobody has declared that it takes this long.
const PODS: u32 = 10;

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let Workload::Deployment(deployment) = &subject.setup.workload else { return Ok(None) };
    let own = deployment.progress_deadline;
    let container = &subject.setup.containers[index];
    let can_run = || container.probes().all(|(_, probe)| !probe.lacks_port);
    let allowance = subject.allowances[index].as_ref().filter(|it| it.start >= own && can_run());
    let Some(&Allowance { start, killer, .. }) = allowance else { return Ok(None) };
    let mut alone = subject.setup.clone();
    alone.containers = vec![starting(container, start)];
    alone.containers[0].role = Role::App;
    let Some(needed) = progress_deadline_for(&alone, PODS)? else { return Ok(None) };
    Ok(Some(Fault {
        line: subject.probe(index, killer).map(|probe| probe.line),
        message: format!(
            "The {killer} probe allows a start of {start}, but the rollout fails with \
             ProgressDeadlineExceeded after {own}."
        ),
        shown_by: Some(subject.staying_up("when failed", index, "healthy-after", start)),
        cure: Some(raise_progress_deadline(needed)),
    }))
}
