//! Generous bounds on time: where a trial gives up, and by when a loop has settled.

use crashloop_kernel::{Container, Distribution, Job, Role, Scenario, Span, Workload};

use crate::goal::Goal;

const DAY: Span = Span::from_secs(86_400);
/// More than any wait, with its lateness.
const LONGEST_WAIT: Span = Span::from_secs(15 * 60);
/// More restarts than any curve needs to get to its cap.
const CLIMB: u32 = 12;
/// A streak of failing runs that is rarer than this is not waited for.
const NEGLIGIBLE: f64 = 1e-6;

/// Thirty days beyond all that is scheduled, and far enough that a steady loop gets to `goal`.
pub(crate) fn default_horizon(scenario: &Scenario, goal: Goal) -> Span {
    let job = scenario.workload.job();
    let deadline = match &scenario.workload {
        Workload::Deployment(deployment) => {
            Some(deployment.progress_deadline).filter(|&time| time < Span::FOREVER)
        }
        _ => job.and_then(|job| job.active_deadline),
    };
    let streak = scenario.containers.iter().map(longest_streak).max().unwrap_or(0);
    let lead_in = scenario.lead_in().saturating_add(streak);
    let is_rollout = goal.is_about_rollout(scenario);
    // An ordered StatefulSet starts one pod after another.
    let waves = match &scenario.workload {
        Workload::StatefulSet(set) if is_rollout && !set.is_parallel => set.replicas,
        _ => 1,
    };
    let runs = match goal {
        _ if is_rollout => lead_in.saturating_add(1).saturating_mul(waves),
        Goal::Restarts(count) => count,
        Goal::Failed => job.map_or(1, |job| runs_of(job, job.backoff_limit)),
        Goal::Succeeded => job.map_or(1, |job| {
            runs_of(job, job.backoff_limit.min(lead_in.saturating_mul(completions(job))))
        }),
        Goal::Capped | Goal::Ready | Goal::BackOff => lead_in.saturating_add(CLIMB),
    };
    // STATUS and a rollout cost more to follow, and what a day does not show will hardly come later.
    let least = if goal == Goal::BackOff || is_rollout { DAY } else { DAY * 30 };
    let slowest = scenario.containers.iter().map(|one| longest_lap(one, scenario)).max();
    let scheduled = [scenario.fixed_at.as_ref().map(generous), scenario.active_deadline, deadline];
    let scheduled = scheduled.into_iter().flatten().fold(last_disruption(scenario), Span::max);
    let min_ready = if is_rollout { scenario.workload.min_ready() } else { Span::ZERO };
    scheduled + ((slowest.unwrap_or_default() + min_ready) * runs.into()).max(least)
}

/// Like [`Scenario::last_disruption`], but a cause that begins at a random time with no upper limit
/// is not awaited for ever.
pub(crate) fn last_disruption(scenario: &Scenario) -> Span {
    let broken = scenario.broken_at.as_ref().map(generous);
    broken.max(scenario.deleted_at).max(scenario.kubelet_restarted_at).unwrap_or_default()
}

/// By this age all that happens only once is over: disruptions, the earlier items of lists, and
/// the runs of containers that are not restarted.
pub(crate) fn settling_time(scenario: &Scenario) -> Span {
    let own = scenario.containers.iter().map(|container| {
        let lists = container.times().chain([&scenario.start_lag]).map(|spec| match spec {
            Distribution::List(all) => all.len().saturating_sub(1) as u32,
            _ => 0,
        });
        let runs_once = match container.role {
            // Those after it wait until it has started up.
            Role::Sidecar => container.startup.is_some(),
            _ => !container.restarts_after(container.exit, scenario.restart_policy),
        };
        let runs = lists.max().unwrap_or(0);
        longest_lap(container, scenario) * (u64::from(runs) + u64::from(runs_once))
    });
    own.fold(last_disruption(scenario), |sum, time| sum + time)
}

fn completions(job: &Job) -> u32 {
    job.completions.unwrap_or(1)
}

/// The runs, one after another, of a Job in which `failures` may fail.
fn runs_of(job: &Job, failures: u32) -> u32 {
    let by_index = job.backoff_limit_per_index.map(|each| each.saturating_mul(completions(job)));
    by_index.map_or(failures, |limit| limit.min(failures)).saturating_add(completions(job))
}

/// The most runs of a flaky container that fail in a row.
fn longest_streak(container: &Container) -> u32 {
    match container.failure_rate {
        rate if 0.0 < rate && rate < 1.0 => NEGLIGIBLE.log(rate).ceil() as u32,
        _ => 0,
    }
}

/// From one start to the next.
pub(crate) fn longest_lap(container: &Container, scenario: &Scenario) -> Span {
    let probing = container.probes().map(|(_, probe)| {
        let passes = u64::from(probe.failure_threshold) + 1;
        probe.initial_delay
            + probe.period.max(probe.timeout) * passes
            + probe.grace.unwrap_or_default()
    });
    let own = container.times().chain([&scenario.start_lag]).map(generous);
    probing.chain(own).fold(scenario.grace + LONGEST_WAIT, |sum, time| sum + time)
}

/// A finite time, well above the average of those values of `spec` that end.
pub(crate) fn generous(spec: &Distribution) -> Span {
    let finite = |span: &Span| *span < Span::FOREVER;
    let bound = match spec {
        Distribution::List(all) => all.iter().copied().filter(finite).max(),
        Distribution::Exponential(scale)
        | Distribution::LogNormal(_, scale)
        | Distribution::Weibull(scale, _) => Some(*scale * 100),
        _ => Some(spec.longest()).filter(finite),
    };
    bound.unwrap_or_default()
}
