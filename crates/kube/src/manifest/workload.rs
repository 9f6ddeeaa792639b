//! The built-in controller around a pod (pkg/apis/apps: defaults and validation).

use crashloop_kernel::{Deployment, Span, Workload};

use super::warnings::Warnings;
use super::{ConcurrencyPolicy, Manifest, Schedule, job, layout, pod, required, source, spec_of};
use crate::yaml::Node;
use crate::{ReadError, Warning};

/// What Kubernetes stores for "no deadline".
const UNLIMITED: u32 = i32::MAX.unsigned_abs();

pub(super) fn read(object: &Node, manifest: &mut Manifest) -> Result<(), ReadError> {
    if manifest.kind == "Pod" {
        manifest.tagged.extend(None, owning_job(object));
        manifest.replicas = Some(1);
        return pod::read(object, manifest);
    }
    manifest.annotations.extend(source::annotations(object));
    let mut spec = spec_of(object, &mut manifest.tagged)?;
    let (level, workload) = match manifest.kind.as_str() {
        "Deployment" => (&layout::DEPLOYMENT, "Deployment"),
        "Job" => (&layout::JOB, "Job"),
        "CronJob" => {
            spec = job_template(spec, manifest)?;
            (&layout::JOB, "Job")
        }
        "StatefulSet" => (&layout::REPLICA_SET, "StatefulSet"),
        "DaemonSet" => (&layout::REPLICA_SET, "DaemonSet"),
        _ => (&layout::REPLICA_SET, "ReplicaSet"),
    };
    level.check(spec, &mut manifest.tagged)?;
    controller(workload, spec, manifest)?;
    pod::read(required(spec, "template")?, manifest)?;
    if let Workload::Job(job) = &mut manifest.setup.workload
        && object.at(&["spec", "failedJobsHistoryLimit"]).and_then(Node::as_i64) == Some(0)
    {
        job.ttl_after_finished = Some(Span::ZERO);
    }
    Ok(())
}

/// Reads `spec` as that of the built-in controller `kind`.
pub(super) fn controller(
    kind: &str,
    spec: &Node,
    manifest: &mut Manifest,
) -> Result<(), ReadError> {
    manifest.keep_lines(
        spec,
        &[
            "replicas",
            "backoffLimit",
            "backoffLimitPerIndex",
            "activeDeadlineSeconds",
            "progressDeadlineSeconds",
            "podFailurePolicy",
        ],
    );
    let warnings = &mut manifest.tagged;
    if kind == "Job" {
        manifest.setup.workload = Workload::Job(job::read(spec, warnings)?);
        return Ok(());
    }
    let replicas = spec.count("replicas")?.unwrap_or(1);
    if let (0, Some(entry)) = (replicas, spec.entry("replicas")) {
        warnings.push(entry.warning("replicas is 0, so no pod runs; the answer is for 1"));
    }
    let min_ready = spec.count("minReadySeconds")?;
    manifest.replicas = (kind != "DaemonSet").then_some(replicas);
    manifest.setup.workload = match kind {
        "Deployment" => {
            let mut deployment = deployment(spec, warnings)?;
            deployment.replicas = replicas.max(1);
            deployment.min_ready = Span::from_secs(min_ready.unwrap_or(0).into());
            deployment.max_unavailable = max_unavailable(spec, deployment.replicas);
            Workload::Deployment(deployment)
        }
        "StatefulSet" => {
            let policy = spec.choice("podManagementPolicy", &["OrderedReady", "Parallel"])?;
            manifest.setup.parallel_pod_management = policy == Some("Parallel");
            Workload::StatefulSet
        }
        "DaemonSet" => Workload::DaemonSet,
        _ => Workload::ReplicaSet,
    };
    Ok(())
}

fn owning_job(pod: &Node) -> Option<Warning> {
    let owners = pod.at(&["metadata", "ownerReferences"])?.items();
    let job = owners.iter().find(|owner| owner.text("kind") == Some("Job"))?;
    let message = "this pod belongs to a Job, whose retries and limits are not in it; pass the Job";
    Some(job.warning(message))
}

fn deployment(spec: &Node, warnings: &mut Warnings) -> Result<Deployment, ReadError> {
    spec.flag("paused")?;
    warnings.unmodelled(spec, &[("paused", "times count from when it is resumed")]);
    let mut deployment = Deployment::default();
    match spec.count("progressDeadlineSeconds")? {
        Some(UNLIMITED) => deployment.progress_deadline = Span::FOREVER,
        Some(seconds) => deployment.progress_deadline = Span::from_secs(seconds.into()),
        None => {}
    }
    Ok(deployment)
}

/// `maxUnavailable` in pods, if the strategy bears on it (ResolveFenceposts).
fn max_unavailable(spec: &Node, replicas: u32) -> Option<u32> {
    let strategy = spec.get("strategy")?;
    if strategy.text("type") == Some("Recreate") {
        return Some(0);
    }
    let hundredths_of_pods = |key| {
        let text = strategy.get("rollingUpdate")?.text(key).unwrap_or("25%");
        let (number, unit) = text.strip_suffix('%').map_or((text, 100), |share| (share, replicas));
        Some(u64::from(number.parse::<u32>().ok()?) * u64::from(unit))
    };
    match (hundredths_of_pods("maxUnavailable")? / 100, hundredths_of_pods("maxSurge")?) {
        (0, 0) => Some(1),
        (pods, _) => u32::try_from(pods.min(replicas.into())).ok(),
    }
}

/// The spec of the Job that a CronJob makes.
fn job_template<'n>(spec: &'n Node, manifest: &mut Manifest) -> Result<&'n Node, ReadError> {
    manifest.keep_lines(spec, &["schedule"]);
    let warnings = &mut manifest.tagged;
    layout::CRON_JOB.check(spec, warnings)?;
    let is_suspended = spec.flag("suspend")?;
    warnings.unmodelled(spec, &[("suspend", "the answer is for a Job that does start")]);
    let concurrency = match spec.choice("concurrencyPolicy", &["Allow", "Forbid", "Replace"])? {
        Some("Replace") => {
            let instead =
                "with Replace, the next scheduled run deletes a Job that is still retrying";
            warnings.unmodelled(spec, &[("concurrencyPolicy", instead)]);
            ConcurrencyPolicy::Replace
        }
        Some("Forbid") => ConcurrencyPolicy::Forbid,
        _ => ConcurrencyPolicy::Allow,
    };
    let text = spec.text("schedule").map(|text| text.trim().to_owned());
    manifest.schedule = text.map(|text| Schedule { text, concurrency, is_suspended });
    let template = required(spec, "jobTemplate")?;
    manifest.job_labels = source::labels(template);
    manifest.annotations.extend(source::annotations(template));
    spec_of(template, warnings)
}
