//! The status that a sync publishes before it acts (generateAPIPodStatus in kubelet_pods.go).

use super::container::KubeletContainer;
use super::{Context, Lifecycle, Pod, Sandbox};
use crate::{
    ContainerState, ContainerStatus, EventKind, Exit, Instant, Phase, ProbeKind, Role, Scenario,
    Termination, WaitReason,
};

impl Pod {
    /// Whether a new status may differ from the last.
    #[inline]
    pub(super) fn status_is_stale(&self, now: Instant) -> bool {
        self.containers.iter().any(|container| container.stale)
            || now >= self.deadline
            || self.status.has_sandbox != (self.sandbox == Sandbox::Ready)
    }

    pub(super) fn update_status(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let mut changed = self.status.containers.is_empty();
        if changed {
            let waiting = ContainerStatus::waiting(first_wait_reason(cx.scenario));
            self.status.containers.resize(self.containers.len(), waiting);
            self.status.initialized = cx.scenario.init_count() == 0;
        }
        // A new reason for a wait is the commonest change, and little follows from it.
        let mut state_changed = changed;
        for index in 0..self.containers.len() {
            if std::mem::take(&mut self.containers[index].stale) {
                let change = self.update_container_status(now, index, cx);
                changed |= change != Change::None;
                state_changed |= change == Change::State;
            }
        }
        if state_changed && self.lifecycle == Lifecycle::Syncing && !self.stays_running(cx.scenario)
        {
            self.phase = self.get_phase(cx.scenario);
        }
        if now >= self.deadline {
            self.phase = Phase::Failed;
        }
        if self.phase != self.status.computed_phase {
            self.status.computed_phase = self.phase;
            changed = true;
            state_changed = true;
        }
        let held_back = self.phase.is_terminal() && self.lifecycle != Lifecycle::Terminated;
        let phase = if held_back { self.status.phase } else { self.phase };
        let has_sandbox = self.sandbox == Sandbox::Ready;
        if !changed && (phase, has_sandbox) == (self.status.phase, self.status.has_sandbox) {
            return;
        }
        self.status.phase = phase;
        self.status.has_sandbox = has_sandbox;
        if cx.scenario.has_restart_all_rule {
            self.status.all_restarting =
                !self.phase.is_terminal() && self.should_all_containers_restart(cx.scenario);
        }
        if state_changed {
            self.update_ready_condition(now, cx);
        }
        if cx.scenario.init_count() > 0 {
            self.update_initialized_condition(cx.scenario);
            self.count_restarts(now, cx);
        }
        cx.sink.emit(now, self.id, EventKind::Status(&self.status));
    }

    #[inline]
    fn update_container_status(
        &mut self,
        now: Instant,
        index: usize,
        cx: &mut Context<'_, '_>,
    ) -> Change {
        let scenario = cx.scenario;
        let container = &mut self.containers[index];
        let is_new = !std::mem::replace(&mut container.published, true);
        let sound = container.run.as_ref().is_some_and(|run| run.sound);
        if is_new {
            container.probers.iter_mut().for_each(|prober| prober.reset_for(sound));
        }
        if !container.seems_running() {
            // The sync that replaces a sandbox removes the init containers, so later ones see no exit.
            let is_purged = container.is_from_old_sandbox && index < scenario.init_count();
            container.known_exit = container.run.filter(|_| !is_purged).map(|run| run.ends);
        }
        let (state, last) = self.container_state(now, index, scenario);
        let container = &mut self.containers[index];
        if container.reason == Some(WaitReason::RestartingAllContainers) {
            container.set_reason(None);
        }

        let status = &mut self.status.containers[index];
        let before = (status.is_running(), status.started, status.ready, status.restarts);
        let same_state = !is_new && status.state == state;
        status.state = state;
        status.last = last;
        status.restarts = container.restarts;
        // From 1.35 a run that replaces a started one in a single sync counts as started too, until
        // its startup probe's next tick (kubernetes/kubernetes#141155).
        let carried = status.started
            && !sound
            && scenario.version_rules.keeps_status_on_kubelet_restart
            && container.probers.get(ProbeKind::Startup).is_some_and(|prober| !prober.knows_run);
        status.started =
            status.is_running() && (carried || container.probers.pass(ProbeKind::Startup));
        status.ready = match scenario.containers[index].role {
            Role::Init => status.has_succeeded(),
            Role::Sidecar | Role::App => {
                status.started && container.probers.pass(ProbeKind::Readiness)
            }
        };

        let after = (status.is_running(), status.started, status.ready, status.restarts);
        if is_new || (before.0, before.1) != (after.0, after.1) {
            if container.probers.iter().next().is_some() {
                self.schedule_probes(now, index, cx);
            }
        } else if before == after {
            return if same_state { Change::None } else { Change::Reason };
        }
        Change::State
    }

    /// `state` and `lastState`
    #[inline]
    fn container_state(
        &self,
        now: Instant,
        index: usize,
        scenario: &Scenario,
    ) -> (ContainerState, Option<Termination>) {
        let container = &self.containers[index];
        let KubeletContainer { run, reason, previous, .. } = container;
        let (reason, last) = match (run, *reason) {
            (Some(run), _) if container.seems_running() => {
                return (ContainerState::Running(run.started), *previous);
            }
            // An init container's exit code 0 is final in the status, even that of a sidecar.
            (Some(run), Some(reason))
                if container.restartable
                    && scenario.shows_waits
                    && !self.knows_of_deletion()
                    && (index >= scenario.init_count() || run.exit != Exit::SUCCESS) =>
            {
                (reason, Some(run.termination()))
            }
            (Some(run), _) => {
                // The kubelet keeps one dead container, so the relist after the one that saw this
                // exit finds the run before it gone. From 1.36 the status keeps its last state.
                let node = &self.status.node;
                let removed = !node.is_prompt() && node.has_relisted_twice(run.ends, now);
                let shown = self.status.containers[index].last;
                let last = match removed {
                    false => *previous,
                    true if scenario.may_restart_all => {
                        shown.filter(|&last| last == run.termination()).or(*previous)
                    }
                    true => None,
                };
                return (ContainerState::Terminated(run.termination()), last);
            }
            (None, reason) => (reason.unwrap_or(first_wait_reason(scenario)), *previous),
        };
        // TerminatePod leaves no container waiting whose turn had come.
        let had_its_turn = last.is_some() || self.status.initialized;
        if self.lifecycle == Lifecycle::Terminated && had_its_turn {
            let unknown = Termination::made_up(Exit::StatusUnknown, now);
            return (ContainerState::Terminated(unknown), last);
        }
        (ContainerState::Waiting(reason), last)
    }

