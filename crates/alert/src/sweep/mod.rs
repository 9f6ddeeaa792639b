//! The run times that each rule misses.

mod range;

use std::ops::RangeInclusive;

use crashloop_analysis::{Result, Sampling};
use crashloop_kernel::Span;

use crate::metrics::Subject;
use crate::monitoring::Monitoring;
use crate::rules::Rule;
use crate::simulate::{
    Alternative, Caveats, Checked, Comparable, Firing, Readings, Verdict, firings, plans,
};
pub use range::SweepRange;

const DEFAULT_TRIALS: u64 = 200;
/// Run times are spread over the range twice: by equal ratios, and by equal steps.
const STEPS: u32 = 16;
/// Where two neighbours differ, the gap between them is halved this many times.
const REFINEMENTS: u32 = 3;
/// The units to which run times are rounded, in milliseconds.
const UNITS: [u64; 9] = [1, 10, 100, 1000, 5000, 15_000, 60_000, 300_000, 3_600_000];

/// How one rule does at each run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleSweep {
    /// Each run time, shortest first.
    pub points: Vec<(Span, Firing)>,
    /// What to know before trusting the figures.
    pub caveats: Caveats,
    pub(crate) alternatives: Vec<Alternative<Self>>,
}

impl RuleSweep {
    /// Each stretch of neighbouring run times that share a verdict.
    pub fn bands(&self) -> impl Iterator<Item = (RangeInclusive<Span>, Verdict)> {
        let alike = self.points.chunk_by(|(_, a), (_, b)| a.verdict == b.verdict);
        alike.filter_map(|band| Some((band.first()?.0..=band.last()?.0, band.first()?.1.verdict)))
    }
}

impl Comparable for RuleSweep {
    fn differs_from(&self, other: &Self) -> bool {
        let has =
            |sweep: &Self, verdict| sweep.points.iter().any(|(_, one)| one.verdict == verdict);
        [Verdict::Silent, Verdict::Fires].into_iter().any(|one| has(self, one) != has(other, one))
            || self.caveats.fires_when_healthy() != other.caveats.fires_when_healthy()
    }

    fn is_silent(&self) -> bool {
        self.points.iter().all(|(_, firing)| firing.verdict == Verdict::Silent)
    }
}

/// Checks the rules with the runs of container number `container` lasting each of some 30 times
/// across `range`, and more where a verdict changes. It does so in each reading.
pub(crate) fn sweeps(
    readings: &Readings,
    container: usize,
    range: &SweepRange,
    rules: &[&Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Checked<RuleSweep>>> {
    let measure = |subject: &Subject, rules: &[&Rule], sampling: &Sampling| {
        sweep(subject, container, range.runs(), rules, monitoring, sampling)
    };
    let mut sweeps = measure(&readings.likeliest, rules, sampling)?;
    let plans = plans(rules, &readings.likeliest, monitoring);
    let own =
        plans.iter().zip(&sweeps).map(|(plan, own)| plan.as_ref().ok().zip(own.as_ref().ok()));
    let alternatives = readings.alternatives(&own.collect::<Vec<_>>(), sampling, measure)?;
    for (sweep, alternatives) in sweeps.iter_mut().zip(alternatives) {
        if let Ok(sweep) = sweep {
            sweep.alternatives = alternatives;
        }
    }
    Ok(sweeps)
}

fn sweep(
    subject: &Subject,
    container: usize,
    range: RangeInclusive<Span>,
    rules: &[&Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Checked<RuleSweep>>> {
    let (low, high) = range.into_inner();
    let mut each = sampling.by_default_at_most(DEFAULT_TRIALS);
    each.on_progress(|_, _| {});
    let measure = |run: Span, each: &Sampling| -> Result<Point> {
        let subject = subject.changed(|setup| setup.containers[container].run = run.into())?;
        Ok(Point { run, firings: firings(&plans(rules, &subject, monitoring), each)? })
    };

    // The shortest runs are the most work, so they set the number of trials for all.
    let mut points = vec![measure(low, &each)?];
    each.trials = points[0].firings.iter().flatten().map(|firing| firing.trials).next();
    let mut wanted = grid(low, high);
    for _ in 0..=REFINEMENTS {
        let progress = sampling.progress(wanted.len() as u64);
        for run in wanted {
            points.push(measure(run, &each)?);
            progress.advance(1);
        }
        points.sort_by_key(|point| point.run);
        wanted = points.windows(2).filter_map(|pair| pair[0].halfway_to(&pair[1])).collect();
    }

    let caveats = Caveats::of_each(&plans(rules, subject, monitoring), sampling)?;
    let sweeps = caveats.into_iter().enumerate().map(|(index, caveats)| {
        let points = points.iter().map(|point| Ok((point.run, point.firings[index].clone()?)));
        let points = points.collect::<Checked<_>>()?;
        Ok(RuleSweep { points, caveats: caveats?, alternatives: Vec::new() })
    });
    Ok(sweeps.collect())
}

struct Point {
    run: Span,
    firings: Vec<Checked<Firing>>,
}

impl Point {
    /// A round run time between two, if some rule's verdict changes there.
    fn halfway_to(&self, next: &Self) -> Option<Span> {
        let mut pairs = self.firings.iter().flatten().zip(next.firings.iter().flatten());
        let middle = self.run.as_secs_f64().midpoint(next.run.as_secs_f64());
        let middle = round(middle, middle / 40.0).max(Span::SECOND.min(self.run));
        let is_new = self.run < middle && middle < next.run;
        (is_new && pairs.any(|(a, b)| a.verdict != b.verdict)).then_some(middle)
    }
}

/// Round run times above `low`, up to and including `high`.
fn grid(low: Span, high: Span) -> Vec<Span> {
    let (from, to) = (low.as_secs_f64(), high.as_secs_f64());
    let fractions = (1..STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let times =
        fractions.flat_map(|part| [from * (to / from).powf(part), from + (to - from) * part]);
    let times = times.map(|time| round(time, (time / 3.0).min((to - from) / f64::from(STEPS))));
    let mut times: Vec<_> = times.filter(|&time| low < time && time < high).chain([high]).collect();
    times.sort_unstable();
    times.dedup();
    times
}

/// Rounds to the largest unit within `tolerance`, and from a second up to whole seconds at least.
fn round(seconds: f64, tolerance: f64) -> Span {
    let tolerance = Span::from_secs_f64(if seconds < 1.0 { tolerance } else { tolerance.max(1.0) });
    let unit = UNITS.into_iter().rfind(|&unit| unit <= tolerance.as_millis()).unwrap_or(1);
    Span::from_millis(unit) * (seconds * 1000.0 / unit as f64).round() as u64
}
