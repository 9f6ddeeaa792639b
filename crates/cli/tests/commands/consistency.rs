//! Answers that could contradict each other, or mislead.

use serde_json::Value;

use crate::run::{json, run};

fn number(answer: &Value, pointer: &str) -> f64 {
    answer.pointer(pointer).and_then(Value::as_f64).unwrap()
}

#[test]
fn a_far_count_agrees_with_the_table_that_steps_to_it() {
    for (count, flags) in [(3000, "--run a=5s --run b=4d,5s"), (800, "--run 5s --deleted-at 1d")] {
        let when = json(&format!("when {count} {flags} --trials 20"));
        let table = json(&format!("table --restarts {count} {flags} --trials 20"));
        let last = &table["rows"][count - 1];
        assert_eq!(when["nominal_seconds"], last["nominal_seconds"], "{flags}");
        let ratio = number(&when, "/seconds/p50") / number(last, "/seconds/p50");
        assert!((ratio - 1.0).abs() < 0.002, "{flags}: {ratio}");
    }
    // A day, 340 s to restart 6, and 305 s for each after that.
    let deleted = json("when 800 --run 5s --deleted-at 1d --trials 1");
    assert_eq!(deleted["nominal_seconds"], 86_400 + 340 + 305 * 794);
}

#[test]
fn a_fleets_steady_rate_is_that_after_its_lists() {
    let steady = |b| {
        let fleet = json(&format!("fleet --pods 100 --run a=5s --run b={b}"));
        number(&fleet, "/steady/restarts_per_second")
    };
    assert!((steady("4d,5s") / steady("5s") - 1.0).abs() < 0.01);
}

#[test]
fn a_note_says_when_the_phase_of_a_probe_decides() {
    let slow = "when 1 --liveness default --trials 2000 --healthy-after";
    let on_the_node = json(&format!("{slow} 26s"));
    assert_eq!(on_the_node["probability"], 0);
    assert!(on_the_node["notes"].to_string().contains("--first-start 5s..45s"));

    // The third tick falls before 26 s in about 6 of 10 phases.
    let pulled = json(&format!("{slow} 26s --first-start 5s..45s"));
    assert!((0.5..0.65).contains(&number(&pulled, "/probability")));
    for decided in [pulled, json(&format!("{slow} 10s")), json(&format!("{slow} 60s"))] {
        assert!(!decided["notes"].to_string().contains("--first-start"), "{decided}");
    }
}

#[test]
fn the_cap_that_is_named_is_the_one_that_is_reached() {
    for (failure, cap) in [("--run a=5s --fails b=config", "30s"), ("--fails pull", "5m")] {
        let text =
            run(&format!("when capped {failure} --max-restart-period 30s --trials 20")).answer();
        assert!(
            text.starts_with(&format!("The back-off wait reaches its cap of {cap} ")),
            "{text}"
        );
    }
}

#[test]
fn the_headline_and_the_description_are_of_one_pod() {
    for time in ["20s", "2m", "4m", "9m"] {
        let answer = json(&format!("at {time} --run 5s --describe --trials 100"));
        let (typical, described) = (&answer["typical"], &answer["describe"]["containers"][0]);
        assert_eq!(described["state"]["reason"], typical["status"], "{time}: {described}");
        assert_eq!(described["restart_count"], typical["restarts"], "{time}: {described}");
    }
}

#[test]
fn the_docs_rule_leads_with_its_own_figure() {
    // By the docs, restarts come at 15, 40, 85 and 170 s.
    assert!(run("at 3m --run 5s --model docs").answer().starts_with("At 3m, RESTARTS is 4 by"));
    assert!(
        run("when 4 --run 5s --model docs")
            .answer()
            .starts_with("RESTARTS reaches 4 exactly 2m50s")
    );
}

#[test]
fn a_comparison_with_the_fix_at_one_moment_suggests_a_range() {
    let compared = |fix| {
        let flags = "--run 5s --trials 500 --compare '--max-restart-period 60s'";
        json(&format!("when ready --fixed-at {fix} {flags}"))
    };
    assert!(compared("11m")[0]["notes"].to_string().contains("--fixed-at 11m..31m"));
    let fair = compared("11m..31m");
    assert_eq!(fair[0]["notes"], serde_json::json!([]));
    assert!(
        number(&fair, "/0/after_fix_seconds/mean")
            > 2.0 * number(&fair, "/1/after_fix_seconds/mean")
    );
}

#[test]
fn probes_that_are_taken_to_pass_are_said_to() {
    assert!(
        run("when failed --run 5m -f slow-start.yaml --trials 10")
            .answer()
            .contains("probes that pass")
    );
}

#[test]
fn work_that_would_take_minutes_is_refused_or_cut() {
    run("when ready --run 5s --fixed-at 100y").is_refused(&["too slow", "--trials"]);
    let containers: String = (0..200).map(|index| format!(" --run c{index}=5s")).collect();
    assert!(number(&json(&format!("at 1h{containers}")), "/trials") <= 100.0);
}
