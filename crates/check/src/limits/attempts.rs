//! The attempts of a Job whose runs all fail.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Exit, Instant, Job, JobFailure, RestartPolicy,
    Role, Scenario, Setup, Span, Timing, Workload,
};

/// Not quite 0, so that an attempt comes before the failure that it causes.
const AT_ONCE: Span = Span::from_millis(1);

/// One start of one of the Job's regular containers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attempt {
    pub at: Span,
    /// 0 for the Job's first pod.
    pub pod: u32,
    pub pod_created: Span,
    /// 0 for the first attempt in its pod.
    pub restart: u32,
}

#[derive(Debug, Default)]
pub(super) struct Attempts {
    /// Those of the first of the pods that run side by side, up to the last that could succeed.
    pub all: Vec<Attempt>,
    /// When and why the Job failed, unless the trial was cut short.
    pub failure: Option<(Span, JobFailure)>,
}

/// One Job, with each regular container failing after `fail_time`, and with all else sound.
pub(super) fn failing(setup: &Setup, fail_time: Span) -> Setup {
    let mut setup = setup.clone();
    for container in &mut setup.containers {
        container.startup = None;
        container.liveness = None;
        container.readiness = None;
        container.post_start_fails = false;
        let Container { role, run, exit, .. } = container;
        match role {
            Role::App => {
                *run = Distribution::Fixed(fail_time.max(AT_ONCE));
                *exit = Exit::Code(1);
            }
            Role::Init if *exit == Exit::SUCCESS && run.longest() < Span::FOREVER => {}
            Role::Init => {
                *run = Distribution::ZERO;
                *exit = Exit::SUCCESS;
            }
            _ => *run = Distribution::FOREVER,
        }
    }
    // Later indexes would start once the first have failed, and by then the Job is lost.
    if let Some(mut job) = setup.workload.job().cloned() {
        let width = job.width().min(Job::MOST_PODS);
        // Fewer pods stand for a wider Job, and so get their share of its limit.
        let share = u64::from(job.backoff_limit) * u64::from(width) / u64::from(job.width().max(1));
        job.backoff_limit = share as u32;
        job.parallelism = width;
        job.completions = job.completions.map(|_| width);
        job.max_failed_indexes = job.max_failed_indexes.map(|most| most.min(width));
        job.success_policy.clear();
        setup.workload = Workload::Job(job);
    }
    setup
}

/// Follows a container through one trial until the Job fails, or `is_enough` given the count of its
/// attempts in all the pods and the last of those that are kept.
pub(super) fn attempts(
    scenario: &Scenario,
    followed: usize,
    timing: Timing,
    is_enough: impl Fn(usize, &Attempt) -> bool,
) -> Attempts {
    let job =
        scenario.workload.job().filter(|_| scenario.restart_policy == RestartPolicy::OnFailure);
    let mut restarts = Restarts::default();
    let mut limit_reached = Span::FOREVER;
    let mut found = Attempts::default();
    let mut pods = 0;
    let mut pod_created = Span::ZERO;
    let mut count = 0;
    scenario.simulate(timing, Instant::at(Span::LONGEST), Detail::Runs, |event| {
        let at = event.at.elapsed();
        match event.kind {
            EventKind::Created if event.is_followed => {
                pods += 1;
                pod_created = at;
            }
            EventKind::Started { container, restart, .. } => {
                if restart > 0
                    && job.is_some_and(|job| restarts.add(event.pod.serial) >= job.restart_limit())
                {
                    limit_reached = limit_reached.min(at);
                }
                if container == followed {
                    if found.all.last().is_some_and(|last| is_enough(count, last)) {
                        return Break(());
                    }
                    count += 1;
                    let attempt = Attempt { at, pod: pods - 1, pod_created, restart };
                    found.all.extend(event.is_followed.then_some(attempt));
                }
            }
            EventKind::Finished(_) => restarts.forget(event.pod.serial),
            EventKind::JobFailed(reason) => {
                found.failure = Some((at, reason));
                return Break(());
            }
            _ => {}
        }
        Continue(())
    });
    // The Job is lost when the restart that reaches its limit starts, though it may fail much later.
    let lost_at = found.failure.map_or(limit_reached, |(at, _)| at.min(limit_reached));
    found.all.retain(|attempt| attempt.at < lost_at || (attempt.pod, attempt.restart) == (0, 0));
    found
}

/// The restarts of the pods that have not ended.
#[derive(Default)]
struct Restarts {
    by_pod: HashMap<u32, u32>,
    sum: u32,
}

impl Restarts {
    fn add(&mut self, pod: u32) -> u32 {
        *self.by_pod.entry(pod).or_default() += 1;
        self.sum += 1;
        self.sum
    }

    fn forget(&mut self, pod: u32) {
        self.sum -= self.by_pod.remove(&pod).unwrap_or_default();
    }
}

/// How one trial of a Job ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Ending {
    /// When its last pod's first regular container last started.
    pub last_start: Span,
    pub completed: Option<Span>,
}

pub(super) fn ending(scenario: &Scenario, timing: Timing) -> Ending {
    let first_regular = scenario.containers.iter().position(|it| it.role == Role::App);
    let mut ending = Ending::default();
    scenario.simulate(timing, Instant::at(Span::LONGEST), Detail::Runs, |event| {
        match event.kind {
            EventKind::Started { container, .. } if Some(container) == first_regular => {
                ending.last_start = event.at.elapsed();
            }
            EventKind::JobComplete => {
                ending.completed = Some(event.at.elapsed());
                return Break(());
            }
            EventKind::JobFailed(_) => return Break(()),
            _ => {}
        }
        Continue(())
    });
    ending
}
