//! A mapping's fields, each checked for its type. One that is absent or null is not an error.

use std::fmt::Display;

use crashloop_kernel::Span;

use super::{Entry, Node, diagnose, is_near};
use crate::error::either;
use crate::{ErrorKind, ReadError, Warning};

impl Entry {
    /// An [`ErrorKind::Invalid`] on the key's line.
    pub(crate) fn invalid(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(ErrorKind::Invalid, Some(self.line()), message)
    }

    /// A warning on the key's line.
    pub(crate) fn warning(&self, message: impl Into<String>) -> Warning {
        Warning::new(Some(self.line()), message)
    }

    /// The error for a value that is not `wanted`.
    pub(crate) fn mismatch(&self, wanted: &str, fix: &str) -> ReadError {
        let fix = match self.value.as_str() {
            Some(text) if text.contains("{{") => return diagnose::unrendered(self.line()),
            Some(text) if text.starts_with('$') => "substitute the variable first",
            _ => fix,
        };
        let key = self.key.escape_debug();
        let found = self.value.describe();
        self.invalid(format!("{key} must be {wanted}, not {found}; {fix}"))
    }

    /// Its value as a boolean.
    pub(crate) fn flag(&self) -> Result<bool, ReadError> {
        self.value
            .as_bool()
            .ok_or_else(|| self.mismatch("true or false", "write it without quotes"))
    }

    fn integer(&self) -> Result<i64, ReadError> {
        self.value.as_i64().ok_or_else(|| {
            let span = self.value.as_str().and_then(|text| text.parse::<Span>().ok());
            let fix = match span.filter(|span| span.as_millis() % 1000 == 0) {
                Some(span) => format!("write {}, with no quotes or unit", span.as_secs()),
                None => "write digits only".to_owned(),
            };
            self.mismatch("a whole number", &fix)
        })
    }
}

impl Node {
    fn field<'n, T>(
        &'n self,
        key: &str,
        read: impl FnOnce(&'n Entry) -> Result<T, ReadError>,
    ) -> Result<Option<T>, ReadError> {
        self.entry(key).map(read).transpose()
    }

    /// A field that is a mapping.
    pub(crate) fn mapping(&self, key: &str) -> Result<Option<&Self>, ReadError> {
        self.field(key, |entry| match entry.value.as_map() {
            Some(_) => Ok(&entry.value),
            None => Err(entry.mismatch("a mapping", "indent `name: value` lines under it")),
        })
    }

    /// A field that is a list.
    pub(crate) fn list(&self, key: &str) -> Result<&[Self], ReadError> {
        let items = self.field(key, |entry| {
            let fix = "start each item with a dash";
            entry.value.as_list().ok_or_else(|| entry.mismatch("a list", fix))
        });
        Ok(items?.unwrap_or_default())
    }

    /// A field that is a list of mappings.
    pub(crate) fn mappings(&self, key: &str) -> Result<&[Self], ReadError> {
        let items = self.list(key)?;
        match items.iter().find(|item| item.as_map().is_none()) {
            None => Ok(items),
            Some(item) => Err(item.invalid(format!(
                "each item of {key} must be a mapping, not {}; write `name: value` lines",
                item.describe()
            ))),
        }
    }

    /// A field that is a list of texts, such as a command.
    pub(crate) fn words<'n>(&'n self, key: &str) -> Result<Vec<&'n str>, ReadError> {
        let word = |item: &'n Self| {
            item.as_str().or(item.is_null().then_some("")).ok_or_else(|| {
                let found = item.describe();
                item.invalid(format!("each item of {key} must be text, not {found}; quote it"))
            })
        };
        self.list(key)?.iter().map(word).collect()
    }

    /// A field that is one line of text. As in Kubernetes, an empty one counts as absent.
    pub(crate) fn word(&self, key: &str) -> Result<Option<&str>, ReadError> {
        let text = self.field(key, |entry| {
            let is_word = |text: &&str| !text.contains(char::is_control) && !text.contains("{{");
            let text = entry.value.as_str().map(|text| text.trim_end_matches('\n')).filter(is_word);
            text.ok_or_else(|| entry.mismatch("one line of plain text", "correct it"))
        });
        Ok(text?.filter(|text| !text.is_empty()))
    }

    /// A field that names one of `choices`.
    pub(crate) fn choice<T: Copy + Display>(
        &self,
        key: &str,
        choices: &[T],
    ) -> Result<Option<T>, ReadError> {
        let (Some(entry), Some(text)) = (self.entry(key), self.word(key)?) else { return Ok(None) };
        let chosen = choices.iter().find(|choice| choice.to_string() == text);
        chosen.map(|&choice| Some(choice)).ok_or_else(|| {
            let near = choices.iter().find(|choice| is_near(text, &choice.to_string()));
            let fix = near.map_or("choose one".to_owned(), |near| format!("write {near}"));
            entry.mismatch(&either(choices), &fix)
        })
    }

    /// A field that is a boolean, false if absent.
    pub(crate) fn flag(&self, key: &str) -> Result<bool, ReadError> {
        Ok(self.field(key, Entry::flag)?.unwrap_or_default())
    }

    /// A field that is an int64.
    pub(crate) fn integer(&self, key: &str) -> Result<Option<i64>, ReadError> {
        self.field(key, Entry::integer)
    }

    /// A field that is an int32, and not negative.
    pub(crate) fn count(&self, key: &str) -> Result<Option<u32>, ReadError> {
        self.field(key, |entry| match i32::try_from(entry.integer()?) {
            Ok(count @ 0..) => Ok(count.unsigned_abs()),
            _ => Err(entry.mismatch("from 0 to 2147483647", "Kubernetes refuses anything else")),
        })
    }

    /// A field that is an int64 number of seconds, and not negative.
    pub(crate) fn seconds(&self, key: &str) -> Result<Option<Span>, ReadError> {
        self.field(key, |entry| {
            let negative = |_| entry.mismatch("0 or more", "Kubernetes refuses a negative time");
            u64::try_from(entry.integer()?).map(Span::from_secs).map_err(negative)
        })
    }

    /// Warnings for those of `keys` that have two values, of which tools pick different ones.
    pub(crate) fn rivalries(&self, keys: &[&str]) -> impl Iterator<Item = Warning> {
        keys.iter().filter_map(|&key| {
            let mut written = self.entries().iter().rev().filter(|entry| *entry.key == *key);
            let last = written.next()?;
            let message = match written.next() {
                Some(earlier) => {
                    format!("{key} is also set on line {}; the last one counts", earlier.line())
                }
                None if last.merged_later => format!(
                    "{key} is also in the << below it; this value counts here, as YAML says, but \
                     kubectl may take the merged one, so move the << to the top"
                ),
                None => return None,
            };
            Some(last.warning(message))
        })
    }
}
