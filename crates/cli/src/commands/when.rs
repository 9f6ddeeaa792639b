//! `crashloop when`

use crashloop_kernel::Span;
use crashloop_report::When;

use crate::error::Result;
use crate::flags::values;
use crate::output::OutputFlags;
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A restart count; capped (the first wait at the cap begins); failed (the pod, Job or rollout
    /// fails); or ready (the pod is Ready for good)
    #[arg(value_name = "N|capped|failed|ready", allow_negative_numbers = true)]
    goal: When,
    /// Where a trial gives up [default: far enough for a steady loop, and at least 30d]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    horizon: Option<Span>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        self.study.load()?.print(&self.goal.with_horizon(self.horizon), self.output.format)
    }
}
