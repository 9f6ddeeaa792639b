//! The figures for a rule, with the same names in a single check and in a sweep.

use crashloop_analysis::alert::{Firing, NotChecked};
use crashloop_kernel::Span;

use crate::render::words::range;
use crate::render::{Cell, Table, Unit};

/// One rule in one scenario.
pub(super) struct Figures<'a> {
    pub name: &'a str,
    /// The run time, in a sweep.
    pub run: Option<Span>,
    pub firing: Result<&'a Firing, &'a NotChecked>,
    pub why: Option<&'a str>,
}

pub(super) fn table(rows: &[Figures], is_sweep: bool, percentile: Option<f64>) -> Table {
    let share =
        |of: fn(&Firing) -> f64| move |row: &Figures| Some(Cell::Share(of(row.firing.ok()?)));
    let clearing = |row: &Figures| row.firing.ok()?.clearing;
    let (run_key, why_key) = if is_sweep { ("run_seconds", "") } else { ("", "why") };
    Table::of(rows)
        .column("name", "RULE", |row| Cell::text(row.name))
        .column(run_key, "", |row| row.run.map(Cell::Exact))
        .column("verdict", "VERDICT", |row| {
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
        .done()
}

/// The 90% range of the number of firings.
pub(super) fn how_many(firing: &Firing) -> String {
    range(firing.firings.p5.to_string(), firing.firings.p95.to_string())
}
