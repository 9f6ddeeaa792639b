//! The pieces from which answers are written: tables, numbers in words, and escapes.

mod cell;
mod escape;
mod json;
mod table;
pub(crate) mod words;

pub(crate) use cell::Cell;
pub(crate) use escape::markdown;
pub use escape::{plain, plain_lines};
pub(crate) use json::{pretty_json, tidy, write_json};
pub(crate) use table::{Table, Unit};

/// How an answer is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Sentences and tables, for a terminal.
    #[default]
    Text,
    /// One object, or an array of them for a comparison.
    Json,
    /// The answer's table, with a column for each figure.
    Csv,
    /// Sentences and tables, for a ticket or a wiki.
    Markdown,
}
