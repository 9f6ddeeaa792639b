//! From a syntax tree to a [`Node`], or to the reason why it cannot be evaluated faithfully.

use promql_parser::label::{METRIC_NAME, MatchOp};
use promql_parser::parser::token::{T_BOTTOMK, T_TOPK};
use promql_parser::parser::value::ValueType;
use promql_parser::parser::{
    AggregateExpr, AtModifier, BinaryExpr, Call, Expr, LabelModifier, Offset,
    VectorMatchCardinality, VectorSelector,
};

use super::aggregate::{Aggregation, Rank};
use super::function::{Map, Relabel};
use super::go_regex;
use super::join::Group;
use super::node::{Kind, Node, Selector};
use super::operator::{Operator, SetOperator, constant};
use super::rewrite::span_of;
use super::window::Function;
use crate::metrics::{Grouping, Metric};
use crate::monitoring::millis;

/// Compiles an expression whose subqueries all have a step. An error continues "not checked: ".
pub(crate) fn compile(expr: &Expr) -> Result<Node, String> {
    let kind = match (constant(expr), expr) {
        (Some(number), _) => Kind::Number(number),
        (_, Expr::Paren(inner)) => return compile(&inner.expr),
        (_, Expr::Unary(negated)) => Kind::WithNumber {
            operator: Operator::Multiply,
            vector: boxed(&negated.expr)?,
            number: -1.0,
            number_first: true,
        },
        (_, Expr::Binary(binary)) => self::binary(binary)?,
        (_, Expr::Aggregate(aggregate)) => self::aggregate(aggregate)?,
        (_, Expr::Call(call)) => self::call(call)?,
        (_, Expr::VectorSelector(selector)) => Kind::Instant(self::selector(selector)?),
        _ => {
            return Err(
                "its value is not an instant vector, so Prometheus cannot alert on it".into()
            );
        }
    };
    Ok(Node { text: quoted(expr), is_scalar: expr.value_type() == ValueType::Scalar, kind })
}

