//! How flags and files combine into one scenario.

use serde_json::{Value, json};

use crate::run::{json, piped};

fn nominal(arguments: &str) -> Value {
    json(&format!("{arguments} --trials 10"))["nominal_seconds"].clone()
}

#[test]
fn every_form_of_run_gives_its_median() {
    // With no lags, the first restart comes within a second of the first exit.
    let first_restart = |run: &str| {
        let answer = json(&format!("when 1 {run} --first-start 0s --start-lag 0s"));
        answer["seconds"]["p50"].as_f64().unwrap()
    };
    let cases = [
        ("--run 90", 90.0),
        ("--run 40s,2s", 40.0),
        ("--run 100s..300s", 200.0),
        ("--run exp:100s", 100.0 * 2_f64.ln()),
        ("--run lognormal:100s:5m", 100.0),
        ("--run weibull:100s:2", 100.0 * 2_f64.ln().sqrt()),
        ("--runs-from runs.csv", 4.0),
        ("--runs-from runs.csv --column run_seconds", 4.0),
    ];
    for (run, median) in cases {
        let found = first_restart(run);
        assert!((0.97 * median..1.03 * median + 1.0).contains(&found), "{run}: {found}");
    }
}

#[test]
fn a_flag_overrides_a_file() {
    assert_eq!(nominal("when 2 -f crash-demo.yaml --run 7s"), 24);
    // Waits of 0, 10, 20, 40, 80 and then the file's 100 s.
    assert_eq!(nominal("when 6 --run 0s --kubelet-config kubelet-config.yaml"), 250);
    assert_eq!(
        nominal("when 6 --run 0s --kubelet-config kubelet-config.yaml --max-restart-period 20s"),
        90
    );
    // Only the threshold changes; the file's initial delay of 10 s stays.
    assert_eq!(nominal("when 1 -f slow-start.yaml --liveness period=4s,threshold=2"), 16);
    assert_eq!(
        json("when 1 -f slow-start.yaml --healthy-after 60s --liveness none")["never"],
        true
    );
}

#[test]
fn reduced_decay_gives_one_curve_on_every_version_that_can() {
    for version in ["1.33", "v1.34.3", "1.35", "v1.37.0+k3s1"] {
        assert_eq!(
            nominal(&format!("when 9 --run 0s --reduced-decay --kubernetes {version}")),
            183,
            "{version}"
        );
    }
    assert_eq!(nominal("when 9 --run 0s --kubelet-config configz.json"), 183);
    assert_eq!(
        nominal("when 9 --run 0s --reduced-decay --feature-gates KubeletCrashLoopBackOffMax=false"),
        183
    );
}

#[test]
fn a_kill_waits_for_the_shutdown_or_the_grace_period() {
    assert_eq!(nominal("when 1 --liveness default --shutdown 4s"), 34);
    assert_eq!(nominal("when 1 --liveness default --shutdown never --grace 45s"), 75);
    assert_eq!(nominal("when 1 --liveness grace=5s --shutdown never"), 35);
    assert_eq!(nominal("when 1 --liveness delay=5,period=5,timeout=30 --probe-hangs"), 95);
}

#[test]
fn names_in_flags_make_a_pod_of_several_containers() {
    let answer = json("at 4m --run web=5s --run worker=5s --run log=forever --trials 10");
    assert_eq!(
        (&answer["nominal_restarts"], &answer["nominal"]["ready"]),
        (&json!(10), &json!("1/3"))
    );
    let answer = json("at 7s -f init-and-sidecar.yaml --run migrate=5s --exit 0 --trials 10");
    assert_eq!(answer["nominal"]["ready"], "3/3");
}

#[test]
fn a_comparison_changes_only_its_own_flags() {
    let compared = json(
        "when 3 --runs-from runs.csv --max-restart-period 5s --trials 10 \
         --compare '--run 1s' --compare '--run 1s --reduced-decay'",
    );
    let field = |name| {
        compared.as_array().unwrap().iter().map(|case| case[name].clone()).collect::<Value>()
    };
    assert_eq!(field("label"), json!(["base", "--run 1s", "--run 1s --reduced-decay"]));
    assert_eq!(field("nominal_seconds"), json!([null, 13, 6]));
}

#[test]
fn standard_input_serves_every_compared_scenario() {
    let manifest = include_str!("../../../../data/samples/crash-demo.yaml");
    let compared =
        piped(manifest, "when 2 -f - --compare '--model docs' --trials 10 -o json").json();
    assert_eq!([&compared[0]["nominal_seconds"], &compared[1]["nominal_seconds"]], [20, 40]);
}

#[test]
fn name_picks_a_workload() {
    for name in ["report", "job/report", "default/Job/report"] {
        assert_eq!(
            nominal(&format!("when failed -f crash-demo.yaml -f job.yaml --name {name}")),
            665
        );
    }
}
