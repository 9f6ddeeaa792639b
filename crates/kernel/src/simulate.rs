//! The way in: run one trial of a scenario.

use std::ops::ControlFlow;

use crate::event::Sink;
use crate::sampler::Sampler;
use crate::world::World;
use crate::{Detail, Event, Instant, Scenario, Timing, fast_path};

/// Why a simulation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// Nothing more will ever happen.
    Settled,
    /// The next thing to happen is later than the time asked for.
    Horizon,
    /// The observer had heard enough.
    Stopped,
    /// It took more than [`TrialSummary::MOST_STEPS`] steps, and was abandoned.
    TooLong,
}

impl End {
    /// Whether a simulation that runs until `until` goes on to something due at `next`.
    #[inline]
    pub(crate) fn check(next: Instant, until: Instant) -> Result<(), Self> {
        match next {
            Instant::NEVER => Err(Self::Settled),
            next if next > until => Err(Self::Horizon),
            _ => Ok(()),
        }
    }
}

/// How one simulation went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrialSummary {
    /// Why it ended.
    pub end: End,
    /// A repeatable measure of the work that it took. A step costs some tens of nanoseconds.
    pub steps: u64,
    /// When the cause went away in this trial, if it ever does.
    pub fixed_at: Option<Instant>,
}

impl TrialSummary {
    /// A simulation is abandoned after this many steps, so that no input runs for ever.
    pub const MOST_STEPS: u64 = 50_000_000;

    pub(crate) fn new(end: End, steps: u64, fixed_at: Instant) -> Self {
        Self { end, steps, fixed_at: Some(fixed_at).filter(|&at| at < Instant::NEVER) }
    }
}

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
        match (fast_path::container(self), timing, detail) {
            (Some(container), Timing::Sampled { seed, trial }, Detail::Runs) => {
                fast_path::simulate(self, container, (seed, trial), until, observer)
            }
            _ => World::new(self, timing, 1, Sink::new(detail, &mut observer)).run(until),
        }
    }

    #[inline]
    pub(crate) fn draw_fix(&self, sampler: &mut Sampler) -> Instant {
        self.fixed_at.as_ref().map_or(Instant::NEVER, |spec| Instant::at(sampler.draw(spec, 0)))
    }
}
