//! The figures for a rule, with the same names in every answer.

use crashloop_analysis::output::words::range;
use crashloop_analysis::output::{Cell, Table, Unit};
use crashloop_kernel::Span;

use crate::simulate::{Caveats, Firing, NotChecked, Notification};

/// What a table has a row for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    Rules,
    /// Each rule and run time.
    Runs,
    /// Each rule and failure.
    Failures,
}

/// One rule in one scenario.
pub(super) struct Figures<'a> {
    pub name: &'a str,
    /// The run time, in a sweep.
    pub run: Option<Span>,
    /// The failure and the kind of workload, in a survey.
    pub failure: Option<(&'a str, &'a str)>,
    pub firing: Result<&'a Firing, &'a NotChecked>,
    pub caveats: Option<&'a Caveats>,
    pub why: Option<&'a str>,
    /// Whether the verdict depends on something that the input leaves open.
    pub depends: bool,
}

impl<'a> Figures<'a> {
    pub(super) fn new(
        name: &'a str,
        found: Result<(&'a Firing, &'a Caveats), &'a NotChecked>,
    ) -> Self {
        let firing = found.map(|(firing, _)| firing);
        let caveats = found.ok().map(|(_, caveats)| caveats);
        Self { name, run: None, failure: None, firing, caveats, why: None, depends: false }
    }
}

pub(super) fn table(rows: &[Figures], kind: Rows, percentile: Option<f64>) -> Table {
    let share =
        |of: fn(&Firing) -> f64| move |row: &Figures| Some(Cell::Share(of(row.firing.ok()?)));
    let clearing = |row: &Figures| row.firing.ok()?.clearing;
    let key_if = |is_wanted: bool, key| if is_wanted { key } else { "" };
    let table = Table::of(rows)
        .column("name", "RULE", |row| Cell::text(row.name))
        .column(key_if(kind == Rows::Runs, "run_seconds"), "", |row| row.run.map(Cell::Exact))
        .column(key_if(kind == Rows::Failures, "failure"), "", |row| {
            Some(Cell::text(row.failure?.0))
        })
        .column(key_if(kind == Rows::Failures, "workload"), "", |row| {
            Some(Cell::text(row.failure?.1))
        })
        .column("", "TRIED ON", |row| row.caveats?.example.map(Cell::text))
        .column("", "VERDICT", |row| verdict(row).map(Cell::Text))
        .column("verdict", "", |row| {
            Cell::Text(row.firing.map_or("not-checked".into(), |firing| firing.verdict.to_string()))
        })
        .column("probability", "CHANCE", share(|firing| firing.probability))
        .spread("first_firing_seconds", "FIRST FIRES", Unit::Seconds, percentile, |row| {
            row.firing.ok()?.first_seconds
        })
        .column("", "FIRINGS", |row| row.firing.ok().map(how_many).map(Cell::Text))
        .spread("firings", "", Unit::Count, percentile, |row| Some(row.firing.ok()?.firings))
        .column("flap_probability", "", share(|firing| firing.flap_probability))
        .column("lapse_probability", "", share(|firing| firing.lapse_probability))
        .column("late_probability", "", share(|firing| firing.late_probability))
        .column("clear_probability", "", |row| Some(Cell::Share(clearing(row)?.probability)))
        .spread("clear_seconds", "", Unit::Seconds, percentile, |row| clearing(row)?.seconds)
        .spread("clear_after_fix_seconds", "CLEARS AFTER FIX", Unit::Seconds, percentile, |row| {
            clearing(row)?.after_fix_seconds
        })
        .column("trials", "", |row| Some(Cell::count(row.firing.ok()?.trials)))
        .column(key_if(kind != Rows::Runs, "why"), "", |row| row.why.map(Cell::text))
        .column("not_checked", "", |row| Some(Cell::Text(row.firing.err()?.to_string())))
        .column("healthy_probability", "", |row| {
            Some(Cell::Share(row.caveats?.healthy_probability))
        });
    if rows.iter().all(|row| notification(row).is_none()) {
        return table.done();
    }
    table
        .column("notification_probability", "", |row| {
            Some(Cell::Share(notification(row)?.probability))
        })
        .spread("notification_seconds", "NOTIFIES", Unit::Seconds, percentile, |row| {
            notification(row)?.seconds
        })
        .column("unsent_probability", "", |row| {
            Some(Cell::Share(notification(row)?.unsent_probability))
        })
        .done()
}

fn notification<'a>(row: &Figures<'a>) -> Option<&'a Notification> {
    row.firing.ok()?.notification.as_ref()
}

/// For people, who might otherwise take `fires` for good news.
fn verdict(row: &Figures) -> Option<String> {
    let also = if row.caveats?.fires_when_healthy() { ", also when healthy" } else { "" };
    let depends = if row.depends { ", but it depends" } else { "" };
    Some(format!("{}{also}{depends}", row.firing.ok()?.verdict))
}

/// The 90% range of the number of firings.
pub(super) fn how_many(firing: &Firing) -> String {
    range(firing.firings.p5.to_string(), firing.firings.p95.to_string())
}
