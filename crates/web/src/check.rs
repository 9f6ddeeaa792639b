//! Do these manifests allow enough time? The verdict and the times, then the findings.

use crashloop_report::check::{Check, Release};
use crashloop_report::{Error, Format, Question, Sampling};

use crate::Request;
use crate::blocks;
use crate::form::{self, Form};
use crate::reply::{Column, Part, Problem};

const FILE: &str = "manifests.yaml";

pub(crate) fn reply(
    request: &Request,
    mut form: Form,
    send: &mut dyn FnMut(Part),
) -> Result<(), Problem> {
    let mut check = Check::new().with_cluster(form.take_cluster()?);
    for flag in &form.flags {
        check =
            check.with(&flag.name, &flag.text).map_err(|error| flag.problem(error.problem()))?;
        form.command.flag(&flag.name, &flag.text);
    }
    let release = Release::from(&form::source(FILE, &request.text)?);
    let report = check.ask(&release, &Sampling::default()).map_err(|error| match error {
        Error::Usage(_) => form::in_text(error),
        _ => form::blame(error, &form.flags),
    })?;

    let (answer, blocks) = blocks::split(blocks::parse(&report.render(Format::Markdown)?));
    send(Part::Answer {
        columns: vec![Column { label: None, blocks: answer }],
        remarks: report.remarks(Format::Markdown),
        command: form.command.after(["check", FILE]).to_string(),
    });
    send(Part::Details { blocks, csv: report.render(Format::Csv)?, command: None });
    Ok(())
}
