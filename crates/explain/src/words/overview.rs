//! Many pods in a line each: for people, and as CSV.

use crate::infer::{Kind, Verdict};

use crate::answer::{PodAnswer, Range, ReadingAnswer};
use crate::words::times::{clock_times, hourly, is_sure, label, times};
use crashloop_analysis::Result;
use crashloop_analysis::output::{Cell, Table, words};

/// What a table or a chart calls a pod.
pub(crate) fn name(pod: &PodAnswer) -> String {
    let container = || Some(format!("container {}", pod.containers.first()?.name));
    let line = || pod.line.map_or_else(|| "this pod".to_owned(), |line| format!("(line {line})"));
    label(pod.namespace.as_deref(), pod.name.as_deref()).or_else(container).unwrap_or_else(line)
}

/// The first reading, if it expects another restart or pull.
fn outlook(pod: &PodAnswer) -> Option<&ReadingAnswer> {
    pod.readings.first().filter(|first| first.next_restart_seconds.is_some())
}

pub(crate) fn overview(pods: &[&PodAnswer], target: Option<u32>) -> Table {
    let of_reading = |cell: fn(&ReadingAnswer) -> Option<String>| {
        move |pod: &&PodAnswer| outlook(pod).and_then(cell).map(Cell::Text)
    };
    let text = |text: Option<String>| text.map(Cell::Text);
    Table::of(pods)
        .column("", "POD", |pod| Cell::Text(name(pod)))
        .column("", "STATUS", |pod| text(pod.status.as_ref().map(ToString::to_string)))
        .column("", "RESTARTS", |pod| pod.restarts.map(Cell::count))
        .column("", "EACH RUN", |pod| {
            let is_timed = |first: &&ReadingAnswer| {
                let is_dated = pod.age_seconds.is_some() && first.kind != Kind::NodeRestart;
                first.kind != Kind::Pull && (is_dated || pod.runs_measured)
            };
            text(outlook(pod).filter(is_timed).map(|first| times(first.run_seconds)))
        })
        .column("", "WAIT", of_reading(wait))
        .column("", "NEXT RESTART IN", |pod| text(pod.next_restart_seconds.map(times)))
        .column("", "AT", |pod| {
            text(pod.next_restart_at.map(|at| clock_times(at, pod.now.map(|now| now.low))))
        })
        .column("", &format!("REACHES {} IN", target.unwrap_or_default()), |pod| match target {
            Some(_) if pod.restarts >= target => Some(Cell::text("already")),
            _ => text(pod.to_seconds.map(times)),
        })
        .column(
            "",
            "PER HOUR",
            of_reading(|first| (first.kind != Kind::Pull).then(|| hourly(first.restarts_per_hour))),
        )
        .column("", "CAUSE", |pod| Cell::Text(cause(pod)))
        .done()
}

fn wait(reading: &ReadingAnswer) -> Option<String> {
    let wait =
        if reading.wait_seconds > 0.0 { words::about(reading.wait_seconds) } else { "none".into() };
    (reading.wait_share >= 0.5).then(|| if is_sure(reading.wait_share) { wait } else { wait + "?" })
}

