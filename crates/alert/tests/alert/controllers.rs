//! Rolling updates, CronJobs, and what a manifest leaves to the API server. Series are as in
//! internal/store of kube-state-metrics 2.20.

use crashloop_alert::{Finding, Monitoring, Verdict};
use crashloop_analysis::Question;

use crate::{case, first_finding, question, rule, time, trials};

fn find(flags: &str, expr: &str, hold: &str) -> Finding {
    let mut monitoring = Monitoring::default();
    monitoring.until = time(if flags.contains("--broken-at") { "4h" } else { "1h" });
    let question = question(rule(expr, hold)).with_monitoring(monitoring);
    let question = question.with_rollout(flags.starts_with("rollout "));
    first_finding(&question, &case(flags.trim_start_matches("rollout ")), 8).unwrap()
}

/// Whether the expression is true for ten minutes on end.
fn holds(flags: &str, expr: &str) -> bool {
    let probability = find(flags, expr, "10m").firing.probability;
    assert!(probability == 0.0 || probability == 1.0, "{expr} comes and goes");
    probability == 1.0
}

fn first_fires(flags: &str, expr: &str, hold: &str) -> (f64, f64) {
    let first = find(flags, expr, hold).firing.first_seconds.unwrap();
    (first.p5, first.p95)
}

#[test]
fn a_stuck_update_keeps_the_old_pods() {
    // 25% of 4 lets one pod go and one surge, so two are new.
    let stuck = "rollout --replicas 4 --fails pull";
    for expr in [
        "kube_deployment_status_replicas == 5",
        "kube_deployment_status_replicas_available == 3",
        "kube_deployment_status_replicas_updated == 2",
        "kube_deployment_status_replicas_unavailable == 2",
        "kube_deployment_spec_strategy_rollingupdate_max_unavailable == 1",
        "kube_deployment_metadata_generation == 2",
        r#"kube_deployment_status_condition{condition="Available", status="true"} == 1"#,
        r#"kube_deployment_status_condition{condition="Progressing", status="false"} == 1"#,
        "count(kube_replicaset_owner) == 2",
        "kube_replicaset_spec_replicas - kube_replicaset_status_ready_replicas == 2",
        "count by (owner_name) (kube_pod_owner) == 3",
        r#"sum(kube_pod_status_ready{condition="true"}) == 3"#,
        "count(time() - kube_pod_created > 7200) == 3",
    ] {
        assert!(holds(stuck, expr), "{expr}");
    }
    for expr in [
        "kube_statefulset_status_current_revision unless kube_statefulset_status_update_revision",
        "kube_statefulset_status_replicas_current == 3",
        "kube_statefulset_status_replicas_ready == 3",
        "kube_daemonset_status_updated_number_scheduled == 1",
    ] {
        assert!(holds(stuck, expr), "{expr}");
    }
}

#[test]
fn a_window_reaches_back_to_before_the_update() {
    // The count of updated pods changes at once, and the window forgets that after ten minutes.
    let idle = "changes(kube_deployment_status_replicas_updated[10m]) == 0 and \
                kube_deployment_status_replicas_updated < 4";
    let (soonest, latest) = first_fires("rollout --replicas 4 --fails pull", idle, "0s");
    assert!(soonest >= 570.0 && latest <= 631.0, "{soonest} {latest}");
}

#[test]
fn a_verdict_that_an_update_would_change_says_so() {
    let said = |expr: &str| {
        let report =
            question(rule(expr, "15m")).ask(&case("--replicas 3 --fails pull"), &trials(8));
        report.unwrap().sentences().join("\n")
    };
    let missing = said("kube_deployment_status_replicas_available < kube_deployment_spec_replicas");
    assert!(missing.starts_with("Test fires once"), "{missing}");
    assert!(missing.contains("(--rollout), it does not fire"), "{missing}");
    assert!(!said("kube_deployment_status_replicas_unavailable > 0").contains("--rollout"));

    let job = question(rule("@@ > 0", "0s"))
        .with_rollout(true)
        .ask(&case("--run 5s --backoff-limit 1"), &trials(1));
    assert_eq!(job.unwrap_err().setting(), Some("rollout"));
}

