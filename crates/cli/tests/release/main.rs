//! What release fda5823 offered keeps working: its public names, flags, JSON fields and CSV columns.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may panic too")]

mod contract;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../commands/run.rs"]
mod run;
