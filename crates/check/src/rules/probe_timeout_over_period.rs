use crashloop_kernel::ProbeKind;

use crate::cures::set_probe;
use crate::limits::probes::hang_detected;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "probe-timeout-over-period",
    severity: Severity::Warning,
    is_on_by_default: false,
    summary: "A hang is found much later than the probe's period suggests.",
    reason: "Each try of a probe waits for its timeout, so a timeout above the period sets the pace. \
             That is often meant, and a shorter timeout would kill pods that are slow but sound.",
    help: "Raise periodSeconds to the timeout, so that the manifest says what happens.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let Some(probe) = subject.setup.containers[index].liveness else { return Ok(None) };
    let suggested = probe.period * probe.failure_threshold.into();
    let Some(found) = hang_detected(&probe)?.filter(|found| found.low * 2 >= suggested * 3) else {
        return Ok(None);
    };
    let hangs_at = subject.once_up(index);
    let mut shown = subject.staying_up(subject.first_kill(index), index, "healthy-until", hangs_at);
    shown.flags = shown.flags.word("--probe-hangs");
    Ok(Some(Fault {
        line: subject.probe(index, ProbeKind::Liveness).map(|probe| probe.line),
        message: format!(
            "A hang is found after {found}, not the {suggested} that period times threshold \
             suggests, because each try waits for its timeout of {}.",
            probe.timeout
        ),
        shown_by: Some(shown),
        cure: Some(set_probe(index, ProbeKind::Liveness, probe.with_period(probe.timeout))),
    }))
}
