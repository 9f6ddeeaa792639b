//! `kubectl describe pod`, against the nominal figures and against published descriptions.
#![cfg(test)]

use crashloop_kernel::{
    Container, CreateFailure, Exit, Instant, Job, Probe, RestartPolicy, Setup, Timing, Workload,
};
use crashloop_kube::describe::Description;
use serde_json::{Value, json};

fn crashing(run: &str, version: &str) -> Setup {
    let mut app = Container::new("app");
    app.run = run.parse().unwrap();
    let mut setup = Setup::new(vec![app]);
    setup.version = version.parse().unwrap();
    setup
}

fn observe(setup: &Setup, events: Timing, at: &str) -> Option<Description> {
    let (scenario, at) = (setup.clone().validate().unwrap(), Instant::at(at.parse().unwrap()));
    Description::observe(&scenario, Timing::Nominal, events, at, "web", "shop")
}

fn nominal(setup: &Setup, at: &str) -> Value {
    json!(observe(setup, Timing::Nominal, at).unwrap())
}

/// What twenty trials show.
fn sampled(setup: &Setup, at: &str) -> impl Iterator<Item = Value> {
    (0..20).map(|trial| json!(observe(setup, Timing::Sampled { seed: 1, trial }, at).unwrap()))
}

/// Each event as `Reason xCOUNT`.
fn counts(pod: &Value) -> Vec<String> {
    let line = |event: &Value| format!("{} x{}", event["reason"].as_str().unwrap(), event["count"]);
    pod["events"].as_array().unwrap().iter().map(line).collect()
}

fn event(pod: &Value, reason: &str, field: &str) -> Option<f64> {
    pod["events"].as_array()?.iter().find(|event| event["reason"] == reason)?[field].as_f64()
}

#[test]
fn a_crash_loop_prints_in_kubectls_layout() {
    // Runs start at 0, 5, 20, 45 and 90 s, and the last four exits are refused a restart.
    let setup = crashing("5s", "1.31");
    let expected = "\
Name:       web
Namespace:  shop
Age:        2m
Status:     Running
Containers:
  app:
    Image:          app
    State:          Waiting
      Reason:       CrashLoopBackOff
    Last State:     Terminated
      Reason:       Error
      Exit Code:    1
      Started:      at age 1m30s
      Finished:     at age 1m35s
    Ready:          False
    Restart Count:  4
Conditions:
  Type                       Status
  PodReadyToStartContainers  True
  Initialized                True
  Ready                      False
  ContainersReady            False
  PodScheduled               True
Events:
  Type     Reason     Age                 From               Message
  ----     ------     ----                ----               -------
  Normal   Scheduled  2m                  default-scheduler  Successfully assigned shop/web to <node>
  Normal   Pulled     30s (x5 over 2m)    kubelet            Container image \"app\" already present on machine
  Normal   Created    30s (x5 over 2m)    kubelet            Created container app
  Normal   Started    30s (x5 over 2m)    kubelet            Started container app
  Warning  BackOff    25s (x4 over 110s)  kubelet            Back-off restarting failed container app in pod web_shop(<uid>)
";
    assert_eq!(observe(&setup, Timing::Nominal, "2m").unwrap().to_string(), expected);
    assert_eq!(
        nominal(&setup, "2m")["containers"][0]["state"]["message"],
        "back-off 1m20s restarting failed container=app pod=web_shop(<uid>)"
    );
}

#[test]
fn each_exit_has_its_reason_code_and_phase() {
    for (exit, reason, code, phase, why_unready) in [
        (Exit::Code(0), "Completed", 0, "Succeeded", "PodCompleted"),
        (Exit::Code(2), "Error", 2, "Failed", "PodFailed"),
        (Exit::OutOfMemory, "OOMKilled", 137, "Failed", "PodFailed"),
        (Exit::StartError, "StartError", 128, "Failed", "PodFailed"),
    ] {
        let mut setup = crashing("5s", "1.37");
        (setup.restart_policy, setup.containers[0].exit) = (RestartPolicy::Never, exit);
        let pod = nominal(&setup, "1m");
        let state = &pod["containers"][0]["state"];
        assert_eq!((&state["reason"], &state["exit_code"]), (&json!(reason), &json!(code)));
        assert_eq!(pod["phase"], phase);
        assert_eq!(
            pod["conditions"][2],
            json!({"type": "Ready", "status": false, "reason": why_unready})
        );
        assert_eq!(event(&pod, "Started", "count").is_none(), exit == Exit::StartError);
    }
}

#[test]
fn a_probe_kill_shows_each_failure() {
    let mut setup = crashing("forever", "1.37");
    setup.containers[0].liveness = Some(Probe::default());
    setup.containers[0].healthy_after = "forever".parse().unwrap();
    let pod = nominal(&setup, "65s");
    let expected =
        ["Scheduled x1", "Unhealthy x6", "Killing x2", "Pulled x3", "Created x3", "Started x3"];
    assert_eq!(counts(&pod), expected);
    assert_eq!(
        pod["events"][2]["message"],
        "Container app failed liveness probe, will be restarted"
    );
    assert_eq!(pod["containers"][0]["last_state"]["exit_code"], 143);
    let text = observe(&setup, Timing::Nominal, "65s").unwrap().to_string();
    assert!(text.contains("delay=0s timeout=1s period=10s successThreshold=1 failureThreshold=3"));
}

