//! Warnings and notes: what the command prints on standard error.

use std::fmt;

use crashloop_kube::Warning;
use serde::Serialize;

use crate::note::Note;
use crate::output::{plain, plain_lines};

/// The warnings and notes that come with an answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Remarks {
    warnings: Vec<String>,
    notes: Vec<Note>,
}

impl Remarks {
    /// What may make the answer wrong.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What else there is to know.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Adds something that may make the answer wrong.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        self.warnings.push(plain(warning.as_ref()).into_owned());
    }

    /// Adds a reader's warnings about the file of this name.
    pub fn warn_about<'w>(&mut self, file: &str, warnings: impl IntoIterator<Item = &'w Warning>) {
        warnings.into_iter().for_each(|warning| self.warn(format!("{file}: {warning}")));
    }

    /// Adds a note.
    pub fn note(&mut self, note: impl Into<Note>) {
        self.notes.push(note.into());
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: &Self) {
        self.warnings.extend_from_slice(&other.warnings);
        self.notes.extend_from_slice(&other.notes);
    }

    /// The warnings and then the notes, to print.
    pub fn lines(&self) -> Vec<Remark> {
        let warnings = self.warnings.iter().map(|text| Remark::new("warning", text));
        warnings.chain(self.notes.iter().map(|note| Remark::new("note", note))).collect()
    }

    /// The remarks of several cases, each once, behind its case's label unless all cases have it.
    pub(crate) fn merged<'r>(cases: impl Iterator<Item = (&'r str, &'r Self)>) -> Vec<Remark> {
        let cases: Vec<_> = cases.map(|(label, remarks)| (label, remarks.lines())).collect();
        let mut merged = Vec::new();
        for (index, (label, own)) in cases.iter().enumerate() {
            for remark in own {
                if cases.len() > 1 && !cases.iter().all(|(_, other)| other.contains(remark)) {
                    let text = format!("[{}] {}", plain(label), remark.text);
                    merged.push(Remark::new(remark.kind, text));
                } else if index == 0 {
                    merged.push(remark.clone());
                }
            }
        }
        merged
    }
}

/// One message beside an answer. It displays as `kind: text`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// `warning`, `note` or `assumed`.
    pub kind: &'static str,
    /// The message, with control characters spelt out. Lines after the first are there to copy.
    pub text: String,
}

impl Remark {
    /// A message of this kind.
    pub fn new(kind: &'static str, text: impl ToString) -> Self {
        let mut text = plain_lines(&text.to_string());
        text.pop();
        Self { kind, text }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.text)
    }
}
