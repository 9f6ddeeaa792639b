//! An explanation for people: shared causes first, then one pod in full or many in a line each.

use crashloop_analysis::Report;
use crashloop_analysis::output::{Block, words};

use super::overview;
use crate::answer::{Cause, ExplainAnswer, PodAnswer};
use crate::infer::{Kind, Verdict};
use crate::note::ExplainNote;

/// No more shared causes than this are written out, and no more Jobs.
const MOST_GROUPS: usize = 10;
/// Under a table, no more pods than this have their messages quoted.
const MOST_QUOTED: usize = 5;

pub(crate) fn blocks(report: &Report<ExplainAnswer>) -> Vec<Block> {
    let answer = report.answer();
    let causes = answer.shared_causes.iter().map(|cause| &cause.sentences);
    let mut blocks = groups(causes, "more groups of pods share a cause");
    blocks
        .extend(groups(answer.jobs.iter().map(|job| &job.sentences), "more Jobs have failed pods"));

    let shown = answer.worst_first();
    let mut closing: Vec<String> = match shown[..] {
        [] => {
            blocks.extend(answer.jobs.first().map(|job| code("Run next:", &job.commands)));
            Vec::new()
        }
        [only] => {
            blocks.push(Block::Sentences(only.sentences.to_vec()));
            blocks.extend(log(only));
            blocks.push(code("Run next:", &only.commands));
            only.notes.iter().map(ToString::to_string).collect()
        }
        [worst, ..] => {
            blocks.push(Block::Table(overview::table(&shown, answer.target)));
            blocks.push(Block::List { lead: "Why:".into(), items: quotes(&shown) });
            blocks.extend(shown.iter().filter_map(|pod| log(pod)));
            blocks.push(code("Run next, for the first:", &worst.commands));
            common_notes(&shown)
        }
    };
    closing.extend(quiet(&answer.pods, shown.len()));
    if !answer.unreadable.is_empty() {
        let lines = words::some_of(answer.unreadable.iter().map(|line| line.line.to_string()));
        let noun = if answer.unreadable.len() == 1 { "line" } else { "lines" };
        closing.push(format!("Not read, and so not answered: {noun} {lines}."));
    }
    let rests_on_waits = |pod: &&PodAnswer| match pod.shown_outlook() {
        Some(first) => first.kind != Kind::Pull && !first.is_slow,
        None => pod.reason.is_some(),
    };
    let assumed = report.assumed().filter(|_| shown.iter().any(rests_on_waits));
    closing.extend(assumed.map(|assumed| format!("Assumed: {assumed}.")));
    blocks.push(Block::Sentences(closing));
    blocks
}

fn groups<'a>(groups: impl ExactSizeIterator<Item = &'a Vec<String>>, rest: &str) -> Vec<Block> {
    let more = groups.len().saturating_sub(MOST_GROUPS);
    let more =
        (more > 0).then(|| Block::sentence(format!("{more} {rest}; the JSON has them all.")));
    groups.take(MOST_GROUPS).cloned().map(Block::Sentences).chain(more).collect()
}

fn code(lead: &str, lines: &[String]) -> Block {
    Block::Code { lead: lead.into(), text: lines.join("\n") }
}

fn log(pod: &PodAnswer) -> Option<Block> {
    let run = pod.failed_run.as_ref().filter(|run| !run.log.is_empty())?;
    let lead = format!("The log of {} in {} ends:", run.container, overview::name(pod));
    Some(code(&lead, &run.log))
}

/// What the paste says of the worst pods, each message once.
fn quotes(pods: &[&PodAnswer]) -> Vec<String> {
    let mut said = Vec::new();
    let mut items = Vec::new();
    for pod in pods {
        let cause = pod.causes.iter().find(|cause| cause.is_quote).or(pod.causes.first());
        let repeats = |cause: &Cause, earlier: &Cause| {
            cause.message == earlier.message
                || (cause.kind == earlier.kind && !cause.is_quote && earlier.is_quote)
        };
        let Some(cause) =
            cause.filter(|cause| !said.iter().any(|&earlier| repeats(cause, earlier)))
        else {
            continue;
        };
        said.push(cause);
        let message = cause.message.trim_end_matches('.');
        let hint = cause.hint.as_ref().map(|hint| format!(". {hint}")).unwrap_or_default();
        items.push(format!("{}: {message}{hint}", overview::name(pod)));
        if items.len() == MOST_QUOTED {
            break;
        }
    }
    items
}

fn common_notes(pods: &[&PodAnswer]) -> Vec<String> {
    let notes = || pods.iter().flat_map(|pod| &pod.notes);
    let decider = notes().any(|note| *note == ExplainNote::DescriptionDecides).then(|| {
        "The figures are for the first cause. To be sure of it, paste `kubectl describe pod` of \
         that pod."
            .to_owned()
    });
    let clock = notes().find(|note| matches!(note, ExplainNote::TakenSoonAfter(_)));
    decider.into_iter().chain(clock.map(ToString::to_string)).collect()
}

/// A line on the pods that are not shown.
fn quiet(pods: &[PodAnswer], shown: usize) -> Option<String> {
    Some(match (pods.len() - shown, shown) {
        (0, _) => return None,
        (quiet, 0) => format!("None of the {} shows a loop.", words::counted(quiet as u64, "pod")),
        (1, _) => match pods.iter().find(|pod| pod.verdict == Verdict::Quiet)? {
            PodAnswer { name: None, line: Some(line), .. } => {
                format!("The other pod, from line {line}, is healthy: it shows no loop.")
            }
            _ => "1 other pod shows no loop.".into(),
        },
        (quiet, _) => format!("{} other pods show no loop.", words::number(quiet as u64)),
    })
}
