//! `crashloop cron`

use crashloop_kernel::Span;
use crashloop_report::{Cron, Question};

use crate::error::Result;
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, OutputFlags};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How long to watch, from the CronJob's creation [default: 1d, or ten runs if they take longer]
    #[arg(long, value_name = "TIME", value_parser = values::length)]
    until: Option<Span>,
    /// Also draw a timeline of the runs in this file; its name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: Option<ChartFile>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let study = self.study.load_from(&self.study.scenario.settings()?.for_cron())?;
        let cron = Cron::default().with_until(self.until);
        let answers = cron.compare(&study.cases, &study.sampling)?;
        if let Some(out) = &self.out {
            out.write(&cron.chart(&study.cases, &study.sampling)?)?;
        }
        output::print_report(answers, self.output.format)
    }
}
