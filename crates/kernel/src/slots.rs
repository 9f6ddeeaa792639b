//! The pods of one workload.

use crate::context::Context;
use crate::pod::Pod;
use crate::{EventKind, Instant, PodId, PodStatus};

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
    /// Deleted pods that were replaced before they had stopped, each with its last status.
    replaced: Vec<(Instant, PodId, PodStatus)>,
    created: u32,
}

impl Slots {
    pub(crate) fn new(count: u32) -> Self {
        Self {
            all: (0..count).map(|_| Slot::default()).collect(),
            replaced: Vec::new(),
            created: 0,
        }
    }

    /// Creates a pod, in place of any that the slot holds.
    pub(crate) fn create(&mut self, now: Instant, index: usize, cx: &mut Context<'_, '_>) {
        let slot = &mut self.all[index];
        let id = PodId { slot: index as u32, serial: self.created, ..PodId::default() };
        if index == 0 {
            cx.sink.followed = id.serial;
        }
        self.created += 1;
        let replaced = slot.pod.as_ref().map(Pod::as_predecessor).unwrap_or_default();
        let new = Pod::create(now, id, &replaced, cx);
        slot.active = true;
        if let Some(old) = slot.pod.replace(new).filter(|old| old.due() < Instant::NEVER) {
            self.replaced.push((old.stops_at(), old.id, old.last_status(cx)));
        }
    }

    /// When the next of the replaced pods has stopped.
    pub(crate) fn next_stop(&self) -> Instant {
        self.replaced.iter().map(|&(at, ..)| at).min().unwrap_or(Instant::NEVER)
    }

    pub(crate) fn report_stopped(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        for (_, id, status) in self.replaced.extract_if(.., |(at, ..)| *at <= now) {
            cx.sink.emit(now, id, EventKind::Status(&status));
        }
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
