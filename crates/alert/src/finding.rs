//! The whole answer for each rule in one scenario.

use crashloop_analysis::{Result, Sampling, Spread};
use crashloop_kernel::{Distribution, Span};

use crate::diagnose::{
    Candidate, Diagnosis, Purpose, Replay, Suggestion, candidates, first_reliable,
};
use crate::metrics::Subject;
use crate::monitoring::{Monitoring, span};
use crate::rules::Rule;
use crate::simulate::{
    Alternative, Caveats, Checked, Conduct, Firing, Outcome, Plan, Readings, conduct, firings,
    plans, sample,
};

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
    /// What to know before trusting the figures.
    pub caveats: Caveats,
    /// Why its verdict is not [`Fires`](crate::Verdict::Fires), in the numbers of a typical trial.
    pub why: Option<String>,
    /// A rule that does catch this loop, if this one should and does not, and one was found.
    pub suggestion: Option<Suggestion>,
    /// What it is meant for, if it is silent because that is not this failure.
    pub meant_for: Option<Purpose>,
    /// For a rule with an `offset`, which finds nothing while a pod is new: how long after the first
    /// failure it fires for a pod that was up before.
    pub first_seconds_if_up_before: Option<Spread>,
    pub(crate) alternatives: Vec<Alternative<Conduct>>,
}

/// Checks each rule against the same trials, and again in each other reading that bears on it.
pub(crate) fn findings(
    readings: &Readings,
    rules: &[&Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
    wants_advice: bool,
) -> Result<Vec<Checked<Finding>>> {
    let sampling = sampling.by_default_at_most(DEFAULT_TRIALS);
    let plans = plans(rules, &readings.likeliest, monitoring);
    let caveats = Caveats::of_each(&plans, &sampling)?;
    let mut tried = Vec::new();
    for ((plan, outcomes), caveats) in plans.iter().zip(sample(&plans, &sampling)?).zip(caveats) {
        tried.push(match (plan.as_ref().map_err(Clone::clone), outcomes, caveats) {
            (Ok(plan), Ok(outcomes), Ok(caveats)) => {
                let firing = Firing::of(&outcomes, monitoring, &sampling)?;
                Ok((plan, Conduct { firing, caveats }, outcomes))
            }
            (Err(reason), ..) | (_, Err(reason), _) | (.., Err(reason)) => Err(reason),
        });
    }
    let own: Vec<_> =
        tried.iter().map(|one| one.as_ref().ok().map(|(plan, own, _)| (*plan, own))).collect();
    let alternatives = readings.alternatives(&own, &sampling, |subject, rules, sampling| {
        conduct(subject, rules, monitoring, sampling)
    })?;

    let mut findings = Vec::new();
    let mut lists = Vec::new();
    for (tried, alternatives) in tried.into_iter().zip(alternatives) {
        let (finding, candidates) = match tried {
            Ok((plan, conduct, outcomes)) => {
                let (finding, candidates) = explained(plan, conduct, &outcomes, &sampling)?;
                (Ok(Finding { alternatives, ..finding }), candidates)
            }
            Err(reason) => (Err(reason), Vec::new()),
        };
        findings.push(finding);
        lists.push(if wants_advice { candidates } else { Vec::new() });
    }
    let trials = findings.iter().flatten().map(|finding| finding.firing.trials).next();
    let same = sampling.clone().with_trials(trials);
    let suggestions = first_reliable(lists, &readings.likeliest, monitoring, &same)?;
    for (finding, suggestion) in findings.iter_mut().zip(suggestions) {
        if let Ok(finding) = finding {
            finding.suggestion = suggestion;
        }
    }
    Ok(findings)
}

/// A finding with no suggestion or alternatives yet, and the rules that might be suggested.
fn explained(
    plan: &Plan,
    Conduct { firing, caveats }: Conduct,
    outcomes: &[Outcome],
    sampling: &Sampling,
) -> Result<(Finding, Vec<Candidate>)> {
    let replay = Replay::of_typical_miss(plan, firing.verdict, outcomes, sampling);
    let Diagnosis { why, meant_for } =
        replay.as_ref().map(|replay| Diagnosis::of(replay, &firing, outcomes)).unwrap_or_default();
    let candidates = replay.filter(|_| meant_for.is_none()).map(|replay| candidates(&replay));
    let first_seconds_if_up_before = match meant_for.is_none() && !caveats.fires_when_healthy() {
        true => if_up_before(plan, &sampling.first(firing.trials.min(SIDE_TRIALS)))?,
        false => None,
    };
    let finding = Finding {
        firing,
        caveats,
        why,
        suggestion: None,
        meant_for,
        first_seconds_if_up_before,
        alternatives: Vec::new(),
    };
    Ok((finding, candidates.unwrap_or_default()))
}

/// Puts the loop off until the rule's offsets find a healthy pod, and times the first firing from
/// there. There is none unless the loop is all that happens, and the rule fires in most trials.
fn if_up_before(plan: &Plan, sampling: &Sampling) -> Result<Option<Spread>> {
    let Plan { rule, subject, monitoring, .. } = *plan;
    let offset = span(plan.node.selectors().map(|selector| selector.offset).max().unwrap_or(0));
    let setup = &subject.scenario;
    let is_plain = setup.broken_at.is_none()
        && setup.fixed_at.is_none()
        && setup.deleted_at.or(setup.node_lost_at).or(setup.kubelet_restarted_at).is_none()
        && setup.workload.job().is_none()
        && !subject.is_update;
    let onset = offset + monitoring.scrape * 2 + Span::from_secs(60);
    let longer = Monitoring { until: monitoring.until + onset, ..*monitoring };
    if offset <= rule.query_offset || !is_plain || !longer.allows(monitoring.scrape) {
        return Ok(None);
    }
    let later = subject.changed(|setup| setup.broken_at = Some(Distribution::Fixed(onset)))?;
    let later = Subject { onset, ..later };
    let firing =
        firings(&[Plan::new(rule, &later, monitoring)], sampling)?.into_iter().flatten().next();
    Ok(firing.filter(|firing| firing.probability > 0.5).and_then(|firing| firing.first_seconds))
}
