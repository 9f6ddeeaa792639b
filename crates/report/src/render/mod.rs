//! The pieces from which answers are written: tables, numbers in words, and escapes.

mod escape;
mod json;
mod table;
pub mod words;

pub use escape::{markdown, plain, plain_lines};
pub(crate) use json::write_json;
pub use json::{pretty_json, tidy};
pub use table::{Cell, Table, Unit};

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
