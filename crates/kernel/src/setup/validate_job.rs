//! What the API server refuses in a Job (pkg/apis/batch/validation).

use super::problem::{MOST_RULE_CODES, MOST_RULES, first_problem};
use super::{
    Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy, RestartPolicy, Setup,
};

pub(super) fn job_problem(job: &Job, setup: &Setup) -> Option<&'static str> {
    let (per_index, rules) = (job.backoff_limit_per_index.is_some(), &job.pod_failure_policy);
    let replaces_early =
        job.pod_replacement_policy == Some(PodReplacementPolicy::TerminatingOrFailed);
    let problem = first_problem([
        (job.width() == 0, "a Job with parallelism or completions 0 runs no pod"),
        (job.width() > Job::MOST_PODS, "the model takes a parallelism of at most 1000"),
        (job.indexed && job.completions.is_none(), "an Indexed Job needs completions"),
        (per_index && !job.indexed, "backoffLimitPerIndex needs completionMode Indexed"),
        (
            job.max_failed_indexes.is_some() && !per_index,
            "maxFailedIndexes needs backoffLimitPerIndex",
        ),
        (
            job.max_failed_indexes > job.completions,
            "maxFailedIndexes cannot be more than completions",
        ),
        (rules.len() > MOST_RULES, "a podFailurePolicy may have at most 20 rules"),
        (
            !rules.is_empty() && setup.restart_policy != RestartPolicy::Never,
            "a podFailurePolicy needs restartPolicy Never",
        ),
        (
            !rules.is_empty() && replaces_early,
            "a podFailurePolicy needs podReplacementPolicy Failed",
        ),
        (
            !rules.is_empty() && !setup.version.has_pod_failure_policy(),
            "podFailurePolicy is on by default only from Kubernetes 1.26",
        ),
        (
            (per_index
                || job.pod_replacement_policy == Some(PodReplacementPolicy::Failed)
                    && rules.is_empty())
                && !setup.version.has_job_index_and_replacement_policies(),
            "backoffLimitPerIndex and podReplacementPolicy are on by default only from Kubernetes 1.29",
        ),
    ]);
    problem
        .or_else(|| rules.iter().find_map(|rule| pod_failure_rule_problem(rule, per_index, setup)))
}

fn pod_failure_rule_problem(
    rule: &PodFailureRule,
    per_index: bool,
    setup: &Setup,
) -> Option<&'static str> {
    if rule.action == PodFailureAction::FailIndex && !per_index {
        return Some("the action FailIndex needs backoffLimitPerIndex");
    }
    let (PodFailure::ExitCodeIn { container, codes }
    | PodFailure::ExitCodeNotIn { container, codes }) = &rule.on
    else {
        return None;
    };
    let is_unknown = |name: &String| setup.containers.iter().all(|other| other.name != *name);
    first_problem([
        (
            container.as_ref().is_some_and(is_unknown),
            "the containerName of a podFailurePolicy rule is not a container of the pod",
        ),
        (codes.is_empty() || codes.len() > MOST_RULE_CODES, "onExitCodes needs 1 to 255 values"),
        (
            !codes.is_sorted_by(|a, b| a < b),
            "the values of onExitCodes must rise, with none repeated",
        ),
        (
            matches!(rule.on, PodFailure::ExitCodeIn { .. }) && codes.contains(&0),
            "onExitCodes cannot list 0 with the operator In",
        ),
    ])
}
