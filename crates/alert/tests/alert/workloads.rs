//! What kube-state-metrics says of a workload, and which matchers its manifest settles. Names and
//! labels are those of internal/store in kube-state-metrics 2.20.

use crashloop_alert::simulate::{
    Finding, Metadata, Monitoring, NotChecked, Purpose, Rule, Subject, Verdict,
};
use crashloop_kernel::{Deployment, Exit, Job, Probe, RestartPolicy, Scenario, Setup, Workload};

use crate::{RESTARTS, finding, pod, pod_with, rule, time, trials, watched};

/// A workload called web, in the namespace shop, whose container app fails after 5 s.
pub(crate) struct Web {
    pub scenario: Scenario,
    pub metadata: Metadata,
}

impl Web {
    pub(crate) fn new(kind: &str, change: impl FnOnce(&mut Setup)) -> Self {
        let scenario = pod_with("5s", |setup| {
            setup.workload = match kind {
                "Deployment" => Workload::Deployment(Deployment::default()),
                "StatefulSet" => Workload::StatefulSet(Default::default()),
                "DaemonSet" => Workload::DaemonSet(Default::default()),
                "Job" | "CronJob" => Workload::Job(Job::default()),
                _ => Workload::Pod,
            };
            if kind.ends_with("Job") {
                setup.restart_policy = RestartPolicy::Never;
            }
            change(setup);
        });
        let mut metadata = Metadata::default();
        (metadata.kind, metadata.name) = (Some(kind.into()), Some("web".into()));
        (metadata.namespace, metadata.replicas) = (Some("shop".into()), Some(4));
        metadata.pod_labels.insert("app.kubernetes.io/partOf".into(), "store".into());
        Self { scenario, metadata }
    }

    pub(crate) fn subject(&self) -> Subject<'_> {
        Subject::new(&self.scenario, &self.metadata)
    }

    fn watched(&self, rule: Rule, monitoring: &Monitoring) -> Result<Finding, NotChecked> {
        self.subject().check(&[rule], monitoring, &trials(20)).unwrap().remove(0)
    }

    fn find(&self, expr: &str, hold: &str) -> Finding {
        let rule = rule(&expr.replace('@', RESTARTS), hold);
        self.watched(rule, &Monitoring::default()).unwrap_or_else(|why| panic!("{expr}: {why}"))
    }

    /// Whether the expression is true for the last ten minutes of the two hours.
    fn ends_with(&self, expr: &str) -> bool {
        let late = format!("({expr}) and on () (time() - min(kube_pod_created) > 6600)");
        let (holds, fails) = (self.find(&late, "8m").firing, self.find(&late, "0s").firing);
        assert!(holds.probability == 1.0 || fails.probability == 0.0, "{expr} comes and goes");
        holds.probability == 1.0
    }
}

fn never_ready(setup: &mut Setup) {
    setup.containers[0].readiness = Some(Probe::default());
    setup.containers[0].healthy_after = "forever".parse().unwrap();
}

fn job(setup: &mut Setup) -> &mut Job {
    let Workload::Job(job) = &mut setup.workload else { unreachable!() };
    job
}

