//! When a pod is synced (pkg/kubelet/pod_workers.go, and the relist of pkg/kubelet/pleg).
//!
//! A worker takes one update at a time, and then waits for a relist that is newer than its last
//! sync. An update that comes while it waits or works is held, and calls for one more sync.

use super::container::{KubeletContainer, RuntimeState};
use super::timers::Timer;
use super::worker::{PodWorker, SyncResult, Work};
use super::{Context, Lifecycle, Pod};
use crate::backoff::{RETRY_PERIOD, requeue_after_refusal};
use crate::{Detail, Instant};

impl Pod {
    /// Hands the worker an update: HandlePodSyncs.
    pub(super) fn request_sync(&mut self, now: Instant) {
        let is_busy = self.worker_is_busy(now);
        let worker = &mut self.worker;
        worker.changed = true;
        if is_busy {
            worker.pending = true;
        } else {
            worker.update_at = now;
            self.set_sync_timer();
        }
    }

    #[inline]
    fn set_sync_timer(&mut self) {
        let PodWorker { update_at, synced_at, .. } = self.worker;
        self.timers[Timer::Sync] =
            synced_at.map_or(update_at, |at| self.status.node.after_relist(at, update_at));
    }

    /// Whether the worker has taken an update, and is not done with it.
    #[inline]
    pub(super) fn worker_is_busy(&self, now: Instant) -> bool {
        // Nominally a sync takes no time, so updates at one instant make one sync.
        let waiting = self.worker.update_at <= now && !self.status.node.is_prompt();
        waiting || self.worker.work != Work::Idle
    }

    #[inline]
    pub(super) fn block(&mut self, work: Work, until: Instant) {
        self.worker.work = work;
        self.timers[Timer::Worker] = until;
    }

    /// Has the next relist notice a start or an exit.
    #[inline]
    pub(super) fn await_relist(&mut self, now: Instant) {
        if self.timers[Timer::Relist] == Instant::NEVER {
            self.timers[Timer::Relist] = self.status.node.relist(now);
        }
    }

    #[inline]
    pub(super) fn relist(&mut self, now: Instant) {
        self.see_exits();
        self.request_sync(now);
    }

    pub(super) fn see_exits(&mut self) {
        let is_unseen = |c: &&mut KubeletContainer| c.state == RuntimeState::ExitedUnseen;
        let mut containers = self.containers.iter_mut();
        while let Some(container) = containers.find(is_unseen) {
            container.state = RuntimeState::Stopped;
            container.stale = true;
        }
        self.timers[Timer::Relist] = Instant::NEVER;
    }

    /// Ends a sync, and queues the next.
    #[inline(always)]
    pub(super) fn complete_work(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let requeue = self.requeue(now, cx).min(self.deadline.max(now));
        let worker = &mut self.worker;
        worker.work = Work::Idle;
        worker.synced_at = Some(now);
        worker.update_at = requeue;
        if std::mem::take(&mut worker.pending) {
            worker.update_at = now;
            if self.status.terminating {
                self.lifecycle = Lifecycle::Terminating;
            }
        }
        let SyncResult { acted, failed, .. } = worker.result;
        worker.changed |= acted;
        if cx.sampler.is_nominal() {
            // A refusal shows at once. If a sync is due anyway, that one shows it.
            if failed && worker.update_at.min(self.timers[Timer::Relist]) > now {
                self.update_status(now, cx);
            }
        } else if acted && !failed && cx.scenario.relists_on_demand {
            self.worker.synced_at = None;
            if self.timers[Timer::Relist] < Instant::NEVER {
                self.relist(now);
            }
        }
        self.set_sync_timer();
    }

    /// Whether a sync of an unchanged pod would only refuse again what the last one refused, as
    /// most syncs of a long wait do.
    #[inline(never)]
    pub(super) fn only_repeats_refusal(&self, now: Instant, cx: &Context<'_, '_>) -> bool {
        let SyncResult { deadline, retry_at, .. } = self.worker.result;
        now < retry_at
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
        let node = &self.status.node;
        let other = self.timers.earliest().min(retry_at);
        loop {
            let requeue = match self.worker.is_restless {
                true => now,
                false => requeue_after_refusal(now, deadline, cx.scenario, node, &mut cx.sampler),
            };
            let next = node.after_relist(now, requeue);
            if next >= other || next > until {
                self.worker.update_at = requeue;
                self.worker.synced_at = Some(now);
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
        let awaits_readiness =
            || cx.scenario.has_readiness_probe && self.awaits_readiness(now, cx.scenario);
        if cx.sampler.is_nominal() {
            retry_at
        } else if self.worker.is_restless && (retry_at < Instant::NEVER || awaits_readiness()) {
            now
        } else if deadline < Instant::NEVER {
            requeue_after_refusal(now, deadline, cx.scenario, node, &mut cx.sampler)
        } else if retry_at < Instant::NEVER {
            requeue_after_refusal(now, now + RETRY_PERIOD, cx.scenario, node, &mut cx.sampler)
        } else if awaits_readiness() {
            node.dequeue(now + cx.sampler.jitter(cx.scenario.kubelet.resync_interval()))
        } else {
            // The periodic sync of a pod with nothing pending changes nothing, so none is queued.
            Instant::NEVER
        }
    }
}
