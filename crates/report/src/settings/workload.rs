//! Choosing one workload from the manifests, and applying the pod's settings to it.

use crashloop_kernel::{Job, RestartPolicy, Setup, Span, Workload};
use crashloop_kube::manifest::{self, Manifest};

use super::values::{self, Parsed, parsed};
use crate::error::{Error, Result};
use crate::remarks::Remarks;
use crate::render::words;
use crate::source::Source;

#[derive(Clone, Debug, Default)]
pub(crate) struct PodSettings {
    pub files: Vec<Source>,
    pub name: Option<String>,
    pub restart_policy: Option<RestartPolicy>,
    grace: Option<Span>,
    backoff_limit: Option<u32>,
    active_deadline: Option<Span>,
    parallelism: Option<u32>,
}

impl PodSettings {
    /// Takes the setting, and says whether it is one of these.
    pub(super) fn set(&mut self, name: &str, text: &str) -> Parsed<bool> {
        match name {
            "name" => self.name = Some(text.to_owned()),
            "restart-policy" => self.restart_policy = Some(values::restart_policy(text)?),
            "grace" => self.grace = Some(parsed(text)?),
            "backoff-limit" => self.backoff_limit = Some(values::count(text, 0..=u32::MAX)?),
            "active-deadline" => self.active_deadline = Some(values::positive_time(text)?),
            "parallelism" => self.parallelism = Some(values::count(text, 1..=Job::MOST_PODS)?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The workload that `-f` and `--name` pick, with its file and line.
    pub(crate) fn choose(&self, remarks: &mut Remarks) -> Result<Option<(String, Manifest)>> {
        if self.files.is_empty() {
            return Ok(None);
        }
        let mut found = Vec::new();
        for file in &self.files {
            found.extend(file.read(manifest::read)?.into_iter().map(|one| (file, one)));
        }
        if found.is_empty() {
            let names: Vec<_> = self.files.iter().map(Source::name).collect();
            let problem = "there is no Pod, Deployment, ReplicaSet, StatefulSet, DaemonSet, Job \
                           or CronJob here; give a file that has one";
            return Err(Error::input(names.join(", "), problem));
        }

        let choices = |found: &[(&Source, Manifest)]| {
            let one_namespace = found.iter().all(|(_, one)| one.namespace == found[0].1.namespace);
            words::some_of(
                found.iter().map(|(_, one)| names(one)[if one_namespace { 1 } else { 3 }].clone()),
            )
        };
        if let Some(wanted) = &self.name {
            let all = choices(&found);
            found
                .retain(|(_, one)| names(one).iter().any(|name| name.eq_ignore_ascii_case(wanted)));
            if found.is_empty() {
                return Err(Error::input(
                    "--name",
                    format!("there is no workload {wanted:?}; the files hold {all}"),
                ));
            }
        }
        // As with `kubectl apply`, a later object replaces an earlier one of the same name.
        if found.iter().any(|(_, one)| names(one) != names(&found[0].1)) {
            let (count, all) = (found.len(), choices(&found));
            return Err(Error::Usage(format!(
                "the files hold {count} workloads; choose one with --name: {all}"
            )));
        }
        Ok(found.pop().map(|(file, manifest)| {
            remarks.warn_about(file.name(), &manifest.warnings);
            (file.place(manifest.line), manifest)
        }))
    }

    pub(super) fn apply(&self, setup: &mut Setup, has_manifest: bool) -> Result<()> {
        let job_flags = [
            ("--backoff-limit", self.backoff_limit.is_some()),
            ("--active-deadline", self.active_deadline.is_some()),
            ("--parallelism", self.parallelism.is_some()),
        ];
        if let Some((flag, _)) = job_flags.into_iter().find(|&(_, given)| given) {
            if !has_manifest {
                (setup.workload, setup.restart_policy) =
                    (Workload::Job(Job::default()), RestartPolicy::Never);
            }
            let Workload::Job(job) = &mut setup.workload else {
                let kind = setup.workload.kind();
                return Err(Error::input(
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

/// Every way to name a workload, from the shortest to the fullest.
fn names(manifest: &Manifest) -> [String; 4] {
    let (kind, name) = (manifest.kind.to_lowercase(), &manifest.name);
    let namespace = manifest.namespace.as_deref().unwrap_or("default");
    [
        name.clone(),
        format!("{kind}/{name}"),
        format!("{namespace}/{name}"),
        format!("{namespace}/{kind}/{name}"),
    ]
}
