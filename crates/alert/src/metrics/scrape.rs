//! One trial of the workload, as Prometheus stores it.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};

use crashloop_kernel::{
    CronJobStatus, Detail, End, Event, EventKind, Instant, PodId, PodStatus, Revision, Span,
    Timing, Tracker, Trial, Workload, WorkloadStatus,
};

use super::cron_job::CronJobView;
use super::exporter::Guess;
use super::family::{Emit, PodView};
use super::labels::Labels;
use super::metric::Metric;
use super::subject::{Batch, Subject};
use super::workload::{WorkloadView, before_update};
use crate::monitoring::{Monitoring, Phases, Prometheus, Ticks};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    pub at: i64,
    pub value: f64,
}

/// A series has a sample at each scrape that found it. Any other scrape marks it stale.
#[derive(Clone, Debug)]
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
    fn until(gone: usize) -> Self {
        Self { statuses: Vec::new(), gone }
    }

    fn push(&mut self, scrape: usize, status: Status) {
        self.statuses.pop_if(|(unseen, _)| *unseen == scrape);
        self.statuses.push((scrape, status));
    }

    /// Makes it have its last status from the start.
    fn settle(&mut self) {
        self.statuses = Vec::from_iter(self.statuses.pop().map(|(_, status)| (0, status)));
    }

    /// Each status, and the scrapes that find it.
    fn stretches(&self) -> impl Iterator<Item = (Range<usize>, &Status)> {
        let ends = self.statuses.iter().skip(1).map(|&(next, _)| next).chain([self.gone]);
        let all = self.statuses.iter().zip(ends);
        all.map(|((first, status), end)| (*first..end.min(self.gone), status))
            .filter(|(scrapes, _)| !scrapes.is_empty())
    }
}

#[derive(Debug)]
struct SeenPod {
    id: PodId,
    deleted_at: Option<Instant>,
    /// Whether it has had a status yet.
    is_reported: bool,
    seen: Seen<PodStatus>,
}

/// All the objects of one trial.
#[derive(Debug)]
struct Objects {
    pods: Vec<SeenPod>,
    /// The workload, or each Job of a CronJob with the time for which it was due.
    workloads: Vec<(Instant, Seen<WorkloadStatus>)>,
    cron_job: Seen<CronJobStatus>,
}

impl Objects {
    fn new(subject: &Subject, scrapes: Ticks) -> Self {
        let mut workload = Seen::until(scrapes.count);
        if subject.is_update {
            workload.push(0, before_update(subject.replicas()));
        }
        let workloads =
            Vec::from_iter((!subject.is_cron_job()).then_some((Instant::ZERO, workload)));
        Self { pods: Vec::new(), workloads, cron_job: Seen::until(scrapes.count) }
    }

    fn observe(&mut self, event: Event<'_>, scrapes: Ticks) {
        let pod = self.pods.get_mut(event.pod.serial as usize);
        let workload = self.workloads.get_mut(event.pod.job as usize);
        match (event.kind, pod, workload) {
            (EventKind::Created, ..) => {
                let seen = Seen::until(scrapes.count);
                self.pods.push(SeenPod {
                    id: event.pod,
                    deleted_at: None,
                    is_reported: false,
                    seen,
                });
            }
            (EventKind::Status(status), Some(pod), _) => {
                let was_up_before = pod.id.revision == Revision::Old && !pod.is_reported;
                let first = if was_up_before { 0 } else { scrapes.before(event.at) };
                pod.seen.push(first, status.clone());
                pod.is_reported = true;
            }
            (EventKind::Deleted { gone_at, .. }, Some(pod), _) => {
                pod.deleted_at = Some(event.at);
                pod.seen.gone = scrapes.before(gone_at);
            }
            (EventKind::JobCreated { scheduled, .. }, ..) => {
                self.workloads.push((scheduled, Seen::until(scrapes.count)));
            }
            (EventKind::Workload(status), _, Some((_, seen))) => match status.is_removed {
                true => seen.gone = seen.gone.min(scrapes.before(event.at)),
                false => seen.push(scrapes.before(event.at), *status),
            },
            (EventKind::CronJob(status), ..) => {
                self.cron_job.push(scrapes.before(event.at), *status)
            }
            _ => {}
        }
    }

