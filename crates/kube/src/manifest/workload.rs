//! The controller around a pod (pkg/apis/apps and pkg/apis/batch: defaults and validation).

use crashloop_kernel::{Deployment, Job, Span, Workload};

use super::{Manifest, layout, pod, required, unmodelled};
use crate::yaml::Node;
use crate::{ReadError, Warning};

/// What Kubernetes stores for "no limit".
const UNLIMITED: u32 = i32::MAX.unsigned_abs();

const SUSPEND: (&str, &str) = ("suspend", "times count from when the Job is resumed");
const JOB_UNMODELLED: [(&str, &str); 5] = [
    SUSPEND,
    ("podFailurePolicy", "every failure counts towards backoffLimit, and none ends the Job early"),
    ("successPolicy", "the Job needs all its completions"),
    ("backoffLimitPerIndex", "all indexes share one back-off, and only backoffLimit ends the Job"),
    ("maxFailedIndexes", "only backoffLimit ends the Job"),
];

pub(super) fn read(object: &Node, manifest: &mut Manifest) -> Result<(), ReadError> {
    let warnings = &mut manifest.warnings;
    let mut spec = spec_of(object, warnings)?;
    manifest.setup.workload = match manifest.kind.as_str() {
        "Pod" => {
            warnings.extend(owning_job(object));
            return pod::read(spec, manifest);
        }
        "Deployment" => Workload::Deployment(deployment(spec, warnings)?),
        "Job" => Workload::Job(job(spec, warnings)?),
        "CronJob" => {
            spec = job_template(spec, warnings)?;
            Workload::Job(job(spec, warnings)?)
        }
        kind => {
            layout::REPLICA_SET.check(spec, warnings)?;
            replicas(spec, warnings)?;
            spec.count("minReadySeconds")?;
            match kind {
                "StatefulSet" => Workload::StatefulSet,
                "DaemonSet" => Workload::DaemonSet,
                _ => Workload::ReplicaSet,
            }
        }
    };
    pod::read(spec_of(required(spec, "template")?, warnings)?, manifest)
}

fn spec_of<'n>(object: &'n Node, warnings: &mut Vec<Warning>) -> Result<&'n Node, ReadError> {
    layout::OBJECT.check(object, warnings)?;
    required(object, "spec")
}

fn owning_job(pod: &Node) -> Option<Warning> {
    let owners = pod.at(&["metadata", "ownerReferences"])?.items();
    let job = owners.iter().find(|owner| owner.text("kind") == Some("Job"))?;
    Some(
        job.warning(
            "this pod belongs to a Job, whose retries and limits are not in it; pass the Job",
        ),
    )
}

fn replicas(spec: &Node, warnings: &mut Vec<Warning>) -> Result<u32, ReadError> {
    let replicas = spec.count("replicas")?.unwrap_or(1);
    if let (0, Some(entry)) = (replicas, spec.entry("replicas")) {
        warnings.push(entry.warning("replicas is 0, so no pod runs; the answer is for 1"));
    }
    Ok(replicas.max(1))
}

fn deployment(spec: &Node, warnings: &mut Vec<Warning>) -> Result<Deployment, ReadError> {
    layout::DEPLOYMENT.check(spec, warnings)?;
    spec.flag("paused")?;
    warnings.extend(unmodelled(spec, &[("paused", "times count from when it is resumed")]));

    let mut deployment = Deployment::default();
    deployment.replicas = replicas(spec, warnings)?;
    if let Some(seconds) = spec.count("minReadySeconds")? {
        deployment.min_ready = Span::from_secs(seconds.into());
    }
    match spec.count("progressDeadlineSeconds")? {
        Some(UNLIMITED) => deployment.progress_deadline = Span::FOREVER,
        Some(seconds) => deployment.progress_deadline = Span::from_secs(seconds.into()),
        None => {}
    }
    Ok(deployment)
}

/// The spec of the Job that a CronJob makes.
fn job_template<'n>(spec: &'n Node, warnings: &mut Vec<Warning>) -> Result<&'n Node, ReadError> {
    layout::CRON_JOB.check(spec, warnings)?;
    spec.flag("suspend")?;
    warnings.extend(unmodelled(spec, &[("suspend", "the answer is for a Job that does start")]));
    if spec.choice("concurrencyPolicy", &["Allow", "Forbid", "Replace"])? == Some("Replace") {
        let instead = "with Replace, the next scheduled run deletes a Job that is still retrying";
        warnings.extend(unmodelled(spec, &[("concurrencyPolicy", instead)]));
    }
    spec_of(required(spec, "jobTemplate")?, warnings)
}

fn job(spec: &Node, warnings: &mut Vec<Warning>) -> Result<Job, ReadError> {
    layout::JOB.check(spec, warnings)?;
    spec.flag("suspend")?;
    warnings.extend(unmodelled(spec, &JOB_UNMODELLED));
    if spec.choice("podReplacementPolicy", &["TerminatingOrFailed", "Failed"])? == Some("Failed") {
        let instead = "a deleted pod is replaced without waiting for it to stop";
        warnings.extend(unmodelled(spec, &[("podReplacementPolicy", instead)]));
    }
    if spec.word("managedBy")?.is_some_and(|by| by != "kubernetes.io/job-controller") {
        warnings
            .extend(unmodelled(spec, &[("managedBy", "the built-in controller's rules apply")]));
    }

    let mut job = Job::default();
    let per_index = spec.count("backoffLimitPerIndex")?.map(|_| UNLIMITED);
    job.backoff_limit = spec.count("backoffLimit")?.or(per_index).unwrap_or(job.backoff_limit);
    job.active_deadline = spec.seconds("activeDeadlineSeconds")?;
    job.parallelism = spec.count("parallelism")?.unwrap_or(job.parallelism);
    job.completions = spec.count("completions")?;
    Ok(job)
}
