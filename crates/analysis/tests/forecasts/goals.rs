//! Each goal of `when`, with figures worked out from the rules.

use crashloop_analysis::{Cause, Goal, WhenAnswer, at, suggest_startup_probes, when};
use crashloop_kernel::{
    CreateFailure, Deployment, Distribution, Job, JobFailure, Probe, RestartPolicy, Scenario, Span,
    Workload,
};

use crate::{crashing, plain, time, trials};

fn ask(scenario: &Scenario, goal: Goal) -> WhenAnswer {
    when(scenario, goal, None, &trials(400)).unwrap()
}

#[test]
fn at_180s_the_rule_says_five_restarts_and_a_real_kubelet_four() {
    let answer = at(&plain("5s"), time("180s"), &trials(4000)).unwrap();
    assert_eq!(answer.nominal.unwrap().row.restarts, 5);
    assert!(answer.probabilities[&4] > 0.99);
}

#[test]
fn the_first_capped_wait_begins_at_an_exit() {
    // Restart 6 stores the cap: at 340 s and at 2710 s.
    assert_eq!(ask(&plain("5s"), Goal::Capped).nominal, Some(time("345s")));
    assert_eq!(ask(&plain("400s"), Goal::Capped).nominal, Some(time("3110s")));
    assert!(ask(&plain("500s"), Goal::Capped).never.is_some());

    // Pulls fail at 0, 10, 30, 70, 150 and 310 s, whatever the crash cap is.
    let pulls = crashing("forever", |setup| {
        setup.containers[0].obstruction = Some(CreateFailure::Pull);
        setup.kubelet.limit_period(time("30s"));
    });
    assert_eq!(ask(&pulls, Goal::Capped).nominal, Some(time("310s")));
}

#[test]
fn a_sample_in_which_nothing_happens_is_not_called_never() {
    let answer = when(&plain("5s"), Goal::Restarts(10), Some(time("10m")), &trials(50)).unwrap();
    assert_eq!((answer.never, answer.probability, answer.undecided), (None, 0.0, 1.0));
    assert_eq!((answer.nominal, answer.seconds), (None, None));
}

#[test]
fn a_slow_steady_loop_gets_there_by_default() {
    let answer = ask(&plain("20d"), Goal::Restarts(5));
    assert_eq!((answer.nominal, answer.probability), (Some(time("100d")), 1.0));
}

#[test]
fn a_job_fails_with_its_reason_and_its_runs() {
    let job = |policy, deadline| {
        let scenario = crashing("5s", |setup| {
            let mut job = Job::default();
            job.active_deadline = deadline;
            (setup.workload, setup.restart_policy) = (Workload::Job(job), policy);
        });
        let answer = ask(&scenario, Goal::Failed);
        let failure = answer.failure.unwrap();
        (answer.nominal.unwrap().as_secs(), failure.cause, failure.runs, failure.pods)
    };
    let limit = Cause::Job(JobFailure::BackoffLimitExceeded);
    assert_eq!(job(RestartPolicy::Never, None), (665, limit, 7, 7));
    assert_eq!(job(RestartPolicy::OnFailure, None), (340, limit, 7, 1));
    // Pods start at 0, 15, 40 and 85 s.
    let deadline = Cause::Job(JobFailure::DeadlineExceeded);
    assert_eq!(job(RestartPolicy::Never, Some(time("2m"))), (120, deadline, 4, 4));
}

#[test]
fn a_brief_ready_completes_a_rollout_unless_it_must_last() {
    let rollout = |min_ready| {
        let mut deployment = Deployment::default();
        deployment.min_ready = time(min_ready);
        let scenario = crashing("5s", |setup| setup.workload = Workload::Deployment(deployment));
        when(&scenario, Goal::Failed, Some(time("2h")), &trials(50)).unwrap()
    };
    assert_eq!(rollout("0s").completion.unwrap().probability, 1.0);
    // Each Ready spell is progress, and they come more often than the deadline.
    assert_eq!((rollout("30s").completion, rollout("30s").undecided), (None, 1.0));
}

#[test]
fn recovery_waits_for_the_next_try_unless_the_pod_is_deleted() {
    let answer =
        ask(&crashing("5s", |setup| setup.fixed_at = Some(time("20m").into())), Goal::Ready);
    assert_eq!(answer.nominal, Some(time("1255s")));
    let recovery = answer.recovery.unwrap();
    assert!((recovery.after_fix.p50 - (answer.seconds.unwrap().p50 - 1200.0)).abs() < 1e-6);
    // A relist to see the old pod go, a first start of up to 3 s, and a relist to see it.
    assert!(recovery.after_deletion.unwrap().p95 <= 5.0);

    // A fix at a random moment falls anywhere in a cycle of a little over 305 s.
    let ranged = crashing("5s", |setup| setup.fixed_at = Some("1h..9h".parse().unwrap()));
    let after_fix =
        when(&ranged, Goal::Ready, None, &trials(2000)).unwrap().recovery.unwrap().after_fix;
    assert!((150.0..170.0).contains(&after_fix.mean), "{after_fix:?}");
}

#[test]
fn a_pod_that_a_probe_keeps_killing_is_not_ready_for_good_until_the_fix() {
    let scenario = crashing("forever", |setup| {
        setup.containers[0].liveness = Some(Probe::default());
        setup.containers[0].healthy_after = Distribution::FOREVER;
        setup.fixed_at = Some(time("70s").into());
    });
    // Its status never shows it unready; the run that starts at 90 s is the first to stay.
    assert_eq!(ask(&scenario, Goal::Ready).nominal, Some(time("90s")));
}

#[test]
fn the_suggested_startup_probe_is_the_smallest_that_saves_the_app() {
    let slow = |startup: Option<Probe>, healthy_after: &str| {
        crashing("forever", |setup| {
            let app = &mut setup.containers[0];
            (app.liveness, app.startup) = (Some(Probe::default()), startup);
            app.healthy_after = healthy_after.parse().unwrap();
        })
    };
    let mut probe = suggest_startup_probes(&slow(None, "60s"), &trials(1))[0].startup;
    // Up to six ticks fall in the first 60 s.
    assert_eq!((probe.failure_threshold, probe.period), (7, Span::from_secs(10)));
    assert_eq!(ask(&slow(Some(probe), "60s"), Goal::Restarts(1)).probability, 0.0);
    probe.failure_threshold -= 1;
    assert!(ask(&slow(Some(probe), "60s"), Goal::Restarts(1)).probability > 0.0);

    assert!(suggest_startup_probes(&slow(None, "10s"), &trials(1)).is_empty());
    assert!(suggest_startup_probes(&slow(None, "never"), &trials(1)).is_empty());
    assert!(!suggest_startup_probes(&slow(None, "exp:30s"), &trials(1))[0].certain);
}
