//! The two pictures: one run with its alerts, and a sweep.

use crashloop_analysis::Chart;
use crashloop_analysis::chart::{AMBER, Axis, BLUE, Colour, Ink, Mark, PALE, Panel, colour};
use crashloop_analysis::plot::Timeline;
use crashloop_kernel::{Scenario, Timing};

use crate::error::{AlertError, validate};
use crate::metrics::subject::Subject;
use crate::monitoring::Monitoring;
use crate::rules::rule::Rule;
use crate::simulate::firing::Firing;
use crate::simulate::plan::Plan;
use crate::simulate::states::{State, stretches};
use crate::sweep::Sweep;

const BAR_HEIGHT: f64 = 0.6;

/// The pod's runs in one trial, above the spans in which each rule is pending and firing. Rules that
/// cannot be checked are left out.
///
/// # Errors
/// As [`check`](super::check), or if there are too many runs to draw.
pub fn run_chart(
    scenario: &Scenario,
    rules: &[Rule],
    monitoring: &Monitoring,
    timing: Timing,
) -> Result<Chart, AlertError> {
    Subject::unnamed(scenario).run_chart(rules, monitoring, timing)
}

impl Subject<'_> {
    /// Like [`run_chart`], for a workload whose manifest is known. A rule that needs all the replicas
    /// gets a trial of its own, whose pods are not drawn.
    ///
    /// # Errors
    /// As [`run_chart`].
    pub fn run_chart(
        self,
        rules: &[Rule],
        monitoring: &Monitoring,
        timing: Timing,
    ) -> Result<Chart, AlertError> {
        validate(monitoring)?;
        let scenario = self.scenario;
        let runs = Timeline::marks(scenario, timing, monitoring.until, 0)?;
        let key = [(State::Pending, "pending", colour(5)), (State::Firing, "firing", colour(6))];

        let (mut names, mut spans) = (Vec::new(), Vec::new());
        for plan in rules.iter().flat_map(|rule| Plan::new(rule, self, monitoring)) {
            let scraped = plan.scrape(self, monitoring, timing);
            let ticks = plan.ticks(&scraped);
            scraped.size(ticks)?;
            let Ok(run) = plan.run(&scraped, ticks) else { continue };
            for (state, _, colour) in key {
                spans.extend(stretches(&run.states, |&at| at == state).map(|span| Mark::Bar {
                    lane: names.len(),
                    from: ticks.instant(span.start).as_secs_f64(),
                    to: ticks.instant(span.end).as_secs_f64(),
                    height: if state == State::Firing { BAR_HEIGHT } else { BAR_HEIGHT / 2.0 },
                    colour,
                }));
            }
            names.push(plan.rule.name.clone());
        }

        let mut chart = Chart::new(
            "One pod and its alerts",
            "Time since the pod was created",
            Axis::Time(monitoring.until),
        );
        chart.legend = Timeline::legend(&runs);
        chart.legend.extend(key.map(|(_, label, colour)| (label.to_owned(), Ink::Solid, colour)));
        let containers = scenario.containers.iter().map(|container| container.name.clone());
        chart.panels = vec![
            Panel { title: "Runs".into(), y: Axis::Lanes(containers.collect()), marks: runs },
            Panel { title: "Alerts".into(), y: Axis::Lanes(names), marks: spans },
        ];
        Ok(chart)
    }
}

/// For each rule of a sweep, a panel that shows at each run time what share of pods it catches, and
/// what share it lets go of or misses. `rules` are those that were swept.
pub fn sweep_chart(sweep: &Sweep, rules: &[Rule]) -> Chart {
    type Share = fn(&Firing) -> f64;
    // Each is drawn over the one before.
    let layers: [(&str, Colour, Share); 3] = [
        ("missed", PALE, |_| 1.0),
        ("fires, but flaps or clears too soon", AMBER, |firing| firing.probability),
        ("fires and stays firing", BLUE, |firing| firing.probability - firing.lapse_probability),
    ];
    let x = Axis::LogTime(*sweep.range.start(), *sweep.range.end());
    let mut chart = Chart::new("Which crash loops each rule catches", "Length of each run", x);
    chart.legend =
        layers.iter().rev().map(|&(label, colour, _)| (label.into(), Ink::Solid, colour)).collect();

    for (rule, swept) in rules.iter().zip(&sweep.rules) {
        let Ok(swept) = swept else { continue };
        let drawn =
            layers.iter().filter(|layer| swept.points.iter().any(|at| layer.2(&at.1) > 0.0));
        let marks = drawn.map(|&(_, colour, share)| {
            let top = swept.points.iter().map(|(run, firing)| (run.as_secs_f64(), share(firing)));
            let floor =
                [sweep.range.end(), sweep.range.start()].map(|run| (run.as_secs_f64(), 0.0));
            Mark::Path { points: top.chain(floor).collect(), ink: Ink::Solid, colour }
        });
        let title = format!("{}: share of pods", rule.name);
        chart.panels.push(Panel { title, y: Axis::Share, marks: marks.collect() });
    }
    chart
}
