//! One cell as a length of time.

use crashloop_kernel::{Span, SpanError};

use crate::ErrorKind;

/// What is wrong with a cell, and the fix.
pub(super) type Fault = (ErrorKind, &'static str);

pub(super) const NOT_A_TIME: Fault =
    (ErrorKind::Invalid, "is not a time; write it like 3.2, 1m30s or 0:01:30");
const NEGATIVE: Fault = (ErrorKind::Invalid, "is negative; correct it or remove the row");
const SHORT_CLOCK: Fault =
    (ErrorKind::Ambiguous, "may be minutes:seconds or hours:minutes; write it like 0:01:30");

const BLANKS: [&str; 10] = ["", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"];
const UNITS: [(&[&str], u64); 5] = [
    (&["ms", "msec", "millis", "millisecond", "milliseconds"], 1),
    (&["s", "sec", "secs", "second", "seconds"], 1000),
    (&["m", "min", "mins", "minute", "minutes"], 60_000),
    (&["h", "hr", "hrs", "hour", "hours"], 3_600_000),
    (&["d", "day", "days"], 86_400_000),
];

/// What may part a number's digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A number, and the unit that the cell gives it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    number: Number,
    unit: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
enum Number {
    /// It has one reading, which may show the file's decimal mark.
    Sure(f64, Option<Mark>),
    /// Like `1,234`: this value if the mark parts thousands, and a thousandth of it if not.
    Doubtful(f64, Mark),
}

/// Whether it stands for a missing value.
pub(super) fn is_blank(text: &str) -> bool {
    BLANKS.iter().any(|blank| text.trim_matches(['<', '>']).eq_ignore_ascii_case(blank))
}

/// The length of the unit that `word` names.
pub(super) fn unit(word: &str) -> Option<Span> {
    let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
    UNITS.iter().find(|(names, _)| is_named(names)).map(|&(_, millis)| Span::from_millis(millis))
}

impl Cell {
    pub(super) fn parse(text: &str) -> Result<Self, Fault> {
        let unsigned = text.trim_start_matches(['+', '-', '−']);
        let digits = unsigned.trim_end_matches(char::is_alphabetic);
        let word = &unsigned[digits.len()..];
        let digits = digits.trim_end();
        let cell = match (number(digits), unit(word)) {
            (Some(number), unit) if unit.is_some() || word.is_empty() => Self { number, unit },
            _ if unsigned.contains(':') => Self::seconds(clock(unsigned)?),
            _ => match unsigned.parse::<Span>() {
                Ok(span) => Self::seconds(span.as_secs_f64()),
                Err(SpanError::TooLong) => Self::seconds(f64::INFINITY),
                Err(_) => return Err(NOT_A_TIME),
            },
        };
        if text.starts_with(['-', '−']) { Err(NEGATIVE) } else { Ok(cell) }
    }

    fn seconds(seconds: f64) -> Self {
        Self { number: Number::Sure(seconds, None), unit: Some(Span::SECOND) }
    }

    /// The decimal mark that it shows the file to use.
    pub(super) fn decimal_mark(self) -> Option<Mark> {
        match self.number {
            Number::Sure(_, mark) => mark,
            Number::Doubtful(..) => None,
        }
    }

    /// Its mark, if that could part either decimals or thousands.
    pub(super) fn doubtful_mark(self) -> Option<Mark> {
        match self.number {
            Number::Sure(..) => None,
            Number::Doubtful(_, mark) => Some(mark),
        }
    }

    pub(super) fn span(self, decimal: Mark, column_unit: Span) -> Span {
        let value = match self.number {
            Number::Doubtful(value, mark) if mark == decimal => value / 1000.0,
            Number::Sure(value, _) | Number::Doubtful(value, _) => value,
        };
        Span::from_secs_f64(value * self.unit.unwrap_or(column_unit).as_secs_f64())
    }
}

fn number(text: &str) -> Option<Number> {
    let (point, comma) = (reading(text, '.', ','), reading(text, ',', '.'));
    Some(match (point, comma) {
        (Some(value), None) => Number::Sure(value, Some(Mark::Point)),
        (None, Some(value)) => Number::Sure(value, Some(Mark::Comma)),
        (Some(point), Some(comma)) if point < comma => Number::Doubtful(comma, Mark::Point),
        (Some(point), Some(comma)) if comma < point => Number::Doubtful(point, Mark::Comma),
        (value, _) => Number::Sure(value?, None),
    })
}

/// The value of `text` with these marks, if its thousands are then in groups of three.
fn reading(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let groups: Vec<&str> =
        whole.split(|c: char| c == thousands || c.is_whitespace() || "'’".contains(c)).collect();
    let (first, rest) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.iter().all(|group| group.len() == 3);
    let is_numeric = text.starts_with(|c: char| c.is_ascii_digit() || c == decimal);
    let point = if text.contains(decimal) { "." } else { "" };
    let plain = (is_numeric && (rest.is_empty() || is_grouped)).then(|| groups.concat())?;
    format!("{plain}{point}{fraction}").parse().ok()
}

/// The seconds in `1:02:03.5`.
fn clock(text: &str) -> Result<f64, Fault> {
    let part = |part: &str| {
        let is_numeric = part.chars().all(|c| c.is_ascii_digit() || ".,".contains(c));
        part.replace(',', ".").parse::<f64>().ok().filter(|_| is_numeric).ok_or(NOT_A_TIME)
    };
    match text.split(':').map(part).collect::<Result<Vec<_>, _>>()?[..] {
        [hours, minutes @ ..60.0, seconds @ ..60.0] => {
            Ok(hours * 3600.0 + minutes * 60.0 + seconds)
        }
        // Only seconds have a fraction.
        [minutes, seconds @ ..60.0] if text.contains(['.', ',']) => Ok(minutes * 60.0 + seconds),
        [_, ..60.0] => Err(SHORT_CLOCK),
        _ => Err(NOT_A_TIME),
    }
}
