//! From the flags of a scenario, and the files that they name, to the library's settings.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use crashloop_report::{Cluster, Settings};

use super::list;
use crate::error::{Error, Result};
use crate::files;

/// What is simulated.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScenarioFlags {
    /// Each flag that was given, with its value.
    given: Vec<(String, OsString)>,
}

/// The version and the kubelet's settings alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClusterFlags {
    flags: ScenarioFlags,
}

impl ScenarioFlags {
    fn among(flags: &[Arg], matches: &ArgMatches) -> Self {
        let given = flags.iter().flat_map(|flag| {
            let values = matches.get_raw(flag.get_id().as_str()).into_iter().flatten();
            values.map(|value| (flag.get_long().unwrap_or_default().to_owned(), value.to_owned()))
        });
        Self { given: given.collect() }
    }

    /// The flags in the text of a `--compare`.
    pub(crate) fn of_comparison(text: &str) -> Result<Self> {
        const HINT: &str =
            "give scenario flags in quotes, like --compare '--max-restart-period 30s'";
        let words =
            shlex::split(text).ok_or_else(|| Error::Usage("a quote is not closed".into()))?;
        if words.is_empty() {
            return Err(Error::Usage(HINT.into()));
        }
        let parser = Command::new("--compare").no_binary_name(true).disable_help_flag(true);
        let matches = Self::augment_args(parser).try_get_matches_from(words).map_err(|error| {
            let message = error.to_string();
            let cause = message.lines().next().unwrap_or_default().trim_start_matches("error: ");
            Error::Usage(match error.kind() {
                clap::error::ErrorKind::UnknownArgument => format!("{cause}; {HINT}"),
                _ => cause.to_owned(),
            })
        })?;
        Ok(Self::among(&list::scenario(), &matches))
    }

    /// Reads the files that the flags name.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::new();
        for (name, value) in &self.given {
            let path = Path::new(value);
            settings = match name.as_str() {
                "filename" if path.is_dir() && path != "-" => {
                    settings.with_folder(&files::name(path), files::sources_in(path))
                }
                "filename" => settings.with_manifests(files::source(path)?),
                "kubelet-config" => settings.with_kubelet_config(files::source(path)?),
                "runs-from" => {
                    let (container, path) = container_and_path(path);
                    settings.with_measured_runs(container, files::source(path)?)
                }
                name => settings.with(name, &value.to_string_lossy())?,
            };
        }
        Ok(settings)
    }
}

/// `NAME=FILE`, unless the whole of it is a file.
fn container_and_path(path: &Path) -> (Option<&str>, &Path) {
    match path.to_str().and_then(|text| text.split_once('=')).filter(|_| !path.exists()) {
        Some((name, file)) => (Some(name), Path::new(file)),
        None => (None, path),
    }
}

impl ClusterFlags {
    fn among(flags: &[Arg], matches: &ArgMatches) -> Self {
        Self { flags: ScenarioFlags::among(flags, matches) }
    }

    pub(crate) fn load(&self) -> Result<Cluster> {
        self.flags.settings()?.cluster()
    }
}

/// Lets `$type` be flattened into a command's flags, as the list `$flags`.
macro_rules! flattens {
    ($type:ty, $flags:path) => {
        impl Args for $type {
            fn augment_args(command: Command) -> Command {
                command.args($flags())
            }

            fn augment_args_for_update(command: Command) -> Command {
                Self::augment_args(command)
            }
        }

        impl FromArgMatches for $type {
            fn from_arg_matches(matches: &ArgMatches) -> clap::error::Result<Self> {
                Ok(Self::among(&$flags(), matches))
            }

            fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> clap::error::Result<()> {
                Self::from_arg_matches(matches).map(|flags| *self = flags)
            }
        }
    };
}

flattens!(ScenarioFlags, list::scenario);
flattens!(ClusterFlags, list::cluster);
