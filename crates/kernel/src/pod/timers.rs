//! A pod's timers, in a table.

use std::ops::{Index, IndexMut};

use crate::Instant;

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
    Sync,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timers(pub [Instant; 5]);

impl Timers {
    pub(super) const NONE: Self = Self([Instant::NEVER; 5]);

    #[inline]
    pub(super) fn earliest(&self) -> Instant {
        self.0.into_iter().fold(Instant::NEVER, Instant::min)
    }

    /// Clears a timer if it is due, and says whether it was.
    #[inline(always)]
    pub(super) fn fire(&mut self, timer: Timer, now: Instant) -> bool {
        let due = self[timer] == now;
        if due {
            self[timer] = Instant::NEVER;
        }
        due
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
