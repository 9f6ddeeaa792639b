//! A CronJob's answer in words.

use crashloop_kernel::{ConcurrencyPolicy, CronJob, Span};

use super::answer::CronAnswer;
use crate::Spread;
use crate::output::words::{about, counted, number, range, time_range};

/// A Job that starts later than this has waited for another.
const LATE_SECONDS: f64 = 2.0;

pub(super) fn sentences(spec: &CronJob, answer: &CronAnswer) -> Vec<String> {
    let until = Span::from_secs_f64(answer.until_seconds);
    if spec.is_suspended {
        return vec!["The CronJob is suspended, so no run starts.".to_owned()];
    }
    if spec.schedule.longest_interval().is_none() {
        return vec!["The schedule names no day that exists, so no run ever starts.".to_owned()];
    }
    if answer.due.p50 == 0.0 {
        return vec![format!("In {until}, most likely no run is due. A later --until shows some.")];
    }
    let lines = [
        Some(counts(answer, until)),
        replaced(answer),
        held_back(spec, answer, until),
        piled_up(spec, answer, until),
        Some(gap(answer, until)),
    ];
    lines.into_iter().flatten().collect()
}

/// The CronJob's own settings, as a clause.
pub(super) fn assumed(spec: &CronJob) -> String {
    let deadline = spec.starting_deadline.map(|time| format!(", a starting deadline of {time}"));
    format!(
        "a CronJob with the schedule \"{}\", created at a random moment, concurrencyPolicy {}{}",
        spec.schedule.text(),
        spec.concurrency,
        deadline.unwrap_or_default()
    )
}

fn counts(answer: &CronAnswer, until: Span) -> String {
    let due = match answer.due.p50 {
        1.0 => "1 run is due".to_owned(),
        due => format!("{} are due", counted(due as u64, "run")),
    };
    let started = match answer.skipped.p95 {
        0.0 if answer.due.p50 == 1.0 => "it starts".to_owned(),
        0.0 => "all start".to_owned(),
        _ => some(answer.started, "starts", "start"),
    };
    if answer.started.p95 == 0.0 {
        return format!("In {until}, {due} and {started}.");
    }
    format!(
        "In {until}, {due} and {started}. Of those, {} and {}.",
        some(answer.succeeded, "succeeds", "succeed"),
        some(answer.failed, "fails", "fail")
    )
}

fn replaced(answer: &CronAnswer) -> Option<String> {
    let silent = match answer.failed.p95 {
        0.0 => " A replaced Job does not count as failed, so an alert on failed Jobs stays silent.",
        _ => "",
    };
    (answer.replaced.p95 > 0.0).then(|| {
        format!(
            "Under Replace, {} deleted unfinished when the next is due.{silent}",
            some(answer.replaced, "is", "are")
        )
    })
}

fn held_back(spec: &CronJob, answer: &CronAnswer, until: Span) -> Option<String> {
    let is_skipping = answer.skipped.p95 > 0.0;
    let skipped = some(answer.skipped, "is skipped", "are skipped");
    if spec.concurrency != ConcurrencyPolicy::Forbid {
        let deadline = spec.starting_deadline.filter(|_| is_skipping)?;
        return Some(format!("With a starting deadline of {deadline}, {skipped}."));
    }
    if is_skipping && none_ends(answer) {
        let cure = match spec.job.active_deadline {
            Some(_) => "",
            None => " The Job's activeDeadlineSeconds (--active-deadline) would end it.",
        };
        return Some(format!(
            "The first run has not ended after {until}, and under Forbid it stops all later \
             ones: {skipped}.{cure}"
        ));
    }
    let delay = answer.longest_delay_seconds.p50;
    let late = (delay > LATE_SECONDS).then(|| {
        format!("A missed run starts as soon as the last one ends, up to {} late.", about(delay))
    });
    let skipped = is_skipping.then(|| format!("Under Forbid, {skipped} while another is active."));
    [skipped, late].into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

fn piled_up(spec: &CronJob, answer: &CronAnswer, until: Span) -> Option<String> {
    let most = Some(answer.most_active).filter(|most| most.p95 > 1.0)?;
    if !none_ends(answer) {
        return Some(format!(
            "Runs overlap: at the most, {} at once.",
            some(most, "is active", "are active")
        ));
    }
    let cure = match spec.job.active_deadline {
        Some(_) => "",
        None => " The Job's activeDeadlineSeconds (--active-deadline) would end them.",
    };
    Some(format!(
        "No run ends within {until}, so they pile up, until {} at once.{cure}",
        some(most, "is active", "are active")
    ))
}

fn none_ends(answer: &CronAnswer) -> bool {
    answer.succeeded.p95 + answer.failed.p95 + answer.replaced.p95 == 0.0
}

fn gap(answer: &CronAnswer, until: Span) -> String {
    let gap = answer.longest_gap_seconds;
    match time_range(&gap) {
        _ if answer.succeeded.p95 == 0.0 => format!("There is no success in the whole {until}."),
        range if range == about(gap.p50) => {
            format!("The longest time with no success is about {range}.")
        }
        range => {
            format!("The longest time with no success is about {} (90%: {range}).", about(gap.p50))
        }
    }
}

/// `none fails`, `17 start`, `about 40 (90%: 31 to 52) fail`
fn some(count: Spread, singular: &str, plural: &str) -> String {
    let [low, median, high] = [count.p5, count.p50, count.p95].map(|count| count as u64);
    match (low, high) {
        (_, 0) => format!("none {singular}"),
        (1, 1) => format!("1 {singular}"),
        _ if low == high => format!("{} {plural}", number(median)),
        _ if low + 1 == high => format!("{} or {} {plural}", number(low), number(high)),
        _ => {
            format!("about {} (90%: {}) {plural}", number(median), range(number(low), number(high)))
        }
    }
}
