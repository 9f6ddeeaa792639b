//! Different questions about one scenario have one answer.

use crashloop_analysis::{Extent, Fleet, Goal, at, by_restart, by_time, fleet, when};
use crashloop_kernel::{Container, Distribution, Probe, Scenario, Setup, Span, Version};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::trials;

/// Pods of regular containers, whose RESTARTS never falls.
fn looping_pod() -> impl Strategy<Value = Scenario> {
    let run = prop_oneof![0..20_000_u64, 0..700_000_u64].prop_map(Span::from_millis);
    let container = (run, any::<bool>(), prop::bool::weighted(0.2));
    let settings = (22..=37_u16, prop::option::of(1..=300_u64));
    (prop::collection::vec(container, 1..3), settings).prop_map(|(containers, (minor, cap))| {
        let containers =
            containers.into_iter().enumerate().map(|(index, (run, ranged, probed))| {
                let mut container = Container::new(format!("c{index}"));
                container.run =
                    if ranged { Distribution::Uniform(run, run * 2) } else { run.into() };
                container.liveness = probed.then(Probe::default);
                container.healthy_after = Distribution::FOREVER;
                container
            });
        let mut setup = Setup::new(containers.collect());
        setup.version = format!("1.{minor}").parse::<Version>().unwrap();
        if let Some(cap) = cap.filter(|_| minor >= 32) {
            setup.kubelet.limit_period(Span::from_secs(cap));
        }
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
            let restarts = |time| at(&scenario, time, &trials(1)).unwrap().nominal.unwrap().row.restarts;
            prop_assert!(restarts(nominal) >= count);
            prop_assert!(nominal == Span::ZERO || restarts(nominal - tick) < count);
        }
    }

    #[test]
    fn the_tables_agree_with_at_and_when(scenario in looping_pod(), count in 1..15_u32, step in 1..900_u64) {
        let sampling = trials(30);
        let answer = when(&scenario, Goal::Restarts(count), None, &sampling).unwrap();
        let row = by_restart(&scenario, Extent::Restarts(count), &sampling).unwrap().rows[count as usize - 1];
        prop_assert_eq!((row.nominal, row.seconds), (answer.nominal, answer.seconds));

        let step = Span::from_secs(step);
        for row in by_time(&scenario, step * 3, step, &sampling).unwrap().rows {
            let answer = at(&scenario, row.at, &sampling).unwrap();
            prop_assert_eq!(row.restarts, answer.restarts);
            prop_assert_eq!(row.nominal_restarts, answer.nominal.map(|sight| sight.row.restarts));
        }
    }
}

proptest! {
    // Each fleet also measures its steady state, which is most of the work.
    #![proptest_config(seeded(8))]

    #[test]
    fn a_fleet_is_its_pods_added_up(scenario in looping_pod(), until in 1..4000_u64) {
        let until = Span::from_secs(until);
        let load = fleet(&scenario, &Fleet::new(40, until), &trials(1)).unwrap();
        let mean = at(&scenario, until, &trials(40)).unwrap().restarts.mean;
        prop_assert_eq!(load.total_restarts, (40.0 * mean).round() as u64);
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
