//! The fast path: a sampled pod whose one container only ever exits by itself and is restarted.
//!
//! Such a pod has one timer at a time, so its life is a plain loop over the same rules and the same
//! draws as the full machine. A property test holds the two to the same events.

use std::convert::Infallible;
use std::ops::ControlFlow;

use crate::backoff::{CrashBackOff, requeue_after_refusal};
use crate::pod::Run;
use crate::sampler::Sampler;
use crate::{Container, End, Event, EventKind, Instant, PodId, Scenario, Timing, TrialSummary};

/// What one restart costs here, in steps of the full machine.
const STEPS_PER_RESTART: u64 = 2;

/// The scenario's container, if the fast path can take it.
pub(crate) fn container(scenario: &Scenario) -> Option<&Container> {
    let [container] = &scenario.containers[..] else { return None };
    let plain = container.probes().next().is_none()
        && container.obstruction.is_none()
        && container.restarts_after(container.exit, scenario.restart_policy)
        && scenario.job().is_none()
        && scenario.deleted_at.is_none()
        && scenario.node_lost_at.is_none();
    plain.then_some(container)
}

pub(crate) fn simulate(
    scenario: &Scenario,
    container: &Container,
    (seed, trial): (u64, u64),
    until: Instant,
    observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> TrialSummary {
    // Made here, so that the compiler sees that it is not nominal and keeps it in registers.
    let mut sampler = Sampler::new(Timing::Sampled { seed, trial });
    let fixed_at = scenario.draw_fix(&mut sampler);
    let mut life = Life { until, observer, restarts: 0 };
    let Err(end) = life.live(scenario, container, fixed_at, sampler);
    TrialSummary::new(end, u64::from(life.restarts) * STEPS_PER_RESTART, fixed_at)
}

struct Life<O> {
    until: Instant,
    observer: O,
    restarts: u32,
}

impl<O: FnMut(Event<'_>) -> ControlFlow<()>> Life<O> {
    #[inline(always)]
    fn live(
        &mut self,
        scenario: &Scenario,
        container: &Container,
        fixed_at: Instant,
        mut sampler: Sampler,
    ) -> Result<Infallible, End> {
        let node = sampler.node();
        let mut back_off = CrashBackOff::default();
        self.emit(Instant::ZERO, EventKind::Created)?;
        let mut now = Instant::ZERO + sampler.lag(&scenario.first_start, 0);
        let mut waited = None;
        while u64::from(self.restarts) * STEPS_PER_RESTART <= TrialSummary::MOST_STEPS {
            let restart = self.restarts;
            let run = Run::begin(now, restart, container, scenario, fixed_at, &mut sampler);
            self.emit(now, EventKind::Started { container: 0, restart, waited })?;
            if restart > 0 {
                self.emit(now, EventKind::Restarts(restart))?;
            }

            now = node.relist(now);
            let seen_running = run.ends > now;
            if seen_running {
                self.emit(now, EventKind::Ready(true))?;
            }
            let delay = back_off.exited(&run.termination(), scenario);
            self.emit(run.ends, EventKind::exited(0, &run, delay, true, scenario.curve()))?;
            if seen_running {
                now = node.relist(run.ends);
                self.emit(now, EventKind::Ready(false))?;
            }

            while let Err(refusal) = back_off.admit(now, Some(run.ends), scenario, &node) {
                // The refusal stands until it ends, so the syncs before that need not ask again.
                while now < refusal.ends() {
                    let requeue =
                        requeue_after_refusal(now, refusal.deadline, scenario, &node, &mut sampler);
                    now = node.after_relist(now, requeue);
                }
            }
            now = now + sampler.lag(&scenario.start_lag, restart);
            waited = Some(now - run.ends);
            self.restarts += 1;
        }
        Err(End::TooLong)
    }

    /// Inlined at each call, where the kind is known, so that an unread event costs nothing.
    #[inline(always)]
    fn emit(&mut self, at: Instant, kind: EventKind<'_>) -> Result<(), End> {
        End::check(at, self.until)?;
        match (self.observer)(Event { at, pod: PodId::default(), kind }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(End::Stopped),
        }
    }
}
