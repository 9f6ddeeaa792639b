//! Pods that restart together have one cause. Nothing else lets one pod's lines bear on another's.

use std::collections::{BTreeMap, BTreeSet};

use crate::infer::{Interval, NodeFault, Verdict};
use crate::paste::{Activity, EventKind, Pod, Timestamp};
use crashloop_kernel::Span;
use crashloop_kube::duration::human;

use crate::answer::{PodAnswer, Shared, SharedCause};
use crate::paste::name::{self, KUBE_PROXY, label};
use crashloop_analysis::output::words;

/// Fewer pods than this may restart together by chance.
const FEWEST: usize = 3;
/// A node that restarts records the exits of all its containers within this time.
const NODE_START: Span = Span::from_secs(90);
/// Loops that wait are in step if their exits are this close.
const IN_STEP: Span = Span::from_secs(10);
/// A pod that has not exited for this long is not looping now.
const RECENT: Span = Span::from_secs(660);
/// Restarts that are further apart than this, on average, are no loop.
const RARE: Span = Span::from_secs(1200);

/// The causes that some pods share, and what each pod's node did to it.
#[derive(Default)]
pub(crate) struct Groups {
    pub causes: Vec<SharedCause>,
    /// By the pod's place in the paste.
    pub faults: BTreeMap<usize, NodeFault>,
    /// The pods that are up but not ready, and have restarted as often as a sibling that loops.
    pub with_looping_sibling: BTreeSet<usize>,
    taken: BTreeSet<usize>,
}

/// What is compared of a pod.
struct Peer<'p> {
    index: usize,
    pod: &'p Pod,
    workload: &'p str,
    restarts: u32,
    activity: Option<Activity>,
    ago: Option<Interval>,
    age: Option<Span>,
}

impl<'p> Peer<'p> {
    /// `now` need only be the same for all pods.
    fn new(index: usize, pod: &'p Pod, now: Option<Timestamp>) -> Option<Self> {
        let name = pod.name.as_deref().or(pod.containers.first().map(|c| c.spec.name.as_str()));
        let workload = name::of(name.filter(|name| !name.is_empty())?);
        let since = |then: Option<Timestamp>| now?.since(then?);
        Some(match pod.rows.last() {
            Some(row) => {
                let restarts = row.restarts;
                let activity = Some(row.status.activity());
                let ago = row.ago.map(Interval::from);
                let age = row.age.map(|age| age.value);
                Self { index, pod, workload, restarts, activity, ago, age }
            }
            None => {
                let exit = pod.counted().filter_map(|c| c.newest_exit()?.finished).max();
                let start = pod.counted().filter_map(|c| c.started_ago).min_by_key(|ago| ago.value);
                let ago = since(exit).map(Interval::exactly).or(start.map(Interval::from));
                let restarts = pod.restarts()?;
                let activity = pod.status().map(|s| s.activity());
                Self { index, pod, workload, restarts, activity, ago, age: since(pod.created) }
            }
        })
    }

    fn is_up(&self) -> bool {
        self.activity == Some(Activity::Running)
    }

    fn restarts_rarely(&self) -> bool {
        self.age.is_some_and(|age| age > RARE * self.restarts.into())
    }

    /// Whether it keeps restarting, by its numbers alone.
    fn is_restless(&self) -> bool {
        let is_often = self.restarts >= 3 && !self.restarts_rarely();
        self.activity == Some(Activity::BackingOff)
            || (is_often && self.ago.is_none_or(|ago| ago.low < RECENT))
    }

    fn is_the_nodes_own(&self) -> bool {
        self.workload == KUBE_PROXY || name::is_control_plane(self.workload)
    }
}

