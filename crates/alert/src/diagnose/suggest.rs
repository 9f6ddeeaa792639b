//! A rule that does catch the loop, proved by the same simulation.

use std::collections::HashMap;

use crashloop_analysis::{Result, Sampling};
use crashloop_kernel::{Instant, Span};

use super::replay::Replay;
use crate::metrics::{Field, Metric, Subject};
use crate::monitoring::Monitoring;
use crate::promql::rewrite::widen;
use crate::rules::Rule;
use crate::simulate::{Caveats, Firing, Plan, firings};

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

/// A rule that fires, and stays firing while the pod fails, in at least 99% of trials, and
/// that leaves a healthy workload alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suggestion {
    /// The rule: the same one changed, or under a name of its own a new one for the same pods.
    pub rule: Rule,
    /// What it does, such as "widen the window to 10m".
    pub change: String,
    /// How it does in the same trials.
    pub firing: Firing,
}

pub(crate) struct Adviser<'a> {
    subject: &'a Subject,
    monitoring: &'a Monitoring,
    sampling: &'a Sampling,
    /// Several rules of one file often get the same advice.
    tried: HashMap<(String, Span, Span, Option<Span>), Option<Firing>>,
}

impl<'a> Adviser<'a> {
    pub(crate) fn new(
        subject: &'a Subject,
        monitoring: &'a Monitoring,
        sampling: &'a Sampling,
    ) -> Self {
        Self { subject, monitoring, sampling, tried: HashMap::new() }
    }

    /// The least change to a rule that makes it work, given a trial in which it does not.
    pub(crate) fn suggest(&mut self, replay: &Replay, trials: u32) -> Result<Option<Suggestion>> {
        for (rule, change) in candidates(replay) {
            if let Some(firing) = self.prove(&rule, trials)? {
                return Ok(Some(Suggestion { rule, change, firing }));
            }
        }
        Ok(None)
    }

    /// How a rule does, if it is reliable.
    pub(crate) fn prove(&mut self, rule: &Rule, trials: u32) -> Result<Option<Firing>> {
        let plans = [Plan::new(rule, self.subject, self.monitoring)];
        let [Ok(plan)] = &plans else { return Ok(None) };
        let key = (plan.tree.to_string(), rule.hold, rule.keep_firing_for, rule.interval);
        if let Some(known) = self.tried.get(&key) {
            return Ok(known.clone());
        }
        let mut proof = None;
        for trials in [SCREENING.min(trials), trials] {
            let sampling = self.sampling.first(trials);
            let firing = firings(&plans, &sampling)?.pop();
            proof = firing.and_then(Result::ok).filter(|firing| {
                let faults = firing.lapse_probability.max(firing.flap_probability);
                firing.probability - faults >= RELIABLE
            });
            if proof.is_none() {
                break;
            }
        }
        if proof.is_some() {
            let caveats = Caveats::of_each(&plans, self.sampling)?;
            proof = proof.filter(|_| caveats.iter().flatten().any(|one| !one.fires_when_healthy()));
        }
        self.tried.insert(key, proof.clone());
        Ok(proof)
    }
}

/// The rules worth trying, with what each does, from the least change to the greatest.
fn candidates(Replay { plan, scraped, rhythm }: &Replay) -> Vec<(Rule, String)> {
    let mut fields = plan.node.selectors().filter_map(|one| one.metric.field());
    let is_about_loops = fields.any(Field::tells_of_failure);
    let Some(culprit) = rhythm.culprit().filter(|_| is_about_loops) else { return Vec::new() };
    let fresh = |name: &str, change: &str, expr: String, hold| {
        let mut rule = Rule::new(name, &expr).ok()?;
        rule.hold = hold;
        rule.interval = plan.rule.interval;
        rule.query_offset = plan.rule.query_offset;
        Some((rule, change.to_owned()))
    };
    let flagged = |name, change, metric, matcher| {
        fresh(name, change, format!("{} == 1", selector(plan, metric, Some(matcher))), Span::ZERO)
    };
    let failed_job =
        Metric::named("kube_job_failed").filter(|_| scraped.last_status().0.failure.is_some());
    let failed_job = failed_job.and_then(|metric| {
        flagged("JobFailed", "alert on the failed Job", metric, "condition=\"true\"")
    });
    if !culprit.restarts_after(culprit.exit, scraped.subject.scenario.restart_policy)
        && culprit.obstruction.is_none()
    {
        let failed =
            flagged("PodFailed", "alert on the failed pod", Metric::PHASE, "phase=\"Failed\"");
        return failed_job.into_iter().chain(failed).collect();
    }
    if failed_job.is_some() || scraped.failing_until() < Instant::at(SHORTEST_OUTAGE) {
        return Vec::from_iter(failed_job);
    }

    // A window shorter than the longest gap must empty; one far longer is slow to clear.
    let gap = rhythm.longest_gap().or(rhythm.longest_run()).unwrap_or_default();
    let windows = WINDOWS.map(|minutes| Span::from_secs(60 * minutes));
    let windows = windows.into_iter().filter(move |&window| window > gap).take(3);
    let rule = plan.rule;
    let wider = windows.clone().filter_map(|window| {
        let mut tree = rule.tree().ok()?.clone();
        let change = format!("widen the window to {window}");
        widen(&mut tree, window).then(|| (rule.with_tree(tree), change))
    });
    let kept = windows.clone().filter(|&time| time > rule.keep_firing_for).map(|time| {
        let mut rule = rule.clone();
        rule.keep_firing_for = time;
        (rule, format!("keep it firing for {time}"))
    });

    let of_culprit = |field| selector(plan, Metric::of(culprit.role, field), None);
    let restarted = |window| format!("increase({}[{window}]) > 0", of_culprit(Field::Restarts));
    let repeated = windows.clone().filter_map(|window| {
        let change = "alert on restarts that keep coming";
        fresh("PodKeepsRestarting", change, restarted(window), window + MARGIN)
    });
    let waiting = format!("{} == 1", of_culprit(Field::Waiting));
    let waiting = fresh("PodKeepsWaiting", "alert on a long wait", waiting, SHORTEST_OUTAGE);
    let single = windows.filter_map(|window| {
        fresh("PodRestarted", "alert on any restart", restarted(window), Span::ZERO)
    });
    wider.chain(kept).chain(repeated).chain(waiting).chain(single).collect()
}

/// A metric, for the same pods as the rule that is being replaced.
fn selector(plan: &Plan, metric: Metric, own_matcher: Option<&str>) -> String {
    let mut matchers = plan.scope.for_metric(metric);
    matchers.extend(own_matcher.map(str::to_owned));
    match matchers.join(", ") {
        none if none.is_empty() => metric.to_string(),
        matchers => format!("{metric}{{{matchers}}}"),
    }
}
