//! Who ended a container's last run.

use crashloop_kernel::{Exit, ProbeKind};

use super::finding::Subject;
use crate::answer::EndedBy;
use crate::infer::{Kind, is_sure};
use crate::paste::EventKind;

impl Subject<'_> {
    /// What the exit code, the reason and the events show. A row's times alone are not enough.
    pub(crate) fn ended_by(&self) -> Option<EndedBy> {
        let evidence = &self.evidence;
        let pod = self.events.pod;
        let status = pod.rows.last().map(|row| &row.status).or(pod.phase.as_ref());
        let is_evicted = status.is_some_and(|status| status.reason() == "Evicted");
        let is_probed = match self.likeliest() {
            Some(first) => {
                let is_shown = evidence.probe_killed || evidence.exit.is_some();
                first.kind == Kind::ProbeKill && is_sure(first.weight) && is_shown
            }
            None => evidence.probe_killed,
        };
        let is_uncounted = evidence.latest.restarts.is_none();
        Some(match evidence.exit {
            _ if evidence.node_fault.is_some() || self.was_lost() || is_evicted => EndedBy::Node,
            Some(Exit::OutOfMemory) => EndedBy::Memory,
            Some(Exit::StartError) => EndedBy::Runtime,
            _ if is_probed => EndedBy::Probe,
            _ if self.events.has(EventKind::PostStartFailed) => EndedBy::Hook,
            None if is_uncounted && self.events.has(EventKind::SandboxChanged) => EndedBy::Node,
            Some(Exit::Code(137 | 143)) => EndedBy::Signal,
            Some(_) if !self.is_a(Kind::ProbeKill) => EndedBy::App,
            _ => return None,
        })
    }

    /// The probe that has it killed, if the paste shows which.
    pub(crate) fn killing_probe(&self) -> Option<ProbeKind> {
        let fitted = self.likeliest().filter(|first| first.kind == Kind::ProbeKill);
        let fitted = fitted.filter(|_| self.evidence.container.is_some());
        let fitted = fitted.and_then(|first| first.setup.containers.first()?.probes().next());
        let fitted = fitted.map(|(kind, _)| kind);
        self.events.killing_probe().or(self.events.failing_probe()).or(fitted)
    }
}
