//! What becomes of an answer: a [`Report`] is a list of [`Block`]s, which text, Markdown and the
//! page each write. JSON and CSV come from its figures.

mod block;
mod cell;
mod comparison;
mod escape;
mod json;
mod layout;
mod markdown;
mod report;
mod table;
mod text;
pub mod words;

pub use block::Block;
pub use cell::Cell;
pub use comparison::Comparison;
pub use escape::{plain, plain_lines};
pub use json::{pretty_json, tidy};
pub use layout::Layout;
pub use report::{OtherReading, Report};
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
