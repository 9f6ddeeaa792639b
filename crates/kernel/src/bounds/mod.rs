//! What can be proved about every trial of a scenario without running one.
//!
//! A sample in which nothing happened is no proof, so "never" rests on these bounds alone. They err
//! on the side of "may happen", and property tests hold each of them against simulated trials.

mod container;
mod reason;

use container::ContainerBounds;
pub use reason::NeverReason;

use crate::backoff::RESET_AFTER;
use crate::{
    BackOffModel, Container, CreateFailure, CronJob, Job, RestartPolicy, Role, Scenario, Setup,
    Span, Workload,
};

/// Housekeeping may be this late in deleting a record.
const HOUSEKEEPING_LAG: Span = Span::from_secs(2);
/// The Job controller hears of a restart within this: one relist and one batch, and a little more.
const JOB_CONTROLLER_LAG: Span = Span::from_millis(2100);

impl Scenario {
    /// Why RESTARTS can never reach `count`, if that can be proved.
    ///
    /// ```
    /// use crashloop_kernel::{Container, NeverReason, Setup};
    ///
    /// let mut app = Container::new("app");
    /// app.run = "2s,2s,forever".parse()?;
    /// let scenario = Setup::new(vec![app]).validate()?;
    /// assert_eq!(scenario.why_never_restarts(2), None);
    /// assert!(matches!(scenario.why_never_restarts(3), Some(NeverReason::StaysUp { restarts: 2, .. })));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn why_never_restarts(&self, count: u32) -> Option<NeverReason> {
        let too_few = |restarts: &u32| *restarts < count;
        let by_job = self.job_restart_limit().filter(too_few);
        match self.most_restarts().filter(too_few) {
            Some(restarts) if by_job.is_none_or(|limit| restarts <= limit) => {
                Some(self.why_no_more_than(restarts))
            }
            _ => by_job.map(|restarts| NeverReason::JobLimit { restarts }),
        }
    }

    /// Why no wait can ever be at the cap, if that can be proved.
    pub fn why_never_capped(&self) -> Option<NeverReason> {
        if self.may_back_off_without_a_run() {
            return None;
        }
        let delays: Vec<Span> = self.curve().delays().collect();
        // The kubelet writes the first delay at the first restart, the docs rules at the first exit.
        let needed = delays.len() as u32 - u32::from(self.rules == BackOffModel::Docs);
        if let Some(obstacle) = self.why_never_restarts(needed) {
            return Some(obstacle);
        }

        // To reach the cap, a record must outlive a run and the wait before the last doubling.
        let longest = match (self.rules, delays.iter().rev().nth(1)) {
            (BackOffModel::Docs, None) => return None,
            (BackOffModel::Docs, Some(_)) => RESET_AFTER - Span::from_millis(1),
            (BackOffModel::Kubelet, None) => RESET_AFTER,
            (BackOffModel::Kubelet, Some(&delay)) => RESET_AFTER + HOUSEKEEPING_LAG - delay,
        };
        self.always_resets(needed, longest)
    }

    /// Why STATUS can never read CrashLoopBackOff or ImagePullBackOff, if that can be proved.
    pub fn why_never_backs_off(&self) -> Option<NeverReason> {
        if self.may_back_off_without_a_run() {
            return None;
        }
        // The kubelet does not wait before a container's first restart.
        let needed = if self.rules == BackOffModel::Docs { 1 } else { 2 };
        if !self.runnable().any(|bounds| bounds.may_restart(needed)) {
            return self.most_restarts().map(|restarts| self.why_no_more_than(restarts));
        }
        self.always_resets(needed, RESET_AFTER).filter(|_| self.rules == BackOffModel::Kubelet)
    }

    /// Whether the reset comes during the wait at the cap in some loop, so that the delays begin again.
    pub fn reset_cuts_wait(&self) -> bool {
        let cut_short = |bounds: ContainerBounds<'_>| {
            let Container { run, .. } = bounds.container;
            bounds.may_restart(u32::MAX)
                && !bounds.may_be_killed()
                && run.longest() < Span::FOREVER
                && (RESET_AFTER - self.curve().cap..RESET_AFTER).contains(&run.steady_range().0)
        };
        self.rules == BackOffModel::Kubelet && self.runnable().any(cut_short)
    }

    /// Why the pod, its Job or its first rollout can never succeed, if that can be proved.
    pub fn why_never_succeeds(&self) -> Option<NeverReason> {
        self.never_created().or_else(|| {
            if self.workload.has_rollout() {
                // One Ready moment may be enough for it.
                return None;
            }
            let fails = |bounds: ContainerBounds<'_>| {
                bounds.container.role != Role::Sidecar && !bounds.may_succeed()
            };
            Some(NeverReason::NeverSucceeds { container: self.container_bounds().position(fails)? })
        })
    }

    /// Why the pod or its Job can never fail, if that can be proved. For a Deployment with a
    /// deadline nothing is claimed: [`Scenario::wait_for`] tells how its rollout ends.
    pub fn why_never_fails(&self) -> Option<NeverReason> {
        let never_created = self.never_created();
        // While a container is missing the pod stays Pending, unless an init container fails it.
        let pod_may_fail = self.runnable().any(|bounds| {
            bounds.may_fail_for_good()
                && (never_created.is_none() || bounds.container.role == Role::Init)
        });
        let controller_may_fail = match &self.workload {
            Workload::Deployment(deployment) => deployment.progress_deadline < Span::FOREVER,
            Workload::Job(job) | Workload::CronJob(CronJob { job, .. }) => {
                self.may_exceed_limits(job)
            }
            Workload::Pod
            | Workload::ReplicaSet(_)
            | Workload::StatefulSet(_)
            | Workload::DaemonSet(_) => false,
        };
        let otherwise = match self.job().and(self.most_restarts()) {
            _ if !self.runnable().any(ContainerBounds::may_fail) => NeverReason::NothingFails,
            Some(restarts) => NeverReason::StaysUp { restarts },
            None => NeverReason::NothingGivesUp,
        };
        (!pod_may_fail && !controller_may_fail && self.active_deadline.is_none())
            .then(|| never_created.unwrap_or(otherwise))
    }

    /// Whether the pod may reach Succeeded or Failed because its containers have stopped for good.
    pub fn may_end(&self) -> bool {
        let with_role = |role| self.runnable().filter(move |bounds| bounds.container.role == role);
        with_role(Role::Init).any(ContainerBounds::may_stay_down)
            || (self.never_created().is_none()
                && with_role(Role::App).all(ContainerBounds::may_stay_down))
    }

    /// Whether a probe can kill the container at this index, also through an outage or a new
    /// kubelet. `false` is a proof; `true` only means that there is none.
    pub fn probe_may_kill(&self, container: usize) -> bool {
        self.container_bounds().nth(container).is_some_and(ContainerBounds::may_be_probe_killed)
    }

    /// Whether the kubelet can stop the container at this index while it runs, so that its
    /// `preStop` hook and its shutdown count. `false` is a proof.
    pub fn may_stop(&self, container: usize) -> bool {
        let stops_pod = self.job().is_some()
            || self.deleted_at.or(self.active_deadline).is_some()
            || self.has_restart_all_rule;
        self.container_bounds()
            .nth(container)
            .is_some_and(|bounds| stops_pod || bounds.may_be_killed() || bounds.may_stop_with_pod())
    }

    /// Why the pod can never be Ready for good, if that can be proved.
    pub fn why_never_ready(&self) -> Option<NeverReason> {
        self.never_created().or_else(|| {
            let container = self.container_bounds().position(ContainerBounds::is_never_sound)?;
            Some(NeverReason::NeverSound { container })
        })
    }

    fn container_bounds(&self) -> impl Iterator<Item = ContainerBounds<'_>> {
        // No `..` here, so that a new field must be judged.
        let Setup {
            // The bounds read these.
            containers: _,
            restart_policy: _,
            active_deadline: _,
            workload: _,
            version: _,
            kubelet: _,
            rules: _,
            first_start: _,
            start_lag: _,
            broken_at: _,
            fixed_at: _,
            deleted_at: _,
            node_lost_at: _,
            kubelet_restarted_at: _,
            // These only make a kill or a replacement slower, which no bound limits.
            grace: _,
            unreachable_toleration: _,
        } = &**self;
        (0..self.containers.len()).map(|index| ContainerBounds::new(self, index))
    }

    /// The containers that can run: those before the first init container that is never created.
    fn runnable(&self) -> impl Iterator<Item = ContainerBounds<'_>> {
        let created = |bounds: &ContainerBounds<'_>| bounds.lasting_obstruction().is_none();
        self.container_bounds()
            .take_while(move |bounds| bounds.container.role == Role::App || created(bounds))
            .filter(created)
    }

    /// The reason, if each container that restarts `needed` times has only runs of over `longest`.
    fn always_resets(&self, needed: u32, longest: Span) -> Option<NeverReason> {
        let mut looping = self.runnable().filter(|bounds| bounds.may_restart(needed));
        let first = looping.next()?;
        let resets = |bounds: ContainerBounds<'_>| bounds.shortest_run() > longest;
        (resets(first) && looping.all(resets))
            .then_some(NeverReason::ResetFirst { container: first.index, longest })
    }

    /// A failed pull has a back-off of its own. And once a container has exited, each failure to
    /// create it moves its crash back-off on.
    fn may_back_off_without_a_run(&self) -> bool {
        let mut obstructions = self.containers.iter().filter_map(|c| c.obstruction);
        obstructions.any(|failure| failure == CreateFailure::Pull || self.broken_at.is_some())
    }

    /// Whether containers can be restarted that have not failed themselves.
    fn may_restart_whole_pod(&self) -> bool {
        // A probe kill can stop the whole pod, and a rule can then bring it back.
        let revives = |bounds: ContainerBounds<'_>| {
            !bounds.container.restart_rules.is_empty() && bounds.may_be_probe_killed()
        };
        // A new kubelet restarts a sidecar that the last one had stopped along with its pod.
        let interrupts_stop = self.kubelet_restarted_at.is_some()
            && self.container_bounds().any(ContainerBounds::may_stop_with_pod);
        self.has_restart_all_rule || interrupts_stop || self.container_bounds().any(revives)
    }

    /// Whether some container's policy lets it stop for good, which can stop the sidecars.
    pub(crate) fn allows_a_final_exit(&self) -> bool {
        self.containers.iter().any(|c| c.policy(self.restart_policy) != RestartPolicy::Always)
    }

    fn may_be_fixed(&self) -> bool {
        self.fixed_at.as_ref().is_some_and(|at| at.shortest() < Span::FOREVER)
    }

    fn never_created(&self) -> Option<NeverReason> {
        self.container_bounds().find_map(|bounds| {
            let obstruction = bounds.lasting_obstruction()?;
            Some(NeverReason::NeverCreated { container: bounds.index, obstruction })
        })
    }

    /// The most restarts in one pod, if its containers set a limit.
    fn most_restarts(&self) -> Option<u32> {
        self.runnable().try_fold(0_u32, |sum, bounds| sum.checked_add(bounds.most_restarts()?))
    }

    fn why_no_more_than(&self, restarts: u32) -> NeverReason {
        let left_down = self.runnable().find(|bounds| restarts == 0 && bounds.may_stay_down());
        self.never_created()
            .or(left_down.map(|bounds| NeverReason::NotRestarted { container: bounds.index }))
            .unwrap_or(NeverReason::StaysUp { restarts })
    }

    /// The restart count at which a Job deletes its pod. The controller is a little behind, so
    /// that is a limit only if one container loops, and its next restart is further off.
    fn job_restart_limit(&self) -> Option<u32> {
        let job = self.job().filter(|_| self.restart_policy == RestartPolicy::OnFailure)?;
        let mut looping = self.runnable().filter(|bounds| bounds.may_restart(1));
        let only = looping.next().filter(|_| looping.next().is_none())?;
        (only.shortest_lap() > only.longest_hold_up() + JOB_CONTROLLER_LAG)
            .then(|| job.restart_limit())
    }

    /// Whether a Job can fail even if none of its pods does.
    fn may_exceed_limits(&self, job: &Job) -> bool {
        let restarts = self.most_restarts().and_then(|each| each.checked_mul(job.width()));
        self.deleted_at.or(self.node_lost_at).or(job.active_deadline).is_some()
            || (self.restart_policy == RestartPolicy::OnFailure
                && restarts.is_none_or(|restarts| restarts >= job.restart_limit()))
    }
}
