//! When does RESTARTS reach N? The answer, then the chart, then the table.

use crashloop_kernel::Span;
use crashloop_report::{
    Case, Comparison, Format, Plot, PlotKind, Question, Settings, Timetable, When, WhenAnswer,
    plain, values,
};

use crate::Request;
use crate::blocks::{self, Block};
use crate::form::{self, Form};
use crate::reply::{Column, Part, Problem};

const FILE: &str = "pod.yaml";
/// More would make the chart slower, and hardly move its band.
const MOST_CHART_TRIALS: u32 = 500;
const MOST_ROWS: u32 = 100;
/// How far the chart goes when the goal is never reached.
const USUAL_CHART: Span = Span::from_secs(30 * 60);
const LONGEST_CHART: Span = Span::from_secs(24 * 60 * 60);

pub(crate) fn reply(
    request: &Request,
    mut form: Form,
    send: &mut dyn FnMut(Part),
) -> Result<(), Problem> {
    let goal = form.remove("goal").map(|flag| flag.text).unwrap_or_default();
    let when: When = goal.parse().map_err(|cause| Problem::new(Some("goal"), cause))?;
    // Of the matching commands only `table` takes this.
    let until = form.remove("until");
    let until =
        until.map(|flag| values::positive_time(&flag.text).map_err(|cause| flag.problem(cause)));
    let until = until.transpose()?;
    let sampling = form.take_sampling()?;
    let cases = cases(request, &mut form)?;

    let answers = when.compare(&cases, &sampling)?;
    // CSV has no place for what was assumed, so its remarks begin with that.
    let remarks = answers.remarks(Format::Csv);
    let command = form.command.after(["when", &goal]).to_string();
    send(Part::Answer { columns: columns(&cases, &answers), remarks, command });

    let end = until.unwrap_or_else(|| chart_end(&answers));
    let trials = answers.reports().iter().map(|report| report.answer().trials);
    let trials = trials.filter(|&trials| trials > 0).fold(MOST_CHART_TRIALS, u32::min);
    let plot = Plot::new(PlotKind::Restarts, end);
    let drawing = plot.draw(&cases, &sampling.clone().with_trials(trials))?;
    send(Part::chart(drawing.chart, request.chart_width)?);

    let rows = goal.parse().ok().filter(|&count| count > 0 && until.is_none());
    let (timetable, (flag, extent)) = match rows.map(|count: u32| count.min(MOST_ROWS)) {
        Some(rows) => (Timetable::Restarts(rows), ("--restarts", rows.to_string())),
        None => (Timetable::Until(end), ("--until", end.to_string())),
    };
    let command = form.command.after(["table", flag, &extent]).to_string();
    let tables = timetable.compare(&cases, &sampling)?;
    let mut blocks = blocks::parse(&tables.render(Format::Markdown)?);
    // What was assumed comes last, and stands under the answer already.
    blocks.pop();
    send(Part::Details { blocks, csv: tables.render(Format::Csv)?, command: Some(command) });
    Ok(())
}

/// The base, and the second case if anything is changed for it.
fn cases(request: &Request, form: &mut Form) -> Result<Vec<Case>, Problem> {
    let mut base = Settings::new();
    if !request.text.trim().is_empty() {
        base = base.with_manifests(form::source(FILE, &request.text)?);
    }
    let base = form::apply(base, &form.flags)?;
    let changes = form::apply(Settings::new(), &form.compared)?;
    form.command.settings(&base);

    let first = Case::from_settings(&base).map_err(|error| form::blame(error, &form.flags))?;
    if form.compared.is_empty() {
        return Ok(vec![first]);
    }
    let label = changes.to_string();
    form.command.flag("compare", &label);
    let second = Case::from_settings(&base.changed_by(&changes))
        .map_err(|error| form::blame(error, &[&form.flags[..], &form.compared].concat()))?;
    Ok(vec![first, second.with_label(label)])
}

fn columns(cases: &[Case], answers: &Comparison<WhenAnswer>) -> Vec<Column> {
    let columns = cases.iter().zip(answers.reports()).map(|(case, report)| Column {
        label: (cases.len() > 1).then(|| plain(case.label()).into_owned()),
        blocks: report.sentences().iter().map(|sentence| Block::text(&plain(sentence))).collect(),
    });
    columns.collect()
}

/// A whole minute a little after nearly every pod has reached the goal.
fn chart_end(answers: &Comparison<WhenAnswer>) -> Span {
    let late = answers.reports().iter().filter_map(|report| Some(report.answer().seconds?.p95));
    late.reduce(f64::max).map_or(USUAL_CHART, |seconds| {
        Span::from_secs_f64(((seconds * 1.05 / 60.0).floor() + 1.0) * 60.0).min(LONGEST_CHART)
    })
}
