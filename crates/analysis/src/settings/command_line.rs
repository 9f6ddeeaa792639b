//! Flags as a line of text: writing one for a shell, and reading one that a user typed.

use std::fmt;

use super::flags::Flag;
use crate::error::{Error, Result};
use crate::output::plain;

/// A command line, quoted for a POSIX shell. The default is empty, for flags alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CommandLine(Vec<String>);

impl CommandLine {
    /// `crashloop`, and then the program's own words, such as `when failed`.
    pub fn crashloop(command: &str) -> Self {
        command.split_whitespace().fold(Self::default().word("crashloop"), Self::word)
    }

    /// Adds one word, whatever it holds.
    #[must_use]
    pub fn word(mut self, word: &str) -> Self {
        let word = plain(word);
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "=,.:/%+-_".contains(c);
        let is_bare = !word.is_empty() && !word.starts_with('=') && word.chars().all(is_safe);
        // Only a NUL cannot be quoted, and that has been spelt out.
        let quoted =
            if is_bare { word.clone() } else { shlex::try_quote(&word).unwrap_or_default() };
        self.0.push(quoted.into_owned());
        self
    }

    /// Adds `--name value`.
    #[must_use]
    pub fn flag(self, name: &str, value: impl ToString) -> Self {
        self.word(&format!("--{name}")).word(&value.to_string())
    }

    /// Adds `--name value`, if there is a value.
    #[must_use]
    pub fn flag_if(self, name: &str, value: Option<impl ToString>) -> Self {
        value.into_iter().fold(self, |line, value| line.flag(name, value))
    }

    /// Adds the words of another line, such as [`Settings::flags`](crate::Settings::flags).
    #[must_use]
    pub fn and(mut self, more: &Self) -> Self {
        self.0.extend_from_slice(&more.0);
        self
    }

    /// Reads `--name text`, `--name=text`, `--name` and `-f path` as names and texts. An alias
    /// becomes its flag's name, and a name that no scenario has is kept.
    ///
    /// # Errors
    /// If a quote is not closed, or a word belongs to no flag.
    pub fn split(line: &str) -> Result<Vec<(String, String)>> {
        let words =
            shlex::split(line).ok_or_else(|| Error::Usage("a quote is not closed".into()))?;
        let mut words = words.into_iter().peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let flag = match word.strip_prefix("-f") {
                Some("") => "filename".to_owned(),
                Some(path) => format!("filename={}", path.trim_start_matches('=')),
                None => word.strip_prefix("--").map(str::to_owned).ok_or_else(|| {
                    Error::Usage(format!("{word:?} is not a flag; write each as --name value"))
                })?,
            };
            let is_value = |next: &String| !next.starts_with("--") && next != "-f";
            let (name, text) = match flag.split_once('=') {
                Some((name, text)) => (name, text.to_owned()),
                None => (&*flag, words.next_if(is_value).unwrap_or_default()),
            };
            flags.push((Flag::named(name).map_or(name, |known| known.name).to_owned(), text));
        }
        Ok(flags)
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}
