//! Changes to a syntax tree.

use std::time::Duration;

use crashloop_kernel::Span;
use promql_parser::parser::token::{T_LUNLESS, T_SUB, TokenType};
use promql_parser::parser::{BinaryExpr, Expr, Offset, ParenExpr, VectorSelector};

/// Where in an expression a selector stands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    /// On the right of an `unless`.
    pub excludes: bool,
    /// Right inside `absent` or `absent_over_time`.
    pub is_absent: bool,
}

/// The expressions right below this one.
fn children(expr: &mut Expr) -> Vec<&mut Expr> {
    match expr {
        Expr::Binary(binary) => vec![&mut binary.lhs, &mut binary.rhs],
        Expr::Call(call) => call.args.args.iter_mut().map(Box::as_mut).collect(),
        Expr::Aggregate(aggregate) => {
            aggregate.param.iter_mut().chain([&mut aggregate.expr]).map(Box::as_mut).collect()
        }
        Expr::Unary(unary) => vec![&mut unary.expr],
        Expr::Paren(paren) => vec![&mut paren.expr],
        Expr::Subquery(subquery) => vec![&mut subquery.expr],
        _ => Vec::new(),
    }
}

/// Visits every selector, from left to right.
pub(crate) fn each_selector(expr: &mut Expr, mut visitor: impl FnMut(&mut VectorSelector, Place)) {
    let mut stack = vec![(expr, Place::default())];
    while let Some((expr, place)) = stack.pop() {
        let (is_unless, is_absent) = match expr {
            Expr::VectorSelector(selector) => {
                visitor(selector, place);
                continue;
            }
            Expr::MatrixSelector(matrix) => {
                visitor(&mut matrix.vs, place);
                continue;
            }
            Expr::Binary(binary) => (binary.op.id() == T_LUNLESS, false),
            Expr::Call(call) => (false, call.func.name.starts_with("absent")),
            Expr::Paren(_) => (false, place.is_absent),
            _ => (false, false),
        };
        stack.extend(children(expr).into_iter().enumerate().rev().map(|(index, child)| {
            (child, Place { excludes: place.excludes || is_unless && index == 1, is_absent })
        }));
    }
}

/// Gives `step` to each subquery that has none, as Prometheus gives its evaluation interval.
pub(crate) fn set_default_step(expr: &mut Expr, step: Span) {
    if let Expr::Subquery(subquery) = expr {
        subquery.step.get_or_insert(duration(step));
    }
    children(expr).into_iter().for_each(|child| set_default_step(child, step));
}

/// Makes it look `by` further back, as a group's `query_offset` does.
pub(crate) fn delay(expr: &mut Expr, by: Span) {
    let offset = match expr {
        _ if by == Span::ZERO => return,
        Expr::VectorSelector(selector) => &mut selector.offset,
        Expr::MatrixSelector(matrix) => &mut matrix.vs.offset,
        Expr::Subquery(subquery) => &mut subquery.offset,
        Expr::Call(call) if call.func.name == "time" => {
            let lhs = Box::new(expr.clone());
            let rhs = Box::new(by.as_secs_f64().into());
            let earlier = BinaryExpr { op: TokenType::new(T_SUB), lhs, rhs, modifier: None };
            *expr = Expr::Paren(ParenExpr { expr: Box::new(Expr::Binary(earlier)) });
            return;
        }
        _ => return children(expr).into_iter().for_each(|child| delay(child, by)),
    };
    if let Offset::Pos(offset) = offset.get_or_insert(Offset::Pos(Duration::ZERO)) {
        *offset = offset.saturating_add(duration(by));
    }
}

/// Lengthens every shorter window to `least`, and says whether there was any.
pub(crate) fn widen(expr: &mut Expr, least: Span) -> bool {
    match expr {
        Expr::MatrixSelector(matrix) if span_of(matrix.range) < least => {
            matrix.range = duration(least);
            true
        }
        _ => {
            children(expr).into_iter().filter_map(|child| widen(child, least).then_some(())).count()
                > 0
        }
    }
}

pub(super) fn span_of(duration: Duration) -> Span {
    Span::from_millis(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
}

fn duration(span: Span) -> Duration {
    Duration::from_millis(span.as_millis())
}
