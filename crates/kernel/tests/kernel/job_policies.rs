//! A Job's chance of success, its policies and its conditions. Each time is worked out from the rule.

use crashloop_kernel::{
    Container, Distribution, EventKind, Exit, Job, JobFailure, NeverReason, PodFailure,
    PodFailureAction, PodFailureRule, PodReplacementPolicy, RestartPolicy, Scenario, Setup,
    SuccessRule,
};

use crate::support::*;

fn job(app: Container, change: impl FnOnce(&mut Job)) -> Setup {
    with(Setup::new(vec![app]), |s| as_job(s, RestartPolicy::Never, change))
}

fn valid(setup: Setup) -> Scenario {
    setup.validate().unwrap()
}

fn on_code(action: PodFailureAction, code: i32) -> Vec<PodFailureRule> {
    vec![PodFailureRule::new(action, PodFailure::ExitCodeIn { container: None, codes: vec![code] })]
}

fn fails(reason: JobFailure) -> impl Fn(EventKind<'_>) -> bool {
    move |kind| kind == EventKind::JobFailed(reason)
}

fn completes(kind: EventKind<'_>) -> bool {
    kind == EventKind::JobComplete
}

fn per_index(job: &mut Job, limit: u32) {
    (job.indexed, job.completions, job.parallelism) = (true, Some(3), 2);
    (job.backoff_limit, job.backoff_limit_per_index) = (Job::NO_LIMIT, Some(limit));
}

#[test]
fn four_tries_at_even_odds_succeed_15_times_in_16() {
    let scenario =
        valid(job(crashing("app", "5s").with_failure_rate(0.5), |j| j.backoff_limit = 3));
    let outcomes: Sample =
        trials(8000).map(|timing| times(&scenario, timing, 999, completes).len() as f64).collect();
    // The standard error is 0.0027.
    assert!((outcomes.mean() - 15.0 / 16.0).abs() < 0.01, "{}", outcomes.mean());
    assert_eq!(scenario.why_never_succeeds(), None);
}

#[test]
fn a_job_that_always_fails_is_proved_never_to_succeed() {
    let scenario = valid(job(crashing("app", "5s"), |_| {}));
    assert!(matches!(scenario.why_never_succeeds(), Some(NeverReason::NeverSucceeds { .. })));
}

#[test]
fn a_sound_run_can_take_longer_than_a_failing_one() {
    let app = crashing("app", "1s").with_run_when_fixed(secs(100).into());
    let scenario = valid(job(app, |_| {}).with_fixed_at(secs(20).into()));
    // Pods are created at 0, 11 and 32 s.
    assert_eq!(nominal(&scenario, 999, completes), [132]);
}

#[test]
fn a_fail_job_rule_ends_the_job_at_the_first_exit_that_matches() {
    let with_rule = |code| {
        let app = crashing("app", "5s").with_exit(Exit::Code(42));
        valid(job(app, |j| j.pod_failure_policy = on_code(PodFailureAction::FailJob, code)))
    };
    assert_eq!(nominal(&with_rule(42), 999, fails(JobFailure::PodFailurePolicy)), [5]);
    assert_eq!(nominal(&with_rule(43), 999, fails(JobFailure::BackoffLimitExceeded)), [665]);
}

#[test]
fn an_ignored_failure_still_backs_off() {
    let scenario = valid(job(crashing("app", "5s"), |j| {
        (j.backoff_limit, j.pod_failure_policy) = (0, on_code(PodFailureAction::Ignore, 1));
    }));
    assert_eq!(nominal(&scenario, 100, created), [0, 15, 40, 85]);
}

#[test]
fn each_index_has_its_own_limit_and_delay() {
    let scenario = valid(job(crashing("app", "5s"), |j| per_index(j, 1)));
    assert_eq!(nominal(&scenario, 999, created), [0, 0, 15, 15, 20, 35]);
    assert_eq!(nominal(&scenario, 999, fails(JobFailure::FailedIndexes)), [40]);

    let scenario = valid(job(crashing("app", "5s"), |j| {
        per_index(j, 1);
        j.max_failed_indexes = Some(1);
    }));
    assert_eq!(nominal(&scenario, 999, fails(JobFailure::MaxFailedIndexesExceeded)), [20]);
}

#[test]
fn the_replacement_policy_failed_waits_for_the_pod_to_stop() {
    let replaced = |policy| {
        let app = Container::new("app").with_shutdown(secs(25).into());
        let setup = job(app, |j| j.pod_replacement_policy = Some(policy));
        nominal(&valid(setup.with_deleted_at(secs(60))), 999, created)[1]
    };
    assert_eq!(replaced(PodReplacementPolicy::TerminatingOrFailed), 60 + 10);
    assert_eq!(replaced(PodReplacementPolicy::Failed), 60 + 25 + 10);
}

