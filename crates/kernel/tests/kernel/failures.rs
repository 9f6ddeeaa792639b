//! Hangs, flaky runs, outages, hooks and a new kubelet. Each time is worked out from the rule.

use crashloop_kernel::{
    Container, Distribution, EventKind, Exit, NeverReason, Phase, Probe, RestartPolicy,
    RestartRule, Timing, Workload,
};

use crate::support::*;

fn time(text: &str) -> Distribution {
    text.parse().unwrap()
}

#[test]
fn the_tutorials_liveness_example_restarts_every_75_seconds() {
    // Healthy for 30 s, three failures 5 s apart, and then the whole grace period of 30 s.
    let app = with(Container::new("app"), |c| c.liveness = probe(5, 5, 3))
        .with_healthy_until(time("30s"))
        .with_shutdown(Distribution::FOREVER);
    let scenario = pod([app], |s| s.start_lag = time("200ms"));
    for timing in trials(20) {
        let restarts = times(&scenario, timing, 230, restart);
        assert_eq!(restarts, [75.2, 150.2, 225.2]);
    }
}

#[test]
fn a_pre_stop_hook_delays_each_kill() {
    let scenario = lone(unresponsive().with_pre_stop(time("20s")));
    assert_eq!(nominal(&scenario, 160, restart), [50, 100, 150]);
}

#[test]
fn a_hook_that_outlasts_the_grace_period_leaves_two_seconds() {
    let app = unresponsive().with_pre_stop(time("45s")).with_shutdown(Distribution::FOREVER);
    assert_eq!(nominal(&lone(app), 70, restart), [30 + 30 + 2]);
}

#[test]
fn a_post_start_hook_holds_back_the_probes_and_the_next_container() {
    let first = unresponsive().with_post_start(time("25s"));
    let scenario = pod([first, Container::new("second")], |_| {});
    assert_eq!(nominal(&scenario, 40, start_of(1)), [25]);
    assert_eq!(nominal(&scenario, 60, restart), [50]);
}

fn hook_fails() -> Container {
    with(Container::new("app"), |c| c.post_start_fails = true)
}

#[test]
fn a_failed_post_start_hook_has_each_run_killed_and_backed_off() {
    let scenario = lone(hook_fails());
    assert_eq!(nominal(&scenario, 200, restart), [0, 10, 30, 70, 150]);
    assert_eq!(nominal(&scenario, 200, ready), []);
    assert_eq!(scenario.why_never_restarts(100), None);
    assert!(matches!(scenario.why_never_ready(), Some(NeverReason::NeverSound { .. })));
    // Each run lasts for the hook, the preStop hook and the rest of the grace period: 4 s and 30 s.
    let slow = hook_fails().with_post_start(time("4s")).with_pre_stop(time("5s"));
    let slow = lone(slow.with_shutdown(Distribution::FOREVER));
    assert_eq!(nominal(&slow, 140, restart), [34, 78, 132]);
    assert_eq!(row_at(&slow, 33), "0/1 ContainerCreating 0 Pending");
    assert_eq!(row_at(&slow, 35), "0/1 PostStartHookError 0 Running");
}

#[test]
fn a_failed_post_start_hook_fails_a_pod_that_is_not_restarted() {
    let scenario = pod([hook_fails().with_post_start(time("4s"))], |s| {
        s.restart_policy = RestartPolicy::Never;
    });
    assert_eq!(nominal(&scenario, 99, |kind| kind == EventKind::Finished(Phase::Failed)), [4]);
    assert_eq!(scenario.why_never_fails(), None);
}

#[test]
fn a_fix_mends_a_post_start_hook() {
    let scenario = pod([hook_fails()], |s| s.fixed_at = Some(time("45s")));
    assert_eq!(nominal(&scenario, 999, restart), [0, 10, 30, 70]);
    assert_eq!(nominal(&scenario, 999, ready), [70]);
}

#[test]
fn a_probe_that_lacks_its_port_neither_kills_nor_passes() {
    let portless = with(Probe::default(), |probe| probe.lacks_port = true);
    let unkilled = lone(slow("never", |c| c.liveness = Some(portless)));
    assert_eq!(nominal(&unkilled, 999, restart), []);
    assert_eq!(nominal(&unkilled, 999, ready), [0]);
    assert!(unkilled.why_never_restarts(1).is_some() && unkilled.why_never_ready().is_none());
    for app in
        [unresponsive().with_startup(portless), Container::new("app").with_readiness(portless)]
    {
        let fixed = pod([app], |s| s.fixed_at = Some(time("1m")));
        assert_eq!(nominal(&fixed, 999, |kind| restart(kind) || ready(kind)), []);
        assert!(fixed.why_never_restarts(1).is_some() && fixed.why_never_ready().is_some());
    }
}

