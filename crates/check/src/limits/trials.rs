//! The simulations behind a review, which are the same in every run.

use crashloop_analysis::Sampling;
use crashloop_kernel::{Distribution, ScenarioError, Setup, Timing};

pub(crate) type Simulated<T> = Result<T, Obstacle>;

/// Why a workload cannot be simulated, and so is not checked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Obstacle {
    #[error(transparent)]
    Refused(#[from] ScenarioError),
    #[error(transparent)]
    BeyondALimit(#[from] crashloop_analysis::Error),
}

/// How many trials try out a fault or a change.
pub(crate) const TRIALS: u32 = 40;
/// The largest count, or number of seconds, that the API takes in most fields.
pub(crate) const MOST: u32 = i32::MAX.unsigned_abs();

pub(crate) fn sampling() -> Sampling {
    Sampling::default().with_trials(TRIALS)
}

pub(crate) fn trials(count: u32) -> impl Iterator<Item = Timing> {
    let sampling = sampling();
    (0..count.into()).map(move |trial| sampling.timing(trial))
}

/// `setup` with each container taking the longest that it can to be started.
pub(crate) fn slowest(setup: Setup) -> Setup {
    let first_start = Distribution::Fixed(setup.first_start.longest());
    let start_lag = Distribution::Fixed(setup.start_lag.longest());
    setup.with_first_start(first_start).with_start_lag(start_lag)
}

/// The lowest number in a range that `suffices`, by a test that can fail.
pub(crate) fn lowest(
    least: u32,
    most: u32,
    mut suffices: impl FnMut(u32) -> Simulated<bool>,
) -> Simulated<Option<u32>> {
    let mut refusal = None;
    let found = crashloop_analysis::bisect::lowest(least, most, |number| {
        suffices(number).unwrap_or_else(|error| {
            refusal.get_or_insert(error);
            true
        })
    });
    refusal.map_or(Ok(found), Err)
}
