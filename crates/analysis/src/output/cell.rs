//! One value of a table.

use crashloop_kernel::Span;
use serde_json::Value;

use super::escape::plain;
use super::json::tidy;
use super::words;

/// One value, with enough of a type to show it well.
#[derive(Clone, Debug)]
pub enum Cell {
    /// Nothing: a dash for people, and null for programs.
    Empty,
    /// Any text.
    Text(String),
    /// A whole number.
    Count(u64),
    /// A time that is known exactly.
    Exact(Span),
    /// An estimated time, in seconds.
    About(f64),
    /// From 0 to 1.
    Share(f64),
    /// A number that people see to about three digits.
    Rate(f64),
}

impl Cell {
    /// A cell of text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// A cell with a whole number.
    pub fn count(count: impl Into<u64>) -> Self {
        Self::Count(count.into())
    }

    pub(super) fn shown(&self) -> String {
        match *self {
            Self::Empty => "-".to_owned(),
            Self::Text(ref text) => plain(text).into_owned(),
            Self::Count(count) => count.to_string(),
            Self::Exact(span) => span.to_string(),
            Self::About(seconds) => words::about(seconds),
            Self::Share(share) => words::percent(share),
            Self::Rate(rate) => words::rate(rate),
        }
    }

    pub(super) fn json(&self) -> Value {
        match *self {
            Self::Empty => Value::Null,
            Self::Text(ref text) => text.as_str().into(),
            Self::Count(count) => count.into(),
            Self::Exact(span) => span.as_secs_f64().into(),
            Self::About(number) | Self::Share(number) | Self::Rate(number) => number.into(),
        }
    }

    pub(super) fn csv(&self) -> String {
        match self {
            Self::Empty => String::new(),
            // A spreadsheet would run such a cell as a formula.
            Self::Text(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
                format!("'{}", plain(text))
            }
            Self::Text(text) => plain(text).into_owned(),
            number => tidy(number.json()).to_string(),
        }
    }
}

impl From<Option<Self>> for Cell {
    fn from(cell: Option<Self>) -> Self {
        cell.unwrap_or(Self::Empty)
    }
}
