//! When a recorded sample and a modelled one count as different.

use std::fmt;

pub(crate) struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = self.range();
        write!(f, "{:.1} ({low:.0} to {high:.0})", self.mean())
    }
}

impl Sample {
    pub(crate) fn count(&self) -> f64 {
        self.0.len() as f64
    }

    pub(crate) fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.count()
    }

    /// The standard deviation, with `lost` degrees of freedom.
    pub(crate) fn deviation(&self, lost: f64) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.0.iter().map(|value| (value - mean).powi(2)).sum();
        (squares / (self.count() - lost)).sqrt()
    }

    fn range(&self) -> (f64, f64) {
        self.0.iter().fold((f64::MAX, f64::MIN), |(low, high), &x| (low.min(x), high.max(x)))
    }

    /// The share of `other` that is in this range, widened by 2 and 1%.
    fn covers(&self, other: &Self) -> f64 {
        let (low, high) = self.range();
        let slack = 2.0 + 0.01 * high;
        let inside = other.0.iter().filter(|x| (low - slack..=high + slack).contains(x));
        inside.count() as f64 / other.count()
    }
}

/// Turns a standard deviation into the standard error of a difference of means.
fn error_factor(recorded: &Sample, modelled: &Sample) -> f64 {
    (1.0 / recorded.count() + 1.0 / modelled.count()).sqrt()
}

/// Whether the means differ by over 4 standard errors plus 1 or 1%, or one range misses much of the
/// other.
pub(crate) fn times_differ(recorded: &Sample, modelled: &Sample) -> bool {
    let deviation = recorded.deviation(1.0).max(modelled.deviation(1.0));
    let allowed =
        4.0 * deviation * error_factor(recorded, modelled) + (0.01 * recorded.mean()).max(1.0);
    (modelled.mean() - recorded.mean()).abs() > allowed
        || modelled.covers(recorded) < 0.75
        || recorded.covers(modelled) < 0.6
}

/// Whether the mean shares of time differ by over 3 points plus 3 standard errors, which count for
/// at most 25 points.
pub(crate) fn shares_differ(recorded: &Sample, modelled: &Sample) -> bool {
    let pooled: Sample = recorded.0.iter().chain(&modelled.0).copied().collect();
    let noise = 3.0 * pooled.deviation(1.0) * error_factor(recorded, modelled);
    (modelled.mean() - recorded.mean()).abs() > 0.03 + noise.min(0.25)
}
