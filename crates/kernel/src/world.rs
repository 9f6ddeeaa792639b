//! The pods of one workload, their controller, and what happens to them from outside.

use crate::context::Context;
use crate::event::Sink;
use crate::job_controller::{JobController, restart_count};
use crate::pod::Pod;
use crate::process::Outage;
use crate::sampler::Sampler;
use crate::slots::Slots;
use crate::{End, Instant, Phase, Scenario, Span, Timing, TrialSummary, Workload};

const HEARTBEAT_PERIOD: Span = Span::from_secs(10);
const NODE_MONITOR_PERIOD: Span = Span::from_secs(5);

/// What happens from outside, to the pod in slot 0 unless it says otherwise. Those due at the same
/// instant happen in this order.
#[derive(Clone, Copy, Debug)]
enum Disruption {
    NodeLost,
    NodeUnknown,
    Evicted,
    Deleted,
    Replaced,
    ReplacedPodStopped,
    /// For every pod.
    KubeletRestarted,
}

impl Disruption {
    const ALL: [Self; 7] = [
        Self::NodeLost,
        Self::NodeUnknown,
        Self::Evicted,
        Self::Deleted,
        Self::Replaced,
        Self::ReplacedPodStopped,
        Self::KubeletRestarted,
    ];
}

pub(crate) struct World<'s, 'o> {
    cx: Context<'s, 'o>,
    slots: Slots,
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
        let outage = Outage::draw(scenario, &mut sampler);
        let mut world = Self {
            cx: Context { scenario, sampler, sink, outage },
            slots: Slots::new(scenario.job().map_or(replicas, |job| job.width())),
            job: scenario.job().map(JobController::new),
            disruptions: [Instant::NEVER; Disruption::ALL.len()],
            next_disruption: (Instant::NEVER, Disruption::Replaced),
        };
        for (disruption, at) in [
            (Disruption::NodeLost, scenario.node_lost_at),
            (Disruption::Deleted, scenario.deleted_at),
            (Disruption::KubeletRestarted, scenario.kubelet_restarted_at),
        ] {
            if let Some(at) = at {
                world.schedule(disruption, Instant::at(at));
            }
        }
        let at_once = if scenario.creates_pods_in_order() { 1 } else { world.slots.all.len() };
        for slot in 0..at_once.min(world.slots.all.len()) {
            world.slots.create(Instant::ZERO, slot, &mut world.cx);
        }
        world
    }

    pub(crate) fn run(mut self, until: Instant) -> TrialSummary {
        // A step looks at every pod, and at every container of one.
        let cost = (self.slots.all.len()
            + (self.cx.scenario.containers.len() / 2).saturating_sub(1)) as u64;
        let mut steps = 0;
        let end = loop {
            // With no controller to tell and no peer, a pod can run on up to the next disruption.
            if let ([slot], None) = (&mut self.slots.all[..], &self.job)
                && let Some(pod) = &mut slot.pod
                && self.next_disruption.0 > Instant::ZERO
            {
                let undisturbed = until.min(self.next_disruption.0 - Span::from_millis(1));
                let left = (TrialSummary::MOST_STEPS + 1).saturating_sub(steps);
                steps += cost * pod.run(undisturbed, left.div_ceil(cost), &mut self.cx);
            }
            if steps > TrialSummary::MOST_STEPS {
                break End::TooLong;
            }
            match self.step(until) {
                Ok(_) => steps += cost,
                Err(end) => break end,
            }
        };
        TrialSummary::new(end, steps, self.cx.outage.ends)
    }

    /// The pod in slot 0, once no disruption is left to come.
    pub(crate) fn undisturbed_pod(&self) -> Option<&Pod> {
        self.slots.first().filter(|_| self.next_disruption.0 == Instant::NEVER)
    }

    /// Does the next thing that is due, and returns its time. At one instant, disruptions go first,
    /// then pods by slot, then the controller.
    pub(crate) fn step(&mut self, until: Instant) -> Result<Instant, End> {
        if self.cx.sink.stopped {
            return Err(End::Stopped);
        }
        let (pod_due, slot) = self.slots.earliest();
        let (disruption_due, disruption) = self.next_disruption;
        let job_due = self.job.as_ref().map_or(Instant::NEVER, JobController::due);
        let now = pod_due.min(disruption_due).min(job_due);
        End::check(now, until)?;
        if now == disruption_due {
            self.schedule(disruption, Instant::NEVER);
            self.disrupt(now, disruption);
            self.schedule(Disruption::ReplacedPodStopped, self.slots.next_stop());
        } else if now == pod_due {
            self.step_pod(now, slot);
        } else if let Some(job) = &mut self.job {
            job.sync_job(now, &mut self.slots, &mut self.cx);
            self.schedule(Disruption::ReplacedPodStopped, self.slots.next_stop());
        }
        Ok(now)
    }

    fn step_pod(&mut self, now: Instant, slot: usize) {
        let Some(pod) = &mut self.slots.all[slot].pod else { return };
        let Some(job) = &mut self.job else {
            pod.run(now, 1, &mut self.cx);
            if pod.status.ready && self.cx.scenario.creates_pods_in_order() {
                self.create_next_in_order(now);
            }
            return;
        };
        let before = (pod.status.phase, restart_count(pod));
        pod.run(now, 1, &mut self.cx);
        if before != (pod.status.phase, restart_count(pod)) {
            job.enqueue(now, pod.status.phase == Phase::Failed, &self.cx);
        }
    }

    /// OrderedReady: a StatefulSet creates a pod only once all before it are Ready.
    fn create_next_in_order(&mut self, now: Instant) {
        let is_ready = |pod: &Pod| pod.status.ready && !pod.status.terminating;
        let next = self.slots.all.iter().position(|slot| !slot.pod.as_ref().is_some_and(is_ready));
        if let Some(slot) = next.filter(|&slot| self.slots.all[slot].pod.is_none()) {
            self.slots.create(now, slot, &mut self.cx);
        }
    }

    fn schedule(&mut self, disruption: Disruption, at: Instant) {
        self.disruptions[disruption as usize] = at;
        let all = self.disruptions.into_iter().zip(Disruption::ALL);
        self.next_disruption = all.min_by_key(|&(at, _)| at).unwrap_or(self.next_disruption);
    }

    fn disrupt(&mut self, now: Instant, disruption: Disruption) {
        let Some(pod) = self.slots.all.first_mut().and_then(|slot| slot.pod.as_mut()) else {
            return;
        };
        match disruption {
            Disruption::NodeLost if pod.status.phase.is_terminal() || pod.status.terminating => {}
            Disruption::NodeLost => {
                pod.lose_node();
                self.lose_node(now);
            }
            // The lost pod has been replaced since, on another node.
            Disruption::NodeUnknown | Disruption::Evicted if !pod.is_unreachable() => {}
            Disruption::NodeUnknown => pod.mark_not_ready(now, &mut self.cx),
            Disruption::Evicted if matches!(self.cx.scenario.workload, Workload::DaemonSet(_)) => {}
            Disruption::Evicted | Disruption::Deleted if pod.status.terminating => {}
            Disruption::Evicted | Disruption::Deleted => {
                pod.status.evicted = matches!(disruption, Disruption::Evicted);
                let gone_at = pod.delete(now, &mut self.cx);
                match &mut self.job {
                    Some(job) => job.enqueue(now, false, &self.cx),
                    None if self.cx.scenario.replaces_at_once() => {
                        self.schedule(Disruption::Replaced, now);
                    }
                    None => self.schedule(Disruption::Replaced, gone_at),
                }
            }
            Disruption::Replaced => self.slots.create(now, 0, &mut self.cx),
            Disruption::ReplacedPodStopped => self.slots.report_stopped(now, &mut self.cx),
            Disruption::KubeletRestarted => {
                self.slots.pods_mut().for_each(|pod| pod.restart_kubelet(now, &mut self.cx));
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
}
