//! One pod on one kubelet: a state machine with a few timers and no queue.
//!
//! The files follow the kubelet's own: `updates` is pod_workers.go and the relist, `sync` is SyncPod,
//! `actions` is computePodActions, and `status` is generateAPIPodStatus.

mod actions;
mod container;
mod disruption;
mod fingerprint;
mod kill;
mod prober;
mod probes;
mod status;
mod sync;
mod timers;
mod updates;
mod worker;

use container::{KubeletContainer, RuntimeState};
use timers::{Timer, Timers};
use worker::{PodWorker, Work};

use crate::context::Context;
use crate::sampler::Sampler;
use crate::{EventKind, Instant, Phase, PodId, PodStatus};

/// What a pod takes over from the one that it replaces, so that RESTARTS and lists of times go on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Predecessor {
    /// How often each container has run.
    runs: Vec<u32>,
    restarts: u32,
}

/// How far the kubelet has got with ending a pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Lifecycle {
    Syncing,
    /// Its containers are being stopped. Its phase changes only after that.
    Terminating,
    Terminated,
    /// Its node is lost, so nothing about it changes.
    Unreachable,
}

/// The pod's sandbox: its network and namespaces, in which its containers run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sandbox {
    Missing,
    Ready,
    /// It was stopped along with every container, and cannot be started again.
    Stopped,
}

#[derive(Clone, Debug)]
pub(crate) struct Pod {
    pub id: PodId,
    /// The last status published, which is also all that the current sync knows.
    pub status: PodStatus,
    containers: Vec<KubeletContainer>,
    worker: PodWorker,
    timers: Timers,
    lifecycle: Lifecycle,
    /// The phase that the containers call for. A terminal one is shown once they have stopped.
    phase: Phase,
    /// RESTARTS as last reported.
    restarts: u32,
    /// When the pod last stopped being Ready.
    unready_since: Instant,
    /// When it is past its `activeDeadlineSeconds`.
    deadline: Instant,
    sandbox: Sandbox,
    /// When it has stopped, once it is deleted.
    stops_at: Instant,
    /// Once it is deleted it makes its own draws, so that its end can be told in advance.
    own_sampler: Option<Box<Sampler>>,
}

impl Pod {
    /// Creates a pod, perhaps in place of an earlier one.
    pub(crate) fn create(
        now: Instant,
        id: PodId,
        replaced: &Predecessor,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let containers = cx.scenario.containers.iter().enumerate().map(|(index, spec)| {
            KubeletContainer::new(
                spec,
                cx.scenario,
                now,
                replaced.runs.get(index).copied().unwrap_or(0),
            )
        });
        let node = cx.sampler.node();
        // The kubelet counts from a start time in whole seconds, and looks once a second.
        let deadline = cx.scenario.active_deadline.map_or(Instant::NEVER, |allowed| {
            node.dequeue(now + allowed - node.truncation(now)).max(now)
        });
        let mut pod = Self {
            id,
            status: PodStatus::pending(now, node),
            containers: containers.collect(),
            worker: PodWorker::new(now),
            timers: Timers::NONE,
            lifecycle: Lifecycle::Syncing,
            phase: Phase::Pending,
            restarts: replaced.restarts,
            unready_since: now,
            deadline,
            sandbox: Sandbox::Missing,
            stops_at: Instant::NEVER,
            own_sampler: None,
        };
        pod.timers[Timer::Sync] = now;
        cx.sink.emit(now, id, EventKind::Created);
        cx.sink.emit(now, id, EventKind::Status(&pod.status));
        pod.count_restarts(now, cx);
        pod
    }

    pub(crate) fn as_predecessor(&self) -> Predecessor {
        let runs = self.containers.iter().map(|container| container.runs).collect();
        Predecessor { runs, restarts: self.restarts }
    }

    /// When the pod next does something.
    pub(crate) fn due(&self) -> Instant {
        self.timers.earliest()
    }

    /// RESTARTS, with each run counted from its start.
    pub(crate) fn restarts(&self) -> u32 {
        self.restarts
    }

    /// Fires the timers that are due by `until`, but no more than `most`, and returns how many.
    pub(crate) fn run(&mut self, until: Instant, most: u64, cx: &mut Context<'_, '_>) -> u64 {
        self.swap_samplers(cx);
        let steps = self.fire_timers(until.min(Instant::LAST), most, cx);
        self.swap_samplers(cx);
        steps
    }

    fn swap_samplers(&mut self, cx: &mut Context<'_, '_>) {
        if let Some(own) = &mut self.own_sampler {
            std::mem::swap(&mut **own, &mut cx.sampler);
        }
    }

    fn fire_timers(&mut self, until: Instant, most: u64, cx: &mut Context<'_, '_>) -> u64 {
        for steps in 0..most {
            let now = self.timers.earliest();
            if now > until || cx.sink.stopped {
                return steps;
            }
            // Timers that are due at the same instant fire in this order.
            if self.timers.fire(Timer::Exit, now) {
                self.exit(now, cx);
            } else if self.timers.fire(Timer::Worker, now) {
                self.resume(now, cx);
            } else if self.timers.fire(Timer::Relist, now) {
                self.relist(now);
            } else if self.timers.fire(Timer::Probe, now) {
                self.probe(now, cx);
            } else if self.timers.fire(Timer::Sync, now) {
                self.sync(now, until, cx);
            }
        }
        most
    }

    /// Ends the first run that is due to end.
    fn exit(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let stopping = self.lifecycle != Lifecycle::Syncing || self.worker.work == Work::KillingPod;
        let Some(index) = self.containers.iter().position(|container| container.ends() <= now)
        else {
            return;
        };
        let container = &mut self.containers[index];
        let scenario = cx.scenario;
        let Some(run) = &container.run else { return };
        container.state = RuntimeState::ExitedUnseen;
        container.restartable =
            scenario.containers[index].restarts_after(run.exit, scenario.restart_policy);
        let delay = container.crash.exited(run, scenario);
        let will_restart = container.restartable && !stopping;
        let exited = EventKind::exited(index, run, delay, will_restart, scenario.curve());
        cx.sink.emit(now, self.id, exited);
        container.kill = None;
        if std::mem::take(&mut container.pre_stop_ends) > now {
            cx.sink.emit(now, self.id, EventKind::PreStopFailed { container: index });
        }
        self.set_exit_timer();
        self.await_relist(now);
    }

    fn set_exit_timer(&mut self) {
        let ends = self.containers.iter().map(KubeletContainer::ends);
        self.timers[Timer::Exit] = ends.fold(Instant::NEVER, Instant::min);
    }
}
