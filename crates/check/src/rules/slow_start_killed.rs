use crashloop_kernel::ProbeKind;

use crate::cures::allow_start;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::slow_start::SlowStart;
use crate::subject::{Allowance, Subject};

pub(super) const RULE: Definition = Definition {
    name: "slow-start-killed",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A probe can kill the container within its start time.",
    reason: "A container that is killed before it has started begins again from nothing, and is \
             killed again. The pod then never becomes Ready.",
    help: "Add a startup probe with the liveness probe's check, or raise its failureThreshold.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let Some(slow) = SlowStart::of(subject, index, subject.needs.start_times[index]) else {
        return Ok(None);
    };
    if slow.shield()?.is_some() {
        return Ok(None);
    }
    let Allowance { start: tolerated, killer, .. } = *slow.allowance;
    let has_startup = subject.setup.containers[index].startup.is_some();
    let outcome = if has_startup && killer == ProbeKind::Liveness {
        "The startup probe may not protect it, since it asks less and can pass long before that."
    } else if slow.killed_share(slow.start)? == 1.0 {
        "Such a start is killed in nearly every pod."
    } else {
        "Such a start is killed in some pods, by the luck of the probe's timing."
    };
    Ok(Some(Fault {
        line: slow.line(),
        message: format!(
            "It needs up to {} to start, but the {killer} probe can kill it after {tolerated}. \
             {outcome}",
            slow.start
        ),
        shown_by: Some(slow.demonstration()?),
        cure: allow_start(subject, index, slow.start),
    }))
}
