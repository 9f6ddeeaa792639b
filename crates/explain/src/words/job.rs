//! A Job's answer.

use crashloop_analysis::output::words;
use crashloop_kernel::{Job, JobFailure, Span};

use super::commands::Kubectl;
use super::times::{from_now, times};
use crate::answer::JobAnswer;
use crate::findings::jobs::{Fate, JobFinding};
use crate::infer::{Interval, JobEnd, JobOutlook, MOST_FAILURES, Range};
use crate::paste::name::label;

pub(crate) fn answer(finding: &JobFinding, connection: &[String]) -> JobAnswer {
    let JobFinding { job, counts, fate } = finding;
    let outlooks = if let Fate::Trying(outlooks) = fate { &outlooks[..] } else { &[] };
    let usual = outlooks.last().map(|&(_, outlook)| outlook);
    let range = |pick: fn(JobOutlook) -> Option<Interval>| usual.and_then(pick).map(Range::from);
    let kubectl = Kubectl { namespace: job.namespace.as_deref(), context: None, connection };
    let name = job.name.as_deref().unwrap_or("JOB");
    let commands = match fate {
        Fate::Complete | Fate::Suspended => Vec::new(),
        Fate::NotShown { .. } => vec![kubectl.command("describe job", Some(name), "")],
        _ => vec![kubectl.of_job("get pods", name, ""), kubectl.of_job("logs", name, " --prefix")],
    };
    JobAnswer {
        name: job.name.clone(),
        namespace: job.namespace.clone(),
        failed: counts.failed,
        backoff_limit: job.spec.backoff_limit,
        limit_assumed: !job.states_limit,
        wait_seconds: range(|outlook| outlook.wait),
        next_pod_seconds: range(|outlook| outlook.next_pod),
        gives_up_seconds: range(|outlook| Some(outlook.end?.within))
            .filter(|_| outlooks.len() == 1),
        run_seconds: range(|outlook| outlook.run),
        sentences: sentences(finding),
        commands,
    }
}

fn sentences(finding @ JobFinding { job, counts, fate }: &JobFinding) -> Vec<String> {
    let name = label(job.namespace.as_deref(), job.name.as_deref());
    let who = name.map_or("This Job".to_owned(), |name| format!("Job {name}"));
    let failures = words::counted(counts.failed.into(), "failed pod");
    let limit = job.spec.backoff_limit;
    vec![match fate {
        Fate::Trying(outlooks) => {
            return trying(finding, &format!("{who} has {failures}"), outlooks);
        }
        Fate::Failed(reason) => {
            let with = if counts.failed > 0 { format!(", with {failures}") } else { String::new() };
            let why = match reason.as_str() {
                "BackoffLimitExceeded" => {
                    "Its pods failed more often than its backoffLimit allows \
                 (BackoffLimitExceeded). Their logs say why, but a pod that restarted in place \
                 (OnFailure) is gone."
                        .into()
                }
                "DeadlineExceeded" => {
                    "It ran for longer than its activeDeadlineSeconds (DeadlineExceeded), and its \
                 running pods were deleted."
                        .into()
                }
                _ => format!("Its condition gives the reason {reason}."),
            };
            return vec![format!("{who} has given up{with}, and will make no more pods."), why];
        }
        Fate::Complete => format!("{who} has completed, with {failures} on the way."),
        Fate::Suspended => {
            format!("{who} is suspended, with {failures}. It makes no pod until it is resumed.")
        }
        Fate::NotShown { created } => format!(
            "{who} has made {}. The paste does not show whether any has failed.",
            words::counted(*created as u64, "pod")
        ),
        Fate::NoFailure => {
            let deadline = job.spec.active_deadline;
            let deadline =
                deadline.map(|all| format!(" Its deadline ends it {all} after its start."));
            format!(
                "{who} has no failed pod.{} If its pod restarts in place (OnFailure), paste \
                 that pod's description.",
                deadline.unwrap_or_default()
            )
        }
        Fate::UsedUp if !job.states_limit => format!(
            "{who} has {failures}. With the default backoffLimit of {limit} it has given up; \
             the paste does not show its own."
        ),
        Fate::UsedUp => format!("{who} has given up, with {failures}. {}", limits(&job.spec, true)),
        Fate::Overdue => format!(
            "{who} has {failures}, and the next is long overdue, so it has probably given up."
        ),
        Fate::Refused(error) => format!("{who} has {failures}. It cannot be forecast: {error}."),
    }]
}

