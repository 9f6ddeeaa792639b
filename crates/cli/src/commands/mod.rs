//! The commands. Each turns its flags into a question for the library, and prints the report.

mod alert;
mod at;
mod check;
mod cron;
pub(crate) mod explain;
mod fleet;
mod man;
mod plot;
mod rollout;
mod table;
mod watch;
mod when;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::error::Result;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  crashloop when 5 --run 5s
  crashloop when 10 -f pod.yaml --compare '--max-restart-period 30s'
  crashloop at 4m --run 5s --describe
  crashloop when ready --run 5s --fixed-at 20m
  crashloop rollout -f deploy.yaml --start-time 45s --timeout 2m
  kubectl get pods | crashloop explain
  crashloop alert rules.yaml
  crashloop check k8s/ --start-time 45s

Exit status: 0 answered (also when the answer is \"never\"), 1 a check or an --expect failed, 2 bad input.";

/// Predicts when Kubernetes restarts a container in CrashLoopBackOff.
#[derive(Parser)]
#[command(name = "crashloop", version, after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// When will RESTARTS reach N? When does the pod back off, fail, succeed or recover?
    When(when::Flags),
    /// What will kubectl show at a given time?
    At(at::Flags),
    /// The timetable: one row a restart, or one row a step of time
    Table(table::Flags),
    /// The timetable as a chart, SVG or PNG
    Plot(plot::Flags),
    /// One simulated pod, as `kubectl get pods -w` would print it
    Watch(watch::Flags),
    /// How long does an update take, and what does a bad one do?
    Rollout(rollout::Flags),
    /// How many of a CronJob's runs start, succeed, fail, are skipped or pile up?
    Cron(cron::Flags),
    /// Why is the pod in this pasted kubectl output failing, and what happens next?
    Explain(explain::Flags),
    /// Does a Prometheus rule fire for this loop, when, and does it flap?
    Alert(alert::Flags),
    /// Do a release's probes and Jobs allow enough time? For CI
    Check(check::Flags),
    /// What load do many looping pods make?
    Fleet(fleet::Flags),
    /// Shell completions
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
    /// The manual page, in roff
    Man,
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::When(flags) => flags.run()?,
            Self::At(flags) => flags.run()?,
            Self::Table(flags) => flags.run()?,
            Self::Plot(flags) => flags.run()?,
            Self::Watch(flags) => flags.run()?,
            Self::Rollout(flags) => flags.run()?,
            Self::Cron(flags) => flags.run()?,
            Self::Explain(flags) => flags.run()?,
            Self::Alert(flags) => return flags.run(),
            Self::Check(flags) => return flags.run(),
            Self::Fleet(flags) => flags.run()?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "crashloop", &mut script);
                output::print(&String::from_utf8_lossy(&script).replace('\t', "    "))?;
            }
            Self::Man => output::print(&man::page(Cli::command())?)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
