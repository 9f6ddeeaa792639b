//! `crashloop check`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ValueEnum;
use crashloop_report::check::{Check, Release, Severity};
use crashloop_report::{Format, Question, Sampling};

use crate::error::{Error, Result};
use crate::flags::ClusterFlags;
use crate::{files, folder, output};

const EXAMPLES: &str = "\
Examples:
  crashloop check k8s/
  helm template ./chart | crashloop check - --start-time 45s --outage 5m
  crashloop check k8s/ --start-time orders/web=2m --run-time migrate=3m --timeout 5m -o github

NAME is a workload, or WORKLOAD/CONTAINER. An annotation such as crashloop/start-time says the same \
in a manifest. A named flag outranks an annotation, and that outranks a flag with no name.

Exit status: 0 passed, 1 a finding as bad as --fail-on, 2 bad input.";

/// The width of the terminal, or else one that a CI system's log can show.
fn columns() -> usize {
    output::columns().unwrap_or(100)
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Flags {
    /// Files and folders of manifests; - is standard input
    #[arg(value_name = "PATH", required_unless_present = "filename")]
    paths: Vec<PathBuf>,
    /// The same as PATH
    #[arg(short, long, value_name = "PATH")]
    filename: Vec<PathBuf>,
    /// The slowest start that no probe may kill
    #[arg(long, value_name = "[NAME=]TIME")]
    start_time: Vec<String>,
    /// The outage, from its creation, that a Job must outlast
    #[arg(long, value_name = "[NAME=]TIME")]
    outage: Vec<String>,
    /// How long a Job's run takes when nothing is wrong
    #[arg(long, value_name = "[NAME=]TIME")]
    run_time: Vec<String>,
    /// How long a Job's run takes to fail in an outage [default: 0s]
    #[arg(long, value_name = "[NAME=]TIME")]
    fail_time: Vec<String>,
    /// How long the deploy tool waits for a rollout, or for a Helm hook
    #[arg(long, value_name = "[NAME=]TIME")]
    timeout: Vec<String>,
    /// How many nodes a DaemonSet runs on
    #[arg(long, value_name = "[NAME=]N")]
    nodes: Vec<String>,
    /// Rules to switch on, separated by commas: hang-blocks-schedule, probe-timeout-over-period
    #[arg(long, value_name = "RULE")]
    enable: Vec<String>,
    /// Rules to pass over, separated by commas
    #[arg(long, value_name = "RULE")]
    ignore: Vec<String>,
    /// What makes the exit status 1
    #[arg(long, value_name = "LEVEL", value_enum, default_value_t, ignore_case = true)]
    fail_on: FailOn,
    /// Pass if there is no workload to check, and say why
    #[arg(long)]
    allow_empty: bool,
    /// The chart's folder, or the file, behind piped input: where -o sarif and -o github point
    #[arg(long, value_name = "PATH")]
    piped_from: Option<String>,
    /// How to print the review
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value_t, ignore_case = true)]
    output: Output,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Never,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Output {
    #[default]
    Text,
    Json,
    Csv,
    Markdown,
    Sarif,
    Github,
}

impl Flags {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let report = self.check()?.ask(&self.release()?, &Sampling::default())?;
        output::print(&match self.output {
            Output::Text => report.render_within(Format::Text, Some(columns()))?,
            Output::Json => report.render(Format::Json)?,
            Output::Csv => report.render(Format::Csv)?,
            Output::Markdown => report.render(Format::Markdown)?,
            Output::Sarif => report.answer().sarif()?,
            Output::Github => report.answer().github(),
        })?;
        let review = report.answer();
        if matches!(self.output, Output::Csv) {
            review.skipped.iter().for_each(|one| output::remark("skipped", &one.to_string()));
        }
        output::print_remarks(&report.remarks(Format::Text));
        let fails = match self.fail_on {
            FailOn::Error => review.has(Severity::Error),
            FailOn::Warning => review.has(Severity::Warning),
            FailOn::Never => false,
        };
        Ok(ExitCode::from(u8::from(fails)))
    }

    fn check(&self) -> Result<Check> {
        let mut check = Check::new()
            .with_cluster(self.cluster.load()?)
            .with_origin(self.piped_from.clone())
            .allowing_empty(self.allow_empty);
        for (name, values) in [
            ("start-time", &self.start_time),
            ("outage", &self.outage),
            ("run-time", &self.run_time),
            ("fail-time", &self.fail_time),
            ("timeout", &self.timeout),
            ("nodes", &self.nodes),
            ("enable", &self.enable),
            ("ignore", &self.ignore),
        ] {
            check = values.iter().try_fold(check, |check, value| check.with(name, value))?;
        }
        Ok(check)
    }

    fn release(&self) -> Result<Release> {
        let mut release = Release::default();
        let mut seen = HashSet::new();
        for path in self.paths.iter().chain(&self.filename) {
            let listing = folder::list(path);
            for file in listing.files {
                if !seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
                    continue;
                }
                match files::source(&file) {
                    Ok(source) if file == *path => release.add(&source),
                    Ok(source) => release.add_found(&source),
                    Err(Error::Input { origin, problem }) => {
                        release.add_unreadable(origin, problem)
                    }
                    // A path that is misspelt must not pass as a clean one.
                    Err(error) if file == *path => return Err(error),
                    Err(error) => release.add_unreadable(files::name(&file), error.to_string()),
                }
            }
            for (path, error) in listing.unreadable {
                release.add_unreadable(files::name(&path), format!("it cannot be read: {error}"));
            }
        }
        Ok(release)
    }
}
