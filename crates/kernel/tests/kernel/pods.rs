//! Several containers, containers that never start, and what the status and kubectl show of them.

use crashloop_kernel::{
    Container, ContainerState, CreateFailure, Distribution, EventKind, Exit, Phase, RestartPolicy,
    RestartRule, Role, Scenario, WaitReason,
};

use crate::support::*;

fn never(containers: impl Into<Vec<Container>>) -> Scenario {
    pod(containers, |s| s.restart_policy = RestartPolicy::Never)
}

fn completing(name: &str, run: &str) -> Container {
    with(crashing(name, run), |c| c.exit = Exit::SUCCESS)
}

fn in_role(role: Role, container: Container) -> Container {
    with(container, |c| c.role = role)
}

fn obstructed(name: &str, obstruction: CreateFailure) -> Container {
    with(Container::new(name), |c| c.obstruction = Some(obstruction))
}

/// The pod of data/samples/init-and-sidecar.yaml, in which the named containers crash after 5 s.
fn cart(crash: &[&str]) -> Scenario {
    let (proxy, migrate) = (Container::sidecar("proxy"), Container::init("migrate"));
    let containers = [proxy, migrate, Container::new("web"), Container::new("worker")];
    let crashes = |c: Container| match crash.contains(&&*c.name) {
        true => in_role(c.role, crashing(&c.name, "5s")),
        false => c,
    };
    pod(containers.map(crashes), |_| {})
}

fn pull_failed(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::PullFailed { .. })
}

/// Each condition as `Type=Status(Reason)`.
fn conditions(scenario: &Scenario, seconds: u64) -> Vec<String> {
    let all = status_at(scenario, seconds).conditions(scenario).into_iter();
    all.map(|c| format!("{}={}({})", c.kind, c.holds, c.reason.unwrap_or_default())).collect()
}

#[test]
fn an_init_container_that_crashes_keeps_the_pod_pending() {
    let scenario = cart(&["migrate"]);
    assert_eq!(row_at(&scenario, 3), "1/3 Init:1/2 0 Pending");
    assert_eq!(row_at(&scenario, 240), "1/3 Init:CrashLoopBackOff 5 Pending");
    let web = status_at(&scenario, 240).containers[2];
    assert_eq!(web.state, ContainerState::Waiting(WaitReason::PodInitializing));
}

#[test]
fn regular_containers_have_a_back_off_each_and_their_restarts_add_up() {
    assert_eq!(row_at(&cart(&["web", "worker"]), 240), "1/3 CrashLoopBackOff 10 Running");
    let scenario = pod([crashing("a", "5s"), crashing("b", "12s")], |_| {});
    assert_eq!(nominal(&scenario, 120, start_of(0)), [0, 5, 20, 45, 90]);
    assert_eq!(nominal(&scenario, 120, start_of(1)), [0, 12, 34, 66, 118]);
}

#[test]
fn init_containers_run_one_by_one_and_not_again() {
    let init = |name, run| in_role(Role::Init, completing(name, run));
    let scenario = pod([init("a", "4s"), init("b", "6s"), crashing("app", "5s")], |_| {});
    let starts = [0, 1, 2].map(|index| nominal(&scenario, 40, start_of(index)));
    assert_eq!(starts, [vec![0], vec![4], vec![10, 15, 30]]);
    assert_eq!(row_at(&scenario, 3), "0/1 Init:0/2 0 Pending");
}

#[test]
fn the_restarts_of_an_init_container_vanish_once_it_succeeds() {
    let init = in_role(Role::Init, crashing("init", "5s"));
    let scenario = pod([init, Container::new("app")], |s| s.fixed_at = Some(secs(30).into()));
    assert_eq!(row_at(&scenario, 44), "0/1 Init:CrashLoopBackOff 2 Pending");
    assert_eq!(row_at(&scenario, 45), "1/1 Running 0 Running");
}

#[test]
fn under_never_a_failed_init_container_fails_the_pod_and_stops_its_sidecars() {
    let init = in_role(Role::Init, crashing("init", "5s"));
    let scenario = never([Container::sidecar("proxy"), init, Container::new("app")]);
    assert_eq!(row_at(&scenario, 5), "0/2 Init:Error 0 Failed");
    assert_eq!(nominal(&scenario, 999, start_of(2)), [0; 0]);
    assert_eq!(conditions(&scenario, 5)[1], "Initialized=false(ContainersNotInitialized)");
}

