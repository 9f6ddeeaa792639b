//! Probes, and the kills that they call for.

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Exit, Phase, Probe, ProbeKind, RestartPolicy,
    Scenario, Span, Timing,
};

use crate::support::*;

/// The nominal exits: when, the exit code, and the probe that called for it.
fn exits(scenario: &Scenario, until: u64) -> Vec<(u64, u8, Option<ProbeKind>)> {
    let (found, _) = gather(scenario, Timing::Nominal, at(until), Detail::Runs, |at, _, kind| {
        let EventKind::Exited { exit, killed_by, .. } = kind else { return None };
        Some((at.elapsed().as_secs(), exit.code(), killed_by))
    });
    found
}

fn failed(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::ProbeFailed { .. })
}

const LIVENESS: Option<ProbeKind> = Some(ProbeKind::Liveness);

#[test]
fn kills_skip_waits_and_come_in_pairs_at_the_cap() {
    let restarts = nominal(&lone(unresponsive()), 1300, restart);
    assert_eq!(restarts[..7], [30, 60, 90, 120, 190, 300, 490]);
    assert_eq!(restarts[7..], [820, 850, 1180, 1210]);
}

#[test]
fn a_slow_start_is_killed_unless_a_startup_probe_covers_it() {
    let app = slow("60s", |c| (c.liveness, c.readiness) = (probe(10, 10, 3), probe(0, 10, 3)));
    let scenario = lone(app.clone());
    assert_eq!(nominal(&scenario, 59, restart), [30]);
    // A start a moment after the tick grid's origin misses the tick at 10 s.
    let first: Sample = trials(1000).map(|t| times(&scenario, t, 45, restart)[0]).collect();
    assert!(first.share(|at| (40.0..=41.0).contains(&at)) > 0.9);

    let saved = lone(with(app, |c| c.startup = probe(0, 10, 30)));
    assert_eq!(nominal(&saved, 9000, ready), [60]);
    assert!(trials(200).all(|timing| times(&saved, timing, 9000, restart).is_empty()));
}

#[test]
fn ticks_keep_their_phase_and_the_initial_delay_applies_to_each_run() {
    let app = slow("never", |c| (c.liveness, c.shutdown) = (probe(15, 10, 2), secs(7).into()));
    assert_eq!(nominal(&lone(app), 80, failed), [20, 30, 60, 70]);
}

#[test]
fn a_pass_at_the_very_moment_of_health_succeeds() {
    let killed =
        |healthy_after| exits(&lone(slow(healthy_after, |c| c.liveness = probe(0, 10, 3))), 50);
    assert_eq!(killed("30s"), []);
    assert_eq!(killed("30.001s"), [(30, 143, LIVENESS)]);
}

#[test]
fn a_startup_probe_holds_the_others_back() {
    let app = |healthy_after| {
        slow(healthy_after, |c| (c.startup, c.liveness) = (probe(0, 10, 6), probe(0, 1, 1)))
    };
    assert_eq!(exits(&lone(app("never")), 100), [(60, 143, Some(ProbeKind::Startup))]);
    assert_eq!(nominal(&lone(app("35s")), 999, failed), [10, 20, 30]);
    assert_eq!(row_at(&lone(app("35s")), 39), "0/1 Running 0 Running");
    assert_eq!(row_at(&lone(app("35s")), 40), "1/1 Running 0 Running");
}

#[test]
fn a_run_that_exits_by_itself_hands_its_failures_on() {
    let app = with(unresponsive(), |c| c.run = "25s".parse().unwrap());
    assert_eq!(exits(&lone(app), 30), [(25, 1, None), (30, 143, LIVENESS)]);
}

#[test]
fn a_pass_that_succeeds_clears_the_failures() {
    let app = slow("25s", |c| (c.liveness, c.run) = (probe(0, 10, 3), "35s".parse().unwrap()));
    assert_eq!(exits(&lone(app), 70), [(35, 1, None), (70, 1, None)]);
}

#[test]
fn a_hanging_probe_takes_its_timeout_without_shifting_the_grid() {
    let hanging = |period, timeout| {
        let probe = probe(0, period, 3).map(|p| with(p, |p| p.timeout = secs(timeout)));
        lone(slow("never", |c| (c.liveness, c.probe_hangs) = (probe, true)))
    };
    assert_eq!(nominal(&hanging(10, 4), 44, failed), [14, 24, 34, 44]);
    assert_eq!(nominal(&hanging(10, 4), 44, restart), [34]);
    assert_eq!(nominal(&hanging(3, 7), 24, failed), [10, 17, 24]);
}

#[test]
fn a_kill_waits_for_the_process_or_the_grace_period() {
    let killed = |shutdown: &str, pod_grace, probe_grace: Option<u64>, version: &str| {
        let liveness = with(Probe::default(), |p| p.grace = probe_grace.map(secs));
        let app = slow("never", |c| {
            (c.liveness, c.shutdown) = (Some(liveness), shutdown.parse().unwrap())
        });
        let scenario =
            pod([app], |s| (s.grace, s.version) = (secs(pod_grace), version.parse().unwrap()));
        let (at, code, _) = exits(&scenario, 200)[0];
        (at, code)
    };
    assert_eq!(killed("7s", 30, None, "1.37"), (37, 143));
    assert_eq!(killed("never", 30, None, "1.37"), (60, 137));
    assert_eq!(killed("never", 0, None, "1.37"), (32, 137));
    assert_eq!(killed("never", 30, Some(90), "1.25"), (120, 137));
    assert_eq!(killed("never", 30, Some(90), "1.24"), (60, 137));
}

