//! The Job controller, and a Deployment's progress deadline.

use crashloop_kernel::RestartPolicy::{Never, OnFailure};
use crashloop_kernel::{
    Container, CreateFailure, Detail, EventKind, Exit, Job, JobFailure, RestartPolicy, Role,
    Scenario, Setup, Timing,
};

use crate::support::*;

fn job(run: &str, policy: RestartPolicy, change: impl FnOnce(&mut Job)) -> Scenario {
    pod([crashing("report", run)], |s| as_job(s, policy, change))
}

fn changed(scenario: &Scenario, change: impl FnOnce(&mut Setup)) -> Scenario {
    with(scenario.to_setup(), change).validate().unwrap()
}

/// When and why the Job nominally fails.
fn failure(scenario: &Scenario) -> Option<(u64, JobFailure)> {
    let (found, _) = gather(scenario, Timing::Nominal, at(99_999), Detail::Runs, |at, _, kind| {
        let EventKind::JobFailed(reason) = kind else { return None };
        Some((at.elapsed().as_secs(), reason))
    });
    assert!(found.len() <= 1);
    found.first().copied()
}

fn over_limit(at: u64) -> Option<(u64, JobFailure)> {
    Some((at, JobFailure::BackoffLimitExceeded))
}

fn complete(kind: EventKind<'_>) -> bool {
    kind == EventKind::JobComplete
}

#[test]
fn under_never_each_replacement_waits_and_the_seventh_pod_is_the_last() {
    let scenario = job("5s", Never, |_| {});
    assert_eq!(nominal(&scenario, 9999, created), [0, 15, 40, 85, 170, 335, 660]);
    assert_eq!(failure(&scenario), over_limit(665));
    assert_eq!(failure(&job("5s", Never, |job| job.backoff_limit = 0)), over_limit(5));
    assert_eq!(failure(&changed(&scenario, |s| s.kubelet.limit_period(secs(1)))), over_limit(665));
}

#[test]
fn under_on_failure_the_job_fails_as_the_seventh_run_starts_and_deletes_its_pod() {
    let scenario = job("5s", OnFailure, |_| {});
    assert_eq!(failure(&scenario), over_limit(340));
    assert_eq!(nominal(&scenario, 9999, |kind| matches!(kind, EventKind::Deleted { .. })), [340]);
    for limit in [0, 1] {
        assert_eq!(failure(&job("5s", OnFailure, |job| job.backoff_limit = limit)), over_limit(5));
    }
}

#[test]
fn the_replacement_delays_differ_by_version() {
    let waits = |version: &str| {
        let scenario = job("0s", Never, |job| job.backoff_limit = 8);
        let scenario = changed(&scenario, |s| s.version = version.parse().unwrap());
        nominal(&scenario, 9999, created)
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .collect::<Vec<_>>()
    };
    assert_eq!(waits("1.26"), [0, 10, 20, 40, 80, 160, 320, 360]);
    assert_eq!(waits("1.27"), [10, 20, 40, 80, 160, 320, 360, 360]);
    assert_eq!(waits("1.28"), [10, 20, 40, 80, 160, 320, 600, 600]);
}

#[test]
fn parallel_pods_share_the_delay_and_the_limit() {
    let two = |policy| job("30s", policy, |job| job.parallelism = 2);
    assert_eq!(nominal(&two(Never), 9999, created), [0, 0, 50, 50, 160, 160, 510, 510]);
    assert_eq!(failure(&two(Never)), over_limit(540));
    assert_eq!(failure(&two(OnFailure)), over_limit(120));
}

#[test]
fn the_deadline_counts_waits_and_yields_to_the_limit_in_a_tie() {
    let until = |seconds| job("5s", Never, |job| job.active_deadline = Some(secs(seconds)));
    assert_eq!(failure(&until(100)), Some((100, JobFailure::DeadlineExceeded)));
    assert_eq!(failure(&until(665)), over_limit(665));
}

#[test]
fn only_a_deadline_ends_a_job_whose_image_is_missing() {
    let stuck = |deadline| {
        let app = with(Container::new("app"), |c| c.obstruction = Some(CreateFailure::Pull));
        failure(&pod([app], |s| as_job(s, Never, |job| job.active_deadline = deadline)))
    };
    assert_eq!(stuck(None), None);
    assert_eq!(stuck(Some(secs(900))), Some((900, JobFailure::DeadlineExceeded)));
}

#[test]
fn the_restarts_of_a_sidecar_count_only_under_on_failure() {
    let failed = |policy| {
        let sidecar = with(crashing("proxy", "5s"), |c| c.role = Role::Sidecar);
        failure(&pod([sidecar, Container::new("app")], |s| as_job(s, policy, |_| {})))
    };
    assert_eq!([failed(OnFailure), failed(Never)], [over_limit(340), None]);
}

#[test]
fn after_a_failed_init_container_the_delay_counts_from_the_pods_start() {
    let init = with(crashing("init", "15s"), |c| c.role = Role::Init);
    let scenario = pod([init, Container::new("app")], |s| as_job(s, Never, |_| {}));
    assert_eq!(nominal(&scenario, 100, created), [0, 15, 35, 75]);
}

#[test]
fn a_job_completes_once_it_has_its_completions() {
    let scenario = job("5s", Never, |job| (job.parallelism, job.completions) = (2, Some(5)));
    let scenario = changed(&scenario, |s| s.containers[0].exit = Exit::SUCCESS);
    assert_eq!(nominal(&scenario, 999, created), [0, 0, 5, 5, 10]);
    assert_eq!(nominal(&scenario, 999, complete), [15]);
}

#[test]
fn a_fix_lets_the_next_pod_succeed() {
    let scenario = changed(&job("5s", Never, |_| {}), |s| s.fixed_at = Some(secs(60).into()));
    assert_eq!((nominal(&scenario, 999, complete), failure(&scenario)), (vec![90], None));
}

#[test]
fn a_deleted_pod_counts_as_failed() {
    let deleted = |limit| {
        let scenario = job("forever", Never, |job| job.backoff_limit = limit);
        changed(&scenario, |s| s.deleted_at = Some(secs(60)))
    };
    assert_eq!(failure(&deleted(0)), over_limit(60));
    assert_eq!(nominal(&deleted(1), 999, created), [0, 70]);
}
