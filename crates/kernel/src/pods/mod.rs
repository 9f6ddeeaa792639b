//! The pods of one workload, as the API server lists them. A pod stays until it is gone.

mod census;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

pub(crate) use census::{Census, PodState, Readiness, Stage};

use crate::context::Context;
use crate::event::Sink;
use crate::pod::{Pod, Predecessor};
use crate::{Detail, Event, EventKind, Instant, PodId, Revision, Span, Timing, Workload};

#[derive(Debug)]
struct Entry {
    pod: Pod,
    state: PodState,
    /// Its place in the queue. Any other place that it has there is out of date.
    queued_at: Instant,
    /// When it will have been Ready for `minReadySeconds`.
    matures_at: Instant,
    gone_at: Instant,
    /// Whether its controller will not ask about it again, once it has stopped.
    is_released: bool,
}

/// Nominally a pod can end as it is created. A controller that has no back-off hears of it only
/// after this long, or it would make new ones for ever at one instant.
const SHORTEST_LIFE: Span = Span::SECOND;

/// Serials, by time and then by serial.
type Queue = BinaryHeap<Reverse<(Instant, u32)>>;

#[derive(Debug, Default)]
pub(crate) struct Pods {
    /// By serial.
    entries: Vec<Option<Box<Entry>>>,
    /// When each pod next does something.
    queue: Queue,
    /// The pods that are Ready, and not yet available.
    maturing: Queue,
    census: Census,
    followed: Option<PodId>,
    min_ready: Span,
    shortest_life: Span,
    /// When a pod last turned Ready.
    readied_at: Option<Instant>,
}

impl Pods {
    pub(crate) fn new(workload: &Workload, min_ready: Span) -> Self {
        let shortest_life = if workload.keeps_pods_running() { SHORTEST_LIFE } else { Span::ZERO };
        Self { min_ready, shortest_life, ..Self::default() }
    }

    /// Adds the pods from before an update, which have long been Ready. Each has its slot's serial.
    pub(crate) fn add_old(&mut self, count: u32, cx: &mut Context<'_, '_>) {
        let mut ignore = |_: Event<'_>| ControlFlow::Continue(());
        let mut unheard =
            Context::new(cx.old, Timing::Nominal, Sink::new(Detail::Runs, &mut ignore));
        let mut running =
            Pod::create(Instant::ZERO, PodId::default(), &Predecessor::default(), &mut unheard);
        running.run(Instant::ZERO, u64::MAX, &mut unheard);

        cx.sink.followed = count;
        for slot in 0..count {
            let mut pod = running.clone();
            pod.id = Self::old(slot);
            pod.status.node = cx.sampler.node();
            for kind in [EventKind::Created, EventKind::Status(&pod.status), EventKind::Ready(true)]
            {
                cx.sink.emit(Instant::ZERO, pod.id, kind);
            }
            self.insert(pod, PodState::AVAILABLE);
        }
    }

    /// The old pod in a slot.
    pub(crate) fn old(slot: u32) -> PodId {
        PodId { slot, serial: slot, job: 0, revision: Revision::Old }
    }

    /// The id that a pod would get if it were created now.
    pub(crate) fn next_id(&self, job: u32, slot: u32) -> PodId {
        PodId { slot, serial: self.entries.len() as u32, job, revision: Revision::New }
    }

    /// Creates a new pod in a slot of a Job, or of job 0, in place of any that it `replaces`.
    pub(crate) fn create(
        &mut self,
        now: Instant,
        (job, slot): (u32, u32),
        replaces: Option<PodId>,
        cx: &mut Context<'_, '_>,
    ) -> PodId {
        let id = self.next_id(job, slot);
        if self.followed.is_none_or(|followed| followed.slot == slot && followed.job <= job) {
            self.followed = Some(id);
            cx.sink.followed = id.serial;
        }
        let predecessor = replaces.and_then(|id| self.get(id)).map(Pod::as_predecessor);
        if let Some(replaced) = replaces {
            self.release(replaced);
        }
        let pod = Pod::create(now, id, &predecessor.unwrap_or_default(), cx);
        self.insert(pod, PodState { stage: Stage::Active, readiness: Readiness::Exists });
        self.refresh(now, id.serial);
        id
    }

