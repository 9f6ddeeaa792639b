//! The kubelet's back-offs (client-go's flowcontrol.Backoff), and when a failed sync is tried again.

use crate::run::Run;
use crate::sampler::{NodeClocks, Sampler};
use crate::{BackOffModel, Curve, Instant, Scenario, Span};

pub(crate) const RESET_AFTER: Span = Curve::RESET_AFTER;
/// The base wait after a sync that failed.
pub(crate) const RETRY_PERIOD: Span = Span::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub(crate) struct BackOffEntry {
    pub delay: Span,
    /// The kubelet writes the entry at a start, not at an exit.
    pub last_update: Instant,
}

impl BackOffEntry {
    /// The entry that follows `kept`, or the first.
    #[inline]
    fn next(kept: Option<Self>, curve: Curve, last_update: Instant) -> Self {
        Self { delay: kept.map_or(curve.first, |entry| curve.after(entry.delay)), last_update }
    }

    #[inline]
    fn has_expired(&self, at: Instant) -> bool {
        at - self.last_update > RESET_AFTER
    }
}

/// A sync's answer to a container that must still wait.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub delay: Span,
    /// The end of the delay, by which the kubelet plans its next sync.
    pub deadline: Instant,
    /// The moment from which a sync would start the container: sooner if the entry is deleted.
    pub ends: Instant,
}

/// One container's crash back-off.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CrashBackOff {
    pub entry: Option<BackOffEntry>,
    /// When housekeeping deletes that entry.
    deleted_at: Instant,
}

impl CrashBackOff {
    /// Notes an exit, and returns the delay that is stored at that moment.
    #[inline]
    pub(crate) fn exited(&mut self, run: &Run, scenario: &Scenario) -> Option<Span> {
        if scenario.rules == BackOffModel::Docs {
            let kept = self.entry.filter(|_| run.ends - run.started < RESET_AFTER);
            self.entry = Some(BackOffEntry::next(kept, scenario.curve(), run.ends));
        }
        self.entry.filter(|entry| !entry.has_expired(run.ends)).map(|entry| entry.delay)
    }

    /// Decides a restart. `finished` is the newest exit that the deciding sync knows of.
    #[inline]
    pub(crate) fn do_back_off(
        &mut self,
        now: Instant,
        finished: Option<Instant>,
        scenario: &Scenario,
        node: &NodeClocks,
    ) -> Result<(), Refusal> {
        if scenario.rules == BackOffModel::Docs {
            return self.wait_as_the_docs_say(now);
        }
        let Some(finished) = finished else { return Ok(()) };
        let mut kept = self.entry.filter(|entry| !entry.has_expired(finished));
        if let Some(entry) = kept {
            let deadline = finished + entry.delay;
            let ends = deadline.min(self.deleted_at);
            if now < ends {
                return Err(Refusal { delay: entry.delay, deadline, ends });
            }
            if now > self.deleted_at || now < deadline {
                kept = None;
            }
        }
        self.entry = Some(BackOffEntry::next(kept, scenario.curve(), now));
        self.deleted_at = node.housekeeping(now + RESET_AFTER);
        Ok(())
    }

    /// Every restart waits, from the true exit.
    #[inline]
    fn wait_as_the_docs_say(&self, now: Instant) -> Result<(), Refusal> {
        let Some(BackOffEntry { delay, last_update }) = self.entry else { return Ok(()) };
        let deadline = last_update + delay;
        if now < deadline { Err(Refusal { delay, deadline, ends: deadline }) } else { Ok(()) }
    }
}

/// One image's pull back-off. No setting changes its curve.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PullBackOff {
    pub entry: Option<BackOffEntry>,
}

impl PullBackOff {
    pub(crate) fn deadline(&self) -> Instant {
        self.entry.map_or(Instant::ZERO, |entry| entry.last_update + entry.delay)
    }

    /// Notes a failed pull, and returns the wait before the next.
    pub(crate) fn failed(&mut self, now: Instant) -> Span {
        let kept = self.entry.filter(|entry| !entry.has_expired(now));
        self.entry.insert(BackOffEntry::next(kept, Curve::DEFAULT, now)).delay
    }
}

/// When a real kubelet next looks at a pod whose sync failed, and would get further at `deadline`.
#[inline(always)]
pub(crate) fn requeue_after_refusal(
    now: Instant,
    deadline: Instant,
    scenario: &Scenario,
    node: &NodeClocks,
    sampler: &mut Sampler,
) -> Instant {
    let wait = if scenario.version_rules.requeues_at_deadline {
        (deadline - now).min(scenario.kubelet.resync_interval())
    } else {
        RETRY_PERIOD
    };
    node.dequeue(now + sampler.jitter(wait))
}
