//! What is done to a pod from outside: a deletion, a lost node and a restart of the kubelet.

use std::ops::ControlFlow;

use super::container::KubeletContainer;
use super::prober::Prober;
use super::timers::{Timer, Timers};
use super::worker::{PodWorker, Work};
use super::{Context, Lifecycle, Pod};
use crate::backoff::{CrashBackOff, PullBackOff};
use crate::event::Sink;
use crate::{Detail, Event, EventKind, Instant, ProbeKind, Role, Span};

/// A deletion takes a moment to reach the kubelet, so a relist that is about due comes first.
const DELETION_LAG: Span = Span::from_millis(5);
const API_SERVER_SYNC_PERIOD: Span = Span::SECOND;
/// From 1.35, a new kubelet's workers file no first result for a container that is older than this.
const KUBELET_RESTART_GRACE: Span = Span::from_secs(10);

impl Pod {
    /// Stops all change: the kubelet is out of reach.
    pub(crate) fn lose_node(&mut self) {
        self.lifecycle = Lifecycle::Unreachable;
        self.timers = Timers::NONE;
    }

    pub(crate) fn is_unreachable(&self) -> bool {
        self.lifecycle == Lifecycle::Unreachable
    }

    /// Turns Ready off from outside, as the node controller does.
    pub(crate) fn mark_not_ready(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if self.status.ready {
            self.set_ready(now, false, cx);
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
    }

    /// Deletes the pod, and returns when it is gone. Without a kubelet to confirm, that is never.
    pub(crate) fn delete(&mut self, now: Instant, cx: &mut Context<'_, '_>) -> Instant {
        self.status.terminating = true;
        if self.status.ready {
            self.unready_since = now;
            cx.sink.emit(now, self.id, EventKind::Ready(false));
        }
        cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        // The worker takes the deletion like any update: after the sync that it is busy with.
        if self.lifecycle == Lifecycle::Syncing {
            let arrives = now + cx.sampler.late(DELETION_LAG);
            if self.worker_is_busy(now) || self.timers[Timer::Relist] < arrives {
                self.worker.pending = true;
                self.worker.changed = true;
            } else {
                self.lifecycle = Lifecycle::Terminating;
                self.request_sync(now);
            }
        }
        self.own_sampler = Some(Box::new(cx.sampler.fork()));
        let mut future = self.clone();
        self.stops_at = future.run_unheard(cx);
        let gone_at = match future.worker.work {
            // The API server gives a pod that has ended no grace period.
            _ if self.status.phase.is_terminal() => now,
            Work::Terminated => self.stops_at,
            _ => self.status.node.relist(self.stops_at),
        };
        cx.sink.emit(now, self.id, EventKind::Deleted { gone_at });
        gone_at
    }

    /// When a deleted pod reaches a terminal phase.
    pub(crate) fn stops_at(&self) -> Instant {
        self.stops_at
    }

    /// Runs a deleted pod to its end, and returns when that is.
    fn run_unheard(&mut self, cx: &Context<'_, '_>) -> Instant {
        let mut ignore = |_: Event<'_>| ControlFlow::Continue(());
        let sink = Sink::new(Detail::Runs, &mut ignore);
        let mut unheard = Context { sampler: cx.sampler.clone(), sink, ..*cx };
        let mut now = Instant::ZERO;
        while !self.status.phase.is_terminal() && now < Instant::NEVER {
            now = self.due();
            self.run(now, 1, &mut unheard);
        }
        now
    }

    /// Stops the kubelet. The next one reads its pods after a second, and then waits for a relist.
    pub(crate) fn restart_kubelet(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        match self.lifecycle {
            _ if self.status.terminating => {}
            Lifecycle::Syncing => {
                let back = self.status.node.relist(now + cx.sampler.late(API_SERVER_SYNC_PERIOD));
                self.containers.iter_mut().for_each(|container| container.abandon_kill(now));
                self.set_exit_timer();
                self.timers[Timer::Probe] = Instant::NEVER;
                self.timers[Timer::Sync] = Instant::NEVER;
                self.block(Work::KubeletStarting, back);
            }
            // With the reason cache gone, a container that was waiting shows its last exit again.
            Lifecycle::Terminated => {
                let exited = self.containers.iter_mut().filter(|container| container.run.is_some());
                exited.for_each(|container| container.set_reason(None));
                self.update_status(now, cx);
                self.record_deadline(now, cx);
            }
            Lifecycle::Terminating | Lifecycle::Unreachable => {}
        }
    }

    /// A new kubelet knows only what the runtime and the API server hold.
    #[cold]
    pub(super) fn adopt(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.see_exits();
        let is_trusted = |container: &KubeletContainer| {
            cx.scenario.version_rules.keeps_status_on_kubelet_restart
                && container.run.is_some_and(|run| now - run.started > KUBELET_RESTART_GRACE)
        };
        // Its first status comes before it has probe workers, so every probe counts as passed.
        for container in &mut self.containers {
            container.crash = CrashBackOff::default();
            container.pull = PullBackOff::default();
            container.reason = None;
            container.published = true;
            container.stale = true;
            container.drop_actions();
            let stays_unready = is_trusted(container) && !self.status.ready;
            for prober in container.probers.iter_mut() {
                // A new kubelet spreads its probes over their first period.
                let first_tick = now + cx.sampler.below(prober.probe.period);
                prober.restart(first_tick, prober.kills() || !stays_unready);
            }
        }
        self.worker = PodWorker::new(now);
        // This kubelet may find the pod deleted.
        if self.status.terminating {
            self.lifecycle = Lifecycle::Terminating;
        }
        self.update_status(now, cx);
        for index in 0..self.containers.len() {
            let container = &mut self.containers[index];
            container.probers.iter_mut().for_each(Prober::forget_streaks);
            if !is_trusted(container) {
                container.probers.iter_mut().for_each(Prober::reset);
            } else if cx.scenario.containers[index].role == Role::Sidecar
                && let Some(startup) = container.probers.get_mut(ProbeKind::Startup)
            {
                // It files its success at its first tick, and the containers after it wait for that.
                startup.knows_run = false;
            }
            self.schedule_probes(now, index, cx);
        }
        self.sync(now, now, cx);
        self.containers.iter_mut().for_each(|container| container.stale = true);
        self.worker.changed = true;
    }
}
