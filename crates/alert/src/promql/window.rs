//! Functions of a range of samples (promql/functions.go).
//!
//! Floating-point steps keep Prometheus's order, because rules such as `rate(..) * 300 > 1` sit
//! exactly on their threshold.

use super::operator::{Sum, running_mean};
use crate::metrics::Sample;
use crate::monitoring::Prometheus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Rate,
    Irate,
    Increase,
    Delta,
    Idelta,
    Changes,
    Resets,
    Min,
    Max,
    Sum,
    Avg,
    Count,
    Last,
    Present,
}

impl Function {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "rate" => Self::Rate,
            "irate" => Self::Irate,
            "increase" => Self::Increase,
            "delta" => Self::Delta,
            "idelta" => Self::Idelta,
            "changes" => Self::Changes,
            "resets" => Self::Resets,
            "min_over_time" => Self::Min,
            "max_over_time" => Self::Max,
            "sum_over_time" => Self::Sum,
            "avg_over_time" => Self::Avg,
            "count_over_time" => Self::Count,
            "last_over_time" => Self::Last,
            "present_over_time" => Self::Present,
            _ => return None,
        })
    }

    /// Whether it measures change, and so needs two samples to see any.
    pub(crate) fn measures_change(self) -> bool {
        self.extrapolates() || matches!(self, Self::Irate | Self::Idelta | Self::Changes)
    }

    /// Whether it stretches the change that it sees towards the edges of its window.
    pub(crate) fn extrapolates(self) -> bool {
        matches!(self, Self::Rate | Self::Increase | Self::Delta)
    }

    /// What a sample adds to the running total, given the value before it.
    #[inline]
    fn contribution(self, before: f64, value: f64) -> f64 {
        match self {
            Self::Rate | Self::Increase if value < before => before,
            Self::Changes => f64::from(value != before && !(value.is_nan() && before.is_nan())),
            Self::Resets => f64::from(value < before),
            Self::Sum | Self::Avg => value,
            _ => 0.0,
        }
    }
}

/// A window that slides forwards over one series, at a cost that does not grow with its length.
pub(super) struct Window<'a> {
    function: Function,
    range: i64,
    prometheus: Prometheus,
    samples: &'a [Sample],
    /// The window holds `samples[start..end]`.
    start: usize,
    end: usize,
    /// The contributions of all its samples but the first.
    total: f64,
    /// Whether the samples are whole numbers, as all that are scraped are. Only then is `total`
    /// exact; otherwise each window is added up afresh.
    is_whole: bool,
    /// The newest of the least or greatest samples, unless it has left the window.
    extreme: usize,
}

impl<'a> Window<'a> {
    pub(super) fn new(
        function: Function,
        range: i64,
        prometheus: Prometheus,
        samples: &'a [Sample],
    ) -> Self {
        let start = 0;
        let end = 0;
        let extreme = 0;
        Self {
            function,
            range,
            prometheus,
            samples,
            start,
            end,
            total: 0.0,
            is_whole: true,
            extreme,
        }
    }

    /// A window over the results of a subquery.
    pub(super) fn of_any_numbers(
        function: Function,
        range: i64,
        prometheus: Prometheus,
        samples: &'a [Sample],
    ) -> Self {
        let is_whole = samples.iter().all(|sample| sample.value.fract() == 0.0);
        Self { is_whole, ..Self::new(function, range, prometheus, samples) }
    }

    /// The function's value for the window that ends at `now`, which must not go back.
    #[inline]
    pub(super) fn ending_at(&mut self, now: i64) -> Option<f64> {
        self.slide(now);
        let inside = &self.samples[self.start..self.end];
        let (first, last) = (inside.first()?, inside.last()?);
        let values = || inside.iter().map(|sample| sample.value);
        match self.function {
            Function::Rate | Function::Increase | Function::Delta => self.extrapolate(inside, now),
            Function::Irate => {
                let [before, _] = inside.last_chunk()?;
                let reset = last.value < before.value;
                let rise = if reset { last.value } else { last.value - before.value };
                Some(rise / seconds(last.at - before.at))
            }
            Function::Idelta => Some(last.value - inside.last_chunk::<2>()?[0].value),
            Function::Changes | Function::Resets => Some(self.total),
            Function::Min | Function::Max => Some(self.samples[self.extreme].value),
            Function::Sum if self.is_whole => Some(first.value + self.total),
            Function::Sum => Some(Sum::of(values()).total()),
            Function::Avg if !self.prometheus.averages_directly() => Some(running_mean(values()).1),
            Function::Avg if self.is_whole => {
                Some((first.value + self.total) / inside.len() as f64)
            }
            Function::Avg => Some(Sum::of(values()).mean()),
            Function::Present => Some(1.0),
            Function::Count => Some(inside.len() as f64),
            Function::Last => Some(last.value),
        }
    }

