//! What was taken for granted.

use std::collections::BTreeSet;

use crashloop_analysis::output::words::some_of;
use crashloop_analysis::{Case, Remarks};
use crashloop_kernel::Workload;

use crate::monitoring::Monitoring;
use crate::rules::Rule;
use crate::simulate::Caveats;

/// How the workload is watched, as a clause of what was assumed.
pub(crate) fn watching(rules: &[Rule], monitoring: &Monitoring) -> String {
    let Monitoring { prometheus, scrape, evaluate, group_wait, .. } = *monitoring;
    let mut intervals = rules.iter().map(|rule| rule.interval.unwrap_or(evaluate));
    let shared = intervals.next().filter(|&first| intervals.all(|every| every == first));
    let pace = match shared {
        Some(every) if every == scrape => format!("scrapes and evaluates every {scrape}"),
        Some(every) => format!("scrapes every {scrape} and evaluates every {every}"),
        None => format!("scrapes every {scrape} and evaluates at each group's interval"),
    };
    let wait = group_wait.map(|wait| format!("; Alertmanager waits {wait}")).unwrap_or_default();
    format!("Prometheus {prometheus} {pace}{wait}")
}

/// What was assumed of the case, with what the rules that look at the whole workload were shown.
pub(super) fn assumed<'c>(case: &Case, all: impl Iterator<Item = &'c Caveats> + Clone) -> String {
    let schedule = match &case.scenario().workload {
        Workload::CronJob(spec) => Some(format!(
            "; a new CronJob with the schedule {} and concurrencyPolicy {}, first due at once",
            spec.schedule.text(),
            spec.concurrency
        )),
        _ => None,
    };
    let kinds: BTreeSet<_> = all.clone().filter_map(|caveats| caveats.example).collect();
    let examples = kinds.first().map(|kind| match kinds.len() {
        1 => format!("; a rule about {kind}s gets a {kind}"),
        _ => "; a rule about a controller gets a workload of that kind".to_owned(),
    });
    let most = all.map(|caveats| caveats.replicas).max().filter(|&most| most > 1);
    let replicas = most.map(|most| format!("; all {most} pods fail, each at its own pace"));
    [Some(case.assumed().to_owned()), schedule, examples, replicas].into_iter().flatten().collect()
}

/// The matchers that say which pods a rule is for, without those that nearly all pods satisfy.
pub(super) fn scope(caveats: &Caveats) -> impl Iterator<Item = &String> {
    caveats.assumed_scope.iter().filter(|matcher| {
        !matcher.ends_with("=\"kube-state-metrics\"")
            && !matcher.ends_with("=~\".*\"")
            && !caveats.unknown_labels.contains(matcher)
    })
}

pub(super) fn assumed_scope<'c>(all: impl Iterator<Item = &'c Caveats>) -> Option<String> {
    let matchers: BTreeSet<_> = all.flat_map(scope).cloned().collect();
    let is_any = !matchers.is_empty();
    is_any.then(|| format!("This assumes that the pod matches {}.", some_of(matchers.into_iter())))
}

/// A warning if some rules count in VictoriaMetrics' way, which is not simulated.
pub(super) fn counted_otherwise<'c>(all: impl Iterator<Item = (&'c str, &'c Caveats)>) -> Remarks {
    let names = all.filter(|(_, caveats)| caveats.is_counted_otherwise);
    let names: Vec<_> = names.map(|(name, _)| name.to_owned()).collect();
    let mut remarks = Remarks::default();
    if !names.is_empty() {
        remarks.warn(format!(
            "VictoriaMetrics works out increases and rates in its own way. For {}, this answer is \
             what Prometheus would do, and a count that is near its threshold may differ.",
            some_of(names.into_iter())
        ));
    }
    remarks
}
