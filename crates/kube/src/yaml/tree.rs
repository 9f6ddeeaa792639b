//! From the parser's events to trees, within limits.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::diagnose;
use super::limits::{MOST_ALIASED_VALUES, MOST_DEPTH, MOST_VALUES, too_deep, too_large};
use super::node::{Entry, Node, Value};
use crate::{ErrorKind, ReadError};

/// An alias of a long text counts as one value for each so many bytes.
const BYTES_PER_VALUE: usize = 64;

/// A finished value, measured as if its aliases were written out.
#[derive(Clone)]
struct Grown {
    node: Node,
    size: usize,
    depth: usize,
}

/// A list or mapping whose end is still to come. A mapping's keys and values alternate.
struct Open {
    line: u32,
    anchor: usize,
    children: Vec<Node>,
    size: usize,
    depth: usize,
}

/// The documents of one file, which share the limits.
#[derive(Default)]
pub(super) struct Forest {
    documents: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, Grown>,
    values: usize,
    aliased: usize,
}

impl Forest {
    /// Adds the documents in `text`, which follows `lines_before` lines of the file.
    pub(super) fn grow(&mut self, text: &str, lines_before: usize) -> Result<(), ReadError> {
        self.open.clear();
        for step in Parser::new_from_str(text) {
            let (event, span) = step.map_err(|error| diagnose::yaml(text, lines_before, &error))?;
            let line = u32::try_from(lines_before + span.start.line()).unwrap_or(u32::MAX);
            self.take(event, line).map_err(|error| match error.kind {
                ErrorKind::Syntax => {
                    diagnose::template(text, lines_before, error.line).unwrap_or(error)
                }
                _ => error,
            })?;
        }
        Ok(())
    }

    pub(super) fn into_documents(self) -> Vec<Node> {
        self.documents
    }

    fn take(&mut self, event: Event<'_>, line: u32) -> Result<(), ReadError> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let node = Node { line, value: scalar(&value, style, tag.as_deref()) };
                let size = 1 + value.len() / BYTES_PER_VALUE;
                self.attach(Grown { node, size, depth: 0 }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.check_depth(1, line)?;
                let children = Vec::new();
                self.open.push(Open { line, anchor: anchor_id, children, size: 1, depth: 1 });
                Ok(())
            }
            Event::SequenceEnd { .. } => self.close(|items| Ok(Value::List(items.into()))),
            Event::MappingEnd { .. } => self.close(mapping),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, line),
            _ => Ok(()),
        }
    }

    fn close(&mut self, make: fn(Vec<Node>) -> Result<Value, ReadError>) -> Result<(), ReadError> {
        let Some(Open { line, anchor, children, size, depth }) = self.open.pop() else {
            return Ok(());
        };
        self.attach(Grown { node: Node { line, value: make(children)? }, size, depth }, anchor)
    }

    fn alias(&mut self, anchor: usize, line: u32) -> Result<(), ReadError> {
        let Some(grown) = self.anchors.get(&anchor).cloned() else {
            return Err(syntax(line, "this alias is inside its own anchor; write the value out"));
        };
        self.check_depth(grown.depth, line)?;
        self.aliased += grown.size;
        if self.aliased > MOST_ALIASED_VALUES {
            let limit = MOST_ALIASED_VALUES;
            return Err(too_large(line, format!("aliases expand to more than {limit} values")));
        }
        self.attach(grown, 0)
    }

    fn attach(&mut self, grown: Grown, anchor: usize) -> Result<(), ReadError> {
        self.values += 1;
        if self.values > MOST_VALUES {
            let problem = format!("there are more than {MOST_VALUES} values");
            return Err(too_large(grown.node.line, problem));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, grown.clone());
        }
        if let Some(parent) = self.open.last_mut() {
            parent.size += grown.size;
            parent.depth = parent.depth.max(grown.depth + 1);
            parent.children.push(grown.node);
        } else if !grown.node.is_null() {
            self.documents.push(grown.node);
        }
        Ok(())
    }

    fn check_depth(&self, more: usize, line: u32) -> Result<(), ReadError> {
        if self.open.len() + more > MOST_DEPTH {
            return Err(too_deep(line));
        }
        Ok(())
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    let plain = match tag.and_then(Tag::core_suffix) {
        Some(suffix) => suffix != "str",
        None => matches!(style, ScalarStyle::Plain { .. }),
    };
    match text {
        _ if matches!(style, ScalarStyle::Literal { .. }) => Value::Block(text.into()),
        _ if !plain => Value::Text(text.into()),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        _ => Value::Plain(text.into()),
    }
}

fn mapping(children: Vec<Node>) -> Result<Value, ReadError> {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merges = Vec::new();
    let mut children = children.into_iter();
    while let (Some(Node { line, value: key }), Some(value)) = (children.next(), children.next()) {
        let key = match key {
            Value::Plain(key) if *key == *"<<" => {
                merges.push((entries.len(), value));
                continue;
            }
            Value::Plain(key) | Value::Text(key) | Value::Block(key) => key,
            Value::Null => "null".into(),
            _ => return Err(syntax(line, "a key cannot be a list or a mapping; quote it")),
        };
        entries.push(Entry { key, value, line, merged_later: false });
    }
    if !merges.is_empty() {
        merge(&mut entries, &merges)?;
    }
    Ok(Value::Map(entries.into()))
}

/// Applies each `<<`, given with how many of the mapping's own entries stand above it.
///
/// The mapping's own keys win, then the last `<<`, and within one the first mapping listed.
fn merge(entries: &mut Vec<Entry>, merges: &[(usize, Node)]) -> Result<(), ReadError> {
    let own: HashMap<Rc<str>, usize> =
        entries.iter().enumerate().map(|(index, entry)| (entry.key.clone(), index)).collect();
    let mut merged = HashSet::new();
    for (above, sources) in merges.iter().rev() {
        for source in sources.as_list().unwrap_or(std::slice::from_ref(sources)) {
            let not_mapping = || syntax(source.line, "<< merges only mappings; write <<: *anchor");
            for entry in source.as_map().ok_or_else(not_mapping)?.iter().rev() {
                match own.get(&entry.key) {
                    Some(&index) => entries[index].merged_later |= index < *above,
                    None if merged.insert(&entry.key) => entries.push(entry.clone()),
                    None => {}
                }
            }
        }
    }
    Ok(())
}

fn syntax(line: u32, message: &str) -> ReadError {
    ReadError::new(ErrorKind::Syntax, Some(line as usize), message)
}
