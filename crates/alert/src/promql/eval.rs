//! Evaluates an expression at every tick of a trial (promql/engine.go).

use super::column::{Column, EvalError, Values, any_at, merged};
use super::join::{join, set};
use super::node::{Kind, Node, Selector};
use super::window::Window;
use crate::metrics::{Labels, Sample, Scraped};
use crate::monitoring::Ticks;

/// How long a sample stays current, in milliseconds: the default `--query.lookback-delta`.
pub(crate) const LOOKBACK: i64 = 300_000;

impl Node {
    pub(crate) fn evaluate(
        &self,
        scraped: &Scraped,
        ticks: Ticks,
    ) -> Result<Vec<Column>, EvalError> {
        let of = |node: &Self| node.evaluate(scraped, ticks);
        let prometheus = scraped.prometheus;
        let one = |labels, value: &dyn Fn(usize) -> Option<f64>| {
            vec![Column { labels, values: (0..ticks.count).map(value).collect() }]
        };
        Ok(match &self.kind {
            Kind::Instant(selector) => {
                selector.columns(scraped, |samples| newest(samples, selector, scraped, ticks))
            }
            Kind::Window { function, selector, range } => selector.columns(scraped, |samples| {
                let mut window = Window::new(*function, *range, prometheus, samples);
                ticks.iter().map(|now| window.ending_at(now - selector.offset)).collect()
            }),
            &Kind::Subquery { function, ref vector, range, step, offset } => {
                let steps = steps(scraped, ticks, range, step, offset);
                vector.size(scraped, steps).ok_or(EvalError::TooManySteps)?;
                let mut columns = vector.evaluate(scraped, steps)?;
                for Column { values, .. } in &mut columns {
                    let samples = steps.iter().zip(&*values);
                    let samples: Vec<_> = samples
                        .filter_map(|(at, &value)| Some(Sample { at, value: value? }))
                        .collect();
                    let mut window = Window::of_any_numbers(function, range, prometheus, &samples);
                    *values = ticks.iter().map(|now| window.ending_at(now - offset)).collect();
                }
                columns
            }
            Kind::Number(number) => one(Labels::default(), &|_| Some(*number)),
            Kind::Time => {
                one(Labels::default(), &|tick| Some((scraped.epoch + ticks.at(tick)) as f64 / 1e3))
            }
            Kind::Scalar(vector) => {
                let columns = of(vector)?;
                one(Labels::default(), &|tick| {
                    let mut values = columns.iter().filter_map(|column| column.values[tick]);
                    Some(values.next().filter(|_| values.next().is_none()).unwrap_or(f64::NAN))
                })
            }
            Kind::Absent { vector, labels } => {
                let columns = of(vector)?;
                let labels = Labels::default().with(labels.iter().map(|(k, v)| (&**k, &**v)));
                one(labels, &|tick| (!any_at(&columns, tick)).then_some(1.0))
            }
            Kind::Map { map, vector } => mapped(of(vector)?, |value| map.apply(value)),
            Kind::Relabel { relabel, vector } => {
                let mut columns = of(vector)?;
                for Column { labels, .. } in &mut columns {
                    relabel.apply(labels, |label| scraped.subject.makes_up(label))?;
                }
                merged(columns).ok_or(EvalError::SameLabels)?
            }
            &Kind::WithNumber { operator, ref vector, number, number_first } => {
                mapped(of(vector)?, |value| match number_first {
                    true => operator.apply(number, value, value),
                    false => operator.apply(value, number, value),
                })
            }
            Kind::Join { operator, left, right, on, group } => {
                join(*operator, (&of(left)?, &of(right)?), on, group, prometheus)?
            }
            Kind::Set { operator, left, right, on } => set(*operator, of(left)?, of(right)?, on)?,
            Kind::Aggregate { aggregation, vector, by } => {
                aggregation.apply(&of(vector)?, by, prometheus)
            }
            Kind::Rank { rank, vector, by } => {
                let mut columns = of(vector)?;
                rank.apply(&mut columns, by)?;
                columns
            }
        })
    }
}

impl Selector {
    fn columns(&self, scraped: &Scraped, values: impl Fn(&[Sample]) -> Values) -> Vec<Column> {
        let selected = self.select(scraped);
        selected
            .map(|one| Column { labels: one.labels.clone(), values: values(&one.samples) })
            .collect()
    }
}

fn mapped(mut columns: Vec<Column>, map: impl Fn(f64) -> Option<f64>) -> Vec<Column> {
    for column in &mut columns {
        column.values.iter_mut().for_each(|slot| *slot = slot.and_then(&map));
    }
    columns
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

/// When a subquery is evaluated for these ticks: at multiples of `step` on Prometheus' clock.
fn steps(scraped: &Scraped, ticks: Ticks, range: i64, step: i64, offset: i64) -> Ticks {
    let opens = ticks.first - offset - range;
    let first = opens + (-(scraped.epoch + opens)).rem_euclid(step);
    let last = ticks.at(ticks.count.saturating_sub(1)) - offset;
    let count = ((last - first).div_euclid(step) + 1).max(0) as usize;
    Ticks { first, every: step, count }
}
