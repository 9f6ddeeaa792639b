//! The metrics of a CronJob (internal/store/cronjob.go).

use crashloop_kernel::{CronJob, CronJobStatus, Instant};

use super::family::{Emit, Family, labelled, plain, unix};

/// A CronJob, as one scrape finds it.
pub(crate) struct CronJobView<'v> {
    pub spec: &'v CronJob,
    pub status: &'v CronJobStatus,
    pub epoch: i64,
}

type Read = fn(&CronJobView, Emit);

const ONE: Read = |_, emit| emit(&[], 1.0);

pub(super) const FAMILIES: &[Family<Read>] = &[
    plain("kube_cronjob_labels", ONE),
    plain("kube_cronjob_annotations", ONE),
    labelled("kube_cronjob_info", &["schedule", "concurrency_policy", "timezone"], |view, emit| {
        emit(&[view.spec.schedule.text(), &view.spec.concurrency.to_string(), "local"], 1.0);
    }),
    plain("kube_cronjob_created", |view, emit| moment(view, Some(Instant::ZERO), emit)),
    plain("kube_cronjob_spec_suspend", |view, emit| emit(&[], view.spec.is_suspended.into())),
    plain("kube_cronjob_spec_starting_deadline_seconds", |view, emit| {
        if let Some(deadline) = view.spec.starting_deadline {
            emit(&[], deadline.as_secs() as f64);
        }
    }),
    plain("kube_cronjob_spec_successful_job_history_limit", |view, emit| {
        emit(&[], view.spec.successful_history.into());
    }),
    plain("kube_cronjob_spec_failed_job_history_limit", |view, emit| {
        emit(&[], view.spec.failed_history.into());
    }),
    plain("kube_cronjob_status_active", |view, emit| emit(&[], view.status.active.into())),
    plain("kube_cronjob_status_last_schedule_time", |view, emit| {
        moment(view, view.status.last_schedule, emit);
    }),
    plain("kube_cronjob_status_last_successful_time", |view, emit| {
        moment(view, view.status.last_success, emit);
    }),
    // It follows the last run that was started, so it stays in the past while runs are skipped.
    plain("kube_cronjob_next_schedule_time", |view, emit| {
        let is_due = !view.spec.is_suspended && view.status.next_due < Instant::NEVER;
        moment(view, is_due.then_some(view.status.next_due), emit);
    }),
];

/// A time has no series until it is set.
fn moment(view: &CronJobView, at: Option<Instant>, emit: Emit) {
    if let Some(at) = at {
        emit(&[], unix(view.epoch, at));
    }
}
