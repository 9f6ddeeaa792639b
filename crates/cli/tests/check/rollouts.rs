//! The rules on the deploy tool's timeout.

use crate::{
    NONE, changed, fault, is_found_and_cured, job, probe, review, rules, shown_as_json, workload,
};

fn ready(kind: &str, spec: &str, container: &str) -> String {
    workload(kind, spec, "", &(probe("readiness", [0, 10, 1, 3]) + container))
}

/// Kubernetes' controllers took 155 s for three replicas with a start of 45 s.
#[test]
fn a_rollout_must_fit_the_timeout() {
    let shop = fault("deploy");
    assert_eq!(rules(&shop, "--start-time 45s --timeout 3m"), NONE);
    let finding = is_found_and_cured("outlasts-timeout", "--start-time 45s --timeout 2m", &shop);
    assert_eq!(shown_as_json(&finding, &shop)["timeout_probability"], 0.0);

    let on_delete = ready("StatefulSet", "replicas: 9, updateStrategy: {type: OnDelete}", "");
    assert_eq!(rules(&on_delete, "--start-time 45s --timeout 2m"), NONE);
    let hopeless = &review(&shop, "--start-time 45s --timeout 30s")["findings"][0];
    assert!(hopeless["rule"] == "outlasts-timeout" && hopeless["fix"] == "");
}

#[test]
fn a_daemon_set_needs_its_nodes() {
    let agent = ready("DaemonSet", "", "");
    assert_eq!(rules(&agent, "--timeout 5m"), ["not-checked"]);
    assert_eq!(rules(&agent, "--timeout 5m --nodes 6 --start-time 35s"), NONE);
    let flags = "--timeout 5m --nodes 60 --start-time 35s";
    let finding = is_found_and_cured("outlasts-timeout", flags, &agent);
    assert!(finding["fix"].as_str().unwrap().starts_with("updateStrategy:"));
}

#[test]
fn a_rollout_must_fit_however_its_old_pods_take_sigterm() {
    let flags = "--start-time 5s --timeout 100s";
    assert_eq!(rules(&ready("StatefulSet", "replicas: 5", ""), flags), NONE);
    let may_ignore = "command: [sh, -c, 'trap quit TERM; while true; do serve; done']";
    let review = review(&ready("StatefulSet", "replicas: 5", may_ignore), flags);
    let message = review["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains("This holds if app ignores SIGTERM"), "{message}");
}

#[test]
fn a_hook_must_fit_the_timeout_and_another_job_need_not() {
    let migrate = fault("hook-job");
    assert_eq!(rules(&migrate, "--run-time 4m --timeout 5m"), NONE);
    assert_eq!(rules(&migrate, "--run-time 18m --timeout 5m"), ["outlasts-timeout"]);
    // After attempts at 0, 10, 30, 70 and 150 s, the next comes at 310 s.
    assert_eq!(rules(&migrate, "--outage 2m --timeout 5m"), NONE);
    assert_eq!(rules(&migrate, "--outage 3m --timeout 5m"), ["outlasts-timeout"]);
    assert_eq!(rules(&job(""), "--run-time 18m --timeout 5m"), NONE);
    assert_eq!(rules(&job(""), "--run-time 18m --timeout web=5m"), ["outlasts-timeout"]);
}

#[test]
fn a_rolling_update_must_keep_a_pod() {
    let shop = fault("all-unavailable");
    assert_eq!(rules(&shop, ""), NONE);
    let finding = is_found_and_cured("rollout-drops-all-pods", "--timeout 5m", &shop);
    assert_eq!(shown_as_json(&finding, &shop)["fewest_ready"]["p95"], 0);
    assert!(changed(&shop, "--timeout 5m").unwrap().contains("{maxSurge: 2, maxUnavailable: 0}"));
    assert_eq!(rules(&ready("Deployment", "strategy: {type: Recreate}", ""), "--timeout 5m"), NONE);
}
