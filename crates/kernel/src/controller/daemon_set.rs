//! The DaemonSet controller (pkg/controller/daemon). Each slot is a node.

use std::collections::BTreeSet;

use super::control_loop::Controller;
use super::recheck::Recheck;
use crate::context::Context;
use crate::event::Published;
use crate::pods::{PodState, Pods, Readiness, Stage};
use crate::{Curve, Instant, Phase, PodId, Revision, Span, UpdateLimits, WorkloadStatus};

/// The least time between the deletions of two failed pods on one node.
const FAILED_PODS_BACK_OFF: Curve = Curve { first: Span::SECOND, cap: Span::from_secs(15 * 60) };

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    old: Option<PodId>,
    new: Option<PodId>,
    /// What the status has counted for it.
    counted: Counts,
    /// When a failed pod was last deleted, and how long the next must wait after that.
    back_off: Option<(Instant, Span)>,
}

/// `currentNumberScheduled`, `updatedNumberScheduled`, `numberReady` and `numberAvailable`
type Counts = [u32; 4];

pub(super) struct DaemonSetController {
    /// Zeros under OnDelete, which updates nothing.
    limits: UpdateLimits,
    nodes: Vec<Node>,
    /// The update has not reached the nodes from this one on.
    next: u32,
    /// The nodes whose failed pod waits to be deleted, by the end of that wait.
    backed_off: BTreeSet<(Instant, u32)>,
    /// When it next looks at those.
    retries_at: Instant,
    counts: Counts,
    recheck: Recheck,
    published: Published,
}

impl DaemonSetController {
    pub(super) fn start(nodes: u32, old: u32, pods: &mut Pods, cx: &mut Context<'_, '_>) -> Self {
        let node = |slot| Node { old: (slot < old).then(|| Pods::old(slot)), ..Node::default() };
        let mut controller = Self {
            limits: cx.scenario.update_limits(),
            nodes: (0..nodes).map(node).collect(),
            next: nodes - old,
            backed_off: BTreeSet::new(),
            retries_at: Instant::NEVER,
            counts: Counts::default(),
            recheck: Recheck::new(false),
            published: Published::default(),
        };
        (0..nodes).for_each(|slot| controller.manage(Instant::ZERO, slot, pods, cx));
        controller.sync(Instant::ZERO, pods, cx);
        controller
    }

    /// Creates and deletes pods on one node, and counts it again.
    fn manage(&mut self, now: Instant, slot: u32, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let Node { old, new, .. } = self.nodes[slot as usize];
        if let Some(ended) = new.filter(|&id| pods.state(id).stage == Stage::Ended) {
            self.delete_ended(now, ended, pods, cx);
        }
        let surges = self.limits.surge > 0;
        if let Some(old) = old.filter(|_| surges && pods.state(new) == PodState::AVAILABLE) {
            pods.delete(now, old, cx);
        }
        let is_vacant = match surges {
            true => !matches!(pods.state(new).stage, Stage::Active | Stage::Ended),
            false => oldest_pod(&self.nodes[slot as usize], pods).is_none(),
        };
        let node = &mut self.nodes[slot as usize];
        if is_vacant && slot < self.next {
            node.new = Some(pods.create(now, (0, slot), new, cx));
        }

        let counted = oldest_pod(node, pods).map_or(Counts::default(), |id| {
            let readiness = pods.state(id).readiness;
            let is_updated = id.revision == Revision::New;
            [true, is_updated, readiness >= Readiness::Ready, readiness == Readiness::Available]
                .map(u32::from)
        });
        for ((total, before), after) in self.counts.iter_mut().zip(node.counted).zip(counted) {
            *total = *total + after - before;
        }
        node.counted = counted;
    }

    fn delete_ended(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        if pods.get(id).is_some_and(|pod| pod.status.phase == Phase::Failed) {
            let back_off = &mut self.nodes[id.slot as usize].back_off;
            let curve = FAILED_PODS_BACK_OFF;
            let delay = match *back_off {
                Some((last, delay)) if now < last + delay => {
                    self.backed_off.insert((last + delay, id.slot));
                    self.retries_at = self.retries_at.min(now + delay);
                    return;
                }
                Some((last, delay)) if now - last <= curve.cap * 2 => curve.after(delay),
                _ => curve.first,
            };
            *back_off = Some((now, delay));
        }
        pods.delete(now, id, cx);
    }

    /// Looks at the nodes whose wait is over. Each sync asks again for a whole delay for the others.
    fn retry_failed(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        if self.retries_at <= now {
            self.retries_at = Instant::NEVER;
        }
        while let Some((ends, slot)) = self.backed_off.pop_first() {
            self.manage(now, slot, pods, cx);
            if ends > now {
                break;
            }
        }
    }

    fn rolling_update(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let nodes = self.nodes.len() as u32;
        while self.next < nodes {
            let census = pods.census();
            let slot = self.next;
            let surging =
                census.count(Revision::Old, &[Stage::Active], Readiness::Exists) - (nodes - slot);
            let available = census.total(&[Stage::Active], Readiness::Available);
            if nodes.saturating_sub(available) < self.limits.unavailable {
                pods.delete(now, Pods::old(slot), cx);
            } else if surging >= self.limits.surge {
                return;
            }
            self.next += 1;
            self.manage(now, slot, pods, cx);
        }
    }
}

/// The pod that stands for a node in the status. A terminating one does, until it has stopped.
fn oldest_pod(node: &Node, pods: &Pods) -> Option<PodId> {
    let is_seen = |&id: &PodId| !matches!(pods.state(id).stage, Stage::Stopped | Stage::Gone);
    node.old.filter(is_seen).or(node.new.filter(is_seen))
}

impl Controller for DaemonSetController {
    fn due(&self) -> Instant {
        self.recheck.due().min(self.retries_at)
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.manage(now, id.slot, pods, cx);
        self.sync(now, pods, cx);
    }

    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        while let Some(id) = pods.mature(now) {
            self.manage(now, id.slot, pods, cx);
        }
        self.retry_failed(now, pods, cx);
        self.rolling_update(now, pods, cx);
        let [replicas, updated, ready, available] = self.counts;
        let status =
            WorkloadStatus { replicas, updated, ready, available, ..pods.census().serving() };
        self.recheck.plan(now, ready != available, pods, cx);
        self.published.update(now, PodId::default(), status, &mut cx.sink);
    }
}
