//! Which kinds of workload a rule is about.

use crate::metrics::{Controller, Metric};
use crate::promql::metric_name;
use crate::promql::rewrite::each_selector;
use crate::rules::Rule;

/// The controllers whose workloads a rule can fire for, and whether it reads their own metrics.
pub(crate) struct Controllers {
    pub possible: Vec<Controller>,
    pub are_read: bool,
}

pub(crate) fn controllers(rule: &Rule) -> Controllers {
    let mut read = Vec::new();
    // The owners that some matcher on a pod's owner accepts, if there is such a matcher.
    let mut owners: Option<Vec<Controller>> = None;
    let mut tree = rule.tree().ok().cloned();
    tree.iter_mut().for_each(|tree| {
        each_selector(tree, |selector, place| {
            let Some(metric) = metric_name(selector).and_then(Metric::named) else { return };
            let matchers = &selector.matchers.matchers;
            let owner = matchers.iter().find(|matcher| {
                ["owner_kind", "created_by_kind"].contains(&&*matcher.name) && !place.excludes
            });
            match (metric.kind(), owner) {
                (None, Some(owner)) => owners.get_or_insert_default().extend(
                    Controller::ALL.into_iter().filter(|one| owner.is_match(one.pod_owner())),
                ),
                (None, None) => {}
                (Some("Job"), _) if matchers.iter().any(|m| names_an_owner(metric, m)) => {
                    read.push("CronJob");
                }
                (Some(kind), _) => read.push(kind),
            }
        });
    });
    // A CronJob has Jobs, and a rule that reads both is about the CronJob's.
    let is_read = |controller: &Controller| {
        let is_own = read.contains(&controller.kind()) || read.contains(&controller.pod_owner());
        is_own && !(*controller == Controller::Job && read.contains(&"CronJob"))
    };
    let mut possible = Controller::ALL.to_vec();
    match owners.filter(|owners| !owners.is_empty()) {
        _ if !read.is_empty() => possible.retain(is_read),
        Some(owners) => possible.retain(|controller| owners.contains(controller)),
        None => {}
    }
    Controllers { possible, are_read: !read.is_empty() }
}

fn names_an_owner(metric: Metric, matcher: &promql_parser::label::Matcher) -> bool {
    matcher.name.starts_with("owner_") && metric.has(&matcher.name) && !matcher.is_match("")
}
