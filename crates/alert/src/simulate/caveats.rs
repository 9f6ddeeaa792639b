//! What to know before trusting a rule's figures.

use std::collections::BTreeSet;

use crashloop_analysis::{Result, Sampling};

use super::firing::Firing;
use super::not_checked::Checked;
use super::plan::{Plan, plans};
use super::trials::firings;
use crate::metrics::Subject;
use crate::monitoring::Monitoring;
use crate::rules::Rule;

/// Good health gets as many trials as the failure, within these bounds.
const HEALTHY_TRIALS: (u32, u32) = (20, 100);
/// A pod is not ready for its first seconds, and now and then a scrape finds it so. A rule that
/// fires in this share of healthy trials does more than catch that.
const HABITUAL: f64 = 0.25;

/// What to know before trusting a rule's figures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Caveats {
    /// The share of trials in which it fires for the same workload in good health.
    pub healthy_probability: f64,
    /// The matchers, such as `namespace="shop"`, that the workload was taken to satisfy.
    pub assumed_scope: Vec<String>,
    /// Those of them that match only if the scrape adds a label.
    pub unknown_labels: Vec<String>,
    /// The matchers that the manifest contradicts, each in a clause that says how.
    pub contradictions: Vec<String>,
    /// Whether it adds up or matches across workloads, so that other pods would count.
    pub mixes_pods: bool,
    /// How many pods were simulated side by side for it.
    pub replicas: u32,
    /// The kind of workload that it was tried on, if it was tried on an example of what it reads.
    pub example: Option<&'static str>,
    /// Whether VictoriaMetrics evaluates it, and it counts changes, which that does in its own way.
    pub is_counted_otherwise: bool,
}

impl Caveats {
    /// Whether it fires for a healthy workload in a quarter of the trials or more.
    pub fn fires_when_healthy(&self) -> bool {
        self.healthy_probability >= HABITUAL
    }

    /// The caveats of each plan, in order. The plans are all for one workload.
    pub(crate) fn of_each(
        plans: &[Checked<Plan>],
        sampling: &Sampling,
    ) -> Result<Vec<Checked<Self>>> {
        let trials = sampling.full_size().clamp(HEALTHY_TRIALS.0, HEALTHY_TRIALS.1);
        let mut sampling = sampling.by_default_at_most(trials.into());
        sampling.trials = None;
        sampling.on_progress(|_, _| {});
        let healthy = plans.iter().flatten().next().map(|plan| plan.subject.healthy());
        let in_health = plans.iter().map(|plan| {
            let plan = plan.as_ref().map_err(Clone::clone)?;
            Plan::new(plan.rule, healthy.as_ref().unwrap_or(plan.subject), plan.monitoring)
        });
        let firings = firings(&in_health.collect::<Vec<_>>(), &sampling)?;
        let caveats = plans.iter().zip(firings).map(|(plan, firing)| {
            Ok(Self::of(plan.as_ref().map_err(Clone::clone)?, firing?.probability))
        });
        Ok(caveats.collect())
    }

    fn of(plan: &Plan, healthy_probability: f64) -> Self {
        let Plan { subject, node, scope, .. } = plan;
        let contradictions: BTreeSet<_> =
            node.selectors().filter_map(|one| one.contradiction(subject)).collect();
        Self {
            healthy_probability,
            assumed_scope: scope.assumed().iter().map(ToString::to_string).collect(),
            unknown_labels: scope.doubted().iter().map(ToString::to_string).collect(),
            contradictions: contradictions.into_iter().collect(),
            mixes_pods: plan.mixes_workloads(),
            replicas: if plan.sight.has_all_pods { subject.replicas() } else { 1 },
            example: subject.is_example.then(|| subject.scenario.workload.kind()),
            is_counted_otherwise: plan.rule.is_metricsql && node.measures_change(),
        }
    }
}

/// How a rule does in one scenario, and in good health.
#[derive(Clone, Debug)]
pub(crate) struct Conduct {
    pub firing: Firing,
    pub caveats: Caveats,
}

/// The conduct of each rule, in order.
pub(crate) fn conduct(
    subject: &Subject,
    rules: &[&Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Checked<Conduct>>> {
    let plans = plans(rules, subject, monitoring);
    let both = firings(&plans, sampling)?.into_iter().zip(Caveats::of_each(&plans, sampling)?);
    Ok(both.map(|(firing, caveats)| Ok(Conduct { firing: firing?, caveats: caveats? })).collect())
}
