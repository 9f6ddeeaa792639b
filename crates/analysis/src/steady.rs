//! The steady state of a sampled loop, measured once and extended to any restart count.

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, EventKind, Instant, Scenario, Span};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::statistics::Statistics;

use crate::Sampling;

const PODS: u32 = 200;
/// Restarts that are passed over while the back-off climbs. Each pod passes over a different
/// further number below this, so that a loop with a long cycle is caught at every point of it.
const WARM_UP: u32 = 40;
/// Each pod is timed over two consecutive windows of this many restarts.
const WINDOW: u32 = 320;

/// A restart count, and when it was reached.
type Mark = (f64, f64);

#[derive(Clone, Debug)]
pub(crate) struct Steady {
    /// The mean seconds from one restart to the next.
    pub gap: f64,
    /// The variance that each restart adds.
    step_variance: f64,
    /// The variance of `gap` itself: between pods, and from measuring it on a sample.
    gap_variance: f64,
    /// Where each measured pod had got to.
    ends: Vec<Mark>,
}

impl Steady {
    /// The highest restart count that a measurement passes. Up to here, stepping is as cheap.
    pub(crate) fn reach(scenario: &Scenario) -> u32 {
        lead_in(scenario).saturating_add(2 * WARM_UP + 2 * WINDOW)
    }

    /// Measures the loop, unless it may come to an end.
    pub(crate) fn measure(
        scenario: &Scenario,
        sampling: &Sampling,
        until: Instant,
    ) -> Option<Self> {
        // With random times, a rare run may be the one that stays up, and no sample would show it.
        let endless = scenario.has_nominal() || scenario.why_never_ready().is_some();
        if !(endless && scenario.is_open_ended()) {
            return None;
        }
        let pods = sampling.first(PODS).map_numbered(|pod, timing| {
            let stagger = pod % WARM_UP;
            let mut wanted = lead_in(scenario).saturating_add(WARM_UP + stagger);
            let mut awaits_deletion = scenario.deleted_at.is_some();
            let mut marks = Vec::with_capacity(3);
            let report = scenario.simulate(timing, until, Detail::Runs, |event| {
                match event.kind {
                    EventKind::Deleted { .. } => awaits_deletion = false,
                    EventKind::Restarts(count) if count >= wanted && !awaits_deletion => {
                        marks.push((f64::from(count), event.at.as_secs_f64()));
                        wanted = count.saturating_add(WINDOW);
                    }
                    _ => {}
                }
                if marks.len() == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            (<[Mark; 3]>::try_from(marks).ok(), report)
        });
        let pods: Vec<[Mark; 3]> = pods.ok()?.into_iter().collect::<Option<_>>()?;

        let gap = |from: Mark, to: Mark| (to.1 - from.1) / (to.0 - from.0);
        let gaps = || pods.iter().map(|&[first, _, last]| gap(first, last));
        // A pod's own bias cancels in the difference of its two windows, which leaves the noise.
        let differences = pods.iter().map(|&[a, b, c]| gap(a, b) - gap(b, c));
        let step_variance = differences.variance() * f64::from(WINDOW) / 2.0;
        let between_pods = (gaps().variance() - step_variance / f64::from(2 * WINDOW)).max(0.0);
        Some(Self {
            gap: gaps().mean(),
            step_variance,
            gap_variance: between_pods + gaps().variance() / f64::from(PODS),
            ends: pods.iter().map(|marks| marks[2]).collect(),
        })
    }

    /// `size` evenly spaced quantiles of the time at which RESTARTS reaches `count`.
    pub(crate) fn times(&self, count: u32, size: u32) -> impl Iterator<Item = Span> {
        let count = f64::from(count);
        let arrivals = || self.ends.iter().map(|&(reached, at)| at + (count - reached) * self.gap);
        let further = (count - self.ends.iter().map(|end| end.0).mean()).max(0.0);
        let variance = arrivals().variance()
            + further * self.step_variance
            + further.powi(2) * self.gap_variance;
        let (mean, deviation) = (arrivals().mean(), variance.sqrt());
        (0..size).map(move |rank| {
            let z = Normal::standard().inverse_cdf((f64::from(rank) + 0.5) / f64::from(size));
            Span::from_secs_f64(mean + z * deviation)
        })
    }
}

fn lead_in(scenario: &Scenario) -> u32 {
    scenario.lead_in().saturating_mul(scenario.containers.len() as u32)
}
