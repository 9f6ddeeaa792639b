//! Printing a report in the format that `-o` names.

mod terminal;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use crashloop_report::Comparison;
pub(crate) use crashloop_report::{Format, plain};
use serde::Serialize;

use crate::error::Result;
pub(crate) use terminal::{columns, print, print_remarks, remark, show_progress};

const FORMATS: [(&str, Format); 4] = [
    ("text", Format::Text),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("markdown", Format::Markdown),
];

#[derive(Args, Clone, Copy, Debug)]
pub(crate) struct OutputFlags {
    /// How to print the answer
    #[arg(
        short = 'o',
        long = "output",
        value_name = "FORMAT",
        value_parser = format(),
        default_value = "text",
        ignore_case = true
    )]
    pub format: Format,
}

fn format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(FORMATS.map(|(name, _)| name)).map(|given| {
        let named = FORMATS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        named.map(|(_, format)| format).unwrap_or_default()
    })
}

/// Prints a report, or a comparison, on standard output, and then its remarks on standard error.
pub(crate) fn print_report<A: Serialize>(
    report: impl Into<Comparison<A>>,
    format: Format,
) -> Result<()> {
    let report = report.into();
    match (report.reports(), format) {
        ([only], Format::Json) => terminal::print_with(|out| only.write_json(out))?,
        _ => print(&report.render_within(format, terminal::columns())?)?,
    }
    print_remarks(&report.remarks(format));
    Ok(())
}
