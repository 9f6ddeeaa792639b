//! Loops whose runs last for hours or days.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, Detail, EventKind, Exit, Instant, Row, Setup, Span, Timing, Version,
};
use serde_json::Value;

use crate::accuracy::printed;
use crate::support::{bounds, covers, draws, gist, only, pasted, pods, reads, says, stdout};

const HOUR: f64 = 3600.0;

#[test]
fn a_leak_is_a_loop_with_its_run_its_rate_and_its_next_kill() {
    for (file, hours, rate) in
        [("leak-4h-watch.txt", 4.0, 6), ("leak-row.txt", 4.0, 6), ("leak-6h.yaml", 6.0, 4)]
    {
        let pod = only(&pasted(&format!("faults/{file}")));
        assert_eq!((gist(&pod), &pod["ended_by"]), ("looping crash".into(), &"memory".into()));
        let (low, high) = bounds(&pod["readings"][0]["run_seconds"]).unwrap();
        assert!(low <= hours * HOUR && hours * HOUR <= high && high - low < 120.0, "{file}");
        says(&pod, &format!("Expect {rate} restarts a day"));
        says(&pod, "next kill");
        // The row that reads OOMKilled is about to be restarted.
        let next = if file == "leak-row.txt" { 1.0 } else { hours * HOUR };
        assert!(covers(&pod["next_restart_seconds"], next), "{file}");
    }
}

#[test]
fn a_probe_that_kills_hours_apart_is_a_loop() {
    let pod = only(&pasted("causes/slow-probe.txt"));
    assert_eq!(gist(&pod), "looping probe-kill");
    says(&pod, "after about 7h42m");
    // Five kills in 24 hours. The rows beside them are of pods that have been up for longer.
    let events = &pods("", &pasted("faults/slow-kills-events-dropped.txt"))[0];
    assert_eq!(gist(events), "looping probe-kill");
    assert!(covers(&events["readings"][0]["run_seconds"], 6.0 * HOUR));
}

#[test]
fn many_restarts_give_a_rate_even_if_the_last_is_long_ago_or_undated() {
    // 174 restarts in 29.5 to 30.5 days.
    let hidden = &pods("", &pasted("faults/slow-restarts-hidden.txt"))[0];
    says(hidden, "keeps restarting");
    assert!(covers(&hidden["readings"][0]["restarts_per_hour"], 174.0 / (30.0 * 24.0)));
    reads(
        &stdout("explain", "web 1/1 Running 40 2d"),
        &["keeps restarting", "restarts a day", "!past that"],
    );
    assert_eq!(only("web 1/1 Running 5 40m")["verdict"], "unclear");
}

#[test]
fn restarts_that_are_rare_or_long_past_are_no_loop() {
    for row in [
        "1/1 Running 2 (3h ago) 5d",
        "1/1 Running 3 (20h ago) 9d",
        "1/1 Running 4 (9d ago) 90d",
        "1/1 Running 174 (20d ago) 30d",
        "1/1 Running 3 200d",
    ] {
        assert_eq!(only(&format!("web {row}"))["verdict"], "no-loop", "{row}");
    }
    // It has not exited on time, so it is more likely left from a node's shutdown.
    assert_eq!(only("web 0/1 Error 5 (9d ago) 12d")["verdict"], "stopped");
}

/// The rows of a watch up to `age`, the row at that age, and the time from it to the next restart.
fn simulate(run: f64, age: f64, trial: u64) -> (Vec<Row>, Row, f64) {
    let exit = [Exit::OutOfMemory, Exit::Code(1)][trial as usize / 2 % 2];
    let app = Container::new("app").with_run(Span::from_secs_f64(run).into()).with_exit(exit);
    let version = [Version::LAST_WITH_RETRY_TIMER, Version::NEWEST][trial as usize % 2];
    let scenario = Setup::new(vec![app]).with_version(version).validate().unwrap();
    let now = Instant::at(Span::from_secs_f64(age));
    let (mut watch, mut row, mut next) = (Vec::new(), None, None);
    scenario.simulate(
        Timing::Sampled { seed: 99, trial },
        Instant::NEVER,
        Detail::Statuses,
        |event| {
            match event.kind {
                EventKind::Status(status) if event.at <= now => {
                    watch.push(status.row(&scenario, event.at));
                    row = Some(status.row(&scenario, now));
                }
                EventKind::Restarts(_) if event.at > now => {
                    next = Some((event.at - now).as_secs_f64())
                }
                _ => {}
            }
            if next.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    (watch, row.unwrap(), next.unwrap())
}

/// Prints the result in docs/explain.md.
#[test]
fn simulated_runs_of_an_hour_to_three_days_are_inside_their_range() {
    const PODS: usize = 400;
    let (mut rows, mut watches, mut truths) = (String::new(), String::new(), Vec::new());
    for (number, (unit, runs)) in draws((0.0..1.0, 2.0..40.0), PODS).into_iter().enumerate() {
        let run = HOUR * 72.0_f64.powf(unit);
        let (watch, row, next) = simulate(run, run * runs, number as u64);
        rows += &printed(number, &row);
        // A watch ends with an exit, or with the restart after it.
        let seen = watch.iter().rev().skip(number / 4 % 2).take(2 + number % 5).rev();
        watches.extend(seen.map(|row| printed(number, row)));
        truths.push((run, next));
    }
    let percent = |answers: &[Value], holds: &dyn Fn(&Value, (f64, f64)) -> bool| {
        let hits = answers.iter().zip(&truths).filter(|&(pod, &truth)| holds(pod, truth));
        100.0 * hits.count() as f64 / PODS as f64
    };
    let has_run = |pod: &Value, (run, _)| covers(&pod["readings"][0]["run_seconds"], run);
    let [rows, watches] = [rows, watches].map(|paste| pods("", &paste));
    let runs = [&rows, &watches].map(|answers| percent(answers, &has_run));
    let nexts = percent(&rows, &|pod, (_, next)| covers(&pod["next_restart_seconds"], next));
    println!(
        "slow runs inside, from rows and from watches: {runs:?}; next restart, from rows: {nexts}"
    );
    assert!(runs.iter().all(|&share| share >= 95.0) && nexts >= 90.0);
}
