//! Against the real watches of quick exits on 1.36 and 1.37 in field-watches.csv.

use std::collections::HashMap;

use crashloop_kernel::{Exit, Row, Scenario};

use super::rows;
use crate::support::*;

type Line = HashMap<String, String>;

fn scenario(watch: &[Line]) -> Scenario {
    let mut app = crashing("app", &watch[0]["run"]);
    if watch.iter().any(|line| line["status"] == "OOMKilled") {
        app.exit = Exit::OutOfMemory;
    }
    pod([app], |setup| setup.version = watch[0]["kubernetes"].parse().unwrap())
}

/// The rows of each of 1,000 trials, from the first start on.
fn modelled(scenario: &Scenario) -> Vec<Vec<Row>> {
    let watch = |timing| {
        let all = statuses(scenario, timing, 150);
        let rows = all.iter().map(|(at, status)| status.row(scenario, *at));
        let mut rows: Vec<_> = rows.skip_while(|row| row.status != "Running").collect();
        rows.dedup_by_key(|row| cells(row));
        rows
    };
    trials(1000).map(watch).collect()
}

fn cells(row: &Row) -> String {
    format!("{}/{} {} {}", row.ready, row.total, row.status, row.restarts)
}

fn printed(line: &Line) -> String {
    format!("{} {} {}", line["ready"], line["status"], line["restarts"])
}

#[test]
fn a_quick_exit_reads_error_until_late_in_its_wait() {
    let (mut real, mut early_shares) = (Vec::new(), Vec::new());
    for watch in rows("field-watches.csv").chunk_by(|a, b| a["watch"] == b["watch"]) {
        let (name, trials) = (&watch[0]["watch"], modelled(&scenario(watch)));
        let is_same = |rows: &&Vec<Row>| {
            rows.iter().take(watch.len()).map(cells).eq(watch.iter().map(printed))
        };
        let same: Vec<_> = trials.iter().filter(is_same).collect();
        assert!(same.len() >= 990, "watch {name}: {} trials give the same rows", same.len());

        let backs_off = |(_, line): &(_, &Line)| line["status"] == "CrashLoopBackOff";
        for (index, line) in watch.iter().enumerate().filter(backs_off) {
            let ago: f64 = line["ago_seconds"].parse().unwrap();
            let model: Sample =
                same.iter().map(|rows| rows[index].ago.unwrap().as_secs() as f64).collect();
            assert!(model.share(|it| it == ago) > 0.0, "watch {name}: {}", printed(line));
            real.push(ago);
            early_shares.push(model.share(is_early));
        }
    }
    let modelled = Sample::from_iter(early_shares).mean();
    let standard_error = (modelled * (1.0 - modelled) / real.len() as f64).sqrt();
    let real = Sample::from_iter(real);
    println!(
        "\nCrashLoopBackOff shows within 5 s of the exit in {:.1}% of the real waits, and in {:.1}% \
         of the model's.",
        100.0 * real.share(is_early),
        100.0 * modelled
    );
    assert!((modelled - real.share(is_early)).abs() < 2.0 * standard_error);
}

fn is_early(ago: f64) -> bool {
    ago <= 5.0
}
