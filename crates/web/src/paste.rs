//! What does this kubectl output mean? The answer, then the timeline, then the rest.

use crashloop_report::explain::{Explain, Paste, Timestamp};
use crashloop_report::values::count;
use crashloop_report::{CommandLine, Question, Result};

use crate::form::Form;
use crate::reply::{Part, Sink};
use crate::request::Request;

pub(crate) fn reply(request: &Request, form: &mut Form, send: Sink<'_>) -> Result<()> {
    let target = form.take("to", |text| count(text, 1..=i32::MAX.unsigned_abs()))?;
    let now =
        form.take("now", |text| text.parse::<Timestamp>().map(|now| (now, text.to_owned())))?;
    let (now, now_as_typed) = now.unzip();
    let cluster = form.take_cluster()?;
    let sampling = form.take_sampling()?;
    form.finish()?;

    let source = request.source()?;
    let question = Explain::new().with_target(target).with_now(now).with_cluster(cluster);
    let report = question.ask(&Paste::read(&source)?, &sampling)?;

    let command = CommandLine::crashloop("explain").word(source.name());
    let command = command.flag_if("to", target).flag_if("now", now_as_typed).and(&form.flags);
    let [answer, details] = Part::both(&report, &command)?;
    send(answer);
    if let Some(timeline) = report.answer().timeline() {
        send(Part::chart(timeline, request.chart_width, None)?);
    }
    send(details);
    Ok(())
}
