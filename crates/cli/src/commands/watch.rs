//! `crashloop watch`

use crashloop_analysis::{WatchLine, watch};
use crashloop_kernel::{Row, Span, Timing};
use crashloop_kube::duration::human;

use crate::error::Result;
use crate::flags::values;
use crate::output::{Answer, Cell, Layout, OutputFlags, Table};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How long to watch
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// Show the pod with nothing random and nothing late, instead of the one that --seed picks
    #[arg(long)]
    nominal: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let study = self.study.load()?;
        let timing = if self.nominal { Timing::Nominal } else { study.sampling.timing(0) };
        study.print(self.output.format, |case| {
            let lines = watch(&case.scenario, timing, self.until)?;
            let name = |line: &WatchLine| match line.pod.serial {
                0 => case.name.clone(),
                serial => format!("{}-{}", case.name, u64::from(serial) + 1),
            };
            let table = Table::of(&lines)
                .column("at_seconds", "", |line| Cell::Exact(line.at))
                .column("name", "NAME", |line| Cell::Text(name(line)))
                .column("ready", "READY", |line| Cell::Text(ready_cell(&line.row)))
                .column("status", "STATUS", |line| Cell::text(&*line.row.status))
                .column("", "RESTARTS", |line| Cell::Text(restarts_cell(&line.row)))
                .column("", "AGE", |line| Cell::Text(human(line.row.age)))
                .column("restarts", "", |line| Cell::count(line.row.restarts))
                .column("ago_seconds", "", |line| line.row.ago.map(Cell::Exact))
                .column("age_seconds", "", |line| Cell::Exact(line.row.age))
                .column("phase", "", |line| Cell::text(line.phase.name()))
                .done();
            let mut answer = Answer { table, layout: Layout::Bare, ..Answer::default() };
            answer.json.insert("rows".into(), answer.table.objects());
            case.note_surprises(self.until, &study.sampling, &mut answer);
            Ok(answer)
        })
    }
}

/// `0/1`
pub(super) fn ready_cell(row: &Row) -> String {
    format!("{}/{}", row.ready, row.total)
}

/// `4 (56s ago)`
pub(super) fn restarts_cell(row: &Row) -> String {
    row.ago.map_or(row.restarts.to_string(), |ago| format!("{} ({} ago)", row.restarts, human(ago)))
}
