//! What a sync decides to do (computePodActions and computeInitContainerActions).

use super::Pod;
use super::worker::PodWorker;
use crate::{Exit, ProbeKind, RestartPolicy, Role, Scenario};

impl Pod {
    /// Lists the containers to kill and to start.
    #[inline]
    pub(super) fn compute_pod_actions(&mut self, scenario: &Scenario) {
        if self.status.all_restarting {
            self.worker.restarts_all = true;
            let running =
                (0..self.containers.len()).filter(|&index| self.containers[index].seems_running());
            return self.worker.to_kill.extend(running);
        }
        // Under Never a pod gets no second sandbox, even if a rule asks for a restart.
        if self.worker.stopped_sandbox && scenario.restart_policy == RestartPolicy::Never {
            return;
        }
        let inits = scenario.init_count();
        if inits > 0 && !self.compute_init_container_actions(scenario) {
            return;
        }
        // Regular containers come after the init containers, so under them in the lists.
        let worker = &mut self.worker;
        let (init_kills, init_starts) = (worker.to_kill.len(), worker.to_start.len());
        let mut keeps_any = false;
        for index in (inits..self.containers.len()).rev() {
            let container = &self.containers[index];
            let starts = if !container.seems_running() {
                container.restartable
            } else if container.probers.failed().is_some() {
                worker.to_kill.push(index);
                // Decided before the kill, so neither the exit code nor the rules play a part.
                scenario.containers[index].policy(scenario.restart_policy) != RestartPolicy::Never
            } else {
                keeps_any = true;
                false
            };
            if starts {
                worker.to_start.push(index);
            }
        }
        worker.kills_pod = !keeps_any && worker.to_start.len() == init_starts;
        if init_starts > 0 {
            worker.to_kill.rotate_left(init_kills);
            worker.to_start.rotate_left(init_starts);
        }
    }

    /// Walks back from the last init container, and says whether the regular ones may be looked at.
    fn compute_init_container_actions(&mut self, scenario: &Scenario) -> bool {
        let (inits, regular) = self.containers.split_at(scenario.init_count());
        let PodWorker { to_kill, to_start, .. } = &mut self.worker;
        // Before 1.37 an exited regular container does not count, so it is not restarted while the
        // last sidecar is down.
        let mut initialized = regular.iter().any(|container| {
            container.seems_running()
                || (container.run.is_some() && scenario.version_rules.stays_initialized)
        });
        // Whether a later container has run, so that this one has had its turn.
        let mut passed = initialized;
        for (index, container) in inits.iter().enumerate().rev() {
            let sidecar = scenario.containers[index].role == Role::Sidecar;
            let Some(run) = &container.run else {
                to_start.extend((passed && sidecar).then_some(index));
                continue;
            };
            if passed && !sidecar {
                continue;
            }
            let running = container.seems_running();
            let lets_the_next_start = if sidecar {
                running && container.probers.pass(ProbeKind::Startup)
            } else {
                !running && run.exit == Exit::SUCCESS
            };
            if index + 1 == inits.len() {
                initialized |= lets_the_next_start;
            } else if lets_the_next_start && !passed {
                to_start.push(index + 1);
            }
            if running && container.probers.failed().is_some() {
                to_kill.push(index);
                to_start.push(index);
            } else if !running && container.restartable {
                to_start.push(index);
            }
            passed = true;
        }
        if !passed {
            to_start.push(0);
        }
        initialized
    }

    pub(super) fn should_all_containers_restart(&self, scenario: &Scenario) -> bool {
        self.containers.iter().zip(&scenario.containers).any(|(container, spec)| {
            !container.seems_running()
                && container.run.is_some_and(|run| spec.restarts_all_after(run.exit))
        })
    }
}
