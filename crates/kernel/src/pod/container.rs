//! What the kubelet and the runtime hold about one of a pod's containers.

use super::prober::{ProbeResult, Prober};
use crate::backoff::{CrashBackOff, PullBackOff};
use crate::run::Run;
use crate::{Container, Exit, Instant, ProbeKind, Scenario, Span, Termination, WaitReason};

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
    /// Whether the newest run was in a sandbox that has been replaced.
    pub is_from_old_sandbox: bool,
    /// The run before the newest.
    pub previous: Option<Termination>,
    /// The end of the newest run that the last sync found exited, by which it judges the back-off.
    /// After a kill in that sync, this is still the run before.
    pub known_exit: Option<Instant>,
    pub restarts: u32,
    /// Its runs in earlier pods too, so that a list of times carries on in a replacement.
    pub runs: u32,
    /// Whether a sync has published the newest run.
    pub published: bool,
    /// Whether its published status may be out of date.
    pub stale: bool,
    /// Why the last attempt to start it failed: the kubelet's reason cache.
    pub reason: Option<WaitReason>,
    /// What the current sync has yet to do with it.
    pub to_kill: bool,
    pub to_start: bool,
    pub crash: CrashBackOff,
    pub pull: PullBackOff,
    pub probers: Probers,
    /// When the `preStop` hook of the last kill would end.
    pub pre_stop_ends: Instant,
    pub kill: Option<Kill>,
}

/// What is needed to take back a kill that its kubelet does not live to finish.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kill {
    pub sigterm: Instant,
    /// When the process would be gone with no SIGKILL, and its exit code then.
    pub obeys: (Instant, Exit),
    /// When and how it would end by itself.
    pub own_end: (Instant, Exit),
}

impl KubeletContainer {
    pub(super) fn new(spec: &Container, scenario: &Scenario, created: Instant, runs: u32) -> Self {
        Self {
            run: None,
            state: RuntimeState::Stopped,
            restartable: true,
            is_from_old_sandbox: false,
            previous: None,
            known_exit: None,
            restarts: 0,
            runs,
            published: true,
            stale: true,
            reason: None,
            to_kill: false,
            to_start: false,
            crash: CrashBackOff::default(),
            pull: PullBackOff::default(),
            probers: Probers::new(spec, scenario, created),
            pre_stop_ends: Instant::ZERO,
            kill: None,
        }
    }

    /// Takes a run that has just started, and returns how long ago the last one ended.
    #[inline]
    pub(super) fn begin(&mut self, run: Run) -> Option<Span> {
        let ended = self.run.replace(run).map(|ended| ended.termination());
        if let Some(ended) = ended {
            self.previous = Some(ended);
            self.known_exit = Some(ended.finished);
            self.restarts = self.restarts.saturating_add(1);
        }
        self.runs += 1;
        self.state = RuntimeState::Running;
        self.reason = None;
        self.is_from_old_sandbox = false;
        self.published = false;
        self.stale = true;
        ended.map(|ended| run.started - ended.finished)
    }

    /// Removes its runs from the runtime, for RestartAllContainers.
    pub(super) fn remove(&mut self, now: Instant) {
        if self.run.take().is_some() {
            self.previous = Some(Termination::made_up(Exit::RestartingAllContainers, now));
            self.restarts = self.restarts.saturating_add(1);
            self.known_exit = None;
            self.state = RuntimeState::Stopped;
            self.restartable = true;
            self.reason = Some(WaitReason::RestartingAllContainers);
            self.stale = true;
            self.probers.iter_mut().for_each(|prober| prober.due = Instant::NEVER);
        }
    }

    /// Forgets what a sync had yet to do with it.
    pub(super) fn drop_actions(&mut self) {
        self.to_kill = false;
        self.to_start = false;
    }

    /// Leaves out the signals of a kill that have not been sent by `now`.
    pub(super) fn abandon_kill(&mut self, now: Instant) {
        let (Some(Kill { sigterm, obeys, own_end }), Some(run)) = (self.kill.take(), &mut self.run)
        else {
            return;
        };
        let is_obeyed = sigterm <= now && obeys.0 < own_end.0;
        (run.ends, run.exit) = if is_obeyed { obeys } else { own_end };
        run.killed_by = run.killed_by.filter(|_| is_obeyed);
        self.pre_stop_ends = Instant::ZERO;
    }

    /// When its running process exits.
    #[inline]
    pub(super) fn ends(&self) -> Instant {
        match &self.run {
            Some(run) if self.state == RuntimeState::Running => run.ends,
            _ => Instant::NEVER,
        }
    }

    /// Its newest run in the pod's present sandbox.
    #[inline]
    pub(super) fn active_run(&self) -> Option<&Run> {
        self.run.as_ref().filter(|_| !self.is_from_old_sandbox)
    }

    /// Whether it was running at the last relist.
    #[inline]
    pub(super) fn seems_running(&self) -> bool {
        self.state != RuntimeState::Stopped
    }

    #[inline]
    pub(super) fn set_reason(&mut self, reason: Option<WaitReason>) {
        self.stale |= reason != self.reason;
        self.reason = reason;
    }
}

/// A container's probe workers, by kind.
#[derive(Clone, Debug)]
pub(super) struct Probers([Option<Prober>; 3]);

impl Probers {
    fn new(spec: &Container, scenario: &Scenario, created: Instant) -> Self {
        let prober = |kind| Some(Prober::new(kind, *spec.probe(kind)?, spec, scenario, created));
        Self([ProbeKind::Startup, ProbeKind::Liveness, ProbeKind::Readiness].map(prober))
    }

    #[inline]
    pub(super) fn get(&self, kind: ProbeKind) -> Option<&Prober> {
        self.0[kind as usize].as_ref()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, kind: ProbeKind) -> Option<&mut Prober> {
        self.0[kind as usize].as_mut()
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = &Prober> {
        self.0.iter().filter_map(Option::as_ref)
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Prober> {
        self.0.iter_mut().filter_map(Option::as_mut)
    }

    /// Whether the probe of this kind has passed, or there is none.
    #[inline]
    pub(super) fn pass(&self, kind: ProbeKind) -> bool {
        self.get(kind).is_none_or(|prober| prober.result == ProbeResult::Success)
    }

    /// The startup or liveness probe whose failure calls for a kill.
    #[inline]
    pub(super) fn failed(&self) -> Option<ProbeKind> {
        let failed = |&kind: &ProbeKind| {
            self.get(kind).is_some_and(|prober| prober.result == ProbeResult::Failure)
        };
        [ProbeKind::Startup, ProbeKind::Liveness].into_iter().find(failed)
    }
}
