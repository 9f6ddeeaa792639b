//! The chosen cases of rollouts.json and cronjobs.json, which give crashloop's flags for each.

use crashloop_kernel::{CreateFailure, Exit, Instant, Scenario, Start, Tool};
use serde_json::Value;

use crate::recordings::{at, committed, trials};
use crate::statistics::Sample;
use crate::updates::means_differ;
use crate::{cron_jobs, updates};

fn cases(file: &str) -> Vec<Value> {
    serde_json::from_slice(&std::fs::read(committed(file)).unwrap()).unwrap()
}

fn scenario(case: &Value) -> (Scenario, Instant) {
    let mut setup =
        crashloop_kube::manifest::read_all(&case["manifest"].to_string()).workloads.remove(0).setup;
    setup.first_start = "600ms..1.3s".parse().unwrap();
    setup.start_lag = "100ms..300ms".parse().unwrap();
    let flags: Vec<_> = case["flags"].as_str().unwrap().split(' ').collect();
    for flag in flags.chunks(2) {
        let app = &mut setup.containers[0];
        match *flag {
            ["--run", time] => app.run = time.parse().unwrap(),
            ["--exit", code] => app.exit = Exit::Code(code.parse().unwrap()),
            ["--healthy-after", time] => app.healthy_after = time.parse().unwrap(),
            ["--shutdown", time] => app.shutdown = time.parse().unwrap(),
            ["--fails", "pull"] => app.obstruction = Some(CreateFailure::Pull),
            ["--replicas", count] => _ = setup.workload.set_replicas(count.parse().unwrap()),
            _ => panic!("{flag:?} is not known"),
        }
    }
    (setup.validate().unwrap(), at(case["until_seconds"].as_f64().unwrap()))
}

/// Compares one figure of each copy. A moment that never came counts as the end of time.
fn assert_agrees(case: &Value, key: &str, slack: f64, modelled: impl Iterator<Item = Option<f64>>) {
    const NEVER: f64 = 1e6;
    let recorded: Sample =
        case[key].as_array().unwrap().iter().map(|one| one.as_f64().unwrap_or(NEVER)).collect();
    let modelled: Sample = modelled.map(|one| one.unwrap_or(NEVER)).collect();
    let name = &case["name"];
    assert!(
        !means_differ(&recorded, &modelled, slack),
        "{name} {key}: {recorded}, modelled {modelled}"
    );
}

#[test]
fn the_reference_rollouts_agree() {
    let cases = cases("rollouts.json");
    assert_eq!(cases.len(), 24);
    for case in &cases {
        let (scenario, end) = scenario(case);
        let simulate = |timing| updates::Trace::simulate(&scenario, Start::Update, timing, end);
        let traces: Vec<_> = trials(100).map(simulate).collect();
        let all = || traces.iter();
        assert_agrees(
            case,
            "success_seconds",
            1.0,
            all().map(|trace| trace.success(Tool::Kubectl)),
        );
        assert_agrees(case, "failure_seconds", 0.0, all().map(|trace| trace.failure));
        assert_agrees(case, "fewest_ready", 0.0, all().map(|trace| trace.ready().reduce(f64::min)));
        assert_agrees(case, "ready_at_end", 0.0, all().map(|trace| trace.ready().last()));
    }
}

#[test]
fn the_reference_cron_jobs_agree() {
    let cases = cases("cronjobs.json");
    assert_eq!(cases.len(), 10);
    for case in &cases {
        let (scenario, end) = scenario(case);
        let simulate = |timing| cron_jobs::Trace::simulate(&scenario, Start::Install, timing, end);
        let counts: Vec<_> = trials(20).map(|timing| simulate(timing).counts()).collect();
        for key in ["started", "succeeded", "failed", "most_active"] {
            let figures = counts.iter().flatten().filter(|(name, _)| *name == key);
            assert_agrees(case, key, 0.0, figures.map(|&(_, count)| Some(count)));
        }
    }
}
