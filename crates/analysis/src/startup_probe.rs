//! Probes that kill an app which would have started up, and the startup probe that saves it.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, Probe, ProbeKind, Scenario, Setup, Span,
};

use crate::Sampling;
use crate::bisect::lowest;

const PODS: u32 = 1000;
/// Two shares of [`PODS`] that are closer than this may differ by chance alone.
const CLEAR_DIFFERENCE: f64 = 0.08;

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
    /// The startup probe with the killer's period and the lowest threshold that saves it.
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

/// The containers whose probes kill them before they have had the time to start up.
pub fn suggest_startup_probes(
    scenario: &Scenario,
    sampling: &Sampling,
) -> Vec<StartupProbeSuggestion> {
    let suggest = |slow: SlowStart<'_>| {
        let killed = |alone: &Container| slow.killed_share(alone, &scenario.first_start, sampling);
        let share = Some(killed(&slow.alone)).filter(|&share| share > 0.0)?;
        let certain = slow.alone.healthy_after.longest() < Span::LONGEST;
        let probe =
            Probe::default().with_period(slow.probe.period).with_timeout(slow.probe.timeout);
        let threshold = lowest(1, i32::MAX.unsigned_abs(), |threshold| {
            let saved = slow.alone.clone().with_startup(probe.with_failure_threshold(threshold));
            let saved = saved.with_run(Distribution::FOREVER);
            if certain { !saved.may_be_probe_killed() } else { killed(&saved) == 0.0 }
        })?;
        let (container, killer) = (slow.index, slow.killer);
        let startup = probe.with_failure_threshold(threshold);
        Some(StartupProbeSuggestion { container, killer, share, startup, certain })
    };
    SlowStart::all(scenario).filter_map(suggest).collect()
}

/// The containers for which the phase of a probe's ticks decides whether the first run is killed.
pub fn phase_effects(scenario: &Scenario, sampling: &Sampling) -> Vec<PhaseEffect> {
    let effect = |slow: SlowStart<'_>| {
        // Whole periods, and as long as an image pull may take.
        let soonest = Span::from_secs(5);
        let first_start = Distribution::Uniform(soonest, soonest + slow.probe.period * 4);
        let [share, share_at_any_phase] = [&scenario.first_start, &first_start]
            .map(|first_start| slow.killed_share(&slow.alone, first_start, sampling));
        let is_certain = |share: f64| share == 0.0 || share == 1.0;
        let loses_certainty = is_certain(share) && (share - share_at_any_phase).abs() > 0.01;
        let (container, killer) = (slow.index, slow.killer);
        (loses_certainty || (share - share_at_any_phase).abs() > CLEAR_DIFFERENCE)
            .then_some(PhaseEffect { container, killer, share, first_start, share_at_any_phase })
    };
    SlowStart::all(scenario).filter_map(effect).collect()
}

/// A container that would start up, but that a probe may kill first.
struct SlowStart<'s> {
    scenario: &'s Scenario,
    index: usize,
    killer: ProbeKind,
    probe: Probe,
    /// The container with only what bears on its start.
    alone: Container,
}

impl<'s> SlowStart<'s> {
    fn all(scenario: &'s Scenario) -> impl Iterator<Item = Self> {
        scenario.containers.iter().enumerate().filter_map(move |(index, container)| {
            let mut alone = Container::new("alone")
                .with_run(container.run.clone())
                .with_healthy_after(container.healthy_after.clone())
                .with_probe_hangs(container.probe_hangs)
                .with_post_start(container.post_start.clone());
            (alone.startup, alone.liveness) = (container.startup, container.liveness);
            let would_start_up = alone.healthy_after.longest() < Span::FOREVER
                && alone.healthy_after.shortest() < alone.run.longest()
                && alone.may_be_probe_killed();
            let (killer, &probe) = alone.probes().next().filter(|_| would_start_up)?;
            Some(Self { scenario, index, killer, probe, alone })
        })
    }

    /// The share of first runs that a probe ends, with the container in a pod of its own.
    fn killed_share(
        &self,
        alone: &Container,
        first_start: &Distribution,
        sampling: &Sampling,
    ) -> f64 {
        let setup = Setup::new(vec![alone.clone()])
            .with_version(self.scenario.version)
            .with_first_start(first_start.clone());
        let Ok(scenario) = setup.validate() else { return 0.0 };
        let killed = (0..PODS).filter(|&trial| {
            let (timing, mut killed) = (sampling.timing(trial.into()), false);
            scenario.simulate(timing, Instant::NEVER, Detail::Runs, |event| {
                let EventKind::Exited { killed_by, .. } = event.kind else { return Continue(()) };
                killed = killed_by.is_some();
                Break(())
            });
            killed
        });
        killed.count() as f64 / f64::from(PODS)
    }
}
