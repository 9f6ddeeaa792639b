//! The pods of one workload, their controller, and what happens to them from outside.

mod disruption;

use disruption::Disruptions;

use crate::context::Context;
use crate::controller::{self, Controller, Extent};
use crate::pod::{Pod, Predecessor};
use crate::pods::Pods;
use crate::{End, Instant, PodId, Scenario, Span, TrialSummary};

/// A Job's sync looks at all its pods, and this many cost as much as a pod's step.
const PODS_IN_A_STEP: u32 = 16;
/// With all of a workload, a step costs this much more for its queues and its controller's status.
const WHOLE_WORKLOAD_COST: u64 = 2;
/// And each pod costs this many steps to make and to delete.
const STEPS_FOR_A_POD: u64 = 10;

pub(crate) struct World<'s, 'o> {
    cx: Context<'s, 'o>,
    pods: Pods,
    controller: Box<dyn Controller + 's>,
    disruptions: Disruptions,
    extent: Extent,
    steps: u64,
}

impl<'s, 'o> World<'s, 'o> {
    pub(crate) fn new(extent: Extent, mut cx: Context<'s, 'o>) -> Self {
        cx.sink.hears_workload = extent != Extent::OnePod;
        let (controller, pods) = controller::start(extent, &mut cx);
        let disruptions = Disruptions::of(cx.scenario);
        Self { cx, pods, controller, disruptions, extent, steps: 0 }
    }

    pub(crate) fn run(mut self, until: Instant) -> TrialSummary {
        let is_unwatched =
            self.extent == Extent::OnePod && !self.cx.scenario.controller_watches_pod();
        let cost = step_cost(self.cx.scenario);
        let end = loop {
            // With no controller to tell and no peer, a pod can run on up to the next disruption.
            if is_unwatched && self.disruptions.due() > Instant::ZERO {
                let undisturbed = until.min(self.disruptions.due() - Span::from_millis(1));
                let left = (TrialSummary::MOST_STEPS + 1).saturating_sub(self.steps);
                self.steps +=
                    cost * self.pods.run_alone(undisturbed, left.div_ceil(cost), &mut self.cx);
            }
            if self.work() > TrialSummary::MOST_STEPS {
                break End::TooLong;
            }
            if let Err(end) = self.step(until) {
                break end;
            }
        };
        TrialSummary::new(end, self.work(), self.cx.outage.ends)
    }

    /// The work so far, in steps of a lone pod.
    fn work(&self) -> u64 {
        match self.extent {
            Extent::OnePod => self.steps,
            Extent::All(_) => {
                WHOLE_WORKLOAD_COST * self.steps + STEPS_FOR_A_POD * self.pods.count()
            }
        }
    }

    /// The followed pod, once no disruption is left to come.
    pub(crate) fn undisturbed_pod(&self) -> Option<&Pod> {
        self.pods.followed().filter(|_| self.disruptions.due() == Instant::NEVER)
    }

    /// Does the next thing that is due, and returns its time. At one instant, disruptions go first,
    /// then pods from the oldest, then the controller's timers.
    pub(crate) fn step(&mut self, until: Instant) -> Result<Instant, End> {
        let Self { cx, pods, controller, disruptions, steps, .. } = self;
        if cx.sink.stopped {
            return Err(End::Stopped);
        }
        let pod_due = pods.due();
        let outside_due = disruptions.due().min(controller.due());
        let now = pod_due.min(outside_due);
        End::check(now, until)?;
        *steps += step_cost(cx.scenario);
        if now == disruptions.due() {
            for id in disruptions.strike(pods, cx) {
                controller.pod_changed(now, id, pods, cx);
            }
        } else if now == pod_due {
            if let Some(id) = pods.step(until.min(outside_due - Span::from_millis(1)), cx) {
                controller.pod_changed(now, id, pods, cx);
            }
        } else {
            *steps += u64::from(cx.scenario.job().map_or(0, |job| job.width() / PODS_IN_A_STEP));
            controller.sync(now, pods, cx);
        }
        Ok(now)
    }
}

/// The shortcut for a pod that [nothing outside acts on](Scenario::is_left_alone): it runs to the
/// end in one call.
pub(crate) fn run_lone_pod(mut cx: Context<'_, '_>, until: Instant) -> TrialSummary {
    let mut pod = Pod::create(Instant::ZERO, PodId::default(), &Predecessor::default(), &mut cx);
    let cost = step_cost(cx.scenario);
    let steps = cost * pod.run(until, TrialSummary::MOST_STEPS / cost + 1, &mut cx);
    let end = match End::check(pod.due(), until) {
        _ if cx.sink.stopped => End::Stopped,
        Ok(()) => End::TooLong,
        Err(end) => end,
    };
    TrialSummary::new(end, steps, cx.outage.ends)
}

/// A step looks at every container of its pod.
fn step_cost(scenario: &Scenario) -> u64 {
    (scenario.containers.len() as u64 / 2).max(1)
}
