//! The four output formats, and what scripts rely on.

use serde_json::Value;

use crate::run::{command, json, run};

const COMMANDS: [&str; 8] = [
    "when 5 --trials 50",
    "when ready --fixed-at 5m --trials 50",
    "when failed --backoff-limit 2 --trials 50",
    "at 4m --trials 50",
    "table --trials 50",
    "table --every 5m --trials 50",
    "watch",
    "fleet --pods 50",
];

fn records(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
}

#[test]
fn a_random_run_time_has_no_nominal_answer() {
    let random = json("at 3m --run 1s..9s");
    assert_eq!([random.get("nominal"), random.get("nominal_restarts")], [Some(&Value::Null); 2]);
}

#[test]
fn an_extra_percentile_joins_each_spread() {
    let seconds = &json("when 5 --run 5s --percentile 99.9")["seconds"];
    assert!(seconds["p99.9"].as_f64() > seconds["p95"].as_f64());
    let header = |percent| {
        records(&run(&format!("table --run 5s --percentile {percent} -o csv")).answer()).remove(0)
    };
    assert!(header(99).contains(&"seconds_p99".to_owned()));
    assert_eq!(header(95).iter().filter(|name| *name == "seconds_p95").count(), 1);
}

#[test]
fn csv_holds_the_same_numbers_as_json() {
    let rows = records(&run("table --run 5s --trials 50 -o csv").answer());
    let answer = json("table --run 5s --trials 50");
    let at = rows[0].iter().position(|name| name == "seconds_p50").unwrap();
    assert_eq!(rows.len(), 11);
    for (row, object) in rows[1..].iter().zip(answer["rows"].as_array().unwrap()) {
        assert_eq!(row[at].parse().ok(), object["seconds"]["p50"].as_f64());
    }
}

#[test]
fn every_command_compares_in_every_format() {
    for command in COMMANDS {
        let compared =
            format!("{command} --run 5s --compare '--run 1s..9s' --compare '--run forever'");
        let rows = records(&run(&format!("{compared} -o csv")).answer());
        assert_eq!([&rows[0][0], &rows[1][0]], ["label", "base"], "{command}");
        assert_eq!(json(&compared)[2]["label"], "--run forever", "{command}");
        assert!(run(&compared).answer().contains("--run 1s..9s"), "{command}");
        assert!(run(&format!("{compared} -o markdown")).answer().contains("\n|--"), "{command}");
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_another_seed_does_not() {
    for command in COMMANDS {
        let output = |flags| run(&format!("{command} --run 1s..5m -o json {flags}")).answer();
        assert_eq!(output("--threads 1"), output("--threads 7"), "{command}");
        assert_ne!(output("--seed 0"), output("--seed 1"), "{command}");
    }
}

#[test]
fn a_name_stays_text() {
    let watch = "watch --run 5s --until 1s --name '=a|<b>\u{1b}[2J\u{9b}\n'";
    for format in ["text", "json", "csv", "markdown"] {
        let output = run(&format!("{watch} -o {format}")).answer();
        assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{format}");
    }
    assert!(records(&run(&format!("{watch} -o csv")).answer())[1][1].starts_with("'=a"));
    assert!(run(&format!("{watch} -o markdown")).answer().contains(r"=a\|\<b\>"));
    assert_eq!(json(watch)["rows"][0]["name"], "=a|<b>\u{1b}[2J\u{9b}\n");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let mut child = command("watch --run 0s --kubernetes 1.34 --until 5d").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert!(!String::from_utf8_lossy(&output.stderr).contains("error"));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            run(&format!("completions {shell}")).answer().contains("max-restart-period"),
            "{shell}"
        );
    }
}

#[test]
fn the_manual_page_has_each_command_with_its_flags() {
    let page = run("man").answer();
    assert_eq!(page.matches(".TH ").count(), 1);
    for words in ["CRASHLOOP WHEN", "CRASHLOOP EXPLAIN", r"\-\-max\-restart\-period"] {
        assert!(page.contains(words), "{words}");
    }
}
