//! One table, for people (text and Markdown) and for programs (CSV and JSON).

use crate::Spread;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use unicode_width::UnicodeWidthStr;

use super::cell::Cell;
use super::words;
use crate::error::Result;

/// What the values of a spread are.
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    /// Times.
    Seconds,
    /// Counts.
    Count,
}

#[derive(Clone, Debug)]
struct Column {
    /// Its name in CSV and JSON; empty if only people see it.
    key: String,
    /// Its heading in text and Markdown; empty if only programs see it.
    title: String,
    /// The spread that it is a part of, which JSON nests it in.
    group: Option<&'static str>,
    cells: Vec<Cell>,
}

/// Rows and columns. Each column is for people, for programs, or for both.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    /// How wide its text may be where there is no terminal to say.
    pub(super) most_width: Option<usize>,
}

/// Makes a table with a row for each item, a column at a time.
pub struct Columns<'r, R> {
    items: &'r [R],
    table: Table,
}

impl<R> Columns<'_, R> {
    /// Adds a column. With an empty `key` only people see it; with an empty `title`, only programs.
    pub fn column<C: Into<Cell>>(mut self, key: &str, title: &str, cell: impl Fn(&R) -> C) -> Self {
        let cells = self.items.iter().map(|item| cell(item).into()).collect();
        self.table.columns.push(Column {
            key: key.to_owned(),
            title: title.to_owned(),
            group: None,
            cells,
        });
        self
    }

    /// Adds a spread: for people its median under `title` and its range, for programs each figure.
    pub fn spread(
        mut self,
        key: &'static str,
        title: &str,
        unit: Unit,
        percentile: Option<f64>,
        spread: impl Fn(&R) -> Option<Spread>,
    ) -> Self {
        let cell = |value: f64| match unit {
            Unit::Seconds => Cell::About(value),
            Unit::Count => Cell::Count(value as u64),
        };
        let titled = |heading: String| if title.is_empty() { String::new() } else { heading };
        self = self.column("", title, |item| spread(item).map(|s| cell(s.p50)));
        self = self.column("", &titled("90% RANGE".into()), |item| {
            spread(item).map(|s| Cell::Text(words::range(cell(s.p5).shown(), cell(s.p95).shown())))
        });

        let first_part = self.table.columns.len();
        self = self
            .column("p5", "", |item| spread(item).map(|s| cell(s.p5)))
            .column("p50", "", |item| spread(item).map(|s| cell(s.p50)))
            .column("p95", "", |item| spread(item).map(|s| cell(s.p95)))
            .column("mean", "", |item| spread(item).map(|s| Cell::Rate(s.mean)));
        if let Some(percent) = percentile {
            let part = format!("p{percent}");
            let repeats = self.table.columns[first_part..].iter().any(|column| column.key == part);
            self = self.column(
                if repeats { "" } else { &part },
                &titled(part.to_uppercase()),
                |item| spread(item).and_then(|s| s.extra).map(|(_, value)| cell(value)),
            );
        }
        self.table.columns[first_part..].iter_mut().for_each(|column| column.group = Some(key));
        self
    }

    /// The table.
    pub fn done(self) -> Table {
        self.table
    }
}

impl Table {
    /// Begins a table with a row for each item.
    pub fn of<R>(items: &[R]) -> Columns<'_, R> {
        Columns { items, table: Self::default() }
    }

    /// How many rows it has.
    pub fn len(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Folds its text to this many columns, also in a pipe or a log.
    #[must_use]
    pub fn within(self, columns: usize) -> Self {
        Self { most_width: Some(columns), ..self }
    }

    /// Tables with the same columns, one under another, each row behind its table's label.
    pub fn stacked(tables: &[(&str, &Self)]) -> Self {
        let labels = tables.iter().flat_map(|&(label, table)| vec![Cell::text(label); table.len()]);
        let label = Column {
            key: "label".into(),
            title: "SCENARIO".into(),
            group: None,
            cells: labels.collect(),
        };
        let mut columns = vec![label];
        for (_, table) in tables {
            for (index, column) in table.columns.iter().enumerate() {
                match columns.get_mut(index + 1) {
                    Some(stack) => {
                        stack.cells.extend(column.cells.iter().cloned());
                        stack.title = column.title.clone().max(std::mem::take(&mut stack.title));
                    }
                    None => columns.push(column.clone()),
                }
            }
        }
        Self { columns, most_width: None }
    }

    /// Tables that count the same thing in their first column, with the columns under `titles`
    /// beside each other.
    pub fn side_by_side(tables: &[(&str, &Self)], titles: &[&str]) -> Self {
        let longest = tables.iter().map(|(_, table)| table).max_by_key(|table| table.len());
        let mut columns: Vec<_> =
            longest.and_then(|table| table.columns.first().cloned()).into_iter().collect();
        let rows = longest.map_or(0, |table| table.len());
        for (index, (_, table)) in tables.iter().enumerate() {
            for column in
                table.columns.iter().filter(|column| titles.contains(&column.title.as_str()))
            {
                let mut column = column.clone();
                column.title = format!("{} {}", words::tag(index), column.title);
                column.cells.resize(rows, Cell::Empty);
                columns.push(column);
            }
        }
        Self { columns, most_width: None }
    }

    /// The columns for people, without those that have nothing in them.
    fn visible(&self) -> Vec<&Column> {
        let has_content = |column: &Column| {
            self.is_empty() || column.cells.iter().any(|cell| !matches!(cell, Cell::Empty))
        };
        self.columns
            .iter()
            .filter(|column| !column.title.is_empty() && has_content(column))
            .collect()
    }

    /// The headings and then each row, as people see them.
    pub fn shown(&self) -> impl Iterator<Item = Vec<String>> {
        let columns = self.visible();
        let headings = columns.iter().map(|column| column.title.clone()).collect();
        let row =
            move |row: usize| columns.iter().map(|column| column.cells[row].shown()).collect();
        [headings].into_iter().chain((0..self.len()).map(row))
    }

    /// The width of each column that people see. Rows are made anew, so that none is held.
    pub(super) fn widths(&self, escape: fn(String) -> String) -> Vec<usize> {
        let mut widths = vec![0; self.visible().len()];
        for row in self.shown() {
            for (cell, width) in row.into_iter().zip(&mut widths) {
                *width = escape(cell).width().max(*width);
            }
        }
        widths
    }

    fn data(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| !column.key.is_empty())
    }

    /// The columns for programs, with a row of their names.
    ///
    /// # Errors
    /// If the columns differ in length.
    pub fn csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let name = |column: &Column| {
            column.group.map_or(column.key.clone(), |group| format!("{group}_{}", column.key))
        };
        writer.write_record(self.data().map(name))?;
        for row in 0..self.len() {
            writer.write_record(self.data().map(|column| column.cells[row].csv()))?;
        }
        let bytes = writer.into_inner().map_err(|error| csv::Error::from(error.into_error()))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// One row as a JSON object. A spread is an object inside it, or null.
    pub fn object(&self, row: usize) -> Map<String, Value> {
        let mut object = Map::new();
        for column in self.data() {
            let value = column.cells[row].json();
            match column.group {
                Some(group) if value.is_null() => drop(object.entry(group).or_insert(value)),
                Some(group) => object.entry(group).or_insert(Value::Null)[&column.key] = value,
                None => drop(object.insert(column.key.clone(), value)),
            }
        }
        object
    }
}

/// An array with an object for each row.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.len()).map(|row| self.object(row)))
    }
}
