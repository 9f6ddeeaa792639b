//! What pasted kubectl output means, and what happens next.
//!
//! ```
//! use crashloop_explain::{Explain, Kind, Paste};
//! use crashloop_analysis::{Question, Sampling, Source};
//!
//! let row = "orders-7d9   0/1   CrashLoopBackOff   9 (86s ago)   24m";
//! let paste = Paste::read(&Source::new("the paste", row)?)?;
//! let report = Explain::new().ask(&paste, &Sampling::default())?;
//!
//! let pod = &report.answer().pods[0];
//! assert_eq!((pod.readings[0].kind, pod.readings[0].wait_seconds), (Kind::Crash, 300.0));
//! assert!(pod.next_restart_seconds.is_some_and(|next| next.low <= 220.0 && 220.0 <= next.high));
//! assert!(pod.sentences[0].starts_with("orders-7d9 is looping"));
//! assert!(report.answer().timeline().is_some());
//! # Ok::<(), crashloop_analysis::Error>(())
//! ```

mod advice;
mod answer;
mod clock;
mod ending;
mod events;
mod evidence;
mod explainers;
mod figures;
mod finding;
mod follow;
pub mod infer;
mod input;
mod inquiry;
mod jobs;
mod note;
mod page;
pub mod paste;
mod phrases;
mod sentences;
mod shared;
mod story;
mod tables;
mod workload;

use crate::infer::{Interval, forecast_chart};
use crate::paste::Pod;
use crashloop_analysis::{Chart, Sampling, parallel};
use crashloop_kernel::Span;

pub use crate::infer::{Kind, Verdict};
pub use crate::paste::Timestamp;
pub use answer::{
    Between, ContainerAnswer, EndedBy, ExplainAnswer, JobAnswer, PodAnswer, Range, ReadingAnswer,
    Shared, SharedCause, UnreadableLine,
};
use crashloop_analysis::Cluster;
use crashloop_analysis::Question;
use crashloop_analysis::Report;
use crashloop_analysis::Result;
use crashloop_analysis::output::{Format, plain};
use explainers::Explainers;
pub use follow::{Follower, Update};
pub use input::Paste;
use inquiry::Inquiry;
pub use note::ExplainNote;
use shared::Groups;

/// A timeline has a lane for no more pods than this.
const MOST_LANES: usize = 12;

/// What is happening to the pods in a [`Paste`], and when will they restart? The
/// [module's documentation](self) has an example.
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
        let alternatives = alternatives.map(|index| sentences::alternatives(&about(index)));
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
        Format::Csv => Some(tables::csv(&answer.pods)?),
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
                plain(&tables::name(pod)).into_owned(),
                next,
                pod.readings.first()?.steady_period,
            ))
        };
        let lanes: Vec<_> =
            page::shown(&self.pods).into_iter().filter_map(lane).take(MOST_LANES).collect();
        (!lanes.is_empty()).then(|| forecast_chart(&lanes))
    }
}
