//! The Job controller (pkg/controller/job), and the one that removes a Job after its time to live.

mod backoff;
mod pod_failure_policy;
mod success_policy;

use backoff::BackOffRecord;
use success_policy::SuccessPolicy;

use super::control_loop::Controller;
use crate::context::Context;
use crate::event::Published;
use crate::pod::Pod;
use crate::pods::{Pods, Stage};
use crate::sampler::RELIST_PERIOD;
use crate::{
    EventKind, Instant, Job, JobFailure, Phase, PodFailureAction, PodId, RestartPolicy, Scenario,
    Span, WorkloadStatus,
};

/// Pod updates are batched for this long, and no timed wake-up is shorter.
const BATCH_PERIOD: Span = Span::SECOND;
/// News of a pod takes a moment to arrive. So a batch that one relist began ends just before or just
/// after the next relist, at even odds.
const WATCH_LAG: Span =
    Span::from_millis(2 * (RELIST_PERIOD.as_millis() - BATCH_PERIOD.as_millis()));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Active,
    /// It has failed, or else succeeded, and waits for its pods to stop.
    Decided(Option<JobFailure>),
    Finished,
}

/// A place for one pod after another.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    pod: Option<PodId>,
    /// Whether the controller still counts on the pod.
    is_active: bool,
    /// The restarts at its last update.
    restarts: u64,
    /// The lowest pending index is always created first, so one that has failed keeps its slot.
    index: Option<u32>,
    retry: Option<Retry>,
}

/// Under `backoffLimitPerIndex`, an index that has failed and will be tried again.
#[derive(Clone, Copy, Debug, Default)]
struct Retry {
    /// The failures that count towards its limit.
    counted: u32,
    back_off: BackOffRecord,
}

#[derive(Debug)]
pub(super) struct JobController<'s> {
    job: &'s Job,
    /// Which of its CronJob's Jobs it is.
    number: u32,
    state: State,
    due: Instant,
    /// When the updates that have come since the last sync are looked at.
    batch_ends: Option<Instant>,
    slots: Vec<Slot>,
    /// The deleted pods that it gave up on before they had stopped.
    terminating: Vec<PodId>,
    /// How many indexes have been given to a slot.
    indexes: u32,
    failed_indexes: u32,
    matched_fail_job: bool,
    success_policy: SuccessPolicy<'s>,
    back_off: BackOffRecord,
    /// Up to 1.23, when the last sync that saw a failure is repeated.
    requeued_at: Instant,
    status: WorkloadStatus,
    published: Published,
}

impl<'s> JobController<'s> {
    pub(super) fn start(
        job: &'s Job,
        number: u32,
        now: Instant,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let mut controller = Self {
            job,
            number,
            state: State::Active,
            due: now,
            batch_ends: None,
            slots: vec![Slot::default(); job.width() as usize],
            terminating: Vec::new(),
            indexes: 0,
            failed_indexes: 0,
            matched_fail_job: false,
            success_policy: SuccessPolicy::of(job),
            back_off: BackOffRecord::default(),
            requeued_at: Instant::ZERO,
            status: WorkloadStatus { created_at: now, ..WorkloadStatus::default() },
            published: Published::default(),
        };
        (0..controller.slots.len()).for_each(|slot| controller.create_pod(now, slot, pods, cx));
        controller
    }

    pub(super) fn status(&self) -> WorkloadStatus {
        self.status
    }

    /// Deletes the Job while it is active, as its CronJob does under Replace.
    pub(super) fn replace(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        cx.sink.emit(now, self.first_pod(), EventKind::JobReplaced);
        self.remove(now, pods, cx);
    }

    /// Deletes the Job, and so its pods.
    pub(super) fn remove(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        for id in self.slots.iter().filter_map(|slot| slot.pod) {
            if pods.state(id).stage == Stage::Active {
                pods.delete(now, id, cx);
            }
            pods.release(id);
        }
        self.state = State::Finished;
        self.due = Instant::NEVER;
        self.status.is_removed = true;
        self.publish(now, cx);
    }

    /// The pod that its own events are about.
    fn first_pod(&self) -> PodId {
        self.slots.first().and_then(|slot| slot.pod).unwrap_or_default()
    }

