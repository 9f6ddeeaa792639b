//! An explainer for each kubelet version that the pods run on.

use std::collections::btree_map::{BTreeMap, Entry};

use crate::infer::{Explainer, Options};
use crate::paste::{Contents, Pod};
use crashloop_analysis::Sampling;
use crashloop_kernel::{Curve, KubeletConfig, Version};

use crashloop_analysis::Cluster;
use crashloop_analysis::{Error, Result};

pub(crate) struct Explainers<'p> {
    /// For a pod whose node is not known.
    pub any: Explainer,
    by_version: BTreeMap<Version, Explainer>,
    paste: &'p Contents,
    kubelet: KubeletConfig,
}

/// One for the cluster as it was given, on this version or else on any.
pub(crate) fn one(
    cluster: &Cluster,
    version: Option<Version>,
    sampling: &Sampling,
) -> Result<Explainer> {
    let mut options = Options::default();
    options.version = cluster.given_version.or(version);
    options.kubelet = cluster.given_kubelet.clone();
    options.seed = sampling.seed;
    options.trials = sampling.trials.unwrap_or(options.trials);
    Explainer::new(&options).map_err(|error| Error::input("the kubelet's flags", error))
}

impl<'p> Explainers<'p> {
    pub(crate) fn new(cluster: &Cluster, paste: &'p Contents, sampling: &Sampling) -> Result<Self> {
        let mut by_version = BTreeMap::new();
        for &version in paste.kubelets.values().filter(|_| cluster.given_version.is_none()) {
            if let Entry::Vacant(place) = by_version.entry(version) {
                place.insert(one(cluster, Some(version), sampling)?);
            }
        }
        let any = match by_version.len() {
            1 => by_version.pop_first().map(|(_, only)| only),
            _ => None,
        };
        let any = any.map_or_else(|| one(cluster, None, sampling), Ok)?;
        Ok(Self { any, by_version, paste, kubelet: cluster.kubelet() })
    }

    pub(crate) fn of(&self, pod: &Pod) -> &Explainer {
        let version = pod.node.as_ref().and_then(|node| self.paste.kubelets.get(node));
        version.and_then(|version| self.by_version.get(version)).unwrap_or(&self.any)
    }

    /// What was taken for granted about the cluster.
    pub(crate) fn assumed(&self) -> String {
        let of_nodes: Vec<Version> = self.by_version.keys().copied().collect();
        let versions = if of_nodes.is_empty() { self.any.versions() } else { &of_nodes };
        let mut curves: Vec<Curve> =
            versions.iter().filter_map(|&v| self.kubelet.curve(v).ok()).collect();
        curves.dedup();
        let waits =
            curves.into_iter().map(crashloop_analysis::waits).collect::<Vec<_>>().join(" or ");
        let names = || versions.iter().map(Version::to_string).collect::<Vec<_>>().join(" or ");
        match versions {
            [version] => format!("Kubernetes {version}, {waits}"),
            _ if !of_nodes.is_empty() => format!("each node's own version ({}), {waits}", names()),
            _ => format!("any kubelet version (--kubernetes narrows the ranges), {waits}"),
        }
    }
}
