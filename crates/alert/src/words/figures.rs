//! The figures for a rule, with the same names in a single check and in a sweep.

use crashloop_analysis::output::words::range;
use crashloop_analysis::output::{Cell, Table, Unit};
use crashloop_kernel::Span;

use crate::simulate::{Caveats, Firing, NotChecked, Notification};

/// One rule in one scenario.
pub(crate) struct Figures<'a> {
    pub name: &'a str,
    /// The run time, in a sweep.
    pub run: Option<Span>,
    pub firing: Result<&'a Firing, &'a NotChecked>,
    pub caveats: Option<&'a Caveats>,
    pub why: Option<&'a str>,
}

pub(crate) fn table(rows: &[Figures], is_sweep: bool, percentile: Option<f64>) -> Table {
    let share =
        |of: fn(&Firing) -> f64| move |row: &Figures| Some(Cell::Share(of(row.firing.ok()?)));
    let clearing = |row: &Figures| row.firing.ok()?.clearing;
    let (run_key, why_key) = if is_sweep { ("run_seconds", "") } else { ("", "why") };
    let table = Table::of(rows)
        .column("name", "RULE", |row| Cell::text(row.name))
        .column(run_key, "", |row| row.run.map(Cell::Exact))
        .column("", "VERDICT", |row| Some(Cell::Text(verdict(row.firing.ok()?, row.caveats?))))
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
        .column(why_key, "", |row| row.why.map(Cell::text))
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
pub(crate) fn verdict(firing: &Firing, caveats: &Caveats) -> String {
    let also = if caveats.fires_when_healthy() { ", also when healthy" } else { "" };
    format!("{}{also}", firing.verdict)
}

/// The 90% range of the number of firings.
pub(crate) fn how_many(firing: &Firing) -> String {
    range(firing.firings.p5.to_string(), firing.firings.p95.to_string())
}
