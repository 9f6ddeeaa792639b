//! Changes to a syntax tree: aiming it at the simulated pod, and moving or widening its windows.

use std::time::Duration;

use crashloop_kernel::{Scenario, Span};
use promql_parser::label::{METRIC_NAME, MatchOp, Matcher};
use promql_parser::parser::token::T_LUNLESS;
use promql_parser::parser::{Expr, Offset, VectorSelector};

use super::compile::span_of;
use crate::alert::labels::Label;

/// A selector, its range if it has one, and whether it is on the right of an `unless`.
type Visitor<'v> = dyn FnMut(&mut VectorSelector, Option<&mut Duration>, bool) + 'v;

fn visit(expr: &mut Expr, excludes: bool, visitor: &mut Visitor) {
    match expr {
        Expr::VectorSelector(selector) => visitor(selector, None, excludes),
        Expr::MatrixSelector(matrix) => visitor(&mut matrix.vs, Some(&mut matrix.range), excludes),
        Expr::Binary(binary) => {
            visit(&mut binary.lhs, excludes, visitor);
            visit(&mut binary.rhs, excludes || binary.op.id() == T_LUNLESS, visitor);
        }
        Expr::Call(call) => call.args.args.iter_mut().for_each(|arg| visit(arg, excludes, visitor)),
        Expr::Aggregate(aggregate) => visit(&mut aggregate.expr, excludes, visitor),
        Expr::Unary(unary) => visit(&mut unary.expr, excludes, visitor),
        Expr::Paren(paren) => visit(&mut paren.expr, excludes, visitor),
        Expr::Subquery(subquery) => visit(&mut subquery.expr, excludes, visitor),
        Expr::NumberLiteral(_) | Expr::StringLiteral(_) | Expr::Extension(_) => {}
    }
}

/// The matchers that say which pods a rule is for. The simulated pod is taken to satisfy them.
#[derive(Debug, Default)]
pub(in crate::alert) struct Scope {
    matchers: Vec<Matcher>,
    /// Those found on the right of an `unless`, and not before it.
    exclusions: Vec<Matcher>,
}

impl Scope {
    /// Takes them out of `expr`. A matcher on `container` stays if it picks any of the pod's.
    pub(in crate::alert) fn take_from(expr: &mut Expr, scenario: &Scenario) -> Self {
        let is_applied = |matcher: &Matcher| match Label::named(&matcher.name) {
            Some(Label::Container) => scenario.containers.iter().any(|c| matcher.is_match(&c.name)),
            Some(label) => label.is_state(),
            None => matcher.name == METRIC_NAME,
        };
        let mut scope = Self::default();
        visit(expr, false, &mut |selector, _, excludes| {
            for matcher in selector.matchers.matchers.extract_if(.., |one| !is_applied(one)) {
                if !scope.matchers.contains(&matcher) {
                    // All these metrics come from one job, so naming it leaves out no pod.
                    if excludes && matcher.name != Label::Job.name() {
                        scope.exclusions.push(matcher.clone());
                    }
                    scope.matchers.push(matcher);
                }
            }
        });
        scope
    }

    pub(in crate::alert) fn texts(&self) -> Vec<String> {
        self.matchers.iter().map(ToString::to_string).collect()
    }

    /// Why taking the pod to satisfy every matcher would mislead, if it would.
    pub(in crate::alert) fn objection(&self) -> Option<String> {
        if let Some(matcher) = self.exclusions.first() {
            return Some(format!(
                "it leaves out pods with {matcher}, and this pod may or may not be one; check the \
                 rule without that part"
            ));
        }
        let mut pairs =
            self.matchers.iter().flat_map(|a| self.matchers.iter().map(move |b| (a, b)));
        let (one, other) = pairs.find(|(one, other)| contradicts(one, other))?;
        Some(format!("no pod has both {one} and {other}; check each part of the rule by itself"))
    }
}

fn contradicts(one: &Matcher, other: &Matcher) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "-_|".contains(c);
    one.name == other.name
        && match (&one.op, &other.op) {
            (MatchOp::Equal, _) => !other.is_match(&one.value),
            (MatchOp::Re(_), MatchOp::NotRe(_)) if one.value == other.value => true,
            (MatchOp::Re(_), _) if one.value.chars().all(is_word) => {
                !one.value.split('|').any(|value| other.is_match(value))
            }
            _ => false,
        }
}

/// Makes every selector look `by` further back, as a group's `query_offset` does.
pub(in crate::alert) fn delay(expr: &mut Expr, by: Span) {
    let by = Duration::from_millis(by.as_millis());
    visit(expr, false, &mut |selector, _, _| match &mut selector.offset {
        Some(Offset::Pos(offset)) => *offset = offset.saturating_add(by),
        None if !by.is_zero() => selector.offset = Some(Offset::Pos(by)),
        _ => {}
    });
}

/// Lengthens every shorter window to `least`, and says whether there was any.
pub(in crate::alert) fn widen(expr: &mut Expr, least: Span) -> bool {
    let mut widened = false;
    visit(expr, false, &mut |_, range, _| {
        if let Some(range) = range.filter(|range| span_of(**range) < least) {
            (*range, widened) = (Duration::from_millis(least.as_millis()), true);
        }
    });
    widened
}
