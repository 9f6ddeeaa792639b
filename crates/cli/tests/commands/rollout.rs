//! `crashloop rollout`, against recordings of Kubernetes' own code and the numbers of public threads.
//!
//! Unless a test says otherwise, readiness is probed every 10s from a pod's creation. So a start of
//! 45s is Ready after 50s and a second or two, and each wave of pods takes that long.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::run::{Output, piped, root, run};

/// A workload of this kind with a readiness probe, and with `spec` in its spec.
fn workload(kind: &str, mut spec: Value) -> String {
    let app = json!({"name": "app", "image": "app:2", "readinessProbe": {"httpGet": {"port": 80}}});
    spec["template"] = json!({"spec": {"containers": [app]}});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec})
        .to_string()
}

fn of_kind(kind: &str, spec: Value, flags: &str) -> Value {
    piped(workload(kind, spec), &format!("rollout -f - {flags} --trials 100 -o json")).json()
}

fn deployment(flags: &str) -> Value {
    of_kind("Deployment", json!({}), flags)
}

#[track_caller]
fn assert_within(figure: &Value, range: RangeInclusive<f64>) {
    let value = figure.get("p50").unwrap_or(figure).as_f64();
    assert!(value.is_some_and(|value| range.contains(&value)), "{figure} is not in {range:?}");
}

#[track_caller]
fn assert_says(answer: &Value, words: &str) {
    let said = format!("{} {}", answer["answer"], answer["notes"]);
    assert!(said.contains(words), "{words:?} is not in {said}");
}

fn tool<'a>(answer: &'a Value, name: &str) -> &'a Value {
    answer["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).unwrap()
}

/// The fields of a change, as `name=value`.
fn changed(change: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().rsplit('.').next().unwrap().to_owned();
    let fields = change["fields"].as_array().unwrap().iter();
    fields.map(|field| format!("{}={}", text(&field["path"]), text(&field["value"]))).collect()
}

/// The cases of a file in data/reference/kubelet, each with the command's answer to its flags.
pub(crate) fn recorded(file: &str, command: &str) -> Vec<(Value, Value)> {
    let text = std::fs::read_to_string(root().join("data/reference/kubelet").join(file)).unwrap();
    let answered = |case: Value| {
        let arguments = format!(
            "{command} -f - {} --until {}s --kubernetes 1.37 --first-start 600ms..1.3s \
             --start-lag 100ms..300ms --trials 60 -o json",
            case["flags"].as_str().unwrap(),
            case["until_seconds"]
        );
        let answer = piped(case["manifest"].to_string(), &arguments).json();
        (case, answer)
    };
    serde_json::from_str::<Vec<Value>>(&text).unwrap().into_iter().map(answered).collect()
}

/// Asserts that the answer's median is within `allowed` of the range of the recorded copies.
#[track_caller]
pub(crate) fn assert_agrees(case: &Value, answer: &Value, figure: &str, allowed: f64) {
    let copies = case[figure].as_array().unwrap().iter().filter_map(Value::as_f64);
    let range = copies.clone().reduce(f64::min).zip(copies.reduce(f64::max));
    let agrees = match (range, answer[figure]["p50"].as_f64()) {
        (Some((low, high)), Some(said)) => (low - allowed..=high + allowed).contains(&said),
        (recorded, said) => recorded.is_none() && said.is_none(),
    };
    assert!(agrees, "{} {figure}: {}, not {}", case["name"], answer[figure], case[figure]);
}

#[test]
fn every_recorded_update_agrees() {
    let cases = recorded("rollouts.json", "rollout");
    assert_eq!(cases.len(), 24);
    for (case, answer) in &cases {
        assert_agrees(case, answer, "success_seconds", 1.5);
        assert_agrees(case, answer, "failure_seconds", 1.5);
        assert_agrees(case, answer, "fewest_ready", 0.0);
        assert_agrees(case, answer, "ready_at_end", 0.0);
    }
}

