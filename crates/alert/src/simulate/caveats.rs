//! What to know before trusting a rule's figures.

use crashloop_analysis::Sampling;

use crate::error::{AlertError, NotChecked};
use crate::metrics::subject::Subject;
use crate::monitoring::Monitoring;
use crate::simulate::plan::{POD_LABELS, Plan};
use crate::simulate::trials::firings;

const HEALTHY_TRIALS: u64 = 100;
/// A pod is not ready for its first seconds, and now and then a scrape finds it so. A rule that
/// fires in this share of healthy trials does more than catch that.
const HABITUAL: f64 = 0.25;
/// The labels that tell one workload from another.
const WORKLOAD_LABELS: [&str; 6] =
    ["deployment", "replicaset", "statefulset", "daemonset", "job_name", "owner_name"];

/// What to know before trusting a rule's figures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Caveats {
    /// The share of trials in which it fires for the same workload in good health.
    pub healthy_probability: f64,
    /// The matchers that match only if the scrape adds a label, since the metric lacks it.
    pub unknown_labels: Vec<String>,
    /// The matchers that the manifest contradicts, each in a clause that says how.
    pub contradictions: Vec<String>,
    /// The metrics that kube-state-metrics gives only with an allowlist, such as `kube_pod_labels`.
    pub allowlisted: Vec<String>,
    /// How many pods were simulated side by side for it.
    pub replicas: u32,
    /// Whether it reads the status of the pods' controller, which is taken to be new.
    pub reads_controller: bool,
}

impl Caveats {
    /// Whether it fires for a healthy workload in a quarter of the trials or more.
    pub fn fires_when_healthy(&self) -> bool {
        self.healthy_probability >= HABITUAL
    }

    /// The caveats of each plan, in order.
    pub(crate) fn of_each(
        subject: Subject,
        plans: &[Result<Plan, NotChecked>],
        monitoring: &Monitoring,
        sampling: &Sampling,
    ) -> Result<Vec<Result<Self, NotChecked>>, AlertError> {
        let mut sampling = sampling.by_default_at_most(HEALTHY_TRIALS);
        sampling.trials = None;
        sampling.on_progress(|_, _| {});
        let healthy = subject.scenario.healthy();
        let firings = firings(subject.with(&healthy), plans, monitoring, &sampling)?;
        let caveats = plans.iter().zip(firings).map(|(plan, firing)| {
            let plan = plan.as_ref().map_err(Clone::clone)?;
            let selectors = || plan.node.selectors();
            let allowlisted = selectors().filter(|one| one.metric.allowlist().is_some());
            Ok(Self {
                healthy_probability: firing?.probability,
                unknown_labels: plan.scope.doubted(),
                contradictions: distinct(selectors().filter_map(|one| one.contradiction(subject))),
                allowlisted: distinct(allowlisted.map(|one| one.metric.to_string())),
                replicas: plan.replicas,
                reads_controller: selectors().any(|one| one.metric.object_name(subject).is_some()),
            })
        });
        Ok(caveats.collect())
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Whether the pods of other workloads would count towards its value.
pub(crate) fn mixes_workloads(plan: &Plan) -> bool {
    plan.node.mixes(&[&POD_LABELS[..], &WORKLOAD_LABELS].concat())
}
