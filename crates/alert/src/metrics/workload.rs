//! The metrics of the objects that own pods (internal/store/deployment.go and its neighbours).

use crashloop_kernel::{
    Instant, Job, JobFailure, PodCount, Progressing, Revision, RollingUpdate, Strategy, Workload,
    WorkloadStatus,
};

use super::family::{Emit, Family, OLD_AGE, OWNER, condition, labelled, owner, plain, unix};
use super::subject::Subject;

/// A workload, one of its ReplicaSets or one of its Jobs, as one scrape finds it.
pub(crate) struct WorkloadView<'v> {
    pub subject: &'v Subject,
    pub status: &'v WorkloadStatus,
    /// Which ReplicaSet is meant.
    pub revision: Revision,
    pub is_before_update: bool,
    pub epoch: i64,
}

/// The status of a workload that has rolled out, and is well.
pub(super) fn before_update(replicas: u32) -> WorkloadStatus {
    let mut status = WorkloadStatus::default();
    status.replicas = replicas;
    status.ready = replicas;
    status.available = replicas;
    status.updated = replicas;
    status.current = replicas;
    status.has_minimum_availability = true;
    status.progressing = Progressing::NewReplicaSetAvailable;
    status
}

type Read = fn(&WorkloadView, Emit);

const ZERO: Read = |_, emit| emit(&[], 0.0);
const ONE: Read = |_, emit| emit(&[], 1.0);
const CREATED: Read = |view, emit| match view.subject.is_update {
    true => emit(&[], unix(view.epoch - OLD_AGE, Instant::ZERO)),
    false => emit(&[], unix(view.epoch, view.status.created_at)),
};
const GENERATION: Read =
    |view, emit| emit(&[], 1.0 + f64::from(view.subject.is_update && !view.is_before_update));
const WANTED: Read = |view, emit| emit(&[], view.subject.replicas().into());
const REPLICAS: Read = |view, emit| emit(&[], view.status.replicas.into());
const UPDATED: Read = |view, emit| emit(&[], view.status.updated.into());
const READY: Read = |view, emit| emit(&[], view.status.ready.into());
const AVAILABLE: Read = |view, emit| emit(&[], view.status.available.into());
const SET_REPLICAS: Read =
    |view, emit| replica_set(view).into_iter().for_each(|set| emit(&[], set.replicas.into()));

