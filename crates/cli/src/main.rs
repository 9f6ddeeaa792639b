//! The `crashloop` command: flags in, answers out.

mod case;
mod commands;
mod error;
mod files;
mod flags;
mod output;
mod study;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::error::Error;

const EXAMPLES: &str = "\
Examples:
  crashloop when 5 --run 5s
  crashloop when 10 -f pod.yaml --compare '--max-restart-period 30s'
  crashloop at 4m --run 5s --describe
  crashloop when ready --run 5s --fixed-at 20m
  kubectl get pods | crashloop explain
  crashloop alert --rules rules.yaml --run 5s

Exit status: 0 answered (also when the answer is \"never\"), 1 an --expect failed, 2 bad input.";

/// Predicts when Kubernetes restarts a container in CrashLoopBackOff.
#[derive(Parser)]
#[command(name = "crashloop", version, after_help = EXAMPLES, args_override_self = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        output::remark("error", &error.to_string());
        ExitCode::from(Error::EXIT_STATUS)
    })
}