    /// The pods that have ended go with their Job.
    fn collect_garbage(&mut self) {
        for pod in self.pods.iter_mut().filter(|pod| pod.deleted_at.is_none()) {
            if let Some((_, owner)) = self.workloads.get(pod.id.job as usize) {
                pod.seen.gone = owner.gone;
            }
        }
    }

    fn batch_of(&self, pod: PodId) -> Batch {
        let scheduled = self.workloads.get(pod.job as usize).map_or(Instant::ZERO, |job| job.0);
        Batch { revision: pod.revision, scheduled }
    }
}

/// How much of a workload some rules need to see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sight {
    /// Otherwise one pod stands for all.
    pub has_all_pods: bool,
    /// For how long before a rolling update the old pods have been scraped.
    pub history: Span,
}

#[derive(Debug)]
pub(crate) struct Scraped<'s> {
    pub subject: &'s Subject,
    pub prometheus: Prometheus,
    pub scrapes: Ticks,
    pub phases: Phases,
    /// The time on Prometheus' clock at age zero, in milliseconds.
    pub epoch: i64,
    pub trial: Trial,
    objects: Objects,
    neighbour: Option<Box<Self>>,
    series: [OnceCell<Vec<Series>>; Metric::COUNT],
}

impl<'s> Scraped<'s> {
    /// Simulates and scrapes one trial, whose events `observer` hears too.
    pub(crate) fn new(
        subject: &'s Subject,
        sight: Sight,
        monitoring: &Monitoring,
        timing: Timing,
        observer: &mut dyn FnMut(&Tracker, Event<'_>),
    ) -> Self {
        let phases = Phases::of(timing);
        let until = subject.onset + monitoring.until;
        let scrapes = phases.scrapes(monitoring.scrape, sight.history, until);
        let mut objects = Objects::new(subject, scrapes);
        let each = |tracker: &Tracker, event: Event<'_>| {
            observer(tracker, event);
            objects.observe(event, scrapes);
            ControlFlow::Continue(())
        };
        let end = Instant::at(until);
        let trial = match sight.has_all_pods {
            true => {
                subject.scenario.track_all(subject.start(), timing, end, Detail::Statuses, each)
            }
            false => subject.scenario.track(timing, end, Detail::Statuses, each),
        };
        objects.collect_garbage();
        // A neighbour was up long before.
        let beside = |other| {
            let mut scraped = Self::new(other, sight, monitoring, timing, &mut |_, _| {});
            scraped.objects.pods.iter_mut().for_each(|pod| pod.seen.settle());
            scraped.objects.workloads.iter_mut().for_each(|(_, seen)| seen.settle());
            Box::new(scraped)
        };
        Self {
            subject,
            prometheus: monitoring.prometheus,
            scrapes,
            phases,
            epoch: phases.epoch(),
            trial,
            objects,
            neighbour: subject.neighbour.as_deref().map(beside),
            series: [const { OnceCell::new() }; Metric::COUNT],
        }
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

    /// The status of the workload at the last scrape that finds it, and whether it is removed later.
    /// For a CronJob that is its first Job to fail, or else its first.
    pub(crate) fn last_status(&self) -> (WorkloadStatus, bool) {
        let mut all = self.objects.workloads.iter().map(|(_, seen)| {
            let status = seen.statuses.last().map(|&(_, status)| status);
            (status.unwrap_or_default(), seen.gone < self.scrapes.count)
        });
        let failed = all.clone().find(|(status, _)| status.failure.is_some());
        failed.or(all.next()).unwrap_or_default()
    }

    /// When a CronJob last succeeds.
    pub(crate) fn last_success(&self) -> Option<Instant> {
        self.objects.cron_job.statuses.last()?.1.last_success
    }

    /// About how many objects a metric is about.
    pub(crate) fn width(&self, metric: Metric) -> usize {
        let own = match metric {
            Metric::Pod(_) | Metric::Container { .. } => {
                self.objects.pods.len().saturating_mul(self.subject.scenario.containers.len())
            }
            Metric::Workload(_) => self.objects.workloads.len(),
            Metric::CronJob(_) | Metric::Namespace(_) => 1,
        };
        own + self.neighbour.as_ref().map_or(0, |other| other.width(metric))
    }

    /// Every series of a metric. They are worked out when first asked for.
    pub(crate) fn series(&self, metric: Metric) -> &[Series] {
        self.series[metric.index()].get_or_init(|| {
            let Subject { exporter, guess, .. } = self.subject;
            if metric.allowlist().is_some() && *guess == Guess::Absent && !exporter.has_allowlist {
                return Vec::new();
            }
            let mut series = self.own_series(metric);
            if let Some(other) = self.neighbour.as_ref().filter(|_| !metric.is_of_namespace()) {
                series.extend_from_slice(other.series(metric));
            }
            series
        })
    }

    fn own_series(&self, metric: Metric) -> Vec<Series> {
        let Self { subject, epoch, ref objects, .. } = *self;
        let labels = |pod, batch| metric.object_labels(subject, pod, batch);
        match (metric, &subject.scenario.workload) {
            (Metric::Pod(_) | Metric::Container { .. }, _) => {
                let of_pod = |&SeenPod { id, deleted_at, ref seen, .. }| {
                    let batch = objects.batch_of(id);
                    self.gather(metric, labels(Some(id), batch), seen, |_, status, emit| {
                        let pod = PodView { subject, id, batch, status, deleted_at, epoch };
                        metric.read_pod(&pod, emit);
                    })
                };
                objects.pods.iter().flat_map(of_pod).collect()
            }
            (Metric::Workload(_), _) if metric.is_about(subject) => {
                let update = if subject.is_update { self.scrapes.before(Instant::ZERO) } else { 0 };
                let has_old_one = subject.is_update && metric.kind() == Some("ReplicaSet");
                let revisions = &[Revision::New, Revision::Old][..1 + usize::from(has_old_one)];
                let mut series = Vec::new();
                for &(scheduled, ref seen) in &objects.workloads {
                    for &revision in revisions {
                        let shared = labels(None, Batch { revision, scheduled });
                        series.extend(self.gather(metric, shared, seen, |scrape, status, emit| {
                            let is_before_update = scrape < update;
                            let view =
                                WorkloadView { subject, status, revision, is_before_update, epoch };
                            metric.read_workload(&view, emit);
                        }));
                    }
                }
                series
            }
            (Metric::CronJob(_), Workload::CronJob(spec)) if metric.is_about(subject) => {
                let shared = labels(None, Batch::FIRST);
                self.gather(metric, shared, &objects.cron_job, |_, status, emit| {
                    metric.read_cron_job(&CronJobView { spec, status, epoch }, emit);
                })
            }
            (Metric::Namespace(_), _) => {
                let always = Seen { statuses: vec![(0, ())], gone: self.scrapes.count };
                let shared = labels(None, Batch::FIRST);
                self.gather(metric, shared, &always, |_, (), emit| emit(&[], 1.0))
            }
            (Metric::Workload(_) | Metric::CronJob(_), _) => Vec::new(),
        }
    }

    /// The series of one object. `read` gets each status with the first scrape to find it.
    fn gather<Status>(
        &self,
        metric: Metric,
        shared: Labels,
        seen: &Seen<Status>,
        read: impl Fn(usize, &Status, Emit),
    ) -> Vec<Series> {
        let own = metric.own_labels();
        // Each series, with the values of the metric's own labels.
        let mut all: Vec<(Vec<String>, Vec<Sample>)> = Vec::new();
        for (scrapes, status) in seen.stretches() {
            read(scrapes.start, status, &mut |values, value| {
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
