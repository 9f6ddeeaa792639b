//! The timetable as a chart.

mod fleet;
mod moments;
mod restarts;
mod timeline;

pub use fleet::fleet_chart;
pub use restarts::restarts_chart;

pub use timeline::Timeline;
pub use timeline::timeline_chart;

use crate::{Chart, Sampling};
use crashloop_kernel::Span;

use crate::case::{Case, Legend};
use crate::error::Result;
use crate::note::Note;
use crate::remarks::{Remark, Remarks};
use crate::{Question, Timetable};

/// What a [`Plot`] draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlotKind {
    /// RESTARTS over time: the median, the 90% band and the steps with exact timing.
    #[default]
    Restarts,
    /// The runs and waits of one pod, which the sampling's seed picks.
    Timeline,
}

/// A chart of one case, or of several side by side.
///
/// ```
/// use crashloop_analysis::{Case, Plot, PlotKind, Sampling, Settings};
///
/// let base = Settings::new().with("run", "5s")?;
/// let low_cap = base.clone().with("max-restart-period", "30s")?;
/// let cases = [Case::from_settings(&base)?, Case::from_settings(&low_cap)?.with_label("low cap")];
/// let plot = Plot::new(PlotKind::Restarts, "20m".parse()?);
/// let drawing = plot.draw(&cases, &Sampling::default().with_trials(100))?;
/// assert!(drawing.chart.svg()?.contains("low cap"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plot {
    kind: PlotKind,
    until: Span,
}

/// A chart, and what there is to say beside it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawing {
    /// The chart, to be rendered as SVG or PNG.
    pub chart: Chart,
    /// The warnings and notes of all its cases.
    pub remarks: Vec<Remark>,
}

impl Plot {
    /// A chart of this kind, up to this pod age.
    pub fn new(kind: PlotKind, until: Span) -> Self {
        Self { kind, until }
    }

    /// Draws `cases`, the base first.
    ///
    /// # Errors
    /// If the time is zero, or too long to simulate or to draw.
    pub fn draw(&self, cases: &[Case], sampling: &Sampling) -> Result<Drawing> {
        let Legend { names, subtitle } = Legend::of(cases);
        let series: Vec<_> =
            names.iter().map(String::as_str).zip(cases.iter().map(Case::scenario)).collect();
        let mut chart = match self.kind {
            PlotKind::Restarts => restarts_chart(&series, self.until, sampling)?,
            PlotKind::Timeline => timeline_chart(&series, self.until, sampling.timing(0))?,
        };
        chart.subtitle = subtitle;
        let remarks = cases.iter().map(|case| {
            let mut remarks = case.remarks.clone();
            let success = case.job_success(sampling).map(Note::JobSucceeds);
            let notes = case.surprises(self.until, sampling).into_iter().chain(success);
            notes.for_each(|note| remarks.note(note));
            if !case.alternatives().is_empty() {
                let timetable = Timetable::Until(self.until).ask(case, sampling)?;
                timetable.other_readings().iter().for_each(|other| remarks.note(other.sentence()));
            }
            Ok(remarks)
        });
        let remarks = remarks.collect::<Result<Vec<_>>>()?;
        Ok(Drawing { chart, remarks: Remarks::merged(cases.iter().map(Case::label).zip(&remarks)) })
    }
}
