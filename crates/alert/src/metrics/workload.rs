//! The metrics of the objects that own pods (internal/store/deployment.go and its neighbours).
//! Each workload is new, so all its pods are of its one revision.

use crashloop_kernel::{Instant, Job, JobFailure, Workload};

use super::family::{Emit, Family, OWNER, WorkloadView, condition, owner, unix};
use crate::metrics::subject::TEMPLATE_HASH;

type Read = fn(&WorkloadView, Emit);

/// The start of a metric's name, its object's kind, and the label that names the object.
pub(super) const OBJECTS: [(&str, &str, &str); 5] = [
    ("kube_deployment_", "Deployment", "deployment"),
    ("kube_replicaset_", "ReplicaSet", "replicaset"),
    ("kube_statefulset_", "StatefulSet", "statefulset"),
    ("kube_daemonset_", "DaemonSet", "daemonset"),
    ("kube_job_", "Job", "job_name"),
];

const ZERO: Read = |_, emit| emit(&[], 0.0);
const ONE: Read = |_, emit| emit(&[], 1.0);
const CREATED: Read = |view, emit| emit(&[], unix(view.epoch, Instant::ZERO));
const WANTED: Read = |view, emit| emit(&[], view.subject.replicas().into());
const REPLICAS: Read = |view, emit| emit(&[], view.status.replicas.into());
const READY: Read = |view, emit| emit(&[], view.status.ready.into());
const AVAILABLE: Read = |view, emit| emit(&[], view.status.available.into());
const UNAVAILABLE: Read =
    |view, emit| emit(&[], view.subject.replicas().saturating_sub(view.status.available).into());
const REVISION: Read =
    |view, emit| emit(&[&format!("{}-{TEMPLATE_HASH}", view.subject.name())], 1.0);

const fn plain(name: &'static str, read: Read) -> Family<Read> {
    Family { name, labels: &[], read }
}

