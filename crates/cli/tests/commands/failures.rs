//! Hangs, flaky runs, outages, hooks and a Job's policies, from flags and from manifests.

use serde_json::{Value, json};

use crate::run::{column, json, piped, run};

/// The median time of each of the first three restarts.
fn medians(table: &Value) -> Vec<f64> {
    let spreads = column(table, "seconds");
    spreads.as_array().unwrap().iter().map(|spread| spread["p50"].as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_near(found: &[f64], wanted: &[f64]) {
    let is_near = |(found, wanted): (&f64, &f64)| (found - wanted).abs() <= 1.5;
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(is_near), "{found:?}");
}

const THREE: &str = "table --restarts 3 --trials 200";

const HOOKED: &str = "
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: 'web:1'
    livenessProbe: {tcpSocket: {port: 80}}
    lifecycle:
      preStop: {sleep: {seconds: 20}}
      postStart: {sleep: {seconds: 7}}
";

const FAIL_JOB: &str = "
kind: Job
metadata: {name: report}
spec:
  podFailurePolicy:
    rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]
  template:
    spec:
      restartPolicy: Never
      containers: [{name: report, image: 'report:1'}]
";

// The times in the next four tests were seen with Kubernetes' own code, in `kubelet-sim` on 1.37.

#[test]
fn an_app_that_hangs_is_restarted_after_its_probe_and_the_grace_period() {
    let flags = "--liveness delay=5s,period=5s --healthy-until 30s --shutdown never";
    assert_near(&medians(&json(&format!("{THREE} {flags}"))), &[75.0, 150.0, 225.0]);
}

#[test]
fn a_pre_stop_hook_lengthens_each_kill() {
    let table = json(&format!("{THREE} --liveness default --pre-stop 20s"));
    assert_near(&medians(&table), &[50.0, 100.0, 150.0]);
}

#[test]
fn a_fail_job_rule_ends_the_job_at_the_first_exit_that_it_matches() {
    let failed = |exit| {
        piped(FAIL_JOB, &format!("when failed -f - --run 5s --exit {exit} --trials 200 -o json"))
            .json()
    };
    let matched = failed(42);
    assert_eq!((&matched["reason"], &matched["pods"]), (&json!("PodFailurePolicy"), &json!(1)));
    assert!((7.0..10.0).contains(&matched["seconds"]["p50"].as_f64().unwrap()), "{matched}");
    assert_eq!(failed(1)["reason"], "BackoffLimitExceeded");
}

#[test]
fn a_jobs_failed_condition_waits_for_its_pods_from_1_31() {
    let times = |version| {
        let flags = "--run forever --active-deadline 60s --shutdown never --trials 200";
        let answer = json(&format!("when failed {flags} --kubernetes {version}"));
        ["seconds", "failed_condition_seconds"].map(|field| answer[field]["p50"].as_f64().unwrap())
    };
    assert_near(&times("1.37"), &[60.0, 91.0]);
    assert_near(&times("1.30"), &[60.0, 60.0]);
}

#[test]
fn a_manifests_hooks_give_way_only_to_their_own_flags() {
    let assumed = |flags: &str| {
        let arguments = format!("when 1 -f - --healthy-after never {flags} --trials 10 -o json");
        let assumed = piped(HOOKED, &arguments).json()["assumed"].to_string();
        ["preStop hook of 20s", "postStart hook of 7s"].map(|hook| assumed.contains(hook))
    };
    assert_eq!(assumed(""), [true, true]);
    assert_eq!(assumed("--shutdown 20s --start-lag 7s"), [true, true]);
    assert_eq!(assumed("--pre-stop 0s"), [false, true]);
    assert_eq!(assumed("--post-start 0s"), [true, false]);
}

#[test]
fn a_flaky_job_succeeds_unless_four_runs_in_a_row_fail_and_every_answer_says_so() {
    // Four standard errors of 15/16 in 2,000 trials.
    let likely = 15.0 / 16.0 - 0.022..15.0 / 16.0 + 0.022;
    let flaky = "--failure-rate 0.5 --backoff-limit 3 --trials 2000";
    let succeeded = json(&format!("when succeeded {flaky}"));
    assert!(likely.contains(&succeeded["probability"].as_f64().unwrap()), "{succeeded}");
    let [success, failure] =
        ["probability", "failure_probability"].map(|field| succeeded[field].as_f64().unwrap());
    assert!((success + failure - 1.0).abs() < 1e-9);

    for question in ["when failed", "when 1", "when ready", "at 1m", "table", "watch"] {
        let arguments = format!("{question} --run 5s {flaky}");
        let answer = json(&arguments);
        assert!(likely.contains(&answer["success_probability"].as_f64().unwrap()), "{question}");
        assert!(answer["success_seconds"]["p5"].as_f64() > Some(5.0), "{question}");
        let text = run(&arguments);
        assert!((text.stdout + &text.stderr).contains("Job succeeds"), "{question}");
    }
    for table_only in ["-o csv", "--compare '--run 9s'"] {
        assert!(
            run(&format!("at 1m --run 5s {flaky} {table_only}")).stderr.contains("Job succeeds")
        );
    }
    let fleet = json("fleet --pods 10 --run 5s --failure-rate 50% --backoff-limit 3");
    assert!(likely.contains(&fleet["success_probability"].as_f64().unwrap()));
}

