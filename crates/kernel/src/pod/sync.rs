//! A pod's sync: publish, kill, start, requeue. Each kill and each start blocks it in turn.

use super::container::{KubeletContainer, Life};
use super::prober::ProbeResult;
use super::{Context, Pod, Run};
use crate::backoff::{RESYNC_PERIOD, RETRY_PERIOD, requeue_after_refusal};
use crate::{CreateFailure, EventKind, Exit, Instant, ProbeKind, Role, Scenario, Span, WaitReason};

/// What the pod's worker is blocked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Worker {
    Idle,
    Killing,
    Starting(usize),
}

/// What a sync left undone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Retry {
    /// The earliest deadline of a refused restart.
    pub deadline: Instant,
    /// The earliest moment at which another sync would get further.
    pub useful: Instant,
}

impl Retry {
    pub(super) const NONE: Self = Self { deadline: Instant::NEVER, useful: Instant::NEVER };
}

impl Pod {
    pub(super) fn sync(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.wanted = Instant::NEVER;
        self.retry = Retry::NONE;
        let phase = self.publish(now, cx);
        if self.status.phase.is_terminal() {
            self.members.iter_mut().for_each(|member| member.probers.clear());
            return cx.sink.emit(now, self.id, EventKind::Finished(phase));
        }
        if phase.is_terminal() {
            self.stop_by = Some(now + cx.scenario.grace);
            self.wanted = now;
            self.plan_stop();
        } else {
            self.trigger_readiness(now, cx);
            self.plan(cx.scenario);
        }
        self.advance(now, cx);
    }

    /// Carries on with the sync when a kill or a start is done.
    pub(super) fn resume(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if let Worker::Starting(index) = self.worker {
            self.finish_start(now, index, cx);
        }
        self.advance(now, cx);
    }

    fn advance(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let mut doomed = (0..self.members.len()).filter(|&index| self.members[index].to_kill);
        // Sidecars stop in reverse order.
        if let Some(index) = if self.stop_by.is_some() { doomed.next_back() } else { doomed.next() }
        {
            (self.worker, self.worker_done) = (Worker::Killing, self.kill(now, index, cx));
            return;
        }
        for index in 0..self.members.len() {
            if std::mem::take(&mut self.members[index].to_start) && self.admit(now, index, cx) {
                let done = now + self.start_lag(index, cx);
                (self.worker, self.worker_done) = (Worker::Starting(index), done);
                return;
            }
        }
        (self.worker, self.worker_done) = (Worker::Idle, Instant::NEVER);
        self.fresh = self.status.node.relist(now);
        self.wanted = self.wanted.min(self.requeue(now, cx));
        // Nominally a refusal shows at once. If a sync is due anyway, that one shows it.
        if cx.sampler.is_nominal() && self.wanted.min(self.relist) > now {
            self.publish(now, cx);
        }
    }

    /// Begins to stop a container, and returns when it has stopped.
    fn kill(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) -> Instant {
        let container = &cx.scenario.containers[index];
        let prober = self.members[index].condemned_by().filter(|_| self.stop_by.is_none());
        let probe = prober.map(|prober| prober.kind);
        let grace = prober
            .and_then(|prober| prober.probe.grace)
            .filter(|_| {
                cx.scenario.version_rules.probe_grace && !self.kill_ends_pod(index, cx.scenario)
            })
            .unwrap_or(self.grace_left(now, cx.scenario));
        cx.sink.emit(now, self.id, EventKind::Killing { container: index, probe });

        let member = &mut self.members[index];
        member.to_kill = false;
        let KubeletContainer { run: Some(run), life: Life::Running, .. } = member else {
            return now;
        };
        let shutdown = cx.sampler.draw(&container.shutdown, member.runs - 1);
        run.kill(now, shutdown, grace, container.shutdown_exit);
        run.killed_by = probe;
        run.ends
    }

    /// With no regular container left to keep, the kubelet kills the pod, with the pod's grace.
    fn kill_ends_pod(&self, killed: usize, scenario: &Scenario) -> bool {
        scenario.containers[killed].role == Role::App
            && scenario.name_order.iter().all(|&index| {
                let member = &self.members[index];
                !member.to_start && (index == killed || member.running().is_none())
            })
    }

    /// Checks a container's two back-offs, and says whether it may be started now.
    fn admit(&mut self, now: Instant, container: usize, cx: &mut Context<'_, '_>) -> bool {
        // The status dates from before any kill, so after one this is the previous run's exit.
        let finished = self.status.containers[container].newest_exit().map(|run| run.finished);
        let member = &mut self.members[container];
        if let Err(refusal) = member.crash.admit(now, finished, cx.scenario, &self.status.node) {
            member.reason = Some(WaitReason::CrashLoopBackOff(refusal.delay));
            self.retry.deadline = self.retry.deadline.min(refusal.deadline);
            self.retry_at(refusal.ends());
            cx.sink.emit(now, self.id, EventKind::Refused { container });
            return false;
        }
        if cx.scenario.containers[container].obstruction == Some(CreateFailure::Pull) {
            let deadline = self.members[pull_holder(container, cx.scenario)].pull.deadline();
            if now < deadline {
                self.members[container].reason = Some(WaitReason::ImagePullBackOff);
                self.retry_at(deadline);
                cx.sink.emit(now, self.id, EventKind::PullRefused { container });
                return false;
            }
        }
        true
    }

