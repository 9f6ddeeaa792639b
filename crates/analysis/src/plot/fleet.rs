//! A fleet's load and readiness over time.

use crashloop_kernel::Span;

use crate::chart::{Axis, Ink, Mark, Panel, colour, steps};
use crate::{Chart, FleetAnswer};

/// Restarts a second above the share of pods that are Ready, in a colour a fleet.
pub fn fleet_chart(fleets: &[(&str, &FleetAnswer)]) -> Chart {
    let rows = || fleets.iter().flat_map(|(_, load)| &load.rows);
    let until = rows().map(|row| row.at).max().unwrap_or(Span::SECOND);
    let mut chart =
        Chart::new("Fleet load", "Time since the first pod was created", Axis::Time(until));
    let mut rates = Vec::new();
    let mut readiness = Vec::new();
    for (index, &(label, load)) in fleets.iter().enumerate() {
        let line = |points| Mark::Path { points, ink: Ink::Line, colour: colour(index) };
        let ends = || load.rows.iter().map(|row| row.at.as_secs_f64());
        let starts = [0.0].into_iter().chain(ends());
        let rate = load.rows.iter().map(|row| row.restarts_per_second);
        rates.push(line(steps(starts.zip(rate), until.as_secs_f64())));
        let ready = ends().zip(load.rows.iter().map(|row| row.ready_fraction));
        readiness.push(line([(0.0, 0.0)].into_iter().chain(ready).collect()));
        if fleets.len() > 1 {
            chart.legend.push((label.to_owned(), Ink::Line, colour(index)));
        }
    }
    let highest = rows().map(|row| row.restarts_per_second).fold(0.0, f64::max);
    chart.panels = vec![
        Panel {
            title: "Restarts a second".to_owned(),
            y: Axis::Number { highest, whole: false },
            marks: rates,
        },
        Panel { title: "Pods that are Ready".to_owned(), y: Axis::Share, marks: readiness },
    ];
    chart
}
