//! CronJobs, with nominal timing. Each time is worked out from the controller's source.

use std::ops::ControlFlow;

use crashloop_kernel::ConcurrencyPolicy::{Allow, Forbid, Replace};
use crashloop_kernel::{
    ConcurrencyPolicy, Container, CronJob, Detail, EventKind, Exit, Job, RestartPolicy, Scenario,
    Schedule, Start, Timing, Workload,
};

use crate::support::*;

fn succeeding(run: &str) -> Container {
    crashing("app", run).with_exit(Exit::SUCCESS)
}

/// A CronJob that is due every 5 minutes.
fn cron_job(
    app: Container,
    policy: ConcurrencyPolicy,
    change: impl FnOnce(&mut CronJob),
) -> Scenario {
    let mut spec =
        CronJob::new(Schedule::on_days("", &[true], |minute| minute % 5 == 0), Job::default());
    spec.concurrency = policy;
    pod([app], |s| {
        s.restart_policy = RestartPolicy::Never;
        s.workload = Workload::CronJob(with(spec, change));
    })
}

/// The minutes, from the first due time up to `until`, at which the `wanted` events happen.
fn minutes(scenario: &Scenario, until: u64, wanted: impl Fn(EventKind<'_>) -> bool) -> Vec<u64> {
    let mut found = Vec::new();
    scenario.simulate_all(Start::Update, Timing::Nominal, at(until * 60), Detail::Runs, |event| {
        found.extend(wanted(event.kind).then(|| event.at.elapsed().as_secs() / 60));
        ControlFlow::Continue(())
    });
    found
}

fn starts(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::JobCreated { .. })
}

fn is_removed(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::Workload(status) if status.is_removed)
}

#[test]
fn under_forbid_a_missed_run_starts_when_the_last_ends_if_that_is_in_time() {
    let within =
        |deadline| cron_job(succeeding("7m"), Forbid, |it| it.starting_deadline = deadline);
    assert_eq!(minutes(&within(None), 30, starts), [0, 7, 14, 21, 28]);
    assert_eq!(minutes(&within(Some(secs(180))), 30, starts), [0, 7, 15, 22, 30]);
    assert_eq!(minutes(&within(Some(secs(60))), 30, starts), [0, 10, 20, 30]);
    assert_eq!(minutes(&within(Some(secs(0))), 30, starts), [0; 0]);
}

#[test]
fn an_uneven_schedule_can_lose_its_missed_run() {
    // Due at 1, 3 and 4 minutes past each hour. It looks back by only the minute from 3 to 4.
    let schedule = Schedule::on_days("", &[true], |minute| [1, 3, 4].contains(&(minute % 60)));
    let scenario = cron_job(succeeding("20m"), Forbid, |it| it.schedule = schedule);
    assert_eq!(minutes(&scenario, 70, starts), [0, 60]);
}

#[test]
fn every_never_starts_with_a_starting_deadline_below_its_interval() {
    let every = |deadline| {
        cron_job(succeeding("1m"), Allow, |it| {
            it.schedule = Schedule::every("", secs(420));
            it.starting_deadline = Some(secs(deadline));
        })
    };
    assert_eq!(minutes(&every(600), 20, starts), [0, 7, 14]);
    assert_eq!(minutes(&every(60), 20, starts), [0; 0]);
}

#[test]
fn under_replace_a_failing_job_is_deleted_before_it_fails() {
    let fails = |kind: EventKind<'_>| matches!(kind, EventKind::JobFailed(_));
    let replaced = |kind: EventKind<'_>| kind == EventKind::JobReplaced;
    let scenario = cron_job(crashing("app", "5s"), Replace, |_| {});
    assert_eq!(minutes(&scenario, 20, replaced), [5, 10, 15, 20]);
    assert_eq!(minutes(&scenario, 20, fails), [0; 0]);
    // One Job that stands for all is replaced too, and has no successor.
    assert_eq!(nominal(&scenario, 9999, replaced), [300]);
    assert_eq!(nominal(&scenario, 9999, created), [0, 15, 40, 85, 170]);
    assert_eq!(nominal(&cron_job(crashing("app", "5s"), Allow, |_| {}), 9999, fails), [665]);
}

#[test]
fn a_replaced_jobs_pod_is_deleted() {
    let deleted = |kind: EventKind<'_>| matches!(kind, EventKind::Deleted { .. });
    assert_eq!(minutes(&cron_job(succeeding("8m"), Replace, |_| {}), 12, deleted), [5, 10]);
}

#[test]
fn each_history_limit_removes_only_the_jobs_of_its_kind() {
    let keeps_no_failure = |app| {
        cron_job(app, Allow, |it| {
            it.failed_history = 0;
            it.job.backoff_limit = 0;
        })
    };
    assert_eq!(minutes(&keeps_no_failure(crashing("app", "1m")), 12, is_removed), [1, 6, 11]);
    assert_eq!(minutes(&keeps_no_failure(succeeding("1m")), 22, is_removed), [16, 21]);
}

#[test]
fn a_suspended_cron_job_is_due_and_makes_no_job() {
    let scenario = cron_job(succeeding("1m"), Allow, |it| it.is_suspended = true);
    assert_eq!(minutes(&scenario, 12, |kind| kind == EventKind::Due), [0, 5, 10]);
    assert_eq!(minutes(&scenario, 12, created), [0; 0]);
}

#[test]
fn a_schedule_that_is_never_due_makes_no_job() {
    let never = Schedule::on_days("", &[false], |_| true);
    let scenario = cron_job(succeeding("1m"), Replace, |it| it.schedule = never);
    assert_eq!(minutes(&scenario, 9999, |kind| kind == EventKind::Due || starts(kind)), [0; 0]);
    assert_eq!(nominal(&scenario, 9999, |kind| kind == EventKind::JobComplete), [60]);
}

#[test]
fn the_status_keeps_the_last_success_when_its_job_is_gone() {
    let scenario = cron_job(succeeding("1m"), Allow, |it| it.successful_history = 0);
    let mut last = None;
    scenario.simulate_all(Start::Install, Timing::Nominal, at(630), Detail::Runs, |event| {
        if let EventKind::CronJob(status) = event.kind {
            last =
                Some((status.active, status.last_schedule, status.last_success, status.next_due));
        }
        ControlFlow::Continue(())
    });
    assert_eq!(last, Some((1, Some(at(600)), Some(at(360)), at(900))));
}
