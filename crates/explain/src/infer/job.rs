//! When a Job makes its next pod, and when it gives up, by running the kernel's Job controller.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, Detail, EventKind, Exit, Instant, Job, JobFailure, PodFailure, RestartPolicy,
    ScenarioError, Setup, Span, Timing, Version, Workload,
};

use super::evidence::Interval;

/// The controller's delay has stopped growing after this many failures in a row.
const RAMP: u32 = 10;
/// From the end of a delay to the new pod's start, and from its exit to the controller's notice.
const OVERHEAD: Span = Span::from_secs(6);
/// A Job is followed through no more failures than this.
pub(crate) const MOST_FAILURES: usize = 3000;

/// What is known about a Job that makes a new pod after each failure.
#[derive(Clone, Debug)]
pub(crate) struct JobEvidence {
    pub job: Job,
    pub version: Version,
    pub failed: u32,
    pub succeeded: u32,
    /// Whether a pod is running now.
    pub is_active: bool,
    /// The time since it started.
    pub age: Option<Interval>,
    /// How long ago each of its pods was created, oldest first.
    pub pod_ages: Vec<Interval>,
    /// How its pods fail, and in which container if that is known.
    pub exit: Exit,
    pub container: Option<String>,
}

/// What comes next for a Job, if every pod fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct JobOutlook {
    /// The delay before the next pod, from the failure before it. `None` if there will be none.
    pub wait: Option<Interval>,
    /// From now to the next pod, unless a run of unknown length comes first.
    pub next_pod: Option<Interval>,
    /// How long a pod runs, if the pods' ages show it.
    pub run: Option<Interval>,
    /// `None` if it outlasts [`MOST_FAILURES`].
    pub end: Option<JobEnd>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct JobEnd {
    pub reason: JobFailure,
    /// How many more pods fail first.
    pub failures: u32,
    /// From now. Where the run is not known, the time that pods run comes on top.
    pub within: Interval,
}

/// One simulated Job, all of whose pods fail.
#[derive(Debug, Default)]
struct Course {
    created: Vec<Span>,
    /// When each pod's failing container exited.
    failed: Vec<Span>,
    /// The highest restart count of any pod.
    restarts: u32,
    end: Option<(Span, JobFailure)>,
}

/// What is left of a course, from a moment in it.
struct Rest {
    wait: Option<Span>,
    next_pod: Option<Span>,
    end: Option<JobEnd>,
}

impl JobEvidence {
    /// A Job with no pod so far.
    pub(crate) fn new(job: Job, version: Version) -> Self {
        Self {
            job,
            version,
            failed: 0,
            succeeded: 0,
            is_active: false,
            age: None,
            pod_ages: Vec::new(),
            exit: Exit::Code(1),
            container: None,
        }
    }

    /// The soonest and the latest course that fit, taken together.
    pub(crate) fn outlook(&self) -> Result<JobOutlook, ScenarioError> {
        let is_serial = self.job.width() == 1 && self.succeeded == 0;
        let has_all_pods = self.pod_ages.len() as u32 == self.failed + u32::from(self.is_active);
        let run = if is_serial && has_all_pods { self.run()? } else { None };
        let soon = self.rest(run, true)?;
        let late = self.rest(run, false)?;
        let both = |soon: Option<Span>, late: Option<Span>| {
            Some(Interval::new(soon.or(late)?, late.max(soon)?))
        };
        let end = soon
            .end
            .zip(late.end)
            .map(|(soon, late)| JobEnd { within: soon.within.hull(late.within), ..late });
        let next_pod =
            both(soon.next_pod, late.next_pod).filter(|_| run.is_some() || !self.is_active);
        Ok(JobOutlook { wait: both(soon.wait, late.wait), next_pod, run, end })
    }

    /// How long pods run, if each of these was made after the one before had failed.
    pub(crate) fn run(&self) -> Result<Option<Interval>, ScenarioError> {
        if self.pod_ages.len() < 2 {
            return Ok(None);
        }
        let plain = Self::new(Job::default().with_backoff_limit(RAMP), self.version);
        let course = plain.simulate(plain.job.clone(), Span::ZERO, RestartPolicy::Never)?;
        let delays: Vec<Span> = course.created.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let delays = delays.iter().chain(delays.last().into_iter().cycle());
        let runs = self.pod_ages.windows(2).zip(delays).map(|(pair, &delay)| {
            let gap = pair[0].high - pair[1].low;
            let least = pair[0].low - pair[1].high - delay - OVERHEAD;
            (gap >= delay).then(|| Interval::new(least, gap - delay))
        });
        let Some(runs) = runs.collect::<Option<Vec<Interval>>>() else { return Ok(None) };
        // Old pods have coarse ages, so take what all gaps allow, unless the runs differ.
        let shared = runs.iter().copied().map(Some).reduce(|a, b| a?.overlap(b?)).flatten();
        Ok(shared.or(runs.into_iter().reduce(Interval::hull)))
    }

