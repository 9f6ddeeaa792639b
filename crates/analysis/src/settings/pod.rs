//! The settings of the pod and of its Job.

use crashloop_kernel::{Job, RestartPolicy, Setup, Span, Workload};
use crashloop_kube::manifest::{Manifest, Setting};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct PodSettings {
    pub name: Option<String>,
    pub restart_policy: Option<RestartPolicy>,
    pub grace: Option<Span>,
    pub backoff_limit: Option<u32>,
    pub active_deadline: Option<Span>,
    pub parallelism: Option<u32>,
}

impl PodSettings {
    /// Drops the manifest's warnings about what these settings replace.
    pub(super) fn drop_warnings(&self, manifest: &mut Manifest) {
        let settings = [
            (Setting::RestartPolicy, self.restart_policy.is_some()),
            (Setting::Grace, self.grace.is_some()),
            (Setting::BackoffLimit, self.backoff_limit.is_some()),
            (Setting::ActiveDeadline, self.active_deadline.is_some()),
            (Setting::Parallelism, self.parallelism.is_some()),
        ];
        for (setting, _) in settings.into_iter().filter(|&(_, is_given)| is_given) {
            manifest.drop_warnings(setting, None);
        }
    }

    pub(super) fn apply(&self, setup: &mut Setup, has_manifest: bool) -> Result<()> {
        let job_flags = [
            ("backoff-limit", self.backoff_limit.is_some()),
            ("active-deadline", self.active_deadline.is_some()),
            ("parallelism", self.parallelism.is_some()),
        ];
        if let Some((flag, _)) = job_flags.into_iter().find(|&(_, given)| given) {
            if !has_manifest {
                (setup.workload, setup.restart_policy) =
                    (Workload::Job(Job::default()), RestartPolicy::Never);
            }
            let Workload::Job(job) = &mut setup.workload else {
                let kind = setup.workload.kind();
                return Err(Error::flag(
                    flag,
                    format!("this is a setting of a Job, and the manifest is a {kind}"),
                ));
            };
            job.backoff_limit = self.backoff_limit.unwrap_or(job.backoff_limit);
            job.active_deadline = self.active_deadline.or(job.active_deadline);
            job.parallelism = self.parallelism.unwrap_or(job.parallelism);
        }
        setup.restart_policy = self.restart_policy.unwrap_or(setup.restart_policy);
        setup.grace = self.grace.unwrap_or(setup.grace);
        Ok(())
    }
}