    fn insert(&mut self, pod: Pod, state: PodState) {
        self.census.record(pod.id.revision, PodState::GONE, state);
        self.entries.push(Some(Box::new(Entry {
            is_released: pod.id.revision == Revision::Old,
            pod,
            state,
            queued_at: Instant::NEVER,
            matures_at: Instant::NEVER,
            gone_at: Instant::NEVER,
        })));
    }

    /// Deletes a pod, unless that has been done.
    pub(crate) fn delete(&mut self, now: Instant, id: PodId, cx: &mut Context<'_, '_>) {
        let Some(entry) = self.entry_mut(id.serial) else { return };
        if !entry.pod.status.terminating {
            entry.gone_at = cx.as_revision(id.revision, |cx| entry.pod.delete(now, cx));
            self.refresh(now, id.serial);
        }
    }

    /// Does something to a pod from outside.
    pub(crate) fn disturb(
        &mut self,
        now: Instant,
        id: PodId,
        cx: &mut Context<'_, '_>,
        act: impl FnOnce(&mut Pod, &mut Context<'_, '_>),
    ) {
        let Some(entry) = self.entry_mut(id.serial) else { return };
        cx.as_revision(id.revision, |cx| act(&mut entry.pod, cx));
        self.refresh(now, id.serial);
    }

    /// Lets a pod be forgotten once nothing more can happen to it, so that memory stays small.
    pub(crate) fn release(&mut self, id: PodId) {
        let Some(entry) = self.entry_mut(id.serial) else { return };
        entry.is_released = true;
        let state = entry.state;
        if matches!(state.stage, Stage::Ended | Stage::Gone) {
            self.census.record(id.revision, state, PodState::GONE);
            self.entries[id.serial as usize] = None;
        }
    }

    pub(crate) fn get(&self, id: PodId) -> Option<&Pod> {
        self.entry(id.serial).map(|entry| &entry.pod)
    }

    pub(crate) fn state(&self, id: impl Into<Option<PodId>>) -> PodState {
        id.into().and_then(|id| self.entry(id.serial)).map_or(PodState::GONE, |entry| entry.state)
    }

    pub(crate) fn ids(&self) -> Vec<PodId> {
        self.entries.iter().flatten().map(|entry| entry.pod.id).collect()
    }

    /// The first new pod, or the last to have taken its place.
    pub(crate) fn followed(&self) -> Option<&Pod> {
        self.get(self.followed?)
    }

    /// How many pods there have been.
    pub(crate) fn count(&self) -> u64 {
        self.entries.len() as u64
    }

    pub(crate) fn census(&self) -> &Census {
        &self.census
    }

    /// When a pod next does something.
    #[inline]
    pub(crate) fn due(&mut self) -> Instant {
        first_valid(&mut self.queue, &self.entries, |entry| entry.queued_at)
    }

    /// Takes the next step of the pod that is [due](Self::due), and returns the pod if the API
    /// server hears of a change. Nothing from outside may be due up to `undisturbed`.
    #[inline]
    pub(crate) fn step(&mut self, undisturbed: Instant, cx: &mut Context<'_, '_>) -> Option<PodId> {
        let Reverse((now, serial)) = self.queue.pop()?;
        self.entry_mut(serial)?.queued_at = Instant::NEVER;
        // Up to then the pod may skip ahead, and still draw its numbers in the same order.
        let alone_until = undisturbed.min(self.due() - Span::from_millis(1)).max(now);
        let entry = self.entry_mut(serial)?;
        let id = entry.pod.id;
        cx.sink.has_published = false;
        if entry.pod.due() == now {
            cx.as_revision(id.revision, |cx| entry.pod.run(alone_until, 1, cx));
        }
        (self.refresh(now, serial) || cx.sink.has_published).then_some(id)
    }

