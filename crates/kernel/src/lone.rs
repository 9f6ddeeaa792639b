//! The fast path: a sampled pod whose one container only ever exits by itself and is restarted.
//!
//! Such a pod has one timer at a time, so its life is a plain loop over the same rules and the same
//! draws as the full machine. A property test holds the two to the same events.

use std::convert::Infallible;
use std::ops::ControlFlow;

use crate::backoff::{CrashBackOff, requeue_after_refusal};
use crate::chance::Chance;
use crate::pod::Run;
use crate::{Container, End, Event, EventKind, Instant, PodId, Report, Scenario, Timing};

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
    timing: Timing,
    until: Instant,
    mut observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> Report {
    let mut chance = Chance::new(timing);
    let fixed_at = scenario.draw_fix(&mut chance);
    let mut restart = 0;
    let mut emit = |at, kind| {
        End::check(at, until)?;
        match observer(Event { at, pod: PodId::default(), kind }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(End::Stopped),
        }
    };

    let mut live = || -> Result<Infallible, End> {
        let node = chance.node();
        let mut back_off = CrashBackOff::default();
        emit(Instant::ZERO, EventKind::Created)?;
        let mut now = Instant::ZERO + chance.lag(&scenario.first_start, 0);
        let mut waited = None;
        while u64::from(restart) * STEPS_PER_RESTART <= Report::MOST_STEPS {
            let run = Run::begin(now, restart, container, scenario, fixed_at, &mut chance);
            emit(now, EventKind::Started { container: 0, restart, waited })?;
            if restart > 0 {
                emit(now, EventKind::Restarts(restart))?;
            }

            now = node.relist(now);
            let seen_running = run.ends > now;
            if seen_running {
                emit(now, EventKind::Ready(true))?;
            }
            let (exit, delay) = (run.exit, back_off.exited(&run.termination(), scenario));
            emit(run.ends, EventKind::Exited { container: 0, exit, killed_by: None, delay })?;
            if seen_running {
                now = node.relist(run.ends);
                emit(now, EventKind::Ready(false))?;
            }

            while let Err(refusal) = back_off.admit(now, Some(run.ends), scenario, &node) {
                // The refusal stands until it ends, so the syncs before that need not ask again.
                while now < refusal.ends() {
                    let requeue =
                        requeue_after_refusal(now, refusal.deadline, scenario, &node, &mut chance);
                    now = node.after_relist(now, requeue);
                }
            }
            now = now + chance.lag(&scenario.start_lag, restart);
            waited = Some(now - run.ends);
            restart += 1;
        }
        Err(End::TooLong)
    };
    let Err(end) = live();
    Report::new(end, u64::from(restart) * STEPS_PER_RESTART, fixed_at)
}

/// What one restart costs here, in steps of the full machine.
const STEPS_PER_RESTART: u64 = 2;
