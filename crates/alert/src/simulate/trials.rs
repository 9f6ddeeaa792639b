//! Runs rules against the same trials.

use std::cell::OnceCell;

use crashloop_analysis::{Error, Result, Sampling};
use crashloop_kernel::{End, Timing, TrialSummary};

use super::firing::Firing;
use super::not_checked::Checked;
use super::outcome::Outcome;
use super::plan::{Plan, sight};
use crate::metrics::{Scraped, Sight};
use crate::monitoring::millis;

/// About this many values are evaluated in the time of one step of the kernel.
const VALUES_PER_STEP: u64 = 3;
/// No more outcomes than this are kept: rules times trials.
const MOST_OUTCOMES: usize = 5_000_000;

/// Each plan's outcome in each trial. The plans are all for one workload.
pub(crate) fn sample(
    plans: &[Checked<Plan>],
    sampling: &Sampling,
) -> Result<Vec<Checked<Vec<Outcome>>>> {
    let usable: Vec<&Plan> = plans.iter().flatten().collect();
    let rules = usable.len();
    if let Some(trials) =
        sampling.trials.filter(|&trials| rules.saturating_mul(trials as usize) > MOST_OUTCOMES)
    {
        let problem = format!(
            "{trials} trials of {rules} rules would not fit in memory; ask for fewer of either"
        );
        return Err(Error::flag("trials", problem));
    }
    let trials = match usable.first() {
        Some(first) => sampling.map(|timing| trial(first, &usable, timing))?,
        None => Vec::new(),
    };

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
    plans: &[Checked<Plan>],
    sampling: &Sampling,
) -> Result<Vec<Checked<Firing>>> {
    let all = plans.iter().zip(sample(plans, sampling)?);
    let firings = all.map(|(plan, outcomes)| match (plan, outcomes) {
        (Ok(plan), Ok(outcomes)) => Firing::of(&outcomes, plan.monitoring, sampling).map(Ok),
        (_, Err(reason)) => Ok(Err(reason)),
        (Err(reason), _) => Ok(Err(reason.clone())),
    });
    firings.collect()
}

/// A plan needs one pod or all of them, so a trial is simulated twice at most.
fn trial(first: &Plan, plans: &[&Plan], timing: Timing) -> (Vec<Checked<Outcome>>, TrialSummary) {
    let history = sight(plans.iter().copied()).history;
    let scrape = |plan: &Plan| {
        let sight = Sight { history, ..plan.sight };
        Scraped::new(first.subject, sight, first.monitoring, timing, &mut |_, _| {})
    };
    let scraped = scrape(first);
    let other = OnceCell::new();
    let mut summary = scraped.trial.summary();
    let outcomes = plans.iter().map(|plan| {
        let scraped = match plan.sight.has_all_pods == first.sight.has_all_pods {
            true => &scraped,
            false => other.get_or_init(|| scrape(plan)),
        };
        let ticks = plan.ticks(scraped);
        let cost = plan.node.cost(ticks.every, millis(plan.monitoring.until));
        let values = cost.saturating_mul(plan.node.width(scraped) as u64);
        let values = values.saturating_add(plan.size(scraped, ticks)? as u64);
        summary.steps += (values / VALUES_PER_STEP).min(TrialSummary::MOST_STEPS);
        Ok(Outcome::of(&plan.run(scraped, ticks)?, scraped, plan.monitoring))
    });
    let outcomes = outcomes.collect();
    if let Some(other) = other.get().map(|other| other.trial.summary()) {
        summary.steps += other.steps;
        summary.end = if other.end == End::TooLong { other.end } else { summary.end };
    }
    (outcomes, summary)
}
