//! Against real clusters of version 1.34 or older.

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, RestartPolicy, Row, Scenario, Timing,
};

use super::{read, rows};
use crate::support::*;

fn on_1_34(app: Container) -> Scenario {
    pod([app], |s| s.version = "1.34".parse().unwrap())
}

/// The container of a sequence in field-waits.csv, as far as its source describes it.
fn source(sequence: &str) -> Container {
    match sequence {
        "W2" => {
            slow("never", |c| (c.liveness, c.shutdown) = (probe(1, 3, 3), Distribution::FOREVER))
        }
        "W4" | "W5" => crashing("app", "1s"),
        "W7" => crashing("app", "4s..86s"),
        "W8" => crashing("app", "63s"),
        "KEP-4603" => crashing("app", "4s"),
        other => panic!("{other} is not described"),
    }
}

/// The "(X ago)" of the row that first shows restart `number`.
fn ago_at_restart(scenario: &Scenario, timing: Timing, number: u32) -> f64 {
    let all = statuses(scenario, timing, 2000);
    let mut rows = all.iter().map(|(at, status)| status.row(scenario, *at));
    rows.find(|row| row.restarts == number).unwrap().ago.unwrap().as_secs() as f64
}

#[test]
fn the_waits_seen_in_the_field_are_possible() {
    let mut table =
        String::from("| Sequence | Restart | Printed | The model prints |\n|---|--:|--:|--:|\n");
    let mut impossible = Vec::new();
    for row in rows("field-waits.csv") {
        let (sequence, number) = (&row["sequence"], row["restart"].parse().unwrap());
        let (scenario, printed) =
            (on_1_34(source(sequence)), row["wait_seconds"].parse::<f64>().unwrap());
        let model: Sample = trials(1000).map(|t| ago_at_restart(&scenario, t, number)).collect();
        let (low, high) = (model.percentile(0), model.percentile(100));
        table += &format!("| {sequence} | {number} | {printed} s | {low} to {high} s |\n");
        if model.share(|ago| ago == printed) == 0.0 {
            impossible.push(format!("{sequence} {number}"));
        }
    }
    println!("\n{table}");
    // docs/accuracy.md says what is known of this one.
    assert_eq!(impossible, ["KEP-4603 1"]);
}

/// The recorded rows of one pod, as READY, STATUS and the restart count, and with their age.
fn watched(name: &str) -> Vec<(String, f64)> {
    let text = read("data/reference/kubelet-1.34-watch.txt");
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let lines: Vec<_> = lines.filter(|cells| cells[1] == name).collect();
    let arrival = |cells: &[&str]| cells[0].parse::<f64>().unwrap();
    lines.iter().map(|cells| (cells[2..5].join(" "), arrival(cells) - arrival(&lines[0]))).collect()
}

#[test]
fn a_trial_can_give_the_watch_of_a_real_1_34_cluster() {
    println!();
    for (name, app) in [("run-5s", crashing("app", "5s")), ("liveness-defaults", unresponsive())] {
        let (scenario, recorded) = (on_1_34(app), watched(name));
        let (mut same, mut close) = (0, 0);
        for timing in trials(10_000) {
            let show = |(at, status): (_, crashloop_kernel::PodStatus)| {
                let Row { ready, total, status, restarts, .. } = status.row(&scenario, at);
                (format!("{ready}/{total} {status} {restarts}"), at.as_secs_f64())
            };
            let shown: Vec<_> = statuses(&scenario, timing, 70).into_iter().map(show).collect();
            let pairs = || shown.iter().zip(&recorded);
            if shown.len() >= recorded.len() && pairs().all(|(a, b)| a.0 == b.0) {
                same += 1;
                close += u32::from(pairs().all(|(a, b)| (a.1 - b.1).abs() <= 2.0));
            }
        }
        println!("{name}: of 10000 trials, {same} give the same rows, {close} each within 2 s.");
        assert!(same > 5000 && close > 0);
    }
}

/// kubernetes/website#54415: with parallelism 2 and runs of 30 s, 8 pods failed in 9 min 6 s.
#[test]
fn a_parallel_job_fails_when_a_real_one_did() {
    let scenario = pod([crashing("app", "30s")], |s| {
        s.version = "1.34".parse().unwrap();
        as_job(s, RestartPolicy::Never, |job| job.parallelism = 2);
    });
    let fails = |timing| {
        let (events, _) = gather(&scenario, timing, at(9999), Detail::Runs, |at, _, kind| {
            matches!(kind, EventKind::Created | EventKind::JobFailed(_)).then(|| at.as_secs_f64())
        });
        assert_eq!(events.len(), 8 + 1);
        events[8]
    };
    let model: Sample = trials(2000).map(fails).collect();
    let [low, likely, high] = [5, 50, 95].map(|percent| model.percentile(percent));
    println!("\nThe Job failed at 546 s; the model gives {likely:.0} s ({low:.0} to {high:.0} s).");
    assert!((likely - 546.0).abs() <= 0.02 * 546.0);
}

/// Two public Jobs with runs of 5 s. Their versions are guesses.
#[test]
fn older_jobs_fail_about_when_real_ones_did() {
    for (version, limit, real, allowed) in [("1.22", 3, 79.0, 2.0), ("1.26", 2, 65.0, 11.0)] {
        let scenario = pod([crashing("app", "5s")], |s| {
            s.version = version.parse().unwrap();
            as_job(s, RestartPolicy::Never, |job| job.backoff_limit = limit);
        });
        let fails =
            |timing| times(&scenario, timing, 999, |it| matches!(it, EventKind::JobFailed(_)));
        let model: Sample = trials(500).flat_map(fails).collect();
        let [low, likely, high] = [5, 50, 95].map(|percent| model.percentile(percent));
        println!("\nOn {version} it failed at {real} s; the model gives {low:.0} to {high:.0} s.");
        assert!((likely - real).abs() <= allowed);
    }
}
