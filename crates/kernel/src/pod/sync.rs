//! A pod's sync (SyncPod in kubelet.go and kuberuntime_manager.go): publish the status, then kill,
//! then start. Each kill, start and hook blocks the sync in turn.

use super::container::RuntimeState;
use super::prober::Prober;
use super::timers::Timer;
use super::worker::{SyncResult, Work};
use super::{Context, Lifecycle, Pod};
use crate::backoff::RETRY_PERIOD;
use crate::{CreateFailure, EventKind, Exit, Instant, KillReason, Scenario, Span, WaitReason};

impl Pod {
    /// Nothing from outside the pod happens before `until`.
    #[inline(always)]
    pub(super) fn sync(&mut self, now: Instant, until: Instant, cx: &mut Context<'_, '_>) {
        self.worker.update_at = Instant::NEVER;
        match self.lifecycle {
            Lifecycle::Syncing if self.only_repeats_refusal(now, cx) => {
                self.repeat_refusal(now, until, cx)
            }
            Lifecycle::Syncing => self.sync_pod(now, cx),
            Lifecycle::Terminating => self.sync_terminating_pod(now, cx),
            Lifecycle::Terminated | Lifecycle::Unreachable => {}
        }
    }

    fn sync_pod(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        (self.worker.changed, self.worker.result) = (false, SyncResult::NONE);
        self.update_status(now, cx);
        self.record_deadline(now, cx);
        if self.phase.is_terminal() {
            (self.lifecycle, self.worker.pending) = (Lifecycle::Terminating, true);
            return self.complete_work(now, cx);
        }
        if cx.scenario.has_readiness_probe {
            self.trigger_readiness(now, cx);
        }
        self.compute_pod_actions(cx.scenario);
        if self.worker.kills_pod {
            self.worker.result.acted = true;
            let stopped = self.kill_pod(now, cx);
            return self.block(Work::Killing, stopped);
        }
        self.act(now, cx);
    }

    /// Carries on when what blocked the worker is done.
    pub(super) fn resume(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        match self.worker.work {
            Work::Terminating => return self.finish_terminating(now, cx),
            Work::KubeletStarting => return self.adopt(now, cx),
            Work::Starting(index) => {
                if let Some((hook, ends)) = self.start_container(now, index, cx) {
                    return self.block(hook, ends);
                }
            }
            Work::FailingPostStart(index) => {
                self.fail_start(index, WaitReason::PostStartHookError, Instant::NEVER);
                let stopped = self.kill_one(now, index, KillReason::FailedPostStartHook, cx);
                return self.block(Work::Killing, stopped);
            }
            Work::Idle | Work::Killing | Work::PostStart => {
                self.worker.stopped_sandbox |= std::mem::take(&mut self.worker.kills_pod);
            }
        }
        self.act(now, cx);
    }

    /// Takes the sync's next action, or completes it.
    #[inline(always)]
    fn act(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if let Some(index) = self.worker.to_kill.pop() {
            self.worker.result.acted = true;
            let reason = match self.containers[index].probers.failed() {
                Some(prober) if !self.worker.restarts_all => KillReason::FailedProbe(prober.kind),
                _ => KillReason::RestartAllContainers,
            };
            let stopped = self.kill_one(now, index, reason, cx);
            return self.block(Work::Killing, stopped);
        }
        if self.worker.restarts_all {
            // Only the relist's period slows such a loop, so nominally too it takes that long.
            let allowed = self.worker.may_restart_all_at;
            if now < allowed {
                return self.block(Work::Killing, allowed);
            }
            self.remove_containers(now, cx);
        }
        while let Some(index) = self.worker.to_start.pop() {
            if self.may_start(now, index, cx) {
                self.worker.result.acted = true;
                let started = self.start_time(now, index, cx);
                return self.block(Work::Starting(index), started);
            }
        }
        self.complete_work(now, cx);
    }

    /// Checks a container's crash back-off, and that of its image.
    #[inline(always)]
    fn may_start(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) -> bool {
        // The status dates from before any kill, so after one this is the previous run's exit.
        let finished = self.status.containers[index].newest_exit().map(|run| run.finished);
        let crash = &mut self.containers[index].crash;
        if let Err(refusal) = crash.do_back_off(now, finished, cx.scenario, &self.status.node) {
            self.worker.result.deadline = self.worker.result.deadline.min(refusal.deadline);
            self.fail_start(index, WaitReason::CrashLoopBackOff(refusal.delay), refusal.ends);
            cx.sink.emit(now, self.id, EventKind::Refused { container: index });
            return false;
        }
        if cx.scenario.containers[index].obstruction == Some(CreateFailure::Pull) {
            let deadline = self.containers[pull_holder(index, cx.scenario)].pull.deadline();
            if now < deadline {
                // A crash back-off has just moved on, so the next sync cannot repeat this one.
                self.worker.changed |= finished.is_some();
                self.fail_start(index, WaitReason::ImagePullBackOff, deadline);
                cx.sink.emit(now, self.id, EventKind::PullRefused { container: index });
                return false;
            }
        }
        true
    }

