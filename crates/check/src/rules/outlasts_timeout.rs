use crashloop_analysis::output::words::about;
use crashloop_kernel::{Span, Workload};

use crate::limits::rollout::longest_update;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "outlasts-timeout",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A sound rollout, or a hook Job, can take longer than the deploy tool waits.",
    reason: "The tool then reports a failure, and may undo a release that would have worked.",
    help: "Raise the tool's timeout, or let the rollout replace more pods at a time.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    match subject.needs.timeout {
        None => Ok(None),
        Some(timeout) if subject.retries.is_some() => of_job(subject, timeout),
        Some(_) if subject.setup.workload.replicas() > Workload::MOST_REPLICAS => Ok(None),
        Some(timeout) => of_rollout(subject, timeout),
    }
}

fn of_job(subject: &Subject<'_>, timeout: Span) -> Found {
    let ordeal = subject.ordeal();
    let Some(needed) = subject.jobs.overrun(&subject.setup, &ordeal, timeout)? else {
        return Ok(None);
    };
    let outage = subject.needs.outage.map(|outage| format!(" after an outage of {outage}"));
    Ok(Some(Fault {
        line: None,
        message: format!(
            "With a run of {}{}, it can take {needed}, and the deploy tool waits for {timeout}. \
             Give the tool a timeout of {needed} or more.",
            ordeal.run,
            outage.unwrap_or_default()
        ),
        shown_by: Some(subject.in_ordeal("when succeeded", &ordeal)),
        cure: None,
    }))
}

fn of_rollout(subject: &Subject<'_>, timeout: Span) -> Found {
    let sound = subject.sound();
    let Some(takes) = longest_update(&sound)?.filter(|&takes| takes > timeout) else {
        return Ok(None);
    };
    let length = match takes {
        Span::FOREVER => "never ends".to_owned(),
        _ => format!("can take {} with sound pods", about(takes.as_secs_f64())),
    };
    Ok(Some(Fault {
        line: subject.manifest.line_of("replicas"),
        message: format!("Its rollout {length}, and the deploy tool waits for {timeout}."),
        shown_by: Some(subject.rolling_out(timeout)),
        cure: None,
    }))
}
