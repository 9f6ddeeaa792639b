//! One trial of the pod, as Prometheus stores it.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use crashloop_kernel::{
    Detail, End, Event, EventKind, Instant, PodStatus, Scenario, Timing, TrialSummary, Workload,
};

use super::labels::Labels;
use super::metrics::Metric;
use super::monitoring::{Phases, Ticks};
use super::{AlertError, Monitoring, Prometheus};

/// A trial may hold no more than this many containers times scrapes or evaluations.
const MOST_SAMPLES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sample {
    pub at: i64,
    pub value: f64,
}

/// A series has a sample at each scrape that found it. Any other scrape marks it stale.
#[derive(Debug)]
pub(super) struct Series {
    pub labels: Labels,
    pub samples: Vec<Sample>,
}

/// The statuses of one pod that some scrape found.
#[derive(Debug)]
struct Seen {
    /// Each status, and the first scrape to find it.
    statuses: Vec<(usize, PodStatus)>,
    /// The first scrape that does not find the pod.
    gone: usize,
}

#[derive(Debug)]
pub(super) struct Scraped<'s> {
    pub scenario: &'s Scenario,
    pub prometheus: Prometheus,
    pub scrapes: Ticks,
    pub phases: Phases,
    pub report: TrialSummary,
    /// Up to this moment an alert that clears does so too soon: the fix, or the last failure.
    pub failing_until: Instant,
    /// When the pod turned Ready for good.
    pub recovered_at: Option<Instant>,
    pods: Vec<Seen>,
    series: [OnceCell<Vec<Series>>; Metric::COUNT],
}

impl<'s> Scraped<'s> {
    /// Simulates and scrapes one trial. `observer` hears its events too.
    pub(super) fn new(
        scenario: &'s Scenario,
        monitoring: &Monitoring,
        timing: Timing,
        mut observer: impl FnMut(&Event<'_>),
    ) -> Self {
        let phases = Phases::of(timing);
        let scrapes = phases.scrapes(monitoring);
        let mut pods: Vec<Seen> = Vec::new();
        let (mut last_failure, mut ready_since) = (Instant::ZERO, None);
        let until = Instant::at(monitoring.until);
        let report = scenario.simulate(timing, until, Detail::Statuses, |event| {
            observer(&event);
            match (event.kind, pods.get_mut(event.pod.serial as usize)) {
                (EventKind::Created, _) => {
                    pods.push(Seen { statuses: Vec::new(), gone: scrapes.count });
                }
                (EventKind::Status(status), Some(pod)) => {
                    let scrape = scrapes.before(event.at);
                    pod.statuses.pop_if(|(unseen, _)| *unseen == scrape);
                    pod.statuses.push((scrape, status.clone()));
                }
                (EventKind::Deleted { gone_at, .. }, Some(pod)) => {
                    pod.gone = scrapes.before(gone_at);
                }
                (EventKind::Ready(ready), _) => ready_since = ready.then_some(event.at),
                (
                    EventKind::Exited { .. }
                    | EventKind::PullFailed { .. }
                    | EventKind::ConfigFailed { .. },
                    _,
                ) => last_failure = event.at,
                _ => {}
            }
            ControlFlow::Continue(())
        });
        let settled = report.end == End::Settled;
        let failing_until = if settled { last_failure } else { Instant::NEVER };
        Self {
            scenario,
            prometheus: monitoring.prometheus,
            scrapes,
            phases,
            report,
            failing_until: failing_until.min(report.fixed_at.unwrap_or(Instant::NEVER)),
            recovered_at: ready_since.filter(|_| settled),
            pods,
            series: Default::default(),
        }
    }

    /// About how many values one selector has at these ticks, unless they would be too many.
    pub(super) fn size(&self, ticks: Ticks) -> Result<usize, AlertError> {
        let containers = self.pods.len().saturating_mul(self.scenario.containers.len());
        let size = containers.saturating_mul(ticks.count.max(self.scrapes.count));
        if size > MOST_SAMPLES { Err(AlertError::TooManySamples) } else { Ok(size) }
    }

    /// Every series of a metric. They are worked out when first asked for.
    pub(super) fn series(&self, metric: Metric) -> &[Series] {
        self.series[metric.index()].get_or_init(|| {
            let pods = self.pods.iter().zip(0..);
            pods.flat_map(|(pod, serial)| self.series_of(pod, serial, metric)).collect()
        })
    }

    fn series_of(&self, pod: &Seen, serial: u32, metric: Metric) -> Vec<Series> {
        let keeps_name = matches!(self.scenario.workload, Workload::Pod | Workload::StatefulSet);
        let labels = Labels::of_pod(if keeps_name { 0 } else { serial }, serial);
        let mut all: Vec<Series> = Vec::new();
        let ends = pod.statuses.iter().skip(1).map(|&(next, _)| next).chain([pod.gone]);
        for ((first, status), end) in pod.statuses.iter().zip(ends) {
            let scrapes = *first..end.min(pod.gone);
            if scrapes.is_empty() {
                continue;
            }
            metric.expose(status, labels, self.scenario, |labels, value| {
                let samples = scrapes.clone().map(|n| Sample { at: self.scrapes.at(n), value });
                match all.iter_mut().find(|series| series.labels == labels) {
                    Some(series) => series.samples.extend(samples),
                    None => all.push(Series { labels, samples: samples.collect() }),
                }
            });
        }
        all
    }
}
