//! The ReplicaSet controller (pkg/controller/replicaset).

use super::control_loop::Controller;
use super::recheck::Recheck;
use crate::context::Context;
use crate::event::Published;
use crate::pods::{Pods, Readiness, Stage};
use crate::{Instant, PodId, Revision, WorkloadStatus};

/// The pods of the new revision, whether the ReplicaSet stands alone or is a Deployment's.
#[derive(Debug)]
pub(super) struct ReplicaSet {
    /// The active pod in each slot.
    slots: Vec<PodId>,
    recheck: Recheck,
}

impl ReplicaSet {
    pub(super) fn new(cx: &Context<'_, '_>) -> Self {
        let recheck = Recheck::new(cx.scenario.version_rules.replica_set_rechecks_on_time);
        Self { slots: Vec::new(), recheck }
    }

    pub(super) fn due(&self) -> Instant {
        self.recheck.due()
    }

    pub(super) fn scale_up(
        &mut self,
        now: Instant,
        to: u32,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        for slot in self.slots.len() as u32..to {
            self.slots.push(pods.create(now, (0, slot), None, cx));
        }
    }

    /// Replaces a pod as soon as it is deleted or has ended, and says whether it did.
    pub(super) fn replace(
        &mut self,
        now: Instant,
        id: PodId,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) -> bool {
        let slot = self.slots.get_mut(id.slot as usize);
        let lost = slot.filter(|held| **held == id && pods.state(id).stage != Stage::Active);
        lost.map(|slot| *slot = pods.create(now, (0, id.slot), Some(id), cx)).is_some()
    }

    /// Counts the pods that have become available, and plans to look for the next.
    pub(super) fn count_available(&mut self, now: Instant, pods: &mut Pods, cx: &Context<'_, '_>) {
        while pods.mature(now).is_some() {}
        let count = |least| pods.census().count(Revision::New, &[Stage::Active], least) as usize;
        let wanted = self.slots.len();
        let repeats = count(Readiness::Ready) == wanted && count(Readiness::Available) != wanted;
        self.recheck.plan(now, repeats, pods, cx);
    }
}

/// The sum of the statuses of the old and the new ReplicaSet, which count only active pods.
pub(super) fn calculate_status(pods: &Pods) -> WorkloadStatus {
    let census = pods.census();
    let total = |least| census.total(&[Stage::Active], least);
    WorkloadStatus {
        replicas: total(Readiness::Exists),
        ready: total(Readiness::Ready),
        available: total(Readiness::Available),
        updated: census.count(Revision::New, &[Stage::Active], Readiness::Exists),
        ..census.serving()
    }
}

pub(super) struct ReplicaSetController {
    set: ReplicaSet,
    published: Published,
}

impl ReplicaSetController {
    pub(super) fn start(replicas: u32, pods: &mut Pods, cx: &mut Context<'_, '_>) -> Self {
        let mut controller = Self { set: ReplicaSet::new(cx), published: Published::default() };
        controller.set.scale_up(Instant::ZERO, replicas, pods, cx);
        controller.sync(Instant::ZERO, pods, cx);
        controller
    }
}

impl Controller for ReplicaSetController {
    fn due(&self) -> Instant {
        self.set.due()
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.set.replace(now, id, pods, cx);
        self.sync(now, pods, cx);
    }

    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.set.count_available(now, pods, cx);
        self.published.update(now, PodId::default(), calculate_status(pods), &mut cx.sink);
    }
}
