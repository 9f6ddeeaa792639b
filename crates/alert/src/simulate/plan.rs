//! A rule made ready for one workload, and what it does in one trial.

use std::collections::BTreeSet;

use crashloop_kernel::Span;
use promql_parser::parser::Expr;

use super::not_checked::{Checked, NotChecked, Obstacle};
use super::scope::Scope;
use super::states::{State, states};
use crate::metrics::{MOST_REPLICAS, Metric, Scraped, Sight, Subject};
use crate::monitoring::{Monitoring, Ticks, misfit, span};
use crate::promql::{Column, EvalError, Kind, Node, compile, merged, metric_name, rewrite};
use crate::rules::Rule;

/// The labels that tell one pod from another.
pub(crate) const POD_LABELS: [&str; 2] = ["pod", "uid"];
/// The labels that tell one workload from another.
const WORKLOAD_LABELS: [&str; 9] = [
    "pod",
    "uid",
    "deployment",
    "replicaset",
    "statefulset",
    "daemonset",
    "job_name",
    "cronjob",
    "owner_name",
];

#[derive(Debug)]
pub(crate) struct Plan<'p> {
    pub rule: &'p Rule,
    pub subject: &'p Subject,
    pub monitoring: &'p Monitoring,
    /// The expression as it is evaluated: without its assumed scope, and with the group's offset.
    pub tree: Expr,
    pub node: Node,
    pub scope: Scope,
    pub sight: Sight,
    /// The rule's labels that replace one of its series' own.
    pub overwrites: Vec<Overwrite<'p>>,
}

/// A plan for each rule, in order.
pub(crate) fn plans<'p>(
    rules: &[&'p Rule],
    subject: &'p Subject,
    monitoring: &'p Monitoring,
) -> Vec<Checked<Plan<'p>>> {
    rules.iter().map(|rule| Plan::new(rule, subject, monitoring)).collect()
}

/// What all these plans need to see between them.
pub(crate) fn sight<'p>(plans: impl Iterator<Item = &'p Plan<'p>> + Clone) -> Sight {
    Sight {
        has_all_pods: plans.clone().any(|plan| plan.sight.has_all_pods),
        history: plans.map(|plan| plan.sight.history).max().unwrap_or_default(),
    }
}

impl<'p> Plan<'p> {
    pub(crate) fn new(
        rule: &'p Rule,
        subject: &'p Subject,
        monitoring: &'p Monitoring,
    ) -> Checked<Self> {
        let mut tree =
            rule.tree().map_err(|reason| NotChecked::new(Obstacle::Other, reason))?.clone();
        let obstacle =
            if reads_workloads(&mut tree) { Obstacle::Other } else { Obstacle::OtherMetrics };
        let refused = |reason: String| NotChecked::new(obstacle, reason);
        let scope = Scope::take_from(&mut tree, subject);
        rewrite::set_default_step(&mut tree, monitoring.evaluate);
        rewrite::delay(&mut tree, rule.query_offset);
        let node = compile(&tree).map_err(refused)?;
        let overwrites =
            rule.labels.iter().filter_map(|label| Overwrite::of(label, &node).transpose());
        let overwrites = overwrites.collect::<Result<_, _>>().map_err(refused)?;

        // One pod stands for all where each pod has an alert of its own.
        let has_all_pods = subject.is_update
            || rule.limit > 0
            || subject.scenario.workload.job().is_some()
            || node.mixes(&POD_LABELS)
            || node
                .selectors()
                .any(|one| one.metric.is_about(subject) || one.picks_a_later_replica(subject));
        let history = match subject.is_update {
            true => span(node.reach()) + monitoring.scrape * 2,
            false => Span::ZERO,
        };
        let sight = Sight { has_all_pods, history };
        let plan = Self { rule, subject, monitoring, tree, node, scope, sight, overwrites };
        plan.objection().map_or(Ok(plan), |objection| Err(refused(objection)))
    }

    /// Why it cannot be evaluated faithfully, if it cannot.
    fn objection(&self) -> Option<String> {
        let Self { rule, subject, monitoring, ref node, sight, .. } = *self;
        let Monitoring { prometheus, until, .. } = *monitoring;
        let has_manifest = subject.stated.kind.is_some();
        let unknown = node.selectors().filter_map(|one| one.metric.kind()).find(|&kind| {
            subject.kind().is_none() || kind == "CronJob" && !has_manifest && !subject.is_cron_job()
        });
        let is_too_wide =
            subject.replicas() > MOST_REPLICAS && subject.scenario.workload.job().is_none();
        Some(if node.selectors().next().is_none() {
            "it reads no metric".into()
        } else if let Some(kind) = unknown {
            format!("it is about {kind}s; give the manifest of one with -f")
        } else if !monitoring.allows(self.interval()) {
            format!("its group's {}", misfit("evaluations", self.interval(), until))
        } else if rule.keep_firing_for > Span::ZERO && !prometheus.has_keep_firing_for() {
            format!("Prometheus {prometheus} has no keep_firing_for, and would not load it")
        } else if rule.computes_durations() && !prometheus.has_duration_expressions() {
            "Prometheus before 3.14 does no arithmetic on durations, and would not load it".into()
        } else if has_too_many_steps(node, until) {
            EvalError::TooManySteps.to_string()
        } else if sight.history.count(monitoring.scrape) > Monitoring::MOST_TICKS {
            "it looks too far back before the update".into()
        } else if sight.has_all_pods && is_too_wide {
            let replicas = subject.replicas();
            format!(
                "it needs all {replicas} replicas, and no more than {MOST_REPLICAS} are scraped"
            )
        } else {
            self.scope.objection()?
        })
    }

