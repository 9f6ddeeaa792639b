//! `crashloop when`

use crashloop_kernel::Span;
use crashloop_report::When;

use crate::error::Result;
use crate::flags::values;
use crate::output::OutputFlags;
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// A restart count; backoff (STATUS first shows CrashLoopBackOff or ImagePullBackOff); capped
    /// (the wait reaches its cap); failed (the pod, Job or rollout fails); succeeded (the pod, Job or
    /// rollout succeeds); or ready (the pod becomes Ready and stays so)
    #[arg(value_name = "N|backoff|capped|failed|succeeded|ready", allow_negative_numbers = true)]
    goal: When,
    /// How long to follow each pod [default: far enough for a steady loop, and at least 30d, or 1d
    /// for backoff and for a rollout]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    horizon: Option<Span>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let settings = self.goal.completed(self.study.scenario.settings()?)?;
        self.study
            .load_from(&settings)?
            .print(&self.goal.with_horizon(self.horizon), self.output.format)
    }
}
