//! Where a trial gives up, when the user does not say.

use crashloop_kernel::{Container, Distribution, Scenario, Span, Workload};

use super::Goal;

const BASE: Span = Span::from_secs(30 * 86_400);
/// More than any wait, with its lateness.
const LONGEST_WAIT: Span = Span::from_secs(15 * 60);
/// More restarts than any curve needs to get to its cap.
const CLIMB: u32 = 12;

/// Thirty days beyond all that is scheduled, and far enough that a steady loop gets to `goal`.
pub(crate) fn default_horizon(scenario: &Scenario, goal: Goal) -> Span {
    let (deadline, failures) = match &scenario.workload {
        Workload::Job(job) => (job.active_deadline, job.backoff_limit),
        Workload::Deployment(deployment) => (Some(deployment.progress_deadline), 0),
        _ => (None, 0),
    };
    let runs = match goal {
        Goal::Restarts(count) => count,
        Goal::Failed => failures.saturating_add(1),
        Goal::Capped | Goal::Ready => scenario.lead_in().saturating_add(CLIMB),
    };
    let slowest = scenario.containers.iter().map(longest_run).max().unwrap_or_default();
    let cycle = slowest + scenario.grace + generous(&scenario.start_lag) + LONGEST_WAIT;
    let scheduled = [scenario.fixed_at.as_ref().map(generous), scenario.deleted_at, deadline];
    let loops = cycle * runs.into();
    scheduled.into_iter().flatten().max().unwrap_or_default() + loops.max(BASE)
}

fn longest_run(container: &Container) -> Span {
    let probing = container.probes().map(|(_, probe)| {
        probe.initial_delay
            + probe.period.max(probe.timeout) * (u64::from(probe.failure_threshold) + 1)
    });
    probing.fold(generous(&container.run), |sum, probing| sum + probing)
}

/// A finite time, well above the average of those values of `spec` that end.
fn generous(spec: &Distribution) -> Span {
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
