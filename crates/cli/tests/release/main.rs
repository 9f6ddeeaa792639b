//! What release 2ec400e offered keeps working: its flags, JSON fields and CSV columns.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may panic too")]

mod contract;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../commands/run.rs"]
mod run;
