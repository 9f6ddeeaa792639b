//! The attempts of a Job whose runs all fail at once.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Exit, Instant, Job, JobFailure, Role, Scenario,
    Setup, Span, Timing, Workload,
};

/// Not quite 0, so that an attempt comes before the failure that it causes.
const AT_ONCE: Span = Span::from_millis(1);

/// One start of the Job's regular containers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Attempt {
    pub at: Span,
    /// When its pod was created.
    pub pod_created: Span,
    /// 0 for the first attempt in its pod.
    pub restart: u32,
}

#[derive(Debug, Default)]
pub(super) struct Attempts {
    /// Those of the first of the pods that run side by side.
    pub all: Vec<Attempt>,
    /// When and why the Job failed, unless the trial was cut short.
    pub failure: Option<(Span, JobFailure)>,
}

/// The Job with each regular container failing at once, and with all else sound.
pub(super) fn failing(setup: &Setup) -> Setup {
    let mut setup = setup.clone();
    for container in &mut setup.containers {
        (container.startup, container.liveness, container.readiness) = (None, None, None);
        let Container { role, run, exit, .. } = container;
        match role {
            Role::App => (*run, *exit) = (Distribution::Fixed(AT_ONCE), Exit::Code(1)),
            Role::Init if *exit == Exit::SUCCESS && run.longest() < Span::FOREVER => {}
            Role::Init => (*run, *exit) = (Distribution::ZERO, Exit::SUCCESS),
            _ => *run = Distribution::FOREVER,
        }
    }
    // Later indexes would start once the first have failed, and by then the Job is lost.
    if let Some(job) = setup.workload.job_mut() {
        let width = job.width().min(Job::MOST_PODS);
        (job.parallelism, job.completions) = (width, job.completions.map(|_| width));
        job.max_failed_indexes = job.max_failed_indexes.map(|most| most.min(width));
    }
    setup
}

/// Follows one trial until the Job fails, or `is_enough` given the count of attempts in all its
/// pods and the last of those that are kept.
pub(super) fn attempts(
    scenario: &Scenario,
    timing: Timing,
    is_enough: impl Fn(usize, &Attempt) -> bool,
) -> Attempts {
    let last_container = scenario.containers.len() - 1;
    let (mut found, mut pod_created, mut count) = (Attempts::default(), Span::ZERO, 0);
    scenario.simulate(timing, Instant::at(Span::LONGEST), Detail::Runs, |event| {
        let (at, is_followed) = (event.at.elapsed(), event.is_followed);
        match event.kind {
            EventKind::Created if is_followed => pod_created = at,
            EventKind::Started { container, restart, .. } if container == last_container => {
                if found.all.last().is_some_and(|last| is_enough(count, last)) {
                    return Break(());
                }
                count += 1;
                found.all.extend(is_followed.then_some(Attempt { at, pod_created, restart }));
            }
            EventKind::JobFailed(reason) => {
                found.failure = Some((at, reason));
                return Break(());
            }
            _ => {}
        }
        Continue(())
    });
    found
}
