//! From the flags of a scenario, and the files that they name, to the library's settings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use crashloop_report::{Cluster, CommandLine, FLAGS, Flag, Group, Settings, Value};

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
        let flags =
            CommandLine::split(text).map_err(|error| Error::Usage(format!("{error}; {HINT}")))?;
        match flags.iter().find(|(name, _)| Flag::named(name).is_none()) {
            Some((name, _)) => Err(Error::Usage(format!("--{name} cannot be compared; {HINT}"))),
            None if flags.is_empty() => Err(Error::Usage(HINT.into())),
            None => Ok(Self {
                given: flags.into_iter().map(|(name, text)| (name, text.into())).collect(),
            }),
        }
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

fn scenario_flags() -> Vec<Arg> {
    FLAGS.iter().map(argument).collect()
}

fn cluster_flags() -> Vec<Arg> {
    FLAGS.iter().filter(|flag| flag.group == Group::Cluster).map(argument).collect()
}

fn argument(flag: &'static Flag) -> Arg {
    let default = flag.default.map(|default| format!(" [default: {default}]")).unwrap_or_default();
    let argument = Arg::new(flag.name)
        .long(flag.name)
        .short((flag.name == "filename").then_some('f'))
        .visible_aliases(flag.aliases)
        .help(format!("{}{default}", flag.help))
        .help_heading(flag.group.name())
        .action(ArgAction::Append);
    // The library checks a value at once, so that clap reports a bad one.
    let checked = |text: &str| match Settings::new().with(flag.name, text) {
        Ok(_) => Ok(text.to_owned()),
        Err(error) => Err(error.problem()),
    };
    let optional = |argument: Arg, form| {
        let argument = argument.value_name(form).value_parser(checked);
        argument.num_args(0..=1).require_equals(true).default_missing_value("")
    };
    match flag.value {
        Value::File => argument.value_name("FILE").value_parser(value_parser!(PathBuf)),
        Value::Text(form) => argument
            .value_name(form)
            .value_parser(checked)
            .allow_negative_numbers(true)
            .allow_hyphen_values(flag.name == "run"),
        Value::OptionalText(form) => optional(argument, form),
        Value::Switch => optional(argument, "BOOL"),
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

flattens!(ScenarioFlags, scenario_flags);
flattens!(ClusterFlags, cluster_flags);
