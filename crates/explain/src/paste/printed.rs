//! A time as kubectl printed it.

use std::str::FromStr;

use crashloop_kernel::{Span, SpanError};

use crashloop_kube::duration;

const UNITS: [(char, u64); 5] =
    [('y', 365 * 86_400), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

/// A time that was rounded down for printing: it stands for `value` up to `value + step`.
///
/// ```
/// use crashloop_explain::paste::Printed;
///
/// let age: Printed = "2d".parse()?;
/// assert_eq!((age.value.to_string(), age.step.to_string()), ("2d".into(), "1h".into()));
/// # Ok::<(), crashloop_kernel::SpanError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Printed {
    /// What was printed.
    pub value: Span,
    /// How much was possibly cut off.
    pub step: Span,
}

impl Printed {
    /// Reads only what has the form of kubectl's times: whole numbers with falling units.
    pub(super) fn from_cell(cell: &str) -> Option<Self> {
        let mut units = UNITS.iter();
        let is_part = |part: &str| {
            let unit = units.find(|(unit, _)| part.ends_with(*unit));
            unit.is_some() && is_number(&part[..part.len() - 1])
        };
        let mut parts = cell.split_inclusive(|c: char| !c.is_ascii_digit());
        parts.all(is_part).then(|| cell.parse().ok())?
    }

    /// Reads a cell such as `4h18`. Two digits are the whole of a second number, so only its unit
    /// can be missing.
    pub(super) fn from_cut_cell(cell: &str) -> Option<Self> {
        let first = cell.trim_end_matches(|c: char| c.is_ascii_digit());
        // The days after a year can have three.
        let unit = UNITS.iter().position(|&(unit, _)| unit != 'y' && first.ends_with(unit))?;
        let whole = format!("{cell}{}", UNITS.get(unit + 1)?.0);
        Self::from_cell(&whole).filter(|time| cell.len() == first.len() + 2 && time.is(&whole))
    }

    /// Whether today's kubectl prints it as `cell`.
    pub(super) fn is(self, cell: &str) -> bool {
        duration::human(self.value) == cell
    }

    /// Allows for old servers, which printed one unit only: their `3m` lasts a minute.
    pub(super) fn or_older(self, cell: &str) -> Self {
        match cell.matches(char::is_alphabetic).count() {
            1 => Self { step: self.step.max(last_unit(cell).unwrap_or_default()), ..self },
            _ => self,
        }
    }
}

impl FromStr for Printed {
    type Err = SpanError;

    /// Reads any [`Span`]. One that kubectl would print otherwise is good to its own last unit.
    fn from_str(text: &str) -> Result<Self, SpanError> {
        let (text, value) = (text.trim(), text.parse()?);
        let usual = Self { value, step: duration::resolution(value) };
        let step = last_unit(text).filter(|_| !usual.is(text) && !text.contains('.'));
        Ok(step.map_or(usual, |step| Self { value, step }))
    }
}

fn last_unit(text: &str) -> Option<Span> {
    UNITS.iter().find(|(unit, _)| text.ends_with(*unit)).map(|&(_, secs)| Span::from_secs(secs))
}

pub(super) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}
