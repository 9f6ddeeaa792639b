//! The question, and the way from a paste to its answer.

use crashloop_analysis::{Cluster, Question, Remarks, Report, Result, Sampling, parallel};

use crate::answer::{ExplainAnswer, PodAnswer};
use crate::evidence::clock;
use crate::evidence::node_clocks::NodeClocks;
use crate::evidence::peers::Groups;
use crate::findings::explainers::{self, Explainers};
use crate::findings::inquiry::Inquiry;
use crate::findings::jobs;
use crate::follow::Follower;
use crate::input::Paste;
use crate::paste::{Pod, Timestamp};
use crate::words;

/// No more nodes than this get a warning about their clock.
const MOST_CLOCKS: usize = 5;

/// What is happening to the pods in a [`Paste`], and when will they restart? The
/// [crate's front page](crate) has an example.
#[derive(Clone, Debug, Default)]
pub struct Explain {
    cluster: Cluster,
    now: Option<Timestamp>,
    target: Option<u32>,
    /// kubectl's flags, if the pods come straight from the cluster.
    connection: Option<Vec<String>>,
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

    /// Says that the pods come straight from a cluster, which kubectl reaches with these flags,
    /// such as `--context=prod`. The next steps repeat them, so leave out any secret. A timestamp
    /// that is later than [now](Self::with_now) then shows a node's clock to be ahead, and is no
    /// error.
    #[must_use]
    pub fn with_connection(self, flags: Vec<String>) -> Self {
        Self { connection: Some(flags), ..self }
    }

    /// Asks the same of each line of a live watch.
    ///
    /// # Errors
    /// If no kubelet would start with the cluster's settings.
    pub fn follow(&self, sampling: &Sampling) -> Result<Follower> {
        let explainer = explainers::one(&self.cluster, None, sampling)?;
        Ok(Follower::new(explainer, self.target, self.connection.clone().unwrap_or_default()))
    }
}

impl Question for Explain {
    type Input = Paste;
    type Answer = ExplainAnswer;

    fn ask(&self, input: &Paste, sampling: &Sampling) -> Result<Report<ExplainAnswer>> {
        let paste = &input.found;
        let now = self.now;
        let target = self.target;
        let explainers = Explainers::new(&self.cluster, paste, sampling)?;
        let newest = input.newest_timestamp();
        let connection = self.connection.as_deref().unwrap_or_default();
        let clocks = self.connection.as_ref().and(now).map(|now| NodeClocks::new(&paste.pods, now));
        let mut remarks = Remarks::default();
        match &clocks {
            Some(clocks) => {
                clocks.warnings().take(MOST_CLOCKS).for_each(|warning| remarks.warn(warning))
            }
            None => clock::check(now, newest)?,
        }

        let mut groups = Groups::find(&paste.pods, now.or(newest));
        let mut pods = by_count(&paste.pods, |index| {
            let pod = &paste.pods[index];
            let inquiry = Inquiry {
                node_fault: groups.faults.get(&index).copied(),
                has_looping_sibling: groups.with_looping_sibling.contains(&index),
                node_time: clocks.as_ref().map(|clocks| clocks.time_of(pod)),
                jobs: &paste.jobs,
                ..Inquiry::new(explainers.of(pod), now, target)
            };
            Ok(words::pod::answer(&inquiry.about(pod)?, connection))
        })?;
        for (index, log) in &input.logs {
            pods[*index].failed_run.iter_mut().for_each(|run| run.log.clone_from(log));
        }
        groups.add_replicas(&pods);

        let jobs = jobs::find(paste, now, explainers.any.newest_version());
        let answer = ExplainAnswer {
            shared_causes: groups.causes,
            pods,
            jobs: jobs.iter().map(|job| words::job::answer(job, connection)).collect(),
            unreadable: paste.unreadable.clone(),
            target,
        };
        Ok(Report::new(answer)
            .with_assumed(explainers.assumed())
            .with_remarks(&self.cluster.remarks)
            .with_remarks(&input.remarks)
            .with_remarks(&remarks)
            .with_blocks(words::page::blocks)
            .with_csv_of(|answer| words::csv::rows(&answer.pods)))
    }
}

/// Answers for every pod, in the order of the paste. Like counts look at the same parts of the
/// simulated pods, so they are worked out together, while those are in the cache.
fn by_count(
    pods: &[Pod],
    answer: impl Fn(usize) -> Result<PodAnswer> + Send + Sync,
) -> Result<Vec<PodAnswer>> {
    let mut order: Vec<usize> = (0..pods.len()).collect();
    order.sort_by_key(|&index| pods[index].rows.last().map(|row| row.restarts));
    let mut answers = parallel::map(&order, |&index| (index, answer(index)));
    answers.sort_by_cached_key(|&(index, _)| index);
    answers.into_iter().map(|(_, answer)| answer).collect()
}
