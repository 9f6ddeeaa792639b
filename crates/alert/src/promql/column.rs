//! The result of an expression.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::metrics::Labels;

pub(super) type Values = Vec<Option<f64>>;

/// One series of a result, with its value at each tick. No two in a result have the same labels.
#[derive(Debug)]
pub(crate) struct Column {
    pub labels: Labels,
    pub values: Values,
}

/// Why an evaluation has no result. Each continues "not checked: ".
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum EvalError {
    #[error(
        "Prometheus would fail to evaluate it, as one of its joins finds several series where it \
         allows one; match on more labels, or aggregate first"
    )]
    Clash,
    #[error(
        "Prometheus would fail to evaluate it, as it gives several series the same labels; keep \
         a label that tells them apart"
    )]
    SameLabels,
    #[error("its topk or bottomk must choose among equal values, and Prometheus may pick any")]
    Tie,
    #[error("its label_replace depends on the real value of {0}, which is not known")]
    UnknownLabel(String),
    #[error("its subquery has too many steps")]
    TooManySteps,
    #[error("it has more alerts than its group's limit of {0}, so Prometheus would drop them all")]
    OverLimit(u64),
}

/// Makes one series of those with the same labels, unless two of them have a value at one tick.
pub(crate) fn merged(all: impl IntoIterator<Item = Column>) -> Option<Vec<Column>> {
    let mut by_labels = BTreeMap::new();
    for Column { labels, values } in all {
        match by_labels.entry(labels) {
            Entry::Vacant(place) => {
                place.insert(values);
            }
            Entry::Occupied(mut known) => {
                for (slot, value) in known.get_mut().iter_mut().zip(values) {
                    if value.is_some_and(|value| slot.replace(value).is_some()) {
                        return None;
                    }
                }
            }
        }
    }
    Some(by_labels.into_iter().map(|(labels, values)| Column { labels, values }).collect())
}

/// Whether any of `columns` has a value at `tick`.
pub(super) fn any_at<'c>(columns: impl IntoIterator<Item = &'c Column>, tick: usize) -> bool {
    columns.into_iter().any(|column| column.values[tick].is_some())
}
