//! One trial, run again to be looked at closely.

use crashloop_analysis::Sampling;
use crashloop_kernel::Timing;

use super::rhythm::Rhythm;
use crate::metrics::Scraped;
use crate::simulate::{Outcome, Plan, Verdict};

pub(crate) struct Replay<'p> {
    pub(super) plan: &'p Plan<'p>,
    pub(super) scraped: Scraped<'p>,
    pub(super) rhythm: Rhythm<'p>,
}

impl<'p> Replay<'p> {
    pub(crate) fn new(plan: &'p Plan<'p>, timing: Timing) -> Self {
        let mut rhythm = Rhythm::new(&plan.subject.scenario, plan.subject.onset);
        let scraped = Scraped::new(
            plan.subject,
            plan.sight,
            plan.monitoring,
            timing,
            &mut |tracker, event| {
                rhythm.observe(tracker, event);
            },
        );
        Self { plan, scraped, rhythm }
    }

    /// The middle one of the trials that earned a rule this verdict, unless nothing is wrong with it.
    pub(crate) fn of_typical_miss(
        plan: &'p Plan<'p>,
        verdict: Verdict,
        outcomes: &[Outcome],
        sampling: &Sampling,
    ) -> Option<Self> {
        let shows = |outcome: &Outcome| match verdict {
            Verdict::Silent | Verdict::Sometimes => outcome.firings == 0,
            Verdict::Flaps => outcome.firings > 1,
            Verdict::Lapses => outcome.lapses,
            Verdict::Fires => false,
        };
        let mut trials: Vec<usize> = (0..outcomes.len()).filter(|&n| shows(&outcomes[n])).collect();
        trials.sort_by_key(|&n| (outcomes[n].firings, outcomes[n].longest_hold));
        let &trial = trials.get(trials.len() / 2)?;
        Some(Self::new(plan, sampling.timing(trial as u64)))
    }
}
