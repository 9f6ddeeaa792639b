//! `crashloop explain` and `kubectl crashloop`, run as a user runs them.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may panic too")]

mod accuracy;
mod answers;
mod api_server;
mod causes;
mod faults;
mod looks;
mod next_questions;
mod plugin;
mod reports;
#[allow(dead_code, reason = "the other commands' tests use the rest")]
#[path = "../commands/run.rs"]
mod run;
mod shapes;
mod slow;
mod streams;
mod support;
