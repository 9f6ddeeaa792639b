//! What neither the manifest nor the flags settle.

use crashloop_kernel::{Container, Distribution, Exit, Role, Setup, Span};
use crashloop_kube::manifest::{Behaviour, Doubt};

use super::implied::Told;

/// An app that dies this soon has most likely failed to start.
const FAILED_START: Span = Span::from_secs(10);
/// An app that runs for longer than this has come up.
const SURELY_UP: Span = Span::from_secs(300);

/// Gives `setup` the likelier reading of each open question, and returns the other readings.
/// `of_manifest` are those that the manifest leaves open.
pub(super) fn settle(setup: &mut Setup, told: &[Told], of_manifest: &[Doubt]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    let mut likelier = Vec::new();
    for (container, told) in setup.containers.iter().zip(told) {
        let is_open = |doubt: &&Doubt| {
            doubt.container == container.name && !told.shutdown && !told.shutdown_exit
        };
        doubts.extend(of_manifest.iter().filter(is_open).cloned());
        if let Some(instead) = early_exit(container, *told, setup) {
            let doubt = Doubt { container: container.name.clone(), instead };
            likelier.push(doubt.opposite());
            doubts.push(doubt);
        }
    }
    likelier.iter().for_each(|reading| reading.apply(setup));
    doubts
}

/// A run time does not say whether the manifest's probes pass before the exit.
fn early_exit(container: &Container, told: Told, setup: &Setup) -> Option<Behaviour> {
    let is_said = told.probe || told.healthy_after || told.healthy_until;
    let gates_readiness = container.readiness.or(container.startup).is_some();
    let fails = container.exit != Exit::SUCCESS
        || container.restarts_after(Exit::SUCCESS, setup.restart_policy);
    let run = container.run.longest();
    // A run that outlasts the probe that would kill it has passed that probe.
    let is_short = run <= SURELY_UP.min(container.allowed_warm_up());
    let ever_runs = container.obstruction.is_none() && container.run != Distribution::ZERO;
    let is_open = !is_said && gates_readiness && fails && is_short && ever_runs;
    (is_open && container.role != Role::Init).then_some(match run <= FAILED_START {
        true => Behaviour::PassesProbes,
        false => Behaviour::NeverPassesProbes,
    })
}
