//! The three pictures: one trial with its alerts, a sweep, and a survey.

use std::ops::RangeInclusive;

use crashloop_analysis::chart::{AMBER, Axis, BLUE, Colour, Ink, Mark, PALE, Panel, RED, colour};
use crashloop_analysis::output::words::{about, counted};
use crashloop_analysis::plot::Timeline;
use crashloop_analysis::{Chart, Result, Sampling};
use crashloop_kernel::{Scenario, Span, Timing};

use crate::metrics::{Scraped, Subject};
use crate::monitoring::Monitoring;
use crate::rules::Rule;
use crate::simulate::{Checked, Firing, Plan, Run, State, stretches};
use crate::sweep::RuleSweep;
use crate::words::survey::SurveyAnswer;

const BAR_HEIGHT: f64 = 0.6;
/// With more rules than this, the chart of a trial leaves out those that are never pending.
const FEW_LANES: usize = 4;
const MOST_LANES: usize = 20;

/// One rule in one trial.
pub(crate) struct Lane {
    name: String,
    run: Run,
}

impl Lane {
    /// A rule that cannot be checked has none. One that needs all the replicas gets a trial of its
    /// own, whose pods are not drawn.
    pub(crate) fn of(
        rule: &Rule,
        subject: &Subject,
        monitoring: &Monitoring,
        timing: Timing,
    ) -> Option<Self> {
        let plan = Plan::new(rule, subject, monitoring).ok()?;
        let scraped = Scraped::new(subject, plan.sight, monitoring, timing, &mut |_, _| {});
        Some(Self { name: rule.name.clone(), run: plan.run(&scraped, plan.ticks(&scraped)).ok()? })
    }

    fn first(&self, state: State) -> Option<i64> {
        self.run.states.iter().position(|&own| own == state).map(|tick| self.run.ticks.at(tick))
    }
}

/// The pod's runs in the sample's first trial, above the spans in which rules are pending and firing.
pub(crate) fn of_trial(
    scenario: &Scenario,
    mut lanes: Vec<Lane>,
    until: Span,
    sampling: &Sampling,
) -> Result<Chart> {
    let title = pick(&mut lanes);
    let key = [(State::Pending, "pending", colour(5)), (State::Firing, "firing", colour(6))];
    let mut spans = Vec::new();
    for (lane, Lane { run, .. }) in lanes.iter().enumerate() {
        for (state, _, colour) in key {
            spans.extend(stretches(&run.states, |&at| at == state).map(|span| Mark::Bar {
                lane,
                from: run.ticks.instant(span.start).as_secs_f64(),
                to: run.ticks.instant(span.end).as_secs_f64(),
                height: if state == State::Firing { BAR_HEIGHT } else { BAR_HEIGHT / 2.0 },
                colour,
            }));
        }
    }

    let runs = Timeline::marks(scenario, sampling.timing(0), until, 0)?;
    let mut chart =
        Chart::new("One pod and its alerts", "Time since the pod was created", Axis::Time(until));
    chart.legend = Timeline::legend(&runs);
    chart.legend.extend(key.map(|(_, label, colour)| (label.to_owned(), Ink::Solid, colour)));
    let containers = scenario.containers.iter().map(|container| container.name.clone());
    let names = lanes.into_iter().map(|lane| lane.name);
    chart.panels = vec![
        Panel { title: "Runs".into(), y: Axis::Lanes(containers.collect()), marks: runs },
        Panel { title, y: Axis::Lanes(names.collect()), marks: spans },
    ];
    chart.mark_moments(&[scenario], until, sampling);
    Ok(chart)
}

/// Keeps the lanes that are worth their room, in the order of firing, and gives their title.
fn pick(lanes: &mut Vec<Lane>) -> String {
    let all = lanes.len();
    if all <= FEW_LANES {
        return "Alerts".into();
    }
    lanes.sort_by_key(|lane| {
        [State::Firing, State::Pending].map(|state| lane.first(state).unwrap_or(i64::MAX))
    });
    let is_active = |lane: &&Lane| lane.run.states.iter().any(|&state| state != State::Inactive);
    let active = lanes.iter().filter(is_active).count();
    lanes.truncate(active.clamp(1, MOST_LANES));
    let all = counted(all as u64, "rule");
    match active {
        0 => format!("Alerts: none of {all} is ever pending"),
        1..=MOST_LANES => format!("Alerts: the {active} of {all} that are ever pending or firing"),
        _ => format!(
            "Alerts: the first {MOST_LANES} of the {active} rules that are ever pending or firing"
        ),
    }
}