#[test]
fn a_readiness_probe_fails_after_it_has_passed() {
    let app =
        Container::new("app").with_readiness(Probe::default()).with_healthy_until(time("35s"));
    let unready = |kind: EventKind<'_>| kind == EventKind::Ready(false);
    assert_eq!(nominal(&lone(app.clone()), 999, unready), [60]);
    assert_eq!(nominal(&lone(app.clone().with_probe_hangs(true)), 999, unready), [61]);
    assert!(matches!(lone(app.clone()).why_never_ready(), Some(NeverReason::NeverSound { .. })));
    // Nothing would ever end such a run, so it recovers at the fix.
    let fixed = pod([app], |s| s.fixed_at = Some(time("95s")));
    assert_eq!(nominal(&fixed, 999, ready), [0, 100]);
}

#[test]
fn an_outage_ends_the_run_under_way_and_spares_healthy_containers() {
    let scenario = pod([crashing("app", "5s"), Container::new("other")], |s| {
        (s.broken_at, s.fixed_at) = (Some(time("10m")), Some(time("12m")));
    });
    assert_eq!(nominal(&scenario, 9999, start_of(0)), [0, 600, 615, 640, 685, 770]);
    assert_eq!(nominal(&scenario, 9999, start_of(1)), [0]);
}

#[test]
fn an_outage_fails_the_probes_of_an_app_that_does_not_exit() {
    let scenario = pod([unresponsive()], |s| s.broken_at = Some(time("95s")));
    assert_eq!(nominal(&scenario, 160, restart), [120, 150]);
}

#[test]
fn a_flaky_container_stays_up_after_its_first_sound_run() {
    let scenario = lone(crashing("app", "5s").with_failure_rate(0.25));
    assert!(!scenario.has_nominal() && !scenario.is_open_ended());
    let restarts: Sample =
        trials(4000).map(|timing| times(&scenario, timing, 9999, restart).len() as f64).collect();
    // A geometric count, with a standard error of 0.011.
    assert!((restarts.mean() - 1.0 / 3.0).abs() < 0.04, "{}", restarts.mean());
}

#[test]
fn a_new_kubelet_forgets_the_back_off() {
    let scenario = pod([crashing("app", "5s")], |s| s.kubelet_restarted_at = Some(secs(400)));
    assert_eq!(nominal(&scenario, 450, restart), [5, 20, 45, 90, 175, 340, 400, 415, 440]);
}

#[test]
fn only_an_old_kubelet_makes_a_pod_unready_when_it_restarts() {
    let turns_ready = |version: &str| {
        let scenario = pod([Container::new("app").with_readiness(Probe::default())], |s| {
            (s.version, s.kubelet_restarted_at) = (version.parse().unwrap(), Some(secs(100)));
        });
        times(&scenario, Timing::Sampled { seed: 0, trial: 0 }, 999, ready).len()
    };
    assert_eq!((turns_ready("1.34"), turns_ready("1.35")), (2, 1));
}

#[test]
fn from_1_35_a_new_kubelet_ends_the_cover_of_a_startup_probe() {
    let restarts = |version: &str| {
        let patient = with(Probe::default(), |probe| probe.failure_threshold = 30);
        let app = Container::new("app").with_startup(patient).with_liveness(Probe::default());
        let scenario = pod([app.with_healthy_after(time("200s"))], |s| {
            (s.version, s.kubelet_restarted_at) = (version.parse().unwrap(), Some(secs(60)));
        });
        assert_eq!(scenario.why_never_restarts(1), None);
        nominal(&scenario, 100, restart)
    };
    // Three liveness probes fail, 10 s apart.
    assert_eq!((restarts("1.34"), restarts("1.35")), (vec![], vec![90]));
}

#[test]
fn a_pods_deadline_fails_it_once_its_containers_have_stopped() {
    let app = Container::new("app").with_shutdown(time("7s"));
    let scenario = pod([app], |s| s.active_deadline = Some(secs(60)));
    assert_eq!(nominal(&scenario, 999, |kind| kind == EventKind::Finished(Phase::Failed)), [67]);
    assert_eq!(status_at(&scenario, 99).reason, Some("DeadlineExceeded"));
    assert_eq!(scenario.why_never_fails(), None);
}

