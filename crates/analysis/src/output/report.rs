//! The answer to one question about one input.

use std::io;

use crate::{Completion, Sampling, Spread};
use serde::{Serialize, Serializer, ser};

use super::json::{pretty_json, tidy, write_json};
use super::layout::{Body, Layout};
use super::{Block, Format, Table, markdown, plain, plain_lines, text};
use crate::case::Case;
use crate::error::Result;
use crate::note::{Note, StartupProbeAdvice};
use crate::remarks::{Remark, Remarks};

/// These are made only when they are asked for, since an answer can be very large.
type OwnBlocks<A> = fn(&Report<A>) -> Vec<Block>;
type OwnCsv<A> = fn(&A) -> Result<String>;

/// The answer to one [`Question`](crate::Question): the figures `A`, and all that is said of them.
///
/// It serializes as the JSON that the command prints.
#[derive(Clone, Debug)]
pub struct Report<A> {
    pub(crate) answer: A,
    pub(super) body: Body,
    pub(crate) remarks: Remarks,
    /// For a Job that can succeed, in an answer about something else.
    success: Option<Completion>,
    /// The table for CSV, if it is not the one that people see.
    csv: Option<Table>,
    own_blocks: Option<OwnBlocks<A>>,
    own_csv: Option<OwnCsv<A>>,
    /// The answer in one sentence, if that is not the first.
    gist: Option<String>,
    other_readings: Vec<OtherReading<A>>,
}

/// The different answer that holds if the input is read in a less likely way.
#[derive(Clone, Debug, Serialize)]
#[serde(bound = "A: Serialize")]
#[non_exhaustive]
pub struct OtherReading<A> {
    /// What holds in this reading, as a clause.
    pub condition: String,
    /// What the likelier reading takes for granted instead.
    pub instead_of: String,
    /// The flags that choose it.
    pub flags: String,
    /// Its answer.
    #[serde(flatten)]
    pub report: Report<A>,
}

impl<A> OtherReading<A> {
    /// Both ways, and the other answer.
    pub fn sentence(&self) -> String {
        let Self { condition, instead_of, flags, report } = self;
        let gist = report.gist.as_ref().or(report.sentences().first()).map_or("", String::as_str);
        format!(
            "This assumes that {instead_of}. If {condition} ({flags}), the answer changes: {gist}"
        )
    }
}

impl<A> Report<A> {
    /// The figures.
    pub fn answer(&self) -> &A {
        &self.answer
    }

    /// The answer in words, the most important first.
    pub fn sentences(&self) -> &[String] {
        &self.body.sentences
    }

    /// What the answer takes for granted, as a sentence without its full stop.
    pub fn assumed(&self) -> Option<&str> {
        self.body.assumed.as_deref()
    }

    /// The chance and the time of success, in an answer about a Job that can succeed.
    pub fn job_success(&self) -> Option<Completion> {
        self.success
    }

    /// The answers that differ from this one, where the input can be read in more than one way.
    pub fn other_readings(&self) -> &[OtherReading<A>] {
        &self.other_readings
    }

    /// What else there is to know.
    pub fn notes(&self) -> &[Note] {
        self.remarks.notes()
    }

    /// What may make the answer wrong.
    pub fn warnings(&self) -> &[String] {
        self.remarks.warnings()
    }

    /// What people read, for a caller that lays it out.
    pub fn blocks(&self) -> Vec<Block> {
        self.blocks_for(false)
    }

    pub(super) fn blocks_for(&self, terminal: bool) -> Vec<Block> {
        let mut blocks =
            self.own_blocks.map_or_else(|| self.body.blocks(terminal), |own| own(self));
        blocks.retain(|block| !block.is_empty());
        blocks
    }

    pub(super) fn has_own_blocks(&self) -> bool {
        self.own_blocks.is_some()
    }

    /// What the command prints on standard error beside [`Self::render`].
    pub fn remarks(&self, format: Format) -> Vec<Remark> {
        let own = self.remarks_beside(format == Format::Csv);
        self.assumed_remark(format).into_iter().chain(own.lines()).collect()
    }

    /// Where only the table is shown, a Job's chance of success and the other readings are notes
    /// instead of sentences.
    pub(super) fn remarks_beside(&self, table_only: bool) -> Remarks {
        let mut remarks = self.remarks.clone();
        let success = self.success.filter(|_| table_only && self.body.layout != Layout::Bare);
        success.into_iter().for_each(|success| remarks.note(Note::JobSucceeds(success)));
        if table_only && self.body.layout != Layout::Bare {
            self.other_readings.iter().for_each(|other| remarks.note(other.sentence()));
        }
        remarks
    }

    /// What was assumed, if `format` has no place for it.
    pub(super) fn assumed_remark(&self, format: Format) -> Option<Remark> {
        let is_left_out =
            format == Format::Csv || (format == Format::Text && self.body.layout == Layout::Bare);
        let assumed = self.assumed().filter(|_| is_left_out)?;
        Some(Remark::new("assumed", format!("{}.", plain(assumed))))
    }

    pub(super) fn csv_table(&self) -> &Table {
        self.csv.as_ref().unwrap_or(&self.body.table)
    }
}

/// How a question puts its report together.
impl<A> Report<A> {
    /// A report with only its figures.
    pub fn new(answer: A) -> Self {
        let (body, remarks) = Default::default();
        Self {
            answer,
            body,
            remarks,
            success: None,
            csv: None,
            own_blocks: None,
            own_csv: None,
            gist: None,
            other_readings: Vec::new(),
        }
    }

