//! `crashloop fleet`

use clap::value_parser;
use crashloop_kernel::Span;
use crashloop_report::{Fleet, Question};

use crate::error::{Error, Result};
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, OutputFlags};
use crate::study::StudyFlags;

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// How many pods loop
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    pods: u64,
    /// How far to go
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// The length of a row [default: about 30 rows]
    #[arg(long, value_name = "STEP", value_parser = values::length)]
    every: Option<Span>,
    /// The pods are created evenly over this long
    #[arg(long, value_name = "TIME", default_value = "0s")]
    spread: Span,
    /// How many of the pods share a node
    #[arg(long, value_name = "N", default_value_t = Fleet::PODS_PER_NODE, value_parser = value_parser!(u64).range(1..))]
    pods_per_node: u64,
    /// Also draw a chart in this file; its name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: Option<ChartFile>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        if self.study.sample.trials.is_some() {
            return Err(Error::flag(
                "trials",
                "in a fleet each pod is one trial; give only --pods",
            ));
        }
        let study = self.study.load()?;
        let fleet = Fleet::new(self.pods, self.until)
            .with_step(self.every)
            .with_spread(self.spread)
            .with_pods_per_node(self.pods_per_node);
        let answers = fleet.compare(&study.cases, &study.sampling)?;
        if let Some(out) = &self.out {
            out.write(&fleet.chart(&study.cases, &answers))?;
        }
        output::print_report(answers, self.output.format)
    }
}
