//! YAML and JSON, as a tree of values that know their lines.
//!
//! The readers walk a tree instead of deriving `Deserialize`, because they must also see the fields
//! that they did not ask for: a misspelt one would change the answer in silence.

mod diagnose;
mod fields;
mod limits;
mod merge;
mod node;
mod outline;
mod spelling;
mod tidy;
mod tree;

pub(crate) use merge::{Patch, Step};
pub use node::{Entry, Node};
pub(crate) use spelling::{is_near, meant};

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::{ErrorKind, ReadError};
use tree::Forest;

/// A file with more broken documents than this is broken as a whole.
const MOST_BROKEN: usize = 1000;

/// Reads every document that is not empty. Aliases and merge keys are resolved.
///
/// # Errors
/// If the text is neither YAML nor JSON, is an unrendered template, or exceeds a limit.
pub fn documents(text: &str) -> Result<Vec<Node>, ReadError> {
    crate::text::check_size(text.len())?;
    limits::check_breadth(text)?;
    let text = tidy::tidy(text);
    let mut forest = Forest::default();
    match split_json(&text) {
        Some(Ok(values)) => {
            let mut lines_before = 0;
            for value in values {
                forest.grow(value, lines_before)?;
                lines_before += value.matches('\n').count();
            }
        }
        // YAML would take a `//` comment as part of the next key, and so lose that field.
        Some(Err(json)) if diagnose::is_at_comment(&text, &json) => {
            return Err(diagnose::json(&text, &json));
        }
        // JSON with `#` comments or `---` between its values is still YAML.
        Some(Err(json)) => forest.grow(&text, 0).map_err(|yaml| match yaml.kind {
            _ if is_malformed(&yaml) && yaml.line <= Some(json.line() + 1) => {
                diagnose::json(&text, &json)
            }
            _ => yaml,
        })?,
        None => forest.grow(&text, 0)?,
    }
    Ok(forest.into_documents())
}

/// Like [`documents`], but a document that is not valid costs only itself.
pub(crate) fn sound_documents(text: &str) -> (Vec<Node>, Vec<ReadError>) {
    let whole = match documents(text) {
        Ok(documents) => return (documents, Vec::new()),
        Err(error) => error,
    };
    let text = tidy::tidy(text);
    if !is_malformed(&whole) || split_yaml(&text).nth(1).is_none() {
        return (Vec::new(), vec![whole]);
    }
    let mut forest = Forest::default();
    let mut errors = Vec::new();
    let mut lines_before = 0;
    for document in split_yaml(&text) {
        match forest.grow(document, lines_before) {
            Ok(()) => {}
            Err(error) if is_malformed(&error) && errors.len() < MOST_BROKEN => {
                errors.push(error);
            }
            Err(error) => return (Vec::new(), vec![error]),
        }
        lines_before += document.matches('\n').count();
    }
    if errors.is_empty() { (Vec::new(), vec![whole]) } else { (forest.into_documents(), errors) }
}

fn is_malformed(error: &ReadError) -> bool {
    matches!(error.kind, ErrorKind::Syntax | ErrorKind::Template)
}

/// `text` with the patches that `patches_of` gives for each sound document and its lines.
pub(crate) fn merge_into<'y>(
    text: &str,
    mut patches_of: impl for<'n> FnMut(&'n Node, Range<usize>) -> Vec<Patch<'n, 'y>>,
) -> Result<String, ReadError> {
    let text = tidy::tidy(text);
    let pieces = split_json(&text).and_then(Result::ok);
    let pieces = pieces.unwrap_or_else(|| split_yaml(&text).collect());
    let mut merged = String::new();
    let mut first_line = 1;
    for &piece in &pieces {
        let last_line = first_line + piece.matches('\n').count();
        let mut forest = Forest::default();
        let sound = forest.grow(piece, first_line - 1).ok().map(|()| forest.into_documents());
        let document = sound.iter().flatten().next();
        let patches = document.map(|it| patches_of(it, first_line..last_line + 1));
        let read = |(path, yaml)| Ok((path, documents(yaml)?));
        let patches: Vec<_> = patches.into_iter().flatten().map(read).collect::<Result<_, _>>()?;
        match document.filter(|_| !patches.is_empty()) {
            Some(document) => merged += &merge::merge(piece, document, &patches)?,
            None => merged += piece,
        }
        first_line = last_line;
    }
    Ok(merged + &text[pieces.iter().map(|piece| piece.len()).sum()..])
}

/// Cuts before each `---` line, as kubectl does.
fn split_yaml(text: &str) -> impl Iterator<Item = &str> {
    let ends_marker = |at: &usize| text[at + 3..].chars().next().is_none_or(char::is_whitespace);
    let cuts = text.match_indices("\n---").map(|(at, _)| at + 1).filter(ends_marker);
    let mut start = 0;
    cuts.chain([text.len()]).map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

/// The Kubernetes objects in some documents, each with its kind, and with every list unpacked.
pub fn objects(documents: &[Node]) -> Vec<(Option<&str>, &Node)> {
    fn unpack<'n>(node: &'n Node, implied: Option<&'n str>) -> Vec<(Option<&'n str>, &'n Node)> {
        let kind = node.text("kind").or(implied);
        let item_kind = kind.and_then(|kind| kind.strip_suffix("List"));
        let items = node.get("items").filter(|_| kind.is_none() || item_kind.is_some());
        // The items of a PodList, as the API returns it, have no kind of their own.
        let implied = item_kind.filter(|kind| !kind.is_empty());
        match items.unwrap_or(node).as_list() {
            Some(items) => items.iter().flat_map(|item| unpack(item, implied)).collect(),
            None => vec![(kind, node)],
        }
    }
    documents.iter().flat_map(|document| unpack(document, None)).collect()
}

/// Cuts JSON values that follow one another, as `jq` prints them. YAML has no such form.
fn split_json(text: &str) -> Option<serde_json::Result<Vec<&str>>> {
    let opening = text.trim_start().strip_prefix(['{', '['])?;
    let first = opening.trim_start_matches(|c: char| c == '{' || c.is_whitespace());
    if !first.starts_with(['"', '}']) {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut start = 0;
    let values = std::iter::from_fn(|| {
        let outcome = stream.next()?;
        let range = std::mem::replace(&mut start, stream.byte_offset())..start;
        Some(outcome.map(|_| text.get(range).unwrap_or_default()))
    });
    Some(values.collect())
}

#[cfg(test)]
mod tests;
