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

use std::process::ExitCode;

use clap::Parser;

/// The exit status for bad input.
const REFUSED: u8 = 2;

#[doc(hidden)]
pub fn main() -> ExitCode {
    exit_status(commands::Cli::parse().command.run())
}

/// Prints the error, if there is one.
fn exit_status(outcome: error::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        output::remark("error", &error.to_string());
        ExitCode::from(REFUSED)
    })
}
