//! What a paste says about a Job.

use crashloop_kernel::Job;

use super::{Event, Timestamp};

/// A Job that was described or dumped, or of which there are events. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct JobDetail {
    /// Its name, as pasted.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// When it started.
    pub started: Option<Timestamp>,
    /// Its spec, with the defaults for what the paste does not show.
    pub spec: Job,
    /// Whether the paste shows its `backoffLimit`.
    pub states_limit: bool,
    /// `suspend`
    pub is_suspended: bool,
    /// How many of its pods are in each state.
    pub counts: Option<PodCounts>,
    /// The reason in its Failed condition.
    pub failure: Option<String>,
    /// Its events.
    pub events: Vec<Event>,
}

/// A Job's pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PodCounts {
    /// How many are running.
    pub active: u32,
    /// How many have succeeded.
    pub succeeded: u32,
    /// How many have failed.
    pub failed: u32,
}

impl JobDetail {
    /// Takes a line of `kubectl describe job`, and says whether it was the one with the counts.
    pub(super) fn read(&mut self, key: &str, value: &str) -> bool {
        let word = value.split_whitespace().next().unwrap_or_default();
        let spec = &mut self.spec;
        let count = word.parse().ok();
        match key {
            "Parallelism" => spec.parallelism = count.unwrap_or(spec.parallelism),
            "Completions" => spec.completions = count,
            "Completion Mode" => spec.indexed = word == "Indexed",
            "Suspend" => self.is_suspended = word == "true",
            "Backoff Limit" => {
                spec.backoff_limit = count.unwrap_or(spec.backoff_limit);
                self.states_limit = count.is_some();
            }
            "Active Deadline Seconds" => spec.active_deadline = word.parse().ok(),
            "Pods Statuses" => self.counts = PodCounts::read(value),
            _ => {}
        }
        key == "Pods Statuses" && self.counts.is_some()
    }
}

impl PodCounts {
    /// Reads `1 Active (1 Ready) / 0 Succeeded / 3 Failed`, which old versions begin with Running.
    fn read(text: &str) -> Option<Self> {
        let mut counts = text.split('/').map(|part| part.split_whitespace().next()?.parse().ok());
        Some(Self { active: counts.next()??, succeeded: counts.next()??, failed: counts.next()?? })
    }
}
