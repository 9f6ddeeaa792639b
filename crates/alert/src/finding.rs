//! The whole answer for each rule in one scenario.

use crashloop_analysis::{Sampling, Spread};
use crashloop_kernel::{Distribution, Scenario, Span, Workload};

use crate::diagnose::diagnose;
use crate::diagnose::purpose::Purpose;
use crate::diagnose::rhythm::Rhythm;
use crate::diagnose::suggest::{Adviser, Suggestion};
use crate::error::{AlertError, NotChecked, validate};
use crate::metrics::scrape::Scraped;
use crate::metrics::subject::Subject;
use crate::monitoring::{Monitoring, span};
use crate::rules::rule::Rule;
use crate::simulate::caveats::{Caveats, mixes_workloads};
use crate::simulate::firing::{Firing, Outcome, Verdict};
use crate::simulate::plan::Plan;
use crate::simulate::trials::{firings, sample};

/// Enough to give a share to within about 2%.
const DEFAULT_TRIALS: u64 = 2000;
/// A second figure beside the main one rests on no more trials than this.
const SIDE_TRIALS: u32 = 200;

/// What one rule does in one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// When it fires and clears.
    pub firing: Firing,
    /// Why its verdict is not [`Verdict::Fires`], in the numbers of a typical trial.
    pub why: Option<String>,
    /// A rule that does catch this loop, if this one should and does not, and one was found.
    pub suggestion: Option<Suggestion>,
    /// The matchers, such as `namespace="shop"`, that the workload was taken to satisfy.
    pub assumed_scope: Vec<String>,
    /// Whether it adds up or matches across workloads, so that pods that are not simulated would count.
    pub mixes_pods: bool,
    /// As [`Caveats::fires_when_healthy`].
    pub fires_when_healthy: bool,
    /// What to know before trusting the figures.
    pub caveats: Caveats,
    /// What it is meant for, if it is silent because that is not this loop.
    pub meant_for: Option<Purpose>,
    /// For a rule with an `offset`, which finds nothing while a pod is new: how long after the first
    /// failure it fires for a pod that was up before.
    pub first_seconds_if_up_before: Option<Spread>,
}

/// Checks each rule against the same trials, 2,000 by default, of a workload whose names are not
/// known. The [module's documentation](super) has an example.
///
/// # Errors
/// If an interval does not suit the time watched, or the trials would be too large. A rule that
/// cannot be evaluated is [`NotChecked`], and does not stop the others.
pub fn check(
    scenario: &Scenario,
    rules: &[Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Result<Finding, NotChecked>>, AlertError> {
    Subject::unnamed(scenario).check(rules, monitoring, sampling)
}

impl Subject<'_> {
    /// Like [`check`], for a workload whose manifest is known.
    ///
    /// # Errors
    /// As [`check`].
    pub fn check(
        self,
        rules: &[Rule],
        monitoring: &Monitoring,
        sampling: &Sampling,
    ) -> Result<Vec<Result<Finding, NotChecked>>, AlertError> {
        validate(monitoring)?;
        let sampling = sampling.by_default_at_most(DEFAULT_TRIALS);
        let plans: Vec<_> = rules.iter().map(|rule| Plan::new(rule, self, monitoring)).collect();
        let caveats = Caveats::of_each(self, &plans, monitoring, &sampling)?;
        let outcomes = sample(self, &plans, monitoring, &sampling)?;

        let mut adviser = Adviser::new(self, monitoring, &sampling);
        let mut find = |plan: &Plan, outcomes: &[Outcome], caveats: Caveats| {
            let firing = Firing::of(outcomes, monitoring, &sampling)?;
            let (mut why, mut suggestion, mut meant_for) = (None, None, None);
            if let Some(trial) = typical_failure(firing.verdict, outcomes) {
                let (mut rhythm, timing) =
                    (Rhythm::new(self.scenario), sampling.timing(trial as u64));
                let scraped =
                    Scraped::observed(self, plan.replicas, monitoring, timing, |tracker, event| {
                        rhythm.observe(tracker, event);
                    });
                if firing.verdict == Verdict::Silent {
                    meant_for = Purpose::of(&plan.node, &scraped, &rhythm);
                }
                why = diagnose(plan, (&firing, outcomes), meant_for, &scraped, &rhythm);
                if meant_for.is_none() {
                    suggestion = adviser.suggest(plan, &firing, &scraped, &rhythm)?;
                }
            }
            let side = sampling.first(firing.trials.min(SIDE_TRIALS));
            let is_relevant = meant_for.is_none() && !caveats.fires_when_healthy();
            Ok::<_, AlertError>(Finding {
                firing,
                why,
                suggestion,
                assumed_scope: plan.scope.assumed(),
                mixes_pods: mixes_workloads(plan),
                fires_when_healthy: caveats.fires_when_healthy(),
                caveats,
                meant_for,
                first_seconds_if_up_before: is_relevant
                    .then(|| if_up_before(self, plan, monitoring, &side))
                    .flatten(),
            })
        };
        let findings = plans.iter().zip(outcomes).zip(caveats).map(|all| match all {
            ((Ok(plan), Ok(outcomes)), Ok(caveats)) => find(plan, &outcomes, caveats).map(Ok),
            ((Err(reason), _), _) => Ok(Err(reason.clone())),
            ((_, Err(reason)), _) | (_, Err(reason)) => Ok(Err(reason)),
        });
        findings.collect()
    }
}

/// The middle one of the trials that earned a rule this verdict, unless nothing is wrong with it.
fn typical_failure(verdict: Verdict, outcomes: &[Outcome]) -> Option<usize> {
    let shows = |outcome: &Outcome| match verdict {
        Verdict::Silent | Verdict::Sometimes => outcome.firings == 0,
        Verdict::Flaps => outcome.firings > 1,
        Verdict::Lapses => outcome.lapses,
        Verdict::Fires => false,
    };
    let mut trials: Vec<usize> = (0..outcomes.len()).filter(|&n| shows(&outcomes[n])).collect();
    trials.sort_by_key(|&n| (outcomes[n].firings, outcomes[n].longest_hold));
    trials.get(trials.len() / 2).copied()
}

/// Puts the loop off until the rule's offsets find a healthy pod, and times the first firing from
/// there. There is none unless the loop is all that happens, and the rule fires in most trials.
fn if_up_before(
    subject: Subject,
    plan: &Plan,
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Option<Spread> {
    let offset = span(plan.node.selectors().map(|selector| selector.offset).max()?);
    let mut setup = subject.scenario.to_setup();
    let is_plain = setup.broken_at.is_none()
        && setup.fixed_at.is_none()
        && setup.deleted_at.or(setup.node_lost_at).or(setup.kubelet_restarted_at).is_none()
        && setup.workload.job().is_none();
    if offset <= plan.rule.query_offset || !is_plain {
        return None;
    }
    let head_start = offset + monitoring.scrape * 2 + Span::from_secs(60);
    setup.broken_at = Some(Distribution::Fixed(head_start));
    let scenario = setup.validate().ok()?;
    let longer = Monitoring { until: monitoring.until + head_start, ..*monitoring };
    validate(&longer).ok()?;
    let subject = subject.with(&scenario);
    let plans = [Plan::new(plan.rule, subject, &longer)];
    let firing = firings(subject, &plans, &longer, sampling).ok()?.pop()?.ok()?;
    (firing.probability > 0.5).then(|| firing.first_seconds_after(head_start, sampling))?
}