#[test]
fn only_a_sidecars_startup_probe_holds_back_the_next_container() {
    let app_starts = |probes: fn(&mut Container)| {
        let sidecar = in_role(Role::Sidecar, slow("25s", probes));
        nominal(&pod([sidecar, Container::new("web")], |_| {}), 999, start_of(1))
    };
    assert_eq!(app_starts(|c| c.startup = probe(0, 10, 30)), [30]);
    assert_eq!(app_starts(|c| (c.readiness, c.liveness) = (probe(0, 10, 3), probe(0, 10, 3))), [0]);
}

#[test]
fn a_sidecar_restarts_under_any_policy_and_hides_those_after_it() {
    let first = in_role(Role::Sidecar, crashing("first", "5s"));
    let second = in_role(Role::Sidecar, completing("second", "2s,forever"));
    let scenario = never([first, second, Container::new("app")]);
    assert_eq!(row_at(&scenario, 8), "3/3 Running 2 Running");
    assert_eq!(row_at(&scenario, 15), "1/3 Init:CrashLoopBackOff 1 Running");
    assert!(!status_at(&scenario, 15).ready && status_at(&scenario, 15).initialized);
}

#[test]
fn a_cycle_counts_the_restarts_that_are_hidden_for_a_moment() {
    let sidecar = |name| in_role(Role::Sidecar, crashing(name, "700s"));
    let scenario = pod([sidecar("a"), sidecar("b"), crashing("app", "700s")], |_| {});
    let cycle = scenario.nominal_cycle().unwrap();
    assert_eq!((cycle.restarts, cycle.period), (3, secs(700)));
}

#[test]
fn sidecars_stop_last_in_reverse_order_within_one_grace_period() {
    let sidecar = |name, shutdown| with(Container::sidecar(name), |c| c.shutdown = shutdown);
    let sidecars = [sidecar("a", Distribution::FOREVER), sidecar("b", secs(10).into())];
    let scenario = never([&sidecars[..], &[completing("app", "0s")]].concat());
    let exit_of = |index| {
        nominal(
            &scenario,
            99,
            |kind| matches!(kind, EventKind::Exited { container, .. } if container == index),
        )
    };
    assert_eq!([0, 1, 2].map(exit_of), [[30], [10], [0]]);
    assert_eq!(status_at(&scenario, 29).phase, Phase::Running);
    assert_eq!(row_at(&scenario, 30), "0/3 Completed 0 Succeeded");
}

#[test]
fn a_rule_outranks_the_containers_policy_and_that_the_pods() {
    use RestartPolicy::{Always, Never, OnFailure};
    use RestartRule::{In, NotIn};
    let restarts = |pod_policy, own, rules: &[RestartRule], exit| {
        let app = with(crashing("app", "5s"), |c| {
            (c.restart_policy, c.restart_rules, c.exit) = (Some(own), rules.to_vec(), exit);
        });
        nominal(&pod([app], |s| s.restart_policy = pod_policy), 20, restart) == [5, 20]
    };
    assert!(restarts(Never, Always, &[], Exit::SUCCESS));
    assert!(!restarts(Always, Never, &[], Exit::Code(1)));
    assert!(!restarts(Always, OnFailure, &[], Exit::SUCCESS));
    assert!(restarts(Never, Never, &[In(vec![42])], Exit::Code(42)));
    assert!(!restarts(Always, Never, &[In(vec![42])], Exit::Code(1)));
    assert!(restarts(Never, Never, &[In(vec![137])], Exit::OutOfMemory));
    assert!(restarts(Never, Never, &[NotIn(vec![42])], Exit::SUCCESS));
    assert!(!restarts(Never, Never, &[NotIn(vec![42])], Exit::Code(42)));
    assert!(restarts(Never, Always, &[In(vec![42])], Exit::Code(1)));
}

#[test]
fn pulls_back_off_from_the_first_failure_whatever_the_settings() {
    let scenario = pod([obstructed("app", CreateFailure::Pull)], |s| {
        s.restart_policy = RestartPolicy::Never;
        s.kubelet.limit_period(secs(1));
    });
    assert_eq!(nominal(&scenario, 910, pull_failed), [0, 10, 30, 70, 150, 310, 610, 910]);
    assert_eq!(row_at(&scenario, 100), "0/1 ImagePullBackOff 0 Pending");
}

#[test]
fn containers_with_one_image_share_a_pull_back_off() {
    let failures = |second_image: &str| {
        let second = with(obstructed("b", CreateFailure::Pull), |c| c.image = second_image.into());
        nominal(&pod([obstructed("a", CreateFailure::Pull), second], |_| {}), 10, pull_failed)
    };
    assert_eq!(failures("a"), [0, 10]);
    assert_eq!(failures("b"), [0, 0, 10, 10]);
}

