//! A file's text, with the name by which messages call it.

use std::sync::Arc;

use crashloop_kube::{ReadError, text};

use crate::error::{Error, Result};

/// A file's text, with the name by which messages call it. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: String,
    text: Arc<String>,
    is_piped: bool,
}

impl Source {
    /// What messages call standard input.
    pub const PIPED: &str = "standard input";

    /// Decodes a file, or pasted text, as people save it: UTF-8 or UTF-16, with any line ending.
    ///
    /// # Errors
    /// If the bytes are not text, or there are too many.
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let name = name.into();
        let text = text::decode(bytes.as_ref()).map_err(|error| Error::input(&name, error))?;
        Ok(Self { name, text: Arc::new(text), is_piped: false })
    }

    /// Like [`Self::new`], for standard input.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn piped(bytes: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self { is_piped: true, ..Self::new(Self::PIPED, bytes)? })
    }

    /// Whether it came from standard input, and so has no path.
    pub fn is_piped(&self) -> bool {
        self.is_piped
    }

    /// What stands for it in a command.
    pub fn argument(&self) -> &str {
        if self.is_piped { "-" } else { &self.name }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Hands the text to one of the readers of [`crashloop_kube`].
    ///
    /// # Errors
    /// The reader's, behind this file's name.
    pub fn read<T>(&self, reader: impl FnOnce(&str) -> Result<T, ReadError>) -> Result<T> {
        reader(&self.text).map_err(|error| Error::input(&self.name, error))
    }

    /// Its name with a line of it, if one is known.
    pub fn place(&self, line: Option<usize>) -> String {
        line.map_or_else(|| self.name.clone(), |line| format!("{}: line {line}", self.name))
    }
}
