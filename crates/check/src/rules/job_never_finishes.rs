use crashloop_analysis::output::words::counted;
use crashloop_kernel::{Job, Span};

use crate::cures::{forbid_overlap, take_limits};
use crate::limits::job::{Ordeal, always_completes};
use crate::limits::trials::{MOST, lowest};
use crate::rule::{Checker, Definition, Fault, Found, Severity};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "job-never-finishes",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A deadline, or the next scheduled run, ends the Job before it can finish.",
    reason: "A deadline counts all the Job's pods and their starts. Under concurrencyPolicy \
             Replace, the next run deletes the Job, which then neither succeeds nor fails.",
    help: "Raise activeDeadlineSeconds, or use concurrencyPolicy Forbid.",
    check: Checker::Workload(check),
};

fn check(subject: &Subject<'_>) -> Found {
    let Subject { setup, needs, jobs, manifest, .. } = subject;
    let may_fail = subject.retries.is_some_and(|retries| retries.survives.is_none());
    let job = setup.workload.job().filter(|_| may_fail && needs.run_time.is_some());
    let Some(job) = job else { return Ok(None) };
    let sound = Ordeal { outage: Span::ZERO, ..subject.ordeal() };
    let unreplaced = Ordeal { cut_off: None, ..sound };
    let deadline = job.active_deadline.into_iter().chain(setup.active_deadline).min();
    let is_in_time = jobs.retries(setup, &unreplaced)?.survives.is_some();
    let replaced_at = sound.cut_off.filter(|&at| is_in_time || Some(at) < deadline);

    // A run that only just fails to fit is hardly ever cut short, so a longer one shows it.
    let longer =
        |seconds: u32| Ordeal { run: sound.run + Span::from_secs(seconds.into()), ..sound };
    let extra = lowest(0, MOST, |seconds| Ok(!always_completes(setup, &longer(seconds))?))?;
    let shown = longer(extra.unwrap_or_default());
    let ends = if extra == Some(0) { "ends" } else { "can end" };
    // A Job that is replaced first never shows as failed.
    let question = if sound.cut_off.is_some() { "cron" } else { "when failed" };
    let shown_by = Some(subject.in_ordeal(question, &shown));
    let work = work(job, sound.run);
    Ok(Some(match replaced_at {
        Some(interval) => Fault {
            line: manifest.line_of("schedule"),
            message: format!(
                "{work}, and under concurrencyPolicy Replace the next run {ends} it after {interval}."
            ),
            shown_by,
            cure: Some(forbid_overlap()),
        },
        None => Fault {
            line: manifest.line_of("activeDeadlineSeconds"),
            message: format!(
                "{work}, and activeDeadlineSeconds {ends} it after {}, even with no outage.",
                deadline.unwrap_or_default()
            ),
            shown_by,
            cure: jobs.raise_limits(setup, &unreplaced)?.map(take_limits),
        },
    }))
}

fn work(job: &Job, run: Span) -> String {
    match job.successes_needed() {
        runs if runs > job.width() => {
            format!("It needs {} of {run}, {} at a time", counted(runs.into(), "run"), job.width())
        }
        _ => format!("A run takes {run}"),
    }
}
