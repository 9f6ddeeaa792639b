use crashloop_kernel::{ConcurrencyPolicy, Schedule, Span, Workload};
use crashloop_kube::manifest;

use crate::limits::job::Ordeal;
use crate::rule::{Checker, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "runs-overlap",
    severity: Severity::Warning,
    is_on_by_default: true,
    summary: "A sound run lasts until the next one is due.",
    reason: "Under concurrencyPolicy Allow the runs then work side by side, and under Forbid some \
             start late or are skipped.",
    help: "Run the Job less often, or make it faster.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Some((cron_job, run)) = subject.cron_job().zip(subject.needs.run_time) else {
        return Ok(None);
    };
    let outcome = match cron_job.concurrency {
        ConcurrencyPolicy::Allow => "Runs then work side by side.",
        ConcurrencyPolicy::Forbid => "Runs then start late, and some are skipped.",
        _ => return Ok(None),
    };
    // No run is sound then, which `job-never-finishes` reports.
    if subject.setup.active_deadline.is_some_and(|deadline| deadline <= run) {
        return Ok(None);
    }
    let is_ended_first = |gap| cron_job.job.active_deadline.is_some_and(|deadline| deadline < gap);
    let interval = cron_job.schedule.shortest_interval().filter(|&gap| !is_ended_first(gap));
    let Some(interval) = interval else { return Ok(None) };
    let sound = Ordeal { outage: Span::ZERO, ..subject.ordeal() };
    let Some(lasts) = subject.jobs.overrun(&subject.setup, &sound, interval)? else {
        return Ok(None);
    };
    Ok(Some(Fault {
        line: subject.manifest.line_of("schedule"),
        message: format!(
            "With runs of {run}, a Job can still be active when the next is due after {interval}. \
             {outcome}"
        ),
        shown_by: Some(subject.with_runs(
            "cron",
            run.max(interval.min(run + (lasts - interval))),
            0,
        )),
        cure: sparser(&cron_job.schedule, lasts).map(|schedule| {
            cure(move |setup| {
                if let Workload::CronJob(cron_job) = &mut setup.workload {
                    cron_job.schedule = schedule.clone();
                }
            })
        }),
    }))
}

/// The most frequent plain schedule whose runs are at least `gap` apart. It keeps the hours and the
/// days of `own` for as long as it can.
fn sparser(own: &Schedule, gap: Span) -> Option<Schedule> {
    let words: Vec<_> = own.text().split_whitespace().collect();
    let [minute, hour, day, month, weekday] = words.try_into().unwrap_or(["0", "*", "*", "*", "*"]);
    let [at_minute, at_hour] = [minute, hour].map(|field| field.parse::<u8>().unwrap_or(0));
    let days = format!("{day} {month} {weekday}");
    let minutes = [2, 3, 4, 5, 6, 10, 12, 15, 20, 30].map(|step| format!("*/{step} {hour} {days}"));
    let hours = [2, 3, 4, 6, 8, 12].map(|step| format!("{at_minute} */{step} {days}"));
    let dates =
        [days.as_str(), "* * 0", "1 * *"].map(|days| format!("{at_minute} {at_hour} {days}"));
    let hourly = format!("{at_minute} {hour} {days}");
    let texts = minutes.into_iter().chain([hourly]).chain(hours).chain(dates);
    let mut schedules = texts.flat_map(|text| manifest::schedule(&text));
    schedules.find(|schedule| schedule.shortest_interval() >= Some(gap))
}