const STOPS: &str = "--schedule '*/5 * * * *' --concurrency Forbid --run forever \
                     --run-when-fixed 30s --broken-at 58m";

#[test]
fn a_cron_job_that_stops_is_seen_by_its_times() {
    // The last good run is due at 55m and takes 30 s. The one at 60m hangs, so 65m is never started.
    let (soonest, latest) =
        first_fires(STOPS, "time() - kube_cronjob_status_last_successful_time > 7200", "0s");
    assert!(soonest >= 10_529.0 && latest <= 10_570.0, "{soonest} {latest}");
    let (soonest, latest) =
        first_fires(STOPS, "time() - kube_cronjob_next_schedule_time > 3600", "0s");
    assert!(soonest >= 7499.0 && latest <= 7531.0, "{soonest} {latest}");
    for expr in [
        "kube_cronjob_status_active == 1",
        "kube_cronjob_next_schedule_time - kube_cronjob_status_last_schedule_time == 300",
        r#"kube_cronjob_info{schedule="*/5 * * * *", concurrency_policy="Forbid"}"#,
        // Three that succeeded are kept, with their pods.
        r#"count(kube_job_owner{owner_kind="CronJob"}) == 4"#,
        "count(count by (owner_name) (kube_pod_owner)) == 4",
        "max(kube_job_created) - min(kube_job_created) > 898 < 902",
    ] {
        assert!(holds(STOPS, expr), "{expr}");
    }
}

#[test]
fn a_job_that_is_replaced_never_fails() {
    // Seven tries take 11 minutes.
    let with = |policy: &str| {
        let flags = format!("--schedule '*/5 * * * *' --concurrency {policy} --run 5s");
        find(&flags, r#"kube_job_failed{condition="true"} == 1"#, "0s")
    };
    assert_eq!(with("Forbid").firing.probability, 1.0);
    let replaced = with("Replace");
    assert_eq!(replaced.firing.verdict, Verdict::Silent);
    assert!(replaced.why.unwrap().contains("replaces each Job"));
}

#[test]
fn a_cron_job_that_never_succeeded_has_no_last_success() {
    let found = find(
        "--schedule @hourly --run 5s",
        "time() - kube_cronjob_status_last_successful_time > 600",
        "0s",
    );
    assert!(found.firing.probability == 0.0 && found.why.unwrap().contains("never succeeds"));
}

#[test]
fn no_history_of_failed_jobs_keeps_one_that_succeeded() {
    let with = |more: &str| format!("--filename cronjob-history.yaml --run 5s {more}");
    assert!(holds(&with("--fixed-at 20s"), "kube_job_status_failed > 0"));
    assert!(!holds(&with(""), r#"kube_job_failed{condition="true"} == 1"#));
}

#[test]
fn a_job_with_only_parallelism_has_no_completions() {
    assert!(!holds("--filename job-parallelism-1.yaml --run 5s", "kube_job_spec_completions"));
    assert!(holds("--filename job-parallelism-1.yaml --run 5s", "kube_job_spec_parallelism == 1"));
    assert!(holds("--backoff-limit 6 --run 5s", "kube_job_spec_completions == 1"));
}

#[test]
fn a_stateful_set_s_pods_are_named_from_its_first_ordinal() {
    let named = |pod: &str| {
        holds("--filename statefulset-ordinals.yaml --run 5s", &format!("@@{{pod=\"{pod}\"}} > 0"))
    };
    assert_eq!(["db-0", "db-1", "db-2"].map(named), [false, true, false]);
}

#[test]
fn a_dumped_pod_of_a_replica_set_is_a_deployment_s() {
    assert!(holds(
        "--filename rs-pod.yaml --fails pull",
        "kube_deployment_status_replicas_available == 0"
    ));
}

#[test]
fn a_pod_past_its_deadline_has_another_reason() {
    let reason = |reason: &str| {
        holds(
            "--filename pod-deadline.yaml --run forever",
            &format!("kube_pod_status_reason{{reason=\"{reason}\"}} == 1"),
        )
    };
    assert_eq!(["Other", "DeadlineExceeded"].map(reason), [true, false]);
}
