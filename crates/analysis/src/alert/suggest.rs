//! A rule that does catch the loop, proved by the same simulation.

use std::collections::HashMap;

use crashloop_kernel::{Instant, Role, Scenario, Span};

use super::firing::sample;
use super::metrics::{Field, Metric};
use super::plan::Plan;
use super::promql::scope::widen;
use super::rhythm::Rhythm;
use super::scrape::Scraped;
use super::{AlertError, Firing, Monitoring, Rule};
use crate::Sampling;

/// The windows that are tried, in minutes.
const WINDOWS: [u64; 9] = [5, 10, 15, 20, 30, 45, 60, 120, 360];
/// A rule that misses a shorter spell of failures is doing its job.
const SHORTEST_OUTAGE: Span = Span::from_secs(15 * 60);
/// With `for` this much longer than its window, a rule needs a second restart to fire.
const MARGIN: Span = Span::from_secs(5 * 60);
/// A suggestion must fire, and stay firing, in at least this share of trials.
const RELIABLE: f64 = 0.99;
/// Most candidates fail within this many trials, which spares them the rest.
const SCREENING: u32 = 24;

/// A rule that fires, and stays firing while the pod fails, in at least 99% of trials.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The rule, which keeps the name and the scope of the one that it replaces.
    pub rule: Rule,
    /// What it does, such as "widen the window to 10m".
    pub change: String,
    /// How it does in the same trials.
    pub firing: Firing,
}

pub(super) struct Adviser<'a> {
    scenario: &'a Scenario,
    monitoring: &'a Monitoring,
    sampling: &'a Sampling,
    /// Several rules of one file often get the same advice.
    tried: HashMap<(String, Span, Span, Option<Span>), Option<Firing>>,
}

impl<'a> Adviser<'a> {
    pub(super) fn new(
        scenario: &'a Scenario,
        monitoring: &'a Monitoring,
        sampling: &'a Sampling,
    ) -> Self {
        Self { scenario, monitoring, sampling, tried: HashMap::new() }
    }

    /// The least change to a rule that makes it work, given a trial in which it does not.
    pub(super) fn suggest(
        &mut self,
        plan: &Plan,
        firing: &Firing,
        scraped: &Scraped,
        rhythm: &Rhythm,
    ) -> Result<Option<Suggestion>, AlertError> {
        if scraped.failing_until < Instant::at(SHORTEST_OUTAGE) {
            return Ok(None);
        }
        let Some(culprit) = rhythm.culprit() else { return Ok(None) };
        // A window shorter than the longest gap must empty; one far longer is slow to clear.
        let gap = rhythm.longest_gap().unwrap_or_default();
        let windows = WINDOWS.map(|minutes| Span::from_secs(60 * minutes));
        let windows = windows.into_iter().filter(move |&window| window > gap).take(3);

        let rule = plan.rule;
        let wider = windows.clone().filter_map(|window| {
            let mut tree = rule.tree()?.clone();
            let change = format!("widen the window to {window}");
            widen(&mut tree, window).then(|| (rule.with_tree(tree), change))
        });
        let kept = windows.clone().filter(|&time| time > rule.keep_firing_for).map(|time| {
            let mut rule = rule.clone();
            rule.keep_firing_for = time;
            (rule, format!("keep it firing for {time}"))
        });
        let counting = windows.filter_map(|window| {
            let restarts = selector(plan, culprit.role, Field::Restarts);
            let rule =
                replacement(rule, &format!("increase({restarts}[{window}]) > 0"), window + MARGIN);
            Some((rule?, "alert on restarts that keep coming".to_owned()))
        });
        let waiting = format!("{} == 1", selector(plan, culprit.role, Field::Waiting));
        let waiting = replacement(rule, &waiting, SHORTEST_OUTAGE)
            .map(|rule| (rule, "alert on a container that keeps waiting".to_owned()));

        for (rule, change) in wider.chain(kept).chain(counting).chain(waiting) {
            if let Some(firing) = self.prove(&rule, firing.trials)? {
                return Ok(Some(Suggestion { rule, change, firing }));
            }
        }
        Ok(None)
    }

    /// How a rule does, if it is reliable.
    fn prove(&mut self, rule: &Rule, trials: u32) -> Result<Option<Firing>, AlertError> {
        let plans = [Plan::new(rule, self.scenario, self.monitoring)];
        let [Ok(plan)] = &plans else { return Ok(None) };
        let key = (plan.tree.to_string(), rule.hold, rule.keep_firing_for, rule.interval);
        if let Some(known) = self.tried.get(&key) {
            return Ok(known.clone());
        }
        let mut proof = None;
        for trials in [SCREENING.min(trials), trials] {
            let sampling = self.sampling.first(trials);
            let outcomes = sample(self.scenario, &plans, self.monitoring, &sampling)?.pop();
            let firing = outcomes.and_then(Result::ok).map(|all| Firing::of(&all, &sampling));
            proof = firing.transpose()?.filter(|firing| {
                let faults = firing.lapse_probability.max(firing.flap_probability);
                firing.probability - faults >= RELIABLE
            });
            if proof.is_none() {
                break;
            }
        }
        self.tried.insert(key, proof.clone());
        Ok(proof)
    }
}

/// A container metric, for the same pods as the rule that is being replaced.
fn selector(plan: &Plan, role: Role, field: Field) -> String {
    match (Metric::of(role, field), plan.scope.texts().join(", ")) {
        (metric, matchers) if matchers.is_empty() => metric.to_string(),
        (metric, matchers) => format!("{metric}{{{matchers}}}"),
    }
}

fn replacement(rule: &Rule, expr: &str, hold: Span) -> Option<Rule> {
    let mut new = Rule::new(rule.name.clone(), expr).ok()?;
    (new.hold, new.interval, new.query_offset) = (hold, rule.interval, rule.query_offset);
    new.labels.clone_from(&rule.labels);
    Some(new)
}