/// kubernetes-sigs/secrets-store-csi-driver#361: over 40 minutes on 60 nodes.
#[test]
fn a_daemon_set_takes_its_nodes_one_by_one() {
    let answer = of_kind("DaemonSet", json!({}), "--replicas 60 --start-time 35s --timeout 10m");
    assert_within(&answer["success_seconds"], 60.0 * 40.0..=60.0 * 44.0);
    // Four at a time are 15 waves of over 40s, and five are 12.
    assert_eq!(changed(&answer["strategy_that_fits"]), ["maxUnavailable=5"]);
    assert_within(&answer["strategy_that_fits"]["fewest_ready"], 55.0..=55.0);
}

/// nicolerenee/infra#2238: 6 nodes, two at a time. Flux's 5m was too short, and 20m enough.
#[test]
fn three_waves_outlast_the_timeout_of_flux() {
    let flags = "--replicas 6 --max-unavailable 2 --start-time 115s --timeout 5m";
    let answer = of_kind("DaemonSet", json!({}), flags);
    assert_within(&tool(&answer, "kstatus")["success_seconds"], 360.0..=372.0);
    assert_eq!(tool(&answer, "kstatus")["timeout_probability"], 0);
    assert_within(&answer["safe_timeout_seconds"], 372.0..=1200.0);
}

/// Shopify/krane#225: minutes for each pod, and a timeout of 600s.
#[test]
fn a_stateful_set_is_faster_only_in_parallel() {
    let flags = "--replicas 5 --start-time 175s --timeout 600s";
    let answer = of_kind("StatefulSet", json!({}), flags);
    assert_within(&answer["success_seconds"], 900.0..=920.0);
    let fix = &answer["strategy_that_fits"];
    assert_eq!(changed(fix), ["podManagementPolicy=Parallel", "maxUnavailable=2"]);
    assert_within(&fix["success_seconds"], 540.0..=555.0);

    let older = of_kind("StatefulSet", json!({}), &format!("{flags} --kubernetes 1.34"));
    assert_eq!(older["strategy_that_fits"]["needs_gate"], "MaxUnavailableStatefulSet");
}

/// Systemorph/MeshWeaver#3782: 2 replicas, starts of over 10m, and `--atomic --timeout 15m`.
#[test]
fn a_good_release_outlasts_helm_and_its_deadline() {
    let flags = "--replicas 2 --start-time 625s --timeout 15m";
    let answer = deployment(flags);
    assert_eq!(answer["outcome"], "succeeds-late");
    assert_within(&answer["failure_seconds"], 600.0..=602.0);
    assert_within(&tool(&answer, "helm3")["success_seconds"], 1260.0..=1268.0);
    assert_eq!(tool(&answer, "helm3")["timeout_probability"], 0);

    let fix = &answer["strategy_that_fits"];
    assert_eq!(changed(fix)[0], "maxSurge=2");
    let fixed = deployment(&format!("{flags} {}", fix["flags"].as_str().unwrap()));
    assert_eq!(fixed["outcome"], "succeeds");
    assert_eq!(fixed["timeout_probability"], 1);
}

/// Tanguille/cluster#3654: a start of 5 to 8 minutes, or 13 to 15, and a deadline raised to 1800.
#[test]
fn the_safe_deadline_covers_the_slowest_start() {
    assert_eq!(deployment("--start-time 5m..8m")["failure_probability"], 0);
    let slow = deployment("--start-time 13m..15m");
    assert_eq!(slow["failure_probability"], 1);
    let safe = &slow["safe_progress_deadline_seconds"];
    assert_within(safe, 912.0..=1800.0);
    let raised = deployment(&format!("--start-time 13m..15m --progress-deadline {safe}s"));
    assert_eq!(raised["failure_probability"], 0);
}

/// sentry-kubernetes/charts#379: a hook Job of 18m, for which Helm waits 5m.
#[test]
fn a_hook_is_sent_to_the_command_that_answers_for_it() {
    let job = "-f ../faults/hook-job.yaml --run 18m --exit 0";
    run(&format!("rollout {job} --timeout 5m"))
        .is_refused(&["a Job has no rollout", "when succeeded"]);
    let answer = crate::run::json(&format!("when succeeded {job} --trials 20"));
    assert_within(&answer["seconds"], 1080.0..=1090.0);
}

