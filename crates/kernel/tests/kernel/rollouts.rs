//! Rollouts, with nominal timing. Each time is worked out from the controller's source.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, DaemonSet, Deployment, Detail, Distribution, End, EventKind, Instant, PodCount,
    RestartPolicy, Revision, RollingUpdate, Scenario, Start, StatefulSet, Strategy, Timing, Tool,
    WaitEnd, Workload,
};

use crate::support::*;

/// An app that the probe at 20 s finds ready, and that takes 5 s to stop.
fn app() -> Container {
    slow("15s", |c| c.readiness = probe(0, 10, 3)).with_shutdown(secs(5).into())
}

fn rolling(surge: u32, unavailable: u32) -> Strategy {
    Strategy::RollingUpdate(RollingUpdate::new(PodCount::Pods(surge), PodCount::Pods(unavailable)))
}

fn of(app: Container, mut workload: Workload, replicas: u32, strategy: Strategy) -> Scenario {
    workload.set_replicas(replicas);
    *workload.strategy_mut().unwrap() = strategy;
    pod([app], |s| s.workload = workload)
}

fn deployment() -> Workload {
    Workload::Deployment(Deployment::default())
}

fn stateful_set(is_parallel: bool) -> Workload {
    Workload::StatefulSet(with(StatefulSet::default(), |set| set.is_parallel = is_parallel))
}

fn daemon_set() -> Workload {
    Workload::DaemonSet(DaemonSet::default())
}

fn with_min_ready(workload: Workload, seconds: u64) -> Workload {
    with(workload, |workload| _ = workload.set_min_ready(secs(seconds)))
}

/// When kubectl, Helm 3 and kstatus report success.
fn done(scenario: &Scenario) -> [Option<u64>; 3] {
    Tool::ALL.map(|tool| {
        match scenario.wait_for(tool, Start::Update, Timing::Nominal, at(9999)).0 {
            Some(WaitEnd::Complete(at)) => Some(at.elapsed().as_secs()),
            _ => None,
        }
    })
}

/// When each new pod is created, and in which slot.
fn creations(scenario: &Scenario, start: Start, until: u64) -> Vec<(u64, u32)> {
    let mut found = Vec::new();
    scenario.simulate_all(start, Timing::Nominal, at(until), Detail::Runs, |event| {
        if created(event.kind) && event.pod.revision == Revision::New {
            found.push((event.at.elapsed().as_secs(), event.pod.slot));
        }
        ControlFlow::Continue(())
    });
    found
}

fn first_rollout(app: Container, min_ready: u64, until: Instant) -> Option<WaitEnd> {
    let scenario = of(app, with_min_ready(deployment(), min_ready), 3, rolling(1, 0));
    scenario.wait_for(Tool::Kubectl, Start::Install, Timing::Nominal, until).0
}

#[test]
fn a_rollout_that_is_never_ready_fails_at_its_deadline() {
    let app = with(slow("never", |c| c.readiness = probe(0, 10, 3)), |c| c.run = secs(5).into());
    assert_eq!(first_rollout(app.clone(), 0, at(600)), Some(WaitEnd::DeadlineExceeded(at(600))));
    assert_eq!(first_rollout(app, 0, at(599)), None);
}

#[test]
fn a_brief_ready_completes_a_rollout() {
    assert_eq!(first_rollout(crashing("app", "5s"), 0, at(999)), Some(WaitEnd::Complete(at(0))));
    let steady = Container::new("app");
    assert_eq!(first_rollout(steady, 30, Instant::NEVER), Some(WaitEnd::Complete(at(30))));
}

#[test]
fn each_ready_spell_restarts_the_deadline() {
    assert_eq!(first_rollout(crashing("app", "5s"), 30, at(86_400)), None);
    // The last run to be seen Ready starts at 20 s.
    let fading = crashing("app", "5s,5s,5s,0s");
    assert_eq!(first_rollout(fading, 30, at(999)), Some(WaitEnd::DeadlineExceeded(at(620))));
}

#[test]
fn a_deployment_waits_for_old_pods_to_stop_only_under_recreate() {
    assert_eq!(done(&of(app(), deployment(), 4, rolling(0, 1))), [Some(80), Some(60), Some(80)]);
    assert_eq!(done(&of(app(), deployment(), 4, rolling(1, 1))), [Some(40); 3]);
    assert_eq!(done(&of(app(), deployment(), 4, Strategy::Recreate)), [Some(25); 3]);
}

#[test]
fn helm_3_waits_for_no_pod_that_may_be_unavailable() {
    assert_eq!(done(&of(app(), deployment(), 1, rolling(1, 1))), [Some(20), Some(0), Some(20)]);
    let patient = of(app(), with_min_ready(deployment(), 30), 2, rolling(1, 0));
    assert_eq!(done(&patient), [Some(100), Some(70), Some(100)]);
}

#[test]
fn a_stateful_set_is_updated_from_the_top_down_to_its_partition() {
    let all = of(app(), stateful_set(false), 3, rolling(0, 1));
    assert_eq!(creations(&all, Start::Update, 999), [(5, 2), (30, 1), (55, 0)]);
    assert_eq!(creations(&all, Start::Install, 999), [(0, 0), (20, 1), (40, 2)]);
    assert_eq!(done(&all), [Some(75); 3]);

    let update =
        with(RollingUpdate::new(PodCount::Pods(0), PodCount::Pods(1)), |it| it.partition = 2);
    let canary = of(app(), stateful_set(false), 3, Strategy::RollingUpdate(update));
    assert_eq!(creations(&canary, Start::Update, 999), [(5, 2)]);
    assert_eq!(done(&canary), [Some(25); 3]);
}

