//! Answers as a page of text or Markdown.

use crate::output::{Format, Table, markdown, plain, words::tag};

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

/// The text or Markdown for all the cases.
pub(super) fn page(bodies: &[&Body], format: Format) -> String {
    let Some(base) = bodies.first() else { return String::new() };
    let is_markdown = format == Format::Markdown;
    let prose = |lines: &[String]| -> String {
        let line = |line: &String| {
            if is_markdown { markdown(&plain(line)) + "\n\n" } else { format!("{}\n", plain(line)) }
        };
        lines.iter().map(line).collect()
    };
    let grid = |table: &Table| match table.len() {
        0 => String::new(),
        _ if is_markdown => table.markdown(),
        _ => table.text(),
    };
    let assumed = |lead: &str| {
        prose(base.assumed.as_ref().map(|assumed| format!("{lead}: {assumed}.")).as_slice())
    };
    let tables: Vec<_> = bodies.iter().map(|body| (body.label.as_str(), &body.table)).collect();
    let bare = base.layout == Layout::Bare && !is_markdown;

    let mut blocks = Vec::new();
    match (bodies, base.layout) {
        ([only], Layout::Sentences) if !is_markdown => {
            blocks.push(prose(&only.sentences) + &assumed("Assumed"))
        }
        ([only], _) if bare => blocks.push(grid(&only.table)),
        ([only], _) => {
            blocks.extend([prose(&only.sentences), grid(&only.table), assumed("Assumed")])
        }
        (_, Layout::Sentences) => blocks.push(grid(&Table::stacked(&tables))),
        (_, layout) => {
            let side_by_side =
                if let Layout::SideBySide(titles) = layout { Some(titles) } else { None };
            for (index, body) in bodies.iter().enumerate() {
                let heading =
                    prose(&[format!("{} {}", tag(index), body.label)]) + &prose(&body.sentences);
                match (side_by_side, blocks.last_mut()) {
                    (None, _) if is_markdown => blocks.extend([heading, grid(&body.table)]),
                    (None, _) => blocks.push(heading + &grid(&body.table)),
                    (Some(_), Some(key)) if body.sentences.is_empty() => *key += &heading,
                    (Some(_), _) => blocks.push(heading),
                }
            }
            blocks.extend(side_by_side.map(|titles| grid(&Table::side_by_side(&tables, titles))));
        }
    }
    if bodies.len() > 1 && !bare {
        blocks.push(assumed("Assumed for the base"));
    }
    for body in bodies {
        let Some(listing) = &body.listing else { continue };
        blocks.extend((bodies.len() > 1).then(|| prose(std::slice::from_ref(&body.label))));
        let indent = if is_markdown { "    " } else { "" };
        blocks.push(listing.lines().map(|line| format!("{indent}{line}\n")).collect());
    }
    let blocks: Vec<_> =
        blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty()).collect();
    blocks.join("\n\n")
}
