//! The worst cases of a review, held against many ordinary trials of generated pods and Jobs.
#![cfg(test)]

use std::ops::ControlFlow::{Break, Continue};

use crashloop_check::limits::{JobNeeds, Jobs, hang_detected, tolerated_start};
use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, Job, Probe, RestartPolicy, Setup, Span,
    Timing, Workload,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn seconds(range: std::ops::Range<u64>) -> impl Strategy<Value = Span> {
    range.prop_map(Span::from_secs)
}

fn probe() -> impl Strategy<Value = Probe> {
    let delay = prop_oneof![Just(Span::ZERO), seconds(1..60)];
    (delay, seconds(1..20), seconds(1..15), 1..6_u32).prop_map(|(delay, period, timeout, count)| {
        let probe = Probe::default().with_initial_delay(delay).with_period(period);
        probe.with_timeout(timeout).with_failure_threshold(count)
    })
}

/// What `find` first gives in each of 300 trials.
fn first<T>(setup: Setup, find: impl Fn(EventKind<'_>) -> Option<T>) -> Vec<T> {
    let scenario = setup.validate().unwrap();
    let trial = |trial| {
        let mut found = None;
        scenario.simulate(
            Timing::Sampled { seed: 7, trial },
            Instant::NEVER,
            Detail::Runs,
            |event| {
                found = find(event.kind);
                if found.is_some() { Break(()) } else { Continue(()) }
            },
        );
        found
    };
    (0..300).filter_map(trial).collect()
}

/// How long each first run lasts that is killed, with pulls of up to a minute.
fn killed(container: Container) -> Vec<Span> {
    let setup = Setup::new(vec![container]).with_first_start("1s..61s".parse().unwrap());
    first(setup, |kind| if let EventKind::Exited { ran, .. } = kind { Some(ran) } else { None })
}

proptest! {
    #![proptest_config(Config {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn the_tolerated_start_is_safe_and_tight(
        liveness in probe(),
        startup in prop::option::of(probe()),
        hook in prop_oneof![Just(Span::ZERO), seconds(1..40)],
    ) {
        let mut app = Container::new("app").with_liveness(liveness);
        (app.startup, app.post_start) = (startup, Distribution::Fixed(hook));
        let tolerated = tolerated_start(&app).unwrap();
        let kills = |start| killed(app.clone().with_healthy_after(Distribution::Fixed(start))).len();
        prop_assert_eq!(kills(tolerated), 0);
        prop_assert!(kills(tolerated + Span::from_secs(2)) > 0);
    }

    #[test]
    fn every_hang_is_found_within_its_window(liveness in probe()) {
        let (window, hangs_at) = (hang_detected(&liveness).unwrap(), Span::from_secs(100));
        let app = Container::new("app").with_liveness(liveness).with_probe_hangs(true);
        let lasted = killed(app.with_healthy_until(Distribution::Fixed(hangs_at)));
        let [low, high] = [lasted.iter().min(), lasted.iter().max()].map(|it| *it.unwrap() - hangs_at);
        prop_assert!((window.low..window.low + Span::SECOND).contains(&low), "{low}");
        prop_assert!((window.high - Span::SECOND..=window.high).contains(&high), "{high}");
    }

    #[test]
    fn no_job_fails_in_an_outage_that_it_survives(
        policy in prop::sample::select(&[RestartPolicy::Never, RestartPolicy::OnFailure]),
        version in prop::sample::select(&["1.26", "1.30", "1.34", "1.37"]),
        (limit, width, containers) in (0..10_u32, 1..4_u32, 1..3_usize),
        deadline in prop::option::of(seconds(20..1500)),
        pod_deadline in prop::option::weighted(0.2, seconds(20..400)),
        run in seconds(0..60),
    ) {
        let mut job = Job::default().with_backoff_limit(limit).with_parallelism(width);
        (job.completions, job.active_deadline) = (Some(width), deadline);
        let failing = |index: usize| {
            let container = Container::new(index.to_string()).with_run(Distribution::ZERO);
            container.with_run_when_fixed(Distribution::Fixed(run))
        };
        let mut setup = Setup::new((0..containers).map(failing).collect())
            .with_workload(Workload::Job(job))
            .with_restart_policy(policy)
            .with_version(version.parse().unwrap());
        setup.active_deadline = pod_deadline;
        let mut needs = JobNeeds::default();
        needs.run = run;
        if let Some(outage) = Jobs::default().retries(&setup, &needs).unwrap().survives {
            let failures = first(setup.with_fixed_at(Distribution::Fixed(outage)), |kind| {
                matches!(kind, EventKind::JobFailed(_)).then_some(())
            });
            prop_assert_eq!(failures.len(), 0, "in an outage of {}", outage);
        }
    }
}
