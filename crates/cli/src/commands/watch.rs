//! `crashloop watch`

use crashloop_kernel::Span;
use crashloop_report::Watch;

use crate::error::Result;
use crate::flags::values;
use crate::output::OutputFlags;
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How long to watch
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// Show the pod in theory, with exact timing, instead of the one that --seed picks
    #[arg(long)]
    nominal: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let question = Watch::new(self.until).with_nominal(self.nominal);
        self.study.load()?.print(&question, self.output.format)
    }
}
