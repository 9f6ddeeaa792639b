//! The cycle that a nominal loop falls into, so that whole cycles can be skipped exactly.

use std::ops::ControlFlow;

use crate::context::Context;
use crate::controller::Extent;
use crate::event::Sink;
use crate::world::World;
use crate::{Detail, Event, Instant, Scenario, Span, Timing};

/// The search gives up after this many steps, as when several containers take ages to line up.
const MOST_STEPS: u64 = 2_000_000;
/// Or after this many without a restart, as when only pulls are failing.
const MOST_IDLE_STEPS: u64 = 20_000;

/// Once RESTARTS has reached `after`, it rises by `restarts` in each `period`, the same way each time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The restart count from which the cycle holds.
    pub after: u32,
    /// The restarts in one cycle; at least 1.
    pub restarts: u32,
    /// The length of one cycle.
    pub period: Span,
}

impl Scenario {
    /// The cycle of the nominal loop, if it restarts for ever and has one that can be found.
    ///
    /// ```
    /// use crashloop_kernel::{Container, Setup};
    ///
    /// let mut app = Container::new("app");
    /// app.run = "5s".parse()?;
    /// let cycle = Setup::new(vec![app]).validate()?.nominal_cycle().ok_or("no cycle")?;
    /// assert_eq!((cycle.restarts, cycle.period.as_secs()), (1, 305));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn nominal_cycle(&self) -> Option<Cycle> {
        if !self.is_open_ended() || self.why_never_restarts(u32::MAX).is_some() {
            return None;
        }
        let mut ignore = |_: Event<'_>| ControlFlow::Continue(());
        let cx = Context::new(self, Timing::Nominal, Sink::new(Detail::Runs, &mut ignore));
        let mut world = World::new(Extent::OnePod, cx);

        // Brent's algorithm, over the moments at which RESTARTS reaches a new height.
        let mut mark = None;
        let mut highest = 0;
        let mut moments = 0_u64;
        let mut last_rise = 0;
        for step in 0..MOST_STEPS {
            if step - last_rise > MOST_IDLE_STEPS {
                break;
            }
            let now = world.step(Instant::NEVER).ok()?;
            let Some(pod) = world.undisturbed_pod().filter(|pod| pod.restarts() > highest) else {
                continue;
            };
            highest = pod.restarts();
            last_rise = step;
            // What kubectl leaves out keeps growing, so such a height may not recur.
            if pod.hides_restarts(self) || now < Instant::at(self.last_disruption()) {
                mark = None;
                continue;
            }
            let fingerprint = pod.fingerprint(now, self);
            if let Some((marked, then, after)) = &mark
                && *marked == fingerprint
            {
                return Some(Cycle {
                    after: *after,
                    restarts: highest - after,
                    period: now - *then,
                });
            }
            moments += 1;
            if moments.is_power_of_two() {
                mark = Some((fingerprint, now, highest));
            }
        }
        None
    }
}