    fn active_pods<'p>(&self, pods: &'p Pods) -> impl Iterator<Item = &'p Pod> {
        self.slots.iter().filter(|slot| slot.is_active).filter_map(|slot| pods.get(slot.pod?))
    }

    fn publish(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.published.update(now, self.first_pod(), self.status, &mut cx.sink);
    }

    fn sync_job(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.batch_ends = None;
        self.count_finished_pods(now, pods, cx.scenario);
        if let Some(reason) = self.failure(now, pods, cx.scenario) {
            cx.sink.emit(now, self.first_pod(), EventKind::JobFailed(reason));
            self.status.failed += self.active_pods(pods).count() as u32;
            self.decide(now, Some(reason), pods, cx);
        } else if self.has_succeeded() {
            self.decide(now, None, pods, cx);
        } else {
            self.manage_job(now, pods, cx);
        }
        self.status.replicas =
            self.active_pods(pods).filter(|pod| !pod.status.terminating).count() as u32;
        self.publish(now, cx);
    }

    fn count_finished_pods(&mut self, now: Instant, pods: &Pods, scenario: &Scenario) {
        let failures = self.back_off.failures;
        let rules = &scenario.version_rules;
        for position in 0..self.slots.len() {
            let slot = &mut self.slots[position];
            let Some(pod) = slot.pod.filter(|_| slot.is_active).and_then(|id| pods.get(id)) else {
                continue;
            };
            let given_up = pod.status.terminating && !self.job.only_replaces_failed_pods();
            slot.is_active = !(pod.status.phase.is_terminal() || given_up);
            if pod.status.phase == Phase::Succeeded {
                self.status.succeeded += 1;
                self.back_off = BackOffRecord::default();
                slot.retry = None;
                slot.index
                    .take()
                    .into_iter()
                    .for_each(|index| self.success_policy.add_success(index));
            } else if !slot.is_active {
                self.terminating.push(pod.id);
                if !pod.status.terminating || rules.job_counts_deleted_pods {
                    self.count_failure(position, pod, scenario);
                }
            }
        }
        self.terminating.retain(|&id| pods.state(id).stage == Stage::Terminating);

        if rules.job_delays_sync && self.back_off.failures > failures {
            // It counts the syncs that saw a failure, not the pods.
            self.back_off.failures = failures + 1;
            if !rules.job_batches_updates {
                self.requeued_at = now + self.back_off.delay(scenario);
            }
        }
    }

    fn count_failure(&mut self, position: usize, pod: &Pod, scenario: &Scenario) {
        let action = pod_failure_policy::action(self.job, &pod.status, scenario);
        let counted = u32::from(action != PodFailureAction::Ignore);
        let finished = pod.finish_time(scenario);
        self.status.failed += counted;
        self.matched_fail_job |= action == PodFailureAction::FailJob;
        self.back_off.add_failure(finished);

        let Some(limit) = self.job.backoff_limit_per_index else { return };
        let slot = &mut self.slots[position];
        let retry = slot.retry.get_or_insert_default();
        retry.counted += counted;
        retry.back_off.add_failure(finished);
        if retry.counted > limit || action == PodFailureAction::FailIndex {
            slot.retry = None;
            slot.index = None;
            self.failed_indexes += 1;
        }
    }

    /// Why the Job has failed, if it has. The order is the controller's.
    fn failure(&self, now: Instant, pods: &Pods, scenario: &Scenario) -> Option<JobFailure> {
        let job = self.job;
        let too_many_indexes =
            job.max_failed_indexes.is_some_and(|most| self.failed_indexes > most);
        let past_limit = self.status.failed > job.backoff_limit
            || (scenario.restart_policy == RestartPolicy::OnFailure
                && self.unstopped_pods(pods).map(restart_count).sum::<u64>()
                    >= job.restart_limit().into());
        [
            (self.matched_fail_job, JobFailure::PodFailurePolicy),
            (past_limit, JobFailure::BackoffLimitExceeded),
            (now >= self.deadline(), JobFailure::DeadlineExceeded),
            (too_many_indexes, JobFailure::MaxFailedIndexesExceeded),
            (self.failed_indexes > 0 && self.wanted() == 0, JobFailure::FailedIndexes),
        ]
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
    }

    fn has_succeeded(&self) -> bool {
        (self.status.succeeded > 0 && self.success_policy.is_met())
            || (self.wanted() == 0 && self.slots.iter().all(|slot| !slot.is_active))
    }

    /// Every pod that has not stopped, even one that is being deleted.
    fn unstopped_pods<'p>(&self, pods: &'p Pods) -> impl Iterator<Item = &'p Pod> {
        self.active_pods(pods).chain(self.terminating.iter().filter_map(|&id| pods.get(id)))
    }

    /// Deletes the active pods, and plans the final condition.
    fn decide(
        &mut self,
        now: Instant,
        failure: Option<JobFailure>,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        for slot in &mut self.slots {
            if let (true, Some(id)) = (std::mem::take(&mut slot.is_active), slot.pod) {
                pods.delete(now, id, cx);
                self.terminating.push(id);
            }
        }
        let all_stopped = self.unstopped_pods(pods).map(Pod::stops_at).max();
        let waits = all_stopped.filter(|_| cx.scenario.version_rules.job_ends_once_stopped);
        self.due = waits.map_or(now, |stopped| stopped + batch_period(cx));
        self.state = State::Decided(failure);
    }

    fn finish(&mut self, now: Instant, failure: Option<JobFailure>, cx: &mut Context<'_, '_>) {
        self.state = State::Finished;
        // With one pod standing for all, the pod stays to be looked at.
        let time_to_live = self.job.ttl_after_finished.filter(|_| cx.sink.hears_workload);
        self.due = time_to_live.map_or(Instant::NEVER, |time| now + time);
        self.status.failure = failure;
        self.status.completed_at = failure.is_none().then_some(now);
        self.publish(now, cx);
        let condition = failure.map_or(EventKind::JobComplete, EventKind::JobFailedCondition);
        cx.sink.emit(now, self.first_pod(), condition);
    }

    /// Creates the pods that are missing, or plans to once their delay is over.
    fn manage_job(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.due = self.deadline();
        let taken = self.slots.iter().filter(|slot| slot.is_active || slot.retry.is_some()).count();
        let mut missing = (self.wanted() as usize).saturating_sub(taken);
        let shares_delay = self.job.backoff_limit_per_index.is_none()
            && !cx.scenario.version_rules.job_delays_sync;
        for position in 0..self.slots.len() {
            let slot = &self.slots[position];
            let lacks_index = slot.index.is_none() && Some(self.indexes) == self.job.completions;
            let allowed = match slot.retry {
                _ if slot.is_active => continue,
                Some(retry) => retry.back_off.ends(cx.scenario),
                None if missing == 0 || lacks_index => continue,
                None => {
                    missing -= 1;
                    if shares_delay { self.back_off.ends(cx.scenario) } else { now }
                }
            };
            if now < allowed {
                self.due = self.due.min(allowed.max(now + batch_period(cx)));
            } else {
                self.create_pod(now, position, pods, cx);
            }
        }
    }

    fn create_pod(
        &mut self,
        now: Instant,
        position: usize,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        let slot = &mut self.slots[position];
        if self.job.indexed && slot.index.is_none() {
            slot.index = Some(self.indexes);
            self.indexes += 1;
        }
        slot.pod = Some(pods.create(now, (self.number, position as u32), slot.pod, cx));
        slot.is_active = true;
    }

    /// How many pods should be running.
    fn wanted(&self) -> u32 {
        let over = self.status.succeeded + self.failed_indexes;
        match self.job.completions {
            Some(completions) => completions.saturating_sub(over).min(self.job.parallelism),
            None if self.status.succeeded > 0 => 0,
            None => self.job.parallelism,
        }
    }

    fn deadline(&self) -> Instant {
        self.status.created_at + self.job.active_deadline.unwrap_or(Span::FOREVER)
    }
}

