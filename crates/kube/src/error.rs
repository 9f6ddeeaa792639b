//! What a reader says about a file.

use std::fmt;

/// The class of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes are not text.
    Encoding,
    /// The text is not well-formed YAML, JSON or CSV.
    Syntax,
    /// The text is a Helm template that has not been rendered.
    Template,
    /// A value or a field is one that Kubernetes or the format does not allow.
    Invalid,
    /// The text does not hold what was looked for.
    Missing,
    /// The text can be read in more than one way.
    Ambiguous,
    /// The input exceeds a limit on size, nesting or expansion.
    TooLarge,
}

/// Why some input cannot be read. The message gives the cause and the fix; the caller names the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", Place(*line))]
pub struct ReadError {
    /// The class of fault.
    pub kind: ErrorKind,
    /// The line at fault, counted from 1.
    pub line: Option<usize>,
    /// The cause and the fix.
    pub message: String,
}

impl ReadError {
    /// An error of this kind.
    pub fn new(kind: ErrorKind, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { kind, line, message: message.into() }
    }
}

/// Something in the input that may change the answer, but does not prevent one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The line that it is about, counted from 1.
    pub line: Option<usize>,
    /// What it is, and what to do about it.
    pub message: String,
}

impl Warning {
    /// A warning about this line.
    pub fn new(line: Option<usize>, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Place(self.line), self.message)
    }
}

struct Place(Option<usize>);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |line| write!(f, "line {line}: "))
    }
}

/// The user's text in a message: in quotes, with control characters escaped, and cut if it is long.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_CHARACTERS: usize = 70;
        match self.0.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => write!(f, "{:?}...", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

/// Alternatives in a message: `a, b or c`. A long list is cut.
pub(crate) fn either<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    const MOST_ITEMS: usize = 12;
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(MOST_ITEMS).map(|item| item.to_string()).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} or {last}", shown.join(", ")) }
}
