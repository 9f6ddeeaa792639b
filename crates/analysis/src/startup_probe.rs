//! Probes that kill an app which would have started up, and the startup probe that saves it.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, KillReason, Probe, ProbeKind, Scenario,
    Span, Timing,
};

use crate::Sampling;
use crate::bisect::lowest;
use crate::parallel;

/// How many pods show whether there is anything to say.
const PODS: u32 = 1000;
/// Two shares of [`PODS`] that are closer than this may differ by chance alone.
const CLEAR_DIFFERENCE: f64 = 0.08;
/// A container that has not started after so many exits of the others is held back for good.
const MOST_EXITS: u32 = 20;

/// A container that a probe kills too soon.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StartupProbeSuggestion {
    /// Its index among the scenario's containers.
    pub container: usize,
    /// The probe that kills it.
    pub killer: ProbeKind,
    /// The share of pods in which its first run is killed.
    pub share: f64,
    /// The startup probe with the lowest threshold that saves it.
    pub startup: Probe,
    /// Whether that saves every run. If start-up has no longest time, it saved all of 1,000.
    pub certain: bool,
}

/// A container whose fate depends on when its probe's ticks fall in its first run. They count from
/// the pod's first sync, so a slow image pull moves them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhaseEffect {
    /// Its index among the scenario's containers.
    pub container: usize,
    /// The probe that may kill it.
    pub killer: ProbeKind,
    /// The share of first runs that are killed, with the scenario's own first start.
    pub share: f64,
    /// A first start with which the ticks may fall anywhere.
    pub first_start: Distribution,
    /// The share that are killed with that.
    pub share_at_any_phase: f64,
}

/// The startup probe with the lowest threshold at which no probe can kill a start of `container`.
/// It is the container's own, or else has the period and timeout of its liveness probe.
pub fn startup_probe_for(container: &Container) -> Option<Probe> {
    lowest_threshold(container, |probe| !staying_up(container, probe).may_be_probe_killed())
}

fn lowest_threshold(container: &Container, saves: impl Fn(Probe) -> bool) -> Option<Probe> {
    let like = |it: Probe| Probe::default().with_period(it.period).with_timeout(it.timeout);
    let probe = container.startup.or(container.liveness.map(like))?;
    let with = |threshold| probe.with_failure_threshold(threshold);
    lowest(1, i32::MAX.unsigned_abs(), |threshold| saves(with(threshold))).map(with)
}

fn staying_up(container: &Container, startup: Probe) -> Container {
    let saved = container.clone().with_startup(startup);
    saved.with_run(Distribution::FOREVER).with_healthy_until(Distribution::FOREVER)
}

/// The share of the sample's pods in which a probe kills the first start of this container.
pub fn killed_starts(scenario: &Scenario, container: usize, sampling: &Sampling) -> f64 {
    let pods = sampling.full_size();
    let killed = parallel::map_range(pods as usize, |trial| {
        is_first_start_killed(scenario, container, sampling.timing(trial as u64))
    });
    killed.into_iter().filter(|&is_killed| is_killed).count() as f64 / f64::from(pods.max(1))
}

fn is_first_start_killed(scenario: &Scenario, index: usize, timing: Timing) -> bool {
    let own = &scenario.containers[index];
    let Some((_, probe)) = own.probes().next() else { return false };
    let tries = probe.period.max(probe.timeout) * (u64::from(probe.failure_threshold) + 2);
    // The kubelet sees to a probe only once it has started or stopped the other containers.
    let hold_ups = scenario.containers.iter().map(|it| it.post_start.longest() + scenario.grace);
    let last_kill = hold_ups.fold(probe.initial_delay + tries, |sum, hold_up| sum + hold_up);
    // A later kill is for a hang. Only the event `Killing` comes soon enough to tell.
    let hangs_at = own.healthy_until.shortest().max(own.healthy_after.longest() + probe.period);
    let detail = if hangs_at < Span::FOREVER { Detail::Everything } else { Detail::Runs };

    let mut started = Instant::NEVER;
    let mut other_exits = 0;
    let mut is_killed = false;
    scenario.simulate(timing, Instant::NEVER, detail, |event| {
        match event.kind {
            _ if !event.is_followed => {}
            EventKind::Started { container, .. } if container == index => started = event.at,
            EventKind::Killing { container, reason, .. } if container == index => {
                is_killed =
                    matches!(reason, KillReason::FailedProbe(_)) && event.at - started < hangs_at;
                return Break(());
            }
            EventKind::Exited { container, killed_by, .. } if container == index => {
                is_killed = killed_by.is_some();
                return Break(());
            }
            EventKind::Exited { .. }
            | EventKind::PullFailed { .. }
            | EventKind::ConfigFailed { .. }
                if started == Instant::NEVER =>
            {
                other_exits += 1;
            }
            _ => {}
        }
        let is_over = other_exits > MOST_EXITS || event.at - started > last_kill;
        if is_over { Break(()) } else { Continue(()) }
    });
    is_killed
}

