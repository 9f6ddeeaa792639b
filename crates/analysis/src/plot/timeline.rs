//! The runs and waits of one pod.

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, Event, EventKind, Exit, Instant, Scenario, Span, Timing};

use super::moments::{self, POD_AGE};
use crate::chart::{AMBER, Axis, BLUE, Colour, GREEN, Ink, Mark, Moment, PALE, Panel, RED};
use crate::limit::{MOST_ROWS, finished, row_count};
use crate::{Chart, Limit};

const RUN_HEIGHT: f64 = 0.5;
const WAIT_HEIGHT: f64 = 0.12;

/// The bars' colours, in the order of the legend.
const KEY: [(&str, Colour); 5] = [
    ("run that fails", RED),
    ("run killed by a probe", AMBER),
    ("run that exits 0", GREEN),
    ("still running", BLUE),
    ("waiting", PALE),
];

#[derive(Clone, Copy)]
enum Doing {
    Nothing,
    Running(Instant),
    Waiting(Instant),
}

/// The runs and waits of the pod in slot 0 and its replacements, a lane for each container.
pub struct Timeline {
    first_lane: usize,
    doing: Vec<Doing>,
    waits: Vec<Mark>,
    runs: Vec<Mark>,
}

impl Timeline {
    /// The bars of one trial up to `until`, in the lanes from `first_lane` on.
    pub fn marks(
        scenario: &Scenario,
        timing: Timing,
        until: Span,
        first_lane: usize,
    ) -> Result<Vec<Mark>, Limit> {
        let doing = vec![Doing::Nothing; scenario.containers.len()];
        let mut timeline = Self { first_lane, doing, waits: Vec::new(), runs: Vec::new() };
        let until = Instant::at(until);
        finished(scenario.simulate(timing, until, Detail::Runs, |event| {
            if event.is_followed {
                timeline.observe(event, scenario);
            }
            if timeline.runs.len() as u64 > MOST_ROWS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        }))?;
        row_count(timeline.runs.len() as u64)?;
        (0..timeline.doing.len()).for_each(|container| timeline.end(container, until, BLUE, false));
        timeline.waits.append(&mut timeline.runs);
        Ok(timeline.waits)
    }

    /// The legend's entries for those colours that `marks` use.
    pub fn legend(marks: &[Mark]) -> Vec<(String, Ink, Colour)> {
        let used = |wanted| {
            marks.iter().any(|mark| matches!(mark, Mark::Bar { colour, .. } if *colour == wanted))
        };
        let used = KEY.into_iter().filter(|&(_, colour)| used(colour));
        used.map(|(label, colour)| (label.to_owned(), Ink::Solid, colour)).collect()
    }

    fn observe(&mut self, event: Event<'_>, scenario: &Scenario) {
        let at = event.at;
        match event.kind {
            EventKind::Started { container, .. } => {
                self.end(container, at, BLUE, true);
                self.doing[container] = Doing::Running(at);
            }
            EventKind::Exited { container, exit, killed_by, will_restart, .. } => {
                let by_itself = if exit == Exit::SUCCESS { GREEN } else { RED };
                self.end(container, at, killed_by.map_or(by_itself, |_| AMBER), true);
                let comes_back =
                    will_restart || (exit != Exit::SUCCESS && scenario.workload.job().is_some());
                self.doing[container] =
                    if comes_back { Doing::Waiting(at) } else { Doing::Nothing };
            }
            EventKind::PullFailed { container, .. } | EventKind::ConfigFailed { container, .. } => {
                if matches!(self.doing[container], Doing::Nothing) {
                    self.doing[container] = Doing::Waiting(at);
                }
            }
            EventKind::Finished(_) if scenario.workload.job().is_some() => {}
            EventKind::Deleted { .. }
            | EventKind::Finished(_)
            | EventKind::JobFailed(_)
            | EventKind::JobComplete => {
                (0..self.doing.len()).for_each(|container| self.end(container, at, BLUE, false));
            }
            _ => {}
        }
    }

    /// Draws what a container has been doing. Only a wait that ran its course shows its length.
    fn end(&mut self, container: usize, at: Instant, run_colour: Colour, whole: bool) {
        let lane = self.first_lane + container;
        let to = at.as_secs_f64();
        match std::mem::replace(&mut self.doing[container], Doing::Nothing) {
            Doing::Nothing => {}
            Doing::Running(since) => {
                let from = since.as_secs_f64();
                self.runs.push(Mark::Bar {
                    lane,
                    from,
                    to,
                    height: RUN_HEIGHT,
                    colour: run_colour,
                });
            }
            Doing::Waiting(since) => {
                let from = since.as_secs_f64();
                self.waits.push(Mark::Bar { lane, from, to, height: WAIT_HEIGHT, colour: PALE });
                let text = Span::from_secs((to - from).round() as u64).to_string();
                self.waits.extend(whole.then_some(Mark::Caption { lane, from, to, text }));
            }
        }
    }
}

/// The runs and waits of one trial up to `until`, with a panel for each scenario.
///
/// # Errors
/// If `until` is zero, or there would be too many runs.
pub fn timeline_chart(
    scenarios: &[(&str, &Scenario)],
    until: Span,
    timing: Timing,
) -> Result<Chart, Limit> {
    if until == Span::ZERO {
        return Err(Limit::Zero("the time"));
    }
    let mut chart = Chart::new("Runs and waits of one pod", POD_AGE, Axis::Time(until));
    let moments: Vec<_> =
        scenarios.iter().map(|(_, scenario)| moments_of(scenario, timing, until)).collect();
    for ((&(label, scenario), own), number) in scenarios.iter().zip(&moments).zip(1..) {
        for moment in own {
            if !moments.iter().all(|other| other.contains(moment)) {
                chart.moments.push(Moment::new(moment.at, format!("[{number}] {}", moment.text)));
            } else if number == 1 {
                chart.moments.push(moment.clone());
            }
        }
        chart.panels.push(Panel {
            title: if scenarios.len() > 1 { format!("[{number}] {label}") } else { String::new() },
            y: Axis::Lanes(scenario.containers.iter().map(|c| c.name.clone()).collect()),
            marks: Timeline::marks(scenario, timing, until, 0)?,
        });
    }
    chart.moments.sort_by_key(|moment| moment.at);
    let marks: Vec<_> = chart.panels.iter().flat_map(|panel| panel.marks.clone()).collect();
    chart.legend = Timeline::legend(&marks);
    Ok(chart)
}

/// What happens to the pod in this one trial, and its first wait at the cap.
fn moments_of(scenario: &Scenario, timing: Timing, until: Span) -> Vec<Moment> {
    let mut capped = None;
    let summary = scenario.simulate(timing, Instant::at(until), Detail::Runs, |event| {
        if let EventKind::Exited { capped: true, .. } = event.kind
            && event.is_followed
        {
            capped = Some(moments::capped(event.at.elapsed(), scenario.curve().cap));
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    let fixed_at = summary.fixed_at.map(|at| at.elapsed().into());
    moments::scheduled(scenario, fixed_at.as_ref(), until).chain(capped).collect()
}
