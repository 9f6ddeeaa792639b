//! One simulated pod, as `kubectl get pods -w` would print it.

mod figures;

pub(crate) use figures::lines;
pub use figures::{WatchLine, watch};

use crate::Sampling;
use crashloop_kernel::{Row, Span, Timing};
use crashloop_kube::duration::human;
use serde::Serialize;

use crate::case::Case;
use crate::error::Result;
use crate::output::{Cell, Table};
use crate::output::{Layout, Report};
use crate::question::Question;

/// What would `kubectl get pods -w` print for one pod? The sampling's seed picks the pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watch {
    until: Span,
    nominal: bool,
}

impl Watch {
    /// Watches for this long.
    pub fn new(until: Span) -> Self {
        Self { until, nominal: false }
    }

    /// Sets whether to watch the pod with exact timing instead.
    #[must_use]
    pub fn with_nominal(self, nominal: bool) -> Self {
        Self { nominal, ..self }
    }
}

/// The figures of a [`Watch`].
#[derive(Clone, Debug, Serialize)]
pub struct WatchAnswer {
    rows: Table,
    #[serde(skip)]
    lines: Vec<WatchLine>,
}

impl WatchAnswer {
    /// A line for each change of READY, STATUS or RESTARTS.
    pub fn lines(&self) -> &[WatchLine] {
        &self.lines
    }

    /// How far RESTARTS gets, and whether all containers are ever ready.
    fn outline(&self) -> (u32, bool) {
        let rows = || self.lines.iter().map(|line| &line.row);
        (
            rows().map(|row| row.restarts).max().unwrap_or(0),
            rows().any(|row| row.ready == row.total),
        )
    }
}

impl Question for Watch {
    type Input = Case;
    type Answer = WatchAnswer;

    fn ask(&self, case: &Case, sampling: &Sampling) -> Result<Report<WatchAnswer>> {
        let agree = |one: &WatchAnswer, other: &WatchAnswer| one.outline() == other.outline();
        case.in_each_reading(|case| self.answer(case, sampling), agree)
    }
}

impl Watch {
    fn answer(&self, case: &Case, sampling: &Sampling) -> Result<Report<WatchAnswer>> {
        let timing = if self.nominal { Timing::Nominal } else { sampling.timing(0) };
        let lines = watch(&case.scenario, timing, self.until)?;
        let name = |line: &WatchLine| match line.pod.serial {
            0 => case.name.clone(),
            serial => format!("{}-{}", case.name, u64::from(serial) + 1),
        };
        let report = report(case, lines, name);
        let (restarts, is_ever_ready) = report.answer().outline();
        let ready = if is_ever_ready { "Ready at times" } else { "never Ready" };
        Ok(report
            .with_gist(format!("The pod is {ready}, and RESTARTS reaches {restarts}."))
            .with_job_success(case, sampling)
            .with_notes(case.hidden_back_off(self.until, sampling).filter(|_| !self.nominal))
            .with_notes(case.surprises(self.until, sampling)))
    }
}

/// The lines as kubectl's table, in which each pod has the `name` that is given.
pub(crate) fn report(
    case: &Case,
    lines: Vec<WatchLine>,
    name: impl Fn(&WatchLine) -> String,
) -> Report<WatchAnswer> {
    let table = Table::of(&lines)
        .column("at_seconds", "", |line| Cell::Exact(line.at))
        .column("name", "NAME", |line| Cell::Text(name(line)))
        .column("ready", "READY", |line| Cell::Text(ready_cell(&line.row)))
        .column("status", "STATUS", |line| Cell::text(&*line.row.status))
        .column("", "RESTARTS", |line| Cell::Text(restarts_cell(&line.row)))
        .column("", "AGE", |line| Cell::Text(human(line.row.age)))
        .column("restarts", "", |line| Cell::count(line.row.restarts))
        .column("ago_seconds", "", |line| line.row.ago.map(Cell::Exact))
        .column("age_seconds", "", |line| Cell::Exact(line.row.age))
        .column("phase", "", |line| Cell::text(line.phase.name()))
        .done();
    Report::about(case, WatchAnswer { rows: table.clone(), lines }).with_table(table, Layout::Bare)
}

/// `0/1`
pub(crate) fn ready_cell(row: &Row) -> String {
    format!("{}/{}", row.ready, row.total)
}

/// `4 (56s ago)`
pub(crate) fn restarts_cell(row: &Row) -> String {
    row.ago.map_or(row.restarts.to_string(), |ago| format!("{} ({} ago)", row.restarts, human(ago)))
}
