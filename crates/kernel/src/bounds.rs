//! What can be proved about every trial of a scenario without running one.
//!
//! A sample in which nothing happened is no proof, so "never" rests on these bounds alone.

use crate::backoff::RESET_AFTER;
use crate::{
    Container, Exit, Obstruction, Probe, RestartPolicy, Role, Rules, Scenario, Span, Workload,
};

/// Why something can never happen. `container` is an index into the scenario's containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Obstacle {
    /// The container is never created.
    #[non_exhaustive]
    NeverCreated { container: usize, obstruction: Obstruction },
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
const HOUSEKEEPING_SLACK: Span = Span::from_secs(2);

impl Container {
    /// Whether a probe can kill it: false only if it is healthy before the last chance, always.
    pub fn may_be_probe_killed(&self) -> bool {
        let slowest = self.healthy_after.longest();
        let last_chance = |probe: &Probe| {
            // A self-exit can hand its failures on, so then one more may be enough.
            let inherits = self.run.shortest() < Span::FOREVER
                && self.run.shortest() <= slowest + probe.period + Span::SECOND;
            let further = if inherits { 0 } else { probe.failure_threshold - 1 };
            // The start is cut to a whole second, so the initial delay can be up to 1 s short.
            (probe.initial_delay - Span::SECOND) + probe.period * further.into()
        };
        // Once a startup probe has passed, the app is healthy and liveness passes too.
        self.startup.or(self.liveness).is_some_and(|probe| slowest > last_chance(&probe))
    }

    /// The most times that it restarts in one pod, if there is a limit.
    fn most_restarts(&self, pod: RestartPolicy) -> Option<u32> {
        let after_kill = self.policy(pod) != RestartPolicy::Never
            || [self.shutdown_exit, Exit::SIGKILL]
                .iter()
                .any(|&exit| self.restarts_after(exit, pod));
        if self.may_be_probe_killed() && after_kill {
            return None;
        }
        if !self.restarts_after(self.exit, pod) {
            return Some(0);
        }
        let endless = self.exit != Exit::StartError && self.run.ends_in_forever();
        endless.then(|| self.run.lead_in().saturating_sub(1))
    }

    fn may_exit(&self) -> bool {
        self.run.shortest() < Span::FOREVER || self.exit == Exit::StartError
    }

    fn may_fail(&self) -> bool {
        self.may_be_probe_killed() || (self.may_exit() && self.exit != Exit::SUCCESS)
    }
}

impl Scenario {
    fn indexed(&self) -> impl Iterator<Item = (usize, &Container)> {
        self.containers.iter().enumerate()
    }

    /// What keeps a container from ever being created.
    fn lasting_obstruction(&self, container: &Container) -> Option<Obstruction> {
        container.obstruction.filter(|_| self.fixed_at.is_none())
    }

    /// The containers that can run: those before the first init container that is never created.
    fn runnable(&self) -> impl Iterator<Item = (usize, &Container)> {
        let created = |(_, c): &(usize, &Container)| self.lasting_obstruction(c).is_none();
        self.indexed()
            .take_while(move |item| item.1.role == Role::App || created(item))
            .filter(created)
    }

    fn never_created(&self) -> Option<Obstacle> {
        self.indexed().find_map(|(container, spec)| {
            Some(Obstacle::NeverCreated { container, obstruction: self.lasting_obstruction(spec)? })
        })
    }

    /// Why RESTARTS can never reach `count`, if that can be proved.
    pub fn why_never_restarts(&self, count: u32) -> Option<Obstacle> {
        let limits = self.runnable().map(|(_, c)| c.most_restarts(self.restart_policy));
        match limits.map(|limit| limit.map(u64::from)).sum::<Option<u64>>() {
            Some(restarts) if restarts < count.into() => {
                let unrestarted = self.runnable().find(|(_, c)| {
                    restarts == 0 && (c.may_fail() || (c.role == Role::App && c.may_exit()))
                });
                let not_restarted =
                    unrestarted.map(|(container, _)| Obstacle::NotRestarted { container });
                let stays_up = Obstacle::StaysUp { restarts: restarts as u32 };
                Some(self.never_created().or(not_restarted).unwrap_or(stays_up))
            }
            _ => self
                .job_restart_limit()
                .filter(|&restarts| restarts < count)
                .map(|restarts| Obstacle::JobLimit { restarts }),
        }
    }

