use crashloop_kernel::{Container, Probe, ProbeKind};

use crate::cures::{allow_start, set_probe};
use crate::limits::probes::{Window, failure_detected, tolerated_start};
use crate::limits::trials::{MOST, lowest};
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::slow_start::SlowStart;
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "killed-before-ready",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "The liveness probe can kill before the readiness probe acts.",
    reason: "The readiness probe shows that the app may be slow, but the liveness probe gives up \
             first. A start is then killed, or a pod is killed while it still gets traffic.",
    help: "Add a startup probe, or raise the liveness probe's failureThreshold.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let Container { liveness: Some(liveness), readiness: Some(readiness), .. } =
        subject.setup.containers[index]
    else {
        return Ok(None);
    };
    match before_first_look(subject, index, readiness)? {
        None => before_unready(subject, index, liveness, readiness),
        fault => Ok(fault),
    }
}

fn before_first_look(subject: &Subject<'_>, index: usize, readiness: Probe) -> Found {
    let container = &subject.setup.containers[index];
    let delay = readiness.initial_delay;
    let slow = SlowStart::of(subject, index, Some(delay));
    let Some(slow) = slow.filter(|_| container.startup.is_none()) else { return Ok(None) };
    // A probe that killed at its first failure would tolerate a start until its first look.
    let at_first_look = readiness.with_failure_threshold(1).with_success_threshold(1);
    let first_look = tolerated_start(&container.clone().with_liveness(at_first_look));
    if first_look <= Some(slow.allowance.start) || slow.shield()?.is_some() {
        return Ok(None);
    }
    Ok(Some(Fault {
        line: slow.line(),
        message: format!(
            "The readiness probe waits {delay} for it to start, but the liveness probe can kill it \
             after {}.",
            slow.allowance.start
        ),
        shown_by: Some(slow.demonstration()?),
        cure: allow_start(subject, index, delay),
    }))
}

fn before_unready(subject: &Subject<'_>, index: usize, liveness: Probe, readiness: Probe) -> Found {
    let written = subject.probe(index, ProbeKind::Liveness);
    let both = written.zip(subject.probe(index, ProbeKind::Readiness));
    if !both.is_some_and(|(liveness, readiness)| liveness.has_same_check(readiness)) {
        return Ok(None);
    }
    let Some((killed, unready)) = failure_detected(&liveness)?.zip(failure_detected(&readiness)?)
    else {
        return Ok(None);
    };
    let is_too_soon = |killed: Window| killed.low < unready.low && killed.high < unready.high;
    if !is_too_soon(killed) {
        return Ok(None);
    }
    let with = |threshold| liveness.with_failure_threshold(threshold);
    let threshold = lowest(liveness.failure_threshold, MOST, |threshold| {
        Ok(!failure_detected(&with(threshold))?.is_some_and(is_too_soon))
    })?;
    Ok(Some(Fault {
        line: written.map(|probe| probe.line),
        message: format!(
            "When its check begins to fail, the liveness probe kills it after {killed}. The \
             readiness probe has the same check, and needs {unready} to stop its traffic."
        ),
        shown_by: Some(subject.staying_up("watch", index, "healthy-until", subject.once_up(index))),
        cure: threshold.map(|threshold| set_probe(index, ProbeKind::Liveness, with(threshold))),
    }))
}