    /// A sync that was called for before the deletion still has the pod as it was.
    fn knows_of_deletion(&self) -> bool {
        self.status.terminating && self.lifecycle != Lifecycle::Syncing
    }

    /// The commonest case of `get_phase`: the last container is a regular one, and is restarted.
    #[inline]
    fn stays_running(&self, scenario: &Scenario) -> bool {
        self.phase == Phase::Running
            && !scenario.has_restart_all_rule
            && self
                .containers
                .last()
                .is_some_and(|last| last.restartable && !last.is_from_old_sandbox)
    }

    #[inline(never)]
    pub(super) fn get_phase(&self, scenario: &Scenario) -> Phase {
        let mut pending = false;
        let mut alive = false;
        let mut failed = false;
        for (container, spec) in self.containers.iter().zip(&scenario.containers) {
            let run = container.run.as_ref();
            let has_failed = run.is_some_and(|run| run.exit != Exit::SUCCESS);
            match spec.role {
                // A container that RestartAllContainers has removed counts as stopped.
                _ if run.is_none() && container.restarts == 0 => pending = true,
                Role::Init if container.seems_running() => pending = true,
                Role::Init if has_failed && !container.restartable => return Phase::Failed,
                Role::Init => {}
                Role::Sidecar => alive |= container.seems_running(),
                Role::App if container.seems_running() || container.restartable => alive = true,
                Role::App => failed |= has_failed,
            }
        }
        match (pending, alive, failed) {
            (true, ..) => Phase::Pending,
            (_, true, _) => Phase::Running,
            (.., true) => Phase::Failed,
            _ => Phase::Succeeded,
        }
    }

    #[inline]
    fn update_initialized_condition(&mut self, scenario: &Scenario) {
        if self.status.initialized && scenario.may_restart_all {
            return;
        }
        let (inits, regular) = self.status.containers.split_at(scenario.init_count());
        let done = inits.iter().zip(&scenario.containers).all(|(status, spec)| {
            if spec.role == Role::Sidecar { status.started } else { status.has_succeeded() }
        });
        // A regular container in CrashLoopBackOff does not count as started.
        self.status.initialized = done || regular.iter().any(|status| !status.is_waiting());
    }

    #[inline]
    pub(super) fn update_ready_condition(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let all_ready = self.status.containers.iter().all(|status| status.ready);
        self.status.containers_ready = all_ready && !self.phase.is_terminal();
        self.set_ready(now, self.status.containers_ready, cx);
    }

    #[inline]
    pub(super) fn set_ready(&mut self, now: Instant, ready: bool, cx: &mut Context<'_, '_>) {
        // A deleted pod gets no traffic, whatever its condition says.
        if std::mem::replace(&mut self.status.ready, ready) != ready && !self.status.terminating {
            if !ready {
                self.unready_since = now;
            }
            cx.sink.emit(now, self.id, EventKind::Ready(ready));
        }
    }

    #[inline(always)]
    pub(super) fn count_restarts(&mut self, now: Instant, cx: &mut Context<'_, '_>) {
        let counts = self.containers.iter().map(|container| container.restarts);
        let restarts = if cx.scenario.init_count() == 0 {
            counts.fold(0, u32::saturating_add)
        } else {
            let summary = self.status.summary(cx.scenario);
            let shown = (counts.zip(&cx.scenario.containers).enumerate())
                .filter(|(index, (_, spec))| summary.includes(*index, spec.role));
            shown.fold(0_u32, |sum, (_, (count, _))| sum.saturating_add(count))
        };
        if std::mem::replace(&mut self.restarts, restarts) != restarts {
            cx.sink.emit(now, self.id, EventKind::Restarts(restarts));
        }
    }

    /// The moment from which the Job controller counts this pod's replacement delay.
    pub(crate) fn finish_time(&self, scenario: &Scenario) -> Instant {
        // The latest exit among the containers with this role, if they have all exited.
        let all_finished = |role| {
            let mut statuses = self.status.containers.iter().zip(&scenario.containers);
            statuses.try_fold(None, |latest, (status, spec)| match status.state {
                _ if spec.role != role => Some(latest),
                ContainerState::Terminated(run) if run.exit != Exit::StatusUnknown => {
                    Some(latest.max(Some(run.finished)))
                }
                _ => None,
            })
        };
        let regular = all_finished(Role::App).flatten();
        let latest = all_finished(Role::Sidecar).and_then(|sidecars| sidecars.max(regular));
        let at = latest.unwrap_or(self.unready_since);
        at - self.status.node.truncation(at)
    }
}

/// How much of a container's status has changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    None,
    Reason,
    State,
}

fn first_wait_reason(scenario: &Scenario) -> WaitReason {
    if scenario.init_count() > 0 {
        WaitReason::PodInitializing
    } else {
        WaitReason::ContainerCreating
    }
}
