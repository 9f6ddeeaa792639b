//! All that was found in a paste.

use std::collections::BTreeMap;

use crashloop_kernel::Version;
use crashloop_kube::Warning;

use super::{JobDetail, Pod};

/// All that was found in a paste.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contents {
    /// The pods, in the order in which they first appear.
    pub pods: Vec<Pod>,
    /// What looks like a pod, but cannot be read safely.
    pub(crate) unreadable: Vec<Unreadable>,
    /// What was read, but may mislead.
    pub(crate) warnings: Vec<Warning>,
    /// The Jobs that are described or dumped.
    pub(crate) jobs: Vec<JobDetail>,
    /// The kubelet's version on each node that is dumped.
    pub(crate) kubelets: BTreeMap<String, Version>,
    /// The line at which reading stopped, if there are more than [`MOST_ROWS`](super::MOST_ROWS).
    pub(crate) stopped_at: Option<usize>,
}

/// A line that looks like a pod, but cannot be read safely.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Unreadable {
    /// Its number, counted from 1.
    pub line: usize,
    /// Its words, cut short if they are many. They may hold control characters.
    pub text: String,
    /// What is wrong with it.
    pub reason: String,
}
