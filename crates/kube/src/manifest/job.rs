//! A Job's spec (pkg/apis/batch: defaults and validation).

use crashloop_kernel::{Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy};

use super::warnings::Warnings;
use super::{container, layout, missing, within};
use crate::ReadError;
use crate::yaml::Node;

const UNMODELLED: [(&str, &str); 2] = [
    ("suspend", "times count from when the Job is resumed"),
    ("successPolicy", "the Job needs all its completions"),
];

pub(super) fn read(spec: &Node, warnings: &mut Warnings) -> Result<Job, ReadError> {
    spec.flag("suspend")?;
    warnings.unmodelled(spec, &UNMODELLED);
    if spec.word("managedBy")?.is_some_and(|by| by != "kubernetes.io/job-controller") {
        warnings.unmodelled(spec, &[("managedBy", "the built-in controller's rules apply")]);
    }

    let mut job = Job::default();
    job.indexed = spec.choice("completionMode", &["NonIndexed", "Indexed"])? == Some("Indexed");
    job.backoff_limit_per_index = spec.count("backoffLimitPerIndex")?;
    job.max_failed_indexes = spec.count("maxFailedIndexes")?;
    let implied = job.backoff_limit_per_index.map(|_| Job::NO_LIMIT);
    job.backoff_limit = spec.count("backoffLimit")?.or(implied).unwrap_or(job.backoff_limit);
    job.active_deadline = spec.seconds("activeDeadlineSeconds")?;
    job.ttl_after_finished = spec.seconds("ttlSecondsAfterFinished")?;
    let parallelism = spec.count("parallelism")?;
    job.parallelism = parallelism.unwrap_or(job.parallelism);
    // An Indexed Job needs completions, which the API server gives only if both are left out.
    let implied = (job.indexed && parallelism.is_none()).then_some(1);
    job.completions = spec.count("completions")?.or(implied);
    job.pod_replacement_policy =
        match spec.choice("podReplacementPolicy", &["TerminatingOrFailed", "Failed"])? {
            Some("Failed") => Some(PodReplacementPolicy::Failed),
            Some(_) => Some(PodReplacementPolicy::TerminatingOrFailed),
            None => None,
        };
    if let Some(policy) = spec.mapping("podFailurePolicy")? {
        job.pod_failure_policy =
            failure_policy(policy, warnings).map_err(|error| within("podFailurePolicy", error))?;
    }
    Ok(job)
}

fn failure_policy(
    policy: &Node,
    warnings: &mut Warnings,
) -> Result<Vec<PodFailureRule>, ReadError> {
    layout::FAILURE_POLICY.check(policy, warnings)?;
    let mut rules = Vec::new();
    for rule in policy.mappings("rules")? {
        layout::FAILURE_RULE.check(rule, warnings)?;
        let action = match rule.choice("action", &["FailJob", "FailIndex", "Ignore", "Count"])? {
            Some("FailJob") => PodFailureAction::FailJob,
            Some("FailIndex") => PodFailureAction::FailIndex,
            Some("Ignore") => PodFailureAction::Ignore,
            Some(_) => PodFailureAction::Count,
            None => return Err(missing(rule, "action")),
        };
        rules.extend(failures(rule, warnings)?.map(|on| PodFailureRule::new(action, on)));
    }
    Ok(rules)
}

/// The failures that a rule is for, unless it can match none.
fn failures(rule: &Node, warnings: &mut Warnings) -> Result<Option<PodFailure>, ReadError> {
    match (rule.mapping("onExitCodes")?, rule.mappings("onPodConditions")?) {
        (Some(on), []) => {
            let container = on.word("containerName")?.map(str::to_owned);
            Ok(Some(match container::exit_codes(on, warnings)? {
                (true, codes) => PodFailure::ExitCodeIn { container, codes },
                (false, codes) => PodFailure::ExitCodeNotIn { container, codes },
            }))
        }
        (None, patterns @ [_, ..]) => {
            let mut conditions = Vec::new();
            for pattern in patterns {
                let kind = pattern.word("type")?.ok_or_else(|| missing(pattern, "type"))?;
                // The kubelet gives no condition the status Unknown.
                match pattern.choice("status", &["True", "False", "Unknown"])? {
                    Some("Unknown") => {}
                    status => conditions.push((kind.to_owned(), status != Some("False"))),
                }
            }
            Ok((!conditions.is_empty()).then_some(PodFailure::Conditions(conditions)))
        }
        _ => Err(rule.invalid("a rule needs either onExitCodes or onPodConditions, and not both")),
    }
}
