//! The `crashloop` command that matches a question.

use std::fmt;

use crashloop_report::{Settings, plain};

/// A command line, quoted for a POSIX shell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command(Vec<String>);

impl Command {
    pub(crate) fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        // Only a NUL cannot be quoted, and that has been spelt out.
        let quoted = |word| shlex::try_quote(&plain(word)).unwrap_or_default().into_owned();
        self.0.extend(words.into_iter().map(quoted));
    }

    pub(crate) fn flag(&mut self, name: &str, text: &str) {
        self.words([&*format!("--{name}"), text]);
    }

    pub(crate) fn settings(&mut self, settings: &Settings) {
        let flags = settings.to_string();
        self.0.extend((!flags.is_empty()).then(|| plain(&flags).into_owned()));
    }

    /// The whole line, with `start` between the program's name and these flags.
    pub(crate) fn after<'w>(&self, start: impl IntoIterator<Item = &'w str>) -> Self {
        let mut line = Self::default();
        line.words(["crashloop"].into_iter().chain(start));
        line.0.extend_from_slice(&self.0);
        line
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}
