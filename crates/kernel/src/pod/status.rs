//! The status that a sync publishes before it acts (pkg/kubelet/kubelet_pods.go).

use super::container::{KubeletContainer, Life};
use super::prober::{ProbeResult, Prober};
use super::{Context, Pod};
use crate::{
    Container, ContainerState, ContainerStatus, EventKind, Exit, Instant, Phase, ProbeKind, Role,
    Scenario, WaitReason,
};

impl Pod {
    /// Publishes the pod's status, and returns the phase that its containers call for. A terminal
    /// phase is shown only once the pod has been stopped.
    pub(super) fn publish(&mut self, now: Instant, cx: &mut Context<'_, '_>) -> Phase {
        let scenario = cx.scenario;
        let mut changed = false;
        for index in 0..self.members.len() {
            let member = &mut self.members[index];
            let is_new = !std::mem::replace(&mut member.published, true);
            if is_new {
                member.probers.iter_mut().for_each(Prober::reset);
            }
            let status = self.container_status(index, scenario);
            let before = self.status.containers.get(index).copied();
            if before != Some(status) {
                changed = true;
                match self.status.containers.get_mut(index) {
                    Some(slot) => *slot = status,
                    None => self.status.containers.push(status),
                }
                let was_running = is_new || before.is_some_and(|before| before.is_running());
                self.brief_probers(now, index, was_running);
                // A readiness worker files a new run as failing, and that news calls another sync.
                if is_new && status.started && !status.ready && !cx.sampler.is_nominal() {
                    self.wanted = now;
                }
            }
        }

        let phase = self.phase(scenario);
        let stopped = self.stop_by.is_some();
        let shown = if phase.is_terminal() && !stopped { self.stopping_phase() } else { phase };
        let has_sandbox = self.attempted && !stopped;
        if changed || (shown, has_sandbox) != (self.status.phase, self.status.has_sandbox) {
            (self.status.phase, self.status.has_sandbox) = (shown, has_sandbox);
            self.update_conditions(now, cx);
            self.count_restarts(now, cx);
            cx.sink.emit(now, self.id, EventKind::Status(&self.status));
        }
        phase
    }

    fn container_status(&self, index: usize, scenario: &Scenario) -> ContainerStatus {
        let (member, container) = (&self.members[index], &scenario.containers[index]);
        let (state, last) = match (member.run, member.reason) {
            (None, Some(reason)) => (ContainerState::Waiting(reason), None),
            (None, None) if scenario.init_count() > 0 => {
                (ContainerState::Waiting(WaitReason::PodInitializing), None)
            }
            (None, None) => (ContainerState::Waiting(WaitReason::ContainerCreating), None),
            (Some(run), _) if member.life != Life::Exited => {
                (ContainerState::Running(run.started), member.previous)
            }
            (Some(run), Some(reason)) if self.will_restart(container, run.exit, scenario) => {
                (ContainerState::Waiting(reason), Some(run.termination()))
            }
            (Some(run), _) => (ContainerState::Terminated(run.termination()), member.previous),
        };
        let mut status = ContainerStatus {
            state,
            last,
            restarts: member.restarts,
            started: false,
            ready: false,
        };
        status.started = status.is_running() && member.passes(ProbeKind::Startup);
        status.ready = match container.role {
            Role::Init => status.has_succeeded(),
            Role::Sidecar | Role::App => status.started && member.passes(ProbeKind::Readiness),
        };
        status
    }

    pub(super) fn will_restart(
        &self,
        container: &Container,
        exit: Exit,
        scenario: &Scenario,
    ) -> bool {
        self.stop_by.is_none() && container.restarts_after(exit, scenario.restart_policy)
    }

    /// Probe workers read the published status, so this is when they learn of a change.
    fn brief_probers(&mut self, now: Instant, index: usize, was_running: bool) {
        let status = &self.status.containers[index];
        let KubeletContainer { run: Some(run), probers, .. } = &mut self.members[index] else {
            return;
        };
        for prober in probers {
            let its_turn = (prober.kind == ProbeKind::Startup) != status.started;
            if !status.is_running() {
                if was_running {
                    prober.see_stopped(now);
                }
            } else if its_turn && prober.result == ProbeResult::Waiting {
                prober.arm(now, run.probeable_at(&prober.probe, &self.status.node), run);
            }
        }
    }

    fn phase(&self, scenario: &Scenario) -> Phase {
        let (mut pending, mut alive, mut failed) = (false, false, false);
        for (status, container) in self.status.containers.iter().zip(&scenario.containers) {
            let exit = status.newest_exit().filter(|_| !status.is_running()).map(|run| run.exit);
            let last_exit =
                exit.filter(|&exit| !container.restarts_after(exit, scenario.restart_policy));
            match (container.role, last_exit) {
                (Role::Init, Some(exit)) if exit != Exit::SUCCESS => return Phase::Failed,
                (Role::Init | Role::Sidecar, _) => {}
                (Role::App, Some(exit)) => failed |= exit != Exit::SUCCESS,
                (Role::App, None) if status.has_run() => alive = true,
                (Role::App, None) => pending = true,
            }
        }
        match (pending, alive, failed) {
            (true, ..) => Phase::Pending,
            (_, true, _) => Phase::Running,
            (.., true) => Phase::Failed,
            _ => Phase::Succeeded,
        }
    }

    /// The phase of a finished pod until it has been stopped. A running sidecar still counts.
    fn stopping_phase(&self) -> Phase {
        let containers = || self.status.containers.iter();
        let running = containers().all(ContainerStatus::has_run)
            && containers().any(ContainerStatus::is_running);
        if running { Phase::Running } else { self.status.phase }
    }

    fn update_conditions(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let (mut inits_done, mut app_has_run, mut ready) = (true, false, true);
        for (status, container) in self.status.containers.iter().zip(&cx.scenario.containers) {
            match container.role {
                Role::Init => inits_done &= status.has_succeeded(),
                Role::Sidecar => inits_done &= status.started,
                Role::App => app_has_run |= status.has_run(),
            }
            ready &= status.ready;
        }
        self.status.initialized = inits_done || app_has_run;
        self.status.containers_ready = ready;
        self.set_ready(now, ready, cx);
    }
}
