//! Probes that kill an app which would have come up, and the startup probe that saves it.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, Probe, ProbeKind, Scenario, Setup, Span,
};

use crate::Sampling;

const PODS: u32 = 1000;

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

/// The containers whose probes kill them before they have had the time to come up.
pub fn suggest_startup_probes(
    scenario: &Scenario,
    sampling: &Sampling,
) -> Vec<StartupProbeSuggestion> {
    let rescue = |(index, container): (usize, &Container)| {
        let slowest = container.healthy_after.longest();
        let would_come_up = slowest < Span::FOREVER
            && container.healthy_after.shortest() < container.run.longest()
            && container.may_be_probe_killed();
        let (killer, &probe) = container.probes().next().filter(|_| would_come_up)?;
        let killed = |container: &Container| killed_share(container, sampling);
        let share = Some(killed(container)).filter(|&share| share > 0.0)?;

        let certain = slowest < Span::LONGEST;
        let with_threshold = |failure_threshold| {
            let mut startup = Probe::default();
            (startup.period, startup.timeout) = (probe.period, probe.timeout);
            startup.failure_threshold = failure_threshold;
            startup
        };
        let threshold = lowest(|threshold| {
            let mut saved = container.clone();
            (saved.startup, saved.run) = (Some(with_threshold(threshold)), Distribution::FOREVER);
            if certain { !saved.may_be_probe_killed() } else { killed(&saved) == 0.0 }
        })?;
        Some(StartupProbeSuggestion {
            container: index,
            killer,
            share,
            startup: with_threshold(threshold),
            certain,
        })
    };
    scenario.containers.iter().enumerate().filter_map(rescue).collect()
}

/// The share of first runs that a probe ends, with the container in a pod of its own.
fn killed_share(container: &Container, sampling: &Sampling) -> f64 {
    let mut alone = Container::new("alone");
    (alone.startup, alone.liveness) = (container.startup, container.liveness);
    (alone.run, alone.healthy_after) = (container.run.clone(), container.healthy_after.clone());
    alone.probe_hangs = container.probe_hangs;
    let Ok(scenario) = Setup::new(vec![alone]).validate() else { return 0.0 };
    let killed = (0..PODS).filter(|&trial| {
        let mut killed = false;
        scenario.simulate(sampling.timing(trial.into()), Instant::NEVER, Detail::Runs, |event| {
            let EventKind::Exited { killed_by, .. } = event.kind else { return Continue(()) };
            killed = killed_by.is_some();
            Break(())
        });
        killed
    });
    killed.count() as f64 / f64::from(PODS)
}

/// The lowest threshold that `saves`, given that every higher one does too.
fn lowest(saves: impl Fn(u32) -> bool) -> Option<u32> {
    let mut high = (0..31).map(|power| 1 << power).find(|&threshold| saves(threshold))?;
    let mut low = high / 2;
    while high - low > 1 {
        let middle = low.midpoint(high);
        if saves(middle) { high = middle } else { low = middle }
    }
    Some(high)
}
