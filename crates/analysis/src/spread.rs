//! The summary of a sample.

use serde::ser::{Serialize, SerializeMap, Serializer};

/// The summary of a sample. Percentiles are by nearest rank, so each is a value that occurred.
///
/// It serialises as `{"p5", "p50", "p95", "mean"}`, with a key such as `"p99.9"` for `extra`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// The 5th percentile.
    pub p5: f64,
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The mean, to three decimals.
    pub mean: f64,
    /// The extra percentile that was asked for, and its value.
    pub extra: Option<(f64, f64)>,
}

impl Spread {
    /// Whether two answers are the same to a reader: neither has a figure, or each one's median is
    /// in the other's range, give or take `slack` and a hundredth.
    pub fn agree(one: Option<Self>, other: Option<Self>, slack: f64) -> bool {
        let holds = |range: Self, value: f64| {
            (0.99 * range.p5 - slack..=1.01 * range.p95 + slack).contains(&value)
        };
        match (one, other) {
            (Some(one), Some(other)) => holds(one, other.p50) && holds(other, one.p50),
            (one, other) => one.is_none() && other.is_none(),
        }
    }

    pub(crate) fn of(values: impl IntoIterator<Item = f64>, extra: Option<f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.into_iter().collect();
        let count = values.len();
        if count == 0 {
            return None;
        }
        let mean = values.iter().sum::<f64>() / count as f64;
        let mut percentile = |percent: f64| {
            // The allowance keeps 99.9% of 1000 at rank 999, though the product is a hair above.
            let rank = (percent * count as f64 / 100.0 - 1e-9).ceil() as usize;
            *values.select_nth_unstable_by(rank.clamp(1, count) - 1, f64::total_cmp).1
        };
        Some(Self {
            p5: percentile(5.0),
            p50: percentile(50.0),
            p95: percentile(95.0),
            mean: (mean * 1000.0).round() / 1000.0,
            extra: extra.map(|percent| (percent, percentile(percent))),
        })
    }
}

impl Serialize for Spread {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("p5", &self.p5)?;
        map.serialize_entry("p50", &self.p50)?;
        map.serialize_entry("p95", &self.p95)?;
        map.serialize_entry("mean", &self.mean)?;
        if let Some((percent, value)) = self.extra.filter(|(p, _)| ![5.0, 50.0, 95.0].contains(p)) {
            map.serialize_entry(&format!("p{percent}"), &value)?;
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::Spread;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let spread = Spread::of((1..=1000).rev().map(f64::from), Some(99.9)).unwrap();
        assert_eq!((spread.p5, spread.p50, spread.p95, spread.mean), (50.0, 500.0, 950.0, 500.5));
        assert_eq!(spread.extra, Some((99.9, 999.0)));

        let spread = Spread::of([15.0, 20.0, 35.0, 40.0, 50.0], Some(100.0)).unwrap();
        assert_eq!((spread.p5, spread.p50, spread.p95), (15.0, 35.0, 50.0));
        assert_eq!(spread.extra, Some((100.0, 50.0)));
        assert_eq!(Spread::of([], None), None);
    }
}
