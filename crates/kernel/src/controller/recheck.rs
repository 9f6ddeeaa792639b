//! When a controller looks again for pods that have waited out `minReadySeconds`.
//!
//! No event tells it. Newer controllers wake at the very moment. The others ask their work queue for
//! a later sync, and the queue keeps only the earliest such request, so a pod may be noticed up to
//! `minReadySeconds` late, or not at all if nothing asks again.

use crate::context::Context;
use crate::pods::Pods;
use crate::{Instant, Span};

#[derive(Debug)]
pub(super) struct Recheck {
    is_exact: bool,
    /// The request that the work queue holds.
    requested: Instant,
    /// Whether the last sync made a request, as each further one will until a pod changes.
    repeats: bool,
    due: Instant,
}

impl Recheck {
    pub(super) fn new(is_exact: bool) -> Self {
        Self { is_exact, requested: Instant::NEVER, repeats: false, due: Instant::NEVER }
    }

    pub(super) fn due(&self) -> Instant {
        self.due
    }

    /// Ends a sync, which `repeats` if the controller's status calls for another.
    pub(super) fn plan(
        &mut self,
        now: Instant,
        repeats: bool,
        pods: &mut Pods,
        cx: &Context<'_, '_>,
    ) {
        let min_ready = cx.scenario.workload.min_ready();
        let next = pods.next_maturity();
        if self.is_exact || min_ready == Span::ZERO {
            self.due = next;
            return;
        }
        if self.repeats && self.requested < now {
            // The syncs since then had no pod to find, and were left out.
            let late = now - self.requested - Span::from_millis(1);
            self.requested = self.requested + min_ready * (late.count(min_ready) + 1);
        }
        if self.requested <= now {
            self.requested = Instant::NEVER;
        }
        if pods.has_readied(now) {
            self.requested = self.requested.min(now + min_ready + cx.sampler.late(Span::SECOND));
        }
        if repeats {
            self.requested = self.requested.min(now + min_ready);
        }
        self.repeats = repeats;
        self.due = if next < Instant::NEVER { self.requested } else { Instant::NEVER };
    }
}
