//! Spans as text.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::Span;

const MILLI: u128 = 1_000_000;
const SECOND: u128 = 1000 * MILLI;
const DAY: u128 = 86_400 * SECOND;

/// Each unit in nanoseconds.
const UNITS: [(&str, u128); 11] = [
    ("ns", 1),
    ("us", 1000),
    ("µs", 1000),
    ("μs", 1000),
    ("ms", MILLI),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3600 * SECOND),
    ("d", DAY),
    ("w", 7 * DAY),
    ("y", 365 * DAY),
];

/// Why some text is not a [`Span`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SpanError {
    /// It does not have the form of a time.
    #[error("{0:?} is not a time; write it like 90s, 5m30s, 1.5h or 2d")]
    Malformed(String),
    /// A unit is not known.
    #[error("{0:?} is not a unit of time; use ms, s, m, h, d, w or y")]
    UnknownUnit(String),
    /// It starts with a minus sign.
    #[error("a time cannot be negative")]
    Negative,
    /// It exceeds [`Span::LONGEST`].
    #[error("a time cannot exceed 100 years")]
    TooLong,
}

impl FromStr for Span {
    type Err = SpanError;

    /// Anything finer than a millisecond is cut off, as the kubelet's validation does.
    fn from_str(text: &str) -> Result<Self, SpanError> {
        let text = text.trim();
        let malformed = || SpanError::Malformed(text.to_owned());
        let numeric = |c: char| c.is_ascii_digit() || c == '.';
        if text.strip_prefix('-').is_some_and(|rest| rest.starts_with(numeric)) {
            return Err(SpanError::Negative);
        }
        if !text.starts_with(numeric) {
            return Err(malformed());
        }

        let mut rest = text;
        let mut total = 0_u128;
        while !rest.is_empty() {
            let (number, tail) = rest.split_at(rest.find(|c| !numeric(c)).unwrap_or(rest.len()));
            let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
            let scale = match UNITS.iter().find(|(name, _)| *name == unit.trim()) {
                Some(&(_, scale)) => scale,
                None if number == text => SECOND,
                None if !unit.trim().is_empty() && unit.trim().chars().all(char::is_alphabetic) => {
                    return Err(SpanError::UnknownUnit(unit.trim().to_owned()));
                }
                None => return Err(malformed()),
            };
            total = total.saturating_add(nanoseconds(number, scale).ok_or_else(malformed)?);
            rest = tail;
        }
        let span = u64::try_from(total / MILLI).ok().map(Span);
        span.filter(|&span| span <= Span::LONGEST).ok_or(SpanError::TooLong)
    }
}

/// Scales a decimal without floats, so that `0.3s` is exactly 300 ms.
fn nanoseconds(number: &str, scale: u128) -> Option<u128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || whole.len() + fraction.len() == 0 {
        return None;
    }
    let value = |digits: &str| {
        digits.bytes().fold(0_u128, |n, d| n.saturating_mul(10).saturating_add((d - b'0').into()))
    };
    let fraction = &fraction[..fraction.len().min(18)];
    let part = value(fraction) * scale / 10_u128.pow(fraction.len() as u32);
    Some(value(whole).saturating_mul(scale).saturating_add(part))
}

impl fmt::Display for Span {
    /// The exact value with its zero parts left out: `5m`, `2d9h`, `1m0.5s`, `250ms`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => return f.pad("0s"),
            u64::MAX => return f.pad("forever"),
            millis @ 1..1000 => return f.pad(&format!("{millis}ms")),
            _ => {}
        }
        let mut text = String::new();
        let mut rest = self.0;
        for (unit, size) in
            [('y', 365 * 86_400_000), ('d', 86_400_000), ('h', 3_600_000), ('m', 60_000)]
        {
            if rest >= size {
                write!(text, "{}{unit}", rest / size)?;
                rest %= size;
            }
        }
        if rest > 0 {
            write!(text, "{}s", Span(rest).as_secs_f64())?;
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
