//! What kube-state-metrics says of a workload, and which matchers its manifest settles. Names and
//! labels are those of internal/store in kube-state-metrics 2.20.

use crashloop_alert::{Checked, Finding, Monitoring, Purpose, Verdict};
use crashloop_analysis::{Case, Source};
use crashloop_kernel::{Exit, Job, Probe, Setup, Workload};

use crate::{RESTARTS, finding, first_finding, pod, question, rule, settings, time, watched};

/// A workload called web, in the namespace shop, whose container app fails after 5 s. It has four
/// replicas if it has any.
pub(crate) struct Web {
    pub case: Case,
}

impl Web {
    pub(crate) fn new(kind: &str, change: impl FnOnce(&mut Setup)) -> Self {
        let policy = if kind.ends_with("Job") { "Never" } else { "Always" };
        let labels = "labels: {app.kubernetes.io/partOf: store}";
        let pod = format!("{{restartPolicy: {policy}, containers: [{{name: app, image: app}}]}}");
        let template = format!("template: {{metadata: {{{labels}}}, spec: {pod}}}");
        let (version, spec) = match kind {
            "Pod" => ("v1", pod),
            "Job" => ("batch/v1", format!("{{{template}}}")),
            "CronJob" => {
                let more = "schedule: '*/15 * * * *', startingDeadlineSeconds: 60";
                ("batch/v1", format!("{{{more}, jobTemplate: {{spec: {{{template}}}}}}}"))
            }
            _ => ("apps/v1", format!("{{{template}}}")),
        };
        let manifest = format!(
            "{{apiVersion: {version}, kind: {kind}, metadata: {{name: web, namespace: shop, {labels}}}, spec: {spec}}}"
        );
        let settings =
            settings("--run 5s").with_manifests(Source::new("web.yaml", manifest).unwrap());
        let case = Case::from_settings(&settings).unwrap();
        let mut setup = case.scenario().to_setup();
        setup.workload.set_replicas(4);
        change(&mut setup);
        Self { case: case.with_scenario(setup.validate().unwrap()) }
    }

    fn try_to_find(&self, expr: &str, hold: &str) -> Checked<Finding> {
        first_finding(&question(rule(&expr.replace('@', RESTARTS), hold)), &self.case, 10)
    }

    fn find(&self, expr: &str, hold: &str) -> Finding {
        self.try_to_find(expr, hold).unwrap_or_else(|why| panic!("{expr}: {why}"))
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
        r#"kube_pod_container_info{image_spec=~"nginx.*"}"#,
        r#"kube_pod_owner{owner_kind="StatefulSet"}"#,
        r#"kube_pod_info{created_by_name="web"}"#,
        r#"kube_pod_labels{label_app_kubernetes_io_part_of="bank"}"#,
        r#"kube_pod_labels{label_team="a"}"#,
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
        (r#"kube_pod_labels{label_pod_template_hash="a"}"#, 1),
        (r#"@{pod="web-6b7f9d8c4-x2k4p"}"#, 1),
        (r#"kube_pod_info{node="a", job="ksm"}"#, 2),
    ] {
        let found = with(selector);
        assert_eq!(
            (found.firing.probability, found.caveats.assumed_scope.len()),
            (1.0, assumed),
            "{selector}"
        );
        assert!(found.caveats.unknown_labels.is_empty(), "{selector}");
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

    // Where only flags describe the pod, a rule gets the kind that it reads.
    let open = finding(&pod("5s"), rule("kube_job_failed > 0", "0s"));
    assert_eq!((open.firing.probability, open.caveats.example), (1.0, Some("Job")));
    let scheduled =
        watched(&pod("5s"), rule("kube_cronjob_status_active > 1", "0s"), &Monitoring::default());
    assert!(scheduled.unwrap_err().to_string().contains("about CronJobs"));
}

#[test]
fn a_job_counts_failed_pods_until_it_fails_and_then_gives_the_reason() {
    let web = Web::new("Job", |_| {});
    // Seven runs of 5 s and waits of 630 s in all, with some seconds for each pod to start and end.
    let failed = web.find(r#"kube_job_failed{job_name="web", condition="true"} == 1"#, "0s");
    let first = failed.firing.first_seconds.unwrap();
    assert!(
        first.p5 >= 665.0 && first.p95 <= 770.0 && !failed.caveats.fires_when_healthy(),
        "{first:?}"
    );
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
    let owned = r#"kube_job_owner{job_name=~"web-[0-9]+", owner_name="web"}"#;
    assert_eq!(scheduled.find(owned, "0s").firing.probability, 1.0);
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
    let tied = web.try_to_find("topk(1, @) > 3", "0s");
    assert!(tied.unwrap_err().to_string().contains("equal values"));
    // A pod that only flags describe is no Job's.
    let not_a_job = format!(r#"{RESTARTS} > 3 unless on (pod) kube_pod_owner{{owner_kind="Job"}}"#);
    assert_eq!(finding(&pod("5s"), rule(&not_a_job, "0s")).firing.probability, 1.0);
}