/// Siblings were created together, and are replicas or all stuck in their init containers.
fn with_looping_sibling(peers: &[Peer<'_>]) -> BTreeSet<usize> {
    fn family<'p>(peer: &Peer<'p>) -> Option<(Option<&'p str>, Span, Option<&'p str>)> {
        let workload = Some(peer.workload)
            .filter(|_| peer.pod.rows.last().is_some_and(|row| !row.status.is_init()));
        Some((peer.pod.namespace.as_deref(), peer.age?, workload))
    }
    let is_unready = |peer: &Peer<'_>| {
        peer.pod.rows.last().and_then(|row| row.ready).is_some_and(|(ready, all)| ready < all)
    };
    let open: Vec<_> =
        peers.iter().filter(|peer| peer.is_up() && peer.restarts > 2 && is_unready(peer)).collect();
    let waiting =
        peers.iter().filter(|peer| !open.is_empty() && peer.activity == Some(Activity::BackingOff));
    let looping: BTreeSet<_> =
        waiting.filter_map(|peer| Some((family(peer)?, peer.restarts))).collect();
    let has_one = |peer: &&Peer<'_>| {
        let mut counts = peer.restarts - 1..=peer.restarts.saturating_add(1);
        family(peer).is_some_and(|family| counts.any(|count| looping.contains(&(family, count))))
    };
    open.into_iter().filter(has_one).map(|peer| peer.index).collect()
}

/// A pod's namespace and its workload.
fn workload_of(pod: &PodAnswer) -> Option<(Option<&str>, &str)> {
    Some((pod.namespace.as_deref(), name::of(pod.name.as_deref()?)))
}

