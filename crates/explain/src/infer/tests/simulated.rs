use std::ops::ControlFlow;

use crate::infer::{Evidence, Interval, Kind, Observation, ObservedState};
use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Exit, Instant, Probe, Setup, Span, Timing, Version,
};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{EXPLAINER, explain, row, secs};

/// The pod's row at `age` if it is backing off then, and the time to its next restart.
fn backing_off(setup: &Setup, age: u64, trial: u64) -> Option<(Evidence, Span)> {
    let (scenario, now) = (setup.clone().validate().unwrap(), Instant::at(secs(age)));
    let (mut shown, mut next) = (None, None);
    scenario.simulate(
        Timing::Sampled { seed: 7, trial },
        Instant::NEVER,
        Detail::Statuses,
        |event| {
            match event.kind {
                EventKind::Status(status) if event.at <= now => {
                    shown = Some(status.row(&scenario, now))
                }
                EventKind::Restarts(_) if event.at > now => next = Some(event.at - now),
                _ => {}
            }
            if next.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    let shown = shown.filter(|row| row.status == "CrashLoopBackOff")?;
    let mut evidence =
        row(ObservedState::BackingOff, shown.restarts, shown.ago?.as_secs(), shown.age.as_secs());
    (evidence.latest.containers, evidence.latest.unready) =
        (shown.total, Some(shown.total - shown.ready));
    Some((evidence, next?))
}

fn exiting(name: &str, run: u64) -> Container {
    let mut container = Container::new(name);
    container.run = secs(run).into();
    container
}

/// The loop of each kind that trial number `n` tries, and the age at which it is looked at.
fn truth(kind: Kind, n: u64) -> (Setup, u64) {
    let (run, age) = (1 + n * 7 % 60, 400 + n * 131 % 5000);
    let mut setup = Setup::new(vec![exiting("a", run)]);
    setup.version = [Version::LAST_WITH_RETRY_TIMER, Version::NEWEST][n as usize % 2];
    match kind {
        Kind::Crash => return (setup, age * 40),
        Kind::StartedLate => {
            setup.first_start = secs(50_000).into();
            return (setup, 50_000 + age);
        }
        Kind::ProbeKill => {
            let container = &mut setup.containers[0];
            container.liveness.insert(Probe::default()).initial_delay = secs(run);
            (container.run, container.healthy_after) =
                (Distribution::FOREVER, Distribution::FOREVER);
        }
        Kind::SeveralContainers => setup.containers.push(exiting("b", 1 + n * 11 % 40)),
        _ => setup.kubelet.limit_period(secs([15, 30, 60][n as usize % 3])),
    }
    (setup, age)
}

/// The crashes here are up to days old, and so far beyond what is simulated to explain them.
#[test]
fn each_kind_of_loop_gets_its_own_reading_with_a_forecast_that_holds() {
    use Kind::{Crash, ProbeKill, SeveralContainers, ShorterBackOff, StartedLate};
    for kind in [Crash, StartedLate, ProbeKill, SeveralContainers, ShorterBackOff] {
        let case = |n| {
            let (setup, age) = truth(kind, n);
            backing_off(&setup, age, n)
        };
        let cases: Vec<_> = (0..).filter_map(case).take(100).collect();
        let holds = cases.iter().filter(|(evidence, next)| {
            let mut readings = explain(evidence).readings.into_iter();
            readings.any(|r| r.kind == kind && r.next_restart.from_now.contains(*next))
        });
        let holds = holds.count();
        println!("{kind:?}: {holds} of 100");
        assert!(holds >= if kind == ShorterBackOff { 93 } else { 97 }, "{kind:?}: {holds}");
    }
}

fn span() -> impl Strategy<Value = Span> {
    prop_oneof![
        9 => (0.0..12.0_f64).prop_map(|exponent| Span::from_secs_f64(exponent.exp() - 1.0)),
        1 => select(&[Span::ZERO, Span::LONGEST, Span::FOREVER][..]),
    ]
}

fn sighting() -> impl Strategy<Value = Observation> {
    let shown = select(
        &[
            ObservedState::Running,
            ObservedState::Exited,
            ObservedState::BackingOff,
            ObservedState::Down,
        ][..],
    );
    let count = || prop_oneof![6 => 0..12_u32, 1 => any::<u32>(), 1 => Just(u32::MAX)];
    let interval = || option::of((span(), span()).prop_map(|(a, b)| Interval::new(a, b)));
    (shown, option::weighted(0.9, count()), interval(), interval(), count(), option::of(count()))
        .prop_map(|(shown, restarts, ago, age, containers, unready)| {
            let mut sighting = Observation::new(shown, restarts);
            (sighting.ago, sighting.age, sighting.watched) = (ago, age, true);
            (sighting.containers, sighting.unready) = (containers, unready);
            sighting
        })
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_evidence_gives_readings_in_order_with_sound_ranges(
        latest in sighting(),
        earlier in prop::collection::vec(sighting(), 0..3),
        (run, waited, exit_age) in (option::of(span()), option::of(span()), option::of(span())),
        target in option::of(any::<u32>()),
    ) {
        let mut evidence = Evidence::new(latest);
        (evidence.earlier, evidence.runs) = (earlier, run.into_iter().collect());
        (evidence.waited, evidence.exit_age, evidence.exit) = (waited, exit_age, Some(Exit::Code(1)));
        let readings = EXPLAINER.explain(&evidence, target).readings;
        prop_assert!(readings.is_sorted_by(|a, b| a.weight >= b.weight));
        for reading in readings {
            let ranges = [reading.run, reading.next_restart.from_now, reading.period];
            prop_assert!(ranges.iter().all(|range| range.low <= range.high));
            prop_assert!(reading.weight > 0.0 && reading.weight < 1.001);
        }
    }
}
