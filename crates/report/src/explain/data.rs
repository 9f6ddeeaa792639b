//! Findings for programs: JSON and CSV, with every pod in the order of the paste.

use crashloop_analysis::explain::{Explanation, Forecast, Interval, Reading, Verdict};
use crashloop_kernel::Span;
use crashloop_kube::paste::{Paste, Status};
use serde_json::{Map, Value, json};

use super::clock::Between;
use super::finding::{Finding, Subject};
use super::{advice, prose};
use crate::render::{Cell, Table};

const NEXT: fn(&Reading) -> Option<Forecast> = |reading| Some(reading.next_restart);
const TARGET: fn(&Reading) -> Option<Forecast> = |reading| reading.target;

pub(super) fn json(findings: &[Finding<'_>], paste: &Paste) -> Value {
    let unreadable = (paste.unreadable.iter())
        .map(|line| json!({ "line": line.line, "text": line.text, "reason": line.reason }));
    let mut object = Map::new();
    object.insert("pods".into(), Value::Array(crashloop_analysis::parallel::map(findings, pod)));
    object.insert("unreadable".into(), unreadable.collect());
    Value::Object(object)
}

fn pod(finding: &Finding<'_>) -> Value {
    let (cells, explanation, likeliest) =
        (&finding.cells, finding.explanation(), finding.likeliest());
    let described =
        finding.subjects().filter(|subject| subject.container.is_some() && subject.may_loop());
    let mut pod = json!({
        "name": finding.pod.name,
        "namespace": finding.pod.namespace,
        "line": Some(finding.pod.line).filter(|&line| line > 0),
        "ready": ready(finding),
        "status": cells.status.as_ref().map(Status::to_string),
        "restarts": cells.restarts,
        "ago_seconds": cells.ago.map(Span::as_secs),
        "age_seconds": cells.age.map(Span::as_secs),
        "verdict": verdict(explanation.verdict),
        "reason": reason(finding),
        "runs_measured": explanation.runs_measured,
        "next_restart_seconds": likeliest.map(|reading| range(reading.next_restart.from_now)),
        "next_restart_at": finding.at(NEXT).map(moments),
        "to_seconds": likeliest.and_then(TARGET).map(|target| range(target.from_now)),
        "to_at": finding.at(TARGET).map(moments),
        "now": finding.clock.known().map(moments),
        "answer": prose::answer(finding).join(" "),
        "notes": prose::notes(finding),
        "commands": advice::commands(finding),
    });
    pod["readings"] = readings(explanation);
    pod["containers"] = described.map(container).collect();
    pod
}

fn container(subject: &Subject<'_>) -> Value {
    json!({
        "name": subject.container,
        "restarts": subject.evidence.latest.restarts,
        "exit_code": subject.evidence.exit.map(|exit| exit.code()),
        "verdict": verdict(subject.explanation.verdict),
        "readings": readings(&subject.explanation),
    })
}

fn readings(explanation: &Explanation) -> Value {
    let reading = |reading: &Reading| {
        let [low, high] = prose::per_hour(reading);
        json!({
            "kind": reading.kind.name(),
            "weight": (reading.weight * 1000.0).round() / 1000.0,
            "run_seconds": range(reading.run),
            "wait_seconds": reading.delay.map_or(0.0, Span::as_secs_f64),
            "wait_share": reading.delay_share,
            "cap_seconds": range(reading.cap),
            "next_restart_seconds": range(reading.next_restart.from_now),
            "restarts_per_hour": { "low": low, "high": high },
            "began_seconds": reading.began.map(range),
            "earlier_restarts": reading.earlier_restarts,
            "containers": reading.containers,
            "resets": reading.resets,
            "flags": advice::flags(reading),
        })
    };
    explanation.readings.iter().map(reading).collect()
}

fn range(interval: Interval) -> Value {
    json!({ "low": interval.low.as_secs_f64(), "high": interval.high.as_secs_f64() })
}

fn moments(Between(low, high): Between) -> Value {
    json!({ "low": low.to_string(), "high": high.to_string() })
}

fn ready(finding: &Finding<'_>) -> Option<String> {
    finding.cells.ready.map(|(ready, all)| format!("{ready}/{all}"))
}

fn reason(finding: &Finding<'_>) -> Option<String> {
    match finding.explanation().verdict {
        Verdict::NothingFits(why) => Some(prose::misfit(&finding.worst.evidence, why)),
        _ => None,
    }
}

pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Looping => "looping",
        Verdict::NothingFits(_) => "nothing-fits",
        Verdict::Stopped => "stopped",
        Verdict::NotRunning => "not-running",
        Verdict::Quiet => "no-loop",
        _ => "unclear",
    }
}

/// One row a pod, with its likeliest reading.
pub(super) fn table(findings: &[Finding<'_>]) -> Table {
    type Range = fn(&Reading) -> Option<Interval>;
    let text = |text: Option<String>| text.map(Cell::Text);
    let mut table = Table::of(findings)
        .column("name", "", |f| text(f.pod.name.clone()))
        .column("namespace", "", |f| text(f.pod.namespace.clone()))
        .column("ready", "", |f| text(ready(f)))
        .column("status", "", |f| text(f.cells.status.as_ref().map(Status::to_string)))
        .column("restarts", "", |f| f.cells.restarts.map(Cell::count))
        .column("ago_seconds", "", |f| f.cells.ago.map(Cell::Exact))
        .column("age_seconds", "", |f| f.cells.age.map(Cell::Exact))
        .column("verdict", "", |f| Cell::text(verdict(f.explanation().verdict)))
        .column("kind", "", |f| f.likeliest().map(|reading| Cell::text(reading.kind.name())))
        .column("other_kinds", "", |f| Cell::Text(other_kinds(f).join(" ")))
        .column("wait_seconds", "", |f| {
            f.likeliest().map(|r| Cell::Exact(r.delay.unwrap_or_default()))
        });
    let ranges: [(&str, Range); 3] = [
        ("run_seconds", |reading| Some(reading.run)),
        ("next_restart_seconds", |reading| Some(reading.next_restart.from_now)),
        ("to_seconds", |reading| Some(reading.target?.from_now)),
    ];
    for (key, range) in ranges {
        let range = |finding: &Finding<'_>| finding.likeliest().and_then(range);
        table = table
            .column(&format!("{key}_low"), "", |f| range(f).map(|range| Cell::Exact(range.low)))
            .column(&format!("{key}_high"), "", |f| range(f).map(|range| Cell::Exact(range.high)));
    }
    for (end, key) in ["low", "high"].into_iter().enumerate() {
        let rate = |f: &Finding<'_>| f.likeliest().map(|r| Cell::Rate(prose::per_hour(r)[end]));
        table = table.column(&format!("restarts_per_hour_{key}"), "", rate);
    }
    table
        .column("next_restart_at_low", "", |f| text(f.at(NEXT).map(|at| at.0.to_string())))
        .column("next_restart_at_high", "", |f| text(f.at(NEXT).map(|at| at.1.to_string())))
        .column("reason", "", |f| text(reason(f)))
        .done()
}

/// The kinds of the readings after the first, each once.
pub(super) fn other_kinds(finding: &Finding<'_>) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    for reading in &finding.explanation().readings {
        if !kinds.contains(&reading.kind.name()) {
            kinds.push(reading.kind.name());
        }
    }
    kinds.into_iter().skip(1).collect()
}
