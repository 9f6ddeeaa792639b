//! An alerting rule.

use std::fmt;

use crashloop_kernel::Span;
use promql_parser::parser::Expr;

use super::yaml::{Duration, Scalar};
use crate::promql::SyntaxError;
use crate::promql::syntax::{self, Parsed};

/// An alerting rule.
///
/// It prints as an item of a rule file's `rules`, without its labels and its group's settings.
///
/// ```
/// use crashloop_alert::Rule;
///
/// let mut rule = Rule::new("NotReady", "kube_pod_container_status_ready == 0")?;
/// rule.hold = "5m".parse()?;
/// assert_eq!(
///     rule.to_string(),
///     "- alert: NotReady\n  expr: kube_pod_container_status_ready == 0\n  for: 5m\n",
/// );
/// assert_eq!(Rule::new("Typo", "up = 0").err().map(|error| error.column), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// `alert`
    pub name: String,
    /// `for`
    pub hold: Span,
    /// `keep_firing_for`
    pub keep_firing_for: Span,
    /// `labels`, which are part of what tells one alert from another.
    pub labels: Vec<(String, String)>,
    /// Its group's `interval`.
    pub interval: Option<Span>,
    /// Its group's `query_offset`.
    pub query_offset: Span,
    /// Its group's `limit` on the number of alerts, or 0 for none.
    pub limit: u64,
    /// Whether VictoriaMetrics evaluates it.
    pub(crate) is_metricsql: bool,
    expr: String,
    parsed: Parsed,
}

impl Rule {
    /// A rule that fires as soon as `expr` holds.
    ///
    /// # Errors
    /// If `expr` is not PromQL, or is too long or too deeply nested to parse safely.
    pub fn new(name: impl Into<String>, expr: &str) -> Result<Self, SyntaxError> {
        Ok(Self::parsed(name.into(), expr, syntax::parse(expr)?))
    }

    /// A rule that is listed but never checked, as when Prometheus would not load its file. `reason`
    /// continues "not checked: ".
    pub(crate) fn unloadable(
        name: impl Into<String>,
        expr: &str,
        reason: impl Into<String>,
    ) -> Self {
        Self::parsed(
            name.into(),
            expr,
            Parsed { tree: Err(reason.into()), computes_durations: false },
        )
    }

    /// KubePodCrashLooping, as the Kubernetes mixin and kube-prometheus have had it since 2021.
    pub fn standard() -> Self {
        let expr = "max_over_time(kube_pod_container_status_waiting_reason{reason=\"\
                    CrashLoopBackOff\"}[5m]) >= 1";
        let name = "KubePodCrashLooping";
        let rule = Self::new(name, expr)
            .unwrap_or_else(|error| Self::unloadable(name, expr, error.message));
        Self { hold: Span::from_secs(900), ..rule }
    }

    fn parsed(name: String, expr: &str, parsed: Parsed) -> Self {
        Self {
            name,
            hold: Span::ZERO,
            keep_firing_for: Span::ZERO,
            labels: Vec::new(),
            interval: None,
            query_offset: Span::ZERO,
            limit: 0,
            is_metricsql: false,
            expr: expr.trim().to_owned(),
            parsed,
        }
    }

    /// `expr`
    pub fn expr(&self) -> &str {
        &self.expr
    }

    /// The syntax tree, or why there is none.
    pub(crate) fn tree(&self) -> Result<&Expr, &str> {
        self.parsed.tree.as_ref().map_err(String::as_str)
    }

    pub(crate) fn computes_durations(&self) -> bool {
        self.parsed.computes_durations
    }

    /// The same rule with another expression.
    pub(crate) fn with_tree(&self, tree: Expr) -> Self {
        if self.tree() == Ok(&tree) {
            return self.clone();
        }
        let expr = tree.to_string();
        let parsed = Parsed { tree: Ok(tree), computes_durations: false };
        Self { expr, parsed, ..self.clone() }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "- alert: {}\n  expr: {}", Scalar(&self.name), Scalar(&self.expr))?;
        for (key, time) in [("for", self.hold), ("keep_firing_for", self.keep_firing_for)] {
            if time > Span::ZERO {
                writeln!(f, "  {key}: {}", Duration(time))?;
            }
        }
        Ok(())
    }
}
