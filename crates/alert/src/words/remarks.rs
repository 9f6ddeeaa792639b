//! What was taken for granted about which workloads the rules reach.

use std::collections::BTreeSet;

use crashloop_analysis::Remarks;
use crashloop_analysis::output::words::{percent, some_of};
use crashloop_kernel::Workload;

use crate::note::AlertNote;
use crate::simulate::Caveats;
use crate::watched::Watched;

/// Nearly every installation has this name, so saying that it is assumed would only be noise.
const USUAL_JOB: &str = "job=\"kube-state-metrics\"";

/// What a single check and a sweep both know of a rule that was checked.
pub(crate) struct Reach<'r> {
    pub name: &'r str,
    pub assumed_scope: &'r [String],
    pub mixes_pods: bool,
    pub caveats: &'r Caveats,
}

pub(crate) fn remarks(rules: &[Reach], watched: &Watched) -> Remarks {
    let mut remarks = Remarks::default();
    let gathered = |of: &dyn for<'r> Fn(&Reach<'r>) -> &'r [String]| {
        Vec::from_iter(rules.iter().flat_map(of).cloned().collect::<BTreeSet<_>>())
    };
    let named = |holds: &dyn Fn(&Reach) -> bool| -> Vec<String> {
        rules.iter().filter(|rule| holds(rule)).map(|rule| rule.name.to_owned()).collect()
    };

    for rule in rules.iter().filter(|rule| rule.caveats.fires_when_healthy()) {
        remarks.warn(fires_when_healthy(rule));
    }
    let unknown = gathered(&|rule| &rule.caveats.unknown_labels);
    if !unknown.is_empty() {
        let names = some_of(named(&|rule| !rule.caveats.unknown_labels.is_empty()).into_iter());
        remarks.warn(format!(
            "{} in {names} matches only if your scrape adds that label, because kube-state-metrics \
             does not. This answer assumes that it does; --strict-labels assumes that it does not.",
            some_of(unknown.iter().cloned())
        ));
    }

    let mut matchers = gathered(&|rule| rule.assumed_scope);
    matchers.retain(|one| one != USUAL_JOB && !one.ends_with("=~\".*\"") && !unknown.contains(one));
    let (metrics, mixing) =
        (gathered(&|rule| &rule.caveats.allowlisted), named(&|rule| rule.mixes_pods));
    let notes = [
        (!matchers.is_empty()).then_some(AlertNote::AssumedScope { matchers }),
        (!metrics.is_empty()).then_some(AlertNote::NeedsAllowlist { metrics }),
        (!mixing.is_empty()).then_some(AlertNote::OtherPodsCount { rules: mixing }),
    ];
    notes
        .into_iter()
        .flatten()
        .chain(workload_notes(rules, watched))
        .for_each(|note| remarks.note(note));
    remarks
}

fn fires_when_healthy(&Reach { name, caveats, mixes_pods, .. }: &Reach) -> String {
    let cause = match caveats.contradictions.first() {
        Some(contradiction) => format!("It may be for another workload: {contradiction}."),
        None if mixes_pods => "It may count on other pods, which are not simulated.".to_owned(),
        None => {
            "An alert fires for every series that its expression returns, even one whose value \
                 is 0."
                .to_owned()
        }
    };
    let share = percent(caveats.healthy_probability);
    format!("{name} fires for a healthy pod too, in {share} of trials. {cause}")
}

/// What the rules that look at the whole workload were shown.
fn workload_notes(rules: &[Reach], watched: &Watched) -> impl Iterator<Item = AlertNote> {
    let reads_controller = rules.iter().any(|rule| rule.caveats.reads_controller);
    let most = rules.iter().map(|rule| rule.caveats.replicas).max().unwrap_or(1);
    let counts_pods = reads_controller || rules.iter().any(|rule| rule.mixes_pods);
    let all =
        rules.iter().filter(|rule| rule.caveats.replicas > 1).map(|rule| rule.name.to_owned());
    let replicas = match watched.scenario.workload {
        Workload::Job(_) => None,
        Workload::DaemonSet(_) if counts_pods && watched.metadata.replicas.is_none() => {
            Some(AlertNote::OneNode)
        }
        _ => (most > 1).then(|| AlertNote::AllReplicas { replicas: most, rules: all.collect() }),
    };
    let controller = match (&watched.scenario.workload, watched.metadata.kind.as_deref()) {
        (_, Some("CronJob")) => Some(AlertNote::OneJob),
        (Workload::Job(_), _) => None,
        _ => Some(AlertNote::NewWorkload),
    };
    replicas.into_iter().chain(controller.filter(|_| reads_controller))
}
