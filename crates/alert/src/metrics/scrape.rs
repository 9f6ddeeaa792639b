//! One trial of the workload, as Prometheus stores it.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};

use crashloop_kernel::{
    End, Event, EventKind, Instant, PodId, PodStatus, Timing, Tracker, Trial, WorkloadStatus,
};

use crate::error::AlertError;
use crate::metrics::labels::Labels;
use crate::metrics::subject::Subject;
use crate::metrics::{Metric, PodView, WorkloadView};
use crate::monitoring::version::Prometheus;
use crate::monitoring::{Monitoring, Phases, Ticks};

/// A trial may hold no more than this many containers times scrapes or evaluations.
const MOST_SAMPLES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    pub at: i64,
    pub value: f64,
}

/// A series has a sample at each scrape that found it. Any other scrape marks it stale.
#[derive(Debug)]
pub(crate) struct Series {
    pub labels: Labels,
    pub samples: Vec<Sample>,
}

/// The statuses of one object that some scrape found.
#[derive(Debug)]
struct Seen<Status> {
    /// Each status, and the first scrape to find it.
    statuses: Vec<(usize, Status)>,
    /// The first scrape that does not find the object.
    gone: usize,
}

impl<Status> Seen<Status> {
    fn push(&mut self, scrape: usize, status: Status) {
        self.statuses.pop_if(|(unseen, _)| *unseen == scrape);
        self.statuses.push((scrape, status));
    }

    /// Each status, and the scrapes before `limit` that find it.
    fn stretches(&self, limit: usize) -> impl Iterator<Item = (Range<usize>, &Status)> {
        let ends = self.statuses.iter().skip(1).map(|&(next, _)| next).chain([self.gone]);
        let all = self.statuses.iter().zip(ends);
        all.map(move |((first, status), end)| (*first..end.min(self.gone).min(limit), status))
            .filter(|(scrapes, _)| !scrapes.is_empty())
    }
}

#[derive(Debug)]
struct SeenPod {
    id: PodId,
    deleted_at: Option<Instant>,
    seen: Seen<PodStatus>,
}

#[derive(Debug)]
pub(crate) struct Scraped<'s> {
    pub subject: Subject<'s>,
    pub prometheus: Prometheus,
    pub scrapes: Ticks,
    pub phases: Phases,
    /// The time on Prometheus' clock at age zero, in milliseconds.
    pub epoch: i64,
    pub trial: Trial,
    pods: Vec<SeenPod>,
    workload: Seen<WorkloadStatus>,
    series: [OnceCell<Vec<Series>>; Metric::COUNT],
}

impl<'s> Scraped<'s> {
    /// Simulates and scrapes one trial of `replicas` pods.
    pub(crate) fn new(
        subject: Subject<'s>,
        replicas: u32,
        by: &Monitoring,
        timing: Timing,
    ) -> Self {
        Self::observed(subject, replicas, by, timing, |_, _| {})
    }

    /// Like [`Self::new`], and `observer` hears the events too.
    pub(crate) fn observed(
        subject: Subject<'s>,
        replicas: u32,
        monitoring: &Monitoring,
        timing: Timing,
        mut observer: impl FnMut(&Tracker, Event<'_>),
    ) -> Self {
        let phases = Phases::of(timing);
        let scrapes = phases.scrapes(monitoring);
        let mut pods: Vec<SeenPod> = Vec::new();
        let until = Instant::at(monitoring.until);
        let each = |tracker: &Tracker, event: Event<'_>| {
            observer(tracker, event);
            match (event.kind, pods.get_mut(event.pod.serial as usize)) {
                (EventKind::Created, _) => {
                    let seen = Seen { statuses: Vec::new(), gone: scrapes.count };
                    pods.push(SeenPod { id: event.pod, deleted_at: None, seen });
                }
                (EventKind::Status(status), Some(pod)) => {
                    pod.seen.push(scrapes.before(event.at), status.clone());
                }
                (EventKind::Deleted { gone_at, .. }, Some(pod)) => {
                    (pod.deleted_at, pod.seen.gone) = (Some(event.at), scrapes.before(gone_at));
                }
                _ => {}
            }
            ControlFlow::Continue(())
        };
        let (trial, history) = subject.scenario.track_workload(replicas, timing, until, each);
        let mut workload = Seen { statuses: Vec::new(), gone: scrapes.count };
        for (at, status) in history {
            match status.is_removed {
                true => workload.gone = workload.gone.min(scrapes.before(at)),
                false => workload.push(scrapes.before(at), status),
            }
        }
        let (prometheus, epoch) = (monitoring.prometheus, phases.epoch());
        let series = [const { OnceCell::new() }; Metric::COUNT];
        Self { subject, prometheus, scrapes, phases, epoch, trial, pods, workload, series }
    }

