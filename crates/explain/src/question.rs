//! The question, and the way from a paste to its answer.

use crate::infer::Interval;
use crate::paste::{Pod, Timestamp};
use crate::words::timeline::forecast_chart;
use crashloop_analysis::{Chart, Sampling, parallel};
use crashloop_kernel::Span;

use crate::answer::{ExplainAnswer, PodAnswer, Range, UnreadableLine};
use crate::evidence::clock;
use crate::evidence::peers::Groups;
use crate::figures;
use crate::findings::explainers::{self, Explainers};
use crate::findings::inquiry::Inquiry;
use crate::findings::jobs;
use crate::follow::Follower;
use crate::input::Paste;
use crate::words::outlook;
use crate::words::overview;
use crate::words::page;
use crashloop_analysis::Cluster;
use crashloop_analysis::Question;
use crashloop_analysis::Report;
use crashloop_analysis::Result;
use crashloop_analysis::output::{Format, plain};

/// A timeline has a lane for no more pods than this.
const MOST_LANES: usize = 12;

/// What is happening to the pods in a [`Paste`], and when will they restart? The
/// [crate's front page](crate) has an example.
#[derive(Clone, Debug, Default)]
pub struct Explain {
    cluster: Cluster,
    now: Option<Timestamp>,
    target: Option<u32>,
}

impl Explain {
    /// For any cluster, at the time that the paste itself shows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what is known of the cluster.
    #[must_use]
    pub fn with_cluster(self, cluster: Cluster) -> Self {
        Self { cluster, ..self }
    }

    /// Sets when the paste was taken.
    #[must_use]
    pub fn with_now(self, now: impl Into<Option<Timestamp>>) -> Self {
        Self { now: now.into(), ..self }
    }

    /// Also asks when RESTARTS reaches this count.
    #[must_use]
    pub fn with_target(self, restarts: impl Into<Option<u32>>) -> Self {
        Self { target: restarts.into(), ..self }
    }

    /// Asks the same of each line of a live watch.
    ///
    /// # Errors
    /// If no kubelet would start with the cluster's settings.
    pub fn follow(&self, sampling: &Sampling) -> Result<Follower> {
        Ok(Follower::new(explainers::one(&self.cluster, None, sampling)?, self.target))
    }
}

impl Question for Explain {
    type Input = Paste;
    type Answer = ExplainAnswer;

    fn ask(&self, input: &Paste, sampling: &Sampling) -> Result<Report<ExplainAnswer>> {
        let (paste, now, target) = (&input.found, self.now, self.target);
        let explainers = Explainers::new(&self.cluster, paste, sampling)?;
        let newest = input.newest_timestamp();
        clock::check(now, newest)?;

        let mut groups = Groups::find(&paste.pods, now.or(newest));
        let about = |index: usize| {
            let (pod, node_fault) = (&paste.pods[index], groups.faults.get(&index).copied());
            let alone = Inquiry::new(explainers.of(pod), now, target);
            Inquiry { node_fault, jobs: &paste.jobs, ..alone }.about(pod)
        };
        let pods = by_count(&paste.pods, |index| figures::pod(&about(index)));
        let alternatives = match page::shown(&pods)[..] {
            [only] => pods.iter().position(|pod| std::ptr::eq(pod, only)),
            _ => None,
        };
        let alternatives = alternatives.map(|index| outlook::alternatives(&about(index)));
        groups.add_replicas(&pods);

        let unreadable = paste.unreadable.iter().map(|line| UnreadableLine {
            line: line.line,
            text: line.text.clone(),
            reason: line.reason.clone(),
        });
        let answer = ExplainAnswer {
            shared_causes: groups.causes,
            pods,
            jobs: jobs::answers(paste, now, &explainers.any),
            unreadable: unreadable.collect(),
            target,
            alternatives: alternatives.unwrap_or_default(),
        };
        Ok(Report::new(answer)
            .with_assumed(explainers.assumed())
            .with_remarks(&self.cluster.remarks)
            .with_remarks(&input.remarks)
            .rendered_by(render))
    }
}

/// Answers for every pod, in the order of the paste. Like counts look at the same parts of the
/// simulated pods, so they are worked out together, while those are in the cache.
fn by_count(pods: &[Pod], answer: impl Fn(usize) -> PodAnswer + Send + Sync) -> Vec<PodAnswer> {
    let mut order: Vec<usize> = (0..pods.len()).collect();
    order.sort_by_key(|&index| pods[index].rows.last().map(|row| row.restarts));
    let mut answers = parallel::map(&order, |&index| (index, answer(index)));
    answers.sort_by_cached_key(|&(index, _)| index);
    answers.into_iter().map(|(_, answer)| answer).collect()
}

fn render(report: &Report<ExplainAnswer>, format: Format) -> Result<Option<String>> {
    let (answer, assumed) = (report.answer(), report.assumed().unwrap_or_default());
    Ok(match format {
        Format::Json => None,
        Format::Csv => Some(overview::csv(&answer.pods)?),
        _ => Some(page::page(answer, assumed, format)),
    })
}

impl ExplainAnswer {
    /// The coming restarts of the worst pods on one timeline. `None` if no pod has a forecast.
    pub fn timeline(&self) -> Option<Chart> {
        let lane = |pod: &PodAnswer| {
            let Range { low, high } = pod.next_restart_seconds?;
            let next = Interval::new(Span::from_secs_f64(low), Span::from_secs_f64(high));
            Some((
                plain(&overview::name(pod)).into_owned(),
                next,
                pod.readings.first()?.steady_period,
            ))
        };
        let lanes: Vec<_> =
            page::shown(&self.pods).into_iter().filter_map(lane).take(MOST_LANES).collect();
        (!lanes.is_empty()).then(|| forecast_chart(&lanes))
    }
}