const fn labelled(name: &'static str, labels: &'static [&'static str], read: Read) -> Family<Read> {
    Family { name, labels, read }
}

pub(super) const FAMILIES: &[Family<Read>] = &[
    plain("kube_deployment_created", CREATED),
    plain("kube_deployment_labels", ONE),
    plain("kube_deployment_annotations", ONE),
    plain("kube_deployment_metadata_generation", ONE),
    plain("kube_deployment_spec_paused", ZERO),
    plain("kube_deployment_spec_replicas", WANTED),
    plain("kube_deployment_status_observed_generation", ONE),
    plain("kube_deployment_status_replicas", REPLICAS),
    plain("kube_deployment_status_replicas_updated", REPLICAS),
    plain("kube_deployment_status_replicas_ready", READY),
    plain("kube_deployment_status_replicas_available", AVAILABLE),
    plain("kube_deployment_status_replicas_unavailable", UNAVAILABLE),
    labelled("kube_deployment_status_condition", &["reason", "condition", "status"], conditions),
    labelled("kube_replicaset_owner", OWNER, |view, emit| owned_by("Deployment", view, emit)),
    plain("kube_replicaset_spec_replicas", WANTED),
    plain("kube_replicaset_status_replicas", REPLICAS),
    plain("kube_replicaset_status_ready_replicas", READY),
    plain("kube_statefulset_created", CREATED),
    plain("kube_statefulset_labels", ONE),
    plain("kube_statefulset_annotations", ONE),
    plain("kube_statefulset_metadata_generation", ONE),
    plain("kube_statefulset_replicas", WANTED),
    plain("kube_statefulset_status_observed_generation", ONE),
    plain("kube_statefulset_status_replicas", REPLICAS),
    plain("kube_statefulset_status_replicas_current", REPLICAS),
    plain("kube_statefulset_status_replicas_updated", REPLICAS),
    plain("kube_statefulset_status_replicas_ready", READY),
    plain("kube_statefulset_status_replicas_available", AVAILABLE),
    labelled("kube_statefulset_status_current_revision", &["revision"], REVISION),
    labelled("kube_statefulset_status_update_revision", &["revision"], REVISION),
    plain("kube_daemonset_created", CREATED),
    plain("kube_daemonset_labels", ONE),
    plain("kube_daemonset_annotations", ONE),
    plain("kube_daemonset_metadata_generation", ONE),
    plain("kube_daemonset_status_observed_generation", ONE),
    plain("kube_daemonset_status_desired_number_scheduled", WANTED),
    plain("kube_daemonset_status_current_number_scheduled", REPLICAS),
    plain("kube_daemonset_status_updated_number_scheduled", REPLICAS),
    plain("kube_daemonset_status_number_misscheduled", ZERO),
    plain("kube_daemonset_status_number_ready", READY),
    plain("kube_daemonset_status_number_available", AVAILABLE),
    plain("kube_daemonset_status_number_unavailable", UNAVAILABLE),
    plain("kube_job_created", CREATED),
    plain("kube_job_info", ONE),
    plain("kube_job_labels", ONE),
    plain("kube_job_annotations", ONE),
    labelled("kube_job_owner", OWNER, |view, emit| owned_by("CronJob", view, emit)),
    plain("kube_job_spec_parallelism", |view, emit| {
        spec(view, emit, |job| Some(job.parallelism.into()))
    }),
    // The API server sets it to 1 where both it and parallelism are left out.
    plain("kube_job_spec_completions", |view, emit| {
        spec(view, emit, |job| {
            job.completions.or((job.parallelism == 1).then_some(1)).map(f64::from)
        });
    }),
    plain("kube_job_spec_active_deadline_seconds", |view, emit| {
        spec(view, emit, |job| Some(job.active_deadline?.as_secs() as f64));
    }),
    plain("kube_job_status_start_time", CREATED),
    plain("kube_job_status_active", REPLICAS),
    plain("kube_job_status_ready", READY),
    plain("kube_job_status_succeeded", |view, emit| emit(&[], view.status.succeeded.into())),
    labelled("kube_job_status_failed", &["reason"], failed_pods),
    plain("kube_job_status_completion_time", |view, emit| {
        view.status.completed_at.into_iter().for_each(|at| emit(&[], unix(view.epoch, at)));
    }),
    labelled("kube_job_complete", &["condition"], |view, emit| {
        once_set(view.status.completed_at.is_some(), emit);
    }),
    labelled("kube_job_failed", &["condition"], |view, emit| {
        once_set(view.status.failure.is_some(), emit);
    }),
];

fn conditions(view: &WorkloadView, emit: Emit) {
    let (is_available, progressing) =
        (view.status.has_minimum_availability, view.status.progressing);
    let reason =
        if is_available { "MinimumReplicasAvailable" } else { "MinimumReplicasUnavailable" };
    condition(is_available, |status, value| emit(&[reason, "Available", status], value));
    condition(progressing.holds(), |status, value| {
        emit(&[progressing.name(), "Progressing", status], value);
    });
}

fn owned_by(kind: &str, view: &WorkloadView, emit: Emit) {
    match view.subject.kind() == Some(kind) {
        true => owner(kind, view.subject.name(), emit),
        false => owner("", "", emit),
    }
}

fn spec(view: &WorkloadView, emit: Emit, field: fn(&Job) -> Option<f64>) {
    if let Some(job) = view.subject.scenario.workload.job() {
        field(job).into_iter().for_each(|value| emit(&[], value));
    }
}

/// A Job has its Complete and Failed conditions only once they are True.
fn once_set(is_set: bool, emit: Emit) {
    if is_set {
        condition(true, |status, value| emit(&[status], value));
    }
}

/// It counts failed pods until the Job fails. Then a flag for each of three reasons takes its
/// place, unless the Job's reason is none of them.
fn failed_pods(view: &WorkloadView, emit: Emit) {
    const REASONS: [&str; 3] = ["BackoffLimitExceeded", "DeadlineExceeded", "Evicted"];
    let failure = view.status.failure.filter(|_| view.status.failed > 0).map(JobFailure::name);
    if let Some(failure) = failure {
        REASONS.into_iter().for_each(|reason| emit(&[reason], f64::from(reason == failure)));
    }
    if failure.is_none_or(|failure| !REASONS.contains(&failure)) {
        emit(&[""], view.status.failed.into());
    }
}
