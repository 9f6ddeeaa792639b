//! A Job's spec.

use std::ops::RangeInclusive;

use crate::Span;

/// What decides a Job's fate. The default is that of Kubernetes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Job {
    /// `backoffLimit`
    pub backoff_limit: u32,
    /// `activeDeadlineSeconds`
    pub active_deadline: Option<Span>,
    /// `parallelism`
    pub parallelism: u32,
    /// Whether `parallelism` is written, which keeps the API server from filling in `completions`.
    pub states_parallelism: bool,
    /// `completions`, as it is written. See also [`Job::stored_completions`].
    pub completions: Option<u32>,
    /// Whether `completionMode` is Indexed.
    pub indexed: bool,
    /// `backoffLimitPerIndex`. With it, the API server's default `backoffLimit` is [`Job::NO_LIMIT`].
    pub backoff_limit_per_index: Option<u32>,
    /// `maxFailedIndexes`
    pub max_failed_indexes: Option<u32>,
    /// The rules of `podFailurePolicy`. The first that matches a failed pod decides.
    pub pod_failure_policy: Vec<PodFailureRule>,
    /// The rules of `successPolicy`. Any one of them completes the Job.
    pub success_policy: Vec<SuccessRule>,
    /// `podReplacementPolicy`. Unset, it is Failed with a `podFailurePolicy`.
    pub pod_replacement_policy: Option<PodReplacementPolicy>,
    /// `ttlSecondsAfterFinished`
    pub ttl_after_finished: Option<Span>,
}

impl Job {
    /// A Job may run no more pods at once than this.
    pub const MOST_PODS: u32 = 1000;
    /// The largest `backoffLimit`.
    pub const NO_LIMIT: u32 = i32::MAX as u32;

    /// How many pods it starts with.
    pub fn width(&self) -> u32 {
        self.parallelism.min(self.completions.unwrap_or(u32::MAX))
    }

    /// `completions` as the API server stores it: 1 if neither it nor `parallelism` is written.
    pub fn stored_completions(&self) -> Option<u32> {
        self.completions.or((self.parallelism == 1 && !self.states_parallelism).then_some(1))
    }

    /// The fewest pods that must succeed for it to complete.
    pub fn successes_needed(&self) -> u32 {
        let by_rules = self.success_policy.iter().map(SuccessRule::needed);
        by_rules.fold(self.completions.unwrap_or(1), u32::min).max(1)
    }

    /// Whether a pod that is being deleted counts, and is replaced, only once it has stopped.
    pub(crate) fn only_replaces_failed_pods(&self) -> bool {
        self.pod_replacement_policy == Some(PodReplacementPolicy::Failed)
            || !self.pod_failure_policy.is_empty()
    }

    /// Under OnFailure, the restart count at which it fails. A limit of 0 acts like 1.
    pub fn restart_limit(&self) -> u32 {
        self.backoff_limit.max(1)
    }
}

impl Default for Job {
    fn default() -> Self {
        Self {
            backoff_limit: 6,
            active_deadline: None,
            parallelism: 1,
            states_parallelism: false,
            completions: None,
            indexed: false,
            backoff_limit_per_index: None,
            max_failed_indexes: None,
            pod_failure_policy: Vec::new(),
            success_policy: Vec::new(),
            pod_replacement_policy: None,
            ttl_after_finished: None,
        }
    }
}

/// One rule of a `successPolicy`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SuccessRule {
    /// `succeededIndexes`: the indexes that count. Unset, all do.
    pub indexes: Option<Vec<RangeInclusive<u32>>>,
    /// `succeededCount`: how many of them must succeed. Unset, all must.
    pub count: Option<u32>,
}

impl SuccessRule {
    /// A rule that is met once `count` of these `indexes` have succeeded.
    pub fn new(indexes: Option<Vec<RangeInclusive<u32>>>, count: Option<u32>) -> Self {
        Self { indexes, count }
    }

    /// How many of its indexes must succeed.
    pub(crate) fn needed(&self) -> u32 {
        self.count.or(self.listed()).unwrap_or(0)
    }

    /// How many indexes it lists, if it lists them.
    pub(crate) fn listed(&self) -> Option<u32> {
        let lengths = self.indexes.as_ref()?.iter().map(|range| range.size_hint().0 as u32);
        Some(lengths.fold(0, u32::saturating_add))
    }
}

/// When a Job replaces a pod that is being deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PodReplacementPolicy {
    /// As soon as it is terminating.
    TerminatingOrFailed,
    /// Only once it has stopped.
    Failed,
}

/// One rule of a `podFailurePolicy`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PodFailureRule {
    /// `action`
    pub action: PodFailureAction,
    /// The failures that it is for.
    pub on: PodFailure,
}

impl PodFailureRule {
    /// A rule that takes `action` on these failures.
    pub fn new(action: PodFailureAction, on: PodFailure) -> Self {
        Self { action, on }
    }
}

/// What a Job does about a failed pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PodFailureAction {
    /// The Job fails at once.
    FailJob,
    /// The pod's index fails at once.
    FailIndex,
    /// The failure does not count towards a limit.
    Ignore,
    /// The failure counts, as it does without a rule.
    Count,
}

/// The failures that a [`PodFailureRule`] is for. Exit code 0 never matches.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum PodFailure {
    /// `onExitCodes` with the operator In, for the named container or for any.
    ExitCodeIn { container: Option<String>, codes: Vec<i32> },
    /// `onExitCodes` with the operator NotIn, for the named container or for any.
    ExitCodeNotIn { container: Option<String>, codes: Vec<i32> },
    /// `onPodConditions`: any one of these types has the status True, or False.
    Conditions(Vec<(String, bool)>),
}