    fn start_lag(&mut self, index: usize, cx: &mut Context<'_, '_>) -> Span {
        if std::mem::replace(&mut self.attempted, true) {
            cx.sampler.lag(&cx.scenario.start_lag, self.members[index].runs.saturating_sub(1))
        } else {
            cx.sampler.lag(&cx.scenario.first_start, self.id.serial)
        }
    }

    fn finish_start(&mut self, now: Instant, container: usize, cx: &mut Context<'_, '_>) {
        // The relist notices a new sandbox too, so a first attempt that fails shows soon.
        if !self.status.has_sandbox && !cx.sampler.is_nominal() {
            self.await_relist(now);
        }
        match cx.scenario.containers[container].obstruction.filter(|_| now < cx.fixed_at) {
            None => self.start(now, container, cx),
            Some(CreateFailure::Pull) => {
                let delay = self.members[pull_holder(container, cx.scenario)].pull.failed(now);
                self.members[container].reason = Some(WaitReason::ErrImagePull);
                self.retry_at(now);
                cx.sink.emit(now, self.id, EventKind::PullFailed { container, delay });
            }
            Some(CreateFailure::Config) => {
                self.members[container].reason = Some(WaitReason::CreateContainerConfigError);
                self.retry_at(now + RETRY_PERIOD);
                cx.sink.emit(now, self.id, EventKind::ConfigFailed { container });
            }
        }
    }

    fn start(&mut self, now: Instant, container: usize, cx: &mut Context<'_, '_>) {
        let member = &mut self.members[container];
        let spec = &cx.scenario.containers[container];
        let run = Run::begin(now, member.runs, spec, cx.scenario, cx.fixed_at, &mut cx.sampler);
        member.previous = member.run.replace(run).map(|run| run.termination());
        member.restarts += u32::from(member.previous.is_some());
        member.runs += 1;
        (member.life, member.published) = (Life::Running, false);
        member.reason = (run.exit == Exit::StartError).then_some(WaitReason::RunContainerError);

        let (restart, waited) = (member.restarts, member.previous.map(|run| now - run.finished));
        cx.sink.emit(now, self.id, EventKind::Started { container, restart, waited });
        self.count_restarts(now, cx);
        self.await_relist(now);
    }

    fn retry_at(&mut self, useful: Instant) {
        self.retry.useful = self.retry.useful.min(useful);
    }

    fn requeue(&self, now: Instant, cx: &mut Context<'_, '_>) -> Instant {
        let Retry { deadline, useful } = self.retry;
        let node = &self.status.node;
        if cx.sampler.is_nominal() {
            useful
        } else if deadline < Instant::NEVER {
            requeue_after_refusal(now, deadline, cx.scenario, node, &mut cx.sampler)
        } else if useful < Instant::NEVER {
            node.dequeue(now + cx.sampler.jitter(RETRY_PERIOD))
        } else if self.members.iter().any(awaits_readiness) {
            node.dequeue(now + cx.sampler.jitter(RESYNC_PERIOD))
        } else {
            // The periodic sync of a pod with nothing pending changes nothing, so none is queued.
            Instant::NEVER
        }
    }

    /// Each sync asks for an extra readiness pass of a container that is started but not ready.
    fn trigger_readiness(&mut self, now: Instant, cx: &Context<'_, '_>) {
        let resets =
            cx.scenario.version_rules.manual_probe_resets_ticker && !cx.sampler.is_nominal();
        for member in &mut self.members {
            let KubeletContainer { run: Some(run), life: Life::Running, probers, .. } = member
            else {
                continue;
            };
            for prober in probers {
                if (prober.kind, prober.result) == (ProbeKind::Readiness, ProbeResult::Probing) {
                    let eligible = run.probeable_at(&prober.probe, &self.status.node);
                    prober.trigger(now, eligible, resets, run);
                }
            }
        }
    }
}

fn awaits_readiness(member: &KubeletContainer) -> bool {
    !member.passes(ProbeKind::Readiness)
        && member.running().is_some_and(|run| run.healthy_at < run.ends)
}

/// The container that holds the pull back-off for this one's image: the first with that image.
fn pull_holder(container: usize, scenario: &Scenario) -> usize {
    let image = &scenario.containers[container].image;
    scenario.containers.iter().position(|other| other.image == *image).unwrap_or(container)
}
