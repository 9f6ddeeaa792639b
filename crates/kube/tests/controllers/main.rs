//! The controllers against Kubernetes' own code, as tools/kubelet-sim recorded it, and their specs.
//!
//! | Variable | Effect |
//! |---|---|
//! | `UPDATES=a.json.gz,b.json.gz`, `CRONJOBS=...` | Reads these files, and not those of data/reference/kubelet |
//! | `CASES=update-1-7` | Compares only these cases |
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test's helpers may fail it")]

#[allow(dead_code, reason = "only its scenario is needed here")]
#[path = "../kubelet_sim/case.rs"]
mod case;
mod cron_jobs;
mod recordings;
mod reference;
mod specs;
#[allow(dead_code, reason = "only its samples are needed here")]
#[path = "../kubelet_sim/statistics.rs"]
mod statistics;
mod updates;

/// What [`case::Case`] holds for each copy. Here it depends on the kind of recording.
mod trace {
    pub(crate) type Trace = serde_json::Value;
}
