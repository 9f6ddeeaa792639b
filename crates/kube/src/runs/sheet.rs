//! From text to rows of cells, whatever parts them.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

use crate::{ErrorKind, ReadError};

/// Twice what a spreadsheet holds.
const MOST_ROWS: usize = 2_000_000;
const MOST_CELLS: usize = 50_000_000;
/// How many lines or rows are looked at to tell the layout.
pub(super) const SAMPLE: usize = 200;

/// A row with something in it.
pub(super) struct Row {
    pub line: usize,
    record: StringRecord,
}

impl Row {
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(unwrapped)
    }

    pub(super) fn cell(&self, index: usize) -> &str {
        self.record.get(index).map(unwrapped).unwrap_or_default()
    }

    /// How many cells it has, empty ones included.
    pub(super) fn span(&self) -> usize {
        self.record.len()
    }

    /// How many cells it has, up to the last that is filled.
    pub(super) fn width(&self) -> usize {
        (0..self.record.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |at| at + 1)
    }

    /// Whether it is empty, or a line drawn under the headings.
    fn is_decoration(&self) -> bool {
        let is_rule = |cell: &str| cell.len() > 1 && cell.chars().all(|c| "-=:+".contains(c));
        self.cells().all(|cell| cell.is_empty() || is_rule(cell))
    }
}

/// A cell without padding, or the `="..."` and `'` that make a spreadsheet keep it as text.
fn unwrapped(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{200b}');
    cell.strip_prefix('=').unwrap_or(cell).trim_matches(['"', '\'']).trim()
}

pub(super) struct Sheet {
    pub delimiter: u8,
    pub rows: Vec<Row>,
}

impl Sheet {
    pub(super) fn parse(text: &str) -> Result<Self, ReadError> {
        crate::text::check_size(text.len())?;
        check_count(text.lines().count(), MOST_ROWS, "rows")?;
        let (text, delimiter) = delimited(text.trim_start_matches('\u{feff}'));
        check_count(text.bytes().filter(|&byte| byte == delimiter).count(), MOST_CELLS, "cells")?;

        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(delimiter);
        let mut rows = Vec::new();
        let mut start = 0;
        let mut reader = reader.from_reader(text.as_bytes());
        let mut record = StringRecord::new();
        let syntax = |error: csv::Error| ReadError::new(ErrorKind::Syntax, None, error.to_string());
        while reader.read_record(&mut record).map_err(syntax)? {
            let (byte, line) = record.position().map_or((0, 1), |at| (at.byte(), at.line()));
            start = byte as usize;
            // The reader places a record before the blank lines that lead up to it.
            let blanks = text.bytes().skip(start).take_while(|&byte| matches!(byte, b'\n' | b'\r'));
            let line = line as usize + blanks.filter(|&byte| byte == b'\n').count();
            // A clone would be as large as the widest row so far.
            let mut own = StringRecord::with_capacity(record.as_slice().len(), record.len());
            own.extend(&record);
            rows.push(Row { line, record: own });
        }
        if let (Some(last), Some(rest)) = (rows.last(), text.get(start..))
            && rest.trim().contains('\n')
            && rest.matches('"').count() % 2 == 1
        {
            let message = "a quote opens in this row and never closes; close it or remove it";
            return Err(ReadError::new(ErrorKind::Syntax, Some(last.line), message));
        }
        rows.retain(|row| !row.is_decoration() && !is_remark(row.cell(0)));
        Ok(Self { delimiter, rows })
    }
}

/// Whether it starts a comment, a Markdown fence or Excel's `sep=` line. `#` and `#3` do not.
fn is_remark(start: &str) -> bool {
    let comment = start.strip_prefix('#').is_some_and(|rest| rest.starts_with([' ', '#']));
    comment || start.starts_with("sep=") || start.starts_with("```")
}

fn check_count(count: usize, limit: usize, what: &str) -> Result<(), ReadError> {
    if count > limit {
        let message = format!("more than the limit of {limit} {what}; pass a sample of the runs");
        return Err(ReadError::new(ErrorKind::TooLarge, None, message));
    }
    Ok(())
}

/// The text and its delimiter. Columns that are lined up with spaces get tabs.
fn delimited(text: &str) -> (Cow<'_, str>, u8) {
    if let [b's', b'e', b'p', b'=', delimiter, ..] = *text.trim_start_matches('"').as_bytes()
        && delimiter.is_ascii()
    {
        return (text.into(), delimiter);
    }
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !is_remark(line));
    let sample: Vec<&str> = lines.take(SAMPLE).collect();
    let unquoted =
        |line: &str, mark: &str| line.split('"').step_by(2).any(|part| part.contains(mark));
    let count = |mark| sample.iter().filter(|line| unquoted(line, mark)).count();
    let usual = |mark| 2 * count(mark) > sample.len() || count(mark) > count(",").max(1);
    match ["\t", ";", "|", ",", "  "].into_iter().find(|mark| usual(mark)) {
        Some("  ") => (text.lines().flat_map(|line| [tabbed(line), "\n".into()]).collect(), b'\t'),
        Some(",") | None if is_one_column(&sample) => (text.into(), b'\t'),
        Some(mark) => (text.into(), mark.as_bytes()[0]),
        None => (text.into(), b','),
    }
}

fn tabbed(line: &str) -> String {
    line.split("  ").filter(|cell| !cell.trim().is_empty()).collect::<Vec<_>>().join("\t")
}

/// Whether a single heading stands over numbers, so that their commas are part of them.
fn is_one_column(sample: &[&str]) -> bool {
    let is_number = |line: &str| line.chars().all(|c| c.is_ascii_digit() || ",. ".contains(c));
    let (above, numbers) =
        sample.split_at(sample.iter().position(|line| is_number(line)).unwrap_or(sample.len()));
    let fits = |line: &&str| !line.contains(',') || (is_number(line) && !line.ends_with(','));
    !numbers.is_empty() && above.last().is_some_and(fits) && numbers.iter().all(fits)
}
