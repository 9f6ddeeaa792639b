//! The load that many looping pods make. Pods are folded into fixed bins as they are simulated, so
//! memory does not grow with their number or their restarts.

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, EventKind, Instant, Scenario, Span};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::bins::Bins;
use crate::chart::round_step;
use crate::extrapolate::SteadyState;
use crate::horizon::{default_horizon, settling_time};
use crate::limit::{finished, row_count};
use crate::{Goal, Limit, Sampling, parallel};

/// The peak is the busiest window of this length, or of a longer one in a very long run.
const PEAK_WINDOW: Span = Span::from_secs(10);
/// Pods between two reports of progress.
const BATCH: u64 = 500;

/// A few minutes of work. The largest cluster, of 150,000 pods, gets weeks of a loop for this.
const MOST_STEPS: u64 = 5_000_000_000;
/// What even a pod that does nothing costs.
const STEPS_TO_CREATE: u64 = 50;

/// What load do many looping pods make? Each pod is one trial, so the sampling gives only the seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fleet {
    /// How many.
    pub pods: u64,
    /// How long to follow them, from the creation of the first.
    pub until: Span,
    /// The length of one row. The default is a round one that gives about 30 rows.
    pub every: Option<Span>,
    /// They are created evenly over this long.
    pub spread: Span,
    /// How many of them share a node.
    pub pods_per_node: u64,
}

impl Fleet {
    /// The most pods that a kubelet runs, unless it is set up otherwise.
    pub const PODS_PER_NODE: u64 = 110;

    /// This many pods, all created at once and followed for this long.
    pub fn new(pods: u64, until: Span) -> Self {
        Self { pods, until, every: None, spread: Span::ZERO, pods_per_node: Self::PODS_PER_NODE }
    }

    /// Sets the length of a row. The default gives about 30 rows.
    #[must_use]
    pub fn with_step(self, every: impl Into<Option<Span>>) -> Self {
        Self { every: every.into(), ..self }
    }

    /// Has the pods created evenly over this long.
    #[must_use]
    pub fn with_spread(self, spread: Span) -> Self {
        Self { spread, ..self }
    }

    /// Sets how many of the pods share a node.
    #[must_use]
    pub fn with_pods_per_node(self, pods_per_node: u64) -> Self {
        Self { pods_per_node, ..self }
    }
}

/// One step of a fleet's life.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FleetRow {
    /// The end of the step.
    pub at: Span,
    /// The restarts in the step.
    pub restarts: u64,
    /// Their rate.
    pub restarts_per_second: f64,
    /// The share of all the pods that are Ready at the end of the step.
    pub ready_fraction: f64,
}

/// By when a share of the pods is Ready and stays so, if that is within the time followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FleetRecovery {
    /// Half of them.
    pub half: Option<Span>,
    /// 95% of them.
    pub most: Option<Span>,
    /// All of them.
    pub all: Option<Span>,
}

/// The answer of [`fleet`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FleetAnswer {
    /// The restarts of all containers.
    pub total_restarts: u64,
    /// One row a step.
    pub rows: Vec<FleetRow>,
    /// Restarts a second in the busiest window.
    pub peak_per_second: f64,
    /// The start of that window.
    pub peak_at: Span,
    /// Its length.
    pub peak_window: Span,
    /// Restarts a second in the long run with no fix, if the pods loop for ever.
    pub steady_per_second: Option<f64>,
    /// In a scenario with a fix.
    pub recovery: Option<FleetRecovery>,
    pub(super) json: Value,
}

/// The JSON that the command prints.
impl Serialize for FleetAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

#[derive(Clone)]
struct Tally {
    restarts: Bins,
    /// Pods that became Ready, less those that stopped being so.
    readiness: Bins,
    peaks: Bins,
    recovered: Bins,
}

impl Tally {
    fn add_pod(
        &mut self,
        scenario: &Scenario,
        fleet: &Fleet,
        pod: u64,
        sampling: &Sampling,
    ) -> Result<(), Limit> {
        let share = u128::from(fleet.spread.as_millis()) * u128::from(pod) / u128::from(fleet.pods);
        let created = Span::from_millis(share as u64);
        if created > fleet.until {
            return Ok(());
        }
        let until = Instant::at(fleet.until - created);
        let trial = scenario.track(
            sampling.timing(pod),
            until,
            Detail::Runs,
            #[inline(always)]
            |_, event| {
                let at = created + event.at.elapsed();
                match event.kind {
                    EventKind::Started { restart: 1.., .. } => {
                        self.restarts.add(at, 1);
                        self.peaks.add(at, 1);
                    }
                    EventKind::Ready(ready) if event.is_followed => {
                        self.readiness.add(at, if ready { 1 } else { -1 });
                    }
                    _ => {}
                }
                ControlFlow::Continue(())
            },
        );
        finished(trial.summary())?;
        if let Some(at) = trial.ready_for_good() {
            self.recovered.add(created + at.elapsed(), 1);
        }
        Ok(())
    }

