//! Warnings and notes.

use std::path::Path;

use crashloop_kube::Warning;
use serde_json::{Map, Value, json};

use super::{plain, remark};
use crate::case::Case;
use crate::files;

/// What goes to standard error, and into the JSON.
#[derive(Clone, Debug, Default)]
pub(crate) struct Remarks {
    warnings: Vec<String>,
    notes: Vec<String>,
}

impl Remarks {
    /// Something that may make the answer wrong.
    pub(crate) fn warn(&mut self, warning: String) {
        self.warnings.push(plain(&warning).into_owned());
    }

    pub(crate) fn warn_about(&mut self, path: &Path, warnings: &[Warning]) {
        warnings.iter().for_each(|warning| self.warn(format!("{}: {warning}", files::name(path))));
    }

    /// Something that will surprise.
    pub(crate) fn note(&mut self, note: String) {
        self.notes.push(plain(&note).into_owned());
    }

    /// A note with lines to copy under it.
    pub(crate) fn note_with_block(&mut self, note: String, block: &str) {
        let block: String = block.lines().map(|line| format!("\n    {line}")).collect();
        self.notes.push(format!("{}{block}", plain(&note)));
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.warnings.extend_from_slice(&other.warnings);
        self.notes.extend_from_slice(&other.notes);
    }

    /// Adds `warnings` and `notes` to a JSON object.
    pub(crate) fn add_to(&self, object: &mut Map<String, Value>) {
        object.insert("warnings".into(), json!(self.warnings));
        object.insert("notes".into(), json!(self.notes));
    }

    pub(crate) fn print(&self) {
        self.labelled().for_each(|(kind, text)| remark(kind, text));
    }

    fn labelled(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let warnings = self.warnings.iter().map(|text| ("warning", text));
        warnings.chain(self.notes.iter().map(|text| ("note", text)))
    }
}

/// Prints each remark once, and says which case it is about unless that is all of them.
pub(crate) fn print_remarks<'r>(cases: &[Case], remarks: impl Iterator<Item = &'r Remarks>) {
    let remarks: Vec<Vec<_>> = remarks.map(|remarks| remarks.labelled().collect()).collect();
    for (index, (case, own)) in cases.iter().zip(&remarks).enumerate() {
        for item @ (kind, text) in own {
            if !remarks.iter().all(|other| other.contains(item)) {
                remark(kind, &format!("[{}] {text}", plain(&case.label)));
            } else if index == 0 {
                remark(kind, text);
            }
        }
    }
}
