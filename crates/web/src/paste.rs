//! What does this kubectl output mean? The answer, then the timeline, then the rest.

use crashloop_report::explain::paste::Timestamp;
use crashloop_report::explain::{Explain, Paste};
use crashloop_report::{Format, Question};

use crate::Request;
use crate::blocks;
use crate::form::{self, Form};
use crate::reply::{Column, Part, Problem};

const FILE: &str = "pasted.txt";

pub(crate) fn reply(
    request: &Request,
    mut form: Form,
    send: &mut dyn FnMut(Part),
) -> Result<(), Problem> {
    let given = form.flags.clone();
    let question = Explain::new()
        .with_target(form.take("to", |text| form::count(text, i32::MAX.unsigned_abs()))?)
        .with_now(form.take("now", |text| moment(text, request.clock))?)
        .with_cluster(form.take_cluster()?);
    let sampling = form.take_sampling()?;
    if let Some(flag) = form.flags.first() {
        return Err(flag.problem("there is no such setting"));
    }
    let paste = Paste::read(&form::source(FILE, &request.text)?).map_err(form::in_text)?;
    let report = question.ask(&paste, &sampling).map_err(|error| form::blame(error, &given))?;

    let (answer, blocks) = blocks::split(blocks::parse(&report.render(Format::Markdown)?));
    send(Part::Answer {
        columns: vec![Column { label: None, blocks: answer }],
        remarks: report.remarks(Format::Markdown),
        command: form.command.after(["explain", FILE]).to_string(),
    });
    if let Some(timeline) = report.answer().timeline() {
        send(Part::chart(timeline, request.chart_width)?);
    }
    send(Part::Details { blocks, csv: report.render(Format::Csv)?, command: None });
    Ok(())
}

fn moment(text: &str, clock: i64) -> Result<Timestamp, String> {
    match Timestamp::from_unix(clock) {
        Some(now) if text.eq_ignore_ascii_case("now") => Ok(now),
        _ => text.parse().map_err(|error| format!("{error}, or say `now`")),
    }
}
