//! An explanation for people: shared causes first, then one pod in full or many in a line each.

use std::cmp::Reverse;

use crate::infer::{Kind, Verdict};

use crate::answer::{ExplainAnswer, PodAnswer};
use crate::findings::finding::urgency;
use crate::note::ExplainNote;
use crate::words::overview;
use crashloop_analysis::output::{Format, markdown, plain, words};

/// No more shared causes than this are written out, and no more Jobs.
const MOST_GROUPS: usize = 10;

/// The pods that the page shows, worst first.
pub(crate) fn shown(pods: &[PodAnswer]) -> Vec<&PodAnswer> {
    let is_shown = |pod: &&PodAnswer| pods.len() == 1 || pod.verdict != Verdict::Quiet;
    let mut shown: Vec<&PodAnswer> = pods.iter().filter(is_shown).collect();
    shown.sort_by_key(|pod| (urgency(pod.verdict), Reverse(pod.restarts)));
    shown
}

pub(crate) fn page(answer: &ExplainAnswer, assumed: &str, format: Format) -> String {
    let mut page = Page { is_markdown: format == Format::Markdown, text: String::new() };
    let causes = answer.shared_causes.iter().map(|cause| &cause.sentences);
    page.groups(causes, "more groups of pods share a cause");
    page.groups(answer.jobs.iter().map(|job| &job.sentences), "more Jobs have failed pods");

    let shown = shown(&answer.pods);
    let mut closing = match shown[..] {
        [] => Vec::new(),
        [only] => {
            page.one(only, &answer.alternatives);
            Vec::new()
        }
        [worst, ..] => page.many(&shown, worst, answer.target),
    };
    closing.extend(quiet(&answer.pods, shown.len()));
    if !answer.unreadable.is_empty() {
        let lines = words::some_of(answer.unreadable.iter().map(|line| line.line.to_string()));
        let noun = if answer.unreadable.len() == 1 { "line" } else { "lines" };
        closing.push(format!("Not read, and so not answered: {noun} {lines}."));
    }
    let rests_on_waits = |pod: &&PodAnswer| match pod.readings.first() {
        Some(first) => first.kind != Kind::Pull && first.next_restart_seconds.is_some(),
        None => pod.reason.is_some(),
    };
    if shown.iter().any(rests_on_waits) {
        closing.push(format!("Assumed: {assumed}."));
    }
    page.sentences(&closing);
    page.text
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

struct Page {
    is_markdown: bool,
    text: String,
}

impl Page {
    fn groups<'a>(&mut self, groups: impl ExactSizeIterator<Item = &'a Vec<String>>, rest: &str) {
        let more = groups.len().saturating_sub(MOST_GROUPS);
        groups.take(MOST_GROUPS).for_each(|sentences| self.sentences(sentences));
        self.sentences(
            (more > 0).then(|| format!("{more} {rest}; -o json lists them.")).as_slice(),
        );
    }

    fn one(&mut self, pod: &PodAnswer, alternatives: &[String]) {
        self.sentences(&pod.sentences);
        if !alternatives.is_empty() {
            let items = alternatives.iter().map(|item| format!("\n- {}", self.escaped(item)));
            self.block(format!("Less likely, but also possible:{}", items.collect::<String>()));
        }
        self.sentences(&pod.notes.iter().map(ToString::to_string).collect::<Vec<_>>());
        self.commands("Run next:", &pod.commands);
        let flags = pod.readings.first().filter(|first| !first.flags.is_empty());
        let flags = flags.map(|first| format!("crashloop table {}", first.flags));
        self.commands("For the timetable of such a loop:", flags.as_slice());
    }

    /// Lists the pods, and returns the lines to close with.
    fn many(&mut self, pods: &[&PodAnswer], worst: &PodAnswer, target: Option<u32>) -> Vec<String> {
        let mut grid = {
            let table = overview::overview(pods, target);
            if self.is_markdown { table.markdown() } else { table.text() }
        };
        grid.truncate(grid.trim_end().len());
        self.block(grid);
        self.commands("Run next, for the first:", &worst.commands);

        let notes = || pods.iter().flat_map(|pod| &pod.notes);
        let decider = notes().any(|note| *note == ExplainNote::DescriptionDecides).then(|| {
            "The figures are for the first cause. To be sure of it, paste `kubectl describe pod` \
             of that pod."
                .to_owned()
        });
        let clock = notes().find(|note| matches!(note, ExplainNote::TakenSoonAfter(_)));
        decider.into_iter().chain(clock.map(ToString::to_string)).collect()
    }

    fn escaped(&self, text: &str) -> String {
        let text = plain(text);
        if !self.is_markdown {
            return text.into_owned();
        }
        // Commands in a sentence stay code. No name from a row can pass for one: it has no space.
        let mut pieces = text.split("`kubectl ");
        let first = pieces.next().map(markdown).unwrap_or_default();
        pieces.fold(first, |done, piece| match piece.split_once('`') {
            Some((command, rest)) => format!("{done}`kubectl {command}`{}", markdown(rest)),
            None => done + &markdown(&format!("`kubectl {piece}")),
        })
    }

    fn block(&mut self, mut block: String) {
        if !self.text.is_empty() && !block.is_empty() {
            self.text.push_str("\n\n");
        }
        // A grid can be very long, so the shorter of the two is the one that is copied.
        if block.len() > self.text.len() {
            block.insert_str(0, &self.text);
            self.text = block;
        } else {
            self.text.reserve_exact(block.len() + 4096);
            self.text.push_str(&block);
        }
    }

    fn sentences(&mut self, lines: &[String]) {
        let lines: Vec<_> = lines.iter().map(|line| self.escaped(line)).collect();
        self.block(lines.join(if self.is_markdown { "\n\n" } else { "\n" }));
    }

    fn commands(&mut self, title: &str, commands: &[String]) {
        let (gap, indent) = if self.is_markdown { ("\n", "    ") } else { ("", "  ") };
        let lines: String = commands.iter().map(|line| format!("\n{indent}{line}")).collect();
        if !lines.is_empty() {
            self.block(format!("{title}{gap}{lines}"));
        }
    }
}
