//! The Deployment controller (pkg/controller/deployment).

use super::control_loop::Controller;
use super::replica_set::{ReplicaSet, calculate_status};
use crate::context::Context;
use crate::event::Published;
use crate::pods::{Pods, Readiness, Stage};
use crate::{
    Deployment, Instant, PodId, Progressing, Revision, Span, Strategy, UpdateLimits, WorkloadStatus,
};

pub(super) struct DeploymentController<'s> {
    spec: &'s Deployment,
    limits: UpdateLimits,
    new: ReplicaSet,
    /// The old ReplicaSet's replicas. They are all available, so it is no more than this number.
    old: u32,
    /// When it finds that the rollout has made no progress for too long.
    deadline: Instant,
    published: Published,
}

impl<'s> DeploymentController<'s> {
    pub(super) fn start(
        spec: &'s Deployment,
        old: u32,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let mut controller = Self {
            spec,
            limits: cx.scenario.update_limits(),
            new: ReplicaSet::new(cx),
            old,
            deadline: Instant::NEVER,
            published: Published::default(),
        };
        controller.sync(Instant::ZERO, pods, cx);
        controller
    }

    fn roll_out(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        match self.spec.strategy {
            Strategy::RollingUpdate(_) => self.rollout_rolling(now, pods, cx),
            Strategy::Recreate | Strategy::OnDelete => self.rollout_recreate(now, pods, cx),
        }
    }

    /// An old pod makes room as soon as it is deleted, however long it takes to stop.
    fn rollout_rolling(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let replicas = self.spec.replicas;
        loop {
            self.new.scale_up(now, replicas.min(replicas + self.limits.surge - self.old), pods, cx);
            let available = pods.census().total(&[Stage::Active], Readiness::Available);
            let spare = available.saturating_sub(self.min_available()).min(self.old);
            if spare == 0 {
                return;
            }
            self.scale_down(now, self.old - spare, pods, cx);
        }
    }

    fn rollout_recreate(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.scale_down(now, 0, pods, cx);
        // It waits for the old pods to stop. But unless their ReplicaSet counts terminating pods,
        // nothing wakes it before one is gone.
        let awaited = match cx.scenario.version_rules.counts_terminating_replicas {
            true => &[Stage::Terminating],
            false => Stage::LISTED,
        };
        if pods.census().count(Revision::Old, awaited, Readiness::Exists) == 0 {
            self.new.scale_up(now, self.spec.replicas, pods, cx);
        }
    }

    fn scale_down(&mut self, now: Instant, to: u32, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        (to..self.old).rev().for_each(|slot| pods.delete(now, Pods::old(slot), cx));
        self.old = to;
    }

    fn min_available(&self) -> u32 {
        self.spec.replicas - self.limits.unavailable
    }

    /// `has_replaced` says that a pod was lost and made again, which the counts do not show.
    fn sync_rollout_status(
        &mut self,
        now: Instant,
        has_replaced: bool,
        pods: &Pods,
        cx: &mut Context<'_, '_>,
    ) {
        let before = self.published.last();
        let mut status = WorkloadStatus {
            progressing: before.progressing,
            last_progress: before.last_progress,
            ..calculate_status(pods)
        };
        status.has_minimum_availability = status.available >= self.min_available();
        let has_progressed = has_replaced
            || status.updated > before.updated
            || status.replicas - status.updated < before.replicas - before.updated
            || status.ready > before.ready
            || status.available > before.available;

        if before.progressing == Progressing::NewReplicaSetAvailable {
            // A rollout that is complete stays so, whatever its pods do.
        } else if status.is_complete(self.spec.replicas) {
            status.progressing = Progressing::NewReplicaSetAvailable;
            status.last_progress = now;
            self.deadline = Instant::NEVER;
        } else if has_progressed {
            status.progressing = Progressing::ReplicaSetUpdated;
            status.last_progress = now;
            // The condition's time is stored in whole seconds, and the check is a second late.
            let lost = pods.followed().map_or(Span::ZERO, |pod| pod.status.node.truncation(now));
            self.deadline =
                now + self.spec.progress_deadline + (cx.sampler.late(Span::SECOND) - lost);
        }
        self.published.update(now, PodId::default(), status, &mut cx.sink);
    }
}

impl Controller for DeploymentController<'_> {
    fn due(&self) -> Instant {
        self.new.due().min(self.deadline)
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let has_replaced = self.new.replace(now, id, pods, cx);
        if id.revision == Revision::New {
            self.new.count_available(now, pods, cx);
        }
        self.roll_out(now, pods, cx);
        self.sync_rollout_status(now, has_replaced, pods, cx);
    }

    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        if self.new.due() <= now {
            self.new.count_available(now, pods, cx);
        }
        self.roll_out(now, pods, cx);
        self.sync_rollout_status(now, false, pods, cx);
        // Only the timer looks at the deadline, so that progress at its very instant is in time.
        if self.deadline <= now {
            self.deadline = Instant::NEVER;
            let progressing = Progressing::ProgressDeadlineExceeded;
            let status = WorkloadStatus { progressing, ..self.published.last() };
            self.published.update(now, PodId::default(), status, &mut cx.sink);
        }
    }
}
