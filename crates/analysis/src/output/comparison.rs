//! The answers to one question about several cases.

use serde::{Serialize, Serializer};

use super::layout::{self, Layout};
use super::{Block, Format, Report, Table, markdown, plain_lines, pretty_json, text};
use crate::error::Result;
use crate::note::Note;
use crate::remarks::{Remark, Remarks};

/// The answers to one question about several cases, the base first. A comparison of one case is
/// written just as its report is.
#[derive(Clone, Debug)]
pub struct Comparison<A> {
    reports: Vec<Report<A>>,
}

impl<A> Comparison<A> {
    /// One report for each case.
    pub fn reports(&self) -> &[Report<A>] {
        &self.reports
    }

    /// The table that people see, for a caller that lays it out: the headings, and then each row.
    pub fn table(&self) -> Vec<Vec<String>> {
        let tables =
            self.reports.iter().map(|report| (report.body.label.as_str(), &report.body.table));
        let tables: Vec<_> = tables.collect();
        match (&self.reports[..], self.reports.first().map(|base| base.body.layout)) {
            ([only], _) => only.body.table.shown().collect(),
            (_, Some(Layout::SideBySide(titles))) => {
                Table::side_by_side(&tables, titles).shown().collect()
            }
            _ => Table::stacked(&tables).shown().collect(),
        }
    }

    /// What people read, for a caller that lays it out.
    pub fn blocks(&self) -> Vec<Block> {
        self.blocks_for(false)
    }

    fn blocks_for(&self, terminal: bool) -> Vec<Block> {
        let heading = |report: &Report<A>| Block::Heading(report.body.label.clone());
        match &self.reports[..] {
            [only] => only.blocks_for(terminal),
            all @ [base, ..] if base.has_own_blocks() => {
                all.iter().flat_map(|one| [vec![heading(one)], one.blocks()].concat()).collect()
            }
            all => {
                let bodies: Vec<_> = all.iter().map(|report| &report.body).collect();
                let blocks = layout::compared(&bodies, terminal);
                blocks.into_iter().filter(|block| !block.is_empty()).collect()
            }
        }
    }

    /// Adds a note to every report.
    #[must_use]
    pub fn with_note(self, note: Option<Note>) -> Self {
        self.reports.into_iter().map(|report| report.with_notes(note.clone())).collect()
    }

    /// What the command prints on standard error beside [`Self::render`]: each remark once, behind
    /// its case's label unless all cases have it.
    pub fn remarks(&self, format: Format) -> Vec<Remark> {
        let assumed = self.reports.first().and_then(|base| base.assumed_remark(format));
        let own = self.reports.iter().map(|report| {
            let is_table_only = self.reports.len() > 1 && report.body.layout == Layout::Sentences;
            report
                .remarks_beside(format == Format::Csv || (is_table_only && format != Format::Json))
        });
        let own: Vec<Remarks> = own.collect();
        let labels = self.reports.iter().map(|report| report.body.label.as_str());
        assumed.into_iter().chain(Remarks::merged(labels.zip(&own))).collect()
    }
}

impl<A: Serialize> Comparison<A> {
    /// What the command prints on standard output. Control characters in it are spelt out.
    ///
    /// # Errors
    /// If the answers do not fit in this format.
    pub fn render(&self, format: Format) -> Result<String> {
        self.render_within(format, None)
    }

    /// Like [`Self::render`], with the tables of text folded to fit so many columns.
    ///
    /// # Errors
    /// As for [`Self::render`].
    pub fn render_within(&self, format: Format, columns: Option<usize>) -> Result<String> {
        if let [only] = &self.reports[..] {
            return only.render_within(format, columns);
        }
        let reports = self.reports.iter();
        Ok(plain_lines(&match format {
            Format::Json => pretty_json(self)?,
            Format::Csv => {
                let tables = reports.map(|report| (report.body.label.as_str(), report.csv_table()));
                Table::stacked(&tables.collect::<Vec<_>>()).csv()?
            }
            Format::Text => text::write(&self.blocks_for(true), columns),
            Format::Markdown => markdown::write(&self.blocks()),
        }))
    }
}

#[derive(Serialize)]
struct Labelled<'r, A: Serialize> {
    label: &'r str,
    #[serde(flatten)]
    report: &'r Report<A>,
}

impl<A: Serialize> Serialize for Comparison<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.reports[..] {
            [only] => only.serialize(serializer),
            all => serializer.collect_seq(
                all.iter().map(|report| Labelled { label: &report.body.label, report }),
            ),
        }
    }
}

impl<A> FromIterator<Report<A>> for Comparison<A> {
    fn from_iter<I: IntoIterator<Item = Report<A>>>(reports: I) -> Self {
        Self { reports: reports.into_iter().collect() }
    }
}

impl<A> From<Report<A>> for Comparison<A> {
    fn from(report: Report<A>) -> Self {
        Self { reports: vec![report] }
    }
}
