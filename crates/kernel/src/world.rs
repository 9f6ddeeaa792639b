//! The pods of one workload, their controller, and what befalls them from outside.

use crate::event::Sink;
use crate::job_controller::{Decision, JobController};
use crate::pod::{Context, Pod};
use crate::sampler::Sampler;
use crate::{End, EventKind, Instant, PodId, Scenario, Span, Timing, TrialSummary, Workload};

const HEARTBEAT_PERIOD: Span = Span::from_secs(10);
const NODE_MONITOR_PERIOD: Span = Span::from_secs(5);

/// What befalls the pod in slot 0. Those due at the same instant happen in this order.
#[derive(Clone, Copy, Debug)]
enum Disruption {
    NodeLost,
    NodeUnknown,
    Evicted,
    Deleted,
    Replaced,
}

impl Disruption {
    const ALL: [Self; 5] =
        [Self::NodeLost, Self::NodeUnknown, Self::Evicted, Self::Deleted, Self::Replaced];
}

/// A place for one pod after another.
#[derive(Debug, Default)]
struct Slot {
    pod: Option<Pod>,
    /// Whether the controller still counts on the pod.
    active: bool,
    unreachable: bool,
}

pub(crate) struct World<'s, 'o> {
    cx: Context<'s, 'o>,
    slots: Vec<Slot>,
    created: u32,
    job: Option<JobController<'s>>,
    disruptions: [Instant; Disruption::ALL.len()],
    /// The earliest of `disruptions`.
    next_disruption: (Instant, Disruption),
}

impl<'s, 'o> World<'s, 'o> {
    /// A world with `replicas` pods, or with those of the scenario's Job.
    pub(crate) fn new(
        scenario: &'s Scenario,
        timing: Timing,
        replicas: u32,
        sink: Sink<'o>,
    ) -> Self {
        let mut sampler = Sampler::new(timing);
        let fixed_at = scenario.draw_fix(&mut sampler);
        let width = scenario.job().map_or(replicas, |job| job.width());
        let mut world = Self {
            cx: Context { scenario, sampler, sink, fixed_at },
            slots: (0..width).map(|_| Slot::default()).collect(),
            created: 0,
            job: scenario.job().map(JobController::new),
            disruptions: [Instant::NEVER; Disruption::ALL.len()],
            next_disruption: (Instant::NEVER, Disruption::Replaced),
        };
        world.schedule(
            Disruption::NodeLost,
            scenario.node_lost_at.map_or(Instant::NEVER, Instant::at),
        );
        world
            .schedule(Disruption::Deleted, scenario.deleted_at.map_or(Instant::NEVER, Instant::at));
        world.fill(Instant::ZERO, width);
        world
    }

    pub(crate) fn run(mut self, until: Instant) -> TrialSummary {
        let mut steps = 0;
        let end = loop {
            if steps > TrialSummary::MOST_STEPS {
                break End::TooLong;
            }
            match self.step(until) {
                Ok(_) => steps += self.slots.len() as u64,
                Err(end) => break end,
            }
        };
        TrialSummary::new(end, steps, self.cx.fixed_at)
    }

    /// The pod in slot 0, once nothing more is to befall it.
    pub(crate) fn undisturbed_pod(&self) -> Option<&Pod> {
        self.slots.first()?.pod.as_ref().filter(|_| self.next_disruption.0 == Instant::NEVER)
    }

    /// Does the next thing that is due, and returns its time. At one instant, disruptions go first,
    /// then pods by slot, then the controller.
    pub(crate) fn step(&mut self, until: Instant) -> Result<Instant, End> {
        if self.cx.sink.stopped {
            return Err(End::Stopped);
        }
        let dues = self.slots.iter().map(|slot| slot.pod.as_ref().map_or(Instant::NEVER, Pod::due));
        let (pod_due, slot) = dues.zip(0..).min().unwrap_or((Instant::NEVER, 0));
        let (disruption_due, disruption) = self.next_disruption;
        let job_due = self.job.as_ref().map_or(Instant::NEVER, |job| job.due);
        let now = pod_due.min(disruption_due).min(job_due);
        End::check(now, until)?;
        if now == disruption_due {
            self.schedule(disruption, Instant::NEVER);
            self.disrupt(now, disruption);
        } else if now == pod_due {
            self.step_pod(now, slot);
        } else {
            self.sync_job(now);
        }
        Ok(now)
    }

    fn step_pod(&mut self, now: Instant, slot: usize) {
        let Some(pod) = &mut self.slots[slot].pod else { return };
        let Some(job) = &mut self.job else { return pod.step(&mut self.cx) };
        let before = (pod.status.phase, published_restarts(pod));
        pod.step(&mut self.cx);
        if before != (pod.status.phase, published_restarts(pod)) {
            job.wake(now, &self.cx);
        }
    }

