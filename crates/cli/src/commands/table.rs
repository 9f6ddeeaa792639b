//! `crashloop table`

use crashloop_analysis::{Extent, Sampling, by_restart, by_time};
use crashloop_kernel::Span;
use serde_json::json;

use crate::case::Case;
use crate::error::{Error, Result};
use crate::flags::values;
use crate::output::{Answer, Cell, Layout, OutputFlags, Table, Unit};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How far to go
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// Go to this restart instead
    #[arg(long, value_name = "N", conflicts_with_all = ["until", "every"], value_parser = clap::value_parser!(u32).range(1..=100_000))]
    restarts: Option<u32>,
    /// One row for each step of this length, instead of one a restart
    #[arg(long, value_name = "STEP", value_parser = values::length)]
    every: Option<Span>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.every.is_some_and(|every| every > self.until) {
            return Err(Error::input(
                "--every",
                format!("the step is longer than --until, which is {}", self.until),
            ));
        }
        let study = self.study.load()?;
        study.print(self.output.format, |case| {
            let (mut answer, trials, until) = match self.every {
                Some(every) => self.by_time(case, every, &study.sampling)?,
                None => self.by_restart(case, &study.sampling)?,
            };
            answer.json.insert("rows".into(), answer.table.objects());
            answer.json.insert("trials".into(), json!(trials));
            case.note_surprises(until, &study.sampling, &mut answer);
            Ok(answer)
        })
    }

    /// The answer, its number of trials, and the time that it covers.
    fn by_restart(&self, case: &Case, sampling: &Sampling) -> Result<(Answer, u32, Span)> {
        let extent = self.restarts.map_or(Extent::Until(self.until), Extent::Restarts);
        let found = by_restart(&case.scenario, extent, sampling)?;
        let some_fall_short = found.rows.iter().any(|row| row.probability < 1.0);
        let table = Table::of(&found.rows)
            .column("restart", "RESTART", |row| Cell::count(row.restart))
            .spread("seconds", "LIKELY", Unit::Seconds, sampling.percentile, |row| row.seconds)
            .column("nominal_seconds", "NOMINAL", |row| row.nominal.map(Cell::Exact))
            .column("nominal_wait_seconds", "NOMINAL WAIT", |row| row.nominal_wait.map(Cell::Exact))
            .column("probability", if some_fall_short { "GET THERE" } else { "" }, |row| {
                Cell::Share(row.probability)
            })
            .done();

        let sentence = match (found.ends.map(|obstacle| case.reason(obstacle)), found.rows.len()) {
            (Some(reason), 0) => Some(format!("There is no restart: {reason}.")),
            (Some(reason), count) => {
                Some(format!("There is no restart after number {count}: {reason}."))
            }
            (None, 0) if self.restarts.is_some() => Some("No simulated pod restarts.".to_owned()),
            (None, 0) => Some(format!(
                "A typical pod has no restart by {}; --until looks further.",
                self.until
            )),
            (None, _) => None,
        };
        let layout = Layout::SideBySide(&["LIKELY", "90% RANGE", "NOMINAL", "GET THERE"]);
        let last = found.rows.last().and_then(|row| row.seconds);
        let until = last.map_or(self.until, |seconds| Span::from_secs_f64(seconds.p50));
        Ok((
            Answer {
                sentences: sentence.into_iter().collect(),
                table,
                layout,
                ..Answer::default()
            },
            found.trials,
            until,
        ))
    }

    fn by_time(
        &self,
        case: &Case,
        every: Span,
        sampling: &Sampling,
    ) -> Result<(Answer, u32, Span)> {
        let found = by_time(&case.scenario, self.until, every, sampling)?;
        let table = Table::of(&found.rows)
            .column("at_seconds", "AT", |row| Cell::Exact(row.at))
            .spread("restarts", "RESTARTS", Unit::Count, sampling.percentile, |row| {
                Some(row.restarts)
            })
            .column("nominal_restarts", "NOMINAL", |row| row.nominal_restarts.map(Cell::count))
            .done();
        let layout = Layout::SideBySide(&["RESTARTS", "90% RANGE", "NOMINAL"]);
        Ok((Answer { table, layout, ..Answer::default() }, found.trials, self.until))
    }
}