fn workloads(peers: &[&Peer<'_>]) -> usize {
    peers.iter().map(|peer| peer.workload).collect::<BTreeSet<_>>().len()
}

impl Groups {
    /// The groups that the pods' own numbers show, node by node where the paste names nodes.
    pub(crate) fn find(pods: &[Pod], now: Option<Timestamp>) -> Self {
        let peers: Vec<_> =
            pods.iter().enumerate().filter_map(|(at, pod)| Peer::new(at, pod, now)).collect();
        let mut nodes: BTreeMap<Option<&str>, Vec<&Peer<'_>>> = BTreeMap::new();
        peers.iter().for_each(|peer| nodes.entry(peer.pod.node.as_deref()).or_default().push(peer));
        let restless = peers.iter().filter(|peer| peer.is_restless()).count();

        let mut groups = Self::default();
        for (&node, here) in &nodes {
            let restless_here = here.iter().filter(|peer| peer.is_restless()).count();
            let others_are_calm = 4 * (restless - restless_here) < peers.len() - here.len();
            groups.failing_node(node, here, node.is_some() && others_are_calm);
            groups.restarted_node(node, here);
        }
        groups.same_moment(&peers.iter().collect::<Vec<_>>());
        groups.lost_sandboxes(pods);
        groups.with_looping_sibling = with_looping_sibling(&peers);
        groups
    }

    /// Pods of several workloads, of which the kubelet's log says only that they lost their
    /// sandbox.
    fn lost_sandboxes(&mut self, pods: &[Pod]) {
        let is_lost = |pod: &&Pod| {
            let is_shown = !pod.rows.is_empty() || !pod.containers.is_empty();
            !is_shown && pod.events.iter().any(|event| event.kind == EventKind::SandboxChanged)
        };
        let lost: Vec<&Pod> = pods.iter().filter(is_lost).collect();
        let workloads: BTreeSet<_> =
            lost.iter().filter_map(|pod| pod.name.as_deref()).map(name::of).collect();
        if workloads.len() > 1 {
            let pods: Vec<_> = lost
                .iter()
                .filter_map(|pod| label(pod.namespace.as_deref(), pod.name.as_deref()))
                .collect();
            let sentence = format!(
                "{} pods have lost their sandbox, so look for one cause, on their node.",
                pods.len()
            );
            self.causes.push(SharedCause {
                cause: Shared::Node,
                node: None,
                pods,
                sentences: vec![sentence],
            });
        }
    }

    fn failing_node(&mut self, node: Option<&str>, here: &[&Peer<'_>], others_are_calm: bool) {
        let mut restless: Vec<_> = here.iter().copied().filter(|peer| peer.is_restless()).collect();
        let has = |peers: &[&Peer<'_>], name| peers.iter().any(|peer| peer.workload == name);
        if has(&restless, KUBE_PROXY) && node.is_none() {
            // The other pods may be on other nodes, and have causes of their own.
            let system = restless.iter().find(|peer| peer.workload == KUBE_PROXY);
            let system = system.and_then(|peer| peer.pod.namespace.as_ref());
            restless
                .retain(|peer| peer.pod.namespace.as_ref() == system || peer.is_the_nodes_own());
        }
        let place = node.map_or("their node".to_owned(), |node| format!("node {node}"));
        let own: Vec<_> = restless.iter().copied().filter(|peer| peer.is_the_nodes_own()).collect();
        let count = words::counted(restless.len() as u64, "pod");
        if has(&restless, KUBE_PROXY) && workloads(&own) >= 2 && workloads(&restless) >= FEWEST {
            let sentences = vec![
                format!(
                    "{count} are looping for one cause, on {place}: something there keeps \
                     stopping them."
                ),
                "Look for SandboxChanged in their events. A common cause is that the kubelet and \
                 the container runtime use different cgroup drivers."
                    .into(),
            ];
            self.faults.extend(restless.iter().map(|peer| (peer.index, NodeFault::Recurring)));
            self.add(Shared::Node, node, &restless, sentences);
        } else if let Some(first) = ["etcd", "kube-apiserver"]
            .into_iter()
            .find(|name| has(&own, name))
            .filter(|_| workloads(&own) >= 2)
        {
            let sentences = vec![
                format!(
                    "{} parts of the control plane are looping, most likely for one cause.",
                    own.len()
                ),
                format!(
                    "Start with the log of {first}, which the others need. If it shows a clean \
                     shutdown, something on {place} is stopping them."
                ),
            ];
            self.add(Shared::ControlPlane, node, &own, sentences);
        } else if others_are_calm
            && workloads(&restless) >= FEWEST
            && 2 * restless.len() > here.len()
        {
            let sentence = format!(
                "{count} are looping on {place}, and few elsewhere, so look for one cause there."
            );
            self.add(Shared::Node, node, &restless, vec![sentence]);
        }
    }

    /// Old pods of many workloads that all exited at once, and are up again.
    fn restarted_node(&mut self, node: Option<&str>, here: &[&Peer<'_>]) {
        let has_lived =
            |peer: &Peer<'_>, ago: Interval| peer.age.is_some_and(|age| age > ago.high + RECENT);
        let settled = self
            .free(here, |peer, ago| peer.is_up() && peer.restarts_rarely() && has_lived(peer, ago));
        let was_spared = |group: &[&Peer<'_>]| {
            let is_proxy = |peer: &&Peer<'_>| peer.workload == KUBE_PROXY;
            here.iter().any(is_proxy) && !group.iter().any(is_proxy)
        };
        for (ago, group) in clusters(&settled, NODE_START) {
            if workloads(group) >= FEWEST && 4 * group.len() >= settled.len() && !was_spared(group)
            {
                let place = node.map_or("their node".to_owned(), |node| format!("node {node}"));
                let sentence = format!(
                    "{} exited together {} ago, and are up again: most likely {place} restarted.",
                    words::counted(group.len() as u64, "pod"),
                    human(ago)
                );
                self.faults.extend(group.iter().map(|peer| (peer.index, NodeFault::Restarted)));
                self.add(Shared::NodeRestart, node, group, vec![sentence]);
            }
        }
    }

    fn same_moment(&mut self, peers: &[&Peer<'_>]) {
        for (is_up, within) in [(true, NODE_START), (false, IN_STEP)] {
            let exited = self.free(peers, |peer, ago| peer.is_up() == is_up && ago.low < RARE * 3);
            for (ago, group) in clusters(&exited, within) {
                if group.len() >= FEWEST && workloads(group) > 1 && 2 * group.len() > exited.len() {
                    let sentence = format!(
                        "{} exited together {} ago, so look for one cause: their node, or \
                         something that they all use.",
                        words::counted(group.len() as u64, "pod"),
                        human(ago)
                    );
                    self.add(Shared::SameMoment, None, group, vec![sentence]);
                }
            }
        }
    }

    /// Adds the workloads whose pods are all looping, with about the same count.
    pub(crate) fn add_replicas(&mut self, pods: &[PodAnswer]) {
        let mut named: Vec<_> = pods.iter().enumerate().collect();
        named.sort_by_key(|(_, pod)| workload_of(pod));
        for members in named.chunk_by(|(_, a), (_, b)| workload_of(a) == workload_of(b)) {
            let Some((namespace, workload)) = workload_of(members[0].1) else { continue };
            let counts = || members.iter().map(|(_, pod)| pod.restarts.unwrap_or(0));
            let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
            let loops = |(index, pod): &(usize, &PodAnswer)| {
                pod.verdict == Verdict::Looping && !self.taken.contains(index)
            };
            if members.len() > 1 && members.iter().all(loops) && most - least <= 1 + most / 10 {
                let sentence = format!(
                    "All {} listed pods of {} loop alike, so look at what they share: the image, \
                     the settings, or a service that they use.",
                    members.len(),
                    label(namespace, Some(workload)).unwrap_or_default()
                );
                let pods =
                    members.iter().filter_map(|(_, pod)| label(namespace, pod.name.as_deref()));
                self.causes.push(SharedCause {
                    cause: Shared::Workload,
                    node: None,
                    pods: pods.collect(),
                    sentences: vec![sentence],
                });
            }
        }
    }

    /// The pods that are in no group yet, have exited and pass a test, by the time since the exit.
    fn free<'a, 'p>(
        &self,
        peers: &[&'a Peer<'p>],
        passes: impl Fn(&Peer<'_>, Interval) -> bool,
    ) -> Vec<&'a Peer<'p>> {
        let is_free = |peer: &&Peer<'_>| peer.restarts > 0 && !self.taken.contains(&peer.index);
        let passes = |peer: &&Peer<'_>| peer.ago.is_some_and(|ago| passes(peer, ago));
        let mut free: Vec<_> = peers.iter().copied().filter(is_free).filter(passes).collect();
        free.sort_by_key(|peer| peer.ago.map(|ago| ago.low));
        free
    }

    fn add(
        &mut self,
        cause: Shared,
        node: Option<&str>,
        group: &[&Peer<'_>],
        sentences: Vec<String>,
    ) {
        let mut group = group.to_vec();
        group.sort_by_key(|peer| peer.index);
        self.taken.extend(group.iter().map(|peer| peer.index));
        let name = |peer: &&Peer<'_>| {
            let Pod { namespace, name, .. } = peer.pod;
            label(namespace.as_deref(), name.as_deref()).unwrap_or_else(|| peer.workload.to_owned())
        };
        let node = node.map(str::to_owned);
        let pods = group.iter().map(name).collect();
        self.causes.push(SharedCause { cause, node, pods, sentences });
    }
}

/// Cuts pods that are in order of "ago" wherever that jumps. Gives the runs that are no longer than
/// `within`, as far as the printed times can show, each with its least "ago".
fn clusters<'a, 'b, 'p>(
    sorted: &'a [&'b Peer<'p>],
    within: Span,
) -> impl Iterator<Item = (Span, &'a [&'b Peer<'p>])> {
    let near = move |a: &Peer<'_>, b: &Peer<'_>| {
        a.ago.zip(b.ago).is_some_and(|(a, b)| b.low <= a.high + within)
    };
    sorted.chunk_by(move |a, b| near(a, b)).filter_map(move |run| {
        let (first, last) = (run.first()?, run.last()?);
        near(first, last).then_some((first.ago?.low, run))
    })
}
