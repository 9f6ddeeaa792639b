//! Do these manifests allow enough time? The verdict, then the findings; or else the fixed text.

use crashloop_report::check::{Check, Release, Review};
use crashloop_report::{CommandLine, Error, Question, Result, Sampling, Source, plain};

use crate::form::Form;
use crate::reply::{Part, Sink};
use crate::request::{Fix, Request};

pub(crate) fn reply(request: &Request, form: &mut Form, send: Sink<'_>) -> Result<()> {
    let check = Check::new().with_cluster(form.take_cluster()?);
    let check = form.take_all(|_| true, check, Check::with)?;
    let source = request.source()?;
    let report = check.ask(&Release::from(&source), &Sampling::default());
    // With one file, nothing else can be at fault.
    let report = report.map_err(|error| match error {
        Error::Usage(problem) => Error::input(source.name(), problem),
        other => other,
    })?;
    let review = report.answer();
    let refusal = match request.fix.map(|fix| fixed(review, fix, &source)) {
        Some(Ok(text)) => {
            send(Part::Fixed { text });
            return Ok(());
        }
        // The review still holds, so it is sent as well.
        Some(Err(error)) => Err(Error::Usage(error.to_string())),
        None => Ok(()),
    };

    let command = CommandLine::crashloop("check").word(source.name()).and(&form.flags);
    let [answer, details] = Part::both(&report, &command)?;
    send(answer);
    send(Part::Findings {
        lines: review.findings.iter().map(|finding| finding.line).collect(),
        fixes: review.changes.iter().map(|change| plain(change.label()).into_owned()).collect(),
    });
    send(details);
    refusal
}

fn fixed(review: &Review, fix: Fix, source: &Source) -> Result<String> {
    match fix {
        Fix::All => review.apply(source),
        Fix::One(index) => match review.changes.get(index) {
            Some(change) => change.apply(source),
            None => Err(Error::Usage("there is no such fix".to_owned())),
        },
    }
}
