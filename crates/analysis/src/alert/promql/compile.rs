//! From a syntax tree to a [`Node`], or to the reason why it cannot be evaluated faithfully.

use std::time::Duration;

use crashloop_kernel::Span;
use promql_parser::label::{METRIC_NAME, MatchOp};
use promql_parser::parser::{
    AggregateExpr, BinaryExpr, Call, Expr, LabelModifier, Offset, VectorMatchCardinality,
    VectorSelector,
};

use super::{Aggregation, Function, Group, Kind, Node, Operator, Selector, SetOperator};
use crate::alert::labels::{Label, LabelSet};
use crate::alert::metrics::Metric;
use crate::alert::monitoring::millis;

enum Operand {
    Number(f64),
    Vector(Box<Node>),
}

/// Compiles an expression from which [`scope`](super::scope) has taken the matchers that say which
/// pods it is for. An error continues "not checked: ".
pub(in crate::alert) fn compile(expr: &Expr) -> Result<Node, String> {
    vector(expr).map(|node| *node)
}

fn vector(expr: &Expr) -> Result<Box<Node>, String> {
    match operand(expr)? {
        Operand::Vector(node) => Ok(node),
        Operand::Number(_) => Err("it reads no metric".into()),
    }
}

fn operand(expr: &Expr) -> Result<Operand, String> {
    let kind = match expr {
        Expr::NumberLiteral(number) => return Ok(Operand::Number(number.val)),
        Expr::Paren(inner) => return operand(&inner.expr),
        Expr::Unary(negated) => match operand(&negated.expr)? {
            Operand::Number(number) => return Ok(Operand::Number(-number)),
            Operand::Vector(vector) => {
                let operator = Operator::Multiply;
                Kind::WithNumber { operator, vector, number: -1.0, number_first: true }
            }
        },
        Expr::Binary(binary) => match (operand(&binary.lhs)?, operand(&binary.rhs)?) {
            (Operand::Number(left), Operand::Number(right)) => {
                let folded = operator(binary)?.apply(left, right, left);
                return Ok(Operand::Number(folded.unwrap_or(f64::NAN)));
            }
            (Operand::Vector(vector), Operand::Number(number)) => Kind::WithNumber {
                operator: operator(binary)?,
                vector,
                number,
                number_first: false,
            },
            (Operand::Number(number), Operand::Vector(vector)) => {
                Kind::WithNumber { operator: operator(binary)?, vector, number, number_first: true }
            }
            (Operand::Vector(left), Operand::Vector(right)) => between(binary, left, right)?,
        },
        Expr::Aggregate(aggregate) => self::aggregate(aggregate)?,
        Expr::Call(call) => window(call)?,
        Expr::VectorSelector(selector) => Kind::Instant(self::selector(selector)?),
        Expr::Subquery(_) => return Err(unsupported("a subquery")),
        Expr::MatrixSelector(_) | Expr::StringLiteral(_) | Expr::Extension(_) => {
            return Err(
                "its value is not an instant vector, so Prometheus cannot alert on it".into()
            );
        }
    };
    Ok(Operand::Vector(Box::new(Node { text: expr.to_string(), kind })))
}

pub(in crate::alert) fn unsupported(what: impl std::fmt::Display) -> String {
    format!("it uses {what}, which is not supported")
}

fn operator(binary: &BinaryExpr) -> Result<Operator, String> {
    Operator::of(binary.op.id(), binary.return_bool()).ok_or_else(|| unsupported(binary.op))
}

fn between(binary: &BinaryExpr, left: Box<Node>, right: Box<Node>) -> Result<Kind, String> {
    let modifier = binary.modifier.clone().unwrap_or_default();
    if modifier.fill_values.lhs.or(modifier.fill_values.rhs).is_some() {
        return Err(unsupported("a fill modifier"));
    }
    let on = modifier.matching.as_ref().map_or(Ok(LabelSet::ALL), kept_labels)?;
    if let Some(operator) = SetOperator::of(binary.op.id()) {
        return Ok(Kind::Set { operator, left, right, on });
    }
    let group = match &modifier.card {
        VectorMatchCardinality::ManyToOne(taken) => Group::Left(label_set(&taken.labels)?),
        VectorMatchCardinality::OneToMany(taken) => Group::Right(label_set(&taken.labels)?),
        VectorMatchCardinality::OneToOne | VectorMatchCardinality::ManyToMany => Group::Neither,
    };
    Ok(Kind::Join { operator: operator(binary)?, left, right, on, group })
}

fn aggregate(aggregate: &AggregateExpr) -> Result<Kind, String> {
    let vector = vector(&aggregate.expr)?;
    let aggregation = Aggregation::of(aggregate.op.id())
        .ok_or_else(|| unsupported(format_args!("the aggregation {}", aggregate.op)))?;
    let by = aggregate.modifier.as_ref().map_or(Ok(LabelSet::NONE), kept_labels)?;
    Ok(Kind::Aggregate { aggregation, vector, by })
}

fn kept_labels(modifier: &LabelModifier) -> Result<LabelSet, String> {
    match modifier {
        LabelModifier::Include(names) => label_set(&names.labels),
        LabelModifier::Exclude(names) => Ok(LabelSet::of(&names.labels).complement()),
    }
}

fn label_set(names: &[String]) -> Result<LabelSet, String> {
    if names.iter().any(|name| name == METRIC_NAME) {
        return Err(unsupported("grouping by __name__"));
    }
    Ok(LabelSet::of(names))
}

fn window(call: &Call) -> Result<Kind, String> {
    let function = Function::named(call.func.name);
    let mut argument = call.args.args.first().map(Box::as_ref);
    while let Some(Expr::Paren(inner)) = argument {
        argument = Some(&inner.expr);
    }
    match (function, argument) {
        (Some(function), Some(Expr::MatrixSelector(matrix))) => {
            let range = millis(span_of(matrix.range));
            Ok(Kind::Window { function, selector: selector(&matrix.vs)?, range })
        }
        (Some(_), _) => Err(unsupported("a subquery")),
        (None, _) => Err(unsupported(format_args!("the function {}", call.func.name))),
    }
}

fn selector(selector: &VectorSelector) -> Result<Selector, String> {
    let (names, matchers): (Vec<_>, Vec<_>) =
        selector.matchers.matchers.iter().partition(|matcher| matcher.name == METRIC_NAME);
    let name = match (&selector.name, &names[..]) {
        _ if !selector.matchers.or_matchers.is_empty() => {
            return Err(unsupported("`or` between label matchers"));
        }
        (Some(name), []) => name,
        (None, [matcher]) if matcher.op == MatchOp::Equal => &matcher.value,
        _ => return Err(unsupported("a selector that does not name one metric")),
    };
    let metric = Metric::named(name)
        .ok_or_else(|| format!("it reads the metric {name}, which is not simulated"))?;
    let offset = match (&selector.at, &selector.offset) {
        (Some(_), _) => return Err(unsupported("the @ modifier")),
        (_, Some(Offset::Neg(_))) => return Err(unsupported("a negative offset")),
        (_, Some(Offset::Pos(offset))) => millis(span_of(*offset)),
        (_, None) => 0,
    };
    let known =
        matchers.into_iter().filter_map(|one| Some((Label::named(&one.name)?, one.clone())));
    Ok(Selector { metric, matchers: known.collect(), offset })
}

pub(super) fn span_of(duration: Duration) -> Span {
    Span::from_millis(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
}
