//! How likely the evidence is, given a simulated loop or none.

use super::constraints::Constraints;
use super::hypothesis::Hypothesis;
use super::model::SLOW_RUN;
use super::range::Range;
use super::{Evidence, ObservedState, priors};

/// The chance of a miss in `window`, which lies within `blur` of zero, by a triangular kernel.
pub(super) fn chance_prompt(window: Range, blur: f64) -> f64 {
    let below = |miss: f64| miss / blur * (1.0 - (miss / blur).abs() / 2.0);
    below(window.high) - below(window.low)
}

/// The chance that a late loop began in `window`.
pub(super) fn chance_late(window: Range) -> f64 {
    let (knee, log_range) = priors::LATENESS;
    ((window.high + knee) / (window.low + knee)).ln() / log_range
}

/// The chance of a run like the one measured, among runs that vary about `mean`.
pub(super) fn chance_of_run(constraints: &Constraints, mean: f64) -> f64 {
    let Some(measured) = constraints.measured.map(Range::from) else { return priors::ODD_RUN };
    // Below a few seconds, the runtime's own lags hide any ratio.
    let log = |run: f64| (run + 2.0).ln() / priors::RUN_SPREAD;
    let width = log(1.1 * measured.middle() + 1.5) - log((0.9 * measured.middle() - 1.5).max(0.0));
    let distance = log(measured.middle()) - log(mean);
    width * (-distance * distance / 2.0).exp() / std::f64::consts::TAU.sqrt()
}

/// The odds that a loop's latest run is its last: the longer it has gone on, the lower.
pub(super) fn odds_of_ending(evidence: &Evidence, hypothesis: &Hypothesis) -> f64 {
    let is_unready =
        evidence.latest.shown == ObservedState::Running && evidence.latest.unready > Some(0);
    let by_readiness = match (is_unready, evidence.probe_killed) {
        (true, true) => priors::RECOVERY_UNREADY_AFTER_KILL,
        (true, false) => priors::RECOVERY_UNREADY,
        (false, _) => 1.0,
    };
    priors::RECOVERY * by_readiness / f64::from(hypothesis.restarts.max(1)).powi(2)
}

/// The weight of there being no loop, but a restart now and then over the pod's whole life.
pub(super) fn occasional(constraints: &Constraints) -> f64 {
    let row = constraints.latest;
    let Some((ago, age)) = row.ago.zip(row.age) else { return 0.0 };
    let gap = age.middle() / f64::from(row.restarts.max(1));
    if row.shown != ObservedState::Running || gap < SLOW_RUN || constraints.are_detailed() {
        return 0.0;
    }
    priors::OCCASIONAL * ago.width() * (-ago.low / gap).exp() / (priors::LOG_COUNTS * age.middle())
}