#[test]
fn a_stateful_set_brings_a_batch_back_in_order_unless_it_is_parallel() {
    let batches = |is_parallel| of(app(), stateful_set(is_parallel), 3, rolling(0, 2));
    assert_eq!(creations(&batches(false), Start::Update, 999), [(5, 1), (25, 2), (50, 0)]);
    assert_eq!(creations(&batches(true), Start::Update, 999), [(5, 1), (5, 2), (30, 0)]);

    let ungated = with(batches(true).to_setup(), |s| s.version = "1.36".parse().unwrap());
    assert_eq!(done(&ungated.validate().unwrap()), [Some(75); 3]);
}

#[test]
fn under_on_delete_nothing_is_updated_and_the_tools_differ() {
    let [stateful, daemon] =
        [stateful_set(false), daemon_set()].map(|it| of(app(), it, 3, Strategy::OnDelete));
    assert_eq!(creations(&stateful, Start::Update, 999), []);
    assert_eq!(done(&stateful), [None, Some(0), Some(0)]);
    assert_eq!(done(&daemon), [None, Some(0), None]);
}

#[test]
fn a_daemon_set_waits_for_each_old_pod_unless_it_surges() {
    // Helm 3 lets the last pod be unready. With a surge, a node counts once its old pod has stopped.
    assert_eq!(done(&of(app(), daemon_set(), 3, rolling(0, 1))), [Some(75), Some(55), Some(75)]);
    assert_eq!(done(&of(app(), daemon_set(), 3, rolling(1, 0))), [Some(65); 3]);
}

/// The app of the next two tests, whose figures were recorded on kubelet-sim.
fn ready_at_10s() -> Container {
    slow("9s", |c| c.readiness = probe(0, 5, 3))
}

#[test]
fn up_to_1_34_a_stateful_set_looks_for_available_pods_only_once_in_min_ready_seconds() {
    let in_version = |version: &str| {
        let scenario =
            of(ready_at_10s(), with_min_ready(stateful_set(false), 30), 3, rolling(0, 1));
        let scenario =
            scenario.to_setup().with_version(version.parse().unwrap()).validate().unwrap();
        creations(&scenario, Start::Install, 999)
    };
    assert_eq!(in_version("1.34"), [(0, 0), (60, 1), (120, 2)]);
    assert_eq!(in_version("1.35"), [(0, 0), (40, 1), (80, 2)]);
}

#[test]
fn a_daemon_set_can_notice_its_last_available_pod_late_or_with_a_surge_never() {
    let ends = |strategy| -> Sample {
        let scenario = of(ready_at_10s(), with_min_ready(daemon_set(), 30), 3, strategy);
        let end = |timing| match scenario
            .wait_for(Tool::Kubectl, Start::Update, timing, Instant::NEVER)
            .0
        {
            Some(WaitEnd::Complete(at)) => at.as_secs_f64(),
            _ => f64::INFINITY,
        };
        trials(200).map(end).collect()
    };
    // Of 8 copies, 2 ended at 41 s and 6 at 71 s.
    assert!(ends(rolling(0, 3)).share(|end| (70.0..80.0).contains(&end)) > 0.5);
    // Of 8 copies, 7 ended at 42 s and one never.
    let surging = ends(rolling(3, 0));
    assert!(surging.percentile(0) < 45.0 && surging.percentile(100).is_infinite());
}

#[test]
fn a_controller_replaces_a_pod_that_has_ended() {
    let ends = |run| crashing("app", run).with_restart_policy(RestartPolicy::Never);
    let times = |run, workload| nominal(&pod([ends(run)], |s| s.workload = workload), 20, created);
    assert_eq!(times("5s", deployment()), [0, 5, 10, 15, 20]);
    assert_eq!(times("5s", stateful_set(false)), [0, 5, 10, 15, 20]);
    assert_eq!(times("5s", Workload::Pod), [0]);
    assert_eq!(times("0s", deployment()).len(), 21);
    // It deletes at 2, 4, 6, 12 and 22 s: the waits of 4 and 8 s begin afresh when a pod fails.
    assert_eq!(times("2s", daemon_set()), [0, 2, 4, 6, 12]);
}

#[test]
fn the_steps_of_an_update_grow_no_faster_than_its_pods() {
    let steps = |workload, replicas| {
        let scenario =
            of(app().with_shutdown(Distribution::ZERO), workload, replicas, rolling(0, 1));
        let timing = trials(1).next().unwrap();
        let (outcome, summary) =
            scenario.wait_for(Tool::Kubectl, Start::Update, timing, Instant::NEVER);
        assert!(matches!(outcome, Some(WaitEnd::Complete(_))));
        summary.steps
    };
    for workload in [deployment(), stateful_set(false), daemon_set()] {
        assert!(steps(workload.clone(), 1000) <= 11 * steps(workload, 100));
    }
}

#[test]
fn too_many_replicas_are_refused_at_once_unless_one_stands_for_all() {
    let scenario = of(app(), deployment(), u32::MAX, rolling(1, 0));
    let (_, summary) = scenario.wait_for(Tool::Kubectl, Start::Update, Timing::Nominal, at(1));
    assert_eq!(summary.end, End::TooLong);
    assert_eq!(nominal(&scenario, 99, |kind| kind == EventKind::Ready(true)), [20]);
}