    #[inline]
    fn fail_start(&mut self, index: usize, reason: WaitReason, retry_at: Instant) {
        let container = &mut self.containers[index];
        container.set_reason(Some(reason));
        self.worker.changed |= container.stale;
        self.worker.result.fail(retry_at);
    }

    /// When a start that begins now is done.
    #[inline(always)]
    fn start_time(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) -> Instant {
        self.worker.stopped_sandbox = false;
        if std::mem::replace(&mut self.has_sandbox, true) {
            let run = self.containers[index].runs.saturating_sub(1);
            return now + cx.sampler.lag(&cx.scenario.start_lag, run);
        }
        let (started, sandbox_seen) =
            cx.sampler.first_start(now, self.id.serial, cx.scenario, &self.status.node);
        self.worker.pending |= sandbox_seen;
        self.worker.result.created_sandbox = true;
        if cx.scenario.version_rules.reports_sandbox_at_once {
            self.status.has_sandbox = true;
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
        started
    }

    /// Starts a container or fails to, and returns the `postStart` hook to wait for, with its end.
    fn start_container(
        &mut self,
        now: Instant,
        index: usize,
        cx: &mut Context<'_, '_>,
    ) -> Option<(Work, Instant)> {
        let spec = &cx.scenario.containers[index];
        if let Some(failure) = spec.obstruction.filter(|_| cx.outage.covers(now)) {
            self.fail_to_create(now, index, failure, cx);
            return None;
        }
        let container = &mut self.containers[index];
        let number = container.runs;
        let run = cx.scenario.processes[index].start(now, number, &cx.outage, &mut cx.sampler);
        container.previous = container.run.replace(run).map(|run| run.termination());
        container.restarts = container.restarts.saturating_add(container.previous.is_some().into());
        container.runs += 1;
        (container.state, container.reason) = (RuntimeState::Running, None);
        (container.published, container.stale) = (false, true);

        let (restart, waited) =
            (container.restarts, container.previous.map(|run| now - run.finished));
        cx.sink.emit(now, self.id, EventKind::Started { container: index, restart, waited });
        if restart > 0 {
            self.count_restarts(now, cx);
        }
        self.timers[Timer::Exit] = self.timers[Timer::Exit].min(run.ends);
        self.await_relist(now);
        if run.exit == Exit::StartError {
            self.fail_start(index, WaitReason::RunContainerError, Instant::NEVER);
            return None;
        }
        let hook_ends = now + cx.sampler.draw(&spec.post_start, number);
        if spec.post_start_fails && !run.sound {
            // A command or a request does not outlive its container.
            return Some((Work::FailingPostStart(index), hook_ends.min(run.ends)));
        }
        (hook_ends > now).then_some((Work::PostStart, hook_ends))
    }

    fn fail_to_create(
        &mut self,
        now: Instant,
        container: usize,
        failure: CreateFailure,
        cx: &mut Context<'_, '_>,
    ) {
        // The relist notices a new sandbox too, so a first attempt that fails shows soon.
        self.worker.pending |= self.worker.result.created_sandbox && !cx.sampler.is_nominal();
        let event = match failure {
            CreateFailure::Pull => {
                let delay = self.containers[pull_holder(container, cx.scenario)].pull.failed(now);
                self.fail_start(container, WaitReason::ErrImagePull, now);
                EventKind::PullFailed { container, delay }
            }
            CreateFailure::Config => {
                let reason = WaitReason::CreateContainerConfigError;
                self.fail_start(container, reason, now + RETRY_PERIOD);
                EventKind::ConfigFailed { container }
            }
        };
        cx.sink.emit(now, self.id, event);
    }

    /// RestartAllContainers: with no exited container left to look at, nothing backs off.
    fn remove_containers(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        for container in &mut self.containers {
            if container.run.take().is_some() {
                container.restarts = container.restarts.saturating_add(1);
                (container.state, container.restartable) = (RuntimeState::Stopped, true);
                (container.previous, container.stale) = (None, true);
                container.reason = Some(WaitReason::RestartingAllContainers);
                container.probers.iter_mut().for_each(Prober::forget_streaks);
            }
        }
        let worker = &mut self.worker;
        (worker.restarts_all, worker.may_restart_all_at) = (false, now + Span::SECOND);
        (worker.result.acted, worker.pending, worker.stopped_sandbox) = (true, true, false);
        self.timers[Timer::Relist] = Instant::NEVER;
        self.set_probe_timer();
        self.count_restarts(now, cx);
    }
}

/// The container that holds the pull back-off for this one's image: the first with that image.
fn pull_holder(container: usize, scenario: &Scenario) -> usize {
    let image = &scenario.containers[container].image;
    scenario.containers.iter().position(|other| other.image == *image).unwrap_or(container)
}
