//! What the command's `alert` and `explain` need until they have moved here.
#![allow(missing_docs)]

use serde_json::{Map, Value};

pub use crate::render::{Cell, Table, Unit, markdown, pretty_json, tidy, words};
pub use crate::report::Layout;
pub use crate::settings::values::{Named, named_spec};
use crate::{Case, Remarks, Report};

pub fn report(
    case: &Case,
    json: Map<String, Value>,
    (sentences, table, layout, listing): (Vec<String>, Table, Layout, Option<String>),
    remarks: &Remarks,
) -> Report<Map<String, Value>> {
    let report = Report::about(case, json).with_sentences(sentences).with_table(table, layout);
    report.with_listing(listing).with_remarks(remarks)
}
