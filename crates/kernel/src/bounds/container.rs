//! What one container may do, in any trial.

use crate::backoff::{RESET_AFTER, RETRY_PERIOD};
use crate::process::{Process, SoundRun};
use crate::sampler::RELIST_PERIOD;
use crate::{
    Container, CreateFailure, Distribution, Exit, ProbeKind, RestartPolicy, Role, Scenario, Span,
};

impl Container {
    /// Whether a probe can kill it if no outage and no new kubelet comes in its warm-up. `false`
    /// is a proof; `true` only means that there is none. [`Scenario::probe_may_kill`] allows for
    /// those two.
    pub fn may_be_probe_killed(&self) -> bool {
        let Some(probe) = self.first_killing_probe() else { return false };
        let warm_up = self.healthy_after.longest();
        // A run that exits before a probe has passed hands its failures on to the next.
        let run = self.run.shortest();
        let inherits = run < Span::FOREVER && run <= warm_up + probe.longest_stride();
        let safe = if inherits { self.earliest_probe(probe) } else { self.allowed_warm_up() };
        // The cause can strike a sound run, which may be the longer one.
        let sound = self.run_when_fixed.as_ref().map_or(Span::ZERO, Distribution::longest);
        let longest = self.run.longest().max(sound);
        self.healthy_until.shortest() < longest || warm_up.min(longest) > safe
    }
}

/// A container in its scenario.
#[derive(Clone, Copy)]
pub(super) struct ContainerBounds<'s> {
    scenario: &'s Scenario,
    pub container: &'s Container,
    process: &'s Process,
    pub index: usize,
}

impl<'s> ContainerBounds<'s> {
    pub(super) fn new(scenario: &'s Scenario, index: usize) -> Self {
        // No `..` here, so that a new field must be judged.
        let container @ Container {
            // The bounds read these.
            role: _,
            restart_policy: _,
            restart_rules: _,
            startup: _,
            liveness: _,
            readiness: _,
            run: _,
            exit: _,
            healthy_after: _,
            healthy_until: _,
            failure_rate: _,
            run_when_fixed: _,
            post_start: _,
            post_start_fails: _,
            pre_stop: _,
            shutdown: _,
            shutdown_exit: _,
            obstruction: _,
            // This only makes a failing probe slower, which no bound limits.
            probe_hangs: _,
            name: _,
            image: _,
        } = &scenario.containers[index];
        Self { scenario, container, process: &scenario.processes[index], index }
    }

    pub(super) fn may_be_probe_killed(self) -> bool {
        // A run that the cause or a restart of its pod ends in its warm-up hands its failures on.
        let breaks =
            self.scenario.broken_at.is_some() && self.container.run.shortest() < Span::FOREVER;
        let has_rules = |container: &Container| !container.restart_rules.is_empty();
        let is_stopped = self.scenario.has_restart_all_rule
            || (self.may_stop_with_pod() && self.scenario.containers.iter().any(has_rules));
        let inherits = (breaks || is_stopped) && self.has_probed_warm_up();
        self.container.may_be_probe_killed() || inherits || self.may_be_probed_early()
    }

    /// Whether a new kubelet may probe a time that a hook or a startup probe had covered.
    fn may_be_probed_early(self) -> bool {
        let Self { container, scenario, .. } = self;
        let is_held_back = container.impassable_probe() == Some(ProbeKind::Startup)
            && container.working_probe(ProbeKind::Liveness).is_some();
        scenario.kubelet_restarted_at.is_some() && (self.has_probed_warm_up() || is_held_back)
    }

    /// Whether a probe or a failed hook can kill it.
    pub(super) fn may_be_killed(self) -> bool {
        self.container.post_start_fails || self.may_be_probe_killed()
    }

    fn has_probed_warm_up(self) -> bool {
        self.container.first_killing_probe().is_some()
            && self.container.healthy_after.longest() > Span::ZERO
    }

    /// Whether a run can be free of the cause to its end.
    fn may_be_spared(self) -> bool {
        let never_breaks = |at: &Distribution| at.longest() == Span::FOREVER;
        self.scenario.may_be_fixed()
            || self.process.failure_rate < 1.0
            || self.scenario.broken_at.as_ref().is_some_and(never_breaks)
    }

    /// Whether a run can start free of the cause.
    fn may_start_sound(self) -> bool {
        self.may_be_spared() || self.scenario.broken_at.is_some()
    }

