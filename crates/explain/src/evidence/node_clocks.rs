//! A pod's timestamps come from its node, whose clock may differ from the API server's.

use std::collections::BTreeMap;

use crashloop_kernel::Span;
use crashloop_kube::duration::human;

use crate::paste::{Pod, Timestamp};

/// Clocks that are closer than this agree.
pub(crate) const CLOSE: Span = Span::from_secs(5);

/// The time on each node, at one moment of the API server's.
pub(crate) struct NodeClocks<'p> {
    now: Timestamp,
    nodes: BTreeMap<Option<&'p str>, Signs>,
}

#[derive(Clone, Copy, Default)]
struct Signs {
    /// The newest moment that any of its pods mentions.
    newest: Option<Timestamp>,
    /// The most by which a pod started before it was created.
    lag: Span,
}

/// What is known of the time on a node.
#[derive(Clone, Copy)]
pub(crate) enum NodeTime {
    About(Timestamp),
    /// Its clock is ahead, and has come at least this far.
    NotBefore(Timestamp),
}

impl<'p> NodeClocks<'p> {
    pub(crate) fn new(pods: &'p [Pod], now: Timestamp) -> Self {
        let mut nodes: BTreeMap<_, Signs> = BTreeMap::new();
        for pod in pods {
            let signs = nodes.entry(pod.node.as_deref()).or_default();
            signs.newest = signs.newest.max(pod.newest_timestamp());
            signs.lag = signs.lag.max(Span::from_secs(pod.node_lag.into()));
        }
        Self { now, nodes }
    }

    pub(crate) fn time_of(&self, pod: &Pod) -> NodeTime {
        self.time(self.nodes.get(&pod.node.as_deref()).copied().unwrap_or_default())
    }

    /// A sentence on each node whose clock differs.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        self.nodes.iter().filter_map(|(node, &signs)| {
            let (gap, how) = match self.time(signs) {
                NodeTime::NotBefore(time) => (time.since(self.now)?, "ahead"),
                NodeTime::About(time) => {
                    (self.now.since(time).filter(|&gap| gap > CLOSE)?, "behind")
                }
            };
            let node = node.map_or("a node".to_owned(), |node| format!("node {node}"));
            Some(format!(
                "The clock of {node} is at least {} {how}. Its pods are judged by that clock, and \
                 their times of day are in it.",
                human(gap)
            ))
        })
    }

    fn time(&self, Signs { newest, lag }: Signs) -> NodeTime {
        let newest = newest.unwrap_or(self.now);
        match self.now.before(lag) {
            _ if newest.since(self.now) > Some(CLOSE) => NodeTime::NotBefore(newest),
            // A later timestamp would show that the clock has been set since.
            Some(behind) if lag > CLOSE && newest <= behind => NodeTime::About(behind),
            _ => NodeTime::About(self.now.max(newest)),
        }
    }
}
