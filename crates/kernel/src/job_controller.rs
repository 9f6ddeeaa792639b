//! The Job controller (pkg/controller/job).

use crate::pod::{Context, Pod};
use crate::{Instant, Job, JobFailure, Phase, RestartPolicy, Scenario, Span};

const FIRST_DELAY: Span = Span::from_secs(10);
/// Pod events are batched for this long, and no timed wake-up is shorter.
const BATCH_PERIOD: Span = Span::SECOND;

/// What a sync of the controller decides.
pub(crate) enum Decision {
    Create(u32),
    Fail(JobFailure),
    Complete,
}

#[derive(Debug)]
pub(crate) struct JobController<'s> {
    job: &'s Job,
    failed: u32,
    succeeded: u32,
    /// Failed pods since the last that succeeded.
    streak: u32,
    last_failure: Instant,
    /// When it next syncs.
    pub due: Instant,
}

impl<'s> JobController<'s> {
    pub(crate) fn new(job: &'s Job) -> Self {
        let (last_failure, due) = (Instant::ZERO, Instant::ZERO);
        Self { job, failed: 0, succeeded: 0, streak: 0, last_failure, due }
    }

    /// Schedules a sync, because one of its pods changed.
    pub(crate) fn wake(&mut self, now: Instant, cx: &Context<'_, '_>) {
        self.due = self.due.min(now + cx.sampler.late(BATCH_PERIOD));
    }

    /// Counts a pod that is over. One deleted before it succeeded counts as failed.
    pub(crate) fn count(&mut self, pod: &Pod, scenario: &Scenario) {
        if pod.status.phase == Phase::Succeeded {
            self.succeeded += 1;
            self.streak = 0;
        } else {
            self.failed += 1;
            self.streak += 1;
            self.last_failure = self.last_failure.max(pod.finish_time(scenario));
        }
    }

    /// Decides, given how many pods are active and their summed restart counts.
    pub(crate) fn sync(
        &mut self,
        now: Instant,
        active: u32,
        restarts: u64,
        cx: &Context<'_, '_>,
    ) -> Decision {
        let deadline = self.job.active_deadline.map_or(Instant::NEVER, Instant::at);
        self.due = Instant::NEVER;
        let restarts_count = cx.scenario.restart_policy == RestartPolicy::OnFailure;
        if self.failed > self.job.backoff_limit
            || (restarts_count && restarts >= self.job.restart_limit().into())
        {
            return Decision::Fail(JobFailure::BackoffLimitExceeded);
        }
        if now >= deadline {
            return Decision::Fail(JobFailure::DeadlineExceeded);
        }
        let wanted = match self.job.completions {
            Some(completions) => {
                completions.saturating_sub(self.succeeded).min(self.job.parallelism)
            }
            None if self.succeeded > 0 => 0,
            None => self.job.parallelism,
        };
        if wanted == 0 && active == 0 {
            return Decision::Complete;
        }

        self.due = deadline;
        let allowed = self.last_failure + self.delay(cx.scenario);
        if wanted > active && now < allowed {
            self.due = deadline.min(allowed.max(now + cx.sampler.late(BATCH_PERIOD)));
            return Decision::Create(0);
        }
        Decision::Create(wanted.saturating_sub(active))
    }

    fn delay(&self, scenario: &Scenario) -> Span {
        let free = u32::from(!scenario.version_rules.first_job_retry_waits);
        match self.streak.saturating_sub(free) {
            0 => Span::ZERO,
            waits => (FIRST_DELAY * 2_u64.saturating_pow(waits - 1))
                .min(scenario.version_rules.job_delay_cap),
        }
    }
}
