//! A pod's sync (SyncPod in kubelet.go and kuberuntime_manager.go): publish the status, then kill,
//! then start. Each kill, start and hook blocks the sync in turn.

use std::mem::take;

use super::actions::FirstAction;
use super::container::KubeletContainer;
use super::timers::Timer;
use super::worker::{SyncResult, Work};
use super::{Context, Lifecycle, Pod, Sandbox};
use crate::backoff::RETRY_PERIOD;
use crate::{
    CreateFailure, Detail, EventKind, Exit, Instant, KillReason, RestartPolicy, Scenario, Span,
    WaitReason,
};

impl Pod {
    /// Nothing from outside the pod happens before `until`.
    #[inline(always)]
    pub(super) fn sync(&mut self, now: Instant, until: Instant, cx: &mut Context<'_, '_>) {
        self.worker.update_at = Instant::NEVER;
        match self.lifecycle {
            Lifecycle::Syncing if !self.worker.changed && self.only_repeats_refusal(now, cx) => {
                self.repeat_refusal(now, until, cx)
            }
            Lifecycle::Syncing => self.sync_pod(now, cx),
            Lifecycle::Terminating => self.sync_terminating_pod(now, cx),
            Lifecycle::Terminated | Lifecycle::Unreachable => {}
        }
    }

    #[inline(always)]
    fn sync_pod(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.worker.changed = false;
        self.worker.result = SyncResult::NONE;
        if self.status_is_stale(now) {
            self.update_status(now, cx);
            self.record_deadline(now, cx);
        }
        if self.phase.is_terminal() {
            return self.begin_terminating(now, cx);
        }
        if cx.scenario.has_readiness_probe {
            self.trigger_readiness(now, cx);
        }
        match self.compute_pod_actions(cx.scenario) {
            FirstAction::KillPod => {
                self.worker.result.acted = true;
                let stopped = self.kill_pod(now, cx);
                self.block(Work::KillingPod, stopped);
            }
            FirstAction::CreateSandbox => {
                cx.sink.emit(now, self.id, EventKind::SandboxChanged);
                let created = now + cx.sampler.sandbox_lag(self.id.serial, cx.scenario);
                self.block(Work::CreatingSandbox, created);
            }
            FirstAction::KillContainers => self.kill_next(now, cx),
            FirstAction::StartContainers => self.start_next(now, cx),
        }
    }

    #[cold]
    fn begin_terminating(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.end_unready_probers();
        self.lifecycle = Lifecycle::Terminating;
        self.worker.pending = true;
        self.complete_work(now, cx);
    }

    /// Carries on when what blocked the worker is done.
    #[inline(always)]
    pub(super) fn resume(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        match self.worker.work {
            Work::Terminating => return self.finish_terminating(now, cx),
            Work::Terminated => return self.terminate(now, cx),
            Work::KubeletStarting => return self.adopt(now, cx),
            Work::Killing => return self.kill_next(now, cx),
            Work::KillingPod => self.sandbox = Sandbox::Stopped,
            Work::CreatingSandbox => self.replace_sandbox(now, cx),
            Work::Starting(index) => {
                if let Some((hook, ends)) = self.start_container(now, index, cx) {
                    return self.block(hook, ends);
                }
            }
            Work::FailingPostStart(index) => {
                self.fail_start(index, WaitReason::PostStartHookError, Instant::NEVER, cx);
                let reason = KillReason::FailedPostStartHook;
                let stopped = self.kill_container(now, index, reason, now, cx);
                return self.block(Work::Killing, stopped);
            }
            Work::Idle | Work::PostStart => {}
        }
        self.start_next(now, cx);
    }

    /// Kills the next container that the sync has marked, or goes on to the starts.
    #[inline(always)]
    fn kill_next(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let restarts_all = self.status.all_restarting;
        if let Some(index) = self.containers.iter_mut().position(|c| take(&mut c.to_kill)) {
            self.worker.result.acted = true;
            let reason = match self.containers[index].probers.failed() {
                Some(probe) if !restarts_all => KillReason::FailedProbe(probe),
                _ => KillReason::RestartAllContainers,
            };
            let stopped = self.kill_container(now, index, reason, now, cx);
            return self.block(Work::Killing, stopped);
        }
        if restarts_all {
            // Only the relist's period slows such a loop, so nominally too it takes that long.
            let allowed = self.worker.may_restart_all_at;
            if now < allowed {
                return self.block(Work::Killing, allowed);
            }
            self.remove_containers(now, cx);
        }
        self.start_next(now, cx);
    }

