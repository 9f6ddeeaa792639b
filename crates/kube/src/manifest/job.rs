//! A Job's spec (pkg/apis/batch: defaults and validation).

use std::ops::RangeInclusive;

use crashloop_kernel::{
    Job, PodFailure, PodFailureAction, PodFailureRule, PodReplacementPolicy, SuccessRule,
};

use super::warnings::Warnings;
use super::{container, layout, missing, within};
use crate::ReadError;
use crate::yaml::Node;

pub(super) fn read(spec: &Node, warnings: &mut Warnings) -> Result<Job, ReadError> {
    spec.flag("suspend")?;
    warnings.unmodelled(spec, &[("suspend", "times count from when the Job is resumed")]);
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
    job.states_parallelism = parallelism.is_some();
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
    if let Some(policy) = spec.mapping("successPolicy")? {
        job.success_policy =
            success_policy(policy, warnings).map_err(|error| within("successPolicy", error))?;
    }
    Ok(job)
}

fn success_policy(policy: &Node, warnings: &mut Warnings) -> Result<Vec<SuccessRule>, ReadError> {
    layout::SUCCESS_POLICY.check(policy, warnings)?;
    let mut rules = Vec::new();
    for rule in policy.mappings("rules")? {
        layout::SUCCESS_RULE.check(rule, warnings)?;
        rules.push(SuccessRule::new(succeeded_indexes(rule)?, rule.count("succeededCount")?));
    }
    if rules.is_empty() { Err(missing(policy, "rules")) } else { Ok(rules) }
}

fn succeeded_indexes(rule: &Node) -> Result<Option<Vec<RangeInclusive<u32>>>, ReadError> {
    const KEY: &str = "succeededIndexes";
    let (Some(entry), Some(text)) = (rule.entry(KEY), rule.word(KEY)?) else { return Ok(None) };
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    let ranges: Option<_> = text.split(',').map(range).collect();
    ranges.map(Some).ok_or_else(|| entry.mismatch("a list of indexes", "write it like \"0,2-3\""))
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