fn trying(
    finding: &JobFinding,
    opening: &str,
    outlooks: &[(Option<u8>, JobOutlook)],
) -> Vec<String> {
    let JobFinding { job, counts, .. } = finding;
    let Some((_, usual)) = outlooks.last() else { return Vec::new() };
    let mut lines = vec![match usual.wait {
        Some(_) => format!("{opening}, and will try again."),
        None => format!("{opening}, and will make no other."),
    }];
    lines.extend(usual.wait.map(|wait| {
        let after =
            if counts.active > 0 { "if the running one fails" } else { "after the last failure" };
        let why =
            if wait.width() > Span::ZERO { " (a success makes the waits start again)" } else { "" };
        let next = usual.next_pod.map(|next| format!(" That pod comes {}.", from_now(next)));
        format!(
            "The wait for its next pod is {} {after}{why}.{}",
            times(wait),
            next.unwrap_or_default()
        )
    }));
    if outlooks.len() > 1 {
        lines.push(
            "Its podFailurePolicy goes by the exit code, which the paste does not show.".into(),
        );
    }
    lines.extend(outlooks.iter().map(|(code, outlook)| {
        let ending = ending(&job.spec, outlook);
        match code {
            Some(code) => format!("With exit code {code}, it {ending}."),
            None if outlooks.len() > 1 => format!("With any other, it {ending}."),
            None => format!("If its pods keep failing, it {ending}."),
        }
    }));
    lines.push(limits(&job.spec, job.states_limit));
    lines
}

/// What follows "it".
fn ending(job: &Job, outlook: &JobOutlook) -> String {
    let Some(JobEnd { reason, failures, within }) = outlook.end else {
        let is_ignored =
            (job.backoff_limit as usize) < MOST_FAILURES || job.backoff_limit_per_index.is_some();
        return match is_ignored && !job.pod_failure_policy.is_empty() {
            true => "never gives up, since its podFailurePolicy ignores such failures".into(),
            false => {
                format!("goes on for more than {} failures", words::number(MOST_FAILURES as u64))
            }
        };
    };
    let runs = if outlook.run.is_some() { "" } else { ", plus the time that those pods run" };
    match reason {
        JobFailure::DeadlineExceeded => {
            let deadline = job.active_deadline.unwrap_or_default();
            match within.high {
                Span::ZERO => format!("has reached its deadline of {deadline}"),
                _ => format!("gives up at its deadline of {deadline}, {}", from_now(within)),
            }
        }
        JobFailure::PodFailurePolicy => {
            "gives up at the next failure, as its podFailurePolicy says".into()
        }
        _ => {
            let pods = if failures == 1 {
                "1 more pod".into()
            } else {
                format!("{} more pods", words::number(failures.into()))
            };
            format!("gives up after {pods}, {}{runs}", from_now(within))
        }
    }
}

fn limits(job: &Job, is_stated: bool) -> String {
    let limit = job.backoff_limit;
    match job.backoff_limit_per_index {
        Some(each) => format!("Its backoffLimitPerIndex is {each}."),
        None if job.indexed && limit == Job::NO_LIMIT => {
            "It probably has a backoffLimitPerIndex, which only its YAML shows.".into()
        }
        None if is_stated => format!("Its backoffLimit is {limit}."),
        None => format!(
            "The paste does not show its backoffLimit, so the default limit of {limit} is assumed."
        ),
    }
}
