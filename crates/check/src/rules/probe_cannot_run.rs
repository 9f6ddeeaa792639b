use crashloop_kernel::{ProbeKind, Span};

use crate::rule::{Checker, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "probe-cannot-run",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A probe names a port that its container lacks.",
    reason: "The API server accepts such a probe, but the kubelet cannot run it. It never passes \
             and never fails, so the pod is never Ready, or a hang is never found.",
    help: "Give the probe the name or the number of one of the container's ports.",
    check: Checker::Container(check),
};

fn check(subject: &Subject<'_>, index: usize) -> Found {
    let probes = subject.setup.containers[index].probes();
    let broken: Vec<_> = probes.filter(|(_, it)| it.lacks_port).map(|(kind, _)| kind).collect();
    let Some(&first) = broken.first() else { return Ok(None) };
    let kinds: Vec<_> = broken.iter().map(ToString::to_string).collect();
    let probes = if broken.len() == 1 { "probe names" } else { "probes name" };
    let (outcome, shown_by) = match broken[..] {
        [ProbeKind::Liveness] => {
            let hangs_at = subject.once_up(index);
            (
                "a hang is never found",
                subject.staying_up("when 1", index, "healthy-until", hangs_at),
            )
        }
        _ => (
            "the pod is never Ready",
            subject.staying_up("when ready", index, "healthy-after", Span::ZERO),
        ),
    };
    // With several ports, only the author knows which one was meant.
    let has_one_port = subject.manifest.containers[index].ports.len() == 1;
    Ok(Some(Fault {
        line: subject.probe(index, first).map(|probe| probe.line),
        message: format!(
            "Its {} {probes} a port that it lacks. The kubelet cannot run such a probe, so {outcome}.",
            kinds.join(" and ")
        ),
        shown_by: Some(shown_by),
        cure: has_one_port.then(|| {
            cure(move |setup| {
                for &kind in &broken {
                    let probe = setup.containers[index].probe_mut(kind);
                    probe.iter_mut().for_each(|probe| probe.lacks_port = false);
                }
            })
        }),
    }))
}
