//! What a sync decides to do (computePodActions in pkg/kubelet/kuberuntime).

use super::Pod;
use crate::{RestartPolicy, Role, Scenario};

impl Pod {
    /// Marks the containers to kill and to start, from the status just published.
    pub(super) fn plan(&mut self, scenario: &Scenario) {
        let newest = self.members.iter().rposition(|member| member.run.is_some());
        for (index, container) in scenario.containers.iter().enumerate() {
            let status = self.status.containers[index];
            if status.is_running() {
                let member = &mut self.members[index];
                member.to_kill = member.condemned_by().is_some();
                // Decided before the kill, so neither the exit code nor the rules play a part.
                member.to_start = member.to_kill
                    && container.policy(scenario.restart_policy) != RestartPolicy::Never;
            } else {
                self.members[index].to_start = status
                    .newest_exit()
                    .is_none_or(|run| self.will_restart(container, run.exit, scenario));
            }

            let lets_the_next_start = match container.role {
                Role::Init => status.has_succeeded(),
                Role::Sidecar => status.started || newest.is_some_and(|newest| newest > index),
                Role::App => true,
            };
            if !lets_the_next_start {
                break;
            }
        }
    }

    /// Marks what is still running in a finished pod.
    pub(super) fn plan_stop(&mut self) {
        for member in &mut self.members {
            member.to_kill = member.running().is_some();
        }
    }
}
