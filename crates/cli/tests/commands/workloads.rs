//! `when` and `at` follow a workload's controller.

use serde_json::Value;

use crate::run::{json, run};

fn fault(question: &str, manifest: &str) -> String {
    format!("{question} -f ../faults/{manifest}.yaml --trials 10")
}

fn median(answer: &Value, field: &str) -> f64 {
    answer[field]["p50"].as_f64().unwrap()
}

#[test]
fn a_deployment_succeeds_when_its_rollout_does_even_after_its_deadline() {
    let flags = "--replicas 3 --readiness default --healthy-after 145s --progress-deadline 2m";
    let answer = json(&format!("when succeeded {flags} --trials 10"));
    assert_eq!(answer["nominal_seconds"], 150);
    assert_eq!((&answer["probability"], &answer["failure_probability"]), (&1.into(), &1.into()));
    assert!((120.0..=121.0).contains(&median(&answer, "failure_seconds")));
}

#[test]
fn a_rollout_whose_pods_are_ready_for_moments_is_said_to_hang() {
    let flags = "--replicas 3 --run 20s --min-ready 30s --trials 10";
    assert!(
        run(&format!("when failed {flags}")).answer().contains("all of them, the rollout hangs")
    );
    assert!(!run(&format!("when failed {flags} --horizon 1m")).answer().contains("hangs"));
    let hundred = json("when failed -f ../faults/hundred.yaml --run 2s --trials 2");
    assert_eq!(hundred["probability"], 0);
}

#[test]
fn a_stateful_set_is_answered_for_all_its_pods_or_says_that_it_is_not() {
    let nominal = |goal| {
        json(&fault(&format!("when {goal} --healthy-after 45s"), "sts"))["nominal_seconds"].as_f64()
    };
    assert_eq!(nominal("succeeded"), nominal("ready").map(|first| 3.0 * first));
    for question in ["when ready --healthy-after 45s", "at 1m --run 5s"] {
        assert!(run(&fault(question, "sts")).stderr.contains("the first of the 3 pods"));
    }
}

#[test]
fn under_replace_a_failing_job_is_replaced_and_never_fails() {
    for goal in ["failed --run 5s --backoff-limit 6", "succeeded --run 8m --exit 0"] {
        let answer = json(&fault(&format!("when {goal}"), "cron-replace-long"));
        assert_eq!(
            (&answer["probability"], &answer["replaced_probability"]),
            (&0.into(), &1.into())
        );
        assert_eq!(median(&answer, "replaced_seconds"), 300.0);
    }
}

#[test]
fn a_success_policy_completes_the_job() {
    assert_eq!(json(&fault("when succeeded", "success-policy"))["nominal_seconds"], 60);
}

#[test]
fn a_pod_that_has_ended_is_replaced() {
    // Its pods live for 5 s each, so the one at 62 s is 2 s old.
    let answer = run(&fault("at 62s", "own-never")).answer();
    assert!(
        answer.contains("exact timing, it shows: READY 1/1, STATUS Running, RESTARTS 0, AGE 2s"),
        "{answer}"
    );
}
