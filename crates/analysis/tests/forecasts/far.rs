//! Restart counts that are too far to step to.

use std::ops::ControlFlow::{Break, Continue};

use crashloop_analysis::{Goal, Limit, when};
use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, Probe, Scenario, Span, Timing,
};

use crate::{crashing, plain, time, trials};

fn stepped(scenario: &Scenario, timing: Timing, count: u32) -> Span {
    let mut reached = Instant::NEVER;
    scenario.simulate(timing, Instant::NEVER, Detail::Runs, |event| {
        reached = event.at;
        if matches!(event.kind, EventKind::Restarts(now) if now >= count) {
            Break(())
        } else {
            Continue(())
        }
    });
    reached.elapsed()
}

fn loops() -> Vec<Scenario> {
    vec![
        plain("5s"),
        plain("400s"),
        plain("2s,2s,11m,2s"),
        crashing("5s", |setup| setup.deleted_at = Some(time("20m"))),
        crashing("forever", |setup| {
            setup.containers[0].liveness = Some(Probe::default());
            setup.containers[0].healthy_after = Distribution::FOREVER;
        }),
        crashing("5s", |setup| {
            setup.containers.push(Container::new("other"));
            setup.containers[1].run = "47s".parse().unwrap();
        }),
    ]
}

#[test]
fn a_billion_restarts_have_an_exact_nominal_time() {
    let billion = Goal::Restarts(1_000_000_000);
    let nominal = |run| when(&plain(run), billion, None, &trials(100)).unwrap().nominal;
    // Restart 6 is at 340 s, and each later one 305 s on.
    assert_eq!(nominal("5s"), Some(Span::from_secs(340 + 305 * (1_000_000_000 - 6))));
    assert_eq!(nominal("30m"), Some(Span::from_secs(1800 * 1_000_000_000)));
    // Restarts 1 and 7 both write a fresh record, 2910 s apart; 1e9 is 4 modulo 6.
    assert_eq!(nominal("400s"), Some(Span::from_secs(1670 + 2910 * (1_000_000_000 / 6))));
}

#[test]
fn skipping_cycles_equals_stepping() {
    for scenario in loops() {
        for count in 9000..9007 {
            let answer = when(&scenario, Goal::Restarts(count), None, &trials(10)).unwrap();
            assert_eq!(answer.nominal, Some(stepped(&scenario, Timing::Nominal, count)));
        }
    }
}

#[test]
fn the_extended_range_holds_pods_that_are_stepped_all_the_way() {
    const PODS: u64 = 60;
    for scenario in loops().into_iter().chain([plain("exp:2m")]) {
        let answer = when(&scenario, Goal::Restarts(6000), None, &trials(1000)).unwrap();
        assert!(answer.extended);
        let range = answer.seconds.unwrap();
        let times =
            (0..PODS).map(|trial| stepped(&scenario, Timing::Sampled { seed: 9, trial }, 6000));
        let inside =
            times.filter(|time| (range.p5..=range.p95).contains(&time.as_secs_f64())).count();
        assert!(inside >= 48, "{inside} of {PODS} inside {range:?}");
        assert!(range.p95 - range.p5 < 0.03 * range.p50, "{range:?} is too wide to be useful");
    }
}

#[test]
fn many_containers_are_measured_only_once_all_are_at_the_cap() {
    let scenario = crashing("5s", |setup| {
        let more =
            (1..16).map(|index| Container::new(format!("c{index}")).with_run(time("5s").into()));
        setup.containers.extend(more);
    });
    let answer = when(&scenario, Goal::Restarts(30_000), None, &trials(100)).unwrap();
    let stepped = stepped(&scenario, Timing::Sampled { seed: 9, trial: 0 }, 30_000).as_secs_f64();
    assert!(answer.extended && (answer.seconds.unwrap().p50 / stepped - 1.0).abs() < 0.002);
}

#[test]
fn a_loop_that_ends_is_not_extended() {
    let fixed = crashing("5s", |setup| setup.fixed_at = Some("exp:1h".parse().unwrap()));
    let answer = when(&fixed, Goal::Restarts(1_000_000), None, &trials(50)).unwrap();
    assert_eq!((answer.extended, answer.probability, answer.nominal), (false, 0.0, None));
}

#[test]
fn a_sidecars_loop_ends_with_its_pod_however_late() {
    let scenario = crashing("4d", |setup| {
        setup.restart_policy = crashloop_kernel::RestartPolicy::Never;
        setup.containers.insert(0, Container::sidecar("proxy").with_run(time("5s").into()));
    });
    // Four days hold about 1,100 restarts.
    let answer = when(&scenario, Goal::Restarts(3000), None, &trials(5)).unwrap();
    assert_eq!((answer.extended, answer.probability, answer.nominal), (false, 0.0, None));
}

#[test]
fn endless_work_is_refused() {
    let busy = crashing("0s", |setup| setup.kubelet.limit_period(Span::SECOND));
    let error = crashloop_analysis::by_time(&busy, time("1y"), time("1s"), &trials(1));
    assert_eq!(error.unwrap_err(), Limit::TooManyRows);
}
