//! A rule that does catch the loop, proved by the same simulation.

use std::collections::{BTreeMap, HashMap};

use crashloop_analysis::{Result, Sampling};
use crashloop_kernel::{Instant, Span};

use super::replay::Replay;
use crate::metrics::{Field, Metric, Subject};
use crate::monitoring::Monitoring;
use crate::promql::rewrite::widen;
use crate::rules::Rule;
use crate::simulate::{Conduct, Firing, Plan, conduct, firings, plans};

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

/// A rule that is worth trying.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub rule: Rule,
    /// What it does, such as "widen the window to 10m".
    pub change: String,
}

/// For each list of candidates, the first that is reliable in the trials of `sampling`. They share
/// those trials, and a rule that is in several lists is tried once.
pub(crate) fn first_reliable(
    lists: Vec<Vec<Candidate>>,
    subject: &Subject,
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Option<Suggestion>>> {
    let mut proofs: HashMap<Key, Option<Firing>> = HashMap::new();
    let keyed = |list: Vec<Candidate>| {
        let keyed =
            list.into_iter().filter_map(|one| Some((key(&one.rule, subject, monitoring)?, one)));
        keyed.collect::<Vec<_>>()
    };
    let lists: Vec<_> = lists.into_iter().map(keyed).collect();
    loop {
        let has_failed = |key: &Key| proofs.get(key).is_some_and(Option::is_none);
        let heads = lists.iter().map(|list| list.iter().find(|(key, _)| !has_failed(key)));
        let untried = heads.clone().flatten().filter(|(key, _)| !proofs.contains_key(key));
        let untried: BTreeMap<&Key, &Rule> = untried.map(|(key, one)| (key, &one.rule)).collect();
        if untried.is_empty() {
            let suggestions = heads.map(|head| {
                let (key, Candidate { rule, change }) = head?.clone();
                Some(Suggestion { rule, change, firing: proofs.get(&key)?.clone()? })
            });
            return Ok(suggestions.collect());
        }
        // Only when every list's head has passed the screening do they all get the full sample.
        let rules: Vec<_> = untried.values().copied().collect();
        let screening = sampling.first(SCREENING.min(sampling.full_size()));
        let screened = firings(&plans(&rules, subject, monitoring), &screening)?;
        let failed =
            untried.keys().zip(screened).filter(|(_, one)| !one.as_ref().is_ok_and(is_reliable));
        let mut found: Vec<_> = failed.map(|(&key, _)| (key.clone(), None)).collect();
        if found.is_empty() {
            let proved = conduct(subject, &rules, monitoring, sampling)?.into_iter().map(|one| {
                let Conduct { firing, caveats } = one.ok()?;
                (is_reliable(&firing) && !caveats.fires_when_healthy()).then_some(firing)
            });
            found.extend(untried.keys().map(|&key| key.clone()).zip(proved));
        }
        proofs.extend(found);
    }
}

/// The expression as it is evaluated, the `for`, the `keep_firing_for` and the interval.
type Key = (String, Span, Span, Option<Span>);

/// A rule that cannot be checked has none.
fn key(rule: &Rule, subject: &Subject, monitoring: &Monitoring) -> Option<Key> {
    let plan = Plan::new(rule, subject, monitoring).ok()?;
    Some((plan.tree.to_string(), rule.hold, rule.keep_firing_for, rule.interval))
}

fn is_reliable(firing: &Firing) -> bool {
    firing.probability - firing.lapse_probability.max(firing.flap_probability) >= RELIABLE
}

/// The rules worth trying for a miss, from the least change to the greatest.
pub(crate) fn candidates(Replay { plan, scraped, rhythm }: &Replay) -> Vec<Candidate> {
    let mut fields = plan.node.selectors().filter_map(|one| one.metric.field());
    let is_about_loops = fields.any(Field::tells_of_failure);
    let Some(culprit) = rhythm.culprit().filter(|_| is_about_loops) else { return Vec::new() };
    let fresh = |name: &str, change: &str, expr: String, hold| {
        let mut rule = Rule::new(name, &expr).ok()?;
        rule.hold = hold;
        rule.interval = plan.rule.interval;
        rule.query_offset = plan.rule.query_offset;
        Some(Candidate { rule, change: change.to_owned() })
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
        widen(&mut tree, window).then(|| Candidate { rule: rule.with_tree(tree), change })
    });
    let kept = windows.clone().filter(|&time| time > rule.keep_firing_for).map(|time| {
        let mut rule = rule.clone();
        rule.keep_firing_for = time;
        Candidate { rule, change: format!("keep it firing for {time}") }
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
