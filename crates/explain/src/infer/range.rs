//! Ranges of numbers: mostly of seconds, which unlike spans can be negative.

use std::ops::{Add, Sub};

use crashloop_kernel::Span;

use super::Interval;

/// From the least to the most that something can be.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Range {
    /// The least.
    pub low: f64,
    /// The most.
    pub high: f64,
}

impl Range {
    /// Any length of time.
    pub(super) const ANY: Self = Self::new(0.0, 1e10);

    pub(crate) const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub(super) fn point(at: f64) -> Self {
        Self::new(at, at)
    }

    pub(super) fn width(self) -> f64 {
        self.high - self.low
    }

    pub(super) fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub(super) fn widen(self, by: f64) -> Self {
        Self::new(self.low - by, self.high + by)
    }

    pub(super) fn contains(self, at: f64) -> bool {
        (self.low..=self.high).contains(&at)
    }

    pub(super) fn overlap(self, other: Self) -> Option<Self> {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|both| both.low < both.high)
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The whole seconds that cover it, with nothing below zero.
    pub(crate) fn rounded_out(self) -> Interval {
        Interval::new(Span::from_secs_f64(self.low.floor()), Span::from_secs_f64(self.high.ceil()))
    }
}

impl From<Interval> for Range {
    fn from(interval: Interval) -> Self {
        Self::new(interval.low.as_secs_f64(), interval.high.as_secs_f64())
    }
}

impl Add<f64> for Range {
    type Output = Self;

    fn add(self, shift: f64) -> Self {
        Self::new(self.low + shift, self.high + shift)
    }
}

impl Sub for Range {
    type Output = Self;

    /// Every difference between a time in `self` and a time in `other`.
    fn sub(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }
}
