//! Many pods in a line each.

use crashloop_analysis::output::{Cell, Table, words};

use super::times::{clock_times, hourly, times};
use crate::answer::{PodAnswer, ReadingAnswer};
use crate::infer::{Kind, Verdict, is_sure};
use crate::meanings::CauseKind;
use crate::paste::name::label;

/// What a table or a chart calls a pod.
pub(crate) fn name(pod: &PodAnswer) -> String {
    let container = || Some(format!("container {}", pod.containers.first()?.name));
    let line = || pod.line.map_or_else(|| "this pod".to_owned(), |line| format!("(line {line})"));
    label(pod.namespace.as_deref(), pod.name.as_deref()).or_else(container).unwrap_or_else(line)
}

pub(crate) fn table(pods: &[&PodAnswer], target: Option<u32>) -> Table {
    let of_reading = |cell: fn(&ReadingAnswer) -> Option<String>| {
        move |pod: &&PodAnswer| pod.shown_outlook().and_then(cell).map(Cell::Text)
    };
    let text = |text: Option<String>| text.map(Cell::Text);
    Table::of(pods)
        .column("", "POD", |pod| Cell::Text(name(pod)))
        .column("", "CAUSE", |pod| Cell::Text(cause(pod)))
        .column("", "NEXT RESTART IN", of_reading(|first| first.next_restart_seconds.map(times)))
        .column("", "AT", |pod| {
            text(
                pod.shown_outlook()
                    .and(pod.next_restart_at)
                    .map(|at| clock_times(at, pod.now.map(|now| now.low))),
            )
        })
        .column("", &format!("REACHES {} IN", target.unwrap_or_default()), |pod| match target {
            Some(_) if pod.restarts >= target => Some(Cell::text("already")),
            _ => text(pod.to_seconds.map(times)),
        })
        .column("", "STATUS", |pod| text(pod.status.as_ref().map(ToString::to_string)))
        .column("", "RESTARTS", |pod| pod.restarts.map(Cell::count))
        .column(
            "",
            "EACH RUN",
            of_reading(|first| first.run_seconds.filter(|_| first.shows_run).map(times)),
        )
        .column("", "WAIT", of_reading(wait))
        .column(
            "",
            "PER HOUR",
            of_reading(|first| first.restarts_per_hour.filter(|_| first.shows_run).map(hourly)),
        )
        .done()
}

fn wait(reading: &ReadingAnswer) -> Option<String> {
    let wait =
        if reading.wait_seconds > 0.0 { words::about(reading.wait_seconds) } else { "none".into() };
    (reading.shows_wait && !reading.is_slow)
        .then(|| if is_sure(reading.wait_share) { wait } else { wait + "?" })
}

/// The verdict and the cause, in a few words.
pub(crate) fn cause(pod: &PodAnswer) -> String {
    let telling = pod
        .causes
        .iter()
        .filter(|cause| cause.kind != CauseKind::Readiness || pod.verdict == Verdict::Quiet);
    let told = telling.take(1).find_map(|cause| cause.label).map(str::to_owned);
    let is_slow = pod.readings.first().is_some_and(|first| first.is_slow);
    let is_pulling = pod.outlook().is_some_and(|first| first.kind == Kind::Pull);
    match (pod.verdict, told.or_else(|| inferred(pod))) {
        (Verdict::Looping, _) if is_pulling => "looping, and now a failed pull".into(),
        (Verdict::Looping, Some(cause)) if is_slow => format!("slow loop: {cause}"),
        (Verdict::Looping, None) => "looping".into(),
        (Verdict::Unclear, _) if is_slow && pod.causes.is_empty() => {
            "keeps restarting, slowly".into()
        }
        (Verdict::Unclear, Some(cause)) if pod.causes.is_empty() => {
            format!("may have recovered; else {cause}")
        }
        (Verdict::Unclear, None) if pod.restarts > Some(0) && pod.status.is_some() => {
            "may have recovered".into()
        }
        (Verdict::Unclear, None) => "may be looping".into(),
        (Verdict::NothingFits(_), _) => {
            let reason = pod.reason.as_deref().unwrap_or_default();
            format!("no loop fits: {}", reason.split(['.', ';']).next().unwrap_or_default())
        }
        (Verdict::Stopped, Some(cause)) => format!("not being restarted: {cause}"),
        (Verdict::Stopped, None) => "not being restarted".into(),
        (Verdict::Quiet, _) if !pod.has_quote() => "no loop".into(),
        (_, Some(cause)) => cause,
        (_, None) => "not a crash loop".into(),
    }
}

/// The likeliest kind, and any other that would be treated otherwise.
fn inferred(pod: &PodAnswer) -> Option<String> {
    let name = |reading: &ReadingAnswer| match reading.kind {
        Kind::ProbeKill => "probe kill",
        Kind::SeveralContainers => "several containers",
        Kind::ShorterBackOff => "crash with short waits",
        Kind::NodeRestart => "the node",
        Kind::Pull => "failed pull",
        Kind::Crash | Kind::StartedLate => "crash",
    };
    let [first, others @ ..] = &pod.readings[..] else { return None };
    let is_rival =
        |other: &&ReadingAnswer| (other.kind == Kind::ProbeKill) != (first.kind == Kind::ProbeKill);
    Some(match others.iter().find(is_rival).filter(|_| pod.ended_by.is_none()) {
        Some(rival) => format!("{} (or {})", name(first), name(rival)),
        None if first.kind == Kind::ProbeKill && !is_sure(first.weight) => "probe kill?".into(),
        None => name(first).to_owned(),
    })
}
