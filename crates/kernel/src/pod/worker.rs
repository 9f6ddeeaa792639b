//! When a pod is synced (pkg/kubelet/pod_workers.go, and the relist of pkg/kubelet/pleg).
//!
//! A worker takes one update at a time, and then waits for a relist that is newer than its last
//! sync. An update that comes while it waits or works is held, and calls for one more sync.

use super::container::RuntimeState;
use super::timers::Timer;
use super::{Context, Pod};
use crate::backoff::{RESYNC_PERIOD, RETRY_PERIOD, requeue_after_refusal};
use crate::{Detail, Instant};

/// What the worker is blocked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Idle,
    Killing,
    Starting(usize),
    PostStart,
    /// A `postStart` hook of this container that will fail.
    FailingPostStart(usize),
    /// The stop of every container, after which the pod is over.
    Terminating,
    KubeletStarting,
}

/// What a sync has done, and what it has left undone.
#[derive(Clone, Copy, Debug)]
pub(super) struct SyncResult {
    /// Whether it killed or started anything.
    pub acted: bool,
    pub failed: bool,
    pub created_sandbox: bool,
    /// The earliest end of a refused restart's delay.
    pub deadline: Instant,
    /// The earliest moment at which another sync would get further.
    pub retry_at: Instant,
}

impl SyncResult {
    pub(super) const NONE: Self = Self {
        acted: false,
        failed: false,
        created_sandbox: false,
        deadline: Instant::NEVER,
        retry_at: Instant::NEVER,
    };

    #[inline]
    pub(super) fn fail(&mut self, retry_at: Instant) {
        (self.failed, self.retry_at) = (true, self.retry_at.min(retry_at));
    }
}

#[derive(Clone, Debug)]
pub(super) struct PodWorker {
    pub work: Work,
    /// When it takes, or took, its next update.
    pub update_at: Instant,
    /// The first relist after its last sync.
    pub relisted_at: Instant,
    /// Whether a further update is held.
    pub pending: bool,
    /// Whether anything has happened that could change what the last sync decided.
    pub changed: bool,
    pub result: SyncResult,
    /// The containers that the current sync has yet to kill and to start, the next one last.
    pub to_kill: Vec<usize>,
    pub to_start: Vec<usize>,
    /// Whether the current sync stops every container, or removes them all to start afresh.
    pub kills_pod: bool,
    pub restarts_all: bool,
    pub may_restart_all_at: Instant,
    /// Whether an earlier sync has stopped every container, and with them the sandbox.
    pub stopped_sandbox: bool,
}

impl PodWorker {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            work: Work::Idle,
            update_at: now,
            relisted_at: now,
            pending: false,
            changed: true,
            result: SyncResult::NONE,
            to_kill: Vec::new(),
            to_start: Vec::new(),
            kills_pod: false,
            restarts_all: false,
            may_restart_all_at: now,
            stopped_sandbox: false,
        }
    }
}

impl Pod {
    /// Hands the worker an update: HandlePodSyncs.
    pub(super) fn request_sync(&mut self, now: Instant) {
        let worker = &mut self.worker;
        worker.changed = true;
        // Nominally a sync takes no time, so updates at one instant make one sync.
        let waiting = worker.update_at <= now && !self.status.node.is_prompt();
        if waiting || worker.work != Work::Idle {
            worker.pending = true;
        } else {
            worker.update_at = now;
            self.timers[Timer::Sync] = now.max(worker.relisted_at);
        }
    }

    #[inline]
    pub(super) fn block(&mut self, work: Work, until: Instant) {
        (self.worker.work, self.timers[Timer::Worker]) = (work, until);
    }

    /// Has the next relist notice a start or an exit.
    #[inline]
    pub(super) fn await_relist(&mut self, now: Instant) {
        if self.timers[Timer::Relist] == Instant::NEVER {
            self.timers[Timer::Relist] = self.status.node.relist(now);
        }
    }

    pub(super) fn relist(&mut self, now: Instant) {
        self.see_exits();
        self.request_sync(now);
    }

    pub(super) fn see_exits(&mut self) {
        for container in &mut self.containers {
            if container.state == RuntimeState::ExitedUnseen {
                (container.state, container.stale) = (RuntimeState::Stopped, true);
            }
        }
        self.timers[Timer::Relist] = Instant::NEVER;
    }

    /// Ends a sync, and queues the next.
    #[inline(always)]
    pub(super) fn complete_work(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let requeue = self.requeue(now, cx).min(self.deadline);
        let worker = &mut self.worker;
        (worker.work, worker.relisted_at) = (Work::Idle, self.status.node.relist(now));
        worker.update_at = if std::mem::take(&mut worker.pending) { now } else { requeue };
        let SyncResult { acted, failed, .. } = worker.result;
        worker.changed |= acted;
        if cx.sampler.is_nominal() {
            // A refusal shows at once. If a sync is due anyway, that one shows it.
            if failed && worker.update_at.min(self.timers[Timer::Relist]) > now {
                self.update_status(now, cx);
            }
        } else if acted && !failed && cx.scenario.relists_on_demand {
            if self.timers[Timer::Relist] < Instant::NEVER {
                self.relist(now);
            }
            self.worker.relisted_at = now;
        }
        self.timers[Timer::Sync] = self.worker.update_at.max(self.worker.relisted_at);
    }

    /// Whether a sync now would only refuse again what the last one refused, as most syncs of a
    /// long wait do.
    #[inline]
    pub(super) fn only_repeats_refusal(&self, now: Instant, cx: &Context<'_, '_>) -> bool {
        let SyncResult { deadline, retry_at, .. } = self.worker.result;
        !self.worker.changed
            && now < retry_at
            && self.deadline == Instant::NEVER
            && deadline < Instant::NEVER
            && !self.worker.pending
            && cx.sink.detail < Detail::Everything
            && !(cx.scenario.has_readiness_probe
                && self.status.containers.iter().any(|c| c.started && !c.ready))
    }

    /// Takes such syncs one after another, up to the next thing that happens.
    #[inline(always)]
    pub(super) fn repeat_refusal(
        &mut self,
        mut now: Instant,
        until: Instant,
        cx: &mut Context<'_, '_>,
    ) {
        let SyncResult { deadline, retry_at, .. } = self.worker.result;
        let (node, other) = (&self.status.node, self.timers.earliest().min(retry_at));
        loop {
            let requeue = requeue_after_refusal(now, deadline, cx.scenario, node, &mut cx.sampler);
            let next = node.after_relist(now, requeue);
            if next >= other || next > until {
                (self.worker.update_at, self.worker.relisted_at) = (requeue, node.relist(now));
                self.timers[Timer::Sync] = next;
                return;
            }
            now = next;
        }
    }

    #[inline(always)]
    fn requeue(&self, now: Instant, cx: &mut Context<'_, '_>) -> Instant {
        let SyncResult { deadline, retry_at, .. } = self.worker.result;
        let node = &self.status.node;
        if cx.sampler.is_nominal() {
            retry_at
        } else if deadline < Instant::NEVER {
            requeue_after_refusal(now, deadline, cx.scenario, node, &mut cx.sampler)
        } else if retry_at < Instant::NEVER {
            node.dequeue(now + cx.sampler.jitter(RETRY_PERIOD))
        } else if self.awaits_readiness(now, cx.scenario) {
            node.dequeue(now + cx.sampler.jitter(RESYNC_PERIOD))
        } else {
            // The periodic sync of a pod with nothing pending changes nothing, so none is queued.
            Instant::NEVER
        }
    }
}