#[test]
fn a_configuration_error_is_retried_without_a_back_off() {
    let scenario = lone(obstructed("app", CreateFailure::Config));
    let failed = |kind: EventKind<'_>| matches!(kind, EventKind::ConfigFailed { .. });
    assert_eq!(nominal(&scenario, 40, failed), [0, 10, 20, 30, 40]);
    assert_eq!(row_at(&scenario, 0), "0/1 CreateContainerConfigError 0 Pending");
}

#[test]
fn the_first_failure_shows_at_the_relist_that_notices_the_sandbox() {
    let scenario =
        pod([obstructed("app", CreateFailure::Pull)], |s| s.first_start = secs(2).into());
    for timing in trials(100) {
        let (_, status) = statuses(&scenario, timing, 4).pop().unwrap();
        assert_eq!(status.row(&scenario, at(4)).status, "ErrImagePull");
    }
}

#[test]
fn a_container_that_has_never_run_keeps_the_pod_pending() {
    let scenario = never([crashing("a", "5s"), obstructed("b", CreateFailure::Pull)]);
    assert_eq!(row_at(&scenario, 999), "0/2 Error 0 Pending");
}

#[test]
fn a_pod_that_is_not_restarted_ends_as_its_exit_says() {
    let row = |exit| row_at(&never([with(crashing("app", "5s"), |c| c.exit = exit)]), 60);
    assert_eq!(row(Exit::Code(1)), "0/1 Error 0 Failed");
    assert_eq!(row(Exit::SUCCESS), "0/1 Completed 0 Succeeded");
    assert_eq!(row(Exit::OutOfMemory), "0/1 OOMKilled 0 Failed");
    assert_eq!(row(Exit::StartError), "0/1 StartError 0 Failed");
}

#[test]
fn status_is_that_of_the_first_container_by_name_that_is_not_running() {
    let oom = with(crashing("a", "9s"), |c| c.exit = Exit::OutOfMemory);
    let scenario = never([crashing("b", "5s"), oom]);
    assert_eq!(row_at(&scenario, 6), "1/2 Error 0 Running");
    assert_eq!(row_at(&scenario, 9), "0/2 OOMKilled 0 Failed");
}

#[test]
fn completed_gives_way_to_a_container_that_serves_or_failed() {
    let row = |version: &str, seconds| {
        let scenario = pod([completing("a", "5s"), crashing("b", "9s")], |s| {
            (s.restart_policy, s.version) = (RestartPolicy::Never, version.parse().unwrap());
        });
        row_at(&scenario, seconds)
    };
    assert_eq!(row("1.37", 6), "1/2 NotReady 0 Running");
    assert_eq!(row("1.37", 9), "0/2 Error 0 Failed");
    assert_eq!(row("1.30", 9), "0/2 Completed 0 Failed");
}

#[test]
fn the_conditions_follow_the_containers_and_the_phase() {
    let expected = |sandbox, initialized, ready| {
        [
            format!(
                "PodReadyToStartContainers={sandbox}({})",
                if sandbox { "" } else { "PodSandboxNotReady" }
            ),
            format!("Initialized=true({initialized})"),
            format!("Ready={ready}"),
            format!("ContainersReady={ready}"),
            "PodScheduled=true()".to_owned(),
        ]
    };
    let (looping, failed) = (lone(crashing("app", "5s")), never([crashing("app", "5s")]));
    assert_eq!(conditions(&looping, 3), expected(true, "", "true()"));
    assert_eq!(conditions(&looping, 15), expected(true, "", "false(ContainersNotReady)"));
    assert_eq!(conditions(&failed, 15), expected(false, "", "false(PodFailed)"));
    let done = conditions(&never([completing("app", "5s")]), 15);
    assert_eq!(done, expected(false, "PodCompleted", "false(PodCompleted)"));
    let old = pod([Container::new("app")], |s| s.version = "1.28".parse().unwrap());
    assert_eq!(conditions(&old, 3), expected(true, "", "true()")[1..]);
}

#[test]
fn a_waiting_container_shows_its_delay_and_its_last_exit() {
    let status = status_at(&lone(crashing("app", "5s")), 100).containers[0];
    assert_eq!(status.state, ContainerState::Waiting(WaitReason::CrashLoopBackOff(secs(80))));
    let last = status.last.unwrap();
    assert_eq!((last.started, last.finished, last.exit), (at(90), at(95), Exit::Code(1)));
}
