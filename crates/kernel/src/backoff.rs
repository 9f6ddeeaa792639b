//! The kubelet's back-off records, and when a sync that failed is tried again.

use crate::sampler::{NodeClocks, Sampler};
use crate::{BackOffModel, Curve, Instant, Scenario, Span, Termination};

pub(crate) const RESET_AFTER: Span = Curve::RESET_AFTER;
/// The base wait after a sync that failed.
pub(crate) const RETRY_PERIOD: Span = Span::from_secs(10);
/// The base wait after a sync that did not.
pub(crate) const RESYNC_PERIOD: Span = Span::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub(crate) struct BackOffEntry {
    pub delay: Span,
    /// When it was last written: at a start, not at an exit.
    pub last_update: Instant,
}

/// A sync's answer to a container that must still wait.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub delay: Span,
    pub deadline: Instant,
    /// When housekeeping ends the wait, if the deadline does not come first.
    pub forgotten: Instant,
}

impl Refusal {
    /// The moment from which a sync would start the container.
    #[inline]
    pub(crate) fn ends(&self) -> Instant {
        self.deadline.min(self.forgotten)
    }
}

/// One container's crash back-off.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CrashBackOff {
    pub record: Option<BackOffEntry>,
}

impl CrashBackOff {
    /// Notes an exit, and returns the delay that is stored at that moment.
    #[inline]
    pub(crate) fn exited(&mut self, run: &Termination, scenario: &Scenario) -> Option<Span> {
        if scenario.rules == BackOffModel::Docs {
            let kept = self.record.filter(|_| run.finished - run.started < RESET_AFTER);
            self.record = Some(next_record(kept, scenario.curve(), run.finished));
        }
        self.record
            .filter(|record| run.finished - record.last_update <= RESET_AFTER)
            .map(|r| r.delay)
    }

    /// Decides a restart. `finished` is the newest exit that the deciding sync knows of.
    #[inline]
    pub(crate) fn admit(
        &mut self,
        now: Instant,
        finished: Option<Instant>,
        scenario: &Scenario,
        node: &NodeClocks,
    ) -> Result<(), Refusal> {
        if scenario.rules == BackOffModel::Docs {
            return self.record.map_or(Ok(()), |BackOffEntry { delay, last_update }| {
                let refusal =
                    Refusal { delay, deadline: last_update + delay, forgotten: Instant::NEVER };
                if now < refusal.ends() { Err(refusal) } else { Ok(()) }
            });
        }
        let Some(finished) = finished else { return Ok(()) };
        let mut kept = self.record.filter(|record| finished - record.last_update <= RESET_AFTER);
        if let Some(BackOffEntry { delay, last_update }) = kept {
            let (deadline, forgotten) =
                (finished + delay, node.housekeeping(last_update + RESET_AFTER));
            let refusal = Refusal { delay, deadline, forgotten };
            if now < refusal.ends() {
                return Err(refusal);
            }
            if now > forgotten || now < deadline {
                kept = None;
            }
        }
        self.record = Some(next_record(kept, scenario.curve(), now));
        Ok(())
    }
}

/// One image's pull back-off. No setting changes its curve.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PullBackOff {
    pub record: Option<BackOffEntry>,
}

impl PullBackOff {
    pub(crate) fn deadline(&self) -> Instant {
        self.record.map_or(Instant::ZERO, |record| record.last_update + record.delay)
    }

    /// Notes a failed pull, and returns the wait before the next.
    pub(crate) fn failed(&mut self, now: Instant) -> Span {
        let kept = self.record.filter(|record| now - record.last_update <= RESET_AFTER);
        self.record.insert(next_record(kept, Curve::DEFAULT, now)).delay
    }
}

#[inline]
fn next_record(kept: Option<BackOffEntry>, curve: Curve, last_update: Instant) -> BackOffEntry {
    BackOffEntry {
        delay: kept.map_or(curve.first, |record| curve.after(record.delay)),
        last_update,
    }
}

/// When a real kubelet next looks at a pod whose sync refused a start until `deadline`.
#[inline]
pub(crate) fn requeue_after_refusal(
    now: Instant,
    deadline: Instant,
    scenario: &Scenario,
    node: &NodeClocks,
    sampler: &mut Sampler,
) -> Instant {
    let wait = if scenario.version_rules.requeues_at_deadline {
        (deadline - now).min(RESYNC_PERIOD)
    } else {
        RETRY_PERIOD
    };
    node.dequeue(now + sampler.jitter(wait))
}