pub(super) const FAMILIES: &[Family<Read>] = &[
    plain("kube_deployment_created", CREATED),
    plain("kube_deployment_labels", ONE),
    plain("kube_deployment_annotations", ONE),
    plain("kube_deployment_metadata_generation", GENERATION),
    plain("kube_deployment_spec_paused", ZERO),
    plain("kube_deployment_spec_replicas", WANTED),
    plain("kube_deployment_status_observed_generation", GENERATION),
    plain("kube_deployment_status_replicas", REPLICAS),
    plain("kube_deployment_status_replicas_updated", UPDATED),
    plain("kube_deployment_status_replicas_ready", READY),
    plain("kube_deployment_status_replicas_available", AVAILABLE),
    // It counts the pods of a surge too.
    plain("kube_deployment_status_replicas_unavailable", |view, emit| {
        emit(&[], view.status.replicas.saturating_sub(view.status.available).into());
    }),
    plain("kube_deployment_spec_strategy_rollingupdate_max_surge", |view, emit| {
        update_limit(view, emit, |update| update.max_surge, f64::ceil);
    }),
    plain("kube_deployment_spec_strategy_rollingupdate_max_unavailable", |view, emit| {
        update_limit(view, emit, |update| update.max_unavailable, f64::floor);
    }),
    labelled("kube_deployment_status_condition", &["reason", "condition", "status"], conditions),
    labelled("kube_replicaset_owner", OWNER, |view, emit| {
        if replica_set(view).is_some() {
            owned_by("Deployment", view, emit);
        }
    }),
    plain("kube_replicaset_spec_replicas", SET_REPLICAS),
    plain("kube_replicaset_status_replicas", SET_REPLICAS),
    plain("kube_replicaset_status_ready_replicas", |view, emit| {
        replica_set(view).into_iter().for_each(|set| emit(&[], set.ready.into()));
    }),
    plain("kube_statefulset_created", CREATED),
    plain("kube_statefulset_labels", ONE),
    plain("kube_statefulset_annotations", ONE),
    plain("kube_statefulset_metadata_generation", GENERATION),
    plain("kube_statefulset_replicas", WANTED),
    plain("kube_statefulset_status_observed_generation", GENERATION),
    plain("kube_statefulset_status_replicas", REPLICAS),
    plain("kube_statefulset_status_replicas_current", |view, emit| {
        emit(&[], view.status.current.into())
    }),
    plain("kube_statefulset_status_replicas_updated", UPDATED),
    plain("kube_statefulset_status_replicas_ready", READY),
    plain("kube_statefulset_status_replicas_available", AVAILABLE),
    labelled("kube_statefulset_status_current_revision", &["revision"], |view, emit| {
        revision(view, view.is_before_update || !view.status.is_revision_current, emit);
    }),
    labelled("kube_statefulset_status_update_revision", &["revision"], |view, emit| {
        revision(view, view.is_before_update, emit);
    }),
    plain("kube_daemonset_created", CREATED),
    plain("kube_daemonset_labels", ONE),
    plain("kube_daemonset_annotations", ONE),
    plain("kube_daemonset_metadata_generation", GENERATION),
    plain("kube_daemonset_status_observed_generation", GENERATION),
    plain("kube_daemonset_status_desired_number_scheduled", WANTED),
    plain("kube_daemonset_status_current_number_scheduled", REPLICAS),
    plain("kube_daemonset_status_updated_number_scheduled", UPDATED),
    plain("kube_daemonset_status_number_misscheduled", ZERO),
    plain("kube_daemonset_status_number_ready", READY),
    plain("kube_daemonset_status_number_available", AVAILABLE),
    plain("kube_daemonset_status_number_unavailable", |view, emit| {
        emit(&[], view.subject.replicas().saturating_sub(view.status.available).into());
    }),
    plain("kube_job_created", CREATED),
    plain("kube_job_info", ONE),
    plain("kube_job_labels", ONE),
    plain("kube_job_annotations", ONE),
    labelled("kube_job_owner", OWNER, |view, emit| owned_by("CronJob", view, emit)),
    plain("kube_job_spec_parallelism", |view, emit| {
        spec(view, emit, |job| Some(job.parallelism.into()))
    }),
    plain("kube_job_spec_completions", |view, emit| {
        spec(view, emit, |job| job.stored_completions().map(f64::from));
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
    let WorkloadStatus { has_minimum_availability: is_available, progressing, .. } = *view.status;
    let reason =
        if is_available { "MinimumReplicasAvailable" } else { "MinimumReplicasUnavailable" };
    condition(is_available, |status, value| emit(&[reason, "Available", status], value));
    condition(progressing.holds(), |status, value| {
        emit(&[progressing.name(), "Progressing", status], value);
    });
}

/// Unlike the controller, kube-state-metrics lets both limits round to zero.
fn update_limit(
    view: &WorkloadView,
    emit: Emit,
    limit: fn(RollingUpdate) -> PodCount,
    round: fn(f64) -> f64,
) {
    let Some(Strategy::RollingUpdate(update)) = view.subject.scenario.workload.strategy() else {
        return;
    };
    let pods = match limit(update) {
        PodCount::Pods(pods) => pods.into(),
        PodCount::Percent(share) => {
            round(f64::from(share) * f64::from(view.subject.replicas()) / 100.0)
        }
    };
    emit(&[], pods);
}

struct ReplicaSet {
    replicas: u32,
    ready: u32,
}

/// A Deployment's new ReplicaSet is not there before the update.
fn replica_set(view: &WorkloadView) -> Option<ReplicaSet> {
    let WorkloadStatus { replicas, ready, updated, ready_old, ready_new, .. } = *view.status;
    let is_deployments = matches!(view.subject.scenario.workload, Workload::Deployment(_));
    Some(match (view.revision, view.is_before_update) {
        (Revision::New, true) => return None,
        (Revision::New, false) if is_deployments => {
            ReplicaSet { replicas: updated, ready: ready_new }
        }
        (Revision::New, false) | (Revision::Old, true) => ReplicaSet { replicas, ready },
        (Revision::Old, false) => {
            ReplicaSet { replicas: replicas.saturating_sub(updated), ready: ready_old }
        }
    })
}

fn revision(view: &WorkloadView, is_old: bool, emit: Emit) {
    let revision = if is_old && view.subject.is_update { Revision::Old } else { Revision::New };
    emit(&[&view.subject.revision_name(revision)], 1.0);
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
