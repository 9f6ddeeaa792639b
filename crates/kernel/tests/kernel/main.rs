//! The kernel, through its public API: against the rules, against itself, and against recordings.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may fail it")]

mod backoff;
mod cron_jobs;
mod failures;
mod incidents;
mod job_policies;
mod jobs;
mod pods;
mod probes;
mod proofs;
mod properties;
mod recordings;
mod rollouts;
mod settings;
mod support;
mod times;
mod workload_status;
