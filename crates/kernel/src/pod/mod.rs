//! One pod on one kubelet: a state machine with a few timers and no queue.

mod actions;
mod container;
mod fingerprint;
mod prober;
mod run;
mod status;
mod sync;

use container::{KubeletContainer, Life};
pub(crate) use run::Run;
use sync::{Retry, Worker};

use crate::event::Sink;
use crate::sampler::Sampler;
use crate::{
    ContainerState, Detail, EventKind, Instant, Phase, PodId, PodStatus, Role, Scenario, Span,
};

/// What every part of a simulation shares.
pub(crate) struct Context<'s, 'o> {
    pub scenario: &'s Scenario,
    pub sampler: Sampler,
    pub sink: Sink<'o>,
    pub fixed_at: Instant,
}

/// A pod's timers. Those due at the same instant fire in this order, then by container.
#[derive(Clone, Copy, Debug)]
enum Timer {
    Exit(usize),
    Worker,
    Relist,
    Probe(usize, usize),
    Sync,
}

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub id: PodId,
    /// The last status published, which is also all that the current sync knows.
    pub status: PodStatus,
    members: Vec<KubeletContainer>,
    /// RESTARTS as last reported.
    restarts: u32,
    /// When the Ready condition last turned False.
    unready_since: Instant,

    worker: Worker,
    /// When a busy worker's kill or start is done.
    worker_done: Instant,
    /// The next relist that has something to notice.
    relist: Instant,
    /// When a sync is next wanted.
    wanted: Instant,
    /// A sync needs a runtime state newer than the last sync, so it cannot begin before this.
    fresh: Instant,
    retry: Retry,
    /// Whether the kubelet has tried to start any container.
    attempted: bool,
    /// Once the pod is finished: by when its sidecars must have stopped.
    stop_by: Option<Instant>,

    next: (Instant, Timer),
}

impl Pod {
    /// Creates a pod, perhaps in place of an earlier one.
    pub(crate) fn create(
        now: Instant,
        id: PodId,
        replaced: Option<&Pod>,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let members = cx.scenario.containers.iter().enumerate().map(|(index, container)| {
            KubeletContainer::new(container, now, replaced.map_or(0, |pod| pod.members[index].runs))
        });
        let mut pod = Self {
            id,
            status: PodStatus {
                created: now,
                phase: Phase::Pending,
                containers: Vec::new(),
                initialized: false,
                ready: false,
                terminating: false,
                containers_ready: false,
                has_sandbox: false,
                node: cx.sampler.node(),
            },
            members: members.collect(),
            restarts: replaced.map_or(0, |pod| pod.restarts),
            unready_since: now,
            worker: Worker::Idle,
            worker_done: Instant::NEVER,
            relist: Instant::NEVER,
            wanted: now,
            fresh: now,
            retry: Retry::NONE,
            attempted: false,
            stop_by: None,
            next: (now, Timer::Sync),
        };
        cx.sink.emit(now, id, EventKind::Created);
        cx.sink.emit(now, id, EventKind::Status(&pod.status));
        pod.count_restarts(now, cx);
        pod
    }

    /// When the pod next does something.
    pub(crate) fn due(&self) -> Instant {
        self.next.0
    }

    /// RESTARTS, with each run counted from its start.
    pub(crate) fn restarts(&self) -> u32 {
        self.restarts
    }

    /// Fires the timer that is due.
    pub(crate) fn step(&mut self, cx: &mut Context<'_, '_>) {
        let (now, timer) = self.next;
        match timer {
            Timer::Exit(index) => self.exit(now, index, cx),
            Timer::Worker => self.resume(now, cx),
            Timer::Relist => self.notice(now),
            Timer::Probe(index, prober) => self.probe(now, index, prober, cx),
            Timer::Sync => self.sync(now, cx),
        }
        self.next = self.earliest_timer(now);
    }

    fn earliest_timer(&self, now: Instant) -> (Instant, Timer) {
        let mut next = (Instant::NEVER, Timer::Sync);
        let mut offer = |at, timer| {
            if at < next.0 {
                next = (at, timer);
            }
        };
        for (index, member) in self.members.iter().enumerate() {
            if let Some(run) = member.running() {
                offer(run.ends, Timer::Exit(index));
            }
        }
        offer(self.worker_done, Timer::Worker);
        offer(self.relist, Timer::Relist);
        for (index, member) in self.members.iter().enumerate() {
            for (which, prober) in member.probers.iter().enumerate() {
                offer(prober.due, Timer::Probe(index, which));
            }
        }
        if self.worker == Worker::Idle {
            offer(self.wanted.max(self.fresh).max(now), Timer::Sync);
        }
        next
    }