    /// Lets the followed pod take up to `most` steps at once, if it is active and no other pod has
    /// anything left to do. Its controller does not hear of them. Returns how many it took.
    pub(crate) fn run_alone(&mut self, until: Instant, most: u64, cx: &mut Context<'_, '_>) -> u64 {
        let Some(id) = self.followed.filter(|_| self.queue.len() == 1) else { return 0 };
        let Some(entry) =
            self.entry_mut(id.serial).filter(|entry| entry.state.stage == Stage::Active)
        else {
            return 0;
        };
        if entry.queued_at > until || entry.queued_at == Instant::NEVER {
            return 0;
        }
        let steps = entry.pod.run(until, most, cx);
        self.refresh(until, id.serial);
        steps
    }

    /// Brings the census and the queues up to date with a pod, and says whether its state changed.
    fn refresh(&mut self, now: Instant, serial: u32) -> bool {
        let Some(Some(entry)) = self.entries.get_mut(serial as usize) else { return false };
        let status = &entry.pod.status;
        let before = entry.state;
        let may_end_at = status.created + self.shortest_life;
        let (stage, lasts_until) = match (status.terminating, status.phase.is_terminal()) {
            (false, false) => (Stage::Active, Instant::NEVER),
            (false, true) if now < may_end_at => (Stage::Active, may_end_at),
            (false, true) => (Stage::Ended, Instant::NEVER),
            (true, false) => (Stage::Terminating, Instant::NEVER),
            (true, true) if now < entry.gone_at => (Stage::Stopped, entry.gone_at),
            (true, true) => (Stage::Gone, Instant::NEVER),
        };
        let due = entry.pod.due().min(lasts_until);
        if std::mem::replace(&mut entry.queued_at, due) != due && due < Instant::NEVER {
            self.queue.push(Reverse((due, serial)));
        }
        if (stage, status.ready) == (before.stage, before.readiness >= Readiness::Ready) {
            return false;
        }

        entry.state.stage = stage;
        if !status.ready {
            entry.state.readiness = Readiness::Exists;
            entry.matures_at = Instant::NEVER;
        } else if self.min_ready == Span::ZERO {
            entry.state.readiness = Readiness::Available;
        } else if before.readiness == Readiness::Exists {
            entry.state.readiness = Readiness::Ready;
            // The condition's time is stored in whole seconds.
            entry.matures_at = now + self.min_ready - status.node.truncation(now);
            self.maturing.push(Reverse((entry.matures_at, serial)));
            self.readied_at = Some(now);
        }
        let id = entry.pod.id;
        self.census.record(id.revision, before, entry.state);
        if entry.is_released {
            self.release(id);
        }
        true
    }

    /// When the next pod will have been Ready for `minReadySeconds`.
    pub(crate) fn next_maturity(&mut self) -> Instant {
        first_valid(&mut self.maturing, &self.entries, |entry| entry.matures_at)
    }

    /// Counts one more pod as available, if one has been Ready for long enough, and returns it.
    pub(crate) fn mature(&mut self, now: Instant) -> Option<PodId> {
        if self.next_maturity() > now {
            return None;
        }
        let Reverse((_, serial)) = self.maturing.pop()?;
        let entry = self.entries.get_mut(serial as usize)?.as_mut()?;
        let before = entry.state;
        entry.state.readiness = Readiness::Available;
        entry.matures_at = Instant::NEVER;
        self.census.record(entry.pod.id.revision, before, entry.state);
        Some(entry.pod.id)
    }

    /// Whether a pod began to wait out `minReadySeconds` at this moment.
    pub(crate) fn has_readied(&self, now: Instant) -> bool {
        self.readied_at == Some(now)
    }

    fn entry(&self, serial: u32) -> Option<&Entry> {
        self.entries.get(serial as usize)?.as_deref()
    }

    fn entry_mut(&mut self, serial: u32) -> Option<&mut Entry> {
        self.entries.get_mut(serial as usize)?.as_deref_mut()
    }
}

/// The first time in a queue that is still its pod's `time`. Those before it are dropped.
#[inline]
fn first_valid(
    queue: &mut Queue,
    entries: &[Option<Box<Entry>>],
    time: impl Fn(&Entry) -> Instant,
) -> Instant {
    while let Some(&Reverse((at, serial))) = queue.peek() {
        if entries[serial as usize].as_deref().is_some_and(|entry| time(entry) == at) {
            return at;
        }
        queue.pop();
    }
    Instant::NEVER
}