#[test]
fn a_deadline_that_passes_during_a_sync_is_acted_on_after_it() {
    let app = Container::new("app").with_post_start(time("20s"));
    let scenario = pod([app], |s| {
        s.active_deadline = Some(secs(10));
        s.first_start = time("1s");
    });
    let killing = |kind: EventKind<'_>| matches!(kind, EventKind::Killing { .. });
    // The hook ends at 21 s. One sync fails the pod, and the next, a relist later, stops it.
    let kills: Sample =
        trials(200).map(|timing| times(&scenario, timing, 99, killing)[0]).collect();
    kills.assert_fills(21.0, 22.002, 0.05);
}

#[test]
fn restart_all_containers_runs_the_init_containers_again_with_no_back_off() {
    let app = crashing("app", "20s").with_exit(Exit::Code(42));
    let app = with(app.with_restart_policy(RestartPolicy::Never), |c| {
        c.restart_rules = vec![RestartRule::RestartAllIn(vec![42])];
    });
    let scenario = pod([Container::init("migrate").with_run(time("5s")), app], |_| {});
    assert_eq!(nominal(&scenario, 100, start_of(0)), [0, 25, 50, 75, 100]);
    assert_eq!(nominal(&scenario, 100, start_of(1)), [5, 30, 55, 80]);
}

#[test]
fn a_rule_brings_a_stopped_pod_back_in_a_new_sandbox() {
    // Its own policy is Never, so the kill at 30 s stops the whole pod. Exit code 143 then matches.
    let app = with(unresponsive().with_restart_policy(RestartPolicy::Never), |c| {
        c.restart_rules = vec![RestartRule::In(vec![143])];
    });
    let containers = [Container::init("migrate").with_run(time("5s")), app];
    let scenario = pod(containers.clone(), |_| {});
    assert_eq!(nominal(&scenario, 59, |kind| kind == EventKind::SandboxChanged), [30]);
    assert_eq!(nominal(&scenario, 59, start_of(0)), [0, 30]);
    assert_eq!(nominal(&scenario, 59, start_of(1)), [5, 35]);
    let once = pod(containers, |s| s.restart_policy = RestartPolicy::Never);
    assert_eq!(nominal(&once, 999, restart), []);
}

#[test]
fn a_deletion_waits_for_the_kill_and_the_restart_that_are_under_way() {
    // The probe's kill lasts from 30 s to 60 s. The run after it gets a whole grace period too.
    let stubborn = unresponsive().with_shutdown(Distribution::FOREVER);
    let scenario = pod([stubborn], |s| s.deleted_at = Some(secs(40)));
    assert_eq!(nominal(&scenario, 99, restart), [60]);
    assert_eq!(nominal(&scenario, 99, created), [0, 90]);
}

#[test]
fn sidecars_stop_after_the_app() {
    let slow_to_stop = |container: Container| container.with_shutdown(time("10s"));
    let containers = [Container::sidecar("side"), Container::new("app")].map(slow_to_stop);
    let scenario = pod(containers, |s| s.deleted_at = Some(secs(60)));
    assert_eq!(nominal(&scenario, 99, created), [0, 80]);
}

#[test]
fn a_replaced_pod_shows_its_last_status_when_it_has_stopped() {
    let scenario = pod([Container::new("app").with_shutdown(time("10s"))], |s| {
        (s.workload, s.deleted_at) = (Workload::ReplicaSet(Default::default()), Some(secs(60)));
    });
    let failed = |kind: EventKind<'_>| matches!(kind, EventKind::Status(status) if status.phase == Phase::Failed);
    assert_eq!(nominal(&scenario, 99, created), [0, 60]);
    assert_eq!(nominal(&scenario, 99, failed), [70]);
}

#[test]
fn an_exited_app_waits_for_the_last_sidecar_only_before_1_37() {
    let app_restarts = |version: &str| {
        let side = Container::sidecar("side").with_run(time("5s"));
        let scenario =
            pod([side, crashing("app", "30s")], |s| s.version = version.parse().unwrap());
        nominal(&scenario, 50, start_of(1))
    };
    // The sidecar starts at 0, 5, 20 and 45 s.
    assert_eq!((app_restarts("1.36"), app_restarts("1.37")), (vec![0, 45], vec![0, 30]));
}

#[test]
fn a_healthy_twin_never_restarts() {
    let broken = pod([unresponsive().with_run(time("5s"))], |s| s.deleted_at = Some(secs(9)));
    let healthy = broken.healthy();
    assert_eq!(nominal(&healthy, 9999, start_of(0)), [0]);
    assert_eq!(nominal(&healthy, 9999, ready), [0]);
}
