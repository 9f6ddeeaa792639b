//! How does a rollout go? The answer, then the chart, then the figures.

use crashloop_report::values::positive_time;
use crashloop_report::{CommandLine, Question, Result, Rollout};

use crate::choices::Choices;
use crate::form::Form;
use crate::reply::{Part, Sink};
use crate::request::Request;
use crate::study::Study;

pub(crate) fn reply(request: &Request, form: &mut Form, send: Sink<'_>) -> Result<()> {
    let choices = Choices::of_release(form)?;
    let timeout = form.take("timeout", positive_time)?;
    let until = form.take("until", positive_time)?;
    let is_first = form
        .take("first", |text| if text.is_empty() { Ok(true) } else { text.parse() })?
        .unwrap_or(false);
    let study = Study::read(request, form, &choices, send)?;

    let rollout =
        Rollout::default().with_timeout(timeout).with_until(until).with_first_install(is_first);
    let answers = rollout.compare(&study.cases, &study.sampling)?;
    let command = CommandLine::crashloop(if is_first { "rollout --first" } else { "rollout" });
    send(study.answer(&answers, command.flag_if("timeout", timeout).flag_if("until", until)));
    send(Part::chart(rollout.chart(&study.cases, &answers), request.chart_width, None)?);
    send(Part::figures(&answers)?);
    Ok(())
}
