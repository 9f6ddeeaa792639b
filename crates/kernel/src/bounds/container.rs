//! What one container may do, in any trial.

use crate::backoff::{RESET_AFTER, RESYNC_PERIOD};
use crate::{Container, CreateFailure, Distribution, Exit, RestartPolicy, Role, Scenario, Span};

impl Container {
    /// Whether a probe can kill it. `false` is a proof; `true` only means that there is none.
    pub fn may_be_probe_killed(&self) -> bool {
        let Some(probe) = self.first_killing_probe() else { return false };
        let warm_up = self.healthy_after.longest();
        // A run that exits before a probe has passed hands its failures on to the next.
        let run = self.run.shortest();
        let inherits = run < Span::FOREVER && run <= warm_up + probe.longest_stride();
        let safe = if inherits { probe.earliest_pass() } else { self.allowed_warm_up() };
        warm_up.min(self.run.longest()) > safe
    }
}

/// A container in its scenario.
#[derive(Clone, Copy)]
pub(super) struct ContainerBounds<'s> {
    scenario: &'s Scenario,
    pub container: &'s Container,
    pub index: usize,
}

impl<'s> ContainerBounds<'s> {
    pub(super) fn new(scenario: &'s Scenario, index: usize) -> Self {
        Self { scenario, container: &scenario.containers[index], index }
    }

    /// What keeps it from ever being created.
    pub(super) fn lasting_obstruction(self) -> Option<CreateFailure> {
        self.container.obstruction.filter(|_| !self.scenario.may_be_fixed())
    }

    /// The ways in which a run may end, by itself or by a probe, without a fix.
    fn exits(self) -> impl Iterator<Item = Exit> {
        let Container { run, exit, shutdown_exit, .. } = self.container;
        let own = run.shortest() < Span::FOREVER || *exit == Exit::StartError;
        let killed = self.container.may_be_probe_killed();
        let ways = [(own, *exit), (killed, *shutdown_exit), (killed, Exit::SIGKILL)];
        ways.into_iter().filter_map(|(possible, exit)| possible.then_some(exit))
    }

    fn restarts_after(self, exit: Exit) -> bool {
        self.container.restarts_after(exit, self.scenario.restart_policy)
    }

    pub(super) fn may_fail(self) -> bool {
        self.exits().any(|exit| exit != Exit::SUCCESS)
    }

    pub(super) fn may_fail_for_good(self) -> bool {
        self.exits().any(|exit| exit != Exit::SUCCESS && !self.restarts_after(exit))
    }

    /// Whether it may stop for good, other than as an init container that has done its work.
    pub(super) fn may_stay_down(self) -> bool {
        match self.container.role {
            Role::Init => self.may_fail_for_good(),
            Role::Sidecar | Role::App => self.exits().any(|exit| !self.restarts_after(exit)),
        }
    }

    /// Whether, without a fix, no run can succeed as an init container or else stay up and ready.
    pub(super) fn is_never_sound(self) -> bool {
        let Container { role, run, exit, healthy_after, .. } = self.container;
        if *role == Role::Init {
            return *exit != Exit::SUCCESS || run.shortest() == Span::FOREVER;
        }
        let last_chance = match self.container.first_killing_probe() {
            Some(probe) => {
                let seen = self.longest_hold_up() + Span::SECOND;
                let passes = probe.longest_stride() * probe.failure_threshold.into();
                (probe.initial_delay.max(seen) + passes).min(Span::LONGEST)
            }
            None if self.container.readiness.is_some() => Span::LONGEST,
            None => Span::FOREVER,
        };
        run.longest() < Span::FOREVER
            || *exit == Exit::StartError
            || healthy_after.shortest() > last_chance
    }