/// The containers whose probes kill them before they have had the time to start up.
pub fn suggest_startup_probes(
    scenario: &Scenario,
    sampling: &Sampling,
) -> Vec<StartupProbeSuggestion> {
    let suggest = |SlowStart { index, killer, .. }| {
        let killed = |scenario: &Scenario| killed_starts(scenario, index, &sampling.first(PODS));
        let container = &scenario.containers[index];
        let share = (killed(scenario) > 0.0).then(|| killed_starts(scenario, index, sampling));
        let share = share.filter(|&share| share > 0.0)?;
        let certain = container.healthy_after.longest() < Span::LONGEST;
        let saves_the_sample = |probe| {
            let mut setup = scenario.to_setup();
            setup.containers[index] = staying_up(container, probe);
            // A probe that Kubernetes refuses saves nothing.
            setup.validate().is_ok_and(|saved| killed(&saved) == 0.0)
        };
        let startup = match certain {
            true => startup_probe_for(container)?,
            false => lowest_threshold(container, saves_the_sample)?,
        };
        Some(StartupProbeSuggestion { container: index, killer, share, startup, certain })
    };
    SlowStart::all(scenario).filter_map(suggest).collect()
}

/// The containers for which the phase of a probe's ticks decides whether the first run is killed.
pub fn phase_effects(scenario: &Scenario, sampling: &Sampling) -> Vec<PhaseEffect> {
    let effect = |SlowStart { index, killer, period }| {
        // Whole periods, and as long as an image pull may take.
        let soonest = Span::from_secs(5);
        let latest = (soonest + period * 4).min(Span::LONGEST);
        let first_start = Distribution::Uniform(soonest, latest);
        // Without a scenario to compare with, there is no effect to report.
        let pulled = scenario.to_setup().with_first_start(first_start.clone()).validate().ok()?;
        let shares = |sampling| [scenario, &pulled].map(|it| killed_starts(it, index, sampling));
        let first_pods = sampling.first(PODS);
        let [own, at_any_phase] = shares(&first_pods);
        let least_effect = if own == 0.0 || own == 1.0 { 0.01 } else { CLEAR_DIFFERENCE };
        ((own - at_any_phase).abs() > least_effect).then(|| {
            let [share, share_at_any_phase] = shares(sampling);
            PhaseEffect { container: index, killer, share, first_start, share_at_any_phase }
        })
    };
    SlowStart::all(scenario).filter_map(effect).collect()
}

/// A container that would start up, but that a probe may kill first.
struct SlowStart {
    index: usize,
    killer: ProbeKind,
    period: Span,
}

impl SlowStart {
    fn all(scenario: &Scenario) -> impl Iterator<Item = Self> {
        scenario.containers.iter().enumerate().filter_map(|(index, container)| {
            let Container { healthy_after, run, .. } = container;
            let may_be_killed = healthy_after.longest() < Span::FOREVER
                && healthy_after.shortest() < run.longest()
                && container
                    .clone()
                    .with_healthy_until(Distribution::FOREVER)
                    .may_be_probe_killed();
            let (killer, probe) = container.probes().next().filter(|_| may_be_killed)?;
            Some(Self { index, killer, period: probe.period })
        })
    }
}