/// For each rule of a sweep, a panel that shows at each run time what share of pods it catches, and
/// what share it lets go of or misses.
pub(crate) fn of_sweep(
    runs: RangeInclusive<Span>,
    rules: &[Rule],
    sweeps: &[Checked<RuleSweep>],
) -> Chart {
    type Share = fn(&Firing) -> f64;
    // Each is drawn over the one before.
    let layers: [(&str, Colour, Share); 3] = [
        ("missed", PALE, |_| 1.0),
        ("fires, but flaps or clears too soon", AMBER, |firing| firing.probability),
        ("fires and stays firing", BLUE, |firing| firing.probability - firing.lapse_probability),
    ];
    let x = Axis::LogTime(*runs.start(), *runs.end());
    let mut chart = Chart::new("Which crash loops each rule catches", "Length of each run", x);
    chart.legend =
        layers.iter().rev().map(|&(label, colour, _)| (label.into(), Ink::Solid, colour)).collect();

    let checked =
        rules.iter().zip(sweeps).filter_map(|(rule, one)| Some((rule, one.as_ref().ok()?)));
    let mut checked: Vec<_> = checked.collect();
    let fires = |swept: &RuleSweep| swept.points.iter().any(|(_, one)| one.probability > 0.0);
    let silent = checked.iter().filter(|(_, swept)| !fires(swept)).count();
    if checked.len() > FEW_LANES && (1..checked.len()).contains(&silent) {
        checked.retain(|(_, swept)| fires(swept));
        chart.title += &format!(" (without the {silent} that catch none)");
    }
    for (rule, swept) in checked {
        let drawn =
            layers.iter().filter(|layer| swept.points.iter().any(|at| layer.2(&at.1) > 0.0));
        let marks = drawn.map(|&(_, colour, share)| {
            let top = swept.points.iter().map(|(run, firing)| (run.as_secs_f64(), share(firing)));
            let floor = [runs.end(), runs.start()].map(|run| (run.as_secs_f64(), 0.0));
            Mark::Path { points: top.chain(floor).collect(), ink: Ink::Solid, colour }
        });
        let title = format!("{}: share of pods", rule.name);
        chart.panels.push(Panel { title, y: Axis::Share, marks: marks.collect() });
    }
    chart
}

impl SurveyAnswer {
    /// Draws for how long each failure goes unnoticed, and which rule ends that.
    pub fn chart(&self) -> Chart {
        let key = [("no rule has fired", RED), ("caught", BLUE), ("caught only in part", AMBER)];
        let firsts =
            self.failures.iter().map(|one| one.first_firing_seconds.map(|first| first.p50));
        // Late rules would squeeze the rest, so the axis leaves room for a caption and no more.
        let latest = firsts.clone().flatten().fold(600.0, f64::max);
        let until = (latest * 2.0).min(self.until_seconds);
        let mut marks = Vec::new();
        for (lane, (failure, first)) in self.failures.iter().zip(firsts).enumerate() {
            let bar =
                |from, to, colour| Mark::Bar { lane, from, to, height: BAR_HEIGHT / 2.0, colour };
            let noticed = first.unwrap_or(until).min(until);
            marks.push(bar(0.0, noticed, key[0].1));
            if noticed < until {
                marks.push(bar(noticed, until, key[if failure.caught { 1 } else { 2 }].1));
            }
            let text = match failure.first_rule.as_ref().zip(first) {
                Some((rule, first)) => format!("{rule}, after {}", about(first)),
                None => format!("none within {}", about(self.until_seconds)),
            };
            let from = if noticed <= until / 2.0 { noticed } else { 0.0 };
            marks.push(Mark::Caption { lane, from, to: until, text });
        }
        let x = Axis::Time(Span::from_secs_f64(until));
        let mut chart =
            Chart::new("The first rule to fire for each failure", "Time since it began", x);
        let is_used = |&(_, wanted): &(&str, Colour)| {
            marks.iter().any(|mark| matches!(mark, Mark::Bar { colour, .. } if *colour == wanted))
        };
        let used = key.into_iter().filter(is_used);
        chart.legend = used.map(|(label, colour)| (label.into(), Ink::Solid, colour)).collect();
        let names = self.failures.iter().map(|failure| failure.name.to_owned());
        chart.panels =
            vec![Panel { title: "Failures".into(), y: Axis::Lanes(names.collect()), marks }];
        chart
    }
}
