//! The built-in controller around a pod (pkg/apis/apps and batch: defaults and validation).

use crashloop_kernel::{
    ConcurrencyPolicy, CronJob, DaemonSet, Deployment, Job, ReplicaSet, Span, StatefulSet, Workload,
};

use super::schedule::schedule;
use super::warnings::{Setting, Warnings};
use super::{Manifest, job, layout, missing, pod, required, source, spec_of, strategy};
use crate::ReadError;
use crate::yaml::Node;

/// What Kubernetes stores for "no deadline".
const UNLIMITED: u32 = i32::MAX.unsigned_abs();

pub(super) fn read(object: &Node, manifest: &mut Manifest) -> Result<(), ReadError> {
    if manifest.kind == "Pod" {
        pod::read(object, manifest)?;
        follow_owner(object, manifest);
        return Ok(());
    }
    manifest.annotations.extend(source::annotations(object));
    let own_spec = spec_of(object, &mut manifest.tagged)?;
    let is_cron_job = manifest.kind == "CronJob";
    let spec = if is_cron_job { job_template(own_spec, manifest)? } else { own_spec };
    let (level, kind) = match manifest.kind.as_str() {
        "Deployment" => (&layout::DEPLOYMENT, "Deployment"),
        "StatefulSet" => (&layout::STATEFUL_SET, "StatefulSet"),
        "DaemonSet" => (&layout::DAEMON_SET, "DaemonSet"),
        "Job" | "CronJob" => (&layout::JOB, "Job"),
        _ => (&layout::REPLICA_SET, "ReplicaSet"),
    };
    level.check(spec, &mut manifest.tagged)?;
    controller(kind, spec, manifest)?;
    let workload = &mut manifest.setup.workload;
    strategy::read(spec, workload, &mut manifest.tagged)?;
    if is_cron_job && let Some(job) = workload.job() {
        *workload = Workload::CronJob(cron_job(own_spec, job.clone())?);
    }
    pod::read(required(spec, "template")?, manifest)
}

/// Reads `spec` as that of the built-in controller `kind`, but for its strategy.
pub(super) fn controller(
    kind: &str,
    spec: &Node,
    manifest: &mut Manifest,
) -> Result<(), ReadError> {
    manifest.keep_lines(
        spec,
        &[
            "replicas",
            "minReadySeconds",
            "strategy",
            "updateStrategy",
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
    let mut workload = match kind {
        "Deployment" => Workload::Deployment(deployment(spec, warnings)?),
        "StatefulSet" => Workload::StatefulSet(stateful_set(spec)?),
        "DaemonSet" => Workload::DaemonSet(DaemonSet::default()),
        _ => Workload::ReplicaSet(ReplicaSet::default()),
    };
    if let (Some(replicas), Some(entry)) = (spec.count("replicas")?, spec.entry("replicas"))
        && kind != "DaemonSet"
    {
        if replicas == 0 {
            warnings.push(entry.warning("replicas is 0, so no pod runs; the answer is for 1"));
        }
        workload.set_replicas(replicas.max(1));
    }
    workload.set_min_ready(Span::from_secs(spec.count("minReadySeconds")?.unwrap_or(0).into()));
    manifest.setup.workload = workload;
    Ok(())
}

/// A dumped pod is one of its owner's. It does not show that owner's settings, so the defaults hold.
fn follow_owner(pod: &Node, manifest: &mut Manifest) {
    let owners = pod.at(&["metadata", "ownerReferences"]).map(Node::items).unwrap_or_default();
    let is_built_in = |owner: &&Node| !owner.text("apiVersion").is_some_and(|it| it.contains('.'));
    for owner in owners.iter().filter(is_built_in) {
        manifest.setup.workload = match owner.text("kind") {
            Some("Job") => Workload::Job(Job::default()),
            Some("ReplicaSet" | "ReplicationController") => {
                Workload::ReplicaSet(ReplicaSet::default())
            }
            Some("StatefulSet") => Workload::StatefulSet(StatefulSet::default()),
            Some("DaemonSet") => Workload::DaemonSet(DaemonSet::default()),
            _ => continue,
        };
        if manifest.setup.workload.job().is_some() {
            let message = "this pod does not show the limits of its Job, so the default \
                           backoffLimit of 6 is assumed; pass the Job, or give --backoff-limit";
            manifest.tagged.about(Setting::BackoffLimit, owner.warning(message));
        }
    }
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

fn stateful_set(spec: &Node) -> Result<StatefulSet, ReadError> {
    let mut set = StatefulSet::default();
    let policy = spec.choice("podManagementPolicy", &["OrderedReady", "Parallel"])?;
    set.is_parallel = policy == Some("Parallel");
    if let Some(ordinals) = spec.mapping("ordinals")? {
        set.first_ordinal = ordinals.count("start")?.unwrap_or(0);
    }
    Ok(set)
}

/// The spec of the Job that a CronJob makes.
fn job_template<'n>(spec: &'n Node, manifest: &mut Manifest) -> Result<&'n Node, ReadError> {
    manifest.keep_lines(spec, &["schedule", "concurrencyPolicy", "startingDeadlineSeconds"]);
    let warnings = &mut manifest.tagged;
    layout::CRON_JOB.check(spec, warnings)?;
    if let (true, Some(entry)) = (spec.flag("suspend")?, spec.entry("suspend")) {
        let message = "suspend is true, so no Job starts; an answer about one Job is for one that \
                       is started by hand";
        warnings.push(entry.warning(message));
    }
    let template = required(spec, "jobTemplate")?;
    manifest.job_labels = source::labels(template);
    manifest.annotations.extend(source::annotations(template));
    spec_of(template, warnings)
}

fn cron_job(spec: &Node, job: Job) -> Result<CronJob, ReadError> {
    let (Some(entry), Some(text)) = (spec.entry("schedule"), spec.word("schedule")?) else {
        return Err(missing(spec, "schedule"));
    };
    let schedule = schedule(text).map_err(|error| entry.invalid(error.to_string()))?;
    let mut cron_job = CronJob::new(schedule, job);
    cron_job.concurrency =
        spec.choice("concurrencyPolicy", ConcurrencyPolicy::ALL)?.unwrap_or(cron_job.concurrency);
    cron_job.starting_deadline = spec.seconds("startingDeadlineSeconds")?;
    cron_job.is_suspended = spec.flag("suspend")?;
    cron_job.successful_history =
        spec.count("successfulJobsHistoryLimit")?.unwrap_or(cron_job.successful_history);
    cron_job.failed_history =
        spec.count("failedJobsHistoryLimit")?.unwrap_or(cron_job.failed_history);
    Ok(cron_job)
}