    #[inline]
    fn slide(&mut self, now: i64) {
        let Self { function, samples, .. } = *self;
        let step = |to: usize| function.contribution(samples[to - 1].value, samples[to].value);
        let mut unranked = self.end;
        while samples.get(self.end).is_some_and(|sample| sample.at <= now) {
            if self.end > self.start {
                self.total += step(self.end);
            }
            self.end += 1;
        }
        let opens = self.prometheus.first_included(now - self.range);
        while self.start < self.end && samples[self.start].at < opens {
            self.start += 1;
            if self.start < self.end {
                self.total -= step(self.start);
            }
        }

        let sign = match function {
            Function::Max => 1.0,
            Function::Min => -1.0,
            _ => return,
        };
        if self.extreme < self.start {
            self.extreme = self.start;
            unranked = self.start;
        }
        for index in unranked..self.end {
            let extreme = samples[self.extreme].value;
            if sign * samples[index].value >= sign * extreme || extreme.is_nan() {
                self.extreme = index;
            }
        }
    }

    /// The change between the outer samples, stretched towards the window's edges.
    #[inline]
    fn extrapolate(&self, inside: &[Sample], now: i64) -> Option<f64> {
        let [first, .., last] = inside else { return None };
        let resets =
            || inside.windows(2).map(|two| self.function.contribution(two[0].value, two[1].value));
        let change = match self.is_whole {
            true => last.value - first.value + self.total,
            false => resets().fold(last.value - first.value, |change, reset| change + reset),
        };
        let sampled = seconds(last.at - first.at);
        let step = sampled / (inside.len() - 1) as f64;
        // A series that stops well short of an edge is taken to end half a step further on.
        let halved = |gap: f64| if gap >= step * 1.1 { step / 2.0 } else { gap };
        // A counter is not extended back to below zero.
        let is_rising_counter =
            self.function != Function::Delta && change > 0.0 && first.value >= 0.0;
        let clamped = |gap: f64| match is_rising_counter {
            true => gap.min(sampled * (first.value / change)),
            false => gap,
        };

        let to_start = seconds(first.at - (now - self.range));
        let to_start = match self.prometheus.halves_before_clamping() {
            true => clamped(halved(to_start)),
            false => halved(clamped(to_start)),
        };
        let mut factor = (sampled + to_start + halved(seconds(now - last.at))) / sampled;
        if self.function == Function::Rate {
            factor /= seconds(self.range);
        }
        Some(change * factor)
    }
}

#[inline]
fn seconds(millis: i64) -> f64 {
    millis as f64 / 1000.0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `function` over `range` seconds up to second `now`, for samples given as (second, value).
    fn value(version: &str, function: Function, range: i64, now: i64, at: &[(i64, f64)]) -> f64 {
        let samples: Vec<_> =
            at.iter().map(|&(at, value)| Sample { at: at * 1000, value }).collect();
        let mut window = Window::new(function, range * 1000, version.parse().unwrap(), &samples);
        window.ending_at(now * 1000).unwrap_or(f64::NAN)
    }

    #[test]
    fn from_3_0_a_window_leaves_out_its_first_instant() {
        let samples = [(0, 4.0), (30, 7.0), (60, 8.0)];
        assert_eq!(value("2.55", Function::Count, 60, 60, &samples), 3.0);
        assert_eq!(value("3.0", Function::Count, 60, 60, &samples), 2.0);
        // 8 - 4 over the whole minute, against 8 - 7 over half of it, doubled.
        assert_eq!(value("2.55", Function::Increase, 60, 60, &samples), 4.0);
        assert_eq!(value("3.0", Function::Increase, 60, 60, &samples), 2.0);
        // One sample is left, and that has no rate.
        assert_eq!(value("2.55", Function::Increase, 30, 60, &samples), 1.0);
        assert!(value("3.0", Function::Increase, 30, 60, &samples).is_nan());
    }

    #[test]
    fn from_2_51_a_new_series_is_extended_by_half_a_step_at_most() {
        // The counter rises by 3 in 60 s, so it would be zero 20 s before its first sample.
        let samples = [(240, 1.0), (270, 3.0), (300, 4.0)];
        // Those 20 s are under 1.1 steps, so they stand: 3 x 80 / 60.
        assert_eq!(value("2.50", Function::Increase, 300, 300, &samples), 4.0);
        // The 240 s to the window's edge first become 15 s: 3 x 75 / 60.
        assert_eq!(value("2.51", Function::Increase, 300, 300, &samples), 3.75);
        assert_eq!(value("3", Function::Increase, 300, 300, &samples), 3.75);
    }

    #[test]
    fn a_counter_that_starts_at_zero_is_not_extended_back() {
        let samples = [(240, 0.0), (270, 2.0), (300, 3.0)];
        for version in ["2.42", "2.51", "3"] {
            assert_eq!(value(version, Function::Increase, 300, 300, &samples), 3.0);
            assert_eq!(value(version, Function::Delta, 300, 300, &samples), 3.75);
        }
    }

    #[test]
    fn a_mean_is_the_same_in_every_version_but_for_rounding() {
        let samples = [(0, 9.0), (30, 1.0), (60, 0.0), (90, 1.0), (120, 1.0)];
        assert_eq!(value("3", Function::Avg, 100, 125, &samples), 0.75);
        assert!((value("2.42", Function::Avg, 100, 125, &samples) - 0.75).abs() < 1e-15);
    }
}
