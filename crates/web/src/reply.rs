//! What goes back to the page.

use crashloop_report::{Chart, Error, Remark, plain_lines};
use serde::Serialize;

use crate::blocks::Block;

/// One part of a reply.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "part", rename_all = "lowercase")]
pub enum Part {
    /// What is read first.
    Answer {
        /// One, or one for each case of a comparison.
        columns: Vec<Column>,
        /// What was assumed, the warnings and the notes.
        remarks: Vec<Remark>,
        /// The command that gives the same answer.
        command: String,
    },
    /// A chart.
    Chart {
        /// Its title and subtitle, for those who cannot see it.
        description: String,
        /// The SVG document.
        svg: String,
    },
    /// What follows the chart.
    Details {
        /// Its text and tables.
        blocks: Vec<Block>,
        /// The figures, to be saved.
        csv: String,
        /// The command that gives these, if it is not the answer's.
        command: Option<String>,
    },
    /// Why there is no more.
    Problem(Problem),
}

/// The answer for one case.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Column {
    /// What a comparison calls the case.
    pub label: Option<String>,
    /// The answer.
    pub blocks: Vec<Block>,
}

/// Why a question has no answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// The field at fault, if it is known.
    pub field: Option<String>,
    /// The cause and the fix.
    pub message: String,
}

impl Part {
    pub(crate) fn chart(chart: Chart, width: u32) -> Result<Self, Problem> {
        let description = format!("{}. {}", chart.title, chart.subtitle);
        let svg = chart.with_width(width).svg().map_err(Error::from)?;
        Ok(Self::Chart { description, svg })
    }
}

impl Problem {
    pub(crate) fn new(field: Option<&str>, message: impl ToString) -> Self {
        let message = plain_lines(&message.to_string()).trim_end().to_owned();
        Self { field: field.map(str::to_owned), message }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::new(error.setting(), &error)
    }
}
