//! The usual order of an answer's blocks, alone or beside others.

use super::block::Block;
use super::table::Table;
use super::words::tag;

/// How an answer's table shows in text and Markdown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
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

/// What people read of one answer.
#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    /// What a comparison calls its case.
    pub label: String,
    /// The answer in words, a sentence a line.
    pub sentences: Vec<String>,
    pub table: Table,
    pub layout: Layout,
    /// Text whose own layout must be kept, printed last.
    pub listing: Option<String>,
    pub assumed: Option<String>,
}

impl Body {
    fn assumed(&self, lead: &str) -> Vec<String> {
        self.assumed.iter().map(|assumed| format!("{lead}: {assumed}.")).collect()
    }

    /// A terminal gets less than a document does.
    pub(super) fn blocks(&self, for_terminal: bool) -> Vec<Block> {
        let sentences = self.sentences.clone();
        let assumed = self.assumed("Assumed");
        let table = Block::Table(self.table.clone());
        let mut blocks = match self.layout {
            Layout::Sentences if for_terminal => {
                vec![Block::Sentences([sentences, assumed].concat())]
            }
            Layout::Bare if for_terminal => vec![table],
            _ => vec![Block::Sentences(sentences), table, Block::Sentences(assumed)],
        };
        blocks.extend(self.listing.clone().map(Block::Listing));
        blocks
    }
}

/// The blocks of several cases, the base first.
pub(super) fn compared(bodies: &[&Body], for_terminal: bool) -> Vec<Block> {
    let Some(base) = bodies.first() else { return Vec::new() };
    let tables: Vec<_> = bodies.iter().map(|body| (body.label.as_str(), &body.table)).collect();
    let mut blocks = Vec::new();
    if base.layout != Layout::Sentences {
        for (index, body) in bodies.iter().enumerate() {
            blocks.push(Block::Heading(format!("{} {}", tag(index), body.label)));
            blocks.push(Block::Sentences(body.sentences.clone()));
            if !matches!(base.layout, Layout::SideBySide(_)) {
                blocks.push(Block::Table(body.table.clone()));
            }
        }
    }
    match base.layout {
        Layout::Sentences => blocks.push(Block::Table(Table::stacked(&tables))),
        Layout::SideBySide(titles) => {
            // Headings with nothing under them are only the key to the table's columns.
            if bodies.iter().all(|body| body.sentences.is_empty()) {
                let key = bodies.iter().enumerate();
                let key = key.map(|(index, body)| format!("{} {}", tag(index), body.label));
                blocks = vec![Block::Sentences(key.collect())];
            }
            blocks.push(Block::Table(Table::side_by_side(&tables, titles)));
        }
        Layout::Stacked | Layout::Bare => {}
    }
    if !(for_terminal && base.layout == Layout::Bare) {
        blocks.push(Block::Sentences(base.assumed("Assumed for the base")));
    }
    for body in bodies {
        if let Some(listing) = &body.listing {
            blocks.extend([Block::Heading(body.label.clone()), Block::Listing(listing.clone())]);
        }
    }
    blocks
}
