//! A rule made ready for one workload, and what it does in one trial.

use crashloop_kernel::{Deployment, Span, Timing, Workload};
use promql_parser::parser::Expr;

use crate::error::{NotChecked, Obstacle};
use crate::metrics::Metric;
use crate::metrics::scrape::Scraped;
use crate::metrics::subject::Subject;
use crate::monitoring::{Monitoring, Ticks, misfit, span};
use crate::promql::{Column, Failure, Kind, Node, compile, merged, metric_name, rewrite};
use crate::rules::rule::Rule;
use crate::simulate::scope::Scope;
use crate::simulate::states::{State, states};

/// The labels that tell one pod from another.
pub(crate) const POD_LABELS: [&str; 2] = ["pod", "uid"];

#[derive(Debug)]
pub(crate) struct Plan<'r> {
    pub rule: &'r Rule,
    /// The expression as it is evaluated: without its assumed scope, and with the group's offset.
    pub tree: Expr,
    pub node: Node,
    pub scope: Scope,
    /// How many pods it needs. One stands for all where each pod has an alert of its own.
    pub replicas: u32,
    /// The rule's labels that replace one of its series' own.
    pub overwrites: Vec<Overwrite<'r>>,
    every: Span,
    until: Span,
}

impl<'r> Plan<'r> {
    pub(crate) fn new(
        rule: &'r Rule,
        subject: Subject,
        monitoring: &Monitoring,
    ) -> Result<Self, NotChecked> {
        let mut tree =
            rule.tree().map_err(|reason| NotChecked::new(Obstacle::Other, reason))?.clone();
        let obstacle =
            if reads_workloads(&mut tree) { Obstacle::Other } else { Obstacle::OtherMetrics };
        let refused = |reason: String| NotChecked::new(obstacle, reason);
        let scope = Scope::take_from(&mut tree, subject, monitoring.strict_labels);
        rewrite::set_default_step(&mut tree, monitoring.evaluate);
        rewrite::delay(&mut tree, rule.query_offset);
        let node = compile(&tree).map_err(refused)?;
        if node.selectors().next().is_none() {
            return Err(refused("it reads no metric".into()));
        }

        let object = node.selectors().find_map(|selector| selector.metric.object());
        if let Some((kind, _)) = object.filter(|_| subject.kind().is_none()) {
            let reason = format!("it is about {kind}s, and needs the workload's manifest");
            return Err(NotChecked::new(Obstacle::NoManifest, reason));
        }
        let needs_all = node.selectors().any(|one| one.metric.object_name(subject).is_some())
            || node.mixes(&POD_LABELS)
            || node.selectors().any(|selector| selector.picks_a_later_replica(subject));
        let is_job = subject.scenario.workload.job().is_some();
        let replicas = if needs_all || is_job { subject.replicas() } else { 1 };

        let (every, until) = (rule.interval.unwrap_or(monitoring.evaluate), monitoring.until);
        let (prometheus, most) = (monitoring.prometheus, 100);
        let objection = if !monitoring.allows(every) {
            Some(format!("its group's {}", misfit("evaluations", every, until)))
        } else if rule.keep_firing_for > Span::ZERO && !prometheus.has_keep_firing_for() {
            Some(format!("Prometheus {prometheus} has no keep_firing_for, and would not load it"))
        } else if rule.computes_durations() && !prometheus.has_duration_expressions() {
            Some(
                "Prometheus before 3.14 does no arithmetic on durations, and would not load it"
                    .into(),
            )
        } else if has_too_many_steps(&node, until) {
            Some(Failure::TooManySteps.to_string())
        } else if replicas > most && !is_job {
            Some(format!("it needs all {replicas} replicas, and no more than {most} are simulated"))
        } else {
            scope.objection()
        };
        objection.map_or(Ok(()), |objection| Err(refused(objection)))?;
        let overwrites =
            rule.labels.iter().filter_map(|label| Overwrite::of(label, &node).transpose());
        let overwrites = overwrites.collect::<Result<_, _>>().map_err(refused)?;
        Ok(Self { rule, tree, node, scope, replicas, overwrites, every, until })
    }

    /// One trial of as many pods as it needs.
    pub(crate) fn scrape<'s>(
        &self,
        subject: Subject<'s>,
        by: &Monitoring,
        timing: Timing,
    ) -> Scraped<'s> {
        Scraped::new(subject, self.replicas, by, timing)
    }

    /// When it is evaluated in this trial.
    pub(crate) fn ticks(&self, scraped: &Scraped) -> Ticks {
        scraped.phases.evaluations(self.every, self.until)
    }

    pub(crate) fn run(&self, scraped: &Scraped, ticks: Ticks) -> Result<Run, NotChecked> {
        let refused = |failure: Failure| NotChecked::new(Obstacle::Other, failure.to_string());
        let mut columns = self.node.evaluate(scraped, ticks).map_err(refused)?;
        if !self.overwrites.is_empty() {
            for Column { labels, .. } in &mut columns {
                let own = labels.clone();
                for Overwrite { name, template, copies } in &self.overwrites {
                    labels.set(name, copies.map_or(template, |source| own.get(source)));
                }
            }
            columns = merged(columns).ok_or_else(|| refused(Failure::SameLabels))?;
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