#[test]
fn pods_are_back_at_their_first_try_after_an_outage() {
    // The run under way ends at 600 s, and tries follow at 600, 615, 640, 685, 770, 935, 1240 and 1545 s.
    let outage = "--run 5s --broken-at 10m --fixed-at 25m --trials 20";
    assert_eq!(json(&format!("when 1 {outage}"))["nominal_seconds"], 600);
    assert_eq!(json(&format!("when ready {outage}"))["nominal_seconds"], 1545);

    // A Job's pods wait 10, 20, 40, 80, 160, 320 and 600 s, so only the eighth comes after the fix.
    let job = |limit| {
        json(&format!("when succeeded {outage} --run-when-fixed 1h --backoff-limit {limit}"))
    };
    assert_eq!(job(6)["probability"], 0);
    assert_eq!(job(7)["nominal_seconds"], 600 + 1230 + 6 * 5 + 3600);
}

#[test]
fn a_restarted_kubelet_forgets_the_back_off() {
    let table = json("table --run 5s --kubelet-restarted-at 8m --restarts 9 --trials 20");
    assert_eq!(column(&table, "nominal_seconds"), json!([5, 20, 45, 90, 175, 340, 480, 495, 520]));
}

#[test]
fn backoff_is_when_status_first_says_so() {
    for flags in ["--run 5s", "--fails pull", "-f init-and-sidecar.yaml --run migrate=5s"] {
        let rows = json(&format!("watch {flags} --seed 3"))["rows"].clone();
        let backs_off = |row: &&Value| row["status"].as_str().unwrap().ends_with("BackOff");
        let first = rows.as_array().unwrap().iter().find(backs_off).unwrap();
        let answer = json(&format!("when backoff {flags} --seed 3 --trials 1"));
        assert_eq!(answer["seconds"]["p50"], first["at_seconds"], "{flags}");
    }
    for never in ["backoff --run 20m", "backoff --fails config", "succeeded --run 5s"] {
        assert_eq!(json(&format!("when {never}"))["never"], true, "{never}");
    }
    let pod = json("when succeeded --run 5s --exit 0 --restart-policy Never --trials 10");
    assert_eq!(pod["nominal_seconds"], 5);
}

#[test]
fn values_out_of_range_and_contradictions_name_their_cause() {
    let cases: &[(&str, &[&str])] = &[
        ("--failure-rate 30", &["--failure-rate", "0 to 1", "30%"]),
        ("--failure-rate -0.1", &["--failure-rate", "0 to 1"]),
        ("--failure-rate 101%", &["--failure-rate", "100%"]),
        ("--failure-rate NaN", &["--failure-rate"]),
        (
            "--failure-rate 0.5 --exit 0 --backoff-limit 3",
            &["--failure-rate", "code 0", "--exit 1"],
        ),
        ("--broken-at 25m --fixed-at 10m", &["--fixed-at", "after --broken-at 25m"]),
        ("--broken-at 1m,2m", &["--broken-at", "not a list"]),
        (
            "--liveness default --healthy-after 1m --healthy-until 30s",
            &["--healthy-until", "never pass"],
        ),
        ("--run-when-fixed 1m --fixed-at 5m", &["--run-when-fixed", "always restarted"]),
        ("--post-start forever", &["--post-start", "ends"]),
        (
            "--node-lost-at 1m --kubelet-restarted-at 2m",
            &["--kubelet-restarted-at", "--node-lost-at"],
        ),
    ];
    for (flags, words) in cases {
        run(&format!("when 3 --run 5s {flags}")).is_refused(words);
    }
    run("when 3 -f init-and-sidecar.yaml --run web=5s --pre-stop migrate=5s").is_refused(&[
        "--pre-stop",
        "migrate",
        "init container",
    ]);
    assert!(run("when 1 --healthy-until 30s").stderr.contains("no liveness or readiness probe"));
}
