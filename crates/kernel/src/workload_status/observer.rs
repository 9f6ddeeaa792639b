//! Keeps a workload's status from the events of its pods (calculateStatus, syncRolloutStatus).

use std::ops::ControlFlow;

use super::status::{Progressing, WorkloadStatus};
use crate::sampler::Sampler;
use crate::{
    Deployment, Detail, End, Event, EventKind, Instant, Scenario, Span, Timing, Tracker, Trial,
    Workload,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Replica {
    Missing,
    Unready,
    AvailableFrom(Instant),
    Available,
}

pub(super) struct StatusObserver<'s> {
    scenario: &'s Scenario,
    deployment: Option<&'s Deployment>,
    /// How long after its progress deadline the controller looks.
    check_lag: Span,
    replicas: Vec<Replica>,
    status: WorkloadStatus,
    deadline: Instant,
    removal: Instant,
    /// The earliest moment at which the status changes with no event.
    due: Instant,
    /// Each status, and when it began.
    pub history: Vec<(Instant, WorkloadStatus)>,
}

impl<'s> StatusObserver<'s> {
    pub(super) fn new(
        scenario: &'s Scenario,
        deployment: Option<&'s Deployment>,
        replicas: u32,
        timing: Timing,
    ) -> Self {
        let slots = scenario.job().map_or(replicas, |job| job.width());
        Self {
            scenario,
            deployment,
            check_lag: Sampler::new(timing).late(Span::SECOND),
            replicas: vec![Replica::Missing; slots as usize],
            status: WorkloadStatus::default(),
            deadline: Instant::NEVER,
            removal: Instant::NEVER,
            due: Instant::NEVER,
            history: Vec::new(),
        }
    }

    /// Lets the time up to `until` pass, if the trial has told all that happens by then.
    pub(super) fn finish(&mut self, trial: Trial, until: Instant) {
        if matches!(trial.summary().end, End::Settled | End::Horizon) {
            self.advance(until);
        }
    }

    /// Does what is due up to and including `now`.
    fn advance(&mut self, now: Instant) {
        while self.due <= now && self.due < Instant::NEVER {
            self.sync(self.due);
        }
    }

    #[inline]
    pub(super) fn observe(&mut self, Event { at, pod, kind, .. }: Event<'_>) {
        // An event at the very deadline is in time.
        if self.due < at {
            self.advance(Instant::at(at.elapsed() - Span::from_millis(1)));
        }
        let Some(replica) = self.replicas.get_mut(pod.slot as usize) else { return };
        match kind {
            EventKind::Created => *replica = Replica::Unready,
            EventKind::Deleted { .. } if self.scenario.replaces_at_once() => {
                *replica = Replica::Missing;
            }
            EventKind::Ready(_) if *replica == Replica::Missing => return,
            EventKind::Ready(false) => *replica = Replica::Unready,
            EventKind::Ready(true) => {
                let min_ready = self.deployment.map_or(Span::ZERO, |spec| spec.min_ready);
                *replica = Replica::AvailableFrom(at + min_ready);
            }
            EventKind::JobCounts { active, succeeded, failed } => {
                (self.status.replicas, self.status.succeeded, self.status.failed) =
                    (active, succeeded, failed);
            }
            EventKind::JobComplete => self.status.completed_at = Some(at),
            EventKind::JobFailedCondition(reason) => self.status.failure = Some(reason),
            _ => return,
        }
        self.sync(at);
    }

    fn sync(&mut self, now: Instant) {
        let before = self.status;
        let (mut replicas, mut ready, mut available, mut maturing) = (0, 0, 0, Instant::NEVER);
        for replica in &mut self.replicas {
            match *replica {
                Replica::AvailableFrom(at) if at <= now => *replica = Replica::Available,
                Replica::AvailableFrom(at) => maturing = maturing.min(at),
                _ => {}
            }
            replicas += u32::from(*replica != Replica::Missing);
            ready += u32::from(matches!(replica, Replica::AvailableFrom(_) | Replica::Available));
            available += u32::from(*replica == Replica::Available);
        }
        (self.status.ready, self.status.available) = (ready, available);
        match self.scenario.job() {
            Some(job) => self.expire(now, job.ttl_after_finished),
            None => self.status.replicas = replicas,
        }
        if let Some(deployment) = self.deployment {
            let progressed =
                replicas > before.replicas || ready > before.ready || available > before.available;
            self.set_conditions(now, deployment, progressed);
        }
        self.due = maturing.min(self.deadline).min(self.removal);
        if self.history.last().is_none_or(|(_, last)| *last != self.status) {
            self.history.push((now, self.status));
        }
    }

    fn expire(&mut self, now: Instant, ttl: Option<Span>) {
        let status = &mut self.status;
        let is_finished = status.completed_at.is_some() || status.failure.is_some();
        if let Some(ttl) = ttl.filter(|_| is_finished) {
            let removal = self.removal.min(now + ttl);
            status.is_removed |= removal <= now;
            self.removal = if status.is_removed { Instant::NEVER } else { removal };
        }
    }

    fn set_conditions(&mut self, now: Instant, deployment: &Deployment, progressed: bool) {
        let (status, wanted) = (&mut self.status, self.replicas.len() as u32);
        let max_unavailable = self.scenario.update_limits().unavailable;
        status.has_minimum_availability =
            status.available >= wanted.saturating_sub(max_unavailable);
        (status.progressing, self.deadline) = if status.available == wanted
            || status.progressing == Progressing::NewReplicaSetAvailable
        {
            (Progressing::NewReplicaSetAvailable, Instant::NEVER)
        } else if progressed {
            (Progressing::ReplicaSetUpdated, now + deployment.progress_deadline + self.check_lag)
        } else if self.deadline <= now {
            (Progressing::ProgressDeadlineExceeded, Instant::NEVER)
        } else {
            return;
        };
    }
}

impl Scenario {
    /// Like [`Scenario::track`] at [`Detail::Statuses`], with `replicas` pods that each fail on
    /// their own, or with those of the scenario's Job. It also gives each status that the workload
    /// has up to `until`, with the moment when it begins.
    ///
    /// ```
    /// use std::ops::ControlFlow::Continue;
    /// use crashloop_kernel::{Container, Instant, Setup, Timing, Workload};
    ///
    /// let mut setup = Setup::new(vec![Container::new("app")]);
    /// setup.workload = Workload::DaemonSet(Default::default());
    /// let (_, statuses) =
    ///     setup.validate()?.track_workload(3, Timing::Nominal, Instant::NEVER, |_, _| Continue(()));
    /// assert_eq!(statuses.last().map(|(_, status)| status.ready), Some(3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn track_workload(
        &self,
        replicas: u32,
        timing: Timing,
        until: Instant,
        mut each: impl FnMut(&Tracker, Event<'_>) -> ControlFlow<()>,
    ) -> (Trial, Vec<(Instant, WorkloadStatus)>) {
        let replicas = replicas.clamp(1, 100);
        let deployment = match &self.workload {
            Workload::Deployment(deployment) => Some(deployment),
            _ => None,
        };
        let mut observer = StatusObserver::new(self, deployment, replicas, timing);
        let trial =
            self.track_replicas(replicas, timing, until, Detail::Statuses, |tracker, event| {
                observer.observe(event);
                each(tracker, event)
            });
        observer.finish(trial, until);
        (trial, observer.history)
    }
}
