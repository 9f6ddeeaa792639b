//! What a sync decides to do (computePodActions and computeInitContainerActions).

use super::Pod;
use super::container::KubeletContainer;
use crate::{Exit, ProbeKind, RestartPolicy, Role, Scenario};

impl Pod {
    /// Marks the containers to kill and to start.
    #[inline]
    pub(super) fn compute_pod_actions(&mut self, scenario: &Scenario) {
        if scenario.has_restart_all_rule && self.should_all_containers_restart(scenario) {
            self.worker.restarts_all = true;
            self.containers.iter_mut().for_each(|c| c.to_kill = c.seems_running());
            return;
        }
        let inits = scenario.init_count();
        if inits > 0 && !self.compute_init_container_actions(scenario) {
            return;
        }
        let mut keeps_or_starts_any = false;
        for (container, spec) in self.containers.iter_mut().zip(&scenario.containers).skip(inits) {
            if !container.seems_running() {
                container.to_start = container.restartable;
            } else if container.failed_probe().is_some() {
                container.to_kill = true;
                // Decided before the kill, so neither the exit code nor the rules play a part.
                container.to_start = spec.policy(scenario.restart_policy) != RestartPolicy::Never;
            } else {
                keeps_or_starts_any = true;
            }
            keeps_or_starts_any |= container.to_start;
        }
        self.worker.kills_pod = !keeps_or_starts_any;
    }

    /// Walks back from the last init container, and says whether the regular ones may be looked at.
    fn compute_init_container_actions(&mut self, scenario: &Scenario) -> bool {
        let (inits, regular) = self.containers.split_at_mut(scenario.init_count());
        // Before 1.37 an exited regular container does not count, so it is not restarted while the
        // last sidecar is down.
        let mut initialized = regular.iter().any(|container| {
            container.seems_running()
                || (container.run.is_some() && scenario.version_rules.stays_initialized)
        });
        // Whether a later container has run, so that this one has had its turn.
        let mut passed = initialized;
        for index in (0..inits.len()).rev() {
            let container = &mut inits[index];
            let sidecar = scenario.containers[index].role == Role::Sidecar;
            if container.run.is_none() {
                container.to_start = passed && sidecar;
                continue;
            }
            let lets_the_next_start = if sidecar {
                sidecar_actions(container)
            } else {
                !passed && init_actions(container)
            };
            match inits.get_mut(index + 1) {
                None => initialized |= lets_the_next_start,
                Some(next) => next.to_start |= lets_the_next_start && !passed,
            }
            passed = true;
        }
        inits[0].to_start |= !passed;
        initialized
    }

    fn should_all_containers_restart(&self, scenario: &Scenario) -> bool {
        self.containers.iter().zip(&scenario.containers).any(|(container, spec)| {
            !container.seems_running()
                && container.run.is_some_and(|run| spec.restarts_all_after(run.exit))
        })
    }
}

/// Marks a sidecar that has run, and says whether it has started.
fn sidecar_actions(sidecar: &mut KubeletContainer) -> bool {
    sidecar.to_kill = sidecar.seems_running() && sidecar.failed_probe().is_some();
    sidecar.to_start = sidecar.to_kill || !sidecar.seems_running();
    sidecar.seems_running() && sidecar.passes(ProbeKind::Startup)
}

/// Marks an init container that has run, and says whether it has succeeded.
fn init_actions(init: &mut KubeletContainer) -> bool {
    init.to_start = !init.seems_running() && init.restartable;
    !init.seems_running() && init.run.is_some_and(|run| run.exit == Exit::SUCCESS)
}
