//! The Job controller (pkg/controller/job).

mod backoff;
mod pod_failure_policy;

use backoff::BackOffRecord;

use crate::context::Context;
use crate::pod::Pod;
use crate::slots::Slots;
use crate::{
    EventKind, Instant, Job, JobFailure, Phase, PodFailureAction, RestartPolicy, Scenario, Span,
};

/// Pod updates are batched for this long, and no timed wake-up is shorter.
const BATCH_PERIOD: Span = Span::SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Active,
    /// It has failed, and waits for its pods to stop.
    FailureTarget(JobFailure),
    Finished,
}

/// Under `backoffLimitPerIndex`, an index that has failed and will be tried again. The lowest
/// pending index is always created first, so it keeps its slot.
#[derive(Clone, Copy, Debug, Default)]
struct Retry {
    /// The failures that count towards its limit.
    counted: u32,
    back_off: BackOffRecord,
}

/// A deleted pod that was counted as failed before it had stopped.
#[derive(Clone, Copy, Debug)]
struct Terminating {
    stops_at: Instant,
    restarts: u64,
}

#[derive(Debug)]
pub(crate) struct JobController<'s> {
    job: &'s Job,
    state: State,
    due: Instant,
    failed: u32,
    succeeded: u32,
    failed_indexes: u32,
    matched_fail_job: bool,
    back_off: BackOffRecord,
    /// One for each slot, under `backoffLimitPerIndex`.
    retries: Vec<Option<Retry>>,
    terminating: Vec<Terminating>,
    /// Up to 1.23, when the last sync that saw a failure is repeated.
    requeued_at: Instant,
    /// The active, succeeded and failed pods as last reported.
    counts: [u32; 3],
}

impl<'s> JobController<'s> {
    pub(crate) fn new(job: &'s Job) -> Self {
        let indexes = if job.backoff_limit_per_index.is_some() { job.width() } else { 0 };
        Self {
            job,
            state: State::Active,
            due: Instant::ZERO,
            failed: 0,
            succeeded: 0,
            failed_indexes: 0,
            matched_fail_job: false,
            back_off: BackOffRecord::default(),
            retries: vec![None; indexes as usize],
            terminating: Vec::new(),
            requeued_at: Instant::ZERO,
            counts: [0; 3],
        }
    }

    /// When it next syncs.
    pub(crate) fn due(&self) -> Instant {
        self.due
    }

    /// Schedules a sync, because one of its pods changed.
    pub(crate) fn enqueue(&mut self, now: Instant, pod_failed: bool, cx: &Context<'_, '_>) {
        if self.state != State::Active {
            return;
        }
        let mut at = now + batch_period(cx);
        // The old controller backs off before it even looks at a failure, the last one too.
        if pod_failed && cx.scenario.version_rules.job_delays_sync {
            at = at.max(now + self.back_off.delay(cx.scenario));
            if self.requeued_at > now {
                at = at.min(self.requeued_at);
            }
        }
        self.due = self.due.min(at);
    }

    pub(crate) fn sync_job(&mut self, now: Instant, slots: &mut Slots, cx: &mut Context<'_, '_>) {
        let first = slots.first().map(|pod| pod.id).unwrap_or_default();
        self.due = Instant::NEVER;
        if let State::FailureTarget(reason) = self.state {
            self.state = State::Finished;
            return cx.sink.emit(now, first, EventKind::JobFailedCondition(reason));
        }
        self.count_finished_pods(now, slots, cx.scenario);
        let failure = self.failure(now, slots, cx.scenario);
        if let Some(reason) = failure {
            cx.sink.emit(now, first, EventKind::JobFailed(reason));
            self.fail(now, reason, slots, cx);
        } else {
            self.manage_job(now, slots, cx);
        }

        let active =
            slots.all.iter().filter(|slot| slot.active).filter_map(|slot| slot.pod.as_ref());
        let active = active.filter(|pod| !pod.status.terminating).count() as u32;
        let counts @ [active, succeeded, failed] = [active, self.succeeded, self.failed];
        if std::mem::replace(&mut self.counts, counts) != counts {
            cx.sink.emit(now, first, EventKind::JobCounts { active, succeeded, failed });
        }
        if failure.is_none() && self.wanted() == 0 && slots.all.iter().all(|slot| !slot.active) {
            (self.state, self.due) = (State::Finished, Instant::NEVER);
            cx.sink.emit(now, first, EventKind::JobComplete);
        }
    }

    fn count_finished_pods(&mut self, now: Instant, slots: &mut Slots, scenario: &Scenario) {
        let failures = self.back_off.failures;
        for (index, slot) in slots.all.iter_mut().enumerate().filter(|(_, slot)| slot.active) {
            let Some(pod) = &slot.pod else { continue };
            let given_up = pod.status.terminating && !self.job.only_replaces_failed_pods();
            slot.active = !(pod.status.phase.is_terminal() || given_up);
            if pod.status.phase == Phase::Succeeded {
                self.succeeded += 1;
                self.back_off = BackOffRecord::default();
                self.retries.get_mut(index).and_then(Option::take);
            } else if !slot.active {
                self.count_failure(index, pod, scenario);
            }
        }
        self.terminating.retain(|pod| pod.stops_at > now);

        let rules = &scenario.version_rules;
        if rules.job_delays_sync && self.back_off.failures > failures {
            // It counts the syncs that saw a failure, not the pods.
            self.back_off.failures = failures + 1;
            if !rules.job_batches_updates {
                self.requeued_at = now + self.back_off.delay(scenario);
            }
        }
    }