    /// A report with the label, the assumptions and the remarks of `case`.
    pub fn about(case: &Case, answer: A) -> Self {
        let mut report = Self::new(answer).with_assumed(&case.assumed).with_remarks(&case.remarks);
        report.body.label.clone_from(&case.label);
        report
    }

    /// Sets [`Self::assumed`].
    pub fn with_assumed(mut self, assumed: impl Into<String>) -> Self {
        self.body.assumed = Some(assumed.into());
        self
    }

    /// Adds to [`Self::sentences`].
    pub fn with_sentences(mut self, sentences: impl IntoIterator<Item = String>) -> Self {
        self.body.sentences.extend(sentences);
        self
    }

    /// Sets the table, and where it goes.
    pub fn with_table(mut self, table: Table, layout: Layout) -> Self {
        self.body.table = table;
        self.body.layout = layout;
        self
    }

    /// Sets the table for CSV, if it is not the one that people see.
    pub fn with_csv(self, table: Table) -> Self {
        Self { csv: Some(table), ..self }
    }

    /// Sets text whose own layout must be kept, which is printed last.
    pub fn with_listing(mut self, listing: Option<String>) -> Self {
        self.body.listing = listing;
        self
    }

    /// Adds warnings and notes.
    pub fn with_remarks(mut self, remarks: &Remarks) -> Self {
        self.remarks.append(remarks);
        self
    }

    /// Adds the chance and the time of success, if `case` is a Job that can succeed. It goes after
    /// the table and the other sentences.
    pub fn with_job_success(mut self, case: &Case, sampling: &Sampling) -> Self {
        self.success = case.job_success(sampling);
        let note = self.success.map(Note::JobSucceeds);
        match self.body.layout {
            Layout::Bare => self.with_notes(note),
            _ => self.with_sentences(note.map(|note| note.to_string())),
        }
    }

    /// Sets the sentence that stands for the whole answer beside that of another reading.
    pub fn with_gist(self, gist: impl Into<Option<String>>) -> Self {
        Self { gist: gist.into(), ..self }
    }

    pub(crate) fn with_other_readings(self, other_readings: Vec<OtherReading<A>>) -> Self {
        let sentences: Vec<_> = other_readings.iter().map(OtherReading::sentence).collect();
        let report = Self { other_readings, ..self };
        match report.body.layout {
            Layout::Bare => report.with_notes(sentences),
            _ => report.with_sentences(sentences),
        }
    }

    /// Adds notes.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item: Into<Note>>) -> Self {
        notes.into_iter().for_each(|note| self.remarks.note(note));
        self
    }

    /// Has `blocks` say all that people read, in place of the sentences, the table and the listing.
    pub fn with_blocks(self, blocks: OwnBlocks<A>) -> Self {
        Self { own_blocks: Some(blocks), ..self }
    }

    /// Has `csv` write the CSV, in place of the table.
    pub fn with_csv_of(self, csv: OwnCsv<A>) -> Self {
        Self { own_csv: Some(csv), ..self }
    }
}

impl<A: Serialize> Report<A> {
    /// Like [`Self::render`] as JSON, but a large answer is never held in memory as text.
    ///
    /// # Errors
    /// If `out` fails.
    pub fn write_json(&self, out: impl io::Write) -> io::Result<()> {
        write_json(&self.fields(), out)
    }

    /// What the command prints on standard output. Control characters in it are spelt out.
    ///
    /// # Errors
    /// If the answer does not fit in this format.
    pub fn render(&self, format: Format) -> Result<String> {
        self.render_within(format, None)
    }

    /// Like [`Self::render`], with the tables of text folded to fit so many columns.
    ///
    /// # Errors
    /// As for [`Self::render`].
    pub fn render_within(&self, format: Format, columns: Option<usize>) -> Result<String> {
        Ok(plain_lines(&match format {
            Format::Json => pretty_json(&self.fields())?,
            Format::Csv => {
                self.own_csv.map_or_else(|| self.csv_table().csv(), |own| own(&self.answer))?
            }
            Format::Text => text::write(&self.blocks_for(true), columns),
            Format::Markdown => markdown::write(&self.blocks()),
        }))
    }
}

/// A report's JSON.
#[derive(Serialize)]
#[serde(bound = "A: Serialize")]
pub(super) struct Fields<'r, A> {
    #[serde(flatten)]
    figures: &'r A,
    #[serde(skip_serializing_if = "Option::is_none")]
    success_probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    success_seconds: Option<Spread>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    startup_probes: Vec<&'r StartupProbeAdvice>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_readings: &'r [OtherReading<A>],
    #[serde(skip_serializing_if = "String::is_empty")]
    answer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    assumed: Option<&'r str>,
    #[serde(flatten)]
    remarks: &'r Remarks,
}

impl<A> Report<A> {
    pub(super) fn fields(&self) -> Fields<'_, A> {
        let startup_probes = self.notes().iter().filter_map(|note| match note {
            Note::StartupProbe(advice) => Some(advice),
            _ => None,
        });
        Fields {
            figures: &self.answer,
            success_probability: self.success.map(|success| success.probability),
            success_seconds: self.success.map(|success| success.seconds),
            startup_probes: startup_probes.collect(),
            other_readings: &self.other_readings,
            answer: self.sentences().join(" "),
            assumed: self.assumed(),
            remarks: &self.remarks,
        }
    }
}

impl<A: Serialize> Serialize for Report<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        tidy(serde_json::to_value(self.fields()).map_err(ser::Error::custom)?).serialize(serializer)
    }
}
