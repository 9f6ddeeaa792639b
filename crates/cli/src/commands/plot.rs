//! `crashloop plot`

use crashloop_analysis::{restarts_chart, timeline_chart};
use crashloop_kernel::Span;

use crate::error::Result;
use crate::files::ChartFile;
use crate::flags::values;
use crate::output::{self, Answer};
use crate::study::StudyFlags;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// RESTARTS over time: the median, the 90% band and the nominal steps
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
        let mut chart = match self.kind {
            Kind::Restarts => restarts_chart(&study.labelled(), self.until, &study.sampling)?,
            Kind::Timeline => {
                timeline_chart(&study.labelled(), self.until, study.sampling.timing(0))?
            }
        };
        chart.title = self.title.unwrap_or(chart.title);
        chart.subtitle = study.subtitle();
        self.out.write(&chart)?;

        let remarks = study.cases.iter().map(|case| {
            let mut answer = Answer { remarks: case.remarks.clone(), ..Answer::default() };
            case.note_surprises(self.until, &study.sampling, &mut answer);
            answer.remarks
        });
        output::print_remarks(&study.cases, remarks.collect::<Vec<_>>().iter());
        Ok(())
    }
}
