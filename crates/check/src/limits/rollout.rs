//! How long a sound rollout takes, and the progress deadline that it needs.

use crashloop_kernel::{
    Container, End, Instant, Role, Rollout, Scenario, Setup, Span, Start, Timing, Tool, Workload,
};

use super::trials::{Simulated, TRIALS, lowest, trials};

const MINUTE: Span = Span::from_secs(60);
/// An update of many pods varies little, so its trials share about this many.
const PODS: u32 = 2000;
const FEWEST_TRIALS: u32 = 3;
const DAY: Span = Span::from_secs(86_400);

/// The lowest progress deadline, in whole minutes, that a new pod of this Deployment meets. There
/// is none if it meets its own. A start of over a day is meant to have no limit, and gets
/// [`Span::FOREVER`].
pub(crate) fn progress_deadline_for(setup: &Setup) -> Simulated<Option<Span>> {
    let Workload::Deployment(deployment) = &setup.workload else { return Ok(None) };
    let own = deployment.progress_deadline;
    if has_ample_time(setup, own) || meets(setup, own)? {
        return Ok(None);
    }
    let awaited = setup.containers.iter().filter(|it| it.startup.or(it.readiness).is_some());
    let slowest = awaited.map(|container| container.healthy_after.shortest()).fold(own, Span::max);
    if slowest > DAY {
        return Ok(Some(Span::FOREVER));
    }
    let [least, most] = [slowest, DAY].map(|time| time.count(MINUTE) as u32 + 1);
    let minutes = lowest(least, most, |minutes| meets(setup, MINUTE * minutes.into()))?;
    Ok(Some(minutes.map_or(Span::FOREVER, |minutes| MINUTE * minutes.into())))
}

/// Whether a pod plainly meets this progress deadline, which spares most pods a simulation.
pub(crate) fn has_ample_time(setup: &Setup, deadline: Span) -> bool {
    let start = setup.containers.iter().map(ample_start).fold(Span::ZERO, |a, b| a + b);
    deadline == Span::FOREVER || start < deadline
}

/// Far more than a container can add to its pod's start.
fn ample_start(container: &Container) -> Span {
    let run = Some(container.run.longest()).filter(|_| container.role == Role::Init);
    let own = container.healthy_after.longest() + container.post_start.longest();
    container.probes().fold(own + run.unwrap_or_default() + MINUTE * 2, |sum, (_, probe)| {
        let stride = probe.period.max(probe.timeout);
        sum + probe.initial_delay + stride * (u64::from(probe.success_threshold) + 1)
    })
}

/// Whether one new pod met this progress deadline in every trial.
fn meets(setup: &Setup, deadline: Span) -> Simulated<bool> {
    let mut single = with_progress_deadline(setup, deadline);
    single.workload.set_replicas(1);
    let scenario = single.validate()?;
    let installed = |timing| done_at(&scenario, Tool::Kubectl, Start::Install, timing);
    Ok(trials(TRIALS).all(|timing| installed(timing).is_some_and(|at| at < Span::FOREVER)))
}

pub(crate) fn with_progress_deadline(setup: &Setup, deadline: Span) -> Setup {
    let mut setup = setup.clone();
    if let Workload::Deployment(deployment) = &mut setup.workload {
        deployment.progress_deadline = deadline;
    }
    setup
}

/// The longest that a deploy tool waited for an update in any trial, with no progress deadline.
/// There is none if no tool waits for this workload.
pub(crate) fn longest_update(setup: &Setup) -> Simulated<Option<Span>> {
    let scenario = with_progress_deadline(setup, Span::FOREVER).validate()?;
    let count = (PODS / setup.workload.replicas().max(1)).clamp(FEWEST_TRIALS, TRIALS);
    let by_tool = |&tool| trials(count).map(move |timing| (tool, timing));
    let waits = Tool::ALL.iter().flat_map(by_tool);
    Ok(waits.filter_map(|(tool, timing)| done_at(&scenario, tool, Start::Update, timing)).max())
}

/// When `tool` reports success, or [`Span::FOREVER`] if it waits in vain. There is none if it reports
/// a failure, or does not wait for such a workload.
fn done_at(scenario: &Scenario, tool: Tool, start: Start, timing: Timing) -> Option<Span> {
    match scenario.wait_for(tool, start, timing, Instant::at(Span::LONGEST)) {
        (Some(Rollout::Complete(at)), _) => Some(at.elapsed()),
        (_, trial) => (trial.end != End::Stopped).then_some(Span::FOREVER),
    }
}
