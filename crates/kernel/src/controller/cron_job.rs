//! The CronJob controller (pkg/controller/cronjob), with the garbage collector for its Jobs' pods.

use std::collections::{BTreeMap, BTreeSet};

use super::control_loop::{Controller, Extent, Start};
use super::job::JobController;
use crate::context::Context;
use crate::pods::Pods;
use crate::{ConcurrencyPolicy, CronJob, CronJobStatus, EventKind, Instant, PodId, Span};

/// The controller wakes this long after a due time.
const NEXT_SCHEDULE_DELTA: Span = Span::from_millis(100);

/// Its times that are a [`Span`] are on the schedule's clock.
pub(super) struct CronJobController<'s> {
    spec: &'s CronJob,
    /// The schedule's clock at time zero.
    epoch: Span,
    /// `lastScheduleTime`, or else when the CronJob was created.
    earliest: Span,
    wakes_at: Instant,
    /// Whether its first Job stands for all, so that it makes no other.
    is_one: bool,
    created: u32,
    /// Every Job that exists, by number.
    jobs: BTreeMap<u32, JobController<'s>>,
    /// When each next syncs.
    timers: BTreeSet<(Instant, u32)>,
    active: BTreeSet<u32>,
    succeeded: BTreeSet<u32>,
    failed: BTreeSet<u32>,
    status: CronJobStatus,
    published: Option<CronJobStatus>,
}

impl<'s> CronJobController<'s> {
    pub(super) fn start(
        spec: &'s CronJob,
        extent: Extent,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) -> Self {
        let moment = cx.sampler.below(spec.schedule.cycle());
        let earliest = Span::from_secs(moment.as_secs());
        let first_due = spec.schedule.next_after(earliest);
        let first_wake = first_due + cx.sampler.late(NEXT_SCHEDULE_DELTA);
        let is_due = extent != Extent::All(Start::Install) && first_due < Span::FOREVER;
        let epoch = if is_due { first_wake } else { moment };
        let mut controller = Self {
            spec,
            epoch,
            earliest,
            wakes_at: Instant::NEVER,
            is_one: extent == Extent::OnePod,
            created: 0,
            jobs: BTreeMap::new(),
            timers: BTreeSet::new(),
            active: BTreeSet::new(),
            succeeded: BTreeSet::new(),
            failed: BTreeSet::new(),
            status: CronJobStatus::default(),
            published: None,
        };
        controller.wakes_at = controller.instant(first_wake);
        if controller.is_one {
            controller.create_job(Instant::ZERO, first_due.min(epoch), pods, cx);
            controller.plan_wake_up(Instant::ZERO, cx);
        } else {
            controller.sync(Instant::ZERO, pods, cx);
        }
        controller
    }

    fn instant(&self, time: Span) -> Instant {
        if time == Span::FOREVER { Instant::NEVER } else { Instant::at(time - self.epoch) }
    }

    /// mostRecentScheduleTime: the due time after `earliest` that is to be run at `now`. It looks
    /// back only by the gap between the first two, so an uneven schedule can lose a missed run.
    fn most_recent(&self, earliest: Span, now: Span) -> Option<Span> {
        let schedule = &self.spec.schedule;
        let first = Some(schedule.next_after(earliest)).filter(|&first| first <= now)?;
        let second = schedule.next_after(first);
        if now < second {
            return Some(first);
        }
        let gap = second - first;
        let from = first + gap * ((now - first).count(gap) - 1);
        let times = std::iter::successors(Some(from), |&time| Some(schedule.next_after(time)));
        times.skip(1).take_while(|&time| time <= now).last()
    }

    fn plan_wake_up(&mut self, now: Instant, cx: &Context<'_, '_>) {
        let clock = self.epoch + now.elapsed();
        let latest = self.most_recent(self.earliest, clock).unwrap_or(clock);
        let next = self.spec.schedule.next_after(latest);
        self.wakes_at = self.instant(next + cx.sampler.late(NEXT_SCHEDULE_DELTA));
    }

