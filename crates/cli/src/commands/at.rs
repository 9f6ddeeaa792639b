//! `crashloop at`

use crashloop_kernel::Span;
use crashloop_report::At;

use crate::error::{Error, Result};
use crate::output::{Format, OutputFlags};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The pod's age
    #[arg(allow_hyphen_values = true)]
    time: Span,
    /// Add what `kubectl describe pod` would show: states, conditions and events
    #[arg(long)]
    describe: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.describe && self.output.format == Format::Csv {
            return Err(Error::flag("describe", "it does not fit in CSV; use -o json"));
        }
        let question = At::new(self.time).with_description(self.describe);
        self.study.load()?.print(&question, self.output.format)
    }
}