#[test]
fn from_1_31_the_failed_condition_waits_for_the_pods_to_stop() {
    let condition = |version: &str| {
        let app = Container::new("app").with_shutdown(Distribution::FOREVER);
        let setup = job(app, |j| j.active_deadline = Some(secs(60)));
        let scenario = valid(setup.with_version(version.parse().unwrap()));
        assert_eq!(nominal(&scenario, 999, fails(JobFailure::DeadlineExceeded)), [60]);
        nominal(&scenario, 999, |kind| matches!(kind, EventKind::JobFailedCondition(_)))
    };
    assert_eq!((condition("1.30"), condition("1.31")), (vec![60], vec![90]));
}

#[test]
fn the_restarts_of_a_pod_on_a_lost_node_still_count() {
    let setup = job(crashing("app", "5s"), |_| {}).with_restart_policy(RestartPolicy::OnFailure);
    // It has 4 restarts when it is evicted at 450 s. The new pod's second comes 20 s after that.
    let scenario = valid(setup.with_node_lost_at(secs(100)));
    assert_eq!(nominal(&scenario, 999, fails(JobFailure::BackoffLimitExceeded)), [470]);
}

#[test]
fn up_to_1_26_the_last_failure_is_seen_one_delay_late() {
    let fails_at = |version: &str, limit| -> Sample {
        let setup = job(crashing("app", "5s"), |j| j.backoff_limit = limit);
        let scenario = valid(setup.with_version(version.parse().unwrap()));
        let failure = fails(JobFailure::BackoffLimitExceeded);
        trials(200).map(|timing| times(&scenario, timing, 999, &failure)[0]).collect()
    };
    // One run, and then syncs 10, 20 and 40 s apart. A real Job of about 1.22 failed at 79 s.
    fails_at("1.22", 3).assert_fills(76.3, 80.0, 0.8);
    // Three runs, each with its start and two relists, and delays of 1, 10 and 20 s.
    assert!((54.0..56.5).contains(&fails_at("1.26", 2).mean()));
}

#[test]
fn a_success_policy_completes_a_job_before_all_its_indexes_have() {
    let completion = |indexes, count| {
        let scenario = valid(job(crashing("app", "60s").with_exit(Exit::SUCCESS), |j| {
            j.indexed = true;
            j.completions = Some(4);
            j.success_policy = vec![SuccessRule::new(indexes, count)];
        }));
        nominal(&scenario, 999, completes)
    };
    assert_eq!(completion(Some(vec![0..=0]), None), [60]);
    assert_eq!(completion(Some(vec![0..=0, 2..=2]), None), [180]);
    assert_eq!(completion(Some(vec![1..=3]), Some(1)), [120]);
    assert_eq!(completion(None, Some(3)), [180]);
}

#[test]
fn a_job_that_meets_its_success_policy_waits_for_its_other_pods_to_stop() {
    let app = crashing("app", "60s,forever").with_exit(Exit::SUCCESS).with_shutdown(secs(7).into());
    let setup = job(app, |j| {
        j.indexed = true;
        j.completions = Some(4);
        j.parallelism = 2;
        j.success_policy = vec![SuccessRule::new(None, Some(1))];
    });
    // The first pod is deleted, and the one that replaces it hangs. The other succeeds at 60 s.
    assert_eq!(nominal(&valid(setup.with_deleted_at(secs(10))), 999, completes), [67]);
}

#[test]
fn up_to_1_24_a_deleted_pod_is_replaced_and_not_counted_as_failed() {
    let deleted_in = |version: &str| {
        let setup = job(Container::new("app"), |j| j.backoff_limit = 0);
        valid(setup.with_version(version.parse().unwrap()).with_deleted_at(secs(60)))
    };
    assert_eq!(nominal(&deleted_in("1.24"), 999, created), [0, 60]);
    assert_eq!(nominal(&deleted_in("1.25"), 999, fails(JobFailure::BackoffLimitExceeded)), [60]);
}

#[test]
fn from_1_31_a_pod_on_a_lost_node_keeps_its_job_from_completing() {
    let lost_in = |version: &str| {
        let setup = job(crashing("app", "200s").with_exit(Exit::SUCCESS), |_| {});
        valid(setup.with_version(version.parse().unwrap()).with_node_lost_at(secs(100)))
    };
    // It is unready at 140 s and evicted at 440 s, when its replacement starts.
    assert_eq!(nominal(&lost_in("1.30"), 9999, completes), [640]);
    assert_eq!(nominal(&lost_in("1.31"), 9999, completes), [0; 0]);
}
