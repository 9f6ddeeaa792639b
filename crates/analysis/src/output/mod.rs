//! The pieces from which answers are written: tables, numbers in words, and escapes.

mod cell;
mod comparison;
mod escape;
mod json;
mod layout;
mod report;
mod table;
pub mod words;

pub use cell::Cell;
pub use comparison::Comparison;
pub use escape::markdown;
pub use escape::{plain, plain_lines};
pub use json::{pretty_json, tidy, write_json};
pub use layout::Layout;
pub use report::Report;
pub use table::{Columns, Table, Unit};

/// How an answer is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