    /// Under OnFailure, a pod's restart count when the Job gives up, unless that is out of reach.
    pub(crate) fn restart_limit(&self) -> Result<Option<u32>, ScenarioError> {
        let job = Job::default().with_backoff_limit(self.job.backoff_limit);
        let course = self.simulate(job, Span::SECOND, RestartPolicy::OnFailure)?;
        Ok(course.end.map(|_| course.restarts))
    }

    /// The rest of the soonest course, or of the latest.
    fn rest(&self, run: Option<Interval>, is_soonest: bool) -> Result<Rest, ScenarioError> {
        let pick = |times: Interval| if is_soonest { times.high } else { times.low };
        let each = match run {
            _ if !is_soonest => run.map_or(Span::ZERO, |run| run.high) + OVERHEAD,
            run => run.map_or(Span::ZERO, |run| run.low),
        };
        let (mut job, failed) = self.shortened(is_soonest);
        let deadline = job.active_deadline.take();
        let mut course = self.simulate(job.clone(), each, RestartPolicy::Never)?;

        let last_failure =
            failed.checked_sub(1).and_then(|last| course.failed.get(last).or(course.failed.last()));
        let last_failure = last_failure.copied().unwrap_or_default();
        let follows =
            |course: &Course, moment: Span| course.created.iter().copied().find(|&at| at > moment);
        let next = if failed == 0 { Some(Span::ZERO) } else { follows(&course, last_failure) };
        let newest_age = self.pod_ages.last().filter(|_| run.is_some()).copied().map(pick);
        let now = match (self.is_active, newest_age) {
            (true, age) => next.unwrap_or(last_failure) + age.unwrap_or_default().min(each),
            (false, Some(age)) => (last_failure - each + age).min(next.unwrap_or(Span::FOREVER)),
            (false, None) if is_soonest => next.unwrap_or(last_failure),
            (false, None) => last_failure - OVERHEAD,
        };
        if let Some(deadline) = deadline {
            // Of a Job of unknown age, only the failures so far show how much time is gone.
            let age = self.age.map(pick).unwrap_or(if is_soonest { deadline } else { now });
            job.active_deadline = Some((now + (deadline - age)).max(Span::SECOND));
            course = self.simulate(job, each, RestartPolicy::Never)?;
        }

        let coming = course.failed.iter().copied().find(|&at| at > last_failure || failed == 0);
        let waits_from = if self.is_active || failed == 0 { coming } else { Some(last_failure) };
        let next_pod = waits_from.and_then(|failure| follows(&course, failure));
        Ok(Rest {
            wait: next_pod.zip(waits_from).map(|(pod, failure)| pod - failure),
            next_pod: if failed == 0 && !self.is_active {
                Some(Span::ZERO)
            } else {
                next_pod.map(|at| at - now)
            },
            end: course.end.map(|(at, reason)| JobEnd {
                reason,
                failures: course.failed.len().saturating_sub(failed) as u32,
                within: Interval::exactly(at - now),
            }),
        })
    }

    /// The Job without the part of its past that no longer bears on the delays, and how many of its
    /// failures are left. A success starts the delays again, so it may have come after all of them.
    fn shortened(&self, is_soonest: bool) -> (Job, usize) {
        let mut job = self.job.clone();
        job.completions = job.completions.map(|all| all.saturating_sub(self.succeeded).max(1));
        job.max_failed_indexes = job.max_failed_indexes.min(job.completions);
        job.success_policy.clear();
        let kept = match job.backoff_limit_per_index {
            Some(_) => self.failed,
            None if is_soonest && self.succeeded > 0 => 0,
            None => self.failed.min(RAMP.saturating_mul(job.width())),
        };
        job.backoff_limit = job.backoff_limit.saturating_sub(self.failed - kept);
        (job, kept as usize)
    }

    fn simulate(
        &self,
        job: Job,
        run: Span,
        policy: RestartPolicy,
    ) -> Result<Course, ScenarioError> {
        let named = job.pod_failure_policy.iter().filter_map(|rule| match &rule.on {
            PodFailure::ExitCodeIn { container, .. }
            | PodFailure::ExitCodeNotIn { container, .. } => container.as_deref(),
            _ => None,
        });
        let mut names: Vec<&str> = Vec::new();
        for name in self.container.as_deref().into_iter().chain(named).chain(["app"]) {
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        let container = |(index, name): (usize, &str)| {
            Container::new(name).with_run(run.into()).with_exit(if index == 0 {
                self.exit
            } else {
                Exit::SUCCESS
            })
        };
        let setup = Setup::new(names.into_iter().enumerate().map(container).collect())
            .with_version(self.version)
            .with_restart_policy(policy)
            .with_workload(Workload::Job(job));
        let mut course = Course::default();
        setup.validate()?.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
            let now = event.at.elapsed();
            match event.kind {
                EventKind::Created => course.created.push(now),
                EventKind::Exited { container: 0, .. } => course.failed.push(now),
                EventKind::Started { restart, .. } => {
                    course.restarts = course.restarts.max(restart)
                }
                EventKind::JobFailed(reason) => course.end = Some((now, reason)),
                _ => {}
            }
            match course.end.is_some() || course.failed.len() > MOST_FAILURES {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        Ok(course)
    }
}
