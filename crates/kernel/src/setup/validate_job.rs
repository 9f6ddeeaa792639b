//! What the API server refuses in a Job (pkg/apis/batch/validation).

use super::problem::{MOST_RULE_CODES, MOST_RULES, first_problem};
use super::{
    CronJob, Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy,
    RestartPolicy, Setup, SuccessRule,
};

pub(super) fn cron_job_problem(cron_job: &CronJob, setup: &Setup) -> Option<&'static str> {
    first_problem([(
        cron_job.schedule.text().contains("TZ=") && setup.version.refuses_zone_in_schedule(),
        "from Kubernetes 1.29 a new CronJob cannot have TZ or CRON_TZ in its schedule; use the field timeZone",
    )])
    .or_else(|| job_problem(&cron_job.job, setup))
}

pub(super) fn job_problem(job: &Job, setup: &Setup) -> Option<&'static str> {
    let per_index = job.backoff_limit_per_index.is_some();
    let rules = &job.pod_failure_policy;
    let replaces_early =
        job.pod_replacement_policy == Some(PodReplacementPolicy::TerminatingOrFailed);
    let has_success_policy = !job.success_policy.is_empty();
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
        (has_success_policy && !job.indexed, "a successPolicy needs completionMode Indexed"),
        (job.success_policy.len() > MOST_RULES, "a successPolicy may have at most 20 rules"),
        (
            has_success_policy && !setup.version.has_success_policy(),
            "successPolicy is on by default only from Kubernetes 1.31",
        ),
    ]);
    problem
        .or_else(|| rules.iter().find_map(|rule| pod_failure_rule_problem(rule, per_index, setup)))
        .or_else(|| job.success_policy.iter().find_map(|rule| success_rule_problem(rule, job)))
}

fn success_rule_problem(rule: &SuccessRule, job: &Job) -> Option<&'static str> {
    let ranges = rule.indexes.as_deref().unwrap_or_default();
    let rises = ranges.iter().all(|range| !range.is_empty())
        && ranges.is_sorted_by(|earlier, later| earlier.end() < later.start());
    first_problem([
        (
            rule.indexes.is_none() && rule.count.is_none(),
            "a successPolicy rule needs succeededIndexes or succeededCount",
        ),
        (!rises, "succeededIndexes must rise, with none repeated"),
        (
            ranges.last().is_some_and(|last| Some(*last.end()) >= job.completions),
            "succeededIndexes must be below completions, since indexes count from 0",
        ),
        (
            rule.count > rule.listed().or(job.completions),
            "succeededCount cannot be more than completions, or than the succeededIndexes",
        ),
    ])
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
