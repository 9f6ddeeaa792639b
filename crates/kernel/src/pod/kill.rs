//! Stopping containers (killContainer, killPod and SyncTerminatingPod).

use super::container::{Kill, KubeletContainer, RuntimeState};
use super::timers::{Timer, Timers};
use super::worker::Work;
use super::{Context, Lifecycle, Pod, Sandbox};
use crate::{Container, EventKind, Exit, Instant, KillReason, Phase, Role, Scenario, Span};

/// A process gets this long after SIGTERM, whatever is left of its grace period.
const MINIMUM_GRACE: Span = Span::from_secs(2);

impl Pod {
    /// Begins to stop every container, and returns when all have stopped. They share one grace
    /// period. Sidecars get SIGTERM in reverse order, once the others are gone.
    #[cold]
    pub(super) fn kill_pod(&mut self, now: Instant, cx: &mut Context<'_, '_>) -> Instant {
        let mut stopped = now;
        for sidecars in [false, true] {
            for (index, spec) in cx.scenario.containers.iter().enumerate().rev() {
                if (spec.role == Role::Sidecar) != sidecars {
                    continue;
                }
                if self.containers[index].seems_running() {
                    let turn = if sidecars { stopped } else { now };
                    let reason = KillReason::StopPod;
                    stopped = stopped.max(self.kill_container(now, index, reason, turn, cx));
                }
            }
        }
        self.containers.iter_mut().for_each(KubeletContainer::drop_actions);
        stopped
    }

    /// Runs the `preStop` hook, waits for the container's `turn`, and then sends SIGTERM. Returns
    /// when the container has stopped.
    #[inline(always)]
    pub(super) fn kill_container(
        &mut self,
        now: Instant,
        index: usize,
        reason: KillReason,
        turn: Instant,
        cx: &mut Context<'_, '_>,
    ) -> Instant {
        let container = &mut self.containers[index];
        let spec = &cx.scenario.containers[index];
        cx.sink.emit(now, self.id, EventKind::Killing { container: index, reason });
        let (Some(run), RuntimeState::Running) = (&mut container.run, container.state) else {
            return now;
        };

        // The kubelet takes each wait off the grace period in whole seconds.
        let mut grace = grace_period(spec, reason, cx.scenario);
        let mut sigterm = now;
        container.pre_stop_ends = now + cx.sampler.draw(&spec.pre_stop, container.runs - 1);
        for until in [container.pre_stop_ends, turn] {
            if until > sigterm {
                let wait = (until - sigterm).min(grace);
                sigterm = sigterm + wait;
                grace = grace - Span::from_secs(wait.as_secs());
            }
        }
        let shutdown = cx.sampler.draw(&spec.shutdown, container.runs - 1);
        if cx.scenario.kubelet_restarted_at.is_some() {
            let obeys = (sigterm + shutdown, spec.shutdown_exit);
            container.kill = Some(Kill { sigterm, obeys, own_end: (run.ends, run.exit) });
        }
        // Where a start follows the kill, the start lag covers this.
        let lag = if reason == KillReason::StopPod { cx.sampler.stop_lag() } else { Span::ZERO };
        run.stop(sigterm + lag, shutdown, grace.max(MINIMUM_GRACE), spec.shutdown_exit);
        run.killed_by = run.killed_by.or(match reason {
            KillReason::FailedProbe(probe) => Some(probe),
            // A sync also stops the pod when a probe fails the last container that is left.
            KillReason::StopPod if self.lifecycle == Lifecycle::Syncing => {
                container.probers.failed()
            }
            _ => None,
        });
        self.timers[Timer::Exit] = self.timers[Timer::Exit].min(run.ends);
        run.ends.max(sigterm)
    }

    /// Past the deadline, the kubelet records an event whenever it makes a status.
    #[inline]
    pub(super) fn record_deadline(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if now >= self.deadline {
            cx.sink.emit(now, self.id, EventKind::PastDeadline);
        }
    }

    /// Stops a pod that is finished or deleted.
    #[cold]
    pub(super) fn sync_terminating_pod(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.timers[Timer::Probe] = Instant::NEVER;
        self.timers[Timer::Sync] = Instant::NEVER;
        self.containers.iter_mut().for_each(|container| container.stale = true);
        self.update_status(now, cx);
        self.record_deadline(now, cx);
        let stopped = self.kill_pod(now, cx);
        self.block(Work::Terminating, stopped);
    }

    /// The end of SyncTerminatingPod, when every container has stopped.
    #[cold]
    pub(super) fn finish_terminating(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.see_exits();
        self.record_deadline(now, cx);
        // The last phase is written with a change of the status, such as the sandbox's stop. And a
        // pod with a container that never ran still counts as Pending. Either waits for a relist.
        let was_stopped =
            std::mem::replace(&mut self.sandbox, Sandbox::Stopped) == Sandbox::Stopped;
        if was_stopped
            || (!self.phase.is_terminal() && self.get_phase(cx.scenario) == Phase::Pending)
        {
            self.update_status(now, cx);
            return self.block(Work::Terminated, self.status.node.relist(now));
        }
        self.terminate(now, cx);
    }

    /// Publishes the pod's last status (SyncTerminatedPod).
    #[cold]
    pub(super) fn terminate(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.record_deadline(now, cx);
        self.status.reason = (now >= self.deadline).then_some("DeadlineExceeded");
        let mut regular = self.containers[cx.scenario.init_count()..].iter();
        let succeeded = regular.all(|c| c.run.is_some_and(|run| run.exit == Exit::SUCCESS));
        let failed = self.phase == Phase::Failed || !succeeded;
        self.phase = if failed { Phase::Failed } else { Phase::Succeeded };
        self.lifecycle = Lifecycle::Terminated;
        self.containers.iter_mut().for_each(|container| container.stale = true);
        self.update_status(now, cx);
        self.timers = Timers::NONE;
        if !self.status.terminating {
            cx.sink.emit(now, self.id, EventKind::Finished(self.phase));
        }
    }
}

#[inline(always)]
fn grace_period(spec: &Container, reason: KillReason, scenario: &Scenario) -> Span {
    let own = match reason {
        KillReason::FailedProbe(kind) if scenario.version_rules.probe_grace => {
            spec.probe(kind).and_then(|probe| probe.grace)
        }
        KillReason::RestartAllContainers => Some(Span::ZERO),
        _ => None,
    };
    own.unwrap_or(scenario.grace)
}
