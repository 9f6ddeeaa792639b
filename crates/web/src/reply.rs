//! What goes back to the page.

use std::collections::BTreeMap;

use crashloop_report::{
    Block, Chart, CommandLine, Comparison, Format, Remark, Report, Result, plain_lines,
};
use serde::Serialize;

use crate::request::{Job, Request};

/// The field that holds what was pasted.
pub(crate) const TEXT: &str = "text";

/// One part of a reply. A `limit` says that a chart or table stops short of the answer.
#[derive(Debug, Serialize)]
#[serde(tag = "part", rename_all = "lowercase")]
pub(crate) enum Part {
    Blanks(Blanks),
    Answer { columns: Vec<Column>, remarks: Vec<Remark>, command: String },
    Chart { description: String, svg: String, limit: Option<String> },
    Details { blocks: Vec<Block>, csv: String, command: Option<String>, limit: Option<String> },
    Findings { lines: Vec<usize>, fixes: Vec<String> },
    Fixed { text: String },
    Problem(Problem),
}

/// Takes each part as soon as it is ready.
pub(crate) type Sink<'s> = &'s mut dyn FnMut(Part);

/// What the fields that are left blank stand for.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Blanks {
    pub values: BTreeMap<String, String>,
    /// The fields whose values the manifest gave.
    pub stated: Vec<&'static str>,
}

/// The answer for one case.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Column {
    /// What a comparison calls the case.
    pub label: Option<String>,
    pub blocks: Vec<Block>,
    pub assumed: Option<String>,
}

/// Why a question has no answer.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Problem {
    /// The field at fault, if it is known.
    field: Option<String>,
    message: String,
    /// The job that can read the text, when this one cannot.
    job: Option<Job>,
}

impl Part {
    /// The tables of answers whose sentences have been sent.
    pub(crate) fn figures<A: Serialize>(answers: &Comparison<A>) -> Result<Self> {
        let mut blocks = answers.blocks();
        blocks.retain(|block| matches!(block, Block::Table(_)));
        Ok(Self::Details { blocks, csv: answers.render(Format::Csv)?, command: None, limit: None })
    }

    pub(crate) fn chart(chart: Chart, width: u32, limit: Option<String>) -> Result<Self> {
        let description = chart.description();
        Ok(Self::Chart { description, svg: chart.with_width(width).svg()?, limit })
    }

    /// A report as its answer, which is its opening sentences and any table with its list, and
    /// as the rest.
    pub(crate) fn both<A: Serialize>(
        report: &Report<A>,
        command: &CommandLine,
    ) -> Result<[Self; 2]> {
        let mut blocks = report.blocks();
        let count = blocks.iter().take_while(|block| matches!(block, Block::Sentences(_))).count();
        let rest = blocks.split_off(match &blocks[count..] {
            [Block::Table(_), Block::List { .. }, ..] => count + 2,
            [Block::Table(_), ..] => count + 1,
            _ => count,
        });
        let answer = Self::Answer {
            columns: vec![Column { label: None, blocks, assumed: None }],
            remarks: report.remarks(Format::Markdown),
            command: command.to_string(),
        };
        let csv = report.render(Format::Csv)?;
        Ok([answer, Self::Details { blocks: rest, csv, command: None, limit: None }])
    }
}

impl Blanks {
    pub(crate) fn add(&mut self, values: impl IntoIterator<Item = (impl Into<String>, String)>) {
        self.values.extend(values.into_iter().map(|(field, value)| (field.into(), value)));
    }
}

impl Problem {
    pub(crate) fn new(field: Option<&str>, message: impl ToString) -> Self {
        let message = plain_lines(&message.to_string()).trim_end().to_owned();
        Self { field: field.map(str::to_owned), message, job: None }
    }

    pub(crate) fn with_better_job(self, request: &Request) -> Self {
        let is_of_text = self.field.as_deref() == Some(TEXT);
        Self { job: is_of_text.then(|| request.better_job()).flatten(), ..self }
    }
}
