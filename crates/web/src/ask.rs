//! When does it restart, fail or recover? The answer, then the chart, then the table.

use crashloop_kernel::{RestartPolicy, Span};
use crashloop_report::values::{count, positive_time};
use crashloop_report::{
    Case, CommandLine, Comparison, Error, Plot, PlotKind, Question, Result, Timetable, Watch, When,
    WhenAnswer,
};

use crate::choices::Choices;
use crate::cron;
use crate::form::Form;
use crate::reply::{Part, Sink};
use crate::request::Request;
use crate::study::Study;

/// More would make the chart slower, and hardly move its band.
const MOST_CHART_TRIALS: u32 = 500;
const USUAL_ROWS: u32 = 100;
const MOST_ROWS: u32 = 100_000;
/// How far the chart goes when nothing ever happens.
const USUAL_CHART: Span = Span::from_secs(30 * 60);
const LONGEST_CHART: Span = Span::from_secs(24 * 60 * 60);

pub(crate) fn reply(request: &Request, form: &mut Form, send: Sink<'_>) -> Result<()> {
    let goal = match form.choice("when") {
        question if question == "schedule" => return cron::reply(request, form, send),
        moment if moment != "restarts" => moment,
        _ => form.choice("goal"),
    };
    let choices = Choices::of_pod(form, request.has_text())?;
    let horizon = form.take("horizon", positive_time)?;
    let until = form.take("until", positive_time)?;
    let every = form.take("every", positive_time)?;
    let restarts = form.take("restarts", |text| count(text, 1..=MOST_ROWS))?;
    let study = Study::read(request, form, &choices, send)?;

    let when: When =
        goal.parse().map_err(|question| Error::Missing { setting: "goal", question })?;
    let answers = when.with_horizon(horizon).compare(&study.cases, &study.sampling)?;
    let command = CommandLine::crashloop("when").word(&goal);
    send(study.answer(&answers, command.flag_if("horizon", horizon)));

    let goal_count = goal.parse().ok().filter(|&count: &u32| count > 0);
    let is_timeline = study.cases.iter().all(|case| suits_a_timeline(case, goal_count.is_some()));
    let End { end, limit } = until.map_or_else(|| End::just_past(&answers), End::at);
    let trials = answers.reports().iter().map(|report| report.answer().trials);
    let trials = trials.filter(|&trials| trials > 0).fold(MOST_CHART_TRIALS, u32::min);
    let plot = Plot::new(if is_timeline { PlotKind::Timeline } else { PlotKind::Restarts }, end);
    let drawing = plot.draw(&study.cases, &study.sampling.clone().with_trials(trials))?;
    send(Part::chart(drawing.chart, request.chart_width, limit.clone())?);

    let table = CommandLine::crashloop("table");
    let (timetable, command, limit) = match (restarts, every, goal_count) {
        (Some(last), ..) => (Timetable::Restarts(last), table.flag("restarts", last), None),
        (_, Some(every), _) => {
            let command = table.flag("until", end).flag("every", every);
            (Timetable::Steps { every, until: end }, command, limit)
        }
        _ if is_timeline => {
            let command = CommandLine::crashloop("watch").flag("until", end);
            send(study.table(
                "As kubectl get pods -w shows it",
                &Watch::new(end),
                command,
                limit,
            )?);
            return Ok(());
        }
        (.., Some(count)) if until.is_none() => {
            let last = count.min(USUAL_ROWS);
            let limit = format!("This stops at restart {last}. To see further, set --until.");
            let command = table.flag("restarts", last);
            (Timetable::Restarts(last), command, (last < count).then_some(limit))
        }
        _ => (Timetable::Until(end), table.flag("until", end), limit),
    };
    send(study.table("Timetable", &timetable, command, limit)?);
    Ok(())
}

/// Whether its runs and waits say more than RESTARTS would.
fn suits_a_timeline(case: &Case, asks_for_restarts: bool) -> bool {
    let scenario = case.scenario();
    scenario.restart_policy == RestartPolicy::Never
        || scenario.containers.iter().any(|container| container.obstruction.is_some())
        || (scenario.workload.job().is_some() && !asks_for_restarts)
}

/// How far the chart and the table go.
struct End {
    end: Span,
    /// What to say if that is short of the answer.
    limit: Option<String>,
}

impl End {
    fn at(end: Span) -> Self {
        Self { end, limit: None }
    }

    /// A whole minute a little after nearly every pod has reached the goal, or has ended otherwise.
    fn just_past(answers: &Comparison<WhenAnswer>) -> Self {
        let spreads = answers.reports().iter().map(|report| report.answer()).flat_map(|answer| {
            let endings = answer.failing.into_iter().chain(answer.completion);
            answer.seconds.into_iter().chain(endings.map(|ending| ending.seconds))
        });
        let end = spreads.map(|spread| spread.p95).reduce(f64::max).map_or(USUAL_CHART, |late| {
            Span::from_secs_f64(((late * 1.05 / 60.0).floor() + 1.0) * 60.0)
        });
        let limit = format!("This stops at {LONGEST_CHART}. To see further, set --until.");
        Self { end: end.min(LONGEST_CHART), limit: (end > LONGEST_CHART).then_some(limit) }
    }
}
