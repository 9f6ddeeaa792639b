//! What the kubelet and the runtime hold about one of a pod's containers.

use super::prober::{ProbeResult, Prober};
use super::run::Run;
use crate::backoff::{CrashBackOff, PullBackOff};
use crate::{Container, Instant, ProbeKind, Termination, WaitReason};

/// How far the newest run has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Life {
    Running,
    /// It has exited, but no relist has noticed, so a sync still takes it to be running.
    Unnoticed,
    Exited,
}

#[derive(Clone, Debug)]
pub(super) struct KubeletContainer {
    /// The newest run.
    pub run: Option<Run>,
    pub life: Life,
    /// The run before it.
    pub previous: Option<Termination>,
    pub restarts: u32,
    /// Its runs in earlier pods too, so that a list of times carries on in a replacement.
    pub runs: u32,
    /// Whether a sync has published the newest run.
    pub published: bool,
    /// Why the last attempt to start it failed: the kubelet's reason cache.
    pub reason: Option<WaitReason>,
    pub crash: CrashBackOff,
    pub pull: PullBackOff,
    pub probers: Vec<Prober>,
    /// What the current sync has yet to do to it.
    pub to_kill: bool,
    pub to_start: bool,
}

impl KubeletContainer {
    pub(super) fn new(container: &Container, created: Instant, runs: u32) -> Self {
        let prober = |(kind, &probe)| Prober::new(kind, probe, container.probe_hangs, created);
        Self {
            run: None,
            life: Life::Exited,
            previous: None,
            restarts: 0,
            runs,
            published: true,
            reason: None,
            crash: CrashBackOff::default(),
            pull: PullBackOff::default(),
            probers: container.probes().map(prober).collect(),
            to_kill: false,
            to_start: false,
        }
    }

    pub(super) fn running(&self) -> Option<&Run> {
        self.run.as_ref().filter(|_| self.life == Life::Running)
    }

    /// Whether its probe of this kind has passed, or it has none.
    pub(super) fn passes(&self, kind: ProbeKind) -> bool {
        self.probers
            .iter()
            .all(|prober| prober.kind != kind || prober.result == ProbeResult::Passed)
    }

    /// The probe whose failure calls for a kill.
    pub(super) fn condemned_by(&self) -> Option<&Prober> {
        let kills = |prober: &&Prober| prober.kind != ProbeKind::Readiness;
        self.probers.iter().filter(kills).find(|prober| prober.result == ProbeResult::Failed)
    }
}
