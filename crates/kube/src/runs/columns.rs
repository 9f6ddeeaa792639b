//! Which row holds the headings, and which column the run times.

use crashloop_kernel::Span;

use super::cell::{self, Cell};
use super::sheet::{Row, SAMPLE};
use crate::error::{Quoted, either};
use crate::{ErrorKind, ReadError};

/// Words of a heading that, like a unit, say that it holds run times.
const DURATIONS: [&str; 6] = ["duration", "durations", "runtime", "elapsed", "uptime", "lifetime"];
/// Words of a heading that say that its numbers are something else.
const OTHERS: [&str; 14] = [
    "id",
    "index",
    "row",
    "unnamed",
    "code",
    "count",
    "restart",
    "restarts",
    "date",
    "timestamp",
    "at",
    "start",
    "started",
    "finished",
];

pub(super) struct Column<'r> {
    pub index: usize,
    pub name: String,
    /// What a bare number counts.
    pub unit: Span,
    /// No row should be wider than this.
    pub row_width: usize,
    header: Option<&'r Row>,
}

impl Column<'_> {
    /// Whether `row` is the headings again, as in files joined end to end.
    pub(super) fn is_repeated_header(&self, row: &Row) -> bool {
        self.header.is_some_and(|header| header.cells().eq(row.cells()))
    }

    /// The error for this column's value in `row`.
    pub(super) fn refuse(&self, row: &Row, kind: ErrorKind, why: &str) -> ReadError {
        let message = format!("{} in {} {why}", Quoted(row.cell(self.index)), Quoted(&self.name));
        ReadError::new(kind, Some(row.line), message)
    }
}

/// The column of run times, and the rows below the headings.
pub(super) fn choose<'r>(
    rows: &'r [Row],
    wanted: Option<&str>,
) -> Result<(Column<'r>, &'r [Row]), ReadError> {
    let sample = &rows[..rows.len().min(SAMPLE)];
    let Some(usual_width) = usual_width(sample) else {
        let message = "there are no rows; put one run time in each, such as 3.2 or 1m30s";
        return Err(ReadError::new(ErrorKind::Missing, None, message));
    };
    let (header, mut body) = match header(sample, wanted, usual_width) {
        Some(at) => (Some(&rows[at]), &rows[at + 1..]),
        None => (None, rows),
    };
    let row_width = header.map_or(usual_width, Row::span);
    let name = |index| match header.map(|header| header.cell(index)) {
        None | Some("") => format!("column {}", index + 1),
        Some(heading) => one_line(heading),
    };
    let names: Vec<String> = (0..row_width).map(name).collect();
    let index = match wanted {
        Some(wanted) => named(&names, wanted)?,
        None => likeliest(&names, header, body)?,
    };

    let mut unit = heading_unit(&names[index]);
    if let [units, rest @ ..] = body
        && let Some(own_row) = cell::unit(units.cell(index).trim_matches(['(', ')', '[', ']']))
    {
        unit = Some(own_row);
        body = rest;
    }
    let name = names[index].clone();
    let unit = unit.unwrap_or(Span::SECOND);
    Ok((Column { index, name, unit, row_width, header }, body))
}

