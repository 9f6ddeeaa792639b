use crashloop_kernel::{Exit, Span};

use crate::cures::allow_start;
use crate::demonstration::{Demonstration, LATER};
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::slow_start::SlowStart;
use crate::subject::{Allowance, Subject};

pub(super) const RULE: Definition = Definition {
    name: "restart-killed",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "Only another container's postStart hook keeps a slow start from being killed.",
    reason: "No probe runs while a postStart hook of the pod does. That hook does not run again \
             when this container restarts, so after one crash each of its starts can be killed.",
    help: "Add a startup probe with the liveness probe's check, or raise its failureThreshold.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let setup = &subject.setup;
    let restarts = || setup.containers[index].restarts_after(Exit::Code(1), setup.restart_policy);
    let slow = SlowStart::of(subject, index, subject.needs.start_times[index]);
    let Some(slow) = slow.filter(|_| restarts()) else { return Ok(None) };
    let Some(shield) = slow.shield()? else { return Ok(None) };
    let Allowance { start: tolerated, killer, .. } = *slow.allowance;
    let hooks = setup.containers.iter().map(|container| container.post_start.longest());
    let crashes_at = hooks.fold(slow.start + LATER, |sum, hook| sum + hook);
    let crash = Demonstration::new("when 2")
        .flag("run", subject.named(index, format!("{crashes_at},{}", Span::FOREVER)))
        .flag("healthy-after", subject.named(index, slow.start));
    Ok(Some(Fault {
        line: slow.line(),
        message: format!(
            "Its first start of {} is spared, since the postStart hook of {shield} holds the \
             probes back. After a restart, the {killer} probe can kill it after {tolerated}.",
            slow.start
        ),
        shown_by: Some(slow.with_probes(crash)),
        cure: allow_start(subject, index, slow.start),
    }))
}
