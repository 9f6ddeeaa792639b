//! Measured run times, from a CSV as spreadsheets save it.

mod cell;
mod columns;
mod sheet;

use crashloop_kernel::Span;

use crate::error::Quoted;
use crate::{ErrorKind, ReadError, Warning};
use cell::{Cell, Mark};
use columns::Column;
use sheet::{Row, Sheet};

/// Labels of rows that sum up the others.
const SUMMARIES: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "min",
    "max",
    "count",
];

/// One column of run times.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runs {
    /// The column's heading, or `column 2` if it has none.
    pub column: String,
    /// Its times, in order. There is at least one.
    pub times: Vec<Span>,
    /// Which rows were left out, and what was assumed.
    pub warnings: Vec<Warning>,
}

/// Reads the run times in `column`, given by heading or by number from 1, or else in the one column
/// that can hold them. A bare number is in seconds, unless the heading names another unit.
///
/// ```
/// let runs = crashloop_kube::runs::read("pod;Run (min)\na;1,5\nb;20s\n", None)?;
/// assert_eq!(runs.column, "Run (min)");
/// assert_eq!(runs.times, ["90s".parse()?, "20s".parse()?]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the column is missing or cannot be told from the others, a value is not a time or can be read
/// in two ways, or there are too many rows.
pub fn read(text: &str, column: Option<&str>) -> Result<Runs, ReadError> {
    let sheet = Sheet::parse(text)?;
    let (column, rows) = columns::choose(&sheet.rows, column)?;
    let mut warnings = Vec::new();
    let cells = cells(&column, rows, &mut warnings)?;
    let decimal = decimal_mark(&cells, &sheet, &mut warnings)?;

    let time = |(row, cell): &(&Row, Cell)| {
        let span = cell.span(decimal, column.unit);
        let too_long =
            || column.refuse(row, ErrorKind::Invalid, "is over 100 years; check the unit");
        if span > Span::LONGEST { Err(too_long()) } else { Ok(span) }
    };
    let times = cells.iter().map(time).collect::<Result<Vec<_>, _>>()?;
    if times.is_empty() {
        let message = format!("{} holds no run times; put one in each row", Quoted(&column.name));
        return Err(ReadError::new(ErrorKind::Missing, None, message));
    }
    if let [rest @ .., last] = &times[..]
        && rest.len() > 2
        && *last > Span::ZERO
        && rest.iter().fold(Span::ZERO, |sum, &time| sum + time) == *last
    {
        let message = "this time is the sum of all above it; remove the row if it is a total";
        warnings.push(Warning::new(cells.last().map(|(row, _)| row.line), message));
    }
    Ok(Runs { column: column.name, times, warnings })
}

/// The column's values, without the rows that hold no run.
fn cells<'r>(
    column: &Column<'_>,
    rows: &'r [Row],
    warnings: &mut Vec<Warning>,
) -> Result<Vec<(&'r Row, Cell)>, ReadError> {
    let mut cells = Vec::new();
    let mut empty = Vec::new();
    let mut summaries = Vec::new();
    for row in rows.iter().filter(|row| !column.is_repeated_header(row)) {
        if row.width() > column.row_width {
            let message = format!(
                "this row has {} cells where {} are expected; quote any value with a comma in it",
                row.width(),
                column.row_width
            );
            return Err(ReadError::new(ErrorKind::Syntax, Some(row.line), message));
        }
        match row.cell(column.index) {
            _ if is_summary(row) => summaries.push(row.line),
            text if cell::is_blank(text) => empty.push(row.line),
            text => {
                let cell =
                    Cell::parse(text).map_err(|(kind, why)| column.refuse(row, kind, why))?;
                cells.push((row, cell));
            }
        }
    }
    for (lines, what) in [(empty, "with no run time"), (summaries, "of totals or averages")] {
        let message = match lines.len() {
            0 => continue,
            1 => format!("left out this row {what}"),
            count => format!("left out {count} rows {what}, of which this is the first"),
        };
        warnings.push(Warning::new(lines.first().copied(), message));
    }
    Ok(cells)
}

fn is_summary(row: &Row) -> bool {
    let label = row.cells().find(|cell| !cell.is_empty()).unwrap_or_default().trim_end_matches(':');
    SUMMARIES.iter().any(|summary| label.eq_ignore_ascii_case(summary))
}

/// Which mark is the decimal one in values such as `1,234`, going by the column's other values.
fn decimal_mark(
    cells: &[(&Row, Cell)],
    sheet: &Sheet,
    warnings: &mut Vec<Warning>,
) -> Result<Mark, ReadError> {
    let shown = |mark| cells.iter().any(|(_, cell)| cell.decimal_mark() == Some(mark));
    let doubtful = |mark| cells.iter().find(|(_, cell)| cell.doubtful_mark() == Some(mark));
    match (shown(Mark::Point), shown(Mark::Comma), doubtful(Mark::Comma), doubtful(Mark::Point)) {
        (true, false, ..) => Ok(Mark::Point),
        (false, true, ..) => Ok(Mark::Comma),
        (.., Some((row, _)), _) => {
            let message = "the comma in this time may mark decimals or thousands; write decimals \
                           with a point, and no thousands separator";
            Err(ReadError::new(ErrorKind::Ambiguous, Some(row.line), message))
        }
        // Semicolons come from regions where a point may mark thousands.
        (.., Some((row, _))) if sheet.delimiter == b';' => {
            let message = "the point in this time is taken to mark decimals, not thousands";
            warnings.push(Warning::new(Some(row.line), message));
            Ok(Mark::Point)
        }
        _ => Ok(Mark::Point),
    }
}
