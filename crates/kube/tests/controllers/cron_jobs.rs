//! Generated CronJobs: which Jobs they make, when, and how those end.

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, Distribution, EventKind, Instant, Scenario, Span, Start, Timing};
use serde::Deserialize;

use crate::recordings::{Recording, at, differing, trials};

/// The cases that differ. docs/accuracy.md says how.
const KNOWN: &[&str] = &["1.37 cronjob-1-15"];
/// A recorded time may be this many seconds outside the range of the modelled ones.
const SLACK: f64 = 1.5;

#[derive(Default, Deserialize)]
pub(crate) struct Trace {
    jobs: Vec<Job>,
    #[serde(skip)]
    due: Vec<f64>,
}

#[derive(Default, Deserialize)]
struct Job {
    due: f64,
    created: f64,
    succeeded: Option<f64>,
    failed: Option<f64>,
    deleted: Option<f64>,
    pods: u32,
}

impl Job {
    fn finished(&self) -> Option<f64> {
        self.succeeded.or(self.failed)
    }

    fn ended(&self) -> Option<f64> {
        self.finished().or(self.deleted)
    }
}

impl Trace {
    pub(crate) fn simulate(
        scenario: &Scenario,
        start: Start,
        timing: Timing,
        end: Instant,
    ) -> Self {
        let mut trace = Self::default();
        scenario.simulate_all(start, timing, end, Detail::Runs, |event| {
            let at = event.at.as_secs_f64();
            match (event.kind, trace.jobs.get_mut(event.pod.job as usize)) {
                (EventKind::Due, _) => trace.due.push(at),
                (EventKind::JobCreated { scheduled, .. }, _) => {
                    trace.jobs.push(Job {
                        due: scheduled.as_secs_f64(),
                        created: at,
                        ..Job::default()
                    });
                }
                (EventKind::Created, Some(job)) => job.pods += 1,
                (EventKind::JobComplete, Some(job)) => job.succeeded = Some(at),
                (EventKind::JobFailedCondition(_), Some(job)) => job.failed = Some(at),
                (EventKind::Workload(status), Some(job)) if status.is_removed => {
                    job.deleted = Some(at)
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        trace
    }

    /// Its counts, by name.
    pub(crate) fn counts(&self) -> [(&'static str, f64); 7] {
        let count =
            |is: &dyn Fn(&Job) -> bool| self.jobs.iter().filter(|job| is(job)).count() as f64;
        let active_at =
            |at| count(&|job| job.created <= at && job.ended().is_none_or(|end| at + 0.2 < end));
        [
            ("started", count(&|_| true)),
            ("succeeded", count(&|job| job.succeeded.is_some())),
            ("failed", count(&|job| job.failed.is_some())),
            ("replaced", count(&|job| job.deleted.is_some() && job.finished().is_none())),
            ("cleaned_up", count(&|job| job.deleted.is_some() && job.finished().is_some())),
            ("most_active", self.jobs.iter().map(|job| active_at(job.created)).fold(0.0, f64::max)),
            ("pods", self.jobs.iter().map(|job| f64::from(job.pods)).sum()),
        ]
    }

    /// Its mean times, by name.
    fn times(&self) -> [(&'static str, f64); 2] {
        let mean = |time: fn(&Job) -> Option<f64>| {
            let times = || self.jobs.iter().filter_map(time);
            times().sum::<f64>() / times().count().max(1) as f64
        };
        [
            ("a Job's lateness", mean(|job| Some(job.created - job.due))),
            ("a Job's length", mean(|job| Some(job.ended()? - job.created))),
        ]
    }

    /// Trials that begin at the same place of the schedule as this recorded copy, from its first Job.
    fn modelled(&self, scenario: &Scenario, end: Instant) -> Vec<Self> {
        let first = self.jobs.first().map_or(0.0, |job| job.created);
        let shift = Span::from_secs_f64(first);
        let mut setup = scenario.to_setup();
        setup.fixed_at = setup.fixed_at.map(|at| Distribution::Fixed(at.longest() - shift));
        let scenario = setup.validate().unwrap();
        let is_in_step = |trial: &Self| {
            self.jobs
                .iter()
                .all(|job| trial.due.iter().any(|due| (job.due - first - due).abs() < 1.0))
        };
        let end = at(end.as_secs_f64() - first);
        let all = trials(2000).map(|timing| Self::simulate(&scenario, Start::Update, timing, end));
        all.filter(is_in_step).take(60).collect()
    }
}

/// The figures of each recorded copy that lie outside the range of the modelled ones.
fn differences(Recording { scenario, end, traces, .. }: &Recording<Trace>) -> Vec<String> {
    let figures = |trace: &Trace| {
        let counts = trace.counts().map(|(what, count)| (what, count, 0.0));
        counts
            .into_iter()
            .chain(trace.times().map(|(what, time)| (what, time, SLACK)))
            .collect::<Vec<_>>()
    };
    let mut found = Vec::new();
    for trace in traces {
        let modelled: Vec<_> = trace.modelled(scenario, *end).iter().map(figures).collect();
        for (index, (what, recorded, slack)) in figures(trace).into_iter().enumerate() {
            let values = || modelled.iter().map(|figures| figures[index].1);
            let low = values().fold(f64::MAX, f64::min);
            let high = values().fold(f64::MIN, f64::max);
            if !(low - slack..=high + slack).contains(&recorded) {
                found.push(format!("{what} is {recorded:.1}, modelled {low:.1} to {high:.1}"));
            }
        }
    }
    found
}

#[test]
fn generated_cron_jobs_agree() {
    let mut differing = differing("cronjobs", differences);
    differing.retain(|label| !KNOWN.contains(&label.as_str()));
    assert_eq!(differing, [""; 0]);
}
