//! The whole answer for each rule in one scenario.

use crashloop_kernel::{Distribution, Scenario, Timing};

use super::diagnose::diagnose;
use super::firing::{Outcome, sample};
use super::plan::Plan;
use super::rhythm::Rhythm;
use super::scrape::Scraped;
use super::states::State;
use super::suggest::Adviser;
use super::{AlertError, Firing, Monitoring, NotChecked, Rule, Suggestion, Verdict};
use crate::Sampling;

/// Enough to give a share to within about 2%.
const DEFAULT_TRIALS: u64 = 2000;

/// What one rule does in one scenario.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// When it fires and clears.
    pub firing: Firing,
    /// Why its verdict is not [`Verdict::Fires`], in the numbers of a typical trial.
    pub why: Option<String>,
    /// A rule that does catch this loop, if this one does not and one was found.
    pub suggestion: Option<Suggestion>,
    /// The matchers, such as `namespace="shop"`, that the pod was taken to satisfy.
    pub assumed_scope: Vec<String>,
    /// Whether it adds up or matches across pods, so that pods that are not simulated would count.
    pub mixes_pods: bool,
    /// Whether it would be firing when watching ends even if the pod had never failed.
    pub fires_when_healthy: bool,
}

/// Checks each rule against the same trials, 2,000 by default. The [module's
/// documentation](super) has an example.
///
/// # Errors
/// If an interval does not suit the time watched, or one trial would be too large. A rule that
/// cannot be evaluated is [`NotChecked`], and does not stop the others.
pub fn check(
    scenario: &Scenario,
    rules: &[Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Result<Finding, NotChecked>>, AlertError> {
    monitoring.validate()?;
    let sampling = sampling.by_default_at_most(DEFAULT_TRIALS);
    let plans: Vec<_> = rules.iter().map(|rule| Plan::new(rule, scenario, monitoring)).collect();
    let outcomes = sample(scenario, &plans, monitoring, &sampling)?;

    let mut healthy = scenario.to_setup();
    (healthy.fixed_at, healthy.node_lost_at) = (Some(Distribution::ZERO), None);
    let healthy = healthy.validate()?;
    let healthy = Scraped::new(&healthy, monitoring, Timing::Nominal, |_| {});

    let mut adviser = Adviser::new(scenario, monitoring, &sampling);
    let mut find = |plan: &Plan, outcomes: &[Outcome]| -> Result<Finding, AlertError> {
        let firing = Firing::of(outcomes, &sampling)?;
        let (mut why, mut suggestion) = (None, None);
        if let Some(trial) = typical_failure(firing.verdict, outcomes) {
            let mut rhythm = Rhythm::new(scenario);
            let timing = sampling.timing(trial as u64);
            let scraped = Scraped::new(scenario, monitoring, timing, |event| rhythm.observe(event));
            why = diagnose(plan, &firing, outcomes, &scraped, &rhythm);
            suggestion = adviser.suggest(plan, &firing, &scraped, &rhythm)?;
        }
        let when_healthy = plan.run(&healthy, plan.ticks(&healthy));
        Ok(Finding {
            firing,
            why,
            suggestion,
            assumed_scope: plan.scope.texts(),
            mixes_pods: plan.node.mixes_pods(),
            fires_when_healthy: when_healthy
                .is_ok_and(|run| run.states.last() == Some(&State::Firing)),
        })
    };
    let findings = plans.iter().zip(outcomes).map(|pair| match pair {
        (Ok(plan), Ok(outcomes)) => find(plan, &outcomes).map(Ok),
        (Err(reason), _) => Ok(Err(reason.clone())),
        (_, Err(reason)) => Ok(Err(reason)),
    });
    findings.collect()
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