/// helm/helm#10845: one replica, and maxUnavailable 1.
#[test]
fn helm_3_waits_for_no_pod() {
    let answer = deployment("--max-unavailable 1 --start-time 45s");
    assert_within(&tool(&answer, "helm3")["success_seconds"], 0.0..=0.0);
    assert_within(&tool(&answer, "kstatus")["success_seconds"], 50.0..=54.0);
    assert_within(&answer["fewest_ready_seconds"], 50.0..=54.0);
    assert_says(&answer, "it waits for no pod");
}

/// kubernetes/kubernetes#51671: one replica, minReadySeconds 120, surge 2 and unavailable 2.
#[test]
fn min_ready_does_not_keep_a_pod_that_may_be_unavailable() {
    let flags = "--min-ready 120s --max-surge 2 --start-time 15s";
    let answer = deployment(&format!("{flags} --max-unavailable 2"));
    assert_within(&answer["fewest_ready"], 0.0..=0.0);
    assert_within(&answer["success_seconds"], 139.0..=144.0);
    assert_within(&deployment(&format!("{flags} --max-unavailable 0"))["fewest_ready"], 1.0..=1.0);
}

/// kubernetes/kubernetes#67250
#[test]
fn a_stateful_set_with_a_bad_image_loses_one_pod_and_hangs() {
    let answer = of_kind("StatefulSet", json!({"replicas": 3}), "--fails pull");
    assert_eq!(answer["outcome"], "hangs");
    assert_within(&answer["ready_at_end"], 2.0..=2.0);
    assert_says(&answer, "until you delete the broken pod");
}

/// argoproj/argo-rollouts#3765: 100 replicas that are Ready for moments, and no end after a day.
#[test]
fn moments_of_readiness_hold_the_deadline_off_for_a_day() {
    let flags = "--replicas 100 --min-ready 30s --run 20s --until 1d --trials 2";
    let answer = crate::run::json(&format!("rollout -f ../faults/deploy.yaml {flags}"));
    assert_eq!(answer["outcome"], "hangs");
    assert_eq!(answer["failure_probability"], 0);
    assert_within(&answer["fewest_ready"], 75.0..=75.0);
    assert_says(&answer, "counts as progress");
}

/// pulumi/pulumi-kubernetes#382: Ready for a moment, so the deploy passed.
#[test]
fn a_late_crash_passes_and_the_smallest_min_ready_stops_it() {
    let flags = "--replicas 4 --start-time 5s --run 40s";
    let answer = deployment(flags);
    assert_eq!(answer["outcome"], "succeeds-then-breaks");
    assert_says(&answer, "takes every replica down");
    assert_says(&answer, "hangs and does not fail");

    // The probe at a start fails and the next passes, so a run is Ready from 10s to 40s.
    let seconds = answer["min_ready_that_protects"]["fields"][0]["value"].as_str().unwrap();
    let seconds: u32 = seconds.parse().unwrap();
    assert!((30..=33).contains(&seconds), "{seconds}");
    let fewest =
        |seconds| deployment(&format!("{flags} --min-ready {seconds}s"))["fewest_ready"].clone();
    assert_eq!(fewest(seconds)["p5"], 3);
    assert!(fewest(seconds - 1)["mean"].as_f64() < Some(3.0));
}

#[test]
fn a_min_ready_past_the_deadline_raises_that_too() {
    let answer = deployment("--replicas 2 --run 20m");
    let fields = changed(&answer["min_ready_that_protects"]);
    assert!(fields[0].starts_with("minReadySeconds=120"), "{fields:?}");
    assert!(fields[1].starts_with("progressDeadlineSeconds=180"), "{fields:?}");
}

#[test]
fn nothing_is_promised_where_no_setting_helps() {
    let recreate = json!({"replicas": 3, "strategy": {"type": "Recreate"}});
    let answer = of_kind("Deployment", recreate, "--run 40s");
    assert_eq!(answer["min_ready_that_protects"], Value::Null);
    assert_says(&answer, "No minReadySeconds keeps the old pods");

    let answer = deployment("--replicas 3 --start-time 3m --timeout 2m");
    assert_eq!(answer["strategy_that_fits"], Value::Null);
    assert_says(&answer, "raise the timeout");
}

