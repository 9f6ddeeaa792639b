//! A fix, a deletion and a lost node.

use crashloop_kernel::{
    Container, CreateFailure, Deployment, Detail, Distribution, EventKind, Instant, Role, Scenario,
    Span, Timing, Workload,
};

use crate::support::*;

fn fixed(containers: impl Into<Vec<Container>>, seconds: u64) -> Scenario {
    pod(containers, |s| s.fixed_at = Some(secs(seconds).into()))
}

/// When the pod nominally turns Ready for good.
fn recovery(scenario: &Scenario) -> u64 {
    assert!(status_at(scenario, 99_999).ready);
    nominal(scenario, 99_999, ready).pop().unwrap()
}

fn deployment() -> Workload {
    Workload::Deployment(Deployment::default())
}

fn deleted(kind: EventKind<'_>) -> bool {
    matches!(kind, EventKind::Deleted { .. })
}

fn unready(kind: EventKind<'_>) -> bool {
    kind == EventKind::Ready(false)
}

#[test]
fn after_a_fix_the_pod_stays_down_until_its_wait_is_over() {
    assert_eq!(recovery(&fixed([crashing("app", "5s")], 1200)), 1255);
    assert_eq!(recovery(&fixed([crashing("app", "5s")], 1255)), 1255);
    assert_eq!(recovery(&fixed([crashing("app", "5s")], 1256)), 1560);
    assert_eq!(recovery(&fixed([unresponsive()], 200)), 300);
}

#[test]
fn a_container_that_could_not_be_created_starts_at_its_next_attempt() {
    let app = |obstruction| with(Container::new("app"), |c| c.obstruction = Some(obstruction));
    assert_eq!(recovery(&fixed([app(CreateFailure::Pull)], 100)), 150);
    assert_eq!(row_at(&fixed([app(CreateFailure::Pull)], 100), 150), "1/1 Running 0 Running");
    assert_eq!(recovery(&fixed([app(CreateFailure::Config)], 101)), 110);
}

#[test]
fn a_fix_leaves_a_warm_up_that_the_probes_allow() {
    let app = slow("45s", |c| (c.run, c.startup) = (secs(5).into(), probe(0, 10, 30)));
    assert_eq!(recovery(&fixed([app], 1200)), 1300);
    assert_eq!(recovery(&fixed([slow("45s", |c| c.startup = probe(0, 10, 3))], 50)), 70);
}

#[test]
fn a_run_after_the_fix_does_not_fall_to_inherited_failures() {
    let app = slow("20s", |c| (c.run, c.liveness) = ("20.5s".parse().unwrap(), probe(1, 9, 4)));
    assert_eq!(times(&fixed([app], 10), Timing::Nominal, 999, restart), [20.5]);
}

#[test]
fn a_fix_reaches_a_run_that_nothing_would_replace() {
    assert_eq!(recovery(&fixed([slow("never", |c| c.readiness = probe(0, 10, 3))], 95)), 100);
    let waiting = with(Container::new("wait-for-db"), |c| c.role = Role::Init);
    assert_eq!(recovery(&fixed([waiting, Container::new("app")], 95)), 95);
}

#[test]
fn each_trial_draws_its_own_fix() {
    let scenario = pod([crashing("app", "5s")], |s| s.fixed_at = "10m..1h".parse().ok());
    let fix =
        |timing| gather(&scenario, timing, at(0), Detail::Runs, |_, _, _| Some(())).1.fixed_at;
    let fixes: Sample = trials(1000).map(|timing| fix(timing).unwrap().as_secs_f64()).collect();
    fixes.assert_fills(600.0, 3600.0, 20.0);
}

#[test]
fn a_replacement_starts_without_a_back_off() {
    let scenario = pod([crashing("app", "5s")], |s| s.deleted_at = Some(secs(400)));
    assert_eq!(nominal(&scenario, 450, start_of(0))[6..], [340, 400, 405, 420, 445]);
    assert_eq!(row_at(&scenario, 402), "1/1 Running 0 Running");
    assert_eq!(status_at(&scenario, 402).row(&scenario, at(402)).age, secs(2));
}

#[test]
fn only_a_replica_set_replaces_a_pod_before_it_is_gone() {
    let scenario = |workload| {
        let app = with(Container::new("app"), |c| c.shutdown = Distribution::FOREVER);
        pod([app], |s| (s.workload, s.deleted_at) = (workload, Some(secs(100))))
    };
    for workload in [deployment(), Workload::ReplicaSet(Default::default())] {
        assert_eq!(nominal(&scenario(workload), 999, created), [0, 100]);
    }
    for workload in [
        Workload::Pod,
        Workload::StatefulSet(Default::default()),
        Workload::DaemonSet(Default::default()),
    ]
    .map(scenario)
    {
        assert_eq!(nominal(&workload, 999, created), [0, 130]);
        assert_eq!(row_at(&workload, 110), "1/1 Terminating 0 Running");
    }
}

fn lost(app: Container, workload: Workload, version: &str) -> Scenario {
    pod([app], |s| {
        (s.workload, s.version) = (workload, version.parse().unwrap());
        s.node_lost_at = Some(secs(100));
    })
}

#[test]
fn a_lost_node_freezes_the_status() {
    let scenario = lost(crashing("app", "5s"), deployment(), "1.37");
    assert_eq!(row_at(&scenario, 440), "0/1 CrashLoopBackOff 4 Running");
}

#[test]
fn a_pod_on_a_lost_node_turns_unready_and_is_evicted_five_minutes_later() {
    for (version, grace) in [("1.31", 40), ("1.32", 50)] {
        let scenario = lost(Container::new("app"), deployment(), version);
        assert_eq!(nominal(&scenario, 999, unready), [100 + grace]);
        assert_eq!(nominal(&scenario, 999, created), [0, 400 + grace]);
    }
    let scenario = lost(Container::new("app"), deployment(), "1.37");
    let after_loss = |wanted: fn(EventKind<'_>) -> bool| -> Sample {
        trials(2000).map(|timing| times(&scenario, timing, 999, wanted)[0] - 100.0).collect()
    };
    after_loss(unready).assert_fills(40.0, 60.0, 2.0);
    after_loss(deleted).assert_fills(345.0, 365.0, 2.0);
}

#[test]
fn a_stateful_pod_stays_terminating_and_a_daemon_pod_is_not_evicted() {
    let stateful = lost(Container::new("app"), Workload::StatefulSet(Default::default()), "1.37");
    assert_eq!(row_at(&stateful, 9999), "1/1 Terminating 0 Running");
    let (gone, _) = gather(&stateful, Timing::Nominal, at(9999), Detail::Runs, |_, _, kind| {
        if let EventKind::Deleted { gone_at, .. } = kind { Some(gone_at) } else { None }
    });
    assert_eq!(gone, [Instant::NEVER]);

    let daemon = lost(Container::new("app"), Workload::DaemonSet(Default::default()), "1.37");
    assert_eq!(row_at(&daemon, 9999), "1/1 Running 0 Running");
    assert!(!status_at(&daemon, 9999).ready);
}

#[test]
fn a_pod_that_tolerates_a_lost_node_for_ever_is_not_evicted() {
    let setup = lost(Container::new("app"), deployment(), "1.37").to_setup();
    let scenario = with(setup, |s| s.unreachable_toleration = Span::FOREVER).validate().unwrap();
    assert_eq!(nominal(&scenario, 99_999, deleted), [0; 0]);
}
