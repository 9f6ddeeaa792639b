//! The way in: run one trial of a scenario.

use std::ops::ControlFlow;

use crate::event::Sink;
use crate::world::World;
use crate::{Detail, Event, Instant, Scenario, Timing, TrialSummary, fast_path};

impl Scenario {
    /// Runs one trial up to and including `until`, and hands each event to `observer`, which can
    /// break off. The [crate's documentation](crate) has an example.
    ///
    /// One pod is simulated, with its replacements, in slot 0. Only a parallel Job has more slots.
    pub fn simulate(
        &self,
        timing: Timing,
        until: Instant,
        detail: Detail,
        mut observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
    ) -> TrialSummary {
        match (fast_path::process(self), timing, detail) {
            (Some(process), Timing::Sampled { seed, trial }, Detail::Runs) => {
                fast_path::simulate(self, process, (seed, trial), until, observer)
            }
            _ => World::new(self, timing, 1, Sink::new(detail, &mut observer)).run(until),
        }
    }
}
