//! Explanations, held against sums done by hand and against pods whose truth is known.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail loudly")]

mod details;
mod rows;
mod simulated;

use std::sync::LazyLock;

use crate::infer::{
    Evidence, Explainer, Explanation, Interval, Kind, Observation, ObservedState, Options,
};
use crashloop_kernel::Span;

static EXPLAINER: LazyLock<Explainer> =
    LazyLock::new(|| Explainer::new(&Options::default()).unwrap());

fn secs(seconds: u64) -> Span {
    Span::from_secs(seconds)
}

/// The second that begins at `seconds`.
fn second(seconds: u64) -> Option<Interval> {
    Some(Interval::new(secs(seconds), secs(seconds + 1)))
}

fn row(shown: ObservedState, restarts: u32, ago: u64, age: u64) -> Evidence {
    let mut sighting = Observation::new(shown, Some(restarts));
    (sighting.ago, sighting.age) = (second(ago), second(age));
    Evidence::new(sighting)
}

fn explain(evidence: &Evidence) -> Explanation {
    EXPLAINER.explain(evidence, None)
}

fn kinds(evidence: &Evidence) -> Vec<Kind> {
    explain(evidence).readings.iter().map(|reading| reading.kind).collect()
}
