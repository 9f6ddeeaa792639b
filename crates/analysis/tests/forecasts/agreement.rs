//! Different questions about one scenario have one answer.

use crashloop_analysis::{Extent, Fleet, Goal, at, by_restart, by_time, fleet, when};
use crashloop_kernel::{
    Container, Distribution, KubeletConfig, Probe, Scenario, Setup, Span, Version,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::trials;

fn seconds(range: std::ops::Range<u64>) -> impl Strategy<Value = Span> {
    range.prop_map(Span::from_secs)
}

fn sometimes<S: Strategy>(value: S) -> impl Strategy<Value = Option<S::Value>> {
    prop::option::weighted(0.3, value)
}

fn run_times() -> impl Strategy<Value = Distribution> {
    let run = || prop_oneof![0..20_000_u64, 0..700_000_u64].prop_map(Span::from_millis);
    prop_oneof![
        3 => run().prop_map(Distribution::Fixed),
        1 => run().prop_map(|run| Distribution::Uniform(run, run * 2)),
        1 => prop::collection::vec(run(), 2..5).prop_map(Distribution::List),
        // The loop changes only after a long time.
        1 => (seconds(3600..400_000), run()).prop_map(|(long, run)| Distribution::List(vec![long, run])),
    ]
}

/// Pods of regular containers that loop for ever, and whose RESTARTS never falls.
fn looping_pod() -> impl Strategy<Value = Scenario> {
    let container = (run_times(), sometimes(seconds(0..100)), sometimes(seconds(1..25)));
    let cluster = (22..=37_u16, prop::option::of(seconds(1..301)), sometimes(seconds(0..20)));
    let late = || sometimes(prop_oneof![seconds(1..2000), seconds(2000..200_000)]);
    let pod = (prop::collection::vec(container, 1..4), cluster, late(), late());
    pod.prop_map(|(containers, (minor, cap, lag), broken_at, kubelet_restarted_at)| {
        let containers = containers.into_iter().enumerate().map(|(index, (run, hang, hook))| {
            let mut container = Container::new(format!("c{index}")).with_run(run);
            container.liveness = hang.map(|_| Probe::default());
            container.healthy_until = hang.unwrap_or(Span::FOREVER).into();
            container.with_pre_stop(hook.unwrap_or_default().into())
        });
        let mut setup = Setup::new(containers.collect());
        setup.version = format!("1.{minor}").parse::<Version>().unwrap();
        if let Some(cap) = cap.filter(|_| minor >= 32) {
            setup.kubelet.limit_period(cap);
        }
        setup.start_lag = lag.map_or(setup.start_lag, Distribution::from);
        setup.broken_at = broken_at.map(Distribution::from);
        setup.kubelet_restarted_at = kubelet_restarted_at;
        setup.validate().unwrap()
    })
}

/// The same pods, some of which are deleted, or fixed, or have runs that do not fail.
fn disrupted_pod() -> impl Strategy<Value = Scenario> {
    let time = || prop_oneof![seconds(1..2000), seconds(2000..200_000)];
    let rate = prop::option::weighted(0.15, 0.5..1.0);
    let changes = (prop::option::of(time()), prop::option::weighted(0.15, time()), rate);
    (looping_pod(), changes).prop_map(|(scenario, (deleted_at, outage, rate))| {
        let mut setup = scenario.to_setup();
        setup.deleted_at = deleted_at;
        let begins = setup.broken_at.as_ref().map_or(Span::ZERO, Distribution::longest);
        setup.fixed_at = outage.map(|outage| (begins + outage).into());
        setup.containers[0].failure_rate = rate.unwrap_or(1.0);
        setup.validate().unwrap()
    })
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn at_and_when_agree(scenario in looping_pod(), count in 1..15_u32) {
        let sampling = trials(40);
        let answer = when(&scenario, Goal::Restarts(count), None, &sampling).unwrap();
        let share_there = |time: Span| -> f64 {
            at(&scenario, time, &sampling).unwrap().probabilities.range(count..).map(|(_, share)| share).sum()
        };
        let median = Span::from_secs_f64(answer.seconds.unwrap().p50);
        let tick = Span::from_millis(1);
        prop_assert!(share_there(median) > 0.499);
        prop_assert!(share_there(median - tick) < 0.499);

        if let Some(nominal) = answer.nominal {
            let restarts = |time| at(&scenario, time, &trials(1)).unwrap().nominal_restarts.unwrap();
            prop_assert!(restarts(nominal) >= count);
            prop_assert!(nominal == Span::ZERO || restarts(nominal - tick) < count);
        }
    }

    #[test]
    fn the_tables_agree_with_at_and_when(scenario in disrupted_pod(), count in 1..15_u32, step in 1..900_u64) {
        let sampling = trials(30);
        let answer = when(&scenario, Goal::Restarts(count), None, &sampling).unwrap();
        let rows = by_restart(&scenario, Extent::Restarts(count), &sampling).unwrap().rows;
        let row = rows.get(count as usize - 1).map_or((None, None, 0.0), |row| (row.nominal, row.seconds, row.probability));
        prop_assert_eq!(row, (answer.nominal, answer.seconds, answer.probability));

        let step = Span::from_secs(step);
        for row in by_time(&scenario, step * 3, step, &sampling).unwrap().rows {
            let answer = at(&scenario, row.at, &sampling).unwrap();
            prop_assert_eq!(row.restarts, answer.restarts);
            prop_assert_eq!(row.nominal_restarts, answer.nominal_restarts);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn far_out_when_agrees_with_the_table_and_at(scenario in disrupted_pod(), count in 750..6000_u32) {
        const PODS: u32 = 12;
        let answer = when(&scenario, Goal::Restarts(count), None, &trials(PODS)).unwrap();
        let rows = by_restart(&scenario, Extent::Restarts(count), &trials(PODS)).unwrap().rows;
        let row = rows.get(count as usize - 1);
        prop_assert_eq!(answer.nominal, row.and_then(|row| row.nominal));
        prop_assert_eq!(answer.probability, row.map_or(0.0, |row| row.probability));
        if let Some((found, stepped)) = answer.seconds.zip(row.and_then(|row| row.seconds)) {
            // Four standard errors of the stepped mean, and the doubt that the range admits to.
            let allowed = 0.4 * (stepped.p95 - stepped.p5) + (found.p95 - found.p5) / 2.0;
            prop_assert!((found.mean - stepped.mean).abs() <= allowed + 1.0, "{found:?} {stepped:?}");
            prop_assert!(found.p95 - found.p5 <= 3.0 * (stepped.p95 - stepped.p5) + 0.01 * found.p50);
        }
        if let Some(nominal) = answer.nominal {
            prop_assert!(at(&scenario, nominal, &trials(1)).unwrap().nominal_restarts >= Some(count));
        }
    }
}

proptest! {
    // Each fleet also measures its steady state, which is most of the work.
    #![proptest_config(seeded(8))]

    #[test]
    fn a_fleets_steady_rate_is_the_pace_of_when(scenario in looping_pod()) {
        // A third container, or a low cap, makes stepping past a run of days take long.
        let mut setup = scenario.to_setup();
        setup.containers.truncate(2);
        setup.kubelet = KubeletConfig::default();
        let scenario = setup.validate().unwrap();
        let steady = fleet(&scenario, &Fleet::new(1, Span::SECOND), &trials(1)).unwrap().steady_per_second;
        let far = when(&scenario, Goal::Restarts(100_000_000), None, &trials(9)).unwrap();
        let ratio = steady.unwrap() * far.seconds.unwrap().p50 / 1e8;
        prop_assert!((ratio - 1.0).abs() < 0.01, "{ratio}");
    }

    #[test]
    fn a_fleet_is_its_pods_added_up(scenario in looping_pod(), until in 1..4000_u64) {
        let until = Span::from_secs(until);
        let load = fleet(&scenario, &Fleet::new(40, until), &trials(1)).unwrap();
        let mean = at(&scenario, until, &trials(40)).unwrap().restarts.mean;
        prop_assert_eq!(load.total_restarts, (40.0 * mean).round() as u64);
        let is_wide = load.rows[0].at >= Span::from_secs(10);
        prop_assert!(!is_wide || load.rows.iter().all(|row| row.restarts_per_second <= load.peak_per_second));
    }

    #[test]
    fn one_thread_equals_many(scenario in looping_pod(), seed: u64) {
        let mut sampling = trials(150);
        sampling.seed = seed;
        let until = Span::from_secs(900);
        let answers = || (
            when(&scenario, Goal::Restarts(4), None, &sampling).unwrap(),
            at(&scenario, until, &sampling).unwrap(),
            fleet(&scenario, &Fleet::new(1100, until), &sampling).unwrap(),
        );
        prop_assert_eq!(on_threads(1, answers), on_threads(5, answers));
    }
}
