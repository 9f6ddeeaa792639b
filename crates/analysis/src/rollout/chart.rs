//! Old and new Ready pods over time.

use crashloop_kernel::{Scenario, Span, Start, Tool};

use super::course::{Course, Plan, RolloutOutcome, progress_deadline};
use super::forecast::RolloutForecast;
use crate::chart::{
    Axis, Chart, Colour, GREEN, GREY, Ink, Mark, Moment, PALE, Panel, RED, colour, steps,
};
use crate::output::words::{about, tag};

/// The light blue of the palette, on which the marks of moments still show.
const SKY: usize = 5;
/// More columns than this cannot be told apart.
const COLUMNS: u64 = 1000;
/// What a bad version does shows within this time.
const AFTERMATH: Span = Span::from_secs(600);

/// One case of a chart.
pub(super) struct Drawn<'a> {
    pub name: &'a str,
    pub scenario: &'a Scenario,
    pub forecast: &'a RolloutForecast,
}

/// The pods that serve from one moment on.
#[derive(Clone, Copy)]
struct Level {
    at: Span,
    old: u32,
    all: u32,
}

/// A panel for each case, with the trial that stands for its commonest outcome.
pub(super) fn chart(plan: &Plan, cases: &[Drawn<'_>]) -> Chart {
    let worth_showing = cases.iter().map(|case| worth_showing(case.forecast.typical()));
    let latest = worth_showing.chain(plan.timeout).fold(Span::from_secs(10), Span::max);
    let until = plan.until.unwrap_or(Span::from_secs_f64(1.1 * latest.as_secs_f64()));
    let (title, x_title) = match plan.start {
        Start::Install => ("Ready pods in a first install", "Time since the install"),
        Start::Update => ("Ready pods in a rollout", "Time since the update"),
    };
    let mut chart = Chart::new(title, x_title, Axis::Time(until));
    for (index, case) in cases.iter().enumerate() {
        let label = |text: &str| match cases {
            [_] => text.to_owned(),
            _ => format!("{} {text}", tag(index)),
        };
        let title = if cases.len() > 1 { label(case.name) } else { String::new() };
        chart.panels.push(panel(plan, case, until, title));
        let own = moments(case.forecast.typical());
        chart.moments.extend(own.map(|moment| Moment { text: label(&moment.text), ..moment }));
    }
    if let [only] = cases {
        chart.moments.extend(deadline_that_holds(only, until));
    }
    let timeout = plan.timeout.map(|timeout| moment(timeout, format!("timeout {timeout}"), RED));
    chart.moments.extend(timeout);
    chart.moments.retain(|moment| moment.at <= until);
    chart.moments.sort_by_key(|moment| moment.at);
    let new = colour(SKY);
    let old = (plan.start == Start::Update).then_some(("old pods", Ink::Solid, PALE));
    let key =
        old.into_iter().chain([("new pods", Ink::Solid, new), ("replicas", Ink::Dashed, GREY)]);
    chart.legend = key.map(|(label, ink, colour)| (label.to_owned(), ink, colour)).collect();
    chart
}

/// By this time a reader has seen what the trial has to show.
pub(super) fn worth_showing(course: &Course) -> Span {
    let low = course.fewest_after_success.unwrap_or(course.fewest).first_at;
    match course.outcome {
        RolloutOutcome::Succeeds
        | RolloutOutcome::SucceedsLate
        | RolloutOutcome::Fails
        | RolloutOutcome::OnDelete => {
            course.last_advance.max(course.first_new_ready.unwrap_or_default())
        }
        RolloutOutcome::SucceedsThenBreaks | RolloutOutcome::Hangs | RolloutOutcome::Stalls => {
            (course.last_advance.max(low) + AFTERMATH).min(course.end)
        }
        RolloutOutcome::Unfinished => course.end,
    }
}

fn panel(plan: &Plan, case: &Drawn<'_>, until: Span, title: String) -> Panel {
    let levels = levels(plan, case, until);
    let end = until.as_secs_f64();
    let area = |height: fn(&Level) -> u32, colour: Colour| {
        let top = levels.iter().map(|level| (level.at.as_secs_f64(), height(level).into()));
        let points = [steps(top, end), vec![(end, 0.0), (0.0, 0.0)]].concat();
        Mark::Path { points, ink: Ink::Solid, colour }
    };
    let replicas = f64::from(case.forecast.replicas);
    let wanted = vec![(0.0, replicas), (end, replicas)];
    let highest = levels.iter().map(|level| level.all.into()).fold(replicas, f64::max);
    Panel {
        title,
        y: Axis::Number { highest, whole: true },
        marks: vec![
            area(|level| level.all, colour(SKY)),
            area(|level| level.old, PALE),
            Mark::Path { points: wanted, ink: Ink::Dashed, colour: GREY },
        ],
    }
}

/// Of the changes in one column, the lowest and the last are kept.
fn levels(plan: &Plan, case: &Drawn<'_>, until: Span) -> Vec<Level> {
    let column = |level: &Level| level.at.as_millis() / until.as_millis().div_ceil(COLUMNS);
    let mut levels: Vec<Level> = Vec::new();
    let plan = Plan { until: Some(until), ..*plan };
    plan.follow_with(case.scenario, case.forecast.typical().timing, |at, status| {
        let level = Level { at, old: status.ready_old, all: status.ready_old + status.ready_new };
        match &mut levels[..] {
            [.., lowest, last] if column(lowest) == column(&level) => {
                if last.all < lowest.all {
                    *lowest = Level { at: lowest.at, ..*last };
                }
                *last = level;
            }
            _ => levels.push(level),
        }
    });
    levels
}

fn moments(course: &Course) -> impl Iterator<Item = Moment> {
    let done = course.done(Tool::Kubectl);
    let is_early = |&helm: &Span| done.is_none_or(|done| helm + Span::SECOND < done);
    let moments = [
        ("done", done, GREEN),
        ("Helm 3 returns", course.done(Tool::Helm3).filter(is_early), GREY),
        ("progress deadline passes", course.failed(Tool::Kubectl), RED),
    ];
    moments.into_iter().filter_map(|(what, at, colour)| {
        Some(moment(at?, format!("{what} at {}", about(at?.as_secs_f64())), colour))
    })
}

/// A deadline counts from the last progress, so it is drawn from the start of the longest wait.
fn deadline_that_holds(case: &Drawn<'_>, until: Span) -> Option<Moment> {
    let course = case.forecast.typical();
    let deadline = progress_deadline(case.scenario)?;
    let at = course.longest_stall.from + deadline;
    let text = match at <= until {
        true => format!("progress deadline, {deadline} into the longest wait"),
        false => format!("progress deadline of {deadline}: off the chart"),
    };
    (course.outcome == RolloutOutcome::Succeeds).then(|| moment(at.min(until), text, GREY))
}

fn moment(at: Span, text: String, colour: Colour) -> Moment {
    Moment { at, text, colour }
}
