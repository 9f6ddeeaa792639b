//! The StatefulSet controller (pkg/controller/statefulset).

use std::collections::BTreeSet;

use super::control_loop::Controller;
use super::recheck::Recheck;
use crate::context::Context;
use crate::event::Published;
use crate::pods::{PodState, Pods, Readiness, Stage};
use crate::{Instant, PodId, Revision, StatefulSet, WorkloadStatus};

pub(super) struct StatefulSetController<'s> {
    spec: &'s StatefulSet,
    /// Zero under OnDelete, which updates nothing.
    max_unavailable: usize,
    /// The latest pod of each ordinal.
    slots: Vec<Option<PodId>>,
    /// The slots with no pod that is available and not being deleted.
    unavailable: BTreeSet<u32>,
    /// The slots below this one still have their old pods, which are all available.
    old: u32,
    is_revision_current: bool,
    recheck: Recheck,
    published: Published,
}

impl<'s> StatefulSetController<'s> {
    pub(super) fn start(
        spec: &'s StatefulSet,
        replicas: u32,
        old: u32,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let mut controller = Self {
            spec,
            max_unavailable: cx.scenario.update_limits().unavailable as usize,
            slots: (0..replicas).map(|slot| (slot < old).then(|| Pods::old(slot))).collect(),
            unavailable: (old..replicas).collect(),
            old,
            is_revision_current: old == 0,
            recheck: Recheck::new(cx.scenario.version_rules.stateful_set_rechecks_on_time),
            published: Published::default(),
        };
        if spec.is_parallel {
            (old..replicas)
                .for_each(|slot| controller.process_replica(Instant::ZERO, slot, pods, cx));
        }
        controller.sync(Instant::ZERO, pods, cx);
        controller
    }

    /// A pod's name is taken until it is gone, so one that has ended is deleted first.
    fn process_replica(
        &mut self,
        now: Instant,
        slot: u32,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        let held = &mut self.slots[slot as usize];
        if let Some(ended) = held.filter(|&id| pods.state(id).stage == Stage::Ended) {
            pods.delete(now, ended, cx);
        }
        if pods.state(*held).stage == Stage::Gone {
            *held = Some(pods.create(now, (0, slot), *held, cx));
        }
    }

    fn note_availability(&mut self, slot: u32, pods: &Pods) {
        if pods.state(self.slots[slot as usize]) == PodState::AVAILABLE {
            self.unavailable.remove(&slot);
        } else {
            self.unavailable.insert(slot);
        }
    }

    /// Deletes old pods, from the highest ordinal down to the partition.
    fn rolling_update(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        while self.old > self.spec.strategy.partition()
            && self.unavailable.len() < self.max_unavailable
        {
            self.old -= 1;
            pods.delete(now, Pods::old(self.old), cx);
            self.unavailable.insert(self.old);
        }
    }

    /// Unlike a ReplicaSet, it counts a terminating pod, even as Ready.
    fn update_status(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let census = pods.census();
        let wanted = self.slots.len() as u32;
        let ready = census.total(Stage::LISTED, Readiness::Ready);
        let updated =
            census.count(Revision::New, &[Stage::Active, Stage::Ended], Readiness::Exists);
        self.is_revision_current |= updated == wanted && ready == wanted;
        let status = WorkloadStatus {
            replicas: census.total(Stage::LISTED, Readiness::Exists),
            ready,
            available: census.total(Stage::LISTED, Readiness::Available),
            updated,
            current: if self.is_revision_current { updated } else { self.old },
            is_revision_current: self.is_revision_current,
            ..census.serving()
        };
        self.recheck.plan(now, status.available != wanted, pods, cx);
        self.published.update(now, PodId::default(), status, &mut cx.sink);
    }
}

impl Controller for StatefulSetController<'_> {
    fn due(&self) -> Instant {
        self.recheck.due()
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.note_availability(id.slot, pods);
        if self.spec.is_parallel {
            self.process_replica(now, id.slot, pods, cx);
        }
        self.sync(now, pods, cx);
    }

    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        while let Some(id) = pods.mature(now) {
            self.note_availability(id.slot, pods);
        }
        match self.unavailable.first() {
            // OrderedReady goes no further than the first pod that is not available.
            Some(&first) if !self.spec.is_parallel => self.process_replica(now, first, pods, cx),
            _ => self.rolling_update(now, pods, cx),
        }
        self.update_status(now, pods, cx);
    }
}