    fn merged(mut self, other: &Self) -> Self {
        self.restarts.merge(&other.restarts);
        self.readiness.merge(&other.readiness);
        self.peaks.merge(&other.peaks);
        self.recovered.merge(&other.recovered);
        self
    }
}

/// The load of a fleet over time. Each pod is one trial, so `sampling` gives only the seed.
///
/// # Errors
/// If the fleet has no pods or no length, there would be too many rows, or one pod would take
/// too long to follow.
pub fn fleet(
    scenario: &Scenario,
    fleet: &Fleet,
    sampling: &Sampling,
) -> Result<FleetAnswer, Limit> {
    let until = fleet.until;
    let every = fleet.every.unwrap_or_else(|| round_step(until, 30));
    let sizes = [
        ("the number of pods", fleet.pods),
        ("the time", until.as_millis()),
        ("the step", every.as_millis()),
    ];
    if let Some((what, _)) = sizes.into_iter().find(|&(_, size)| size == 0) {
        return Err(Limit::Zero(what));
    }
    row_count(until.count(every))?;
    let pilot = scenario.simulate(sampling.timing(0), Instant::at(until), Detail::Runs, |_| {
        ControlFlow::Continue(())
    });
    let steps = finished(pilot)?.steps.max(STEPS_TO_CREATE);
    if fleet.pods.saturating_mul(steps) > MOST_STEPS {
        return Err(Limit::TooManyPods(MOST_STEPS / steps));
    }

    let empty = Tally {
        restarts: Bins::new(every, until),
        readiness: Bins::new(every, until),
        peaks: Bins::fine(PEAK_WINDOW, until),
        recovered: Bins::fine(Span::SECOND, until),
    };
    let progress = sampling.progress(fleet.pods);
    // A tally for each of a few shares per thread: enough to balance, and a bound on memory.
    let shares = fleet.pods.div_ceil(BATCH).min(8 * parallel::threads() as u64);
    let tallies = parallel::try_map_range(shares as usize, |share| {
        let mut tally = empty.clone();
        for first in (share as u64 * BATCH..fleet.pods).step_by((shares * BATCH) as usize) {
            for pod in (first..fleet.pods).take(BATCH as usize) {
                tally.add_pod(scenario, fleet, pod, sampling)?;
            }
            progress.advance(BATCH);
        }
        Ok(tally)
    })?;
    let tally = tallies.iter().fold(empty, Tally::merged);

    let rate = |(from, to, count): (Span, Span, i64)| count as f64 / (to - from).as_secs_f64();
    let mut ready = 0;
    let rows = tally.restarts.iter(until).zip(&tally.readiness.counts).map(|(bin, change)| {
        ready += change;
        let ready_fraction = ready as f64 / fleet.pods as f64;
        FleetRow {
            at: bin.1,
            restarts: bin.2 as u64,
            restarts_per_second: rate(bin),
            ready_fraction,
        }
    });
    let rows: Vec<_> = rows.collect();
    // The last window or row may be short, and rows may straddle windows. None outdoes the peak.
    let wide_rows = tally.restarts.iter(until).filter(|_| every >= tally.peaks.width());
    let windows = tally.peaks.iter(until).chain(wide_rows);
    let peak = windows.reduce(|most, next| if rate(next) > rate(most) { next } else { most });
    let peak = peak.unwrap_or((Span::ZERO, until, 0));
    Ok(FleetAnswer {
        total_restarts: rows.iter().map(|row| row.restarts).sum(),
        rows,
        peak_per_second: rate(peak),
        peak_at: peak.0,
        peak_window: peak.1 - peak.0,
        steady_per_second: steady_gap(scenario, sampling).map(|gap| fleet.pods as f64 / gap),
        recovery: scenario.fixed_at.as_ref().map(|_| recovery(&tally.recovered, fleet)),
        json: Value::Null,
    })
}

/// The mean seconds between a pod's restarts, had nothing ended its loop.
fn steady_gap(scenario: &Scenario, sampling: &Sampling) -> Option<f64> {
    let mut setup = scenario.to_setup();
    setup.fixed_at = None;
    setup.deleted_at = None;
    setup.node_lost_at = None;
    setup.broken_at = None;
    setup.kubelet_restarted_at = None;
    let endless = setup.validate().ok()?;
    let reach = SteadyState::reach(&endless);
    if endless.why_never_restarts(reach).is_some() {
        return None;
    }
    let until = settling_time(&endless)
        + default_horizon(&endless, Goal::Restarts(reach.saturating_mul(8)));
    SteadyState::measure(&endless, sampling, u32::MAX, Instant::at(until)).map(|steady| steady.gap)
}

fn recovery(recovered: &Bins, fleet: &Fleet) -> FleetRecovery {
    let by_when = |percent: u128| {
        let mut pods = 0;
        recovered.iter(fleet.until).find_map(|(_, end, count)| {
            pods += count as u128;
            (100 * pods >= percent * u128::from(fleet.pods)).then_some(end)
        })
    };
    FleetRecovery { half: by_when(50), most: by_when(95), all: by_when(100) }
}
