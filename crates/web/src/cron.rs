//! What becomes of a CronJob's runs? The answer, then the timeline, then the figures.

use crashloop_report::values::positive_time;
use crashloop_report::{CommandLine, Cron, Question, Result};

use crate::choices::Choices;
use crate::form::Form;
use crate::reply::{Part, Sink};
use crate::request::Request;
use crate::study::Study;

pub(crate) fn reply(request: &Request, form: &mut Form, send: Sink<'_>) -> Result<()> {
    let mut choices = Choices::of_pod(form, request.has_text())?;
    choices.needed.insert(0, ("schedule", "when is it due?"));
    let until = form.take("until", positive_time)?;
    let study = Study::read(request, form, &choices, send)?;

    let cron = Cron::default().with_until(until);
    let answers = cron.compare(&study.cases, &study.sampling)?;
    send(study.answer(&answers, CommandLine::crashloop("cron").flag_if("until", until)));
    send(Part::chart(cron.chart(&study.cases, &study.sampling)?, request.chart_width, None)?);
    send(Part::figures(&answers)?);
    Ok(())
}
