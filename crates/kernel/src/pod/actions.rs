//! What a sync decides to do (computePodActions and computeInitContainerActions).

use super::prober::Prober;
use super::{Pod, Sandbox};
use crate::{Exit, ProbeKind, RestartPolicy, Role, Scenario};

/// How a sync begins. The containers that it is to kill and to start are marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FirstAction {
    /// Nothing is left to run, so it stops every container and the sandbox.
    KillPod,
    CreateSandbox,
    KillContainers,
    StartContainers,
}

impl Pod {
    #[inline(always)]
    pub(super) fn compute_pod_actions(&mut self, scenario: &Scenario) -> FirstAction {
        if self.sandbox == Sandbox::Stopped {
            return self.compute_new_sandbox_actions(scenario);
        }
        if self.status.all_restarting {
            self.containers.iter_mut().for_each(|c| c.to_kill = c.seems_running());
            return FirstAction::KillContainers;
        }
        let inits = scenario.init_count();
        if inits > 0 && !self.compute_init_container_actions(scenario) {
            return FirstAction::KillContainers;
        }
        let mut kills_any = inits > 0;
        let mut keeps_any = false;
        for index in inits..self.containers.len() {
            let container = &mut self.containers[index];
            if !container.seems_running() {
                container.to_start = container.restartable;
            } else if container.probers.failed().is_some() {
                container.to_kill = true;
                // Decided before the kill, so neither the exit code nor the rules play a part.
                container.to_start = scenario.containers[index].policy(scenario.restart_policy)
                    != RestartPolicy::Never;
                kills_any = true;
            } else {
                keeps_any = true;
            }
            keeps_any |= container.to_start;
        }
        match (keeps_any, kills_any) {
            (false, _) => FirstAction::KillPod,
            (true, true) => FirstAction::KillContainers,
            (true, false) => FirstAction::StartContainers,
        }
    }

    /// A pod that was stopped as a whole, and that a rule brings back, begins again.
    #[cold]
    fn compute_new_sandbox_actions(&mut self, scenario: &Scenario) -> FirstAction {
        if self.status.all_restarting {
            // The containers are removed only by the sync after this one.
            return FirstAction::CreateSandbox;
        }
        let is_done = |index: usize| {
            scenario.containers[index].policy(scenario.restart_policy) == RestartPolicy::OnFailure
                && self.containers[index].run.is_some_and(|run| run.exit == Exit::SUCCESS)
        };
        let regular = scenario.init_count()..self.containers.len();
        let left: Vec<usize> = regular.filter(|&index| !is_done(index)).collect();
        // Under Never a pod gets no second sandbox, whatever a Restart rule says.
        if left.is_empty() || scenario.restart_policy == RestartPolicy::Never {
            return FirstAction::StartContainers;
        }
        let first = if scenario.init_count() > 0 { &[0] } else { &left[..] };
        first.iter().for_each(|&index| self.containers[index].to_start = true);
        FirstAction::CreateSandbox
    }

    /// Walks back from the last init container, and says whether the regular ones may be looked at.
    #[inline(never)]
    fn compute_init_container_actions(&mut self, scenario: &Scenario) -> bool {
        let (inits, regular) = self.containers.split_at_mut(scenario.init_count());
        // Before 1.37 an exited regular container does not count, so it is not restarted while the
        // last sidecar is down.
        let mut initialized = regular.iter().any(|container| {
            container.seems_running()
                || (container.active_run().is_some() && scenario.version_rules.stays_initialized)
        });
        // Whether a later container has run, so that this one has had its turn.
        let mut passed = initialized;
        for index in (0..inits.len()).rev() {
            let container = &mut inits[index];
            let sidecar = scenario.containers[index].role == Role::Sidecar;
            let Some(run) = container.active_run() else {
                container.to_start = passed && sidecar;
                continue;
            };
            if passed && !sidecar {
                continue;
            }
            let running = container.seems_running();
            // Only a result of a sidecar's startup probe counts here, and not its `started`.
            let is_up = running
                && container.probers.get(ProbeKind::Startup).is_none_or(Prober::has_filed_success);
            let lets_the_next_start =
                if sidecar { is_up } else { !running && run.exit == Exit::SUCCESS };
            let kills = |probe| is_up || probe == ProbeKind::Startup;
            container.to_kill = running && container.probers.failed().is_some_and(kills);
            container.to_start = container.to_kill || (!running && container.restartable);
            match inits.get_mut(index + 1) {
                Some(next) => next.to_start |= lets_the_next_start && !passed,
                None => initialized |= lets_the_next_start,
            }
            passed = true;
        }
        inits[0].to_start |= !passed;
        initialized
    }

    pub(super) fn should_all_containers_restart(&self, scenario: &Scenario) -> bool {
        self.containers.iter().zip(&scenario.containers).any(|(container, spec)| {
            !container.seems_running()
                && container.run.is_some_and(|run| spec.restarts_all_after(run.exit))
        })
    }
}
