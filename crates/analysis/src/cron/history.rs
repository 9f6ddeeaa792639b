//! The Jobs of one simulated CronJob.

use std::ops::ControlFlow;

use crashloop_kernel::{Detail, EventKind, Instant, Scenario, Span, Start, Timing, TrialSummary};

/// How a Job left its CronJob's active list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Succeeded,
    Failed,
    Replaced,
}

/// One Job. Times count from the CronJob's creation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub due: Span,
    pub created: Span,
    pub ended: Option<(Span, Ending)>,
}

#[derive(Debug, Default)]
pub(super) struct History {
    /// Each scheduled time, and whether it got a Job.
    pub due: Vec<(Span, bool)>,
    /// In the order of their creation.
    pub runs: Vec<Run>,
    /// Each change of the number of active Jobs.
    pub active: Vec<(Span, u32)>,
}

impl History {
    pub(super) fn of(scenario: &Scenario, timing: Timing, until: Span) -> (Self, TrialSummary) {
        let mut history = Self::default();
        let until = Instant::at(until);
        let summary = scenario.simulate_all(Start::Install, timing, until, Detail::Runs, |event| {
            let at = event.at.elapsed();
            let job = event.pod.job as usize;
            match event.kind {
                EventKind::Due => history.due.push((at, false)),
                EventKind::JobCreated { scheduled, .. } => {
                    // Of several missed times, only the latest gets one.
                    if let Some((_, has_job)) = history.due.last_mut() {
                        *has_job = true;
                    }
                    history.runs.push(Run { due: scheduled.elapsed(), created: at, ended: None });
                    history.active.push((at, history.active_now() + 1));
                }
                EventKind::JobComplete => history.end(job, at, Ending::Succeeded),
                EventKind::JobFailedCondition(_) => history.end(job, at, Ending::Failed),
                EventKind::JobReplaced => history.end(job, at, Ending::Replaced),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        (history, summary)
    }

    pub(super) fn active_now(&self) -> u32 {
        self.active.last().map_or(0, |&(_, active)| active)
    }

    pub(super) fn most_active(&self) -> u32 {
        self.active.iter().map(|&(_, active)| active).max().unwrap_or(0)
    }

    /// When each Job that ended in this way did.
    pub(super) fn endings(&self, wanted: Ending) -> impl Iterator<Item = Span> {
        let ended = self.runs.iter().filter_map(|run| run.ended);
        ended.filter(move |&(_, ending)| ending == wanted).map(|(at, _)| at)
    }

    /// The longest time with no success, from the CronJob's creation up to `until`.
    pub(super) fn longest_gap(&self, until: Span) -> Span {
        let mut moments: Vec<_> =
            self.endings(Ending::Succeeded).chain([Span::ZERO, until]).collect();
        moments.sort();
        moments.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(until)
    }

    fn end(&mut self, job: usize, at: Span, ending: Ending) {
        if let Some(run) = self.runs.get_mut(job).filter(|run| run.ended.is_none()) {
            run.ended = Some((at, ending));
            self.active.push((at, self.active_now() - 1));
        }
    }
}
