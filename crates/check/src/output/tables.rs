//! A review's figures as tables.

use crashloop_analysis::Result;
use crashloop_analysis::output::{Cell, Table, words};
use crashloop_kernel::Span;

use crate::review::{ContainerTiming, Finding, Review, WorkloadTiming};

type Row<'r> = (&'r WorkloadTiming, &'r ContainerTiming);

fn rows(review: &Review) -> impl Iterator<Item = Row<'_>> {
    let workloads = review.workloads.iter();
    workloads.flat_map(|one| one.containers.iter().map(move |container| (one, container)))
}

/// A base's figure says nothing of what a patch makes of it.
fn unless_patched(workload: &WorkloadTiming, figure: Cell) -> Cell {
    if workload.is_patched { Cell::text("not checked") } else { figure }
}

fn or_any_time(time: Option<Span>) -> Cell {
    time.map_or(Cell::text("any time"), Cell::Exact)
}

pub(super) fn rules(by_rule: &[Vec<&Finding>]) -> Table {
    Table::of(by_rule)
        .column("", "RULE", |findings| Cell::text(findings[0].rule.name()))
        .column("", "SEVERITY", |findings| Cell::Text(findings[0].severity.to_string()))
        .column("", "FINDINGS", |findings| Cell::Count(findings.len() as u64))
        .done()
}

/// A row for each container that can have probes. A Job's are not expected to.
pub(super) fn containers(review: &Review) -> Table {
    let is_probed = |(one, container): &Row<'_>| {
        !container.is_init && (!one.is_job || container.tolerated_start.is_some())
    };
    let rows: Vec<_> = rows(review).filter(is_probed).collect();
    Table::of(&rows)
        .column("", "WORKLOAD", |(one, _)| Cell::text(&one.label))
        .column("", "CONTAINER", |(_, container)| Cell::text(&container.name))
        .column("", "START MAY TAKE", |(one, it)| {
            unless_patched(one, or_any_time(it.tolerated_start))
        })
        .column("", "HANG FOUND IN", |(one, it)| {
            let window = it.hang_detected.map_or("never".to_owned(), |window| window.to_string());
            unless_patched(one, Cell::Text(window))
        })
        .done()
}

pub(super) fn jobs(review: &Review) -> Table {
    let jobs: Vec<_> = review.workloads.iter().filter(|one| one.is_job).collect();
    let survives = |one: &WorkloadTiming| match (one.survives_outage, one.gives_up) {
        (Some(time), None) if !one.is_waiting => {
            Cell::Text(format!("over {}", words::about(time.as_secs_f64())))
        }
        (time, _) => or_any_time(time),
    };
    Table::of(&jobs)
        .column("", "JOB", |one| Cell::text(&one.label))
        .column("", "OUTAGE MAY LAST", |one| unless_patched(one, survives(one)))
        .column("", "GIVES UP AFTER", |one| {
            one.gives_up.map(|at| unless_patched(one, Cell::Exact(at)))
        })
        .done()
}

/// For programs: a row for each container, with the rules that it or its workload breaks.
pub(crate) fn csv(review: &Review) -> Result<String> {
    let rows: Vec<_> = rows(review).collect();
    let broken = |(one, container): &Row<'_>| {
        let own =
            one.broken.iter().filter(|(_, of)| of.as_ref().is_none_or(|of| *of == container.name));
        Cell::Text(own.map(|(rule, _)| rule.name()).collect::<Vec<_>>().join(" "))
    };
    Table::of(&rows)
        .column("kind", "", |(one, _)| Cell::text(&one.kind))
        .column("namespace", "", |(one, _)| Cell::text(&one.namespace))
        .column("name", "", |(one, _)| Cell::text(&one.name))
        .column("file", "", |(one, _)| Cell::text(&one.file))
        .column("line", "", |(one, _)| Cell::Count(one.line as u64))
        .column("container", "", |(_, container)| Cell::text(&container.name))
        .column("tolerated_start_seconds", "", |(_, it)| it.tolerated_start.map(Cell::Exact))
        .column("hang_detected_seconds_low", "", |(_, it)| {
            it.hang_detected.map(|it| Cell::Exact(it.low))
        })
        .column("hang_detected_seconds_high", "", |(_, it)| {
            it.hang_detected.map(|it| Cell::Exact(it.high))
        })
        .column("survives_outage_seconds", "", |(one, _)| one.survives_outage.map(Cell::Exact))
        .column("gives_up_seconds", "", |(one, _)| one.gives_up.map(Cell::Exact))
        .column("findings", "", broken)
        .done()
        .csv()
}