    fn sync_cron_job(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let clock = self.epoch + now.elapsed();
        let in_time = self.spec.starting_deadline.map_or(Span::ZERO, |deadline| clock - deadline);
        let scheduled = self.most_recent(self.earliest.max(in_time), clock);
        let Some(scheduled) = scheduled.filter(|_| !self.spec.is_suspended) else { return };
        match self.spec.concurrency {
            ConcurrencyPolicy::Allow => {}
            ConcurrencyPolicy::Forbid if self.active.is_empty() => {}
            ConcurrencyPolicy::Forbid => return,
            ConcurrencyPolicy::Replace => {
                while let Some(number) = self.active.pop_first() {
                    self.with_job(number, |job| job.replace(now, pods, cx));
                }
            }
        }
        if !self.is_one {
            self.create_job(now, scheduled, pods, cx);
        }
    }

    fn create_job(
        &mut self,
        now: Instant,
        scheduled: Span,
        pods: &mut Pods,
        cx: &mut Context<'_, '_>,
    ) {
        let number = self.created;
        self.created += 1;
        self.earliest = scheduled;
        let scheduled = self.instant(scheduled);
        self.status.last_schedule = Some(scheduled);
        cx.sink.report(now, pods.next_id(number, 0), EventKind::JobCreated { scheduled });
        let job = JobController::start(&self.spec.job, number, now, pods, cx);
        self.timers.insert((job.due(), number));
        self.active.insert(number);
        self.jobs.insert(number, job);
    }

    /// Lets a Job act, and files it again by its timer and its status.
    fn with_job(&mut self, number: u32, act: impl FnOnce(&mut JobController<'s>)) {
        let Some(job) = self.jobs.get_mut(&number) else { return };
        self.timers.remove(&(job.due(), number));
        act(job);
        let status = job.status();
        self.status.last_success = self.status.last_success.max(status.completed_at);
        let history = if status.failure.is_some() { &mut self.failed } else { &mut self.succeeded };
        if status.is_removed {
            history.remove(&number);
            self.active.remove(&number);
            self.jobs.remove(&number);
            return;
        }
        self.timers.insert((job.due(), number));
        if status.is_finished() && self.active.remove(&number) {
            history.insert(number);
        }
    }

    fn cleanup_finished_jobs(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        let excess = |history: &BTreeSet<u32>, limit: u32| {
            history.first().copied().filter(|_| history.len() > limit as usize)
        };
        while let Some(oldest) = excess(&self.succeeded, self.spec.successful_history)
            .or(excess(&self.failed, self.spec.failed_history))
        {
            self.with_job(oldest, |job| job.remove(now, pods, cx));
        }
    }

    fn update_status(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        self.status.active = self.active.len() as u32;
        self.status.next_due = self.instant(self.spec.schedule.next_after(self.earliest));
        if self.published.replace(self.status) != Some(self.status) {
            cx.sink.report(now, PodId::default(), EventKind::CronJob(&self.status));
        }
    }
}

impl Controller for CronJobController<'_> {
    fn due(&self) -> Instant {
        self.timers.first().map_or(Instant::NEVER, |&(at, _)| at).min(self.wakes_at)
    }

    fn pod_changed(&mut self, now: Instant, id: PodId, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        self.with_job(id.job, |job| job.pod_changed(now, id, pods, cx));
    }

    /// At one instant its Jobs go first, so one that ends just then is in time.
    fn sync(&mut self, now: Instant, pods: &mut Pods, cx: &mut Context<'_, '_>) {
        if let Some(&(_, number)) = self.timers.first().filter(|&&(at, _)| at <= now) {
            self.with_job(number, |job| job.sync(now, pods, cx));
            if !self.is_one {
                self.cleanup_finished_jobs(now, pods, cx);
            }
            // Under Forbid, a run that was missed starts as soon as the last Job has ended.
            if self.active.is_empty() && now < self.wakes_at {
                self.sync_cron_job(now, pods, cx);
            }
        } else if self.wakes_at <= now {
            cx.sink.report(now, PodId::default(), EventKind::Due);
            self.sync_cron_job(now, pods, cx);
            self.plan_wake_up(now, cx);
        }
        if self.is_one && (self.active.is_empty() || self.spec.is_suspended) {
            self.wakes_at = Instant::NEVER;
        }
        self.update_status(now, cx);
    }
}
