//! Evaluates an expression at every tick of a trial (promql/engine.go).

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::window::Window;
use super::{Aggregation, Group, Kind, Node, Operator, Selector, SetOperator};
use crate::alert::labels::{LabelSet, Labels};
use crate::alert::monitoring::Ticks;
use crate::alert::scrape::{Sample, Scraped};

/// How long a sample stays current, in milliseconds: the default `--query.lookback-delta`.
const LOOKBACK: i64 = 300_000;

type Values = Vec<Option<f64>>;

/// One series of a result, with its value at each tick. No two in a result have the same labels.
#[derive(Debug)]
pub(in crate::alert) struct Column {
    pub labels: Labels,
    pub values: Values,
}

/// A join found several series where it allows one, so Prometheus fails the evaluation.
#[derive(Clone, Copy, Debug)]
pub(in crate::alert) struct Clash;

impl Node {
    pub(in crate::alert) fn evaluate(
        &self,
        scraped: &Scraped,
        ticks: Ticks,
    ) -> Result<Vec<Column>, Clash> {
        let of = |node: &Self| node.evaluate(scraped, ticks);
        Ok(match &self.kind {
            Kind::Instant(selector) => {
                selector.columns(scraped, |samples| newest(samples, selector, scraped, ticks))
            }
            Kind::Window { function, selector, range } => selector.columns(scraped, |samples| {
                let mut window = Window::new(*function, *range, scraped.prometheus, samples);
                ticks.iter().map(|now| window.ending_at(now - selector.offset)).collect()
            }),
            &Kind::WithNumber { operator, ref vector, number, number_first } => {
                let mut columns = of(vector)?;
                for slot in columns.iter_mut().flat_map(|column| &mut column.values) {
                    *slot = slot.and_then(|value| match number_first {
                        true => operator.apply(number, value, value),
                        false => operator.apply(value, number, value),
                    });
                }
                columns
            }
            Kind::Join { operator, left, right, on, group } => {
                join(*operator, &of(left)?, &of(right)?, *on, *group)?
            }
            Kind::Set { operator, left, right, on } => set(*operator, of(left)?, of(right)?, *on)?,
            Kind::Aggregate { aggregation, vector, by } => {
                columns(aggregate(*aggregation, &of(vector)?, *by))
            }
        })
    }
}

impl Selector {
    fn columns(&self, scraped: &Scraped, values: impl Fn(&[Sample]) -> Values) -> Vec<Column> {
        let selected = self.select(scraped);
        selected.map(|one| Column { labels: one.labels, values: values(&one.samples) }).collect()
    }
}

/// At each tick the newest sample, unless it is too old or a later scrape has marked it stale.
fn newest(samples: &[Sample], selector: &Selector, scraped: &Scraped, ticks: Ticks) -> Values {
    let mut seen = 0;
    let value = |tick: i64| {
        let now = tick - selector.offset;
        while samples.get(seen).is_some_and(|sample| sample.at <= now) {
            seen += 1;
        }
        let sample = samples[..seen].last()?;
        let is_stale = now - sample.at >= scraped.scrapes.every;
        let is_recent = sample.at >= scraped.prometheus.first_included(now - LOOKBACK);
        (is_recent && !is_stale).then_some(sample.value)
    };
    ticks.iter().map(value).collect()
}

fn columns(by_labels: BTreeMap<Labels, Values>) -> Vec<Column> {
    by_labels.into_iter().map(|(labels, values)| Column { labels, values }).collect()
}

fn aggregate(
    aggregation: Aggregation,
    vector: &[Column],
    by: LabelSet,
) -> BTreeMap<Labels, Values> {
    let mut groups = BTreeMap::new();
    for Column { labels, values } in vector {
        let group = groups.entry(labels.only(by)).or_insert_with(|| vec![None; values.len()]);
        for (so_far, value) in group.iter_mut().zip(values) {
            if let Some(value) = *value {
                *so_far = Some(aggregation.fold(*so_far, value));
            }
        }
    }
    groups
}

/// Adds a series to a result. Two with the same labels are one, if they take turns.
fn merge(into: &mut BTreeMap<Labels, Values>, labels: Labels, values: Values) -> Result<(), Clash> {
    match into.entry(labels) {
        Entry::Vacant(place) => {
            place.insert(values);
        }
        Entry::Occupied(mut known) => {
            for (slot, value) in known.get_mut().iter_mut().zip(values) {
                if value.is_some_and(|value| slot.replace(value).is_some()) {
                    return Err(Clash);
                }
            }
        }
    }
    Ok(())
}

fn set(
    operator: SetOperator,
    left: Vec<Column>,
    right: Vec<Column>,
    on: LabelSet,
) -> Result<Vec<Column>, Clash> {
    // Keeps the samples of `vector` that have a partner in `other`, or those that have none.
    let sift = |mut vector: Vec<Column>, other: &[Column], partnered: bool| {
        let partners = aggregate(Aggregation::Count, other, on);
        for column in &mut vector {
            let partners = partners.get(&column.labels.only(on));
            for (tick, slot) in column.values.iter_mut().enumerate() {
                if partners.is_some_and(|count| count[tick].is_some()) != partnered {
                    *slot = None;
                }
            }
        }
        vector
    };
    Ok(match operator {
        SetOperator::And => sift(left, &right, true),
        SetOperator::Unless => sift(left, &right, false),
        SetOperator::Or => {
            let (rest, mut union) = (sift(right, &left, false), BTreeMap::new());
            for Column { labels, values } in left.into_iter().chain(rest) {
                merge(&mut union, labels, values)?;
            }
            columns(union)
        }
    })
}

fn join(
    operator: Operator,
    left: &[Column],
    right: &[Column],
    on: LabelSet,
    group: Group,
) -> Result<Vec<Column>, Clash> {
    let (many, one, kept, taken) = match group {
        Group::Neither => (left, right, on, LabelSet::NONE),
        Group::Left(taken) => (left, right, LabelSet::ALL, taken),
        Group::Right(taken) => (right, left, LabelSet::ALL, taken),
    };
    let mut partners: BTreeMap<Labels, Vec<&Column>> = BTreeMap::new();
    for column in one {
        partners.entry(column.labels.only(on)).or_default().push(column);
    }

    // Twins on the "one" side are an error even if nothing matches them, unless nothing is there.
    for twins in partners.values().filter(|twins| twins.len() > 1) {
        let clashes = |tick: usize| {
            twins.iter().filter(|twin| twin.values[tick].is_some()).count() > 1
                && many.iter().any(|column| column.values[tick].is_some())
        };
        if (0..twins[0].values.len()).any(clashes) {
            return Err(Clash);
        }
    }

    let mut result = BTreeMap::new();
    for column in many {
        for partner in partners.get(&column.labels.only(on)).into_iter().flatten() {
            let (left, right) = match group {
                Group::Right(_) => (&partner.values, &column.values),
                Group::Neither | Group::Left(_) => (&column.values, &partner.values),
            };
            let pairs = left.iter().zip(right);
            let values = pairs.map(|(&left, &right)| operator.apply(left?, right?, left?));
            let labels = column.labels.only(kept).taking(taken, &partner.labels);
            merge(&mut result, labels, values.collect())?;
        }
    }
    Ok(columns(result))
}
