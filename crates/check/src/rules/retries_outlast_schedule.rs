use crashloop_kernel::ConcurrencyPolicy;

use crate::cures::{forbid_overlap, take_limits};
use crate::limits::job::Ordeal;
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "retries-outlast-schedule",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "A failing Job is still retrying when the next one is due.",
    reason: "Failing Jobs then pile up, hold the next ones back, or are deleted before they can \
             show as Failed.",
    help: "Lower backoffLimit, or use concurrencyPolicy Forbid.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Some((cron_job, retries)) = subject.cron_job().zip(subject.retries) else {
        return Ok(None);
    };
    let Some(interval) = cron_job.schedule.shortest_interval() else { return Ok(None) };
    let retries_for = match retries.gives_up {
        Some((at, _)) if at > interval => format!("at least {at}"),
        Some(_) => return Ok(None),
        None => "1,000 attempts or more".to_owned(),
    };
    let ordeal = Ordeal { cut_off: None, ..subject.ordeal() };
    let cure = match subject.jobs.lower_limit(&subject.setup, &ordeal, interval)? {
        Some(lowered) => take_limits(lowered),
        // No limit is both low enough and high enough, and the CronJob is ready for that.
        None if cron_job.concurrency == ConcurrencyPolicy::Forbid => return Ok(None),
        None => forbid_overlap(),
    };
    let outcome = match cron_job.concurrency {
        ConcurrencyPolicy::Forbid => "Until it ends, no new Job starts.",
        ConcurrencyPolicy::Replace => "The next one deletes it, so it never shows as Failed.",
        _ => "Failing Jobs then run side by side.",
    };
    Ok(Some(Fault {
        line: subject.manifest.line_of("schedule"),
        message: format!(
            "A failing Job retries for {retries_for}, and the next is due after {interval}. {outcome}"
        ),
        shown_by: Some(subject.with_runs("cron", ordeal.fail_time, 1)),
        cure: Some(cure),
    }))
}
