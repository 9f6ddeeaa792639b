//! The answer as CSV.

use crashloop_analysis::Result;
use crashloop_analysis::output::{Cell, Table};

use crate::answer::PodAnswer;
use crate::infer::Range;

/// One row a pod, with its likeliest reading.
pub(crate) fn rows(pods: &[PodAnswer]) -> Result<String> {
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
            pod.outlook().map(|first| Cell::About(first.wait_seconds))
        });
    let ranges: [(&str, Pick); 4] = [
        ("run_seconds", |pod| pod.readings.first()?.run_seconds),
        ("next_restart_seconds", |pod| pod.next_restart_seconds),
        ("to_seconds", |pod| pod.to_seconds),
        ("restarts_per_hour", |pod| pod.outlook()?.restarts_per_hour),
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
        .column("cause", "", |pod| text(pod.causes.first().map(|cause| cause.message.clone())))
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
