use crashloop_kernel::{JobFailure, RestartPolicy, Span};

use crate::cures::{forbid_overlap, take_limits};
use crate::limits::job::{Ordeal, Retries, always_completes};
use crate::limits::trials::{MOST, lowest};
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "job-gives-up",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "The Job can fail before the outage ends and one run finishes.",
    reason: "Runs that fail at once use up a Job's retries in a few minutes. A Job that has failed \
             does not try again when its database or its API is back.",
    help: "Raise backoffLimit and activeDeadlineSeconds, or wait in an init container.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Subject { setup, needs, jobs, manifest, .. } = subject;
    let is_at_risk = |retries: &Retries| needs.outage.is_some_and(|it| retries.may_fail_in(it));
    let Some(retries) = subject.retries.filter(is_at_risk) else { return Ok(None) };
    let ordeal = subject.ordeal();
    let unreplaced = Ordeal { cut_off: None, ..ordeal };
    let by_itself = jobs.retries(setup, &unreplaced)?;
    let fails_at = retries.gives_up.map_or(Span::FOREVER, |(at, _)| at);
    let replaced_at =
        ordeal.cut_off.filter(|&at| !by_itself.may_fail_in(ordeal.outage) || at < fails_at);

    // An outage that is only just too long is hardly ever fatal, so a longer one shows it.
    let longer =
        |seconds: u32| Ordeal { outage: ordeal.outage + Span::from_secs(seconds.into()), ..ordeal };
    let extra = lowest(0, MOST, |seconds| Ok(!always_completes(setup, &longer(seconds))?))?;
    let shown = longer(extra.unwrap_or_default());

    let with_run = needs.run_time.map(|run| format!(" and then run for {run}")).unwrap_or_default();
    let survives = match retries.survives {
        Some(survives) => format!("it is sure to survive only {survives}"),
        None => "it can fail even with none".to_owned(),
    };
    let outage = ordeal.outage;
    let mut message = format!("It must outlast an outage of {outage}{with_run}, but {survives}. ");
    if let Some(interval) = replaced_at {
        return Ok(Some(Fault {
            line: manifest.line_of("schedule"),
            message: format!(
                "{message}Under concurrencyPolicy Replace, the next run deletes it after {interval}."
            ),
            shown_by: Some(subject.in_ordeal("cron", &shown)),
            cure: Some(forbid_overlap()),
        }));
    }
    let (field, ending) = ending(subject, &ordeal, &by_itself);
    message += &ending;
    let raised = jobs.raise_limits(setup, &unreplaced)?;
    if raised.is_none() {
        message += match field {
            "podFailurePolicy" => {
                " Change the rule that matches exit code 1, or wait in an init container."
            }
            _ => " No limit was found that cures it; wait in an init container.",
        };
    } else if needs.fail_time.is_none() && field == "backoffLimit" {
        message += " If a run takes time to fail, give --fail-time.";
    }
    Ok(Some(Fault {
        line: manifest.line_of(field).or(manifest.line_of("backoffLimitPerIndex")),
        message,
        shown_by: Some(subject.in_ordeal("when failed", &shown)),
        cure: raised.map(take_limits),
    }))
}

/// The field that ends the Job, and how it does.
fn ending(subject: &Subject<'_>, ordeal: &Ordeal, retries: &Retries) -> (&'static str, String) {
    const DEADLINE: &str = "activeDeadlineSeconds";
    let setup = &subject.setup;
    let of_job = setup.workload.job().and_then(|job| job.active_deadline);
    let deadline = of_job.into_iter().chain(setup.active_deadline).min().unwrap_or_default();
    let by_deadline =
        format!("A run must start early enough to end by the deadline of {deadline}.");
    let Some((at, reason)) = retries.gives_up.filter(|_| retries.survives.is_some()) else {
        return (DEADLINE, by_deadline);
    };
    let gives_up =
        format!("it gives up with {} after about {}.", reason.name(), at.max(Span::SECOND));
    let is_in_place = setup.restart_policy == RestartPolicy::OnFailure;
    match reason {
        _ if ordeal.waiter.is_some() => (DEADLINE, format!("It waits. {by_deadline}")),
        JobFailure::DeadlineExceeded => (DEADLINE, by_deadline),
        JobFailure::PodFailurePolicy => {
            ("podFailurePolicy", format!("When a run fails, {gives_up}"))
        }
        _ if is_in_place && setup.active_deadline.is_none() => (
            "backoffLimit",
            format!(
                "That is when its last useful run can start. The next restart reaches \
                 backoffLimit and is stopped as it starts, so {gives_up}"
            ),
        ),
        _ => ("backoffLimit", format!("While its runs fail, {gives_up}")),
    }
}