#[test]
fn under_never_a_kill_ends_the_pod_with_the_pods_own_grace() {
    let liveness = Some(with(Probe::default(), |p| p.grace = Some(secs(5))));
    let app = slow("never", |c| (c.liveness, c.shutdown) = (liveness, Distribution::FOREVER));
    let never = |containers: Vec<_>| pod(containers, |s| s.restart_policy = RestartPolicy::Never);
    let alone = never(vec![app.clone()]);
    assert_eq!(exits(&alone, 999), [(60, 137, LIVENESS)]);
    assert_eq!(row_at(&alone, 60), "0/1 Error 0 Failed");
    assert_eq!(exits(&never(vec![app, Container::new("other")]), 999), [(35, 137, LIVENESS)]);
}

#[test]
fn under_on_failure_a_clean_exit_restarts_until_the_first_refusal() {
    let app = with(unresponsive(), |c| c.shutdown_exit = Exit::SUCCESS);
    let scenario = pod([app], |s| s.restart_policy = RestartPolicy::OnFailure);
    assert_eq!(nominal(&scenario, 999, restart), [30, 60, 90, 120]);
    assert_eq!(
        nominal(&scenario, 999, |kind| kind == EventKind::Finished(Phase::Succeeded)),
        [150]
    );
}

#[test]
fn a_kill_holds_up_the_restart_of_a_sibling() {
    let stubborn = with(unresponsive(), |c| c.shutdown = Distribution::FOREVER);
    let scenario = pod([stubborn, crashing("sibling", "35s")], |_| {});
    assert_eq!(nominal(&scenario, 60, start_of(1)), [0, 60]);
}

#[test]
fn ready_stays_true_across_a_kill_that_restarts_at_once() {
    let changes = nominal(&lone(unresponsive()), 200, |kind| matches!(kind, EventKind::Ready(_)));
    assert_eq!(changes, [0, 150, 190]);
}

#[test]
fn readiness_never_kills() {
    let scenario = lone(slow("never", |c| c.readiness = probe(0, 10, 1)));
    assert_eq!(row_at(&scenario, 9000), "0/1 Running 0 Running");
}

#[test]
fn readiness_gets_an_extra_pass_from_the_sync_but_obeys_its_delay() {
    let turns_ready = |healthy_after, delay, successes| {
        let probe = probe(delay, 10, 3).map(|p| with(p, |p| p.success_threshold = successes));
        nominal(&lone(slow(healthy_after, |c| c.readiness = probe)), 999, ready)
    };
    assert_eq!(turns_ready("0s", 0, 1), [0]);
    assert_eq!(turns_ready("0s", 15, 1), [20]);
    assert_eq!(turns_ready("12s", 0, 1), [20]);
    assert_eq!(turns_ready("12s", 0, 3), [40]);
}

#[test]
fn the_probe_of_a_container_that_is_done_has_its_pod_synced_at_each_relist() {
    let fifth_wait = |version: &str, probes_first: bool| -> Sample {
        let done = crashing("done", "1s").with_exit(Exit::SUCCESS).with_liveness(Probe::default());
        let mut looping = crashing("looping", "5s");
        looping.startup = probe(0, 1, 99).filter(|_| !probes_first);
        let scenario = pod([looping, done], |s| {
            s.version = version.parse().unwrap();
            s.restart_policy = RestartPolicy::OnFailure;
            s.start_lag = secs(0).into();
        });
        let fifth = |_, _, kind: EventKind<'_>| match kind {
            EventKind::Started { restart: 5, waited, .. } => waited.map(Span::as_secs_f64),
            _ => None,
        };
        trials(200)
            .map(|timing| gather(&scenario, timing, at(999), Detail::Runs, fifth).0[0])
            .collect()
    };
    let is_prompt = |waits: Sample| waits.percentile(100) <= 80.0 + 1.002;
    assert!(is_prompt(fifth_wait("1.37", false)) && is_prompt(fifth_wait("1.36", true)));
    // Up to 1.36 only the pod's first worker is made again, and up to 1.34 none ends under OnFailure.
    assert!(!is_prompt(fifth_wait("1.36", false)) && !is_prompt(fifth_wait("1.34", true)));
}

#[test]
fn from_1_32_a_sync_resets_the_readiness_ticker_even_within_the_delay() {
    let turns_ready = |version: &str| -> Sample {
        let scenario = pod([slow("0s", |c| c.readiness = probe(10, 30, 3))], |s| {
            (s.version, s.first_start) = (version.parse().unwrap(), secs(8).into());
        });
        trials(500).map(|timing| times(&scenario, timing, 99, ready)[0]).collect()
    };
    turns_ready("1.31").assert_fills(30.0, 30.0, 0.0);
    // One relist shows the run, and the worker's first look at it calls a sync one relist later.
    // The relist that saw the sandbox has added one more.
    turns_ready("1.32").assert_fills(40.0, 41.01, 0.1);
}

#[test]
fn a_healthy_or_hopeless_probe_costs_nothing_per_period() {
    for app in [
        slow("1y", |c| c.startup = probe(0, 1, u32::MAX)),
        slow("0s", |c| c.liveness = probe(0, 1, 3)),
    ] {
        let until = at(100_000_000);
        let (_, report) =
            gather(&lone(app), Timing::Nominal, until, Detail::Runs, |_, _, _| Some(()));
        assert!(report.steps < 20, "{report:?}");
    }
}