impl Controller for JobController<'_> {
    fn due(&self) -> Instant {
        self.due
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let Some(pod) = pods.get(id).filter(|_| self.state == State::Active) else { return };
        if self.batch_ends.is_none_or(|ends| ends < now) {
            self.batch_ends = Some(now + cx.sampler.below(WATCH_LAG) + batch_period(cx));
        }
        // Any update begins a batch, but most leave its sync with nothing to do.
        let restarts = restart_count(pod);
        let has_restarted =
            std::mem::replace(&mut self.slots[id.slot as usize].restarts, restarts) != restarts;
        let matters = has_restarted || pod.status.terminating || pod.status.phase.is_terminal();
        let Some(mut at) = self.batch_ends.filter(|_| matters) else { return };
        // The old controller backs off before it even looks at a failure, the last one too.
        if pod.status.phase == Phase::Failed && cx.scenario.version_rules.job_delays_sync {
            at = at.max(now + self.back_off.delay(cx.scenario));
            if self.requeued_at > now {
                at = at.min(self.requeued_at);
            }
        }
        self.due = self.due.min(at);
    }

    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        match self.state {
            State::Active => self.sync_job(now, pods, cx),
            State::Decided(failure) => self.finish(now, failure, cx),
            State::Finished => self.remove(now, pods, cx),
        }
    }
}

/// The sum of a pod's published restart counts, those of init containers too.
fn restart_count(pod: &Pod) -> u64 {
    pod.status.containers.iter().map(|status| u64::from(status.restarts)).sum()
}

fn batch_period(cx: &Context<'_, '_>) -> Span {
    let batches = cx.scenario.version_rules.job_batches_updates;
    cx.sampler.late(if batches { BATCH_PERIOD } else { Span::ZERO })
}
