//! The fast path: a sampled pod whose one container only ever exits by itself and is restarted.
//!
//! Such a pod has one timer at a time, so its life is a plain loop over the same rules and the same
//! draws as the full machine. A property test holds the two to the same events.

use std::convert::Infallible;
use std::ops::ControlFlow;

use crate::backoff::{CrashBackOff, Refusal, requeue_after_refusal};
use crate::process::{Outage, Process};
use crate::sampler::Sampler;
use crate::{
    Container, Distribution, End, Event, EventKind, Exit, Instant, PodId, Scenario, Setup, Span,
    Timing, TrialSummary,
};

/// What one restart costs here, in steps of the full machine.
const STEPS_PER_RESTART: u64 = 2;

/// The process of the scenario's container, if the fast path can take it.
#[inline]
pub(crate) fn process(scenario: &Scenario) -> Option<&Process> {
    // No `..` here, so that a new field must be judged.
    let Setup {
        containers,
        restart_policy,
        workload,
        active_deadline: None,
        deleted_at: None,
        node_lost_at: None,
        kubelet_restarted_at: None,
        // The loop reads these.
        version: _,
        kubelet: _,
        rules: _,
        first_start: _,
        start_lag: _,
        broken_at: _,
        fixed_at: _,
        // These matter only when a pod is stopped or has peers.
        grace: _,
        unreachable_toleration: _,
    } = &**scenario
    else {
        return None;
    };
    let [
        container @ Container {
            startup: None,
            liveness: None,
            readiness: None,
            obstruction: None,
            run_when_fixed: None,
            post_start_fails: false,
            post_start,
            restart_rules,
            // The process and the restart policy cover these.
            run: _,
            exit: _,
            failure_rate: _,
            restart_policy: _,
            // These matter only with a probe, a kill or a second container.
            name: _,
            image: _,
            role: _,
            healthy_after: _,
            healthy_until: _,
            probe_hangs: _,
            pre_stop: _,
            shutdown: _,
            shutdown_exit: _,
        },
    ] = &containers[..]
    else {
        return None;
    };
    let plain = matches!(post_start, &Distribution::Fixed(Span::ZERO))
        && restart_rules.is_empty()
        && container.restarts_after(container.exit, *restart_policy)
        && workload.job().is_none();
    scenario.processes.first().filter(|_| plain)
}

pub(crate) fn simulate(
    scenario: &Scenario,
    process: &Process,
    (seed, trial): (u64, u64),
    until: Instant,
    observer: impl FnMut(Event<'_>) -> ControlFlow<()>,
) -> TrialSummary {
    // Made here, so that the compiler sees that it is not nominal and keeps it in registers.
    let mut sampler = Sampler::new(Timing::Sampled { seed, trial });
    let outage = Outage::draw(scenario, &mut sampler);
    let mut pod = PlainPod { until, observer, restarts: 0 };
    let Err(end) = pod.run(scenario, process, outage, sampler);
    TrialSummary::new(end, u64::from(pod.restarts) * STEPS_PER_RESTART, outage.ends)
}

struct PlainPod<O> {
    until: Instant,
    observer: O,
    restarts: u32,
}

impl<O: FnMut(Event<'_>) -> ControlFlow<()>> PlainPod<O> {
    #[inline(always)]
    fn run(
        &mut self,
        scenario: &Scenario,
        process: &Process,
        outage: Outage,
        mut sampler: Sampler,
    ) -> Result<Infallible, End> {
        let node = sampler.node();
        let mut back_off = CrashBackOff::default();
        self.emit(Instant::ZERO, EventKind::Created)?;
        // `pending` is the pod worker's: one more sync is due, at the next relist.
        let (mut now, mut pending) = sampler.first_start(Instant::ZERO, 0, scenario, &node);
        let mut waited = None;
        while u64::from(self.restarts) * STEPS_PER_RESTART <= TrialSummary::MOST_STEPS {
            let restart = self.restarts;
            let run = process.start(now, restart, &outage, &mut sampler);
            self.emit(now, EventKind::Started { container: 0, restart, waited })?;
            if restart > 0 {
                self.emit(now, EventKind::Restarts(restart))?;
            }

            let on_demand = scenario.relists_on_demand && run.exit != Exit::StartError;
            let seen = if on_demand { now } else { node.relist(now) };
            if run.ends > seen {
                self.emit(seen, EventKind::Ready(true))?;
            }
            let delay = back_off.exited(&run, scenario);
            self.emit(run.ends, EventKind::exited(0, &run, delay, true, scenario.curve()))?;
            now = seen;
            if on_demand || run.ends > seen {
                if run.ends == seen {
                    self.emit(seen, EventKind::Ready(true))?;
                }
                now = node.relist(run.ends);
                self.emit(now, EventKind::Ready(false))?;
                pending = pending && now == node.relist(seen);
            }

            while let Err(refusal) = back_off.do_back_off(now, Some(run.ends), scenario, &node) {
                let Refusal { deadline, ends, .. } = refusal;
                if std::mem::take(&mut pending) {
                    // The sync that is pending overtakes this requeue.
                    requeue_after_refusal(now, deadline, scenario, &node, &mut sampler);
                    now = node.relist(now);
                }
                // The refusal stands until it ends, so the syncs before that need not ask again.
                while now < ends {
                    let requeue =
                        requeue_after_refusal(now, deadline, scenario, &node, &mut sampler);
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
        match (self.observer)(Event { at, pod: PodId::default(), is_followed: true, kind }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(End::Stopped),
        }
    }
}