fn quoted(expr: &Expr) -> String {
    const MOST_CHARACTERS: usize = 120;
    let text = expr.to_string();
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

fn boxed(expr: &Expr) -> Result<Box<Node>, String> {
    compile(expr).map(Box::new)
}

pub(super) fn unsupported(what: impl std::fmt::Display) -> String {
    format!("it uses {what}, which is not supported")
}

fn binary(binary: &BinaryExpr) -> Result<Kind, String> {
    let (left, right) = (boxed(&binary.lhs)?, boxed(&binary.rhs)?);
    let modifier = binary.modifier.clone().unwrap_or_default();
    if modifier.fill_values.lhs.or(modifier.fill_values.rhs).is_some() {
        return Err(unsupported("a fill modifier"));
    }
    let on = modifier.matching.as_ref().map_or(Ok(Grouping::ALL), grouping)?;
    if let Some(operator) = SetOperator::of(binary.op.id()) {
        return Ok(Kind::Set { operator, left, right, on });
    }
    let operator = Operator::of(binary).ok_or_else(|| unsupported(binary.op))?;
    let with_number =
        |vector, number, number_first| Kind::WithNumber { operator, vector, number, number_first };
    // A scalar joins every series.
    let with_scalar = |operator, left, right, group| Kind::Join {
        operator,
        left,
        right,
        on: Grouping::NONE,
        group,
    };
    Ok(match (constant(&binary.lhs), constant(&binary.rhs), operator) {
        (_, Some(number), _) => with_number(left, number, false),
        (Some(number), ..) => with_number(right, number, true),
        _ if right.is_scalar => with_scalar(operator, left, right, Group::Left(Vec::new())),
        // A filter keeps the vector's value, whichever side it is on.
        (.., Operator::Filter(test)) if left.is_scalar => {
            with_scalar(Operator::Filter(test.mirrored()), right, left, Group::Left(Vec::new()))
        }
        _ if left.is_scalar => with_scalar(operator, left, right, Group::Right(Vec::new())),
        _ => {
            let group = match &modifier.card {
                VectorMatchCardinality::ManyToOne(taken) => Group::Left(names(&taken.labels)?),
                VectorMatchCardinality::OneToMany(taken) => Group::Right(names(&taken.labels)?),
                _ => Group::Neither,
            };
            Kind::Join { operator, left, right, on, group }
        }
    })
}

fn aggregate(aggregate: &AggregateExpr) -> Result<Kind, String> {
    let vector = boxed(&aggregate.expr)?;
    let token = aggregate.op.id();
    let by = aggregate.modifier.as_ref().map_or(Ok(Grouping::NONE), grouping)?;
    let count = aggregate.param.as_deref().and_then(constant).filter(|count| count.abs() < 1e18);
    match (Aggregation::of(token), token, count) {
        (Some(aggregation), ..) => Ok(Kind::Aggregate { aggregation, vector, by }),
        (_, T_TOPK | T_BOTTOMK, Some(count)) => {
            let rank = Rank { count: count as usize, is_top: token == T_TOPK };
            Ok(Kind::Rank { rank, vector, by })
        }
        (_, T_TOPK | T_BOTTOMK, None) => Err(unsupported("a count that is not a plain number")),
        _ => Err(unsupported(format_args!("the aggregation {}", aggregate.op))),
    }
}

fn grouping(modifier: &LabelModifier) -> Result<Grouping, String> {
    match modifier {
        LabelModifier::Include(kept) => names(&kept.labels).map(Grouping::Only),
        LabelModifier::Exclude(dropped) => Ok(Grouping::Without(dropped.labels.clone())),
    }
}

/// Series are kept without their metric's name, which alerts and joins both leave out.
fn names(labels: &[String]) -> Result<Vec<String>, String> {
    match labels.iter().any(|label| label == METRIC_NAME) {
        true => Err(unsupported("__name__ as a label")),
        false => Ok(labels.to_vec()),
    }
}

fn call(call: &Call) -> Result<Kind, String> {
    let name = call.func.name;
    let refused = || unsupported(format_args!("the function {name}"));
    let arguments: Vec<_> = call.args.args.iter().map(|argument| bare(argument)).collect();
    let Some((&first, rest)) = arguments.split_first() else {
        return if name == "time" { Ok(Kind::Time) } else { Err(refused()) };
    };
    match name {
        // The order of series means nothing to an alert.
        "vector" | "sort" | "sort_desc" => Ok(compile(first)?.kind),
        "scalar" => Ok(Kind::Scalar(boxed(first)?)),
        "absent" => Ok(Kind::Absent { vector: boxed(first)?, labels: absent_labels(first) }),
        "absent_over_time" => {
            let text = quoted(first);
            let kind = window(Function::Present, first)?;
            let vector = Box::new(Node { text, is_scalar: false, kind });
            Ok(Kind::Absent { vector, labels: absent_labels(first) })
        }
        "label_replace" | "label_join" => {
            Ok(Kind::Relabel { relabel: relabel(name, rest)?, vector: boxed(first)? })
        }
        _ => {
            if let Some(function) = Function::named(name) {
                return window(function, first);
            }
            let numbers: Option<Vec<_>> = rest.iter().copied().map(constant).collect();
            let map = numbers.and_then(|numbers| Map::named(name, &numbers)).ok_or_else(refused)?;
            Ok(Kind::Map { map, vector: boxed(first)? })
        }
    }
}

fn bare(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(inner) = expr {
        expr = &inner.expr;
    }
    expr
}

fn window(function: Function, argument: &Expr) -> Result<Kind, String> {
    match argument {
        Expr::MatrixSelector(matrix) => {
            let range = millis(span_of(matrix.range));
            Ok(Kind::Window { function, selector: selector(&matrix.vs)?, range })
        }
        Expr::Subquery(subquery) => Ok(Kind::Subquery {
            function,
            vector: boxed(&subquery.expr)?,
            range: millis(span_of(subquery.range)),
            step: millis(span_of(subquery.step.unwrap_or_default())).max(1),
            offset: offset(subquery.at.as_ref(), subquery.offset.as_ref())?,
        }),
        _ => Err(unsupported(format_args!("{argument} as a range"))),
    }
}

fn relabel(function: &str, arguments: &[&Expr]) -> Result<Relabel, String> {
    let texts = arguments.iter().filter_map(|argument| match argument {
        Expr::StringLiteral(text) => Some(text.val.clone()),
        _ => None,
    });
    match (function, &names(&texts.collect::<Vec<_>>())?[..]) {
        (_, [target, ..]) if target.is_empty() => {
            Err(format!("Prometheus would fail to evaluate it, as {function} names no label"))
        }
        ("label_replace", [target, replacement, source, pattern]) => {
            let regex = go_regex::parse(pattern)
                .map_err(|problem| format!("Prometheus would fail to evaluate it, as {problem}"))?;
            let target = target.clone();
            let replacement = replacement.clone();
            Ok(Relabel::Replace { target, replacement, source: source.clone(), regex })
        }
        ("label_join", [target, separator, sources @ ..]) => {
            let target = target.clone();
            let separator = separator.clone();
            Ok(Relabel::Join { target, separator, sources: sources.to_vec() })
        }
        _ => Err(unsupported(format_args!("these arguments to {function}"))),
    }
}

/// `absent` gives its result the labels that a selector sets with `=`, and mentions no further.
fn absent_labels(argument: &Expr) -> Vec<(String, String)> {
    let matchers = match argument {
        Expr::VectorSelector(selector) => &selector.matchers.matchers[..],
        Expr::MatrixSelector(matrix) => &matrix.vs.matchers.matchers,
        _ => &[],
    };
    let mut seen = Vec::new();
    let labels = matchers.iter().filter(|matcher| matcher.name != METRIC_NAME).map(|matcher| {
        let sets = matcher.op == MatchOp::Equal && !seen.contains(&&matcher.name);
        seen.extend(sets.then_some(&matcher.name));
        (matcher.name.clone(), if sets { matcher.value.clone() } else { String::new() })
    });
    labels.collect()
}

/// The one metric that a selector names, if it names one.
pub(crate) fn metric_name(selector: &VectorSelector) -> Option<&str> {
    let mut names = selector.matchers.matchers.iter().filter(|one| one.name == METRIC_NAME);
    match (&selector.name, names.next(), names.next()) {
        (Some(name), None, _) => Some(name),
        (None, Some(matcher), None) if matcher.op == MatchOp::Equal => Some(&matcher.value),
        _ => None,
    }
}

fn selector(selector: &VectorSelector) -> Result<Selector, String> {
    if !selector.matchers.or_matchers.is_empty() {
        return Err(unsupported("`or` between label matchers"));
    }
    let name = metric_name(selector)
        .ok_or_else(|| unsupported("a selector that does not name one metric"))?;
    let metric = Metric::named(name)
        .ok_or_else(|| format!("it reads the metric {name}, which is not simulated"))?;
    let matchers = selector.matchers.matchers.iter().filter(|one| one.name != METRIC_NAME);
    let offset = offset(selector.at.as_ref(), selector.offset.as_ref())?;
    Ok(Selector { metric, matchers: matchers.cloned().collect(), offset })
}

fn offset(at: Option<&AtModifier>, offset: Option<&Offset>) -> Result<i64, String> {
    match (at, offset) {
        (Some(_), _) => Err(unsupported("the @ modifier")),
        (_, Some(Offset::Neg(_))) => Err(unsupported("a negative offset")),
        (_, Some(Offset::Pos(offset))) => Ok(millis(span_of(*offset))),
        (_, None) => Ok(0),
    }
}
