//! Operators between two vectors (promql/engine.go).

use super::aggregate::groups;
use super::column::{Column, EvalError, any_at, merged};
use super::operator::{Operator, SetOperator};
use crate::metrics::Grouping;
use crate::monitoring::Prometheus;

/// Which side of a join may have many series to the other's one, and the labels that it takes over.
#[derive(Clone, Debug)]
pub(crate) enum Group {
    Neither,
    Left(Vec<String>),
    Right(Vec<String>),
}

pub(super) fn set(
    operator: SetOperator,
    left: Vec<Column>,
    right: Vec<Column>,
    on: &Grouping,
) -> Result<Vec<Column>, EvalError> {
    // Keeps the samples of `vector` that have a partner in `other`, or those that have none.
    let sift = |mut vector: Vec<Column>, other: &[Column], partnered: bool| {
        let partners = groups(other, on);
        for column in &mut vector {
            let partners = partners.get(&column.labels.grouped(on)).map_or(&[][..], Vec::as_slice);
            for (tick, slot) in column.values.iter_mut().enumerate() {
                if slot.is_some() && any_at(partners.iter().copied(), tick) != partnered {
                    *slot = None;
                }
            }
        }
        vector
    };
    match operator {
        SetOperator::And => Ok(sift(left, &right, true)),
        SetOperator::Unless => Ok(sift(left, &right, false)),
        SetOperator::Or => {
            let rest = sift(right, &left, false);
            merged(left.into_iter().chain(rest)).ok_or(EvalError::SameLabels)
        }
    }
}

pub(super) fn join(
    operator: Operator,
    (left, right): (&[Column], &[Column]),
    on: &Grouping,
    group: &Group,
    prometheus: Prometheus,
) -> Result<Vec<Column>, EvalError> {
    let (many, one) = if matches!(group, Group::Right(_)) { (right, left) } else { (left, right) };
    let partners = groups(one, on);

    // Twins on the "one" side are an error even if nothing matches them, unless nothing is there.
    for twins in partners.values().filter(|twins| twins.len() > 1) {
        let clashes = |tick: usize| {
            twins.iter().filter(|twin| twin.values[tick].is_some()).count() > 1
                && any_at(many, tick)
        };
        if (0..twins[0].values.len()).any(clashes) {
            return Err(EvalError::Clash);
        }
    }

    let with = |operator: Operator| {
        let pairs = many.iter().flat_map(|column| {
            let partners = partners.get(&column.labels.grouped(on)).into_iter().flatten();
            partners.map(move |&partner| pair(operator, column, partner, on, group))
        });
        merged(pairs).ok_or(EvalError::Clash)
    };
    if matches!(operator, Operator::Filter(_)) && prometheus.finds_clashes_before_filtering() {
        with(Operator::Add)?;
    }
    with(operator)
}

/// The result for one series of the "many" side and its partner.
fn pair(operator: Operator, many: &Column, one: &Column, on: &Grouping, group: &Group) -> Column {
    let (left, right, labels) = match group {
        Group::Neither => (many, one, many.labels.grouped(on)),
        Group::Left(taken) => (many, one, many.labels.taking(taken, &one.labels)),
        Group::Right(taken) => (one, many, many.labels.taking(taken, &one.labels)),
    };
    let pairs = left.values.iter().zip(&right.values);
    let values = pairs.map(|(&left, &right)| operator.apply(left?, right?, left?));
    Column { labels, values: values.collect() }
}