    fn count_failure(&mut self, slot: usize, pod: &Pod, scenario: &Scenario) {
        let action = pod_failure_policy::action(self.job, &pod.status, scenario);
        let counted = u32::from(action != PodFailureAction::Ignore);
        let finished = pod.finish_time(scenario);
        self.failed += counted;
        self.matched_fail_job |= action == PodFailureAction::FailJob;
        self.back_off.add_failure(finished);
        if !pod.status.phase.is_terminal() {
            let (stops_at, restarts) = (pod.stops_at(), restart_count(pod));
            self.terminating.push(Terminating { stops_at, restarts });
        }

        let Some(limit) = self.job.backoff_limit_per_index else { return };
        let retry = self.retries[slot].get_or_insert_default();
        retry.counted += counted;
        retry.back_off.add_failure(finished);
        if retry.counted > limit || action == PodFailureAction::FailIndex {
            self.retries[slot] = None;
            self.failed_indexes += 1;
        }
    }

    /// Why the Job has failed, if it has. The order is the controller's.
    fn failure(&self, now: Instant, slots: &Slots, scenario: &Scenario) -> Option<JobFailure> {
        let job = self.job;
        let too_many_indexes =
            job.max_failed_indexes.is_some_and(|most| self.failed_indexes > most);
        let past_limit = self.failed > job.backoff_limit
            || (scenario.restart_policy == RestartPolicy::OnFailure
                && self.restarts(slots) >= job.restart_limit().into());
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

    /// The restarts of every pod that has not stopped, even of one that is being deleted.
    fn restarts(&self, slots: &Slots) -> u64 {
        let active =
            slots.all.iter().filter(|slot| slot.active).filter_map(|slot| slot.pod.as_ref());
        active.map(restart_count).chain(self.terminating.iter().map(|pod| pod.restarts)).sum()
    }

    /// Deletes the active pods, and plans the Failed condition.
    fn fail(
        &mut self,
        now: Instant,
        reason: JobFailure,
        slots: &mut Slots,
        cx: &mut Context<'_, '_>,
    ) {
        let mut all_stopped = self.terminating.iter().map(|pod| pod.stops_at).max();
        for slot in slots.all.iter_mut().filter(|slot| slot.active) {
            let Some(pod) = &mut slot.pod else { continue };
            if !pod.status.terminating {
                pod.delete(now, cx);
            }
            (slot.active, self.failed) = (false, self.failed + 1);
            all_stopped = all_stopped.max(Some(pod.stops_at()));
        }
        let waits = all_stopped.filter(|_| cx.scenario.version_rules.job_fails_once_stopped);
        self.due = waits.map_or(now, |stopped| stopped + batch_period(cx));
        self.state = State::FailureTarget(reason);
    }

    /// Creates the pods that are missing, or plans to once their delay is over.
    fn manage_job(&mut self, now: Instant, slots: &mut Slots, cx: &mut Context<'_, '_>) {
        self.due = self.deadline();
        let busy = |index: usize| {
            slots.all[index].active || self.retries.get(index).is_some_and(Option::is_some)
        };
        let taken = (0..slots.all.len()).filter(|&index| busy(index)).count();
        let mut missing = (self.wanted() as usize).saturating_sub(taken);
        for index in 0..slots.all.len() {
            let allowed = match self.retries.get(index) {
                _ if slots.all[index].active => continue,
                Some(Some(retry)) => retry.back_off.ends(cx.scenario),
                _ if missing == 0 => continue,
                own => {
                    missing -= 1;
                    let shares_delay = own.is_none() && !cx.scenario.version_rules.job_delays_sync;
                    if shares_delay { self.back_off.ends(cx.scenario) } else { now }
                }
            };
            if now < allowed {
                self.due = self.due.min(allowed.max(now + batch_period(cx)));
            } else {
                slots.create(now, index, cx);
            }
        }
    }

    /// How many pods should be running.
    fn wanted(&self) -> u32 {
        let over = self.succeeded + self.failed_indexes;
        match self.job.completions {
            Some(completions) => completions.saturating_sub(over).min(self.job.parallelism),
            None if self.succeeded > 0 => 0,
            None => self.job.parallelism,
        }
    }

    fn deadline(&self) -> Instant {
        self.job.active_deadline.map_or(Instant::NEVER, Instant::at)
    }
}

/// The sum of a pod's published restart counts, those of init containers too.
pub(crate) fn restart_count(pod: &Pod) -> u64 {
    pod.status.containers.iter().map(|status| u64::from(status.restarts)).sum()
}

fn batch_period(cx: &Context<'_, '_>) -> Span {
    let batches = cx.scenario.version_rules.job_batches_updates;
    cx.sampler.late(if batches { BATCH_PERIOD } else { Span::ZERO })
}
