//! Answers as a page of text or Markdown.

use super::{Answer, Format, Layout, Table, plain};
use crate::case::Case;

/// The text or Markdown for all the cases.
pub(super) fn page(
    cases: &[Case],
    answers: &[Answer],
    tables: &[(&str, &Table)],
    format: Format,
) -> String {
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
    let assumed = |lead: &str| vec![format!("{lead}: {}.", cases[0].assumed)];
    let layout = answers[0].layout;
    let bare = layout == Layout::Bare && !is_markdown;

    let mut blocks = Vec::new();
    match (answers, layout) {
        ([only], Layout::Sentences) if !is_markdown => {
            blocks.push(prose(&only.sentences) + &prose(&assumed("Assumed")))
        }
        ([only], _) if bare => blocks.push(grid(&only.table)),
        ([only], _) => {
            blocks.extend([prose(&only.sentences), grid(&only.table), prose(&assumed("Assumed"))])
        }
        (_, Layout::Sentences) => blocks.push(grid(&Table::stacked(tables))),
        _ => {
            let side_by_side =
                if let Layout::SideBySide(titles) = layout { Some(titles) } else { None };
            for (index, (case, answer)) in cases.iter().zip(answers).enumerate() {
                let heading =
                    prose(&[format!("{} {}", tag(index), case.label)]) + &prose(&answer.sentences);
                match (side_by_side, blocks.last_mut()) {
                    (None, _) if is_markdown => blocks.extend([heading, grid(&answer.table)]),
                    (None, _) => blocks.push(heading + &grid(&answer.table)),
                    (Some(_), Some(key)) if answer.sentences.is_empty() => *key += &heading,
                    (Some(_), _) => blocks.push(heading),
                }
            }
            blocks.extend(side_by_side.map(|titles| grid(&Table::side_by_side(tables, titles))));
        }
    }
    if answers.len() > 1 && !bare {
        blocks.push(prose(&assumed("Assumed for the base")));
    }
    for (case, answer) in cases.iter().zip(answers) {
        let Some(listing) = &answer.listing else { continue };
        blocks.extend((cases.len() > 1).then(|| prose(std::slice::from_ref(&case.label))));
        let indent = if is_markdown { "    " } else { "" };
        blocks.push(listing.lines().map(|line| format!("{indent}{line}\n")).collect());
    }
    let blocks: Vec<_> =
        blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty()).collect();
    blocks.join("\n\n")
}

/// What stands for the `index`th case in a column's heading.
pub(super) fn tag(index: usize) -> String {
    format!("[{}]", index + 1)
}

/// Escapes what Markdown would take for markup.
pub(crate) fn markdown(text: &str) -> String {
    let escape = |c| "\\`*_[]<>|&~".contains(c).then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
