//! The groups and rules of one rule file.

use crashloop_kernel::Span;
use crashloop_kube::yaml::Node;
use crashloop_kube::{Quoted, ReadError, Warning};

use super::fields::{check_fields, check_repeats, duration, labels, list, text};

/// The last two are Thanos's and Mimir's.
const GROUP_FIELDS: &[&str] = &[
    "name",
    "interval",
    "query_offset",
    "limit",
    "labels",
    "rules",
    "partial_response_strategy",
    "source_tenants",
];
const RULE_FIELDS: &[&str] =
    &["alert", "record", "expr", "for", "keep_firing_for", "labels", "annotations"];
/// What VictoriaMetrics allows beside those.
const VM_GROUP_FIELDS: &[&str] = &[
    "type",
    "concurrency",
    "debug",
    "eval_alignment",
    "eval_delay",
    "eval_offset",
    "extra_filter_labels",
    "headers",
    "notifier_headers",
    "params",
    "tenant",
];
const VM_RULE_FIELDS: &[&str] = &["debug", "update_entries_limit"];

/// What a file says about one alerting rule. Its expression has not been parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WrittenRule {
    /// `alert`
    pub name: String,
    /// `expr`
    pub expr: String,
    /// The line on which the expression starts, counted from 1.
    pub line: usize,
    /// `for`
    pub hold: Span,
    /// `keep_firing_for`
    pub keep_firing_for: Span,
    /// Its `labels`, then those of its group that it does not override.
    pub labels: Vec<(String, String)>,
    /// Its group's `interval`.
    pub interval: Option<Span>,
    /// Its group's `query_offset`.
    pub query_offset: Span,
    /// Its group's `limit` on the number of alerts, or 0 for none.
    pub limit: u64,
    /// The number of the object or rule file that holds it. Prometheus loads each whole, or not at all.
    pub object: usize,
    /// Whether it is VictoriaMetrics', whose language allows more than PromQL.
    pub is_metricsql: bool,
}

/// What a group passes on to its rules.
#[derive(Default)]
struct Group {
    interval: Option<Span>,
    query_offset: Span,
    limit: u64,
    labels: Vec<(String, String)>,
}

/// The rules of one object or rule file.
#[derive(Default)]
pub(super) struct Groups {
    pub object: usize,
    pub is_metricsql: bool,
    pub alerts: Vec<WrittenRule>,
    pub records: Vec<WrittenRule>,
    pub warnings: Vec<Warning>,
}

impl Groups {
    /// Adds a rule file, or a group or a rule that was pasted by itself.
    pub(super) fn add(&mut self, node: &Node) -> Result<(), ReadError> {
        if node.get("groups").is_some() {
            check_repeats(node)?;
            list(node, "groups")?.iter().try_for_each(|group| self.add_group(group))
        } else if node.get("rules").is_some() {
            self.add_group(node)
        } else if node.get("alert").or(node.get("expr")).is_some() {
            self.add_rule(node, &Group::default())
        } else {
            Ok(())
        }
    }

    fn check_fields(
        &self,
        node: &Node,
        what: &str,
        [usual, vm]: [&[&str]; 2],
    ) -> Result<(), ReadError> {
        match self.is_metricsql {
            true => check_fields(node, what, &[usual, vm].concat()),
            false => check_fields(node, what, usual),
        }
    }

    fn add_group(&mut self, node: &Node) -> Result<(), ReadError> {
        self.check_fields(node, "group", [GROUP_FIELDS, VM_GROUP_FIELDS])?;
        if let Some(kind) = node.text("type").filter(|kind| !["", "prometheus"].contains(kind)) {
            let message = format!("this group is passed over, as its type is {}", Quoted(kind));
            self.warnings.push(node.warning(message));
            return Ok(());
        }
        let group = Group {
            interval: duration(node, "interval")?.filter(|&interval| interval > Span::ZERO),
            query_offset: duration(node, "query_offset")?
                .or(duration(node, "eval_delay")?)
                .unwrap_or_default(),
            limit: node.get("limit").and_then(|limit| limit.as_i64()?.try_into().ok()).unwrap_or(0),
            labels: labels(node)?,
        };
        list(node, "rules")?.iter().try_for_each(|rule| self.add_rule(rule, &group))
    }

    fn add_rule(&mut self, node: &Node, group: &Group) -> Result<(), ReadError> {
        self.check_fields(node, "rule", [RULE_FIELDS, VM_RULE_FIELDS])?;
        let (name, what, all) = match (text(node, "alert")?, text(node, "record")?) {
            (Some((name, _)), None) => (name, "alert", &mut self.alerts),
            (None, Some((name, _))) => (name, "recording rule", &mut self.records),
            _ => return Err(node.invalid("a rule needs one of alert and record, with its name")),
        };
        let no_expr = || node.invalid(format!("the {what} {} has no expr; add one", Quoted(name)));
        let (expr, line) = text(node, "expr")?.ok_or_else(no_expr)?;
        let mut labels = labels(node)?;
        let own = |name: &str| node.at(&["labels", name]).is_some();
        labels.extend(group.labels.iter().filter(|(name, _)| !own(name)).cloned());
        all.push(WrittenRule {
            name: name.to_owned(),
            expr: expr.to_owned(),
            line,
            hold: duration(node, "for")?.unwrap_or_default(),
            keep_firing_for: duration(node, "keep_firing_for")?.unwrap_or_default(),
            labels,
            interval: group.interval,
            query_offset: group.query_offset,
            limit: group.limit,
            object: self.object,
            is_metricsql: self.is_metricsql,
        });
        Ok(())
    }
}