#[test]
fn a_first_install_has_one_wave_unless_it_is_ordered() {
    let flags = "--first --replicas 3 --start-time 45s";
    assert_within(&deployment(flags)["success_seconds"], 50.0..=54.0);
    assert_within(&of_kind("StatefulSet", json!({}), flags)["success_seconds"], 150.0..=160.0);
}

#[test]
fn on_delete_replaces_nothing() {
    let spec = json!({"replicas": 3, "updateStrategy": {"type": "OnDelete"}});
    let answer = of_kind("StatefulSet", spec, "--fails pull");
    assert_eq!(answer["outcome"], "on-delete");
    assert_eq!(answer["success_probability"], 0);
    assert_eq!(tool(&answer, "helm3")["success_probability"], 1);
    assert_within(&answer["ready_at_end"], 3.0..=3.0);
}

#[test]
fn a_short_watch_does_not_call_a_slow_rollout_stuck() {
    let answer = deployment("--replicas 3 --start-time 45s --until 1m");
    assert_eq!(answer["outcome"], "unfinished");
    assert_says(&answer, "Without --until: The rollout is done");
}

#[test]
fn a_deleted_pod_is_not_blamed_on_the_new_version() {
    let answer = deployment("--replicas 3 --start-time 45s --deleted-at 10m");
    assert_eq!(answer["outcome"], "succeeds");
    assert_within(&answer["fewest_ready"], 2.0..=2.0);
    assert_eq!(answer["min_ready_that_protects"], Value::Null);
}

/// Kubernetes' own DaemonSet controller does this on kubelet-sim.
#[test]
fn a_stall_of_the_controller_is_not_blamed_on_the_new_version() {
    let flags = "--replicas 30 --max-surge 3 --max-unavailable 0 --min-ready 30s --start-time 15s";
    let answer = of_kind("DaemonSet", json!({}), flags);
    let outcomes = answer["outcomes"].as_array().unwrap().iter();
    let mut outcomes: Vec<_> = outcomes.map(|share| share["outcome"].as_str().unwrap()).collect();
    outcomes.retain(|&outcome| outcome != "succeeds");
    assert_eq!(outcomes, ["stalls"]);
}

#[test]
fn a_late_fix_is_waited_for() {
    let answer = of_kind("StatefulSet", json!({"replicas": 2}), "--fails pull --fixed-at 5h");
    assert_within(&answer["success_seconds"], 18_000.0..=18_340.0);
}

#[test]
fn a_watch_replaces_a_stateful_set_from_its_last_pod() {
    let answer = of_kind("StatefulSet", json!({"replicas": 3}), "--watch");
    let rows = answer["rows"].as_array().unwrap().iter();
    let mut stopped: Vec<_> =
        rows.filter(|row| row["status"] == "Terminating").map(|row| &row["name"]).collect();
    stopped.dedup();
    assert_eq!(stopped, ["web-2", "web-1", "web-0"]);
}

#[test]
fn the_chart_marks_the_timeout_and_the_deadline() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rollout.svg");
    let flags = "--replicas 2 --start-time 150s --progress-deadline 2m --timeout 4m --trials 20";
    run(&format!("rollout {flags} --out '{}'", file.display())).answer();
    let chart = std::fs::read_to_string(file).unwrap();
    for words in ["old pods", "new pods", "timeout 4m", "progress deadline passes at 2m"] {
        assert!(chart.contains(words), "{words}");
    }
}

#[test]
fn what_cannot_be_rolled_out_is_refused() {
    let of = |kind, flags| -> Output {
        piped(workload(kind, json!({})), &format!("rollout -f - {flags}"))
    };
    of("DaemonSet", "").is_refused(&["nodes", "--replicas"]);
    of("ReplicaSet", "").is_refused(&["a ReplicaSet has no rollout"]);
    of("Deployment", "--max-surge 0 --max-unavailable 0").is_refused(&["maxUnavailable"]);
    of("Deployment", "--min-ready 10m").is_refused(&["minReadySeconds"]);
    of("StatefulSet", "--max-surge 1").is_refused(&["--max-surge"]);
    of("Deployment", "--replicas 1000000").is_refused(&["replicas"]);
    run("rollout -f ../faults/cron.yaml").is_refused(&["crashloop cron"]);
}
