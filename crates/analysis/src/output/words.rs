//! Numbers and lists in running text.

use crate::Spread;
use crashloop_kernel::Span;

/// A time in seconds, to no more digits than an estimate deserves.
pub fn about(seconds: f64) -> String {
    const HOUR: f64 = 3600.0;
    const DAY: f64 = 24.0 * HOUR;
    let step = match seconds {
        ..10.0 => 0.1,
        s if s < 3.0 * HOUR => 1.0,
        s if s < 3.0 * DAY => 60.0,
        s if s < 365.0 * DAY => HOUR,
        _ => DAY,
    };
    match Span::from_secs_f64((seconds / step).round() * step) {
        short if short < Span::SECOND => format!("{}s", short.as_secs_f64()),
        span => span.to_string(),
    }
}

/// `low to high`, or just one of them if they read alike.
pub fn range(low: String, high: String) -> String {
    if low == high { low } else { format!("{low} to {high}") }
}

/// The 90% range of some times.
pub fn time_range(seconds: &Spread) -> String {
    range(about(seconds.p5), about(seconds.p95))
}

/// A share from 0 to 1. Only all is 100%, and only none is 0%.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        whole @ (0.0 | 100.0) => format!("{whole}%"),
        ..0.1 => "under 0.1%".to_owned(),
        99.9.. => "over 99.9%".to_owned(),
        edge @ (..1.0 | 99.0..) => format!("{edge:.1}%"),
        middle => format!("{middle:.0}%"),
    }
}

/// `10,000`
pub fn number(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

/// A rate, to about three digits.
pub fn rate(value: f64) -> String {
    match value {
        0.0 | 100.0.. => number(value.round() as u64),
        _ => format!("{value:.*}", (2.0 - value.log10().floor()) as usize),
    }
}

/// `1 pod`, `7 pods`
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// A list for a message, cut short if it is long.
pub fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// What stands for the `index`th case of a comparison in a column's heading.
pub fn tag(index: usize) -> String {
    format!("[{}]", index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        let shown = [0.0, 0.0004, 0.004, 0.5, 0.996, 0.9996, 1.0].map(percent);
        assert_eq!(shown, ["0%", "under 0.1%", "0.4%", "50%", "99.6%", "over 99.9%", "100%"]);
    }

    #[test]
    fn estimates_lose_digits_as_they_grow() {
        let shown = [0.0, 0.44, 7.26, 203.4, 20_000.0, 400_000.0].map(about);
        assert_eq!(shown, ["0s", "0.4s", "7.3s", "3m23s", "5h33m", "4d15h"]);
        assert_eq!([0.0, 0.01234, 3.456, 1234.5].map(rate), ["0", "0.0123", "3.46", "1,235"]);
    }
}
