//! Merging fields into a text, which keeps its comments, its layout and its style.

use std::cmp::Reverse;
use std::ops::Range;

use super::node::{Entry, Node};
use super::outline::{Field, Mapping, Outline, Shape};
use crate::{ErrorKind, ReadError};

/// One step from a value to one that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'n> {
    Key(&'n str),
    Item(usize),
}

/// New text in place of a range of the old.
struct Splice {
    range: Range<usize>,
    /// Of two at one place, the one that is indented more must come first.
    indent: usize,
    text: String,
}

/// YAML to merge into the mapping at a path. A list in it is merged by the `name` of each item, as
/// Kubernetes merges containers.
pub(crate) type Patch<'n, 'y> = (Vec<Step<'n>>, &'y str);

/// The text of one document, with its patches merged into it.
pub(super) fn merge(
    text: &str,
    document: &Node,
    patches: &[(Vec<Step<'_>>, Vec<Node>)],
) -> Result<String, ReadError> {
    let root = Outline::of(text).ok_or_else(|| cannot(document))?;
    let mut merger = Merger { text, splices: Vec::new() };
    for (path, patch) in patches {
        let (outline, node) = path.iter().try_fold((&root, document), descend)?;
        patch.iter().try_for_each(|patch| merger.merge(outline, node, patch))?;
    }
    merger.splices.sort_by_key(|splice| (splice.range.start, Reverse(splice.indent)));
    let mut merged = String::new();
    let mut copied = 0;
    for Splice { range, text: new, .. } in merger.splices {
        merged += text.get(copied..range.start).ok_or_else(|| cannot(document))?;
        merged += &new;
        copied = range.end;
    }
    Ok(merged + &text[copied..])
}

/// A value as it is written, and as it is read.
type Value<'a> = (&'a Outline, &'a Node);

fn descend<'a>((outline, node): Value<'a>, step: &Step<'_>) -> Result<Value<'a>, ReadError> {
    let inner = match (&outline.shape, *step) {
        _ if outline.is_shared => None,
        (Shape::Map(map), Step::Key(key)) => map.get(key).zip(node.get(key)),
        (Shape::List(items), Step::Item(index)) => items.get(index).zip(node.items().get(index)),
        _ => None,
    };
    inner.ok_or_else(|| cannot(node))
}

fn cannot(node: &Node) -> ReadError {
    let message = "this value is shared through a YAML anchor, so a change would reach other \
                   places too; make the change by hand";
    ReadError::new(ErrorKind::Ambiguous, Some(node.line()), message)
}

struct Merger<'t> {
    text: &'t str,
    splices: Vec<Splice>,
}

impl Merger<'_> {
    fn merge(&mut self, outline: &Outline, node: &Node, patch: &Node) -> Result<(), ReadError> {
        let written = &self.text[outline.range.clone()];
        match &outline.shape {
            _ if outline.is_shared => return Err(cannot(node)),
            Shape::Map(map) => return self.merge_fields(outline, map, node, patch),
            Shape::List(_) => {
                for item in patch.items() {
                    let is_named = |old: &Node| old.text("name") == item.text("name");
                    let index = node.items().iter().position(is_named).unwrap_or(usize::MAX);
                    let (outline, node) = descend((outline, node), &Step::Item(index))?;
                    self.merge(outline, node, item)?;
                }
            }
            Shape::Alias if patch.as_map().is_some() => {
                if !patch.entries().iter().all(is_scalar) {
                    return Err(cannot(node));
                }
                let own = patch.entries().iter().map(|it| format!(", {}", pair(it, false)));
                let merged = format!("{{<<: {written}{}}}", own.collect::<String>());
                self.splice(outline.range.clone(), 0, merged);
            }
            Shape::Alias | Shape::Scalar => {
                let gap = if written.is_empty() { " " } else { "" };
                self.splice(outline.range.clone(), 0, gap.to_owned() + &patch.flow());
            }
        }
        Ok(())
    }

    fn merge_fields(
        &mut self,
        outline: &Outline,
        map: &Mapping,
        node: &Node,
        patch: &Node,
    ) -> Result<(), ReadError> {
        let mut added = Vec::new();
        for entry in patch.entries() {
            let old = node.get(&entry.key);
            match map.get(&entry.key) {
                Some(_) if old.is_some_and(|old| old.flow() == entry.value.flow()) => {}
                Some(inner) => self.merge(inner, old.unwrap_or(node), &entry.value)?,
                // It comes from a `<<`, and a mapping of our own would hide the rest of it.
                None if old.is_some() && !is_scalar(entry) => return Err(cannot(node)),
                None => added.push(entry),
            }
        }
        match map.is_flow {
            true => self.add_to_flow(outline, map, &added),
            false => added.into_iter().for_each(|entry| self.add_to_block(map, entry)),
        }
        Ok(())
    }

    fn add_to_flow(&mut self, outline: &Outline, map: &Mapping, added: &[&Entry]) {
        let is_json = self.text.trim_start_matches(['[', '{', ' ', '\t', '\n']).starts_with('"');
        let margin = map.fields.last().map(|last| self.before_on_its_line(last.start));
        let comma = match margin {
            Some(margin) if margin.trim().is_empty() => format!(",\n{margin}"),
            _ => ", ".to_owned(),
        };
        let (at, lead) = match map.fields.last() {
            Some(last) => (last.value.range.end, comma.as_str()),
            None => (outline.range.end - 1, ""),
        };
        let pairs: Vec<_> = added.iter().map(|entry| pair(entry, is_json)).collect();
        if !pairs.is_empty() {
            self.splice(at..at, 0, lead.to_owned() + &pairs.join(&comma));
        }
    }

    /// A number goes with the other numbers, and not below a long template.
    fn add_to_block(&mut self, map: &Mapping, entry: &Entry) {
        let Some(first) = map.fields.first() else { return };
        let indent = self.before_on_its_line(first.start).chars().count();
        let lines = block(entry, indent);
        let may_precede = |field: &&Field| {
            let is_short = matches!(field.value.shape, Shape::Scalar) || field.key == "<<";
            is_short || !is_scalar(entry)
        };
        match map.fields.iter().rfind(may_precede) {
            Some(previous) => {
                let end = previous.value.range.end;
                let at = self.text[end..].find('\n').map_or(self.text.len(), |rest| end + rest);
                self.splice(at..at, indent, lines);
            }
            None => {
                let lines = format!("{}\n{}", lines.trim_start(), " ".repeat(indent));
                self.splice(first.start..first.start, indent, lines);
            }
        }
    }

    fn before_on_its_line(&self, at: usize) -> &str {
        self.text[..at].rsplit('\n').next().unwrap_or_default()
    }

    fn splice(&mut self, range: Range<usize>, indent: usize, text: String) {
        self.splices.push(Splice { range, indent, text });
    }
}

fn is_scalar(entry: &Entry) -> bool {
    entry.value.as_str().is_some()
}

/// An entry in block style, with a line break before each line.
fn block(entry: &Entry, indent: usize) -> String {
    let margin = " ".repeat(indent);
    match entry.value.entries() {
        [] => format!("\n{margin}{}", pair(entry, false)),
        inner => {
            let lines: String = inner.iter().map(|it| block(it, indent + 2)).collect();
            format!("\n{margin}{}:{lines}", entry.key)
        }
    }
}

/// An entry on one line.
fn pair(Entry { key, value, .. }: &Entry, is_json: bool) -> String {
    match is_json {
        true => format!("\"{key}\": {}", json(value)),
        false => format!("{key}: {}", value.flow()),
    }
}

fn json(node: &Node) -> serde_json::Value {
    match (node.as_map(), node.as_list(), node.as_i64()) {
        (Some(entries), ..) => entries.iter().map(|it| (&*it.key, json(&it.value))).collect(),
        (_, Some(items), _) => items.iter().map(json).collect(),
        (.., Some(number)) => number.into(),
        _ => node.as_str().into(),
    }
}
