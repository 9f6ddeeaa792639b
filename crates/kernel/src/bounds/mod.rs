//! What can be proved about every trial of a scenario without running one.
//!
//! A sample in which nothing happened is no proof, so "never" rests on these bounds alone. They err
//! on the side of "may happen", and property tests hold each of them against simulated trials.

mod container;

use container::ContainerBounds;

use crate::backoff::RESET_AFTER;
use crate::{BackOffModel, CreateFailure, Job, RestartPolicy, Role, Scenario, Span, Workload};

/// Why something can never happen. `container` is an index into the scenario's containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum NeverReason {
    /// The container is never created.
    #[non_exhaustive]
    NeverCreated { container: usize, obstruction: CreateFailure },
    /// Its restart policy does not restart it after the way in which it exits.
    #[non_exhaustive]
    NotRestarted { container: usize },
    /// The containers stay up, after at most `restarts` restarts.
    #[non_exhaustive]
    StaysUp { restarts: u32 },
    /// The Job fails, and deletes its pod, at `restarts` restarts.
    #[non_exhaustive]
    JobLimit { restarts: u32 },
    /// Runs of over `longest` are reset before the delay can double to the cap.
    #[non_exhaustive]
    ResetFirst { container: usize, longest: Span },
    /// The container never stays up, or never passes its probes.
    #[non_exhaustive]
    NeverSound { container: usize },
    /// The kubelet restarts whatever fails, and no controller has a limit.
    NothingGivesUp,
    /// No container fails.
    NothingFails,
}

/// Housekeeping may be this late in deleting a record.
const HOUSEKEEPING_LAG: Span = Span::from_secs(2);
/// The Job controller hears of a restart within this: one relist and one batch.
const JOB_CONTROLLER_LAG: Span = Span::from_secs(2);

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
        if self.containers.iter().any(|c| c.obstruction == Some(CreateFailure::Pull)) {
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
        let mut looping = self.runnable().filter(|bounds| bounds.may_restart(needed));
        let first = looping.next()?;
        let resets = |bounds: ContainerBounds<'_>| bounds.shortest_run() > longest;
        (resets(first) && looping.all(resets))
            .then_some(NeverReason::ResetFirst { container: first.index, longest })
    }

    /// Why the pod or its Job can never fail, if that can be proved. For a Deployment with a
    /// deadline nothing is claimed: [`Scenario::roll_out`] tells how its rollout ends.
    pub fn why_never_fails(&self) -> Option<NeverReason> {
        let never_created = self.never_created();
        // While a container is missing the pod stays Pending, unless an init container fails it.
        let pod_may_fail = self.runnable().any(|bounds| {
            bounds.may_fail_for_good()
                && (never_created.is_none() || bounds.container.role == Role::Init)
        });
        let controller_may_fail = match &self.workload {
            Workload::Deployment(deployment) => deployment.progress_deadline < Span::FOREVER,
            Workload::Job(job) => self.may_exceed_limits(job),
            _ => false,
        };
        let otherwise = match self.job().and(self.most_restarts()) {
            _ if !self.runnable().any(ContainerBounds::may_fail) => NeverReason::NothingFails,
            Some(restarts) => NeverReason::StaysUp { restarts },
            None => NeverReason::NothingGivesUp,
        };
        (!pod_may_fail && !controller_may_fail).then(|| never_created.unwrap_or(otherwise))
    }

    /// Why the pod can never be Ready for good, if that can be proved.
    pub fn why_never_ready(&self) -> Option<NeverReason> {
        if self.may_be_fixed() {
            return None;
        }
        self.never_created().or_else(|| {
            let container = self.container_bounds().position(ContainerBounds::is_never_sound)?;
            Some(NeverReason::NeverSound { container })
        })
    }

    fn container_bounds(&self) -> impl Iterator<Item = ContainerBounds<'_>> {
        (0..self.containers.len()).map(|index| ContainerBounds::new(self, index))
    }

    /// The containers that can run: those before the first init container that is never created.
    fn runnable(&self) -> impl Iterator<Item = ContainerBounds<'_>> {
        let created = |bounds: &ContainerBounds<'_>| bounds.lasting_obstruction().is_none();
        self.container_bounds()
            .take_while(move |bounds| bounds.container.role == Role::App || created(bounds))
            .filter(created)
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
