//! The settings of the controller that owns the pod.

use crashloop_kernel::{
    ConcurrencyPolicy, CronJob, Deployment, Job, PodCount, RestartPolicy, RollingUpdate, Schedule,
    Setup, Span, Strategy, Workload,
};

use crate::error::{Error, Result};

/// What a question is about, which decides what it takes for granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Topic {
    #[default]
    Pod,
    Rollout,
    Schedule,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WorkloadSettings {
    pub replicas: Option<u32>,
    pub max_surge: Option<PodCount>,
    pub max_unavailable: Option<PodCount>,
    pub min_ready: Option<Span>,
    pub progress_deadline: Option<Span>,
    pub backoff_limit: Option<u32>,
    pub active_deadline: Option<Span>,
    pub parallelism: Option<u32>,
    pub schedule: Option<Schedule>,
    pub concurrency: Option<ConcurrencyPolicy>,
    pub starting_deadline: Option<Span>,
}

impl WorkloadSettings {
    /// Gives a pod with no manifest the controller that the settings and the topic call for.
    pub(super) fn invent(&self, setup: &mut Setup, topic: Topic) -> Result<()> {
        let of_cron_job = self.concurrency.is_some() || self.starting_deadline.is_some();
        let of_job =
            self.backoff_limit.or(self.parallelism).is_some() || self.active_deadline.is_some();
        let of_deployment = self.replicas.is_some()
            || self.max_surge.or(self.max_unavailable).is_some()
            || self.min_ready.or(self.progress_deadline).is_some();
        setup.workload = match &self.schedule {
            _ if topic == Topic::Rollout => Workload::Deployment(Deployment::default()),
            Some(schedule) => Workload::CronJob(CronJob::new(schedule.clone(), Job::default())),
            None if of_cron_job || topic == Topic::Schedule => {
                let question = "when is it due? Give it as --schedule '*/5 * * * *', or give the \
                                CronJob with -f";
                return Err(Error::Missing { setting: "schedule", question: question.to_owned() });
            }
            None if of_job => Workload::Job(Job::default()),
            None if of_deployment => Workload::Deployment(Deployment::default()),
            None => Workload::Pod,
        };
        if setup.workload.job().is_some() {
            setup.restart_policy = RestartPolicy::Never;
        }
        Ok(())
    }

    pub(super) fn apply(&self, workload: &mut Workload) -> Result<()> {
        const ROLLING: &str = "a rolling update";
        let mut editor = Editor(workload);
        editor.set("backoff-limit", "a Job", self.backoff_limit, |workload, limit| {
            workload.job_mut().map(|job| job.backoff_limit = limit)
        })?;
        editor.set("active-deadline", "a Job", self.active_deadline, |workload, deadline| {
            workload.job_mut().map(|job| job.active_deadline = Some(deadline))
        })?;
        editor.set("parallelism", "a Job", self.parallelism, |workload, pods| {
            workload.job_mut().map(|job| job.parallelism = pods)
        })?;
        editor.set("schedule", "a CronJob", self.schedule.clone(), |workload, schedule| {
            cron_job(workload).map(|cron_job| cron_job.schedule = schedule)
        })?;
        editor.set("concurrency", "a CronJob", self.concurrency, |workload, policy| {
            cron_job(workload).map(|cron_job| cron_job.concurrency = policy)
        })?;
        editor.set(
            "starting-deadline",
            "a CronJob",
            self.starting_deadline,
            |workload, time| {
                cron_job(workload).map(|cron_job| cron_job.starting_deadline = Some(time))
            },
        )?;
        editor.set("replicas", "a workload with replicas", self.replicas, |workload, count| {
            workload.set_replicas(count).then_some(())
        })?;
        editor.set("min-ready", "a workload with replicas", self.min_ready, |workload, time| {
            workload.set_min_ready(time).then_some(())
        })?;
        editor.set("max-surge", ROLLING, self.max_surge, |workload, pods| {
            rolling_update(workload).map(|update| update.max_surge = pods)
        })?;
        editor.set("max-unavailable", ROLLING, self.max_unavailable, |workload, pods| {
            rolling_update(workload).map(|update| update.max_unavailable = pods)
        })?;
        editor.set("progress-deadline", "a Deployment", self.progress_deadline, |workload, time| {
            let Workload::Deployment(deployment) = workload else { return None };
            deployment.progress_deadline = time;
            Some(())
        })
    }
}

struct Editor<'w>(&'w mut Workload);

impl Editor<'_> {
    /// Applies a flag that was given. `set` gives `None` if the workload is not its `owner`.
    fn set<T>(
        &mut self,
        flag: &str,
        owner: &str,
        value: Option<T>,
        set: impl FnOnce(&mut Workload, T) -> Option<()>,
    ) -> Result<()> {
        value.map_or(Some(()), |value| set(self.0, value)).ok_or_else(|| {
            let strategy = self.0.strategy().filter(|it| !matches!(it, Strategy::RollingUpdate(_)));
            let strategy = strategy.map(|it| format!(" with the strategy {}", it.name()));
            let found = self.0.kind().to_owned() + &strategy.unwrap_or_default();
            Error::flag(
                flag,
                format!("this is a setting of {owner}, and the workload is a {found}"),
            )
        })
    }
}

fn cron_job(workload: &mut Workload) -> Option<&mut CronJob> {
    if let Workload::CronJob(cron_job) = workload { Some(cron_job) } else { None }
}

fn rolling_update(workload: &mut Workload) -> Option<&mut RollingUpdate> {
    if let Strategy::RollingUpdate(update) = workload.strategy_mut()? { Some(update) } else { None }
}
