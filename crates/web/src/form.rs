//! A form's fields as the command's flags, each of which remembers where it was typed.

use std::fmt::Display;

use crashloop_report::{Cluster, Error, Sampling, Settings, Source};

use crate::command::Command;
use crate::reply::Problem;

/// The field that holds what was pasted.
const TEXT: &str = "text";
/// The field that takes any flags, written as for the command.
const FLAGS: &str = "flags";
/// Before the name of a field of the second case.
const COMPARE: &str = "compare.";

const CLUSTER: [&str; 4] = ["kubernetes", "max-restart-period", "feature-gates", "reduced-decay"];

#[derive(Clone, Debug)]
pub(crate) struct Flag {
    field: String,
    pub name: String,
    pub text: String,
}

impl Flag {
    /// A problem with this flag, which is named only where its field holds several.
    pub(crate) fn problem(&self, cause: impl Display) -> Problem {
        if self.field.ends_with(FLAGS) {
            Problem::new(Some(&self.field), format!("--{}: {cause}", self.name))
        } else {
            Problem::new(Some(&self.field), cause)
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Form {
    /// Those that have not been taken yet.
    pub flags: Vec<Flag>,
    /// The changes that make the second case.
    pub compared: Vec<Flag>,
    /// The flags that have been taken.
    pub command: Command,
}

impl Form {
    pub(crate) fn read(fields: &[(String, String)]) -> Result<Self, Problem> {
        let mut form = Self::default();
        for (field, text) in fields {
            let (flags, name) = match field.strip_prefix(COMPARE) {
                Some(name) => (&mut form.compared, name),
                None => (&mut form.flags, field.as_str()),
            };
            let pairs = match name {
                FLAGS => split(text).map_err(|cause| Problem::new(Some(field), cause))?,
                _ => vec![(name.to_owned(), text.trim().to_owned())],
            };
            let flag = |(name, text)| Flag { field: field.clone(), name, text };
            flags.extend(pairs.into_iter().map(flag));
        }
        Ok(form)
    }

    /// Removes the flags of this name, and gives the last.
    pub(crate) fn remove(&mut self, name: &str) -> Option<Flag> {
        self.flags.extract_if(.., |flag| flag.name == name).last()
    }

    /// Parses the flag of this name, and adds it to the command.
    pub(crate) fn take<T, E: Display>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Problem> {
        let Some(flag) = self.remove(name) else { return Ok(None) };
        self.command.flag(name, &flag.text);
        parse(&flag.text).map(Some).map_err(|cause| flag.problem(cause))
    }

    pub(crate) fn take_sampling(&mut self) -> Result<Sampling, Problem> {
        let trials = self.take("trials", |text| count(text, 1_000_000))?;
        let seed = self.take("seed", |text| text.parse().map_err(|_| "give a whole number"))?;
        Ok(Sampling::default().with_trials(trials).with_seed(seed.unwrap_or_default()))
    }

    pub(crate) fn take_cluster(&mut self) -> Result<Cluster, Problem> {
        let is_of_cluster = |flag: &mut Flag| CLUSTER.contains(&flag.name.as_str());
        let flags: Vec<_> = self.flags.extract_if(.., is_of_cluster).collect();
        let settings = apply(Settings::new(), &flags)?;
        self.command.settings(&settings);
        settings.cluster().map_err(|error| blame(error, &flags))
    }
}

pub(crate) fn apply(settings: Settings, flags: &[Flag]) -> Result<Settings, Problem> {
    flags.iter().try_fold(settings, |settings, flag| {
        settings.with(&flag.name, &flag.text).map_err(|error| flag.problem(error.problem()))
    })
}

/// Puts an error beside the field that caused it.
pub(crate) fn blame(error: Error, flags: &[Flag]) -> Problem {
    match flags.iter().rfind(|flag| error.setting() == Some(&flag.name)) {
        Some(flag) => flag.problem(error.problem()),
        None if matches!(error, Error::Input { .. }) && error.setting().is_none() => in_text(error),
        None => error.into(),
    }
}

/// Puts an error beside what was pasted.
pub(crate) fn in_text(error: Error) -> Problem {
    Problem::new(Some(TEXT), error)
}

/// What was pasted, as the file that the matching command reads.
pub(crate) fn source(name: &str, text: &str) -> Result<Source, Problem> {
    Source::new(name, text).map_err(in_text)
}

pub(crate) fn count(text: &str, most: u32) -> Result<u32, String> {
    let count = text.parse().ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| format!("give a whole number from 1 to {most}"))
}

/// Reads `--name text`, `--name=text` and `--name`.
fn split(text: &str) -> Result<Vec<(String, String)>, String> {
    let mut words = shlex::split(text).ok_or("a quote is not closed")?.into_iter().peekable();
    let mut pairs = Vec::new();
    while let Some(word) = words.next() {
        let Some(flag) = word.strip_prefix("--") else {
            return Err(format!("`{word}` is not a flag; write each as --name value"));
        };
        pairs.push(match flag.split_once('=') {
            Some((name, text)) => (name.to_owned(), text.to_owned()),
            None => {
                (flag.to_owned(), words.next_if(|next| !next.starts_with("--")).unwrap_or_default())
            }
        });
    }
    Ok(pairs)
}
