//! A form's fields as the command's flags, each of which remembers where it was typed.

use crashloop_report::{Cluster, CommandLine, Error, Flag, Group, Result, Sampling, Settings};

use crate::reply::{Problem, TEXT};

/// The field that takes any flags, written as for the command.
const FLAGS: &str = "flags";
/// Before the name of a field of the second case.
pub(crate) const SECOND: &str = "compare.";

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    field: String,
    pub name: String,
    pub text: String,
}

#[derive(Debug, Default)]
pub(crate) struct Form {
    /// Those that have not been taken yet.
    pub base: Vec<Entry>,
    /// The changes that make the second case.
    pub second: Vec<Entry>,
    /// Those that a question has been given, and so may be to blame. The last is the likeliest.
    taken: Vec<Entry>,
    /// The flags that every matching command has.
    pub flags: CommandLine,
}

impl Form {
    pub(crate) fn read(fields: &[(String, String)]) -> Result<Self, Problem> {
        let mut form = Self::default();
        for (field, text) in fields {
            let (entries, name) = match field.strip_prefix(SECOND) {
                Some(name) => (&mut form.second, name),
                None => (&mut form.base, field.as_str()),
            };
            let flags = match name {
                FLAGS => CommandLine::split(text).map_err(|why| Problem::new(Some(field), why))?,
                _ => vec![flag(name, text.trim())],
            };
            let entry = |(name, text)| Entry { field: field.clone(), name, text };
            entries.extend(flags.into_iter().map(entry));
        }
        Ok(form)
    }

    /// Takes the value of a field that stands for no flag.
    pub(crate) fn choice(&mut self, field: &str) -> String {
        let entry = self.base.extract_if(.., |entry| entry.field == field).last();
        entry.map(|entry| entry.text).unwrap_or_default()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.base.iter().any(|entry| entry.name == name)
    }

    /// Takes a flag of one question, which must add it to its own command.
    pub(crate) fn take<T, E: ToString>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let Some(entry) = self.base.extract_if(.., |entry| entry.name == name).last() else {
            return Ok(None);
        };
        let parsed = parse(&entry.text).map_err(|problem| Error::flag(name, problem));
        self.taken.push(entry);
        parsed.map(Some)
    }

    /// Gives `value` each of the entries in turn, as [`Settings::with`] takes them.
    pub(crate) fn apply<T>(
        &mut self,
        entries: Vec<Entry>,
        value: T,
        with: fn(T, &str, &str) -> Result<T>,
    ) -> Result<T> {
        entries.into_iter().try_fold(value, |value, entry| {
            let changed = with(value, &entry.name, &entry.text);
            self.taken.push(entry);
            changed
        })
    }

    /// Like [`Self::apply`] for those that are `wanted`, which join [`Self::flags`].
    pub(crate) fn take_all<T>(
        &mut self,
        wanted: impl Fn(&str) -> bool,
        value: T,
        with: fn(T, &str, &str) -> Result<T>,
    ) -> Result<T> {
        let entries: Vec<_> = self.base.extract_if(.., |entry| wanted(&entry.name)).collect();
        let add = |line: CommandLine, entry: &Entry| line.flag(&entry.name, &entry.text);
        self.flags = entries.iter().fold(self.flags.clone(), add);
        self.apply(entries, value, with)
    }

    pub(crate) fn take_sampling(&mut self) -> Result<Sampling> {
        // The page has one thread, and no answer depends on their number.
        self.base.retain(|entry| entry.name != "threads");
        let is_of_sample = |name: &str| ["trials", "seed", "percentile"].contains(&name);
        self.take_all(is_of_sample, Sampling::default(), Sampling::with)
    }

    pub(crate) fn take_cluster(&mut self) -> Result<Cluster> {
        let is_of_cluster = |entry: &mut Entry| {
            Flag::named(&entry.name).is_some_and(|flag| flag.group == Group::Cluster)
        };
        let entries = self.base.extract_if(.., is_of_cluster).collect();
        let settings = self.apply(entries, Settings::new(), Settings::with)?;
        self.flags = self.flags.clone().and(&settings.flags());
        settings.cluster()
    }

    /// Refuses what no question has taken.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.take_all(
            |_| true,
            (),
            |(), name, _| Err(Error::flag(name, "there is no such setting")),
        )
    }

    /// Puts an error beside the field that caused it.
    pub(crate) fn blame(&self, error: &Error) -> Problem {
        let Some(setting) = error.setting() else {
            return Problem::new(matches!(error, Error::Input { .. }).then_some(TEXT), error);
        };
        match self.taken.iter().rfind(|entry| canonical(&entry.name) == canonical(setting)) {
            // This field holds several flags, so the message must say which.
            Some(Entry { field, .. }) if field.ends_with(FLAGS) => Problem::new(Some(field), error),
            Some(Entry { field, .. }) => Problem::new(Some(field), error.problem()),
            None => Problem::new(Some(setting), error),
        }
    }
}

fn canonical(name: &str) -> &str {
    Flag::named(name).map_or(name, |flag| flag.name)
}

/// A field such as `liveness.period` is one part of its flag, perhaps for a named container.
fn flag(field: &str, text: &str) -> (String, String) {
    let Some((name, key)) = field.split_once('.') else { return (field.into(), text.into()) };
    let (container, value) = text.split_at(text.find('=').map_or(0, |at| at + 1));
    (name.into(), format!("{container}{key}={value}"))
}