    fn sync_job(&mut self, now: Instant) {
        let Some(job) = &mut self.job else { return };
        let (mut active, mut restarts) = (0, 0);
        for slot in self.slots.iter_mut().filter(|slot| slot.active) {
            let Some(pod) = &slot.pod else { continue };
            if pod.status.phase.is_terminal() || pod.status.terminating {
                slot.active = false;
                job.count(pod, self.cx.scenario);
            } else {
                active += 1;
                restarts += published_restarts(pod);
            }
        }
        let first = self.slots[0].pod.as_ref().map(|pod| pod.id).unwrap_or_default();
        match job.sync(now, active, restarts, &self.cx) {
            Decision::Create(count) => return self.fill(now, count),
            Decision::Complete => self.cx.sink.emit(now, first, EventKind::JobComplete),
            Decision::Fail(reason) => {
                self.cx.sink.emit(now, first, EventKind::JobFailed(reason));
                for slot in 0..self.slots.len() {
                    if self.slots[slot].active {
                        self.delete(now, slot);
                    }
                }
            }
        }
        self.job = None;
    }

    /// Creates up to `count` pods in the slots that have no active one.
    fn fill(&mut self, now: Instant, count: u32) {
        let vacant = self.slots.iter_mut().zip(0..).filter(|(slot, _)| !slot.active);
        for (slot, index) in vacant.take(count as usize) {
            let id = PodId { slot: index, serial: self.created };
            self.created += 1;
            let pod = Pod::create(now, id, slot.pod.as_ref(), &mut self.cx);
            *slot = Slot { pod: Some(pod), active: true, unreachable: false };
        }
    }

    /// Deletes a slot's pod, and returns when it is gone.
    fn delete(&mut self, now: Instant, slot: usize) -> Option<Instant> {
        let slot = &mut self.slots[slot];
        let pod = slot.pod.as_mut().filter(|pod| !pod.status.terminating)?;
        Some(pod.delete(now, !slot.unreachable, &mut self.cx))
    }

    fn schedule(&mut self, disruption: Disruption, at: Instant) {
        self.disruptions[disruption as usize] = at;
        let all = self.disruptions.into_iter().zip(Disruption::ALL);
        self.next_disruption = all.min_by_key(|&(at, _)| at).unwrap_or(self.next_disruption);
    }

    fn disrupt(&mut self, now: Instant, disruption: Disruption) {
        let scenario = self.cx.scenario;
        let slot = &mut self.slots[0];
        let Some(pod) = &mut slot.pod else { return };
        match disruption {
            Disruption::NodeLost if pod.status.phase.is_terminal() => {}
            Disruption::NodeLost => {
                pod.freeze();
                slot.unreachable = true;
                self.lose_node(now);
            }
            // The lost pod has been replaced since, on another node.
            Disruption::NodeUnknown | Disruption::Evicted if !slot.unreachable => {}
            Disruption::NodeUnknown => pod.mark_unready(now, &mut self.cx),
            Disruption::Evicted if scenario.workload == Workload::DaemonSet => {}
            Disruption::Evicted | Disruption::Deleted => self.remove(now),
            Disruption::Replaced => {
                slot.active = false;
                self.fill(now, 1);
            }
        }
    }

    /// The node controller counts from the pass that saw the last heartbeat, acts in a later pass,
    /// and taints the node in the one after that.
    fn lose_node(&mut self, now: Instant) {
        let Context { scenario, sampler, .. } = &mut self.cx;
        let passes = sampler.below(NODE_MONITOR_PERIOD) + sampler.below(NODE_MONITOR_PERIOD);
        let unknown = now + scenario.version_rules.node_monitor_grace + passes
            - sampler.below(HEARTBEAT_PERIOD);
        let evicted = unknown + sampler.late(NODE_MONITOR_PERIOD) + scenario.unreachable_toleration;
        self.schedule(Disruption::NodeUnknown, unknown);
        self.schedule(Disruption::Evicted, evicted);
    }

    fn remove(&mut self, now: Instant) {
        let Some(gone_at) = self.delete(now, 0) else { return };
        match (&mut self.job, &self.cx.scenario.workload) {
            (Some(job), _) => job.wake(now, &self.cx),
            (None, Workload::Job(_)) => {}
            (None, workload) => {
                let at = if workload.replaces_at_once() { now } else { gone_at };
                self.schedule(Disruption::Replaced, at);
            }
        }
    }
}

fn published_restarts(pod: &Pod) -> u64 {
    pod.status.containers.iter().map(|status| u64::from(status.restarts)).sum()
}