    fn exit(&mut self, now: Instant, container: usize, cx: &mut Context<'_, '_>) {
        let member = &mut self.members[container];
        let Some(run) = member.run else { return };
        member.life = Life::Unnoticed;
        let delay = member.crash.exited(&run.termination(), cx.scenario);
        let will_restart =
            self.will_restart(&cx.scenario.containers[container], run.exit, cx.scenario);
        let exited = EventKind::exited(container, &run, delay, will_restart, cx.scenario.curve());
        cx.sink.emit(now, self.id, exited);
        self.await_relist(now);
    }

    fn await_relist(&mut self, now: Instant) {
        self.relist = self.relist.min(self.status.node.relist(now));
    }

    fn notice(&mut self, now: Instant) {
        for member in self.members.iter_mut().filter(|member| member.life == Life::Unnoticed) {
            member.life = Life::Exited;
        }
        self.relist = Instant::NEVER;
        self.wanted = now;
    }

    fn probe(&mut self, now: Instant, container: usize, which: usize, cx: &mut Context<'_, '_>) {
        let member = &mut self.members[container];
        let prober = &mut member.probers[which];
        // Until a new run is published, passes aimed at the old one find nothing to probe.
        let Some(run) = member.run.filter(|_| member.published) else {
            prober.due = Instant::NEVER;
            return;
        };
        let pass = prober.fire(now, &run, cx.sink.detail >= Detail::Everything);
        if pass.failed {
            cx.sink.emit(now, self.id, EventKind::ProbeFailed { container, probe: prober.kind });
        }
        if pass.wants_sync {
            self.wanted = now;
        }
    }

    fn count_restarts(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let summary = self.status.summary(cx.scenario);
        let restarts = (self.members.iter().zip(&cx.scenario.containers).enumerate())
            .filter(|(index, (_, container))| summary.includes(*index, container.role))
            .fold(0_u32, |sum, (_, (member, _))| sum.saturating_add(member.restarts));
        if restarts != self.restarts {
            self.restarts = restarts;
            cx.sink.emit(now, self.id, EventKind::Restarts(restarts));
        }
    }

    fn set_ready(&mut self, now: Instant, ready: bool, cx: &mut Context<'_, '_>) {
        if ready != self.status.ready {
            self.status.ready = ready;
            if !ready {
                self.unready_since = now;
            }
            cx.sink.emit(now, self.id, EventKind::Ready(ready));
        }
    }

    /// Stops all change: the kubelet is out of reach.
    pub(crate) fn freeze(&mut self) {
        self.next.0 = Instant::NEVER;
    }

    /// Turns Ready off from outside, as the node controller does.
    pub(crate) fn mark_unready(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        if self.status.ready {
            self.set_ready(now, false, cx);
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
    }

    /// Deletes the pod, and returns when it is gone. Without a kubelet to confirm, that is never.
    pub(crate) fn delete(
        &mut self,
        now: Instant,
        reachable: bool,
        cx: &mut Context<'_, '_>,
    ) -> Instant {
        let mut gone_at = if reachable { now } else { Instant::NEVER };
        for (member, container) in self.members.iter().zip(&cx.scenario.containers) {
            if let Some(mut run) = member.running().copied() {
                let shutdown = cx.sampler.draw(&container.shutdown, member.runs - 1);
                run.kill(now, shutdown, cx.scenario.grace, container.shutdown_exit);
                gone_at = gone_at.max(run.ends);
            }
        }
        let gone_at = self.status.node.relist(gone_at);
        self.freeze();
        self.status.terminating = true;
        self.set_ready(now, false, cx);
        cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        cx.sink.emit(now, self.id, EventKind::Deleted { gone_at });
        gone_at
    }

    /// The moment from which the Job controller counts this pod's replacement delay.
    pub(crate) fn finish_time(&self, scenario: &Scenario) -> Instant {
        let finishes = (self.status.containers.iter().zip(&scenario.containers))
            .filter(|(_, container)| container.role != Role::Init)
            .map(|(status, _)| match status.state {
                ContainerState::Terminated(run) => Some(run.finished),
                _ => None,
            });
        let latest = finishes.reduce(|a, b| Some(a?.max(b?)));
        let at = latest.flatten().unwrap_or(self.unready_since);
        at - self.status.node.truncation(at)
    }

    /// The time left for stopping a container.
    fn grace_left(&self, now: Instant, scenario: &Scenario) -> Span {
        self.stop_by.map_or(scenario.grace, |stop_by| stop_by - now)
    }
}
