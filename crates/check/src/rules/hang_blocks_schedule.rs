use crashloop_kernel::{ConcurrencyPolicy, Span};

use crate::rule::{Checker, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "hang-blocks-schedule",
    severity: Severity::Warning,
    is_on_by_default: false,
    summary: "One run that hangs stops all later ones.",
    reason: "Under concurrencyPolicy Forbid no Job starts while one is active. With no deadline, a \
             run that hangs stays active for good, and no Job fails to show it.",
    help: "Give the Job an activeDeadlineSeconds above its longest sound run.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let cron_job = subject.cron_job().filter(|cron_job| {
        cron_job.concurrency == ConcurrencyPolicy::Forbid
            && cron_job.job.active_deadline.or(subject.setup.active_deadline).is_none()
    });
    let Some(interval) = cron_job.and_then(|it| it.schedule.shortest_interval()) else {
        return Ok(None);
    };
    let deadline = subject.jobs.deadline_for(&subject.setup, &subject.ordeal(), interval)?;
    let caution = match subject.needs.run_time {
        Some(_) => String::new(),
        None => format!(" If a sound run can take over {interval}, give --run-time."),
    };
    Ok(Some(Fault {
        line: subject.manifest.line_of("schedule"),
        message: format!(
            "It has concurrencyPolicy Forbid and no deadline, so after a run that hangs no Job \
             starts again.{caution}"
        ),
        shown_by: Some(subject.with_runs("cron", Span::FOREVER, 1)),
        cure: deadline.map(|deadline| {
            cure(move |setup| {
                setup
                    .workload
                    .job_mut()
                    .into_iter()
                    .for_each(|job| job.active_deadline = Some(deadline));
            })
        }),
    }))
}