#[test]
fn a_missing_image_is_pulled_once_it_is_there() {
    // Pulls come at 0, 10, 30, 70 and 150 s.
    let mut setup = crashing("forever", "1.37");
    setup.containers[0].obstruction = Some(CreateFailure::Pull);
    setup.fixed_at = Some("100s".parse().unwrap());
    let before = nominal(&setup, "149s");
    assert_eq!(before["containers"][0]["state"]["reason"], "ImagePullBackOff");
    assert_eq!(
        (event(&before, "Pulling", "count"), event(&before, "Pulled", "count")),
        (Some(4.0), None)
    );
    let after = counts(&nominal(&setup, "150s"));
    assert_eq!(after[after.len() - 4..], ["Pulling x5", "Pulled x1", "Created x1", "Started x1"]);
}

#[test]
fn a_start_error_ends_with_the_fix() {
    let mut setup = crashing("0s", "1.37");
    setup.containers[0].exit = Exit::StartError;
    setup.fixed_at = Some("20s".parse().unwrap());
    let pod = nominal(&setup, "1m");
    assert_eq!(event(&pod, "Failed", "count"), Some(3.0));
    assert_eq!(event(&pod, "Started", "first_seconds"), Some(30.0));
}

#[test]
fn a_restarted_kubelet_counts_its_events_from_one() {
    // Runs start at 0, 5, 20 and 45 s. The new kubelet has no back-off, and starts one at 60 s.
    let setup = crashing("5s", "1.37").with_kubelet_restarted_at("60s".parse().unwrap());
    let started = counts(&nominal(&setup, "64s"));
    let started: Vec<_> = started.iter().filter(|line| line.starts_with("Started")).collect();
    assert_eq!(started, ["Started x4", "Started x1"]);
}

#[test]
fn the_spam_filter_holds_started_back_by_version() {
    for (version, stuck_at) in [("1.31", 4.0..=5.0), ("1.32", 8.0..=9.0)] {
        for pod in sampled(&crashing("0s", version), "50m") {
            let shown = event(&pod, "Started", "count").unwrap();
            assert!(stuck_at.contains(&shown), "{version}: x{shown}");
            assert!(event(&pod, "Started", "true_count").unwrap() >= 14.0);
        }
    }
}

#[test]
fn back_off_counts_match_real_clusters() {
    // "4m53s (x72 over 20m)" in kubernetes/kubernetes#113215, and "4m25s (x157 over 38m)" in
    // tarantool/tarantool-operator#88. Neither gives its run time.
    for (at, real, last_write) in [("20m", 72.0, 900.0), ("39m", 157.0, 2100.0)] {
        for pod in sampled(&crashing("1s", "1.25"), at) {
            let count = event(&pod, "BackOff", "count").unwrap();
            assert!((count / real - 1.0_f64).abs() < 0.1, "x{count} at {at}");
            assert!((event(&pod, "BackOff", "last_seconds").unwrap() - last_write).abs() < 30.0);
        }
    }
}

#[test]
fn a_quiet_pod_has_no_events_after_an_hour() {
    let setup = crashing("forever", "1.37");
    assert_eq!(counts(&nominal(&setup, "59m")).len(), 4);
    assert!(
        observe(&setup, Timing::Nominal, "61m").unwrap().to_string().ends_with("Events:  <none>\n")
    );
}

#[test]
fn a_jobs_newest_pod_has_its_own_age_and_events() {
    // Nominally the fourth pod comes at 85 s. In a trial it comes later.
    let mut setup = crashing("5s", "1.37");
    (setup.workload, setup.restart_policy) = (Workload::Job(Job::default()), RestartPolicy::Never);
    for pod in sampled(&setup, "89s") {
        assert_eq!(pod["age_seconds"], 4.0);
        assert_eq!(pod["containers"][0]["state"]["started_seconds"], 0.0);
        assert_eq!(counts(&pod), ["Scheduled x1", "Pulled x1", "Created x1", "Started x1"]);
    }
}

#[test]
fn a_deleted_pod_is_terminating_and_then_gone() {
    let mut setup = crashing("1m", "1.37");
    (setup.workload, setup.restart_policy) =
        (Workload::Job(Job::default()), RestartPolicy::OnFailure);
    setup.containers[0].shutdown = "forever".parse().unwrap();
    // The seventh run starts after six minutes of runs and 310 s of waits.
    let text = observe(&setup, Timing::Nominal, "680s").unwrap().to_string();
    assert!(text.contains("Terminating") && text.contains("Stopping container app"), "{text}");
    assert_eq!(observe(&setup, Timing::Nominal, "700s"), None);
}