    /// No run is shorter.
    pub(super) fn shortest_run(self) -> Span {
        let Self { scenario, container, .. } = self;
        let final_exit = |c: &Container| c.policy(scenario.restart_policy) != RestartPolicy::Always;
        let cut_short = match container.role {
            Role::Init => scenario.may_be_fixed(),
            Role::Sidecar => scenario.containers.iter().any(final_exit),
            Role::App => false,
        };
        if cut_short || container.exit == Exit::StartError || container.may_be_probe_killed() {
            Span::ZERO
        } else {
            container.run.shortest()
        }
    }

    /// No two restarts are closer together. A probe kill can skip the wait.
    pub(super) fn shortest_lap(self) -> Span {
        if self.container.may_be_probe_killed() { Span::ZERO } else { self.scenario.curve().first }
    }

    /// The longest that one sync can spend on starts, and on killing other containers.
    pub(super) fn longest_hold_up(self) -> Span {
        let Self { scenario, index, .. } = self;
        let mut others = scenario.container_bounds().filter(|other| other.index != index);
        if others.any(|other| other.container.may_be_probe_killed()) {
            return Span::FOREVER;
        }
        let starts = scenario.containers.len() as u64;
        scenario.first_start.longest() + scenario.start_lag.longest() * starts
    }

    pub(super) fn may_restart(self, times: u32) -> bool {
        self.most_restarts().is_none_or(|most| most >= times)
    }

    /// The most times that it restarts in one pod, if there is a limit.
    pub(super) fn most_restarts(self) -> Option<u32> {
        // In a Job a fix makes a regular container succeed, which its policy may answer for ever.
        let completes = self.scenario.job().is_some() && self.container.role == Role::App;
        if completes && self.scenario.may_be_fixed() && self.restarts_after(Exit::SUCCESS) {
            return None;
        }
        // After a probe kill, a policy other than Never restarts it whatever the exit code.
        let policy = self.container.policy(self.scenario.restart_policy);
        let kill_restarts = policy != RestartPolicy::Never && self.container.may_be_probe_killed();
        if !kill_restarts && !self.exits().any(|exit| self.restarts_after(exit)) {
            return Some(0);
        }
        self.restarts_until_steady().into_iter().chain(self.restarts_until_fixed()).min()
    }

    /// The limit when its lists of times end in a run that stays up.
    fn restarts_until_steady(self) -> Option<u32> {
        let Container { run, healthy_after, exit, .. } = self.container;
        let killed = self.container.may_be_probe_killed();
        let stays_up = *exit != Exit::StartError
            && run.steady_range().0 == Span::FOREVER
            && !(killed && healthy_after.steady_range().1 > self.container.allowed_warm_up());
        // The first such run may still fall to the failures that it inherits.
        stays_up.then(|| match killed {
            true => run.lead_in().max(healthy_after.lead_in()),
            false => run.lead_in().saturating_sub(1),
        })
    }

    /// The limit when a fix is sure to come: one restart for each run that can start before it.
    fn restarts_until_fixed(self) -> Option<u32> {
        let fix = self.scenario.fixed_at.as_ref().map(Distribution::longest);
        let fix = fix.filter(|&fix| fix < Span::FOREVER)?;
        if self.container.obstruction.is_some() {
            return Some(0);
        }
        let (curve, run) = (self.scenario.curve(), self.shortest_run());
        let killed = self.container.may_be_probe_killed();
        let last = if killed || self.may_be_reset() { curve.first } else { curve.cap };
        let (mut runs, mut start) = (0, Span::ZERO);
        for wait in [Span::ZERO].into_iter().chain(curve.delays().filter(|&wait| wait < last)) {
            runs += u64::from(start < fix);
            start = start + run + wait;
        }
        runs += (fix - start).as_millis().div_ceil((run + last).as_millis());
        // After probe kills a wait counts from the exit before, so two restarts can share it.
        u32::try_from(if killed { 2 * runs } else { runs }).ok()
    }

    /// Whether its back-off record can grow old enough to be forgotten.
    fn may_be_reset(self) -> bool {
        let waiting = self.scenario.curve().cap + RESYNC_PERIOD + self.longest_hold_up() * 3;
        self.container.run.longest() + waiting >= RESET_AFTER
    }
}
