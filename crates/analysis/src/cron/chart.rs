//! A CronJob's runs on a timeline.

use crashloop_kernel::Span;

use super::history::{Ending, History, Run};
use crate::chart::{AMBER, Axis, BLUE, Chart, Colour, GREEN, GREY, Ink, Mark, Panel, RED, steps};
use crate::output::words::tag;

/// With more Jobs at once, the lanes are shared, and the panel of active Jobs tells the rest.
const MOST_LANES: usize = 5;
const SKIPPED: Colour = AMBER;

/// The bars' colours, in the order of the legend.
const KEY: [(&str, Colour); 5] = [
    ("succeeds", GREEN),
    ("fails", RED),
    ("skipped or replaced", SKIPPED),
    ("still active", BLUE),
    ("due", GREY),
];

pub(super) fn chart(cases: &[(&str, History)], until: Span) -> Chart {
    let mut chart =
        Chart::new("Runs of a CronJob", "Time since the CronJob was created", Axis::Time(until));
    for (index, (name, history)) in cases.iter().enumerate() {
        let title = if cases.len() > 1 { format!("{} {name}", tag(index)) } else { String::new() };
        chart.panels.push(runs(history, until, title));
        if history.most_active() as usize > MOST_LANES {
            chart.panels.push(active(history, until));
        }
    }
    let is_used = |wanted: Colour| {
        let mut marks = chart.panels.iter().flat_map(|panel| &panel.marks);
        marks.any(|mark| matches!(mark, Mark::Bar { colour, .. } if *colour == wanted))
    };
    let used = KEY.into_iter().filter(|&(_, colour)| is_used(colour));
    chart.legend = used.map(|(label, colour)| (label.to_owned(), Ink::Solid, colour)).collect();
    chart
}

/// A lane of due times, above as many lanes as there are Jobs at once.
fn runs(history: &History, until: Span, title: String) -> Panel {
    let tick = until.as_secs_f64() / 250.0;
    let due = history.due.iter().map(|&(due, has_job)| {
        let from = due.as_secs_f64();
        let colour = if has_job { GREY } else { SKIPPED };
        Mark::Bar { lane: 0, from, to: from + tick, height: 0.5, colour }
    });
    let mut marks: Vec<_> = due.collect();
    let mut busy_until = vec![Span::ZERO; (history.most_active() as usize).clamp(1, MOST_LANES)];
    for (index, run) in history.runs.iter().enumerate() {
        let end = run.ended.map_or(until, |(at, _)| at);
        let free = busy_until.iter().position(|&busy| busy <= run.created);
        let lane = free.unwrap_or(index % busy_until.len());
        busy_until[lane] = busy_until[lane].max(end);
        marks.push(Mark::Bar {
            lane: lane + 1,
            from: run.created.as_secs_f64(),
            to: end.as_secs_f64(),
            height: 0.5,
            colour: colour(run),
        });
    }
    let mut lanes = vec!["due".to_owned(), "Jobs".to_owned()];
    lanes.resize(busy_until.len() + 1, String::new());
    Panel { title, y: Axis::Lanes(lanes), marks }
}

fn colour(run: &Run) -> Colour {
    match run.ended {
        Some((_, Ending::Succeeded)) => GREEN,
        Some((_, Ending::Failed)) => RED,
        Some((_, Ending::Replaced)) => SKIPPED,
        None => BLUE,
    }
}

fn active(history: &History, until: Span) -> Panel {
    let counts = history.active.iter().map(|&(at, count)| (at.as_secs_f64(), count.into()));
    let points = steps([(0.0, 0.0)].into_iter().chain(counts), until.as_secs_f64());
    Panel {
        title: "Active Jobs".to_owned(),
        y: Axis::Number { highest: history.most_active().into(), whole: true },
        marks: vec![Mark::Path { points, ink: Ink::Line, colour: BLUE }],
    }
}
