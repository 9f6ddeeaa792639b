//! The pods of one workload.

use crate::pod::{Context, Pod};
use crate::{Instant, PodId};

/// A place for one pod after another.
#[derive(Debug, Default)]
pub(crate) struct Slot {
    pub pod: Option<Pod>,
    /// Whether the controller still counts on the pod.
    pub active: bool,
}

#[derive(Debug)]
pub(crate) struct Slots {
    pub all: Vec<Slot>,
    created: u32,
}

impl Slots {
    pub(crate) fn new(count: u32) -> Self {
        Self { all: (0..count).map(|_| Slot::default()).collect(), created: 0 }
    }

    /// Creates a pod, and stops following the one that it replaces.
    pub(crate) fn create(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) {
        let slot = &mut self.all[index];
        let id = PodId { slot: index as u32, serial: self.created };
        self.created += 1;
        *slot = Slot { pod: Some(Pod::create(now, id, slot.pod.as_ref(), cx)), active: true };
    }

    pub(crate) fn pods_mut(&mut self) -> impl Iterator<Item = &mut Pod> {
        self.all.iter_mut().filter_map(|slot| slot.pod.as_mut())
    }

    /// The pod that a user follows.
    pub(crate) fn first(&self) -> Option<&Pod> {
        self.all.first()?.pod.as_ref()
    }

    /// When a pod next does something, and in which slot.
    pub(crate) fn earliest(&self) -> (Instant, usize) {
        let dues = self.all.iter().map(|slot| slot.pod.as_ref().map_or(Instant::NEVER, Pod::due));
        dues.zip(0..).min().unwrap_or((Instant::NEVER, 0))
    }
}
