//! What a report is made of. Text, Markdown and the web page each write the same blocks.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::escape::plain;
use super::table::Table;

/// A part of a report. Its text is plain: each writer escapes it.
#[derive(Clone, Debug)]
pub enum Block {
    /// A line that names what follows.
    Heading(String),
    /// Sentences, one a line.
    Sentences(Vec<String>),
    /// A list.
    List {
        /// The words that lead to it.
        lead: String,
        /// Its items.
        items: Vec<String>,
    },
    /// A table.
    Table(Table),
    /// Commands or YAML to copy.
    Code {
        /// The words that lead to them.
        lead: String,
        /// The lines.
        text: String,
    },
    /// Text whose own layout must be kept, such as what kubectl prints.
    Listing(String),
    /// Blocks that belong together, such as a finding and its fix.
    Section {
        /// What they are about.
        heading: String,
        /// The blocks.
        blocks: Vec<Block>,
    },
}

impl Block {
    /// One sentence, or several on one line.
    pub fn sentence(text: impl Into<String>) -> Self {
        Self::Sentences(vec![text.into()])
    }

    /// Whether it has nothing to show, and so is left out.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Heading(text) | Self::Code { text, .. } | Self::Listing(text) => text.is_empty(),
            Self::Sentences(lines) | Self::List { items: lines, .. } => lines.is_empty(),
            Self::Table(table) => table.is_empty(),
            Self::Section { .. } => false,
        }
    }
}

/// A piece of a sentence.
#[derive(serde::Serialize)]
pub(super) struct Phrase {
    pub text: String,
    /// Whether it is a command, which stood in backticks.
    pub code: bool,
}

/// Cuts a sentence around the commands in it. Any other backtick is the user's own text.
pub(super) fn phrases(sentence: &str) -> Vec<Phrase> {
    let is_command = |text: &str| ["kubectl ", "crashloop "].iter().any(|it| text.starts_with(it));
    let sentence = plain(sentence);
    let mut phrases = Vec::new();
    let mut start = 0;
    let mut ticks = sentence.match_indices('`').map(|(at, _)| at);
    while let Some(open) = ticks.find(|open| is_command(&sentence[open + 1..]))
        && let Some(close) = ticks.next()
    {
        phrases.push(Phrase { text: sentence[start..open].to_owned(), code: false });
        phrases.push(Phrase { text: sentence[open + 1..close].to_owned(), code: true });
        start = close + 1;
    }
    phrases.push(Phrase { text: sentence[start..].to_owned(), code: false });
    phrases
}

/// For a page: an object whose `block` is the kind in lower case, and whose sentences are lists of
/// `{text, code}`. It holds no markup.
impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each = |lines: &[String]| lines.iter().map(|line| phrases(line)).collect::<Vec<_>>();
        let lines = |text: &str| text.lines().map(plain).collect::<Vec<_>>().join("\n");
        let mut object = serializer.serialize_map(None)?;
        match self {
            Self::Heading(text) => {
                object.serialize_entry("block", "heading")?;
                object.serialize_entry("text", &plain(text))?;
            }
            Self::Sentences(sentences) => {
                object.serialize_entry("block", "sentences")?;
                object.serialize_entry("lines", &each(sentences))?;
            }
            Self::List { lead, items } => {
                object.serialize_entry("block", "list")?;
                object.serialize_entry("lead", &plain(lead))?;
                object.serialize_entry("items", &each(items))?;
            }
            Self::Table(table) => {
                object.serialize_entry("block", "table")?;
                object.serialize_entry("rows", &table.shown().collect::<Vec<_>>())?;
            }
            Self::Code { lead, text } => {
                object.serialize_entry("block", "code")?;
                object.serialize_entry("lead", &plain(lead))?;
                object.serialize_entry("text", &lines(text))?;
            }
            Self::Listing(text) => {
                object.serialize_entry("block", "listing")?;
                object.serialize_entry("text", &lines(text))?;
            }
            Self::Section { heading, blocks } => {
                object.serialize_entry("block", "section")?;
                object.serialize_entry("heading", &plain(heading))?;
                let shown: Vec<_> = blocks.iter().filter(|block| !block.is_empty()).collect();
                object.serialize_entry("blocks", &shown)?;
            }
        }
        object.end()
    }
}