#[test]
fn a_matcher_that_contradicts_the_manifest_matches_nothing() {
    let web = Web::new("Deployment", |_| {});
    let with = |selector: &str| web.find(&format!("@ > 3 and on (pod) {selector}"), "0s");
    for selector in [
        r#"@{container!="app"}"#,
        r#"@{container="api"}"#,
        r#"@{namespace="pay"}"#,
        r#"@{namespace!~"sh.*"}"#,
        r#"@{pod=~"web-api-.*"}"#,
        r#"@{pod="web"}"#,
        r#"@{pod="web-api-x2k4p"}"#,
        r#"kube_pod_owner{owner_kind="StatefulSet"}"#,
        r#"kube_pod_info{created_by_name="web"}"#,
        r#"kube_pod_labels{label_app_kubernetes_io_part_of="bank"}"#,
    ] {
        let found = with(selector);
        assert_eq!(found.meant_for, Some(Purpose::OtherWorkload), "{selector}");
        assert!(found.why.unwrap().contains("does not match this workload"), "{selector}");
        assert!(found.firing.probability == 0.0 && found.suggestion.is_none(), "{selector}");
    }
    for (selector, assumed) in [
        (r#"@{namespace="shop", container="app"}"#, 0),
        (r#"@{pod=~"web-[a-z0-9]{8,10}-[a-z0-9]{5}"}"#, 0),
        (r#"kube_pod_owner{owner_kind="ReplicaSet", owner_name=~"web-.+"}"#, 0),
        (r#"kube_pod_labels{label_app_kubernetes_io_part_of="store"}"#, 0),
        (r#"kube_pod_labels{label_team="a"}"#, 1),
        (r#"@{pod="web-6b7f9d8c4-x2k4p"}"#, 1),
        (r#"kube_pod_info{node="a", job="b"}"#, 2),
    ] {
        let found = with(selector);
        assert_eq!(
            (found.firing.probability, found.assumed_scope.len()),
            (1.0, assumed),
            "{selector}"
        );
        assert!(found.caveats.unknown_labels.is_empty(), "{selector}");
    }
}

#[test]
fn a_label_that_the_metric_lacks_is_doubted_or_matches_nothing() {
    let (web, mut strict) = (Web::new("Deployment", |_| {}), Monitoring::default());
    strict.strict_labels = true;
    let under = |matcher: &str, monitoring: &Monitoring| {
        let found =
            web.watched(rule(&format!("{RESTARTS}{{{matcher}}} > 3"), "0s"), monitoring).unwrap();
        (found.firing.probability, found.caveats.unknown_labels.len())
    };
    for matcher in [r#"app="web""#, r#"deployment="web""#, r#"node=~".+""#] {
        assert_eq!(
            (under(matcher, &Monitoring::default()), under(matcher, &strict)),
            ((1.0, 1), (0.0, 0))
        );
    }
    for matcher in [r#"app!="web""#, r#"job="ksm""#, r#"instance=~".+""#] {
        assert_eq!(
            (under(matcher, &Monitoring::default()), under(matcher, &strict)),
            ((1.0, 0), (1.0, 0))
        );
    }
}

#[test]
fn a_rule_over_pods_sees_every_replica_and_any_other_sees_one() {
    let web = Web::new("Deployment", |_| {});
    assert!(web.ends_with("count(@) == 4"));
    // A pod restarts 3 times in 15 minutes at the cap, and 7 times at first.
    assert_eq!(web.find("sum(increase(@[15m])) > 6", "30m").firing.verdict, Verdict::Fires);
    assert_eq!(
        web.find("sum by (pod) (increase(@[15m])) > 6", "30m").firing.verdict,
        Verdict::Silent
    );
    assert_eq!(web.find("@ > 3", "0s").caveats.replicas, 1);

    let parallel = Web::new("StatefulSet", |setup| {
        if let Workload::StatefulSet(set) = &mut setup.workload {
            set.is_parallel = true
        }
    });
    assert_eq!(parallel.find(r#"@{pod="web-3"} > 3"#, "0s").firing.probability, 1.0);
    assert_eq!(parallel.find(r#"@{pod="web-4"} > 3"#, "0s").firing.probability, 0.0);
}

#[test]
fn a_deployment_that_is_never_ready_mismatches_and_gets_stuck() {
    let web = Web::new("Deployment", never_ready);
    let first = |expr| web.find(expr, "15m").firing.first_seconds.unwrap();
    // Each waits for a scrape and an evaluation, and the second for the 600 s deadline too.
    let missing =
        first("kube_deployment_spec_replicas > kube_deployment_status_replicas_available");
    assert!(missing.p5 >= 900.0 && missing.p95 <= 960.0, "{missing:?}");
    let stuck = r#"kube_deployment_status_condition{condition="Progressing", status="false"} != 0"#;
    assert!(first(stuck).p5 >= 1500.0 && first(stuck).p95 <= 1561.0, "{:?}", first(stuck));
    for expr in [
        r#"kube_deployment_status_replicas_unavailable{deployment="web"} == 4"#,
        "kube_deployment_status_replicas_updated == 4",
        r#"kube_deployment_status_condition{reason="MinimumReplicasUnavailable", status="false"} == 1"#,
        r#"kube_replicaset_owner{owner_kind="Deployment", owner_name="web"} * on (replicaset)
           group_right label_replace(kube_pod_owner, "replicaset", "$1", "owner_name", "(.*)")"#,
    ] {
        assert!(web.ends_with(expr), "{expr}");
    }

    let ready_while_running =
        Web::new("Deployment", |setup| setup.containers[0].run = time("1m").into());
    let found = ready_while_running.find(stuck, "15m");
    assert!(found.why.unwrap().contains("the rollout completes"));
}

#[test]
fn stateful_sets_and_daemon_sets_count_their_pods() {
    let (ordered, everywhere) =
        (Web::new("StatefulSet", never_ready), Web::new("DaemonSet", never_ready));
    assert!(ordered.ends_with("kube_statefulset_replicas - kube_statefulset_status_replicas == 3"));
    assert!(ordered.ends_with(r#"kube_statefulset_status_replicas_ready{statefulset="web"} == 0"#));
    assert!(
        everywhere.ends_with(r#"kube_daemonset_status_number_unavailable{daemonset="web"} == 4"#)
    );
    assert!(everywhere.ends_with("count(count by (node) (kube_pod_info)) == 4"));
    assert!(!everywhere.ends_with("kube_statefulset_replicas"));
    let other = everywhere.find("kube_job_failed > 0", "0s");
    assert_eq!(
        (other.meant_for, other.suggestion.is_none()),
        (Some(Purpose::OtherKind("Job")), true)
    );

    let unknown = watched(&pod("5s"), rule("kube_job_failed > 0", "0s"), &Monitoring::default());
    assert!(unknown.unwrap_err().needs_manifest());
}

#[test]
fn a_job_counts_failed_pods_until_it_fails_and_then_gives_the_reason() {
    let web = Web::new("Job", |_| {});
    // Seven runs of 5 s and waits of 630 s in all, with some seconds for each pod to start and end.
    let failed = web.find(r#"kube_job_failed{job_name="web", condition="true"} == 1"#, "0s");
    let first = failed.firing.first_seconds.unwrap();
    assert!(first.p5 >= 665.0 && first.p95 <= 770.0 && !failed.fires_when_healthy, "{first:?}");
    assert_eq!(web.find("kube_job_status_failed == 6", "4m").firing.probability, 1.0);
    assert_eq!(web.find("kube_job_status_failed > 0", "1m").firing.firings.p50, 2.0);
    for (expr, holds) in [
        (r#"kube_job_status_failed{reason="BackoffLimitExceeded"} == 1"#, true),
        ("count(kube_job_status_failed) == 3", true),
        ("kube_job_status_failed > 1", false),
        ("kube_job_status_active + kube_job_status_succeeded == 0", true),
        ("kube_job_spec_completions == 1", true),
        ("kube_job_complete or kube_job_status_completion_time", false),
        (r#"count(kube_pod_owner{owner_kind="Job", owner_name="web"}) == 7"#, true),
        ("time() - kube_job_status_start_time > 6590 < 7202", true),
    ] {
        assert_eq!(web.ends_with(expr), holds, "{expr}");
    }
    let scheduled = Web::new("CronJob", |_| {});
    assert!(scheduled.ends_with(r#"kube_job_owner{job_name=~"web-[0-9]+", owner_name="web"}"#));
}

#[test]
fn a_job_that_is_removed_in_time_pages_nobody() {
    let web = Web::new("Job", |setup| job(setup).ttl_after_finished = Some(time("5m")));
    let found = web.find("kube_job_failed > 0", "15m");
    assert_eq!(found.firing.verdict, Verdict::Silent);
    assert!(found.why.unwrap().contains("the Job is removed"));
    assert_eq!(web.find("kube_job_failed > 0", "3m").firing.probability, 1.0);
}

#[test]
fn the_last_termination_has_its_code_and_time() {
    let web = Web::new("Pod", |setup| setup.containers[0].exit = Exit::OutOfMemory);
    let last = "kube_pod_container_status_last_terminated";
    assert!(web.ends_with(&format!("{last}_exitcode == 137")));
    // While a new exit shows as the state, the last one is the exit before: two waits at most.
    assert!(web.ends_with(&format!("time() - {last}_timestamp > 0 < 700")));
    assert_eq!(
        web.find(&format!("{last}_exitcode == 1"), "0s").meant_for,
        Some(Purpose::OtherFailure)
    );
}

#[test]
fn what_is_not_known_is_not_guessed() {
    let web = Web::new("Deployment", |_| {});
    let renamed = format!(r#"label_replace({RESTARTS}, "shard", "$1", "pod", "web-(.*)") > 3"#);
    assert_eq!(web.find(&renamed, "0s").firing.probability, 1.0);
    let unnamed = watched(&pod("5s"), rule(&renamed, "0s"), &Monitoring::default());
    assert!(unnamed.unwrap_err().to_string().contains("the real value of pod"));
    let tied = web.watched(rule(&format!("topk(1, {RESTARTS}) > 3"), "0s"), &Monitoring::default());
    assert!(tied.unwrap_err().to_string().contains("equal values"));
    // A pod that only flags describe is no Job's.
    let not_a_job = format!(r#"{RESTARTS} > 3 unless on (pod) kube_pod_owner{{owner_kind="Job"}}"#);
    assert_eq!(finding(&pod("5s"), rule(&not_a_job, "0s")).firing.probability, 1.0);
}