    /// Up to this moment an alert that clears does so too soon: the fix, or the last failure.
    pub(crate) fn failing_until(&self) -> Instant {
        let summary = self.trial.summary();
        let last_failure = match summary.end {
            End::Settled => self.trial.tracker().last_failure().unwrap_or(Instant::ZERO),
            _ => Instant::NEVER,
        };
        last_failure.min(summary.fixed_at.unwrap_or(Instant::NEVER))
    }

    /// The workload's status at the last scrape that finds it, and whether it is removed later.
    pub(crate) fn last_status(&self) -> (WorkloadStatus, bool) {
        let status = self.workload.statuses.last().map(|&(_, status)| status);
        (status.unwrap_or_default(), self.workload.gone < self.scrapes.count)
    }

    /// How many containers its pods have in all.
    pub(crate) fn containers(&self) -> usize {
        self.pods.len().saturating_mul(self.subject.scenario.containers.len())
    }

    /// About how many values one selector has at these ticks, unless they would be too many.
    pub(crate) fn size(&self, ticks: Ticks) -> Result<usize, AlertError> {
        let size = self.containers().saturating_mul(ticks.count.max(self.scrapes.count));
        if size > MOST_SAMPLES { Err(AlertError::TooManySamples) } else { Ok(size) }
    }

    /// Every series of a metric. They are worked out when first asked for.
    pub(crate) fn series(&self, metric: Metric) -> &[Series] {
        let (subject, epoch) = (self.subject, self.epoch);
        self.series[metric.index()].get_or_init(|| match metric {
            Metric::Workload(_) if metric.object_name(subject).is_none() => Vec::new(),
            Metric::Workload(_) => self.series_of(metric, None, &self.workload, |status, emit| {
                metric.read_workload(&WorkloadView { subject, status, epoch }, emit);
            }),
            Metric::Pod(_) | Metric::Container { .. } => {
                let of_pod = |&SeenPod { id, deleted_at, ref seen }| {
                    self.series_of(metric, Some(id), seen, |status, emit| {
                        metric.read_pod(&PodView { subject, id, status, deleted_at, epoch }, emit);
                    })
                };
                self.pods.iter().flat_map(of_pod).collect()
            }
        })
    }

    fn series_of<Status>(
        &self,
        metric: Metric,
        pod: Option<PodId>,
        seen: &Seen<Status>,
        read: impl Fn(&Status, &mut dyn FnMut(&[&str], f64)),
    ) -> Vec<Series> {
        let (shared, own) = (metric.object_labels(self.subject, pod), metric.own_labels());
        // Each series, with the values of the metric's own labels.
        let mut all: Vec<(Vec<String>, Vec<Sample>)> = Vec::new();
        for (scrapes, status) in seen.stretches(self.workload.gone) {
            read(status, &mut |values, value| {
                let values = &values[..own.len()];
                let samples = scrapes.clone().map(|n| Sample { at: self.scrapes.at(n), value });
                match all.iter_mut().rfind(|(known, _)| known == values) {
                    Some((_, known)) => known.extend(samples),
                    None => {
                        all.push((values.iter().map(|&v| v.into()).collect(), samples.collect()))
                    }
                }
            });
        }
        let series = all.into_iter().map(|(values, samples)| {
            let own = own.iter().copied().zip(values.iter().map(String::as_str));
            Series { labels: shared.with(own), samples }
        });
        series.collect()
    }
}
