//! What a paste says about a Job.

use crashloop_kernel::{RestartPolicy, Span};

use super::{Event, Timestamp};

/// A Job that was described or dumped. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobDetail {
    /// Its name, as pasted.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// The line on which it appears.
    pub line: usize,
    /// When it started.
    pub started: Option<Timestamp>,
    /// `backoffLimit`
    pub backoff_limit: Option<u32>,
    /// `activeDeadlineSeconds`
    pub active_deadline: Option<Span>,
    /// `parallelism`
    pub parallelism: Option<u32>,
    /// `completions`
    pub completions: Option<u32>,
    /// Its pods' `restartPolicy`.
    pub restart_policy: Option<RestartPolicy>,
    /// How many of its pods are running.
    pub active: u32,
    /// How many have succeeded.
    pub succeeded: u32,
    /// How many have failed.
    pub failed: u32,
    /// Whether a condition says that the Job has failed.
    pub has_failed: bool,
    /// Its events.
    pub events: Vec<Event>,
}

impl JobDetail {
    /// Takes a line of `kubectl describe job`, and says whether it was the one with the counts.
    pub(super) fn read(&mut self, key: &str, value: &str) -> bool {
        let word = value.split_whitespace().next().unwrap_or_default();
        match key {
            "Parallelism" => self.parallelism = word.parse().ok(),
            "Completions" => self.completions = word.parse().ok(),
            "Backoff Limit" => self.backoff_limit = word.parse().ok(),
            "Active Deadline Seconds" => self.active_deadline = word.parse().ok(),
            // `1 Active (1 Ready) / 0 Succeeded / 3 Failed`, with Running for Active in old versions
            "Pods Statuses" => {
                let mut counts = value.split('/').map(|part| {
                    part.split_whitespace().next().and_then(|count| count.parse().ok())
                });
                let mut next = || counts.next().flatten();
                if let (Some(active), Some(succeeded), Some(failed)) = (next(), next(), next()) {
                    (self.active, self.succeeded, self.failed) = (active, succeeded, failed);
                    return true;
                }
            }
            _ => {}
        }
        false
    }
}
