//! A pod's timers, in a table.

use std::ops::{Index, IndexMut};

use crate::Instant;

/// Timers that are due at the same instant fire in this order.
#[derive(Clone, Copy, Debug)]
pub(super) enum Timer {
    /// The first of the running containers exits.
    Exit,
    /// The kill, start or hook that blocks the pod's worker is done.
    Worker,
    /// A relist has something to notice.
    Relist,
    /// The first of the probes' workers has something to do.
    Probe,
    /// The pod is past its `activeDeadlineSeconds`.
    Deadline,
    Sync,
}

impl Timer {
    const ALL: [Self; 6] =
        [Self::Exit, Self::Worker, Self::Relist, Self::Probe, Self::Deadline, Self::Sync];
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timers(pub [Instant; Timer::ALL.len()]);

impl Timers {
    pub(super) const NONE: Self = Self([Instant::NEVER; Timer::ALL.len()]);

    #[inline]
    pub(super) fn earliest(&self) -> (Instant, Timer) {
        let timers = self.0.into_iter().zip(Timer::ALL);
        timers.reduce(|a, b| if b.0 < a.0 { b } else { a }).unwrap_or((Instant::NEVER, Timer::Sync))
    }
}

impl Index<Timer> for Timers {
    type Output = Instant;

    #[inline]
    fn index(&self, timer: Timer) -> &Instant {
        &self.0[timer as usize]
    }
}

impl IndexMut<Timer> for Timers {
    #[inline]
    fn index_mut(&mut self, timer: Timer) -> &mut Instant {
        &mut self.0[timer as usize]
    }
}