    fn interval(&self) -> Span {
        self.rule.interval.unwrap_or(self.monitoring.evaluate)
    }

    /// Whether the pods of other workloads would count towards its value.
    pub(crate) fn mixes_workloads(&self) -> bool {
        self.node.mixes(&WORKLOAD_LABELS)
    }

    /// Whether those of every namespace would.
    pub(crate) fn mixes_namespaces(&self) -> bool {
        !self.scope.picks_namespaces()
            && self.node.mixes(&[&WORKLOAD_LABELS[..], &["namespace"]].concat())
    }

    /// The metrics that it reads which need an allowlist, unless that is known to be there.
    pub(crate) fn unlisted_metrics(&self) -> Vec<String> {
        let metrics = self.node.selectors().map(|one| one.metric);
        let unlisted = metrics
            .filter(|metric| metric.allowlist().is_some() && !self.subject.exporter.has_allowlist);
        unlisted.map(|metric| metric.to_string()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// When it is evaluated in this trial.
    pub(crate) fn ticks(&self, scraped: &Scraped) -> Ticks {
        let onset = self.subject.onset;
        scraped.phases.evaluations(self.interval(), onset, onset + self.monitoring.until)
    }

    /// About how many values one of its selectors has at these ticks.
    pub(crate) fn size(&self, scraped: &Scraped, ticks: Ticks) -> Checked<usize> {
        let reason = "that many pods make too many samples; watch them for a shorter time";
        self.node.size(scraped, ticks).ok_or_else(|| NotChecked::new(Obstacle::Other, reason))
    }

    pub(crate) fn run(&self, scraped: &Scraped, ticks: Ticks) -> Checked<Run> {
        let refused = |failure: EvalError| NotChecked::new(Obstacle::Other, failure.to_string());
        self.size(scraped, ticks)?;
        let mut columns = self.node.evaluate(scraped, ticks).map_err(refused)?;
        if !self.overwrites.is_empty() {
            for Column { labels, .. } in &mut columns {
                let own = labels.clone();
                for Overwrite { name, template, copies } in &self.overwrites {
                    labels.set(name, copies.map_or(template, |source| own.get(source)));
                }
            }
            columns = merged(columns).ok_or_else(|| refused(EvalError::SameLabels))?;
        }
        let limit = self.rule.limit;
        let alerts = |tick: usize| columns.iter().filter(|one| one.values[tick].is_some()).count();
        if limit > 0 && (0..ticks.count).any(|tick| alerts(tick) as u64 > limit) {
            return Err(refused(EvalError::OverLimit(limit)));
        }
        let mut overall = vec![State::Inactive; ticks.count];
        for column in &columns {
            for (overall, own) in overall.iter_mut().zip(states(&column.values, self.rule, ticks)) {
                *overall = own.max(*overall);
            }
        }
        Ok(Run { ticks, columns, states: overall })
    }
}

fn has_too_many_steps(node: &Node, length: Span) -> bool {
    let (length, steps) = match node.kind {
        Kind::Subquery { range, step, .. } => {
            let length = length + span(range);
            (length, length.count(span(step)))
        }
        _ => (length, 0),
    };
    steps > Monitoring::MOST_TICKS || node.children().any(|child| has_too_many_steps(child, length))
}

/// Whether it reads a simulated metric, or one that is named after such a metric.
fn reads_workloads(tree: &mut Expr) -> bool {
    let mut found = false;
    rewrite::each_selector(tree, |selector, _| {
        let Some(name) = metric_name(selector) else { return };
        let ends = name.match_indices([':', '_']).map(|(end, _)| end).chain([name.len()]);
        let start = name.find("kube_").unwrap_or(name.len());
        found |=
            ends.filter_map(|end| name.get(start..end)).any(|part| Metric::named(part).is_some());
    });
    found
}

/// A label of the rule that may merge its alerts.
#[derive(Debug)]
pub(crate) struct Overwrite<'r> {
    pub name: &'r str,
    pub template: &'r str,
    /// The label that the template copies. Otherwise it is plain text.
    pub copies: Option<&'r str>,
}

impl<'r> Overwrite<'r> {
    /// Any other label of a rule changes nothing, unless it splits the rule's alerts.
    fn of((name, template): &'r (String, String), node: &Node) -> Result<Option<Self>, String> {
        let mut actions = template.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
        let varies =
            |action: &str| ["$value", ".Value", "query "].iter().any(|v| action.contains(v));
        if actions.any(varies) {
            return Err(format!(
                "its label {name} depends on a value, so each change makes a new alert and starts \
                 `for` again; move it to the annotations"
            ));
        }
        let keeps_own = [format!("$labels.{name}"), format!(".Labels.{name}")];
        let keeps_own = keeps_own.iter().any(|source| template.contains(source));
        let tells_apart = name != "namespace" && node.selectors().any(|one| one.metric.has(name));
        if keeps_own || !tells_apart {
            return Ok(None);
        }
        let action = template.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let copies = action.and_then(|action| action.trim().strip_prefix("$labels."));
        let copies = copies.filter(|label| label.chars().all(|c| c.is_alphanumeric() || c == '_'));
        if copies.is_none() && template.contains("{{") {
            return Err(format!(
                "its labels overwrite {name} with a template, which may merge alerts; use another \
                 label name"
            ));
        }
        Ok(Some(Self { name, template, copies }))
    }
}

/// One rule in one trial.
#[derive(Debug)]
pub(crate) struct Run {
    pub ticks: Ticks,
    /// The expression's series, each of which is one alert.
    pub columns: Vec<Column>,
    /// The rule's state at each tick.
    pub states: Vec<State>,
}
