//! `crashloop rollout`

use crashloop_kernel::Span;
use crashloop_report::{Question, Rollout};

use crate::error::Result;
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, OutputFlags};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The deploy tool's limit, to see whether the rollout fits
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    timeout: Option<Span>,
    /// A first install, with no old pods
    #[arg(long)]
    first: bool,
    /// How long to watch, from the update [default: until the outcome is plain]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    until: Option<Span>,
    /// Also draw the old and new Ready pods in this file; its name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: Option<ChartFile>,
    /// Show one rollout, which --seed picks, as `kubectl get pods -w` would print it
    #[arg(long, conflicts_with = "out")]
    watch: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let study = self.study.load_from(&self.study.scenario.settings()?.for_rollout())?;
        let rollout = Rollout::default()
            .with_first_install(self.first)
            .with_timeout(self.timeout)
            .with_until(self.until);
        if self.watch {
            return study.print(&rollout.watch(), self.output.format);
        }
        let answers = rollout.compare(&study.cases, &study.sampling)?;
        if let Some(out) = &self.out {
            out.write(&rollout.chart(&study.cases, &answers))?;
        }
        output::print_report(answers, self.output.format)
    }
}
