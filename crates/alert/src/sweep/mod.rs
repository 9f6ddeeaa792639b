//! The run times that each rule misses.

pub(crate) mod range;

use std::ops::RangeInclusive;

use crashloop_analysis::Sampling;
use crashloop_kernel::{Scenario, Span};

use crate::error::{AlertError, NotChecked, validate};
use crate::metrics::subject::Subject;
use crate::monitoring::Monitoring;
use crate::rules::rule::Rule;
use crate::simulate::caveats::{Caveats, mixes_workloads};
use crate::simulate::firing::{Firing, Verdict};
use crate::simulate::plan::Plan;
use crate::simulate::trials::firings;

const DEFAULT_TRIALS: u64 = 200;
/// Run times are spread over the range twice: by equal ratios, and by equal steps.
const STEPS: u32 = 16;
/// Where two neighbours differ, the gap between them is halved this many times.
const REFINEMENTS: u32 = 3;
/// The units to which run times are rounded, in milliseconds.
const UNITS: [u64; 9] = [1, 10, 100, 1000, 5000, 15_000, 60_000, 300_000, 3_600_000];

/// The answer of [`sweep`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    /// Each rule, in the order given.
    pub rules: Vec<Result<RuleSweep, NotChecked>>,
    /// The run times that were covered.
    pub range: RangeInclusive<Span>,
}

/// How one rule does at each run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleSweep {
    /// Each run time, shortest first. All the rules of a sweep have the same ones.
    pub points: Vec<(Span, Firing)>,
    /// As [`Finding::assumed_scope`](super::Finding::assumed_scope).
    pub assumed_scope: Vec<String>,
    /// As [`Finding::mixes_pods`](super::Finding::mixes_pods).
    pub mixes_pods: bool,
    /// What to know before trusting the figures.
    pub caveats: Caveats,
}

impl RuleSweep {
    /// Each stretch of neighbouring run times that share a verdict.
    pub fn bands(&self) -> impl Iterator<Item = (RangeInclusive<Span>, Verdict)> {
        let alike = self.points.chunk_by(|(_, a), (_, b)| a.verdict == b.verdict);
        alike.filter_map(|band| Some((band.first()?.0..=band.last()?.0, band.first()?.1.verdict)))
    }
}

/// Checks the rules with the runs of container number `container` lasting each of some 30 times
/// across `range`, and more where a verdict changes. Each time gets 200 trials by default.
///
/// # Errors
/// As [`check`](super::check), or if the range or the container is not valid.
pub fn sweep(
    scenario: &Scenario,
    container: usize,
    range: RangeInclusive<Span>,
    rules: &[Rule],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Sweep, AlertError> {
    Subject::unnamed(scenario).sweep(container, range, rules, monitoring, sampling)
}

impl Subject<'_> {
    /// Like [`sweep`], for a workload whose manifest is known.
    ///
    /// # Errors
    /// As [`sweep`].
    pub fn sweep(
        self,
        container: usize,
        range: RangeInclusive<Span>,
        rules: &[Rule],
        monitoring: &Monitoring,
        sampling: &Sampling,
    ) -> Result<Sweep, AlertError> {
        validate(monitoring)?;
        let (low, high) = (*range.start(), *range.end());
        if low == Span::ZERO || low >= high || high > Span::LONGEST {
            return Err(AlertError::SweepRange);
        }
        let plans: Vec<_> = rules.iter().map(|rule| Plan::new(rule, self, monitoring)).collect();
        let mut each = sampling.by_default_at_most(DEFAULT_TRIALS);
        each.on_progress(|_, _| {});
        let measure = |run: Span, each: &Sampling| {
            let mut setup = self.scenario.to_setup();
            let swept = setup.containers.get_mut(container);
            swept.ok_or(AlertError::NoContainer(container))?.run = run.into();
            let firings = firings(self.with(&setup.validate()?), &plans, monitoring, each)?;
            Ok::<_, AlertError>(Point { run, firings })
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

        let caveats = Caveats::of_each(self, &plans, monitoring, sampling)?;
        let rules = plans.iter().zip(caveats).enumerate().map(|(index, (plan, caveats))| {
            let plan = plan.as_ref().map_err(Clone::clone)?;
            let points = points.iter().map(|point| Ok((point.run, point.firings[index].clone()?)));
            Ok(RuleSweep {
                points: points.collect::<Result<_, _>>()?,
                assumed_scope: plan.scope.assumed(),
                mixes_pods: mixes_workloads(plan),
                caveats: caveats?,
            })
        });
        Ok(Sweep { rules: rules.collect(), range })
    }
}

struct Point {
    run: Span,
    firings: Vec<Result<Firing, NotChecked>>,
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
