//! Statistics of weighted matches.

use std::collections::BTreeMap;

use super::fit::Match;
use super::hypothesis::Hypothesis;
use super::range::Range;

/// A reading's matches are thinned to this many of equal weight.
const SAMPLE: usize = 200;

pub(super) type Member<'f> = (&'f Hypothesis, &'f Match);

pub(super) fn weight(group: &[Member<'_>]) -> f64 {
    group.iter().map(|(_, found)| found.weight).sum()
}

/// How many matches of equal weight would say as much.
pub(super) fn effective_size(group: &[Member<'_>]) -> f64 {
    let total = weight(group);
    group.iter().map(|(_, found)| (found.weight / total).powi(2)).sum::<f64>().recip()
}

/// Systematic resampling: the members at evenly spaced points along the running total of weight.
pub(super) fn thin<'f>(group: &[Member<'f>]) -> Vec<Member<'f>> {
    let step = weight(group) / SAMPLE as f64;
    let mut sample = Vec::with_capacity(SAMPLE);
    let mut passed = 0.0;
    for &member in group {
        passed += member.1.weight;
        while sample.len() < SAMPLE && (sample.len() as f64 + 0.5) * step < passed {
            sample.push(member);
        }
    }
    sample
}

/// What the windows cover, from the `RANK`th lowest to the `RANK`th highest of a full sample.
pub(super) fn central<const RANK: usize>(
    sample: &[Member<'_>],
    of: impl Fn(&Match) -> Range,
) -> Range {
    let (mut lows, mut negated_highs) = ([f64::INFINITY; RANK], [f64::INFINITY; RANK]);
    for (_, found) in sample {
        let window = of(found);
        keep_least(&mut lows, window.low);
        keep_least(&mut negated_highs, -window.high);
    }
    let rank = RANK.min(sample.len()).saturating_sub(1);
    Range::new(lows[rank], -negated_highs[rank])
}

/// Puts `value` in its place in a rising list, if it has one.
fn keep_least(least: &mut [f64], mut value: f64) {
    if least.last().is_some_and(|&last| value < last) {
        for kept in least {
            (*kept, value) = (kept.min(value), kept.max(value));
        }
    }
}

pub(super) fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(item, _)| item)
}
