//! When a Job makes its next pod, and when it gives up.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, Detail, EventKind, Instant, Job, RestartPolicy, Setup, Span, Timing, Version,
    Workload,
};

use super::{Explainer, Interval};

/// The controller's delay has stopped growing after this many failures in a row.
const RAMP: u32 = 10;
/// From the end of a delay to the new pod's start, and from its exit to the controller's notice.
const OVERHEAD: Span = Span::from_secs(6);

/// What is known about a Job that makes a new pod after each failure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobEvidence {
    /// Its spec.
    pub job: Job,
    /// How many of its pods have failed.
    pub failed: u32,
    /// Whether any has succeeded, which starts the delays again.
    pub any_succeeded: bool,
    /// Whether one is running now.
    pub is_active: bool,
    /// How long ago each of its pods was created, oldest first.
    pub pod_ages: Vec<Interval>,
}

impl JobEvidence {
    /// A Job with this many failed pods, and none running.
    pub fn new(job: Job, failed: u32) -> Self {
        Self { job, failed, any_succeeded: false, is_active: false, pod_ages: Vec::new() }
    }
}

/// What comes next for a Job, if every pod fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobOutlook {
    /// How many more pods must fail.
    pub failures_left: u32,
    /// The delay before the next pod, from the failure before it. `None` if there will be none.
    pub wait: Option<Interval>,
    /// From now to the next pod, unless a run of unknown length comes first.
    pub next_pod: Option<Interval>,
    /// From now to the Job's failure. Without a `run`, the time that pods run comes on top.
    pub gives_up: Interval,
    /// How long a pod runs, if the pods' ages show it.
    pub run: Option<Interval>,
}

impl Explainer {
    /// What comes next for a Job. `None` if it has already used up its `backoffLimit`.
    pub fn explain_job(&self, evidence: &JobEvidence) -> Option<JobOutlook> {
        let JobEvidence { job, failed, any_succeeded, is_active, pod_ages } = evidence;
        let failures_left = job.backoff_limit.checked_sub(*failed)?.saturating_add(1);
        let delays = self.job_delays();
        let width = job.width().max(1);
        let is_serial = width == 1 && !any_succeeded;
        let run = delays.run(pod_ages).filter(|_| is_serial && pod_ages.len() as u32 >= *failed);

        // The failures in a row that the next delay follows, at least and at most.
        let now_failing = if *is_active { width } else { 0 };
        let streaks = [if *any_succeeded { 0 } else { *failed }, *failed];
        let [fewest, most] = streaks.map(|streak| streak.saturating_add(now_failing));
        let pods_to_make = failures_left.saturating_sub(now_failing).div_ceil(width);
        let wait = Interval::new(delays.after(fewest.max(most.min(1))), delays.after(most));
        let later_waits = |streak: u32| {
            let ramp = (1..pods_to_make.min(RAMP))
                .map(|round| delays.after(streak.saturating_add(round * width)));
            let rest = delays.after(RAMP) * pods_to_make.saturating_sub(RAMP).into();
            ramp.fold(rest, |sum, delay| sum + delay)
        };

        let each = run.unwrap_or(Interval::exactly(Span::ZERO));
        let first_wait = if pods_to_make > 0 { wait } else { Interval::exactly(Span::ZERO) };
        let first = match pod_ages.last().filter(|_| run.is_some()) {
            Some(age) => Interval::new(
                each.low + first_wait.low - age.high,
                (each.high + first_wait.high - age.low) + OVERHEAD,
            ),
            None if *is_active => Interval::new(first_wait.low, first_wait.high + OVERHEAD),
            None => Interval::new(Span::ZERO, first_wait.high + OVERHEAD),
        };
        let rounds = u64::from(pods_to_make);
        let gives_up = Interval::new(
            first.low + later_waits(fewest) + each.low * rounds,
            first.high + later_waits(most) + (each.high + OVERHEAD) * rounds,
        );
        let next_pod = Some(first).filter(|_| pods_to_make > 0 && (run.is_some() || !is_active));
        let wait = Some(wait).filter(|_| pods_to_make > 0);
        Some(JobOutlook { failures_left, wait, next_pod, gives_up, run })
    }

    /// Whether pods of these ages, oldest first, could be those of a Job that made one after each
    /// failure.
    pub fn are_retries(&self, pod_ages: &[Interval]) -> bool {
        self.job_delays().run(pod_ages).is_some()
    }

    fn job_delays(&self) -> &Delays {
        self.job_delays.get_or_init(|| Delays::simulate(self.newest_version()))
    }
}

/// The controller's delay after each failure in a row.
#[derive(Debug)]
pub(super) struct Delays(Vec<Span>);

impl Delays {
    fn simulate(version: Version) -> Self {
        let setup = Setup::new(vec![Container::new("app").with_run(Span::ZERO.into())])
            .with_version(version)
            .with_restart_policy(RestartPolicy::Never)
            .with_workload(Workload::Job(Job::default().with_backoff_limit(RAMP)));
        let (mut delays, mut last_exit) = (Vec::new(), Instant::ZERO);
        if let Ok(scenario) = setup.validate() {
            scenario.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
                match event.kind {
                    EventKind::Created => delays.push(event.at - last_exit),
                    EventKind::Exited { .. } => last_exit = event.at,
                    _ => {}
                }
                ControlFlow::Continue(())
            });
        }
        Self(delays)
    }

    fn after(&self, failures: u32) -> Span {
        self.0.get(failures as usize).or(self.0.last()).copied().unwrap_or_default()
    }

    /// How long pods run, if each of these was made after the one before had failed.
    fn run(&self, ages: &[Interval]) -> Option<Interval> {
        let runs = ages.windows(2).zip(1..).map(|(pair, failures)| {
            let (gap, delay) = (pair[0].high - pair[1].low, self.after(failures));
            let least = pair[0].low - pair[1].high - delay - OVERHEAD;
            (gap >= delay).then(|| Interval::new(least, gap - delay))
        });
        let runs: Vec<Interval> = runs.collect::<Option<_>>()?;
        // Old pods have coarse ages, so take what all gaps allow, unless the runs differ.
        let shared = runs.iter().copied().map(Some).reduce(|a, b| a?.overlap(b?))?;
        shared.or(runs.into_iter().reduce(Interval::hull))
    }
}
