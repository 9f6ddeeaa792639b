//! What controllers report. Times are nominal, and worked out from the controllers' source.

use std::ops::ControlFlow::Continue;

use crashloop_kernel::{
    Container, Deployment, Detail, EventKind, Instant, Job, JobFailure, PodCount, Probe,
    Progressing, RestartPolicy, Setup, Span, Start, StatefulSet, Strategy, Timing, Workload,
    WorkloadStatus,
};

fn time(text: &str) -> Span {
    text.parse().unwrap()
}

/// A workload whose pods run for `run`, and pass a readiness probe only once they are fixed.
fn unready(workload: Workload, run: &str) -> Setup {
    let mut app = Container::new("app").with_run(run.parse().unwrap());
    (app.readiness, app.healthy_after) = (Some(Probe::default()), "forever".parse().unwrap());
    let mut setup = Setup::new(vec![app]);
    setup.workload = workload;
    setup
}

fn status_at(setup: &Setup, replicas: u32, age: &str) -> WorkloadStatus {
    let mut setup = setup.clone();
    setup.workload.set_replicas(replicas);
    let (until, mut last) = (Instant::at(time(age)), None);
    setup.validate().unwrap().simulate_all(
        Start::Install,
        Timing::Nominal,
        until,
        Detail::Runs,
        |event| {
            if let EventKind::Workload(status) = event.kind {
                last = Some(*status);
            }
            Continue(())
        },
    );
    last.unwrap()
}

#[test]
fn a_rollout_that_timed_out_completes_after_the_fix() {
    let mut setup = unready(Workload::Deployment(Deployment::default()), "5s");
    setup.fixed_at = Some(time("20m").into());
    let at = |age| {
        let status = status_at(&setup, 4, age);
        (status.replicas, status.available, status.has_minimum_availability, status.progressing)
    };
    assert_eq!(at("599s"), (4, 0, false, Progressing::ReplicaSetUpdated));
    assert_eq!(at("601s"), (4, 0, false, Progressing::ProgressDeadlineExceeded));
    assert_eq!(at("30m"), (4, 4, true, Progressing::NewReplicaSetAvailable));
}

#[test]
fn crashes_do_not_undo_a_rollout_and_short_runs_are_never_available() {
    let mut setup = Setup::new(vec![Container::new("app").with_run("5s".parse().unwrap())]);
    let mut deployment = Deployment::default();
    setup.workload = Workload::Deployment(deployment.clone());
    // The restart at 645 s ends at 650 s, and the next wait lasts until 950 s.
    let status = status_at(&setup, 1, "800s");
    assert_eq!((status.available, status.progressing), (0, Progressing::NewReplicaSetAvailable));

    deployment.min_ready = time("10s");
    setup.workload = Workload::Deployment(deployment);
    let status = status_at(&setup, 1, "648s");
    assert_eq!((status.ready, status.available), (1, 0));
    assert_eq!(status.progressing, Progressing::ReplicaSetUpdated);
}

#[test]
fn a_quarter_of_the_replicas_may_be_unavailable() {
    let mut setup = Setup::new(vec![Container::new("app")]);
    setup.node_lost_at = Some(time("10m"));
    let mut is_available = |replicas, max_unavailable| {
        let mut deployment = Deployment::default();
        if let (Strategy::RollingUpdate(update), Some(pods)) =
            (&mut deployment.strategy, max_unavailable)
        {
            update.max_unavailable = PodCount::Pods(pods);
        }
        setup.workload = Workload::Deployment(deployment);
        status_at(&setup, replicas, "12m").has_minimum_availability
    };
    assert!(is_available(4, None) && !is_available(3, None));
    assert!(is_available(3, Some(1)) && !is_available(4, Some(0)));
}

#[test]
fn a_stateful_set_stops_at_its_first_unready_pod() {
    let mut setup = unready(Workload::StatefulSet(Default::default()), "5s");
    assert_eq!(status_at(&setup, 3, "1h").replicas, 1);
    let mut set = StatefulSet::default();
    set.is_parallel = true;
    setup.workload = Workload::StatefulSet(set);
    assert_eq!(status_at(&setup, 3, "1h").replicas, 3);
}

#[test]
fn a_failed_job_is_kept_until_its_time_to_live_ends() {
    let mut job = Job::default();
    (job.backoff_limit, job.ttl_after_finished) = (2, Some(time("100s")));
    let mut setup = unready(Workload::Job(job), "5s");
    setup.restart_policy = RestartPolicy::Never;
    let at = |age| {
        let status = status_at(&setup, 1, age);
        (status.replicas, status.failed, status.failure, status.is_removed)
    };
    // Pods run from 0, 15 and 40 s.
    assert_eq!(at("17s"), (1, 1, None, false));
    assert_eq!(at("144s"), (0, 3, Some(JobFailure::BackoffLimitExceeded), false));
    assert!(at("146s").3);
}
