//! The progress deadline that a new pod needs.

use crashloop_kernel::{Container, Instant, Role, Setup, Span, Start, Tool, WaitEnd, Workload};

use super::trials::{Simulated, lowest, trials};

const MINUTE: Span = Span::from_secs(60);
const DAY: Span = Span::from_secs(86_400);

/// The lowest progress deadline, in whole minutes, that so many new pods of this Deployment all
/// meet. There is none if they meet its own. A start of over a day is meant to have no limit,
/// and gets [`Span::FOREVER`].
pub(crate) fn progress_deadline_for(setup: &Setup, pods: u32) -> Simulated<Option<Span>> {
    let Workload::Deployment(deployment) = &setup.workload else { return Ok(None) };
    let own = deployment.progress_deadline;
    if has_ample_time(setup, own) || meets(setup, own, pods)? {
        return Ok(None);
    }
    let awaited = setup.containers.iter().filter(|it| it.startup.or(it.readiness).is_some());
    let slowest = awaited.map(|container| container.healthy_after.shortest()).fold(own, Span::max);
    if slowest > DAY {
        return Ok(Some(Span::FOREVER));
    }
    let [least, most] = [slowest, DAY].map(|time| time.count(MINUTE) as u32 + 1);
    let minutes = lowest(least, most, |minutes| meets(setup, MINUTE * minutes.into(), pods))?;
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

/// Whether each of so many new pods met this progress deadline.
fn meets(setup: &Setup, deadline: Span, pods: u32) -> Simulated<bool> {
    let mut single = with_progress_deadline(setup, deadline);
    single.workload.set_replicas(1);
    let scenario = single.validate()?;
    let installed =
        |timing| scenario.wait_for(Tool::Kubectl, Start::Install, timing, Instant::NEVER);
    Ok(trials(pods).all(|timing| matches!(installed(timing).0, Some(WaitEnd::Complete(_)))))
}

pub(crate) fn with_progress_deadline(setup: &Setup, deadline: Span) -> Setup {
    let mut setup = setup.clone();
    if let Workload::Deployment(deployment) = &mut setup.workload {
        deployment.progress_deadline = deadline;
    }
    setup
}
