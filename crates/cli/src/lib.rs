//! The code of the `crashloop` command, shared by its two programs: flags and files in, reports out.
//!
//! It has no public API. To ask the same questions from Rust, use `crashloop-report`.

mod commands;
mod error;
mod files;
mod flags;
mod folder;
mod output;
mod study;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use commands::explain::plugin;

/// The exit status for bad input.
const REFUSED: u8 = 2;

#[doc(hidden)]
pub fn main() -> ExitCode {
    exit_status(parsed(commands::Cli::try_parse_from).command.run())
}

/// As `kubectl crashloop`, it explains the cluster's pods unless one of the commands is named.
#[doc(hidden)]
pub fn plugin_main() -> ExitCode {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    if first == "help" || commands::Cli::command().find_subcommand(first).is_some() {
        return main();
    }
    let matches = parsed(|arguments| plugin::command().try_get_matches_from(arguments));
    exit_status(plugin::run(&matches).map(|()| ExitCode::SUCCESS))
}

/// Parses the command line, or exits. clap echoes a bad value as it is, so the message comes from a
/// second try with control characters spelt out.
fn parsed<T>(parse: impl Fn(Vec<OsString>) -> Result<T, clap::Error>) -> T {
    parse(std::env::args_os().collect()).unwrap_or_else(|error| {
        let spelt = |raw: OsString| crashloop_report::plain(&raw.to_string_lossy()).as_ref().into();
        parse(std::env::args_os().map(spelt).collect()).err().unwrap_or(error).exit()
    })
}

/// Prints the error, if there is one.
fn exit_status(outcome: error::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        output::remark("error", &error.to_string());
        ExitCode::from(REFUSED)
    })
}
