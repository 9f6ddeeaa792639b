//! Where each value of a document stands in its text.

use std::collections::HashSet;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, Span, StructureStyle};

/// A value as it is written: its aliases and merge keys are not resolved.
pub(super) struct Outline {
    /// Its bytes, without the blank lines and comments after it.
    pub range: Range<usize>,
    /// Whether an alias repeats it.
    pub is_shared: bool,
    pub shape: Shape,
}

pub(super) enum Shape {
    Scalar,
    Alias,
    List(Vec<Outline>),
    Map(Mapping),
}

pub(super) struct Mapping {
    pub is_flow: bool,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub key: String,
    /// The key's first byte.
    pub start: usize,
    pub value: Outline,
}

impl Mapping {
    pub(super) fn get(&self, key: &str) -> Option<&Outline> {
        self.fields.iter().rfind(|field| field.key == key).map(|field| &field.value)
    }
}

impl Outline {
    /// The outline of a text that is known to hold one sound document, within the limit on depth.
    pub(super) fn of(text: &str) -> Option<Self> {
        let events: Vec<_> = Parser::new_from_str(text).collect::<Result<_, _>>().ok()?;
        let aliased = events.iter().filter_map(|(event, _)| match event {
            Event::Alias { anchor_id, .. } => Some(*anchor_id),
            _ => None,
        });
        Reader { text, aliased: aliased.collect(), events: events.into_iter(), closed_at: 0 }
            .value()
    }
}

struct Reader<'t> {
    text: &'t str,
    aliased: HashSet<usize>,
    events: std::vec::IntoIter<(Event<'t>, Span)>,
    /// The start of what closed the last list or mapping.
    closed_at: usize,
}

impl Reader<'_> {
    /// The next value. There is none at the end of a list or a mapping.
    fn value(&mut self) -> Option<Outline> {
        loop {
            let (event, span) = self.events.next()?;
            let Range { start, end } = span.byte_range()?;
            let (anchor, shape, end) = match event {
                Event::Scalar { anchor_id, .. } => {
                    (anchor_id, Shape::Scalar, start + self.text.get(start..end)?.trim_end().len())
                }
                Event::Alias { .. } => (0, Shape::Alias, end),
                Event::SequenceStart { anchor_id, style, .. } => {
                    let items: Vec<_> = std::iter::from_fn(|| self.value()).collect();
                    let end = self.end(style, items.last());
                    (anchor_id, Shape::List(items), end)
                }
                Event::MappingStart { anchor_id, style, .. } => {
                    let fields: Vec<_> = std::iter::from_fn(|| self.field()).collect();
                    let end = self.end(style, fields.last().map(|field| &field.value));
                    let is_flow = matches!(style, StructureStyle::Flow);
                    (anchor_id, Shape::Map(Mapping { is_flow, fields }), end)
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    self.closed_at = start;
                    return None;
                }
                _ => continue,
            };
            let is_shared = self.aliased.contains(&anchor);
            return Some(Outline { range: start..end, is_shared, shape });
        }
    }

    fn field(&mut self) -> Option<Field> {
        let key = self.value()?.range;
        let mut value = self.value()?;
        if matches!(self.text.get(value.range.clone()), Some("" | ":")) {
            let after_colon = key.end + self.text[key.end..].find(':').map_or(0, |at| at + 1);
            value.range = after_colon..after_colon;
        }
        let start = key.start;
        Some(Field { key: self.text[key].trim_matches(['"', '\'']).to_owned(), start, value })
    }

    fn end(&self, style: StructureStyle, last: Option<&Outline>) -> usize {
        match style {
            StructureStyle::Flow => self.closed_at + 1,
            _ => last.map_or(self.closed_at, |last| last.range.end),
        }
    }
}