    /// The controller is a second or two behind, so the limit is sure only if the next restart of
    /// the one looping container is further off than that.
    fn job_restart_limit(&self) -> Option<u32> {
        let job = self.job().filter(|_| self.restart_policy == RestartPolicy::OnFailure)?;
        let looping =
            self.runnable().filter(|(_, c)| c.most_restarts(self.restart_policy) != Some(0));
        (looping.count() == 1 && self.curve().first >= Span::from_secs(3))
            .then(|| job.restart_limit())
    }

    /// Why no wait can ever be at the cap, if that can be proved.
    pub fn why_never_capped(&self) -> Option<Obstacle> {
        if self.containers.iter().any(|c| c.obstruction == Some(Obstruction::Pull)) {
            return None;
        }
        let delays: Vec<Span> = self.curve().delays().collect();
        // The kubelet writes the first delay at the first restart, the docs rules at the first exit.
        let needed = delays.len() as u32 - u32::from(self.rules == Rules::Docs);
        if let Some(obstacle) = self.why_never_restarts(needed.max(1)) {
            return Some(obstacle).filter(|_| needed > 0);
        }
        // To reach the cap, a record must outlive a run and the wait before the last doubling.
        let longest = match (self.rules, delays.iter().rev().nth(1)) {
            (Rules::Docs, None) => return None,
            (Rules::Docs, Some(_)) => RESET_AFTER - Span::from_millis(1),
            (_, None) => RESET_AFTER,
            (_, Some(&delay)) => RESET_AFTER + HOUSEKEEPING_SLACK - delay,
        };
        let mut looping = self
            .runnable()
            .filter(|(_, c)| c.most_restarts(self.restart_policy) != Some(0))
            .peekable();
        let container = looping.peek()?.0;
        looping
            .all(|(_, c)| {
                c.run.shortest() > longest && c.exit != Exit::StartError && !c.may_be_probe_killed()
            })
            .then_some(Obstacle::ResetFirst { container, longest })
    }

    /// Why the pod, its Job or its rollout can never fail, if that can be proved.
    pub fn why_never_fails(&self) -> Option<Obstacle> {
        let policy = self.restart_policy;
        let mut failing = self.runnable().map(|(_, c)| c).filter(|c| c.may_fail()).peekable();
        let nothing_fails = failing.peek().is_none();
        let otherwise = |obstacle| Some(self.never_created().unwrap_or(obstacle));
        match &self.workload {
            Workload::Deployment(_) => None,
            Workload::Job(job) => {
                let disturbed =
                    self.deleted_at.or(self.node_lost_at).or(job.active_deadline).is_some();
                let restarts = self.why_never_restarts(1).is_none();
                if nothing_fails && !disturbed && !restarts {
                    otherwise(Obstacle::NothingFails)
                } else {
                    None
                }
            }
            _ if nothing_fails => otherwise(Obstacle::NothingFails),
            _ => failing
                .all(|c| {
                    c.policy(policy) != RestartPolicy::Never
                        || (c.restarts_after(c.exit, policy) && !c.may_be_probe_killed())
                })
                .then_some(Obstacle::NothingGivesUp),
        }
    }

    /// Why the pod can never be Ready for good, if that can be proved.
    pub fn why_never_ready(&self) -> Option<Obstacle> {
        if self.fixed_at.is_some() {
            return None;
        }
        let unsound = |c: &Container| {
            let always_exits = c.run.longest() < Span::FOREVER || c.exit == Exit::StartError;
            match c.role {
                Role::Init => c.exit != Exit::SUCCESS || c.run.shortest() == Span::FOREVER,
                Role::Sidecar | Role::App => {
                    let probed = c.probes().next().is_some();
                    always_exits || (probed && c.healthy_after.shortest() == Span::FOREVER)
                }
            }
        };
        let container = self.containers.iter().position(unsound);
        self.never_created().or(container.map(|container| Obstacle::NeverSound { container }))
    }
}
