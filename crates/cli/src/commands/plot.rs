//! `crashloop plot`

use crashloop_kernel::Span;
use crashloop_report::{Plot, PlotKind};

use crate::error::Result;
use crate::files::ChartFile;
use crate::flags::values;
use crate::output;
use crate::study::StudyFlags;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// RESTARTS over time: the median, the 90% band and the steps in theory
    Restarts,
    /// The runs and waits of one pod, which --seed picks
    Timeline,
}

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// The file to write; its name ends in .svg or .png
    #[arg(long, value_name = "FILE", value_parser = ChartFile::parse)]
    out: ChartFile,
    /// What to draw
    #[arg(long, value_enum, default_value = "restarts")]
    kind: Kind,
    /// How far to go
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = values::length)]
    until: Span,
    /// The chart's heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    study: StudyFlags,
}

impl Flags {
    pub(crate) fn run(self) -> Result<()> {
        let study = self.study.load()?;
        let kind = match self.kind {
            Kind::Restarts => PlotKind::Restarts,
            Kind::Timeline => PlotKind::Timeline,
        };
        let mut drawing = Plot::new(kind, self.until).draw(&study.cases, &study.sampling)?;
        drawing.chart.title = self.title.unwrap_or(drawing.chart.title);
        self.out.write(&drawing.chart)?;
        output::print_remarks(&drawing.remarks);
        Ok(())
    }
}
