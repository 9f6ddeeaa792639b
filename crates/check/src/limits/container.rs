//! One container's probes and hooks, simulated in a pod of its own.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Deployment, Detail, Distribution, EventKind, Instant, Probe, Rollout, Scenario,
    Setup, Span, Timing,
};

use super::{MOST, trials};
use crashloop_analysis::bisect::lowest;

/// How many pods try out a change.
const PODS: usize = 40;
const MILLISECOND: Span = Span::from_millis(1);
const MINUTE: Span = Span::from_secs(60);
const DAY: Span = Span::from_secs(86_400);

/// What a suggested grace period leaves to the app, after its `preStop` hook.
pub const TIME_TO_STOP: Span = Span::from_secs(5);

/// The soonest and the latest that something happens, over all phases of a probe's ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// The soonest.
    pub low: Span,
    /// The latest.
    pub high: Span,
}

impl Window {
    /// Whether it both opens and closes before `other` does.
    pub fn is_before(self, other: Self) -> bool {
        self.low < other.low && self.high < other.high
    }
}

/// The longest start, in whole seconds, that no probe kills. There is none if nothing can kill it.
pub fn tolerated_start(container: &Container) -> Option<Span> {
    let mut starting = alone(container, Span::ZERO);
    let too_slow = lowest(1, u32::try_from(Span::LONGEST.as_secs()).ok()?, |seconds| {
        starting.healthy_after = Distribution::Fixed(Span::from_secs(seconds.into()));
        starting.may_be_probe_killed()
    })?;
    Some(Span::from_secs((too_slow - 1).into()))
}

/// Whether a probe killed a start of this length in every pod that was tried.
pub fn is_always_killed(container: &Container, start: Span) -> bool {
    killed_pods(container, start) == Some(PODS)
}

/// From the moment an app hangs until `probe` gives up on it, with each try timing out.
pub fn hang_detected(probe: &Probe) -> Option<Window> {
    detected(probe, true)
}

/// From the moment an app begins to refuse `probe` until that gives up on it.
pub fn failure_detected(probe: &Probe) -> Option<Window> {
    detected(probe, false)
}

fn detected(probe: &Probe, hangs: bool) -> Option<Window> {
    // Every kind of probe counts its failures alike, and one that kills shows when it gives up.
    let killer = probe.with_initial_delay(Span::ZERO).with_success_threshold(1);
    let failing = Container::new("app")
        .with_liveness(killer)
        .with_healthy_after(Distribution::FOREVER)
        .with_probe_hangs(hangs);
    let from = |phase| {
        let setup = Setup::new(vec![failing.clone()]).with_first_start(Distribution::Fixed(phase));
        let ran = first_kill(&setup.validate().ok()?, Timing::Nominal)?;
        Some(Span::from_secs_f64(ran.as_secs_f64().round()))
    };
    Some(Window { low: from(probe.period - MILLISECOND)?, high: from(MILLISECOND)? })
}

/// The startup probe with the lowest threshold that lets a start take this long. It is the
/// container's own, or else has the period and timeout of its liveness probe.
pub fn startup_probe_for(container: &Container, start: Span) -> Option<Probe> {
    let like_liveness =
        |probe: Probe| Probe::default().with_period(probe.period).with_timeout(probe.timeout);
    let probe = container.startup.or(container.liveness.map(like_liveness))?;
    let with = |count| alone(container, start).with_startup(probe.with_failure_threshold(count));
    let saved = with(lowest(1, MOST, |count| !with(count).may_be_probe_killed())?);
    saved.startup.filter(|_| killed_pods(&saved, start) == Some(0))
}

/// The lowest threshold at which `liveness` no longer gives up before `readiness`, if it does now.
pub fn liveness_threshold_for(liveness: &Probe, readiness: &Probe) -> Option<u32> {
    let unready = failure_detected(readiness)?;
    let threshold = lowest(liveness.failure_threshold, MOST, |count| {
        let killed = failure_detected(&liveness.with_failure_threshold(count));
        !killed.is_some_and(|killed| killed.is_before(unready))
    })?;
    (threshold > liveness.failure_threshold).then_some(threshold)
}

/// The lowest progress deadline, in whole minutes, that a start of this length meets. There is none
/// if such a start is no longer than the Deployment's own deadline, or does not hold its pod back.
///
/// A probe that waits for over a day is meant never to give up, and so gets [`Span::FOREVER`].
pub fn progress_deadline_for(
    container: &Container,
    start: Span,
    deployment: &Deployment,
) -> Option<Span> {
    if start.min(DAY) < deployment.progress_deadline {
        return None;
    }
    let scenario = Setup::new(vec![alone(container, start)]).validate().ok()?;
    let is_met = |deadline| {
        let mut single = deployment.clone();
        (single.replicas, single.progress_deadline) = (1, deadline);
        trials(PODS).all(|timing| {
            let (outcome, _) = scenario.roll_out(&single, timing, Instant::NEVER);
            matches!(outcome, Some(Rollout::Complete(_)))
        })
    };
    if is_met(deployment.progress_deadline) {
        return None;
    }
    if start > DAY {
        return Some(Span::FOREVER);
    }
    let least = u32::try_from(start.count(MINUTE) + 1).ok()?;
    let minutes =
        lowest(least, least.saturating_mul(2), |minutes| is_met(MINUTE * minutes.into()))?;
    Some(MINUTE * minutes.into())
}

/// The shortest grace period in which the `preStop` hook ends, and the app has [`TIME_TO_STOP`].
pub fn grace_for(container: &Container) -> Option<Span> {
    let grace = container.pre_stop.longest() + TIME_TO_STOP;
    let stopping = Container::new("app")
        .with_pre_stop(container.pre_stop.clone())
        .with_shutdown(Distribution::Fixed(TIME_TO_STOP));
    let setup = Setup::new(vec![stopping]).with_grace(grace).with_deleted_at(MINUTE);
    let mut took = None;
    setup.validate().ok()?.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
        let EventKind::Deleted { gone_at, .. } = event.kind else { return Continue(()) };
        took = Some(gone_at - event.at);
        Break(())
    });
    took.filter(|&took| took == grace)
}

/// A container with these probes that takes `start` to come up, and then stays up.
fn alone(container: &Container, start: Span) -> Container {
    let mut alone = Container::new("app").with_healthy_after(Distribution::Fixed(start));
    (alone.startup, alone.liveness) = (container.startup, container.liveness);
    (alone.readiness, alone.post_start) = (container.readiness, container.post_start.clone());
    alone
}

/// In how many of [`PODS`] such a start is killed, with pulls that cover a whole period.
fn killed_pods(container: &Container, start: Span) -> Option<usize> {
    let period = container.startup.or(container.liveness)?.period;
    let mut starting = alone(container, start);
    starting.readiness = None;
    let pull = Distribution::Uniform(Span::SECOND, Span::SECOND + period);
    let scenario = Setup::new(vec![starting]).with_first_start(pull).validate().ok()?;
    Some(trials(PODS).filter_map(|timing| first_kill(&scenario, timing)).count())
}

/// How long the first run lasts, if a probe ends it.
fn first_kill(scenario: &Scenario, timing: Timing) -> Option<Span> {
    let mut lasted = None;
    scenario.simulate(timing, Instant::NEVER, Detail::Runs, |event| {
        let EventKind::Exited { ran, killed_by, .. } = event.kind else { return Continue(()) };
        lasted = killed_by.map(|_| ran);
        Break(())
    });
    lasted
}
