//! A review as text, Markdown and CSV.

use crashloop_kernel::Span;

use crate::review::{ContainerTiming, Finding, Review, Skipped, WorkloadTiming};
use crate::rules::Severity;
use crate::rules::containers::range;
use crashloop_analysis::Report;
use crashloop_analysis::Result;
use crashloop_analysis::output::{Cell, Format, Table, markdown, plain, words};

/// People see no more of the skipped than this.
const MOST_SKIPPED: usize = 30;

pub(crate) fn headline(review: &Review, is_anything_declared: bool) -> Vec<String> {
    let count = |severity: Severity| {
        let count = review.findings.iter().filter(|finding| finding.severity == severity).count();
        (count > 0).then(|| words::counted(count as u64, &severity.to_string()))
    };
    let counts: Vec<_> =
        [Severity::Error, Severity::Warning].into_iter().filter_map(count).collect();
    let found = if counts.is_empty() { "no problems".to_owned() } else { counts.join(" and ") };
    let workloads = words::counted(review.workloads.len() as u64, "workload");
    let skipped = match review.skipped.len() {
        0 => String::new(),
        1 => ", and skipped 1 file or object".to_owned(),
        count => format!(", and skipped {count} files or objects"),
    };
    let hint = "To test the times below, give --start-time or --outage.";
    let hint = (!is_anything_declared).then(|| hint.to_owned());
    [format!("Found {found} in {workloads}{skipped}.")].into_iter().chain(hint).collect()
}

pub(crate) fn render(report: &Report<Review>, format: Format) -> Result<Option<String>> {
    let review = report.answer();
    let style = match format {
        Format::Csv => return figures(review).csv().map(Some),
        Format::Text => Style::Text,
        Format::Markdown => Style::Markdown,
        Format::Json => return Ok(None),
    };
    let table = overview(review);
    let mut blocks = vec![
        style.prose(&report.sentences().join(" ")),
        if style == Style::Text { table.text() } else { table.markdown() },
    ];
    blocks.extend(review.findings.iter().map(|finding| style.finding(finding)));
    blocks.extend((!review.skipped.is_empty()).then(|| style.skipped(&review.skipped)));
    Ok(Some(blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n")))
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Text,
    Markdown,
}

impl Style {
    fn prose(self, text: &str) -> String {
        if self == Self::Text { plain(text).into_owned() } else { markdown(&plain(text)) }
    }

    fn finding(self, finding: &Finding) -> String {
        let Finding { severity, rule, file, line, about, message, .. } = finding;
        let from = finding.template.as_ref().map(|name| format!(" (from {name})"));
        let place = self.prose(&format!("{file}:{line}{}: {about}", from.unwrap_or_default()));
        let (mut text, margin, gap) = match self {
            Self::Text => (format!("{severity}: {place} [{rule}]\n"), "  ", ""),
            Self::Markdown => (format!("**{severity}** `{rule}`: {place}\n\n"), "", "\n"),
        };
        text += &format!("{margin}{}\n{gap}", self.prose(message));
        for (lead, code) in finding.advice() {
            text += &format!("{margin}{}\n{gap}", self.prose(&lead));
            text.extend(code.lines().map(|line| format!("    {line}\n")));
            text += gap;
        }
        text
    }

    fn skipped(self, all: &[Skipped]) -> String {
        let (heading, margin) =
            if self == Self::Text { ("Skipped:\n", "  ") } else { ("Skipped:\n\n", "- ") };
        let mut lines: Vec<_> = all.iter().take(MOST_SKIPPED).map(Skipped::to_string).collect();
        let more = all.len() - lines.len();
        lines.extend((more > 0).then(|| format!("and {more} more, which -o json lists")));
        lines.iter().fold(heading.to_owned(), |text, line| text + margin + &self.prose(line) + "\n")
    }
}

impl Finding {
    /// The fix and the command, each behind the words that lead to it.
    pub(crate) fn advice(&self) -> impl Iterator<Item = (String, String)> {
        let fix = (format!("To fix it, put this in {}:", self.fix_in), self.fix.clone());
        let is_piped = self.command.contains(" -f - ");
        let lead = if is_piped { "To see it, pipe the same manifests into:" } else { "To see it:" };
        let command = (lead.to_owned(), plain(&self.command).into_owned());
        [fix, command].into_iter().filter(|(_, code)| !code.is_empty())
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.reason)
    }
}

type Row<'r> = (&'r WorkloadTiming, &'r ContainerTiming);

fn rows(review: &Review) -> impl Iterator<Item = Row<'_>> {
    review
        .workloads
        .iter()
        .flat_map(|one| one.containers.iter().map(move |container| (one, container)))
}

/// For people: a row for each container that can have probes.
fn overview(review: &Review) -> Table {
    let rows: Vec<_> = rows(review).filter(|(_, container)| !container.is_init).collect();
    let or = |time: Option<Span>, word| time.map_or(Cell::text(word), Cell::Exact);
    // A Job is not expected to have probes.
    let is_probed = |(one, container): &Row<'_>| !one.is_job || container.tolerated_start.is_some();
    Table::of(&rows)
        .column("", "WORKLOAD", |(one, _)| Cell::text(&one.label))
        .column("", "CONTAINER", |(_, container)| Cell::text(&container.name))
        .column("", "START MAY TAKE", |row| {
            is_probed(row).then(|| or(row.1.tolerated_start, "any time"))
        })
        .column("", "HANG FOUND IN", |row| {
            is_probed(row)
                .then(|| Cell::Text(row.1.hang_detected.map_or("never".to_owned(), range)))
        })
        .column("", "OUTAGE MAY LAST", |(one, _)| {
            one.is_job.then(|| match (one.survives_outage, one.gives_up) {
                (Some(time), None) => {
                    Cell::Text(format!("over {}", words::about(time.as_secs_f64())))
                }
                (time, _) => or(time, "any time"),
            })
        })
        .column("", "GIVES UP AFTER", |(one, _)| one.gives_up.map(Cell::Exact))
        .done()
}

/// For programs: a row for each container, with the rules that it or its workload breaks.
fn figures(review: &Review) -> Table {
    let rows: Vec<_> = rows(review).collect();
    let broken = |(one, container): &Row<'_>| {
        let own =
            one.broken.iter().filter(|(_, of)| of.as_ref().is_none_or(|of| *of == container.name));
        Cell::Text(own.map(|(rule, _)| rule.name()).collect::<Vec<_>>().join(" "))
    };
    Table::of(&rows)
        .column("kind", "", |(one, _)| Cell::text(&one.kind))
        .column("namespace", "", |(one, _)| Cell::text(&one.namespace))
        .column("name", "", |(one, _)| Cell::text(&one.name))
        .column("file", "", |(one, _)| Cell::text(&one.file))
        .column("line", "", |(one, _)| Cell::Count(one.line as u64))
        .column("container", "", |(_, container)| Cell::text(&container.name))
        .column("tolerated_start_seconds", "", |(_, it)| it.tolerated_start.map(Cell::Exact))
        .column("hang_detected_seconds_low", "", |(_, it)| {
            it.hang_detected.map(|it| Cell::Exact(it.low))
        })
        .column("hang_detected_seconds_high", "", |(_, it)| {
            it.hang_detected.map(|it| Cell::Exact(it.high))
        })
        .column("survives_outage_seconds", "", |(one, _)| one.survives_outage.map(Cell::Exact))
        .column("gives_up_seconds", "", |(one, _)| one.gives_up.map(Cell::Exact))
        .column("findings", "", broken)
        .done()
}
