//! The coming restarts of some pods, on one timeline.

use crashloop_kernel::Span;

use super::overview;
use crate::answer::{ExplainAnswer, PodAnswer};
use crate::infer::Interval;
use crashloop_analysis::Chart;
use crashloop_analysis::chart::{AMBER, Axis, Ink, Mark, PALE, Panel, RED};
use crashloop_analysis::output::plain;

/// How many restarts are drawn after the next, while their ranges stay apart.
const LATER: u64 = 2;

/// A timeline has a lane for no more pods than this.
const MOST_LANES: usize = 12;

/// A pod's name, the time to its next restart, and that between the later ones if it is steady.
type Lane = (String, Interval, Option<Interval>);

impl ExplainAnswer {
    /// The coming restarts of the worst pods on one timeline. `None` if no pod has a forecast.
    pub fn timeline(&self) -> Option<Chart> {
        let lane = |pod: &PodAnswer| {
            let name = plain(&overview::name(pod)).into_owned();
            Some((
                name,
                pod.shown_outlook()?.next_restart_seconds?.rounded_out(),
                pod.readings.first()?.steady_period,
            ))
        };
        let lanes: Vec<Lane> =
            self.worst_first().into_iter().filter_map(lane).take(MOST_LANES).collect();
        (!lanes.is_empty()).then(|| chart(&lanes))
    }
}

fn chart(pods: &[Lane]) -> Chart {
    let mut marks = Vec::new();
    let mut end = Span::from_secs(60);
    for (lane, &(_, next, period)) in pods.iter().enumerate() {
        let bar = |range: Interval, height, colour| {
            let (from, to) = (range.low.as_secs_f64(), range.high.as_secs_f64());
            Mark::Bar { lane, from, to, height, colour }
        };
        let later = period.into_iter().flat_map(|period| {
            let nth =
                move |n| Interval::new(next.low + period.low * n, next.high + period.high * n);
            (1..=LATER).map(nth).take_while(move |range| range.width() < period.low)
        });
        let later: Vec<Interval> = later.collect();
        let last = later.last().unwrap_or(&next).high;
        end = end.max(last);
        marks.push(bar(Interval::new(Span::ZERO, last), 0.12, PALE));
        marks.push(bar(next, 0.5, RED));
        marks.extend(later.into_iter().map(|range| bar(range, 0.5, AMBER)));
    }
    let has_later = marks.iter().any(|m| matches!(m, Mark::Bar { colour, .. } if *colour == AMBER));
    let axis = Axis::Time(Span::from_secs_f64(1.05 * end.as_secs_f64()));
    let mut chart = Chart::new("When the next restart comes", "Time from the paste", axis);
    let y = Axis::Lanes(pods.iter().map(|(name, ..)| name.clone()).collect());
    chart.panels.push(Panel { title: String::new(), y, marks });
    chart.legend.push(("the next restart is in this range".into(), Ink::Solid, RED));
    chart.legend.extend(has_later.then(|| ("later restarts".into(), Ink::Solid, AMBER)));
    chart
}