fn one_line(heading: &str) -> String {
    let words = heading.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn usual_width(sample: &[Row]) -> Option<usize> {
    let widths: Vec<usize> = sample.iter().map(Row::width).collect();
    let votes = |width| widths.iter().filter(|&&other| other == width).count();
    widths.iter().copied().max_by_key(|&width| (votes(width), width))
}

/// The place of the headings among titles and notes.
fn header(sample: &[Row], wanted: Option<&str>, usual_width: usize) -> Option<usize> {
    let is_text = |row: &Row| !row.cells().any(is_time);
    let is_named = |row: &Row| {
        let fits = |cell| wanted.is_some_and(|wanted| same(cell, wanted)) || is_duration(cell);
        is_text(row) && row.width() >= usual_width.min(2) && row.cells().any(fits)
    };
    // A title may speak of durations too, but then the headings follow it.
    let is_title = |at: usize| {
        sample.get(at + 1).is_some_and(|next| {
            let is_units = next.cells().any(|cell| cell::unit(cell).is_some())
                && sample[at].width() >= usual_width.max(2);
            (is_named(next) && !is_units) || (is_text(next) && sample[at].width() < usual_width)
        })
    };
    let is_data = |row: &Row| !is_text(row) && row.width() >= usual_width;
    let named = (0..sample.len()).find(|&at| is_named(&sample[at]) && !is_title(at));
    named.filter(|&at| sample[at..].iter().any(is_data)).or_else(|| {
        // Failing that, the first full row after the last gap above the data.
        let above = sample.iter().position(is_data).unwrap_or(sample.len());
        let follows_gap = |&at: &usize| sample[at].line > sample[at - 1].line + 1;
        let block = (1..above).rfind(follows_gap).unwrap_or(0)..above;
        block.clone().find(|&at| sample[at].width() >= usual_width).or(block.last())
    })
}

fn named(names: &[String], wanted: &str) -> Result<usize, ReadError> {
    let find = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&index| test(&names[index])).collect()
    };
    let mut found = find(&|name| name == wanted);
    if found.is_empty() {
        found = find(&|name| same(name, wanted));
    }
    let number = wanted.trim().parse().ok().filter(|number| (1..=names.len()).contains(number));
    let wanted = Quoted(wanted);
    let all = either(names.iter().map(|name| Quoted(name)));
    match (&found[..], number) {
        (&[index], _) => Ok(index),
        ([], Some(number)) => Ok(number - 1),
        ([], None) => {
            let message = format!("there is no column {wanted}; give --column one of {all}");
            Err(ReadError::new(ErrorKind::Missing, None, message))
        }
        _ => {
            let numbers = either(found.iter().map(|index| index + 1));
            let message = format!("several columns are called {wanted}; give --column {numbers}");
            Err(ReadError::new(ErrorKind::Ambiguous, None, message))
        }
    }
}

fn likeliest(names: &[String], header: Option<&Row>, body: &[Row]) -> Result<usize, ReadError> {
    let all = || 0..names.len();
    let has_times = |&index: &usize| body.iter().take(SAMPLE).any(|row| is_time(row.cell(index)));
    let is_other = |&index: &usize| {
        let unheaded = header.is_some_and(|header| matches!(header.cell(index), "" | "#"));
        unheaded || words(&names[index]).iter().any(|word| OTHERS.contains(&word.as_str()))
    };
    let mut likely: Vec<usize> = all().filter(|&index| is_duration(&names[index])).collect();
    if likely.len() != 1 {
        let pool = if likely.is_empty() { all().collect() } else { likely };
        likely = pool.into_iter().filter(has_times).filter(|index| !is_other(index)).collect();
    }
    let (kind, problem, choices) = match likely[..] {
        [index] => return Ok(index),
        [] if names.len() == 1 => return Ok(0),
        [] => (ErrorKind::Missing, "no column looks like run times", all().collect()),
        _ => (ErrorKind::Ambiguous, "several columns could hold the run times", likely),
    };
    let choices = either(choices.into_iter().map(|index| Quoted(&names[index])));
    let message = format!("{problem}; give --column one of {choices}");
    Err(ReadError::new(kind, header.map(|header| header.line), message))
}

fn is_time(text: &str) -> bool {
    !matches!(Cell::parse(text), Err(fault) if fault == cell::NOT_A_TIME)
}

fn is_duration(heading: &str) -> bool {
    let words = words(heading);
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    let runs_time = words.windows(2).any(|pair| pair[0] == "run" && pair[1].starts_with("time"));
    (has(&DURATIONS) || runs_time || heading_unit(heading).is_some()) && !has(&OTHERS)
}

/// The unit that a heading ends with, as in `run_ms`, `Uptime (min)` or `durationSeconds`, or that
/// it spells out, as in `minutes up`.
fn heading_unit(heading: &str) -> Option<Span> {
    let words = words(heading);
    let (last, rest) = words.split_last()?;
    // Alone, these label a column or say when a run was, not how long it took.
    if rest.is_empty() && ["d", "h", "m", "day", "hour", "minute"].contains(&last.as_str()) {
        return None;
    }
    // A pod's name may end in a letter too: orders-d.
    let is_suffix = last.len() == 1 && heading.trim_end_matches(char::is_alphabetic).ends_with('-');
    let spelt_out = || {
        rest.iter().filter(|word| word.len() > 3 || *word == "ms").find_map(|word| cell::unit(word))
    };
    cell::unit(last).filter(|_| !is_suffix).or_else(spelt_out)
}

fn same(heading: &str, wanted: &str) -> bool {
    let wanted = words(wanted).concat();
    !wanted.is_empty() && words(heading).concat() == wanted
}

/// A heading's words in lower case, whether spaces, signs or capitals part them.
fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(heading.chars()).zip(heading.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).map(Into::into).collect()
}
