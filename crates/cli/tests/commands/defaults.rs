//! What a manifest settles is modelled, and what it leaves open gets both answers.

use serde_json::Value;

use crate::run::{json, piped, run};

fn fault(question: &str, manifest: &str) -> Value {
    json(&format!("{question} -f ../faults/{manifest}.yaml --trials 200"))
}

#[track_caller]
fn is_about(seconds: &Value, expected: f64) {
    let median = seconds["p50"].as_f64().unwrap();
    assert!((median - expected).abs() <= 3.0, "{median} s, not {expected} s");
}

#[test]
fn a_shell_that_is_process_1_takes_the_whole_grace_period() {
    // Each run fails its third probe at 45 s, and is killed 30 s later.
    let tutorial = fault("when 3 --healthy-until 30s", "shell-hangs");
    is_about(&tutorial["seconds"], 3.0 * 75.0);
    assert_eq!(tutorial["warnings"], serde_json::json!([]));
    assert!(tutorial["other_readings"].is_null());
    is_about(&fault("when 1 --healthy-after never", "sh-wrapper")["seconds"], 30.0 + 30.0);
    is_about(&fault("when failed", "sleep-job-deadline")["failed_condition_seconds"], 60.0 + 30.0);
}

#[test]
fn a_shell_that_may_hand_over_gets_both_answers_until_a_flag_chooses() {
    let pod = "{kind: Pod, spec: {containers: [{name: web, image: 'web:1', command: [sh, -c, \
               './migrate && ./serve'], livenessProbe: {tcpSocket: {port: 80}}}]}}";
    let ask = |flags: &str| piped(pod, &format!("when 1 -f - --trials 200 -o json {flags}")).json();
    let both = ask("--healthy-after never");
    is_about(&both["seconds"], 60.0);
    let other = &both["other_readings"][0];
    is_about(&other["seconds"], 30.0);

    let chosen = ask(&format!("--healthy-after never {}", other["flags"].as_str().unwrap()));
    assert_eq!((&chosen["seconds"], &chosen["other_readings"]), (&other["seconds"], &Value::Null));
    // Nothing stops a container that only crashes.
    assert!(ask("--run 5s")["other_readings"].is_null());
}

#[test]
fn an_app_that_dies_at_once_may_never_have_been_ready() {
    let both = fault("when failed --run 5s", "deploy");
    is_about(&both["seconds"], 600.0);
    let other = &both["other_readings"][0];
    assert_eq!(other["flags"], "--healthy-after 0s");
    assert!(other["success_probability"].as_f64() > Some(0.9), "{other}");
    assert!(fault("when 5 --run 5s", "deploy")["other_readings"].is_null());
    assert!(fault("when failed --run 4h", "deploy")["other_readings"].is_null());
}

#[test]
fn the_other_answer_is_in_every_format() {
    for flags in ["", "-o markdown", "-o csv", "--compare '--grace 5s'"] {
        let all =
            run(&format!("when failed -f ../faults/deploy.yaml --run 5s --trials 50 {flags}"));
        assert!((all.stdout + &all.stderr).contains("(--healthy-after 0s)"), "{flags}");
    }
}

#[test]
fn a_probe_that_lacks_its_port_neither_kills_nor_passes() {
    for question in ["when 1 --healthy-after 60s", "when ready"] {
        assert_eq!(fault(question, "missing-port")["never"], true, "{question}");
    }
}

#[test]
fn a_rollout_that_nothing_is_said_of_is_healthy() {
    assert_eq!(fault("when succeeded", "deploy")["probability"], 1);
}

#[test]
fn a_post_start_hook_that_fails_makes_a_loop() {
    for flags in ["", "--run forever"] {
        assert_eq!(fault(&format!("when 3 {flags}"), "poststart-fails")["probability"], 1);
    }
}

#[test]
fn a_hook_counts_beside_the_flags_and_is_refused_as_the_api_server_would() {
    let ask = |seconds: u32, flags: &str| {
        let pod = format!(
            "{{kind: Pod, spec: {{containers: [{{name: web, lifecycle: {{preStop: {{sleep: \
             {{seconds: {seconds}}}}}}}}}]}}}}"
        );
        piped(pod, &format!("when 1 -f - --liveness default --trials 50 -o json {flags}"))
    };
    // The third failed probe is at 30 s.
    is_about(&ask(10, "--shutdown 5s").json()["seconds"], 30.0 + 10.0 + 5.0);
    ask(40, "").is_refused(&["line 1", "grace period"]);
    is_about(&ask(40, "--grace 1m").json()["seconds"], 30.0 + 40.0);
}

#[test]
fn a_dumped_pod_follows_its_owner() {
    assert_eq!(fault("when 10", "job-pod")["probability"], 0);
    assert_eq!(fault("when 6", "job-pod")["probability"], 1);
    assert_eq!(
        fault("at 20m --run forever --node-lost-at 1m", "rs-pod")["typical"]["ready"],
        "1/1"
    );
}

#[test]
fn objects_that_run_together_are_refused() {
    run("when 3 --run 5s -f ../faults/no-separator.yaml").is_refused(&["line 19", "---"]);
}

#[test]
fn a_workload_that_a_patch_changes_is_refused() {
    run("when 3 --run 5s -f ../faults/kustomize").is_refused(&["prod", "livenessProbe"]);
    assert_eq!(json("when 3 --run 5s -f ../faults/kustomize/base")["nominal_seconds"], 45);
}

#[test]
fn a_fleet_that_would_take_hours_is_refused() {
    run("fleet --pods 1000000000 --run 5s").is_refused(&["too many pods"]);
}

#[test]
fn the_names_of_check_work_everywhere() {
    let job = "when succeeded --backoff-limit 9 --run 5s --liveness default --trials 50";
    assert_eq!(
        json(&format!("{job} --start-time 9s --outage 1m --run-time 2m")),
        json(&format!("{job} --healthy-after 9s --fixed-at 1m --run-when-fixed 2m"))
    );
}
