//! A rule made ready for one scenario, and what it does in one trial.

use crashloop_kernel::{Scenario, Span};
use promql_parser::parser::Expr;

use super::labels::Label;
use super::monitoring::{Ticks, misfit};
use super::promql::scope::{self, Scope};
use super::promql::syntax::RETIRED_FUNCTION;
use super::promql::{Column, Node, compile, unsupported};
use super::scrape::Scraped;
use super::states::{State, states};
use super::{Monitoring, Rule};

/// Why a rule cannot be evaluated faithfully. It says nothing about whether the rule would fire.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NotChecked(String);

#[derive(Debug)]
pub(super) struct Plan<'r> {
    pub rule: &'r Rule,
    /// The expression as it is evaluated: without its scope, and with the group's offset.
    pub tree: Expr,
    pub node: Node,
    pub scope: Scope,
    every: Span,
    until: Span,
}

impl<'r> Plan<'r> {
    pub(super) fn new(
        rule: &'r Rule,
        scenario: &Scenario,
        monitoring: &Monitoring,
    ) -> Result<Self, NotChecked> {
        let retired = || NotChecked(unsupported(format_args!("the function {RETIRED_FUNCTION}")));
        let mut tree = rule.tree().ok_or_else(retired)?.clone();
        let scope = Scope::take_from(&mut tree, scenario);
        scope::delay(&mut tree, rule.query_offset);
        let node = compile(&tree).map_err(NotChecked)?;
        let (every, until) = (rule.interval.unwrap_or(monitoring.evaluate), monitoring.until);

        let Monitoring { prometheus, .. } = monitoring;
        let objection = if !monitoring.allows(every) {
            Some(format!("its group's {}", misfit("evaluations", every, until)))
        } else if rule.keep_firing_for > Span::ZERO && !prometheus.has_keep_firing_for() {
            Some(format!("Prometheus {prometheus} has no keep_firing_for, and would not load it"))
        } else {
            scope.objection().or_else(|| rule.labels.iter().find_map(objection_to_label))
        };
        match objection {
            Some(objection) => Err(NotChecked(objection)),
            None => Ok(Self { rule, tree, node, scope, every, until }),
        }
    }

    /// When it is evaluated in this trial.
    pub(super) fn ticks(&self, scraped: &Scraped) -> Ticks {
        scraped.phases.evaluations(self.every, self.until)
    }

    pub(super) fn run(&self, scraped: &Scraped, ticks: Ticks) -> Result<Run, NotChecked> {
        let columns = self.node.evaluate(scraped, ticks).map_err(|_| {
            NotChecked(
                "Prometheus would fail to evaluate it, as one of its joins finds several series \
                 where it allows one; match on more labels, or aggregate first"
                    .into(),
            )
        })?;
        let mut overall = vec![State::Inactive; ticks.count];
        for column in &columns {
            for (overall, own) in overall.iter_mut().zip(states(&column.values, self.rule, ticks)) {
                *overall = own.max(*overall);
            }
        }
        Ok(Run { ticks, columns, states: overall })
    }
}

/// A rule's own labels change nothing, unless they split or merge its alerts.
fn objection_to_label((name, template): &(String, String)) -> Option<String> {
    let mut actions = template.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let varies = |action: &str| ["$value", ".Value", "query "].iter().any(|v| action.contains(v));
    if actions.any(varies) {
        return Some(format!(
            "its label {name} depends on a value, so each change makes a new alert and starts \
             `for` again; move it to the annotations"
        ));
    }
    let is_copy = [format!("$labels.{name}"), format!(".Labels.{name}")];
    let is_copy = is_copy.iter().any(|source| template.contains(source));
    (Label::named(name).is_some_and(Label::varies) && !is_copy).then(|| {
        format!("its labels overwrite {name}, which may merge alerts; use another label name")
    })
}

/// One rule in one trial.
#[derive(Debug)]
pub(super) struct Run {
    pub ticks: Ticks,
    /// The expression's series, each of which is one alert.
    pub columns: Vec<Column>,
    /// The rule's state at each tick.
    pub states: Vec<State>,
}
