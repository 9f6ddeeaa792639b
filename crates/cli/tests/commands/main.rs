//! The binary, run as a user runs it.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may panic too")]

mod alert;
mod answers;
mod bad_input;
mod consistency;
mod cron;
mod defaults;
mod failures;
mod files;
mod formats;
mod golden;
mod library;
mod manual;
mod rollout;
mod run;
mod scenario_flags;
mod snapshots;
mod workloads;
