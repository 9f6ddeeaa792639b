//! One value of a document, typed as Kubernetes types it (YAML 1.1).

use std::rc::Rc;

use crate::error::Quoted;
use crate::{ErrorKind, ReadError, Warning};

/// A value and its line. A clone shares its contents.
#[derive(Clone, Debug)]
pub struct Node {
    pub(super) line: u32,
    pub(super) value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Null,
    /// A scalar without quotes, which may be a number or a boolean.
    Plain(Rc<str>),
    Text(Rc<str>),
    /// Text under a `|`, whose lines are lines of the file.
    Block(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

/// A key of a mapping, with its value.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its key.
    pub key: Rc<str>,
    /// Its value.
    pub value: Node,
    pub(super) line: u32,
    /// Whether a `<<` further down holds this key too.
    pub merged_later: bool,
}

impl Entry {
    /// The line of the key.
    pub fn line(&self) -> usize {
        self.line as usize
    }
}

impl Node {
    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The file's line for line `inner` of its text, as when a ConfigMap holds a document.
    pub fn line_within(&self, inner: usize) -> usize {
        let Value::Block(text) = &self.value else { return self.line() };
        // The parser places a block at its first line that is not empty.
        let blanks = text.len() - text.trim_start_matches('\n').len();
        self.line() + inner.saturating_sub(blanks + 1)
    }

    /// Whether it is empty or `null`.
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// The text of any scalar but null, numbers and booleans included.
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) | Value::Text(text) | Value::Block(text) => Some(text),
            _ => None,
        }
    }

    fn as_plain(&self) -> Option<&str> {
        match &self.value {
            Value::Plain(text) => Some(text),
            _ => None,
        }
    }

    /// A whole number without quotes. As in kubectl, `010` is 8 and `1e2` is 100.
    pub fn as_i64(&self) -> Option<i64> {
        let text = self.as_plain().filter(|text| !text.starts_with('_'))?.replace('_', "");
        let digits = text.strip_prefix(['-', '+']).unwrap_or(&text);
        let sign = if text.starts_with('-') { -1 } else { 1 };
        let radixes = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];
        let whole = radixes.into_iter().find_map(|(prefix, radix)| {
            let digits = digits.strip_prefix(prefix).filter(|d| !d.starts_with(['-', '+']))?;
            i64::from_str_radix(digits, radix).ok()
        });
        whole.map(|number| sign * number).or_else(|| {
            let float: f64 = text.parse().ok()?;
            (float.fract() == 0.0 && float.abs() < i64::MAX as f64).then_some(float as i64)
        })
    }

    /// A boolean without quotes. As in kubectl, `yes` and `on` are true.
    pub fn as_bool(&self) -> Option<bool> {
        match self.as_plain()? {
            "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => {
                Some(true)
            }
            "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off"
            | "OFF" => Some(false),
            _ => None,
        }
    }

    /// Its items, if it is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// A mapping's entries in order, merged ones last. A key that was written twice comes twice.
    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// A list's items; none if it is not a list.
    pub fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    /// A mapping's entries; none if it is not a mapping.
    pub fn entries(&self) -> &[Entry] {
        self.as_map().unwrap_or_default()
    }

    /// The entry for `key`, unless it is null. As in kubectl, the last of a repeated key counts.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| *entry.key == *key).filter(|e| !e.value.is_null())
    }

    /// The value for `key`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The value at the end of a path of keys.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    /// The text of the scalar for `key`.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The value as one line of YAML that reads back the same.
    pub(crate) fn flow(&self) -> String {
        let bare =
            |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "/_.".contains(c));
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let word = |text: &str| if bare(text) { text.to_owned() } else { quoted(text) };
        match &self.value {
            Value::Null => "null".to_owned(),
            Value::Plain(text) => word(text),
            Value::Text(text) | Value::Block(text) => quoted(text),
            Value::List(items) => {
                format!("[{}]", items.iter().map(Self::flow).collect::<Vec<_>>().join(", "))
            }
            Value::Map(entries) => {
                let pair = |entry: &Entry| format!("{}: {}", word(&entry.key), entry.value.flow());
                format!("{{{}}}", entries.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// What it is, for a message: `a list`, `the text "10"`.
    pub fn describe(&self) -> String {
        match &self.value {
            Value::Null => "empty".to_owned(),
            Value::Plain(text) => Quoted(text).to_string(),
            Value::Text(text) | Value::Block(text) => format!("the text {}", Quoted(text)),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        }
    }

    /// An [`ErrorKind::Invalid`] on its line.
    pub fn invalid(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(ErrorKind::Invalid, Some(self.line()), message)
    }

    /// A warning on its line.
    pub fn warning(&self, message: impl Into<String>) -> Warning {
        Warning::new(Some(self.line()), message)
    }
}
