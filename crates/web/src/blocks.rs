//! The library's Markdown as a few kinds of block that hold only text, so that the page never
//! parses markup.

use std::mem::take;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// A piece of an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "block", content = "content", rename_all = "lowercase")]
pub enum Block {
    /// A heading, or a line that stands for one.
    Heading(Vec<Span>),
    /// Sentences.
    Paragraph(Vec<Span>),
    /// The items of a list.
    List(Vec<Vec<Span>>),
    /// Lines to copy.
    Code(String),
    /// The cells of each row. The first row has the titles.
    Table(Vec<Vec<String>>),
}

/// Text in one style.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Span {
    /// How it looks.
    pub style: Style,
    /// What it says.
    pub text: String,
}

/// How a [`Span`] looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    /// As the text around it.
    #[default]
    Plain,
    /// Bold.
    Strong,
    /// In a fixed-width font.
    Code,
}

impl Block {
    pub(crate) fn text(text: &str) -> Self {
        Self::Paragraph(vec![Span { style: Style::Plain, text: text.to_owned() }])
    }
}

pub(crate) fn parse(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    Parser::new_ext(markdown, Options::ENABLE_TABLES).for_each(|event| reader.read(event));
    reader.blocks
}

/// Parts the answer, which is the opening sentences and any table after them, from the rest.
pub(crate) fn split(mut blocks: Vec<Block>) -> (Vec<Block>, Vec<Block>) {
    let is_sentence = |block: &&Block| match block {
        Block::Paragraph(spans) => !spans.last().is_some_and(|span| span.text.ends_with(':')),
        _ => false,
    };
    let sentences = blocks.iter().take_while(is_sentence).count();
    let has_table = matches!(blocks.get(sentences), Some(Block::Table(_)));
    let rest = blocks.split_off(sentences + usize::from(has_table));
    (blocks, rest)
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    style: Style,
    spans: Vec<Span>,
    items: Vec<Vec<Span>>,
    list_depth: usize,
    cells: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Reader {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.add(self.style, &text);
            }
            Event::Code(text) => self.add(Style::Code, &text),
            Event::SoftBreak | Event::HardBreak => self.add(self.style, " "),
            Event::Start(Tag::Strong) => self.style = Style::Strong,
            Event::Start(Tag::List(_)) => self.list_depth += 1,
            Event::End(tag) => self.close(tag),
            _ => {}
        }
    }

    fn add(&mut self, style: Style, text: &str) {
        match self.spans.last_mut() {
            Some(last) if last.style == style => last.text += text,
            _ => self.spans.push(Span { style, text: text.to_owned() }),
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style = Style::Plain,
            TagEnd::Item => self.items.push(take(&mut self.spans)),
            TagEnd::List(_) => {
                self.list_depth -= 1;
                self.blocks.push(Block::List(take(&mut self.items)));
            }
            _ if self.list_depth > 0 => self.add(Style::Plain, " "),
            TagEnd::Paragraph | TagEnd::HtmlBlock | TagEnd::Heading(_) => {
                let is_heading = matches!(tag, TagEnd::Heading(_))
                    || self.spans.first().is_some_and(|span| span.style == Style::Strong);
                let block = if is_heading { Block::Heading } else { Block::Paragraph };
                self.blocks.push(block(take(&mut self.spans)));
            }
            TagEnd::CodeBlock => {
                let code = self.take_text().trim_end().to_owned();
                self.blocks.push(Block::Code(code));
            }
            TagEnd::TableCell => {
                let cell = self.take_text();
                self.cells.push(cell);
            }
            TagEnd::TableHead | TagEnd::TableRow => self.rows.push(take(&mut self.cells)),
            TagEnd::Table => self.blocks.push(Block::Table(take(&mut self.rows))),
            _ => {}
        }
    }

    fn take_text(&mut self) -> String {
        self.spans.drain(..).map(|span| span.text).collect()
    }
}