    /// Whether a sound run can end, with exit code 0.
    fn may_complete(self) -> bool {
        let ends = match &self.process.sound_run {
            SoundRun::StaysUp => false,
            SoundRun::Initializes => true,
            SoundRun::Completes(takes) => {
                takes.as_ref().unwrap_or(&self.process.run).shortest() < Span::FOREVER
            }
        };
        ends && self.may_start_sound()
    }

    /// Whether it can stop for good with exit code 0.
    pub(super) fn may_succeed(self) -> bool {
        let stopped_cleanly =
            self.scenario.deleted_at.is_some() && self.container.shutdown_exit == Exit::SUCCESS;
        let exits_0 = self.may_complete() || self.exits().any(|exit| exit == Exit::SUCCESS);
        // A deleted pod is judged by its last exit codes, whatever its policy.
        let is_final = !self.restarts_after(Exit::SUCCESS) || self.scenario.deleted_at.is_some();
        stopped_cleanly || (exits_0 && is_final)
    }

    /// What keeps it from ever being created.
    pub(super) fn lasting_obstruction(self) -> Option<CreateFailure> {
        self.container
            .obstruction
            .filter(|_| !self.scenario.may_be_fixed() && self.scenario.broken_at.is_none())
    }

    /// The ways in which a failing run may end, by itself or by a kill.
    fn exits(self) -> impl Iterator<Item = Exit> {
        let Process { run, exit, .. } = self.process;
        let own = run.shortest() < Span::FOREVER;
        let killed = self.may_be_killed();
        let ways = [
            (own, *exit),
            (own && self.scenario.broken_at.is_some(), self.process.exit_while_running()),
            (killed, self.container.shutdown_exit),
            (killed, Exit::SIGKILL),
        ];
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

    /// Whether no run can succeed as an init container, or else stay up and ready.
    pub(super) fn is_never_sound(self) -> bool {
        let Self { container, scenario, .. } = self;
        let Container { role, run, exit, healthy_after, healthy_until, .. } = container;
        // A new kubelet takes every probe to have passed, and waits for no hook.
        let has_one_kubelet = scenario.kubelet_restarted_at.is_none();
        if has_one_kubelet && container.impassable_probe().is_some() {
            return true;
        }
        // What has ended before the cause begins is not struck by it.
        let breaks = scenario.broken_at.is_some();
        if self.may_be_spared() || (breaks && self.process.is_meant_to_end()) {
            return false;
        }
        if *role == Role::Init {
            return *exit != Exit::SUCCESS || run.shortest() == Span::FOREVER;
        }
        let last_chance = match container.first_killing_probe() {
            // A new kubelet counts the failures afresh.
            Some(probe) if has_one_kubelet => {
                let seen = self.longest_hold_up() + RELIST_PERIOD;
                let passes = probe.longest_stride() * probe.failure_threshold.into();
                (probe.initial_delay.max(seen) + passes).min(Span::LONGEST)
            }
            None if container.readiness.is_none() => Span::FOREVER,
            _ => Span::LONGEST,
        };
        let watched = [ProbeKind::Liveness, ProbeKind::Readiness]
            .into_iter()
            .any(|kind| container.working_probe(kind).is_some());
        let may_skip_start = breaks || !has_one_kubelet;
        run.longest() < Span::FOREVER
            || *exit == Exit::StartError
            || (container.post_start_fails && !may_skip_start)
            || (healthy_after.shortest() > last_chance && (watched || !may_skip_start))
            || (healthy_until.longest() < Span::FOREVER && watched)
    }

    /// A sidecar is stopped once the pod's other containers have ended.
    pub(super) fn may_stop_with_pod(self) -> bool {
        self.container.role == Role::Sidecar && self.scenario.allows_a_final_exit()
    }

    /// No run is shorter.
    pub(super) fn shortest_run(self) -> Span {
        let Self { scenario, container, .. } = self;
        let cut_short = self.may_stop_with_pod()
            || self.may_complete()
            || scenario.broken_at.is_some()
            || scenario.has_restart_all_rule;
        if cut_short || container.exit == Exit::StartError || self.may_be_killed() {
            Span::ZERO
        } else {
            container.run.shortest()
        }
    }

    /// No two restarts are closer together. A probe kill or a new kubelet can skip the wait.
    pub(super) fn shortest_lap(self) -> Span {
        let skips = self.may_be_probe_killed()
            || self.scenario.kubelet_restarted_at.is_some()
            || self.scenario.has_restart_all_rule;
        if skips { Span::ZERO } else { self.scenario.curve().first }
    }

    /// The longest that one sync can spend on starts, and on killing other containers.
    pub(super) fn longest_hold_up(self) -> Span {
        let Self { scenario, index, .. } = self;
        let mut others = scenario.container_bounds().filter(|other| other.index != index);
        if scenario.may_restart_whole_pod() || others.any(|other| other.may_be_probe_killed()) {
            return Span::FOREVER;
        }
        let start = |c: &Container| {
            let kill = c.post_start_fails.then(|| c.pre_stop.longest() + c.shutdown.longest());
            scenario.start_lag.longest() + c.post_start.longest() + kill.unwrap_or_default()
        };
        scenario.containers.iter().map(start).fold(scenario.first_start.longest(), |a, b| a + b)
    }

    pub(super) fn may_restart(self, times: u32) -> bool {
        self.most_restarts().is_none_or(|most| most >= times)
    }

    /// The most times that it restarts in one pod, if there is a limit.
    pub(super) fn most_restarts(self) -> Option<u32> {
        // A sound run can succeed, which a policy or a rule may answer for ever.
        let repeats = self.may_complete() && self.restarts_after(Exit::SUCCESS);
        if repeats || self.scenario.may_restart_whole_pod() {
            return None;
        }
        // After a probe kill, a policy other than Never restarts it whatever the exit code.
        let policy = self.container.policy(self.scenario.restart_policy);
        let kill_restarts = policy != RestartPolicy::Never && self.may_be_probe_killed();
        if !kill_restarts && !self.exits().any(|exit| self.restarts_after(exit)) {
            return Some(0);
        }
        self.restarts_until_steady().into_iter().chain(self.restarts_until_fixed()).min()
    }

    /// The limit when its lists of times end in a run that stays up.
    fn restarts_until_steady(self) -> Option<u32> {
        let Container { run, healthy_after, healthy_until, exit, startup, liveness, .. } =
            self.container;
        let killed = self.may_be_probe_killed();
        // After a liveness kill, that probe can look at the next run before its startup probe does.
        let hangs = healthy_until.shortest() < Span::FOREVER || self.scenario.broken_at.is_some();
        let unguarded = (hangs && startup.and(*liveness).is_some()) || self.may_be_probed_early();
        let stays_up = *exit != Exit::StartError
            && !self.container.post_start_fails
            && run.steady_range().0 == Span::FOREVER
            && !(killed
                && (healthy_after.steady_range().1 > self.container.allowed_warm_up()
                    || healthy_until.steady_range().0 < Span::FOREVER
                    || unguarded));
        // The first such run may still fall to the failures that it inherits.
        stays_up.then(|| match killed {
            true => run.lead_in().max(healthy_after.lead_in()).max(healthy_until.lead_in()),
            false => run.lead_in().saturating_sub(1),
        })
    }

    /// The limit when a fix is sure to come: one restart for each run that can start before it.
    fn restarts_until_fixed(self) -> Option<u32> {
        let fix = self.scenario.fixed_at.as_ref().map(Distribution::longest);
        let fix = fix.filter(|&fix| fix < Span::FOREVER)?;
        if self.container.obstruction.is_some() && self.scenario.broken_at.is_none() {
            return Some(self.may_be_probed_early().into());
        }
        let curve = self.scenario.curve();
        let run = self.shortest_run();
        let killed = self.may_be_probe_killed();
        let new_kubelet = self.scenario.kubelet_restarted_at.is_some();
        let last =
            if killed || new_kubelet || self.may_be_reset() { curve.first } else { curve.cap };
        let mut runs = 0;
        let mut start = Span::ZERO;
        for wait in [Span::ZERO].into_iter().chain(curve.delays().filter(|&wait| wait < last)) {
            runs += u64::from(start < fix);
            start = start + run + wait;
        }
        runs += (fix - start).as_millis().div_ceil((run + last).as_millis());
        // A new kubelet ends one wait, starts the back-off afresh, and may kill a sound run.
        runs += 2 * u64::from(new_kubelet) + u64::from(self.may_be_probed_early());
        // After probe kills a wait counts from the exit before, so two restarts can share it.
        u32::try_from(if killed { 2 * runs } else { runs }).ok()
    }

    /// Whether its back-off record can grow old enough to be forgotten.
    fn may_be_reset(self) -> bool {
        // No wait overruns by as much, in any version.
        let overrun = self.scenario.kubelet.resync_interval().max(RETRY_PERIOD * 2);
        let waiting = self.scenario.curve().cap + overrun + self.longest_hold_up() * 3;
        // A sidecar that is down holds the regular containers back.
        let held_back = self.scenario.containers.iter().any(|c| c.role == Role::Sidecar);
        held_back || self.container.run.longest() + waiting >= RESET_AFTER
    }
}
