//! What the kubelet and the runtime hold about one of a pod's containers.

use super::prober::{ProbeResult, Prober};
use crate::backoff::{CrashBackOff, PullBackOff};
use crate::run::Run;
use crate::{Container, Instant, ProbeKind, Termination, WaitReason};

/// How far the newest run has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RuntimeState {
    Running,
    /// No relist has seen the exit yet, so a sync still takes it to be running.
    ExitedUnseen,
    /// It has exited, or has never run.
    Stopped,
}

#[derive(Clone, Debug)]
pub(super) struct KubeletContainer {
    /// The newest run.
    pub run: Option<Run>,
    pub state: RuntimeState,
    /// Whether its policy restarts it after the newest exit.
    pub restartable: bool,
    /// The run before the newest.
    pub previous: Option<Termination>,
    pub restarts: u32,
    /// Its runs in earlier pods too, so that a list of times carries on in a replacement.
    pub runs: u32,
    /// Whether a sync has published the newest run.
    pub published: bool,
    /// Whether its published status may be out of date.
    pub stale: bool,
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
    pub(super) fn new(spec: &Container, created: Instant, runs: u32) -> Self {
        let prober = |(kind, &probe)| Prober::new(kind, probe, spec.probe_hangs, created);
        Self {
            run: None,
            state: RuntimeState::Stopped,
            restartable: true,
            previous: None,
            restarts: 0,
            runs,
            published: true,
            stale: true,
            reason: None,
            crash: CrashBackOff::default(),
            pull: PullBackOff::default(),
            probers: spec.probes().map(prober).collect(),
            to_kill: false,
            to_start: false,
        }
    }

    /// When its running process exits.
    #[inline]
    pub(super) fn ends(&self) -> Instant {
        match &self.run {
            Some(run) if self.state == RuntimeState::Running => run.ends,
            _ => Instant::NEVER,
        }
    }

    /// Whether it was running at the last relist.
    #[inline]
    pub(super) fn seems_running(&self) -> bool {
        self.state != RuntimeState::Stopped
    }

    /// Whether its probe of this kind has passed, or it has none.
    #[inline]
    pub(super) fn passes(&self, kind: ProbeKind) -> bool {
        self.probers
            .iter()
            .all(|prober| prober.kind != kind || prober.result == ProbeResult::Success)
    }

    /// The liveness or startup probe whose failure calls for a kill.
    #[inline]
    pub(super) fn failed_probe(&self) -> Option<&Prober> {
        self.probers.iter().find(|prober| prober.kills() && prober.result == ProbeResult::Failure)
    }

    #[inline]
    pub(super) fn set_reason(&mut self, reason: Option<WaitReason>) {
        self.stale |= reason != self.reason;
        self.reason = reason;
    }
}
