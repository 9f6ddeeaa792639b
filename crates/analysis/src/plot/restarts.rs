//! RESTARTS over time.

use crashloop_kernel::{Scenario, Span};

use super::moments::POD_AGE;
use crate::chart::{Axis, GREY, Ink, Mark, Panel, colour, steps};
use crate::{Chart, Limit, Sampling, TimeRow, by_time};

/// About one for each pixel.
const SAMPLES: u64 = 900;

/// RESTARTS up to `until`: the median, the 90% band and the nominal steps, in a colour a scenario.
///
/// # Errors
/// If `until` is zero, or one pod would take too long to follow.
pub fn restarts_chart(
    scenarios: &[(&str, &Scenario)],
    until: Span,
    sampling: &Sampling,
) -> Result<Chart, Limit> {
    if until == Span::ZERO {
        return Err(Limit::Zero("the time"));
    }
    let mut chart = Chart::new("RESTARTS over time", POD_AGE, Axis::Time(until));
    let mut bands = Vec::new();
    let mut lines = Vec::new();
    let mut highest = 0.0_f64;
    let every = Span::from_millis((until.as_millis() / SAMPLES).max(1));
    for (index, &(label, scenario)) in scenarios.iter().enumerate() {
        let rows = by_time(scenario, until, every, sampling)?.rows;
        let mut outline = |value: fn(&TimeRow) -> Option<f64>| {
            let points = rows.iter().filter_map(|row| Some((row.at.as_secs_f64(), value(row)?)));
            let outline = steps([(0.0, 0.0)].into_iter().chain(points), until.as_secs_f64());
            highest = outline.iter().map(|point| point.1).fold(highest, f64::max);
            outline
        };
        let path = |points, ink| Mark::Path { points, ink, colour: colour(index) };
        let mut band = outline(|row| Some(row.restarts.p95));
        band.extend(outline(|row| Some(row.restarts.p5)).into_iter().rev());
        bands.push(path(band, Ink::Band));
        if scenario.has_nominal() {
            lines.push(path(outline(|row| row.nominal_restarts.map(f64::from)), Ink::Dashed));
        }
        lines.push(path(outline(|row| Some(row.restarts.p50)), Ink::Line));
        if scenarios.len() > 1 {
            chart.legend.push((label.to_owned(), Ink::Solid, colour(index)));
        }
    }

    let key = if scenarios.len() > 1 { GREY } else { colour(0) };
    chart.legend.push(("typical pod (median)".to_owned(), Ink::Line, key));
    chart.legend.push(("90% of pods".to_owned(), Ink::Band, key));
    if scenarios.iter().any(|(_, scenario)| scenario.has_nominal()) {
        chart.legend.push(("in theory, with exact timing".to_owned(), Ink::Dashed, key));
    }
    bands.append(&mut lines);
    let y = Axis::Number { highest, whole: true };
    chart.panels.push(Panel { title: "RESTARTS".to_owned(), y, marks: bands });
    let scenarios: Vec<_> = scenarios.iter().map(|&(_, scenario)| scenario).collect();
    chart.mark_moments(&scenarios, until, sampling);
    Ok(chart)
}
