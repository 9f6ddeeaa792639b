//! Aggregations (promql/engine.go).

use std::collections::BTreeMap;

use promql_parser::parser::token::{self, TokenId};

use super::column::{Column, EvalError};
use super::operator::{Sum, running_mean};
use crate::metrics::{Grouping, Labels};
use crate::monitoring::Prometheus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aggregation {
    Sum,
    Avg,
    Max,
    Min,
    Count,
    Group,
}

impl Aggregation {
    pub(super) fn of(token: TokenId) -> Option<Self> {
        match token {
            token::T_SUM => Some(Self::Sum),
            token::T_AVG => Some(Self::Avg),
            token::T_MAX => Some(Self::Max),
            token::T_MIN => Some(Self::Min),
            token::T_COUNT => Some(Self::Count),
            token::T_GROUP => Some(Self::Group),
            _ => None,
        }
    }

    pub(super) fn apply(self, vector: &[Column], by: &Grouping, on: Prometheus) -> Vec<Column> {
        let column = |(labels, members): (Labels, Vec<&Column>)| {
            let at =
                |tick: usize| self.reduce(members.iter().filter_map(move |m| m.values[tick]), on);
            Column { labels, values: (0..members[0].values.len()).map(at).collect() }
        };
        groups(vector, by).into_iter().map(column).collect()
    }

    /// As in Prometheus, any number beats NaN.
    #[inline]
    fn reduce(self, values: impl Iterator<Item = f64> + Clone, on: Prometheus) -> Option<f64> {
        values.clone().next()?;
        Some(match self {
            Self::Sum if on.compensates_sums() => Sum::of(values).total(),
            Self::Sum => values.sum(),
            Self::Avg if on.averages_directly() => Sum::of(values).mean(),
            Self::Avg => running_mean(values).0,
            Self::Max => values.fold(f64::NAN, f64::max),
            Self::Min => values.fold(f64::NAN, f64::min),
            Self::Count => values.count() as f64,
            Self::Group => 1.0,
        })
    }
}

/// Keeps the `count` greatest values of each group, or the least.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rank {
    pub count: usize,
    pub is_top: bool,
}

impl Rank {
    pub(super) fn apply(self, vector: &mut [Column], by: &Grouping) -> Result<(), EvalError> {
        let mut groups: BTreeMap<Labels, Vec<&mut Column>> = BTreeMap::new();
        for column in vector {
            groups.entry(column.labels.grouped(by)).or_default().push(column);
        }
        let sign = if self.is_top { -1.0 } else { 1.0 };
        // NaN comes last either way.
        let key = |value: f64| (value.is_nan(), if value.is_nan() { 0.0 } else { sign * value });
        let mut ranked = Vec::new();
        for members in groups.values_mut().filter(|members| members.len() > self.count) {
            for tick in 0..members[0].values.len() {
                let present = members.iter().enumerate();
                ranked.clear();
                ranked.extend(present.filter_map(|(n, one)| Some((key(one.values[tick]?), n))));
                ranked.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
                let (kept, dropped) = ranked.split_at(self.count.min(ranked.len()));
                if kept.last().zip(dropped.first()).is_some_and(|(last, next)| last.0 == next.0) {
                    return Err(EvalError::Tie);
                }
                dropped.iter().for_each(|&(_, member)| members[member].values[tick] = None);
            }
        }
        Ok(())
    }
}

/// The series that share their labels in `by`. No group is empty.
pub(super) fn groups<'c>(vector: &'c [Column], by: &Grouping) -> BTreeMap<Labels, Vec<&'c Column>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for column in vector {
        groups.entry(column.labels.grouped(by)).or_default().push(column);
    }
    groups
}