/// The verdict and the kinds, in a few words.
pub(crate) fn cause(pod: &PodAnswer) -> String {
    let mut kinds: Vec<&str> = Vec::new();
    for reading in &pod.readings {
        let kind = match reading.kind {
            Kind::ProbeKill => "probe kill",
            Kind::SeveralContainers => "several containers",
            Kind::ShorterBackOff => "crash with short waits",
            Kind::NodeRestart => "the node",
            Kind::Pull => "failed pull",
            _ if pod.ended_by == Some(crate::answer::EndedBy::Memory) => "out of memory",
            _ => "crash",
        };
        kinds.extend(Some(kind).filter(|kind| !kinds.contains(kind)));
    }
    let kinds = match &kinds[..] {
        [] => None,
        [only] => Some((*only).to_owned()),
        [first, others @ ..] => Some(format!("{first} (or {})", others.join(", "))),
    };
    let is_pulling = outlook(pod).is_some_and(|first| first.kind == Kind::Pull);
    match (pod.verdict, kinds) {
        (Verdict::Looping, _) if is_pulling => "looping, and now a failed pull".into(),
        (Verdict::Looping | Verdict::NotRunning, Some(kinds)) => kinds,
        (Verdict::Looping, None) => "looping; paste its description for more".into(),
        (Verdict::Unclear, Some(kinds)) => format!("may have recovered; else {kinds}"),
        (Verdict::Unclear, None) => "may have recovered, from a crash or a probe kill".into(),
        (Verdict::NothingFits(_), _) => {
            let reason = pod.reason.as_deref().unwrap_or_default();
            format!("no loop fits: {}", reason.split(['.', ';']).next().unwrap_or_default())
        }
        (Verdict::Stopped, _) => "not being restarted".into(),
        (Verdict::Quiet, _) => "no loop".into(),
        _ => "not a crash loop".into(),
    }
}

/// One row a pod, with its likeliest reading.
pub(crate) fn csv(pods: &[PodAnswer]) -> Result<String> {
    let mut text = data(&[]).csv()?;
    let header = text.len();
    // In parts, since the cells of very many pods take much memory.
    for part in pods.chunks(1000) {
        text += &data(part).csv()?[header..];
    }
    Ok(text)
}

fn data(pods: &[PodAnswer]) -> Table {
    type Pick = fn(&PodAnswer) -> Option<Range>;
    let text = |text: Option<String>| text.map(Cell::Text);
    let mut table = Table::of(pods)
        .column("name", "", |pod| text(pod.name.clone()))
        .column("namespace", "", |pod| text(pod.namespace.clone()))
        .column("ready", "", |pod| text(pod.ready.clone()))
        .column("status", "", |pod| text(pod.status.as_ref().map(ToString::to_string)))
        .column("restarts", "", |pod| pod.restarts.map(Cell::count))
        .column("ago_seconds", "", |pod| pod.ago_seconds.map(Cell::count))
        .column("age_seconds", "", |pod| pod.age_seconds.map(Cell::count))
        .column("verdict", "", |pod| Cell::text(pod.verdict.name()))
        .column("kind", "", |pod| pod.readings.first().map(|first| Cell::text(first.kind.name())))
        .column("other_kinds", "", |pod| Cell::Text(other_kinds(pod).join(" ")))
        .column("wait_seconds", "", |pod| {
            outlook(pod).map(|first| Cell::About(first.wait_seconds))
        });
    let ranges: [(&str, Pick); 4] = [
        ("run_seconds", |pod| Some(pod.readings.first()?.run_seconds)),
        ("next_restart_seconds", |pod| pod.next_restart_seconds),
        ("to_seconds", |pod| pod.to_seconds),
        ("restarts_per_hour", |pod| Some(outlook(pod)?.restarts_per_hour)),
    ];
    for (key, pick) in ranges {
        table = table
            .column(&format!("{key}_low"), "", |pod| pick(pod).map(|it| Cell::About(it.low)))
            .column(&format!("{key}_high"), "", |pod| pick(pod).map(|it| Cell::About(it.high)));
    }
    table
        .column("next_restart_at_low", "", |pod| {
            text(pod.next_restart_at.map(|at| at.low.to_string()))
        })
        .column("next_restart_at_high", "", |pod| {
            text(pod.next_restart_at.map(|at| at.high.to_string()))
        })
        .column("reason", "", |pod| text(pod.reason.clone()))
        .done()
}

/// The kinds of the readings after the first, each once.
fn other_kinds(pod: &PodAnswer) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for reading in &pod.readings {
        kinds.extend(Some(reading.kind.name()).filter(|kind| !kinds.contains(kind)));
    }
    kinds.into_iter().skip(1).collect()
}
