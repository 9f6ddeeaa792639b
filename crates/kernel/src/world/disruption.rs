//! What happens to a workload from outside: a deletion, a lost node and a restart of the kubelet.

use crate::context::Context;
use crate::pods::Pods;
use crate::{Instant, PodId, Scenario, Span, Workload};

const HEARTBEAT_PERIOD: Span = Span::from_secs(10);
const NODE_MONITOR_PERIOD: Span = Span::from_secs(5);

/// Each happens to the followed pod unless it says otherwise. Those due at the same instant happen
/// in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Disruption {
    NodeLost,
    NodeUnknown,
    Evicted,
    Deleted,
    /// For every pod.
    KubeletRestarted,
}

/// Those that are still to come, the next one last.
#[derive(Debug, Default)]
pub(super) struct Disruptions(Vec<(Instant, Disruption)>);

impl Disruptions {
    pub(super) fn of(scenario: &Scenario) -> Self {
        let mut disruptions = Self::default();
        for (at, disruption) in [
            (scenario.node_lost_at, Disruption::NodeLost),
            (scenario.deleted_at, Disruption::Deleted),
            (scenario.kubelet_restarted_at, Disruption::KubeletRestarted),
        ] {
            if let Some(at) = at {
                disruptions.schedule(Instant::at(at), disruption);
            }
        }
        disruptions
    }

    fn schedule(&mut self, at: Instant, disruption: Disruption) {
        self.0.push((at, disruption));
        self.0.sort_by(|a, b| b.cmp(a));
    }

    #[inline]
    pub(super) fn due(&self) -> Instant {
        self.0.last().map_or(Instant::NEVER, |&(at, _)| at)
    }

    /// Lets the next one happen, and returns the pods whose controller hears of it.
    pub(super) fn strike(&mut self, pods: &mut Pods, cx: &mut Context<'_, '_>) -> Vec<PodId> {
        let Some((now, disruption)) = self.0.pop() else { return Vec::new() };
        let ids = match disruption {
            Disruption::KubeletRestarted => pods.ids(),
            _ => pods.followed().map(|pod| pod.id).into_iter().collect(),
        };
        for &id in &ids {
            self.strike_pod(now, disruption, id, pods, cx);
        }
        ids
    }

    fn strike_pod(
        &mut self,
        now: Instant,
        disruption: Disruption,
        id: PodId,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        let Some(pod) = pods.get(id) else { return };
        match disruption {
            Disruption::NodeLost if pod.status.phase.is_terminal() || pod.status.terminating => {}
            Disruption::NodeLost => {
                pods.disturb(now, id, cx, |pod, _| pod.lose_node());
                self.miss_heartbeats(now, cx);
            }
            // The lost pod has been replaced since, on another node.
            Disruption::NodeUnknown | Disruption::Evicted if !pod.is_unreachable() => {}
            Disruption::NodeUnknown => {
                pods.disturb(now, id, cx, |pod, cx| pod.mark_not_ready(now, cx))
            }
            Disruption::Evicted if pod.status.terminating => {}
            Disruption::Evicted if matches!(cx.scenario.workload, Workload::DaemonSet(_)) => {}
            Disruption::Evicted => {
                pods.disturb(now, id, cx, |pod, _| pod.status.evicted = true);
                pods.delete(now, id, cx);
            }
            Disruption::Deleted => pods.delete(now, id, cx),
            Disruption::KubeletRestarted => {
                pods.disturb(now, id, cx, |pod, cx| pod.restart_kubelet(now, cx));
            }
        }
    }

    /// The node controller counts from the pass that saw the last heartbeat, acts in a later pass,
    /// and taints the node in the one after that.
    fn miss_heartbeats(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let Context { scenario, sampler, .. } = cx;
        let passes = sampler.below(NODE_MONITOR_PERIOD) + sampler.below(NODE_MONITOR_PERIOD);
        let unknown = now + scenario.version_rules.node_monitor_grace + passes
            - sampler.below(HEARTBEAT_PERIOD);
        let evicted = unknown + sampler.late(NODE_MONITOR_PERIOD) + scenario.unreachable_toleration;
        self.schedule(unknown, Disruption::NodeUnknown);
        self.schedule(evicted, Disruption::Evicted);
    }
}
