//! `crashloop cron`, against recordings of Kubernetes' own code and the numbers of public threads.

use serde_json::Value;

use crate::rollout::{assert_agrees, recorded};
use crate::run::{json, piped, run};

fn every_five_minutes(flags: &str) -> Value {
    json(&format!("cron --schedule '*/5 * * * *' {flags} --trials 20"))
}

fn says(answer: &Value, words: &str) -> bool {
    answer["answer"].as_str().unwrap().contains(words)
}

#[test]
fn every_recorded_cron_job_agrees() {
    let cases = recorded("cronjobs.json", "cron");
    assert_eq!(cases.len(), 10);
    for (case, answer) in &cases {
        for figure in ["started", "succeeded", "failed", "most_active"] {
            assert_agrees(case, answer, figure, 0.0);
        }
    }
}

/// harn3ss/open-infra#104: Forbid, one stuck Job, and 12 hours with no run.
#[test]
fn one_stuck_job_stops_all_later_ones() {
    let answer = every_five_minutes("--concurrency Forbid --run forever --until 12h");
    assert_eq!(answer["due"]["p50"], 144);
    assert_eq!(answer["started"]["p95"], 1);
    assert_eq!(answer["longest_gap_seconds"]["p5"], 12 * 3600);
    assert!(says(&answer, "activeDeadlineSeconds"), "{answer}");
}

/// digitalocean/clusterlint#95 and kubernetes/kubernetes#76570: hundreds of pods.
#[test]
fn jobs_that_never_end_pile_up() {
    let answer = every_five_minutes("--run forever");
    assert_eq!(answer["most_active"]["p50"], 24 * 12);
    assert!(says(&answer, "pile up"), "{answer}");
}

#[test]
fn a_replaced_job_neither_succeeds_nor_fails() {
    let answer = every_five_minutes("--concurrency Replace --run 8m --exit 0 --until 2h");
    assert_eq!(answer["replaced"]["p50"], 23);
    assert!(says(&answer, "stays silent"), "{answer}");
}

#[test]
fn the_longest_gap_is_the_weekend() {
    let answer = json("cron --schedule '0 9 * * 1-5' --run 1m --exit 0 --trials 20");
    let gap = answer["longest_gap_seconds"]["p50"].as_f64().unwrap();
    assert!((gap - 3.0 * 86_400.0).abs() < 5.0, "{gap}");
}

#[test]
fn the_longest_gap_spans_an_outage() {
    let flags = "--run 1s --run-when-fixed 1s --backoff-limit 0 --broken-at 1h --fixed-at 3h";
    let gap = every_five_minutes(flags)["longest_gap_seconds"]["p50"].as_f64().unwrap();
    assert!((gap - 125.0 * 60.0).abs() < 5.0, "{gap}");
}

#[test]
fn compared_schedules_are_watched_equally_long() {
    let answers = every_five_minutes("--run 1s --exit 0 --compare '--schedule \"0 */6 * * *\"'");
    assert_eq!(answers[0]["due"]["p50"], 60 * 12);
    assert_eq!(answers[1]["due"]["p50"], 10);
}

#[test]
fn nothing_starts_if_it_is_suspended_or_never_due() {
    let manifest = include_str!("../../../../data/faults/cron.yaml");
    let suspended = manifest.replace("  schedule:", "  suspend: true\n  schedule:");
    let answer = piped(suspended, "cron -f - --run 1m -o json").json();
    assert_eq!(answer["started"]["p95"], 0);
    assert!(says(&answer, "suspended"), "{answer}");
    assert!(says(&json("cron --schedule '0 0 30 2 *' --run 1m"), "no run ever starts"));
}

#[test]
fn what_has_no_good_schedule_is_refused() {
    run("cron --run 1m").is_refused(&["--schedule"]);
    run("cron --schedule '61 * * * *' --run 1m").is_refused(&["--schedule", "61"]);
    run("cron -f ../faults/deploy.yaml --run 1m").is_refused(&["a Deployment has no schedule"]);
    run("cron --schedule '* * * * *' --run 1m --until 36000d").is_refused(&["600,000 runs"]);
    run("cron --schedule '* * * * *' --fails pull --until 365d").is_refused(&["earlier time"]);
}
