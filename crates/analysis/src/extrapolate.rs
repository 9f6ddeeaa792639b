//! Restart counts that are too far to step to: a sampled loop's steady state is measured once and
//! extended, and a nominal loop skips whole cycles.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{Detail, EventKind, Instant, Scenario, Span, Timing};
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::statistics::Statistics;

use crate::Sampling;
use crate::horizon::settling_time;

const PODS: u32 = 200;
/// Restarts that are passed over while the back-off climbs. Each pod passes over a different
/// further number below this, so that a loop with a long cycle is caught at every point of it.
const WARM_UP: u32 = 40;
/// A loop that is still drifting after that is measured again after this many.
const LONG_WARM_UP: u32 = 4000;
/// Each pod is timed over two consecutive windows of this many restarts.
const WINDOW: u32 = 320;
/// A loop is drifting if its two windows differ by this share, beyond what chance explains.
const DRIFT: f64 = 0.01;

/// A restart count, and when it was reached.
type Mark = (f64, f64);

#[derive(Clone, Debug)]
pub(crate) struct SteadyState {
    /// The mean seconds from one restart to the next.
    pub gap: f64,
    /// The variance that each restart adds.
    step_variance: f64,
    /// The variance of `gap` itself: between pods, and from measuring it on a sample.
    gap_variance: f64,
    /// Where each measured pod had got to.
    ends: Vec<Mark>,
}

impl SteadyState {
    /// The restart count that a measurement passes at least. Up to here, stepping is as cheap.
    pub(crate) fn reach(scenario: &Scenario) -> u32 {
        lead_in(scenario).saturating_add((2 * WARM_UP + 2 * WINDOW) * scale(scenario))
    }

    /// Measures the loop. There is nothing to extend if it may come to an end or keeps drifting,
    /// nor if RESTARTS gets to `count` on the way.
    pub(crate) fn measure(
        scenario: &Scenario,
        sampling: &Sampling,
        count: u32,
        until: Instant,
    ) -> Option<Self> {
        // With random times, a rare run may be the one that stays up, and no sample would show it.
        let endless = scenario.has_nominal() || scenario.why_never_ready().is_some();
        if !(endless && scenario.is_open_ended()) {
            return None;
        }
        let sampling = sampling.clone().with_trials(None).by_default_at_most(PODS.into());
        for warm_up in [WARM_UP, LONG_WARM_UP] {
            let pods = mark_windows(scenario, &sampling, warm_up, count, until)?;
            if let Some(steady) = Self::fit(&pods, scenario) {
                return Some(steady);
            }
        }
        None
    }

    fn fit(pods: &[[Mark; 3]], scenario: &Scenario) -> Option<Self> {
        let window = f64::from(WINDOW * scale(scenario));
        let containers = scenario.containers.len();
        let size = pods.len() as f64;
        let gap = |from: Mark, to: Mark| (to.1 - from.1) / (to.0 - from.0);
        let gaps = || pods.iter().map(|&[first, _, last]| gap(first, last));
        // A pod's own bias cancels in the difference of its two windows, which leaves the noise.
        let differences = || pods.iter().map(|&[a, b, c]| gap(a, b) - gap(b, c));
        let by_chance = 4.0 * (differences().variance() / size).sqrt();
        if differences().mean().abs() > DRIFT * gaps().mean() + by_chance {
            return None;
        }
        let step_variance = differences().variance() * window / 2.0;
        let between_pods = (gaps().variance() - step_variance / (2.0 * window)).max(0.0);
        // A container with very long runs is seen once too seldom, or too often, in every pod alike.
        let miscounted = (gaps().mean() / (2.0 * window)).powi(2) * (containers - 1) as f64;
        Some(Self {
            gap: gaps().mean(),
            step_variance,
            gap_variance: between_pods + gaps().variance() / size + miscounted / 2.0,
            ends: pods.iter().map(|marks| marks[2]).collect(),
        })
    }

    /// `size` evenly spaced quantiles of the time at which RESTARTS reaches `count`.
    pub(crate) fn times(&self, count: u32, size: u32) -> impl Iterator<Item = Span> + use<> {
        let count = f64::from(count);
        let arrivals = || self.ends.iter().map(|&(reached, at)| at + (count - reached) * self.gap);
        let further = (count - self.ends.iter().map(|end| end.0).mean()).max(0.0);
        let variance = arrivals().variance()
            + further * self.step_variance
            + further.powi(2) * self.gap_variance;
        let mean = arrivals().mean();
        let deviation = variance.sqrt();
        (0..size).map(move |rank| {
            let z = Normal::standard().inverse_cdf((f64::from(rank) + 0.5) / f64::from(size));
            Span::from_secs_f64(mean + z * deviation)
        })
    }
}

/// The edges of each pod's two windows, which begin `warm_up` restarts after it has settled.
fn mark_windows(
    scenario: &Scenario,
    sampling: &Sampling,
    warm_up: u32,
    count: u32,
    until: Instant,
) -> Option<Vec<[Mark; 3]>> {
    let settled = Instant::at(settling_time(scenario));
    let pods = sampling.map_numbered(|pod, timing| {
        let warm_up = (warm_up + pod % WARM_UP) * scale(scenario);
        let mut wanted = lead_in(scenario).saturating_add(warm_up);
        let mut marks = Vec::with_capacity(3);
        let trial = scenario.track(timing, until, Detail::Runs, |tracker, event| {
            let restarts = tracker.restarts();
            match event.kind {
                _ if restarts >= count => return Break(()),
                EventKind::Restarts(_) if event.at <= settled => {
                    wanted = restarts.saturating_add(warm_up)
                }
                EventKind::Restarts(_) if restarts >= wanted => {
                    marks.push((f64::from(restarts), event.at.as_secs_f64()));
                    wanted = restarts.saturating_add(WINDOW * scale(scenario));
                }
                _ => {}
            }
            if marks.len() == 3 { Break(()) } else { Continue(()) }
        });
        (<[Mark; 3]>::try_from(marks).ok(), trial.summary())
    });
    pods.ok()?.into_iter().collect()
}

/// A lower count that the nominal pod reaches a whole number of cycles before `count`, and the time
/// of those cycles.
pub(crate) fn skip_cycles(scenario: &Scenario, count: u32) -> Option<(u32, Span)> {
    if count <= SteadyState::reach(scenario) {
        return None;
    }
    // The lower count must be one that only the last pod gets to.
    let mut highest = 0;
    let disrupted = Instant::at(scenario.last_disruption());
    scenario.track(Timing::Nominal, disrupted, Detail::Runs, |tracker, _| {
        highest = tracker.restarts().max(highest);
        if highest < count { Continue(()) } else { Break(()) }
    });
    let beyond = count.checked_sub(highest + 1)?;
    let cycle = scenario.nominal_cycle()?;
    let cycles = beyond.min(count.checked_sub(cycle.after + 1)?) / cycle.restarts;
    Some((count - cycles * cycle.restarts, cycle.period * cycles.into()))
}

/// The counts above suit two containers. More share the restarts, and need as many each.
fn scale(scenario: &Scenario) -> u32 {
    (scenario.containers.len() as u32).div_ceil(2)
}

fn lead_in(scenario: &Scenario) -> u32 {
    scenario.lead_in().saturating_mul(scenario.containers.len() as u32)
}
