//! Blocks as text for a terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::block::Block;
use super::escape::plain;
use super::table::Table;

const INDENT: &str = "  ";
/// Between columns, as kubectl has it.
const GAP: &str = "   ";
/// No column is squeezed below this.
const NARROWEST: usize = 10;

/// The blocks with an empty line between them, and with tables and sentences no wider than `columns`.
pub(super) fn write(blocks: &[Block], columns: Option<usize>) -> String {
    let mut page = Page { text: String::new(), columns };
    let mut follows_heading = true;
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        if !follows_heading {
            page.text.push('\n');
        }
        page.block(block, "");
        follows_heading = matches!(block, Block::Heading(_));
    }
    page.text
}

struct Page {
    text: String,
    columns: Option<usize>,
}

impl Page {
    fn block(&mut self, block: &Block, margin: &str) {
        let deeper = format!("{margin}{INDENT}");
        match block {
            Block::Heading(text) => self.line(margin, text),
            Block::Sentences(lines) => lines.iter().for_each(|line| self.prose(margin, "", line)),
            Block::List { lead, items } => {
                self.lead(margin, lead);
                items.iter().for_each(|item| self.prose(margin, "- ", item));
            }
            Block::Table(table) => self.table(margin, table),
            Block::Code { lead, text } => {
                self.lead(margin, lead);
                text.lines().for_each(|line| self.line(&deeper, line));
            }
            Block::Listing(text) => {
                text.trim_end().lines().for_each(|line| self.line(margin, line))
            }
            Block::Section { heading, blocks } => {
                self.line(margin, heading);
                blocks.iter().filter(|it| !it.is_empty()).for_each(|it| self.block(it, &deeper));
            }
        }
    }

    fn lead(&mut self, margin: &str, lead: &str) {
        if !lead.is_empty() {
            self.prose(margin, "", lead);
        }
    }

    /// Breaks lines only between words, so that a path stays whole.
    fn prose(&mut self, margin: &str, bullet: &str, text: &str) {
        let room = self.columns.unwrap_or(usize::MAX).saturating_sub(margin.len() + bullet.len());
        let mut start = format!("{margin}{bullet}");
        let mut line = String::new();
        let mut used = 0;
        for word in plain(text).split_inclusive(' ') {
            if used > 0 && used + word.trim_end().width() > room {
                self.line(&start, std::mem::take(&mut line).trim_end());
                start = " ".repeat(start.len());
                used = 0;
            }
            line += word;
            used += word.width();
        }
        self.line(&start, &line);
    }

    fn line(&mut self, margin: &str, line: &str) {
        self.text.extend([margin, &plain(line), "\n"]);
    }

    /// Left-aligned columns. A cell that does not fit goes on in the next line.
    fn table(&mut self, margin: &str, table: &Table) {
        let mut widths = table.widths(|cell| cell);
        if let Some(columns) = self.columns.or(table.most_width) {
            let gaps = GAP.len() * widths.len().saturating_sub(1);
            squeeze(&mut widths, columns.saturating_sub(margin.len() + gaps));
        }
        for row in table.shown() {
            let mut rests: Vec<&str> = row.iter().map(String::as_str).collect();
            loop {
                let mut line = String::new();
                for (rest, &width) in rests.iter_mut().zip(&widths) {
                    let part = take_line(rest, width);
                    line.extend([part, &" ".repeat(width.saturating_sub(part.width())), GAP]);
                }
                self.line(margin, line.trim_end());
                if rests.iter().all(|rest| rest.is_empty()) {
                    break;
                }
            }
        }
    }
}

/// Narrows the widest columns until all of them fit in `room`.
fn squeeze(widths: &mut [usize], room: usize) {
    let fits = |most: &usize| widths.iter().map(|width| width.min(most)).sum::<usize>() <= room;
    let most = (NARROWEST..=room).rev().find(fits).unwrap_or(NARROWEST);
    widths.iter_mut().for_each(|width| *width = most.min(*width));
}

/// Takes as much of `text` as fits in `width`, up to the end of a word if there is one.
fn take_line<'t>(text: &mut &'t str, width: usize) -> &'t str {
    if text.width() <= width {
        return std::mem::take(text);
    }
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    let end = match overflow {
        Some((at, ' ')) => at,
        Some((at, _)) => text[..at].rfind([' ', '/', '-']).map_or(at, |mark| mark + 1),
        None => text.len(),
    };
    let (line, rest) = text.split_at(end);
    *text = rest.trim_start();
    line.trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Cell;

    #[test]
    fn a_wide_table_is_folded_to_fit() {
        let table = Table::of(&[("deployment/a-very-long-name", "killed by its probe")])
            .column("", "WORKLOAD", |row| Cell::text(row.0))
            .column("", "WHY", |row| Cell::text(row.1))
            .done();
        let folded = "WORKLOAD         WHY\n\
                      deployment/a-    killed by its\n\
                      very-long-name   probe\n";
        assert_eq!(write(&[Block::Table(table)], Some(32)), folded);
    }
}
