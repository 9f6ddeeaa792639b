//! Blocks as Markdown, for a ticket or a wiki.

use unicode_width::UnicodeWidthStr;

use super::block::{Block, Phrase, phrases};
use super::table::Table;

pub(super) fn write(blocks: &[Block]) -> String {
    let shown = blocks.iter().filter(|block| !block.is_empty());
    shown.map(block).collect::<Vec<_>>().join("\n\n")
}

fn block(block: &Block) -> String {
    let led = |lead: &str, rest: String| match lead {
        "" => rest,
        _ => format!("{}\n\n{rest}", sentence(lead)),
    };
    let heading = |text| format!("**{}**", sentence(text));
    match block {
        Block::Heading(text) => heading(text),
        Block::Sentences(lines) => joined(lines.iter().map(|line| sentence(line)), "\n\n"),
        Block::List { lead, items } => {
            led(lead, joined(items.iter().map(|item| format!("- {}", sentence(item))), "\n"))
        }
        Block::Table(grid) => table(grid),
        Block::Code { lead, text } => led(lead, indented(text)),
        Block::Listing(text) => indented(text),
        Block::Section { heading: text, blocks } => {
            format!("{}\n\n{}", heading(text), write(blocks)).trim_end().to_owned()
        }
    }
}

fn joined(parts: impl Iterator<Item = String>, between: &str) -> String {
    parts.collect::<Vec<_>>().join(between)
}

/// Unlike a fence, an indent cannot be closed by the text inside it.
fn indented(text: &str) -> String {
    joined(text.trim_end().lines().map(|line| format!("    {line}")), "\n")
}

fn sentence(text: &str) -> String {
    let written = |Phrase { text, code }| if code { format!("`{text}`") } else { escaped(text) };
    phrases(text).into_iter().map(written).collect()
}

/// Escapes what Markdown would take for markup.
fn escaped(text: String) -> String {
    let escape = |c| "\\`*_[]<>|&~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}

fn table(table: &Table) -> String {
    let widths = table.widths(escaped);
    let padded =
        |(cell, width): (String, &usize)| format!(" {cell}{} ", " ".repeat(width - cell.width()));
    let row =
        |cells: Vec<String>| joined(cells.into_iter().map(escaped).zip(&widths).map(padded), "|");
    let mut rows: Vec<_> = table.shown().map(row).collect();
    rows.insert(1, joined(widths.iter().map(|width| "-".repeat(width + 2)), "|"));
    joined(rows.iter().map(|row| format!("|{row}|")), "\n")
}
