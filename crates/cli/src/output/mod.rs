//! Answers, and the four formats in which they are printed.

mod page;
mod remarks;
mod table;
mod terminal;
pub(crate) mod words;

use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use crate::case::Case;
use crate::error::Result;
pub(crate) use page::markdown;
use page::{page, tag};
pub(crate) use remarks::{Remarks, print_remarks};
pub(crate) use table::{Cell, Table, Unit};
pub(crate) use terminal::{plain, print, remark, show_progress};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
}

#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct OutputFlags {
    /// How to print the answer
    #[arg(
        short = 'o',
        long = "output",
        value_name = "FORMAT",
        value_enum,
        default_value_t,
        ignore_case = true
    )]
    pub format: Format,
}

/// How an answer's table shows in text and Markdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    /// The sentences say it all, and the table stands in for them in a comparison.
    #[default]
    Sentences,
    /// The table follows the sentences. In a comparison the tables go one under another.
    Stacked,
    /// The same, but in a comparison the columns with these titles go side by side.
    SideBySide(&'static [&'static str]),
    /// The table is what kubectl would print, so nothing else goes to standard output.
    Bare,
}

/// One scenario's answer, in every form.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// The answer in words, a sentence a line.
    pub sentences: Vec<String>,
    pub table: Table,
    pub layout: Layout,
    /// Text whose own layout must be kept, printed last.
    pub listing: Option<String>,
    pub json: Map<String, Value>,
    pub remarks: Remarks,
}

/// Prints one answer for each case: results on standard output, then remarks on standard error.
pub(crate) fn print_answers(
    cases: &[Case],
    mut answers: Vec<Answer>,
    format: Format,
) -> Result<()> {
    for (case, answer) in cases.iter().zip(&mut answers) {
        let own = std::mem::replace(&mut answer.remarks, case.remarks.clone());
        answer.remarks.append(&own);
    }
    let tables: Vec<_> =
        cases.iter().zip(&answers).map(|(case, a)| (case.label.as_str(), &a.table)).collect();
    let (Some(base), Some(first)) = (cases.first(), answers.first()) else { return Ok(()) };
    match format {
        Format::Json => print_json(json_of(cases, &answers))?,
        Format::Csv if cases.len() == 1 => print(&first.table.csv()?)?,
        Format::Csv => print(&Table::stacked(&tables).csv()?)?,
        Format::Text | Format::Markdown => print(&page(cases, &answers, &tables, format))?,
    }
    if format == Format::Csv || (format == Format::Text && first.layout == Layout::Bare) {
        remark("assumed", &plain(&format!("{}.", base.assumed)));
    }
    print_remarks(cases, answers.iter().map(|answer| &answer.remarks));
    Ok(())
}

fn json_of(cases: &[Case], answers: &[Answer]) -> Value {
    let mut objects = cases.iter().zip(answers).map(|(case, answer)| {
        let mut object = Map::new();
        object.extend((cases.len() > 1).then(|| ("label".to_owned(), json!(case.label))));
        object.extend(answer.json.clone());
        if !answer.sentences.is_empty() {
            object.insert("answer".into(), json!(answer.sentences.join(" ")));
        }
        object.insert("assumed".into(), json!(case.assumed));
        answer.remarks.add_to(&mut object);
        Value::Object(object)
    });
    if cases.len() > 1 { objects.collect() } else { objects.next().unwrap_or_default() }
}

pub(crate) fn print_json(value: Value) -> Result<()> {
    // JSON escapes the C0 controls by itself. The other hazards can stand only inside its strings.
    let mut text = String::new();
    for c in serde_json::to_string_pretty(&tidy(value))?.chars() {
        match c {
            c if c != '\n' && terminal::is_hazard(c) => text += &format!("\\u{:04x}", u32::from(c)),
            c => text.push(c),
        }
    }
    print(&text)
}

/// Writes whole numbers without a fraction: `175`, not `175.0`.
fn tidy(value: Value) -> Value {
    match value {
        Value::Number(number) => match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) if float.fract() == 0.0 && float.abs() < 1e15 => json!(float as i64),
            _ => Value::Number(number),
        },
        Value::Array(items) => items.into_iter().map(tidy).collect(),
        Value::Object(object) => {
            object.into_iter().map(|(key, value)| (key, tidy(value))).collect()
        }
        other => other,
    }
}
