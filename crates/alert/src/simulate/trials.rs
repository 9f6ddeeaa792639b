//! Runs rules against the same trials.

use std::cell::OnceCell;

use crashloop_analysis::Sampling;
use crashloop_kernel::{End, Timing, TrialSummary};

use crate::error::{AlertError, NotChecked};
use crate::metrics::subject::Subject;
use crate::monitoring::{Monitoring, millis};
use crate::simulate::firing::{Firing, Outcome};
use crate::simulate::plan::Plan;

/// About this many values are evaluated in the time of one step of the kernel.
const VALUES_PER_STEP: u64 = 3;
/// No more outcomes than this are kept: rules times trials.
const MOST_OUTCOMES: usize = 5_000_000;

/// One rule's outcome in each trial, or why it has none.
pub(crate) type Outcomes = Result<Vec<Outcome>, NotChecked>;

/// The outcomes of each plan, in order.
pub(crate) fn sample(
    subject: Subject,
    plans: &[Result<Plan, NotChecked>],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Outcomes>, AlertError> {
    let usable: Vec<&Plan> = plans.iter().flatten().collect();
    if let Some(trials) =
        sampling.trials.filter(|&n| usable.len().saturating_mul(n as usize) > MOST_OUTCOMES)
    {
        return Err(AlertError::TooManyTrials { rules: usable.len(), trials });
    }
    let trials = match usable.split_first() {
        Some((first, _)) => {
            sampling.map(|timing| trial(subject, first, &usable, monitoring, timing))?
        }
        None => Vec::new(),
    };
    let trials = trials.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut place = 0;
    let outcomes = plans.iter().map(|plan| {
        plan.as_ref().map_err(Clone::clone)?;
        place += 1;
        trials.iter().map(|trial| trial[place - 1].clone()).collect()
    });
    Ok(outcomes.collect())
}

/// How each plan does, in order.
pub(crate) fn firings(
    subject: Subject,
    plans: &[Result<Plan, NotChecked>],
    monitoring: &Monitoring,
    sampling: &Sampling,
) -> Result<Vec<Result<Firing, NotChecked>>, AlertError> {
    let firings = sample(subject, plans, monitoring, sampling)?.into_iter().map(|one| match one {
        Ok(outcomes) => Ok(Ok(Firing::of(&outcomes, monitoring, sampling)?)),
        Err(reason) => Ok(Err(reason)),
    });
    firings.collect()
}

type Trial = Result<Vec<Result<Outcome, NotChecked>>, AlertError>;

/// A plan needs one pod or all of them, so a trial is simulated twice at most.
fn trial(
    subject: Subject,
    first: &Plan,
    plans: &[&Plan],
    monitoring: &Monitoring,
    timing: Timing,
) -> (Trial, TrialSummary) {
    let (scraped, other) = (first.scrape(subject, monitoring, timing), OnceCell::new());
    let mut summary = scraped.trial.summary();
    let outcomes = plans.iter().map(|plan| {
        let scraped = match plan.replicas == first.replicas {
            true => &scraped,
            false => other.get_or_init(|| plan.scrape(subject, monitoring, timing)),
        };
        let ticks = plan.ticks(scraped);
        let cost = plan.node.cost(ticks.every, millis(monitoring.until));
        let values = cost.saturating_mul(scraped.containers() as u64) / VALUES_PER_STEP;
        let work = values.saturating_add(scraped.size(ticks)? as u64 / VALUES_PER_STEP);
        summary.steps += work.min(TrialSummary::MOST_STEPS);
        Ok(plan.run(scraped, ticks).map(|run| Outcome::of(&run, scraped, monitoring)))
    });
    let outcomes = outcomes.collect();
    if let Some(other) = other.get().map(|other| other.trial.summary()) {
        summary.steps += other.steps;
        summary.end = if other.end == End::TooLong { other.end } else { summary.end };
    }
    (outcomes, summary)
}
