//! Findings for people: one pod in full, or many in a line each.

use crashloop_analysis::explain::{Reading, Verdict};
use crashloop_kube::paste::Paste;

use super::finding::Finding;
use super::{advice, data, prose, times};
use crate::render::{Cell, Format, Table, markdown, plain, words};

pub(super) fn page(
    findings: &[Finding<'_>],
    paste: &Paste,
    assumed: &str,
    format: Format,
) -> String {
    let mut page = Page { is_markdown: format == Format::Markdown, blocks: Vec::new() };
    let is_shown = |finding: &&Finding<'_>| {
        findings.len() == 1 || finding.explanation().verdict != Verdict::Quiet
    };
    let mut shown: Vec<&Finding<'_>> = findings.iter().filter(is_shown).collect();
    shown.sort_by_key(|finding| finding.rank());

    let mut closing = match shown[..] {
        [] => Vec::new(),
        [only] => {
            page.one(only);
            Vec::new()
        }
        [worst, ..] => page.many(&shown, worst),
    };
    closing.extend(match (findings.len() - shown.len(), shown.len()) {
        (0, _) => None,
        (quiet, 0) => {
            Some(format!("None of the {} shows a loop.", words::counted(quiet as u64, "pod")))
        }
        (1, _) => Some("1 other pod shows no loop.".into()),
        (quiet, _) => Some(format!("{} other pods show no loop.", words::number(quiet as u64))),
    });
    if !paste.unreadable.is_empty() {
        let lines = words::some_of(paste.unreadable.iter().map(|line| line.line.to_string()));
        let noun = if paste.unreadable.len() == 1 { "line" } else { "lines" };
        closing.push(format!("Not read, and so not answered: {noun} {lines}."));
    }
    if shown.iter().any(|finding| finding.worst.may_loop()) {
        closing.push(format!("Assumed: {assumed}."));
    }
    page.sentences(&closing);
    page.blocks.join("\n\n")
}

struct Page {
    is_markdown: bool,
    blocks: Vec<String>,
}

impl Page {
    fn one(&mut self, finding: &Finding<'_>) {
        self.sentences(&prose::answer(finding));
        let alternatives = prose::alternatives(finding);
        if !alternatives.is_empty() {
            let items = alternatives.iter().map(|item| format!("\n- {}", self.escaped(item)));
            self.blocks
                .push(format!("Less likely readings that also fit:{}", items.collect::<String>()));
        }
        self.sentences(&prose::notes(finding));
        self.commands("Run next:", &advice::commands(finding));
        let flags = finding
            .likeliest()
            .map(|reading| format!("crashloop table {}", advice::flags(reading)));
        self.commands("The same loop in the other commands:", flags.as_slice());
    }

    /// Lists the pods, and returns the lines to close with.
    fn many(&mut self, findings: &[&Finding<'_>], worst: &Finding<'_>) -> Vec<String> {
        let table = overview(findings);
        let grid = if self.is_markdown { table.markdown() } else { table.text() };
        self.blocks.push(grid.trim_end().to_owned());
        self.commands("Run next, for the first:", &advice::commands(worst));

        let is_open = |finding: &&Finding<'_>| finding.explanation().readings.len() > 1;
        let decider = "The figures are for the first reading. To tell readings apart, paste \
                       `kubectl describe pod` of one pod.";
        let clock = findings.iter().find_map(|finding| finding.clock.assumption());
        findings.iter().any(is_open).then(|| decider.to_owned()).into_iter().chain(clock).collect()
    }

    fn escaped(&self, text: &str) -> String {
        if self.is_markdown { markdown(&plain(text)) } else { plain(text).into_owned() }
    }

    fn sentences(&mut self, lines: &[String]) {
        let lines: Vec<_> = lines.iter().map(|line| self.escaped(line)).collect();
        let block = lines.join(if self.is_markdown { "\n\n" } else { "\n" });
        self.blocks.extend(Some(block).filter(|block| !block.is_empty()));
    }

    fn commands(&mut self, title: &str, commands: &[String]) {
        let (gap, indent) = if self.is_markdown { ("\n", "    ") } else { ("", "  ") };
        let lines: String = commands.iter().map(|line| format!("\n{indent}{line}")).collect();
        self.blocks.extend((!lines.is_empty()).then(|| format!("{title}{gap}{lines}")));
    }
}

fn overview(findings: &[&Finding<'_>]) -> Table {
    let of_reading = |cell: fn(&Reading) -> Option<String>| {
        move |finding: &&Finding<'_>| finding.likeliest().and_then(cell).map(Cell::Text)
    };
    let target = findings.first().and_then(|finding| finding.target).unwrap_or_default();
    Table::of(findings)
        .column("", "POD", |f| Cell::Text(f.label().unwrap_or(format!("(line {})", f.pod.line))))
        .column("", "STATUS", |f| {
            f.cells.status.as_ref().map(|status| Cell::Text(status.to_string()))
        })
        .column("", "RESTARTS", |f| f.cells.restarts.map(Cell::count))
        .column("", "EACH RUN", of_reading(|reading| Some(times(reading.run))))
        .column(
            "",
            "WAIT",
            of_reading(|reading| {
                let delay = reading.delay.map_or("none".into(), |delay| delay.to_string());
                Some(if prose::is_delay_sure(reading) { delay } else { delay + "?" })
            }),
        )
        .column("", "NEXT RESTART IN", of_reading(|r| Some(times(r.next_restart.from_now))))
        .column("", "AT", |f| {
            let today = f.clock.known().map(|now| now.0).or(f.pod.newest_timestamp());
            f.at(|reading| Some(reading.next_restart)).map(|at| Cell::Text(at.shown(today)))
        })
        .column("", &format!("REACHES {target} IN"), |f| match f.target {
            Some(_) if f.cells.restarts >= f.target => Some(Cell::text("already")),
            _ => of_reading(|reading| Some(times(reading.target?.from_now)))(f),
        })
        .column("", "AN HOUR", of_reading(|reading| Some(prose::hourly(reading))))
        .column("", "READING", |f| Cell::Text(summary(f)))
        .done()
}

/// The verdict and the kinds, in a few words.
fn summary(finding: &Finding<'_>) -> String {
    let kinds = finding.likeliest().map(|reading| match &data::other_kinds(finding)[..] {
        [] => reading.kind.name().to_owned(),
        others => format!("{} (or {})", reading.kind.name(), others.join(", ")),
    });
    match (finding.explanation().verdict, kinds) {
        (Verdict::Looping, Some(kinds)) => kinds,
        (Verdict::Looping, None) => "looping; paste its row for more".into(),
        (Verdict::Unclear, Some(kinds)) => format!("may have recovered; else {kinds}"),
        (Verdict::Unclear, None) => "has restarted; may have recovered".into(),
        (Verdict::NothingFits(why), _) => {
            let reason = prose::misfit(&finding.worst.evidence, why);
            format!("nothing fits: {}", reason.split(['.', ';']).next().unwrap_or_default())
        }
        (Verdict::Stopped, _) => "not being restarted".into(),
        _ => "not a crash loop".into(),
    }
}
