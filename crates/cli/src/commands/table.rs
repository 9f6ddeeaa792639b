//! `crashloop table`

use crashloop_kernel::Span;
use crashloop_report::Timetable;

use crate::error::Result;
use crate::flags::values;
use crate::output::OutputFlags;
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
        let question = match (self.restarts, self.every) {
            (Some(count), _) => Timetable::Restarts(count),
            (None, Some(every)) => Timetable::Steps { every, until: self.until },
            (None, None) => Timetable::Until(self.until),
        };
        self.study.load()?.print(&question, self.output.format)
    }
}