    /// Starts the next container that the sync has marked and that may start, or completes the sync.
    #[inline(always)]
    fn start_next(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        for index in 0..self.containers.len() {
            if take(&mut self.containers[index].to_start) && self.may_start(now, index, cx) {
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
        let KubeletContainer { crash, known_exit, .. } = &mut self.containers[index];
        let finished = *known_exit;
        if let Err(refusal) = crash.do_back_off(now, finished, cx.scenario, &self.status.node) {
            self.worker.result.deadline = self.worker.result.deadline.min(refusal.deadline);
            self.fail_start(index, WaitReason::CrashLoopBackOff(refusal.delay), refusal.ends, cx);
            cx.sink.emit(now, self.id, EventKind::Refused { container: index });
            return false;
        }
        if cx.scenario.containers[index].obstruction == Some(CreateFailure::Pull) {
            let deadline = self.containers[pull_holder(index, cx.scenario)].pull.deadline();
            if now < deadline {
                // A crash back-off has just moved on, so the next sync cannot repeat this one.
                self.worker.changed |= finished.is_some();
                self.fail_start(index, WaitReason::ImagePullBackOff, deadline, cx);
                cx.sink.emit(now, self.id, EventKind::PullRefused { container: index });
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn fail_start(
        &mut self,
        index: usize,
        reason: WaitReason,
        retry_at: Instant,
        cx: &Context<'_, '_>,
    ) {
        self.worker.result.fail(retry_at);
        let container = &mut self.containers[index];
        if container.reason.replace(reason) != Some(reason) && reads_wait_reasons(cx) {
            container.stale = true;
            self.worker.changed = true;
        }
    }

    /// When a start that begins now is done.
    #[inline(always)]
    fn start_time(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) -> Instant {
        if self.sandbox == Sandbox::Ready {
            let run = self.containers[index].runs.saturating_sub(1);
            return now + cx.sampler.lag(&cx.scenario.start_lag, run);
        }
        self.first_start_time(now, cx)
    }

    /// The first start takes the creation of the sandbox with it.
    #[cold]
    fn first_start_time(&mut self, now: Instant, cx: &mut Context<'_, '_>) -> Instant {
        let (started, sandbox_seen) =
            cx.sampler.first_start(now, self.id.serial, cx.scenario, &self.status.node);
        self.worker.pending |= sandbox_seen;
        self.note_sandbox(now, cx);
        started
    }

    #[cold]
    fn replace_sandbox(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        for container in &mut self.containers {
            container.is_from_old_sandbox = true;
            container.stale = true;
        }
        self.worker.result.acted = true;
        self.await_relist(now);
        self.note_sandbox(now, cx);
    }

    fn note_sandbox(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.sandbox = Sandbox::Ready;
        self.worker.result.created_sandbox = true;
        if cx.scenario.version_rules.reports_sandbox_at_once {
            self.status.has_sandbox = true;
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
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
        // The workers that end for good are those of a container that was not to run again.
        self.worker.is_restless &= self.containers[index].restartable;
        let container = &mut self.containers[index];
        let number = container.runs;
        let run = cx.scenario.processes[index].start(now, number, &cx.outage, &mut cx.sampler);
        let was_purged = container.is_from_old_sandbox && index < cx.scenario.init_count();
        let waited = container.begin(run);
        if was_purged {
            // Only from 1.36 does the status remember a run that the runtime no longer has.
            container.previous = container.previous.filter(|_| cx.scenario.may_restart_all);
            container.known_exit = None;
        }
        let restart = container.restarts;
        cx.sink.emit(now, self.id, EventKind::Started { container: index, restart, waited });
        if restart > 0 {
            self.count_restarts(now, cx);
        }
        self.timers[Timer::Exit] = self.timers[Timer::Exit].min(run.ends);
        self.await_relist(now);
        if run.exit == Exit::StartError {
            self.fail_start(index, WaitReason::RunContainerError, Instant::NEVER, cx);
            return None;
        }
        let hook_ends = now + cx.sampler.draw(&spec.post_start, number);
        if spec.post_start_fails && !run.sound {
            // A command or a request does not outlive its container.
            return Some((Work::FailingPostStart(index), hook_ends.min(run.ends)));
        }
        (hook_ends > now).then_some((Work::PostStart, hook_ends))
    }

    #[cold]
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
                self.fail_start(container, WaitReason::ErrImagePull, now, cx);
                EventKind::PullFailed { container, delay }
            }
            CreateFailure::Config => {
                let reason = WaitReason::CreateContainerConfigError;
                self.fail_start(container, reason, now + RETRY_PERIOD, cx);
                EventKind::ConfigFailed { container }
            }
        };
        cx.sink.emit(now, self.id, event);
    }

    /// RestartAllContainers: with no exited container left to look at, nothing backs off.
    #[cold]
    fn remove_containers(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.containers.iter_mut().for_each(|container| container.remove(now));
        let worker = &mut self.worker;
        worker.may_restart_all_at = now + Span::SECOND;
        worker.result.acted = true;
        worker.pending = true;
        worker.is_restless = false;
        self.timers[Timer::Relist] = Instant::NEVER;
        self.set_probe_timer();
        self.count_restarts(now, cx);
    }
}

/// Whether anything reads why a container waits: the observer, a Job's controller, or the
/// Initialized condition. If not, a new reason needs no sync to publish it.
fn reads_wait_reasons(cx: &Context<'_, '_>) -> bool {
    cx.sink.detail >= Detail::Statuses
        || cx.scenario.restart_policy != RestartPolicy::Always
        || cx.scenario.init_count() > 0
}

/// The container that holds the pull back-off for this one's image: the first with that image.
fn pull_holder(container: usize, scenario: &Scenario) -> usize {
    let image = &scenario.containers[container].image;
    scenario.containers.iter().position(|other| other.image == *image).unwrap_or(container)
}
