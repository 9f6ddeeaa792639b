//! What holds for every scenario. `PROPTEST_CASES=2500` looks harder.

mod controllers;
mod generate;

use std::collections::HashMap;
use std::ops::ControlFlow;

use crashloop_kernel::{
    Curve, Detail, Distribution, End, EventKind, Instant, Phase, PodId, Scenario, Span, Timing,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::{at, gather, secs, trials, with};

const HORIZON: u64 = 4000;

fn config() -> Config {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 1500 };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The events that an observer of `heard` detail hears, in a trial that is run at `detail`.
fn log(scenario: &Scenario, timing: Timing, detail: Detail, heard: Detail) -> Vec<String> {
    let pick = |at, pod: PodId, kind: EventKind<'_>| {
        (kind.detail() <= heard).then(|| format!("{at} {} {kind:?}", pod.serial))
    };
    gather(scenario, timing, at(HORIZON / 2), detail, pick).0
}

fn first_difference(a: &[String], b: &[String]) -> Option<String> {
    let index = (0..a.len().max(b.len())).find(|&index| a.get(index) != b.get(index))?;
    Some(format!("event {index}: {:?} against {:?}", a.get(index), b.get(index)))
}

/// What some trials got to.
#[derive(Debug, Default)]
struct Reached {
    restarts: u32,
    capped: bool,
    failed: bool,
    succeeded: bool,
    backed_off: bool,
    ready: bool,
    probe_killed: Vec<usize>,
    stopped: Vec<usize>,
}

fn reached(scenario: &Scenario) -> Reached {
    let mut reached = Reached::default();
    let is_job = scenario.workload.kind() == "Job";
    for timing in trials(5).chain([Timing::Nominal]) {
        let mut ready = false;
        let report = scenario.simulate(timing, at(2 * HORIZON), Detail::Everything, |event| {
            match event.kind {
                EventKind::Restarts(count) => reached.restarts = reached.restarts.max(count),
                EventKind::Exited { container, capped, killed_by, .. } => {
                    reached.capped |= capped;
                    reached.probe_killed.extend(killed_by.map(|_| container));
                }
                EventKind::Killing { container, .. } => reached.stopped.push(container),
                EventKind::PullFailed { delay, .. } => {
                    reached.capped |= delay == Curve::DEFAULT.cap
                }
                EventKind::Finished(Phase::Failed) => reached.failed |= !is_job,
                EventKind::Finished(_) | EventKind::JobComplete => reached.succeeded = true,
                EventKind::Status(status) => {
                    reached.backed_off |= status.row(scenario, event.at).status.ends_with("BackOff")
                }
                EventKind::JobFailed(_) => reached.failed = true,
                EventKind::Ready(now) => ready = now,
                _ => {}
            }
            ControlFlow::Continue(())
        });
        reached.ready |= ready && report.end == End::Settled;
    }
    reached
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn time_and_counts_never_go_back(setup in generate::setup(), timing in generate::timing()) {
        let scenario = setup.validate()?;
        let (mut now, mut at_once) = (Instant::ZERO, 0);
        let (mut counts, mut running) = (HashMap::new(), HashMap::new());
        let mut finished = Vec::new();
        let report = scenario.simulate(timing, at(HORIZON), Detail::Everything, |event| {
            assert!((now..=at(HORIZON)).contains(&event.at), "{event:?} after {now}");
            at_once = if event.at == now { at_once + 1 } else { 0 };
            assert!(at_once < 2000, "time stands still at {now}");
            now = event.at;
            let pod = event.pod.serial;
            match event.kind {
                EventKind::Status(status) => {
                    for (index, container) in status.containers.iter().enumerate() {
                        let before = counts.insert((pod, index), container.restarts).unwrap_or(0);
                        assert!((before..=before + 1).contains(&container.restarts));
                    }
                    let row = status.row(&scenario, now);
                    assert!(row.ready <= row.total);
                    assert!(!status.ready || status.containers.iter().all(|it| it.ready));
                }
                EventKind::Started { container, .. } => {
                    assert!(!finished.contains(&pod));
                    assert_ne!(running.insert((pod, container), true), Some(true));
                }
                EventKind::Exited { container, .. } => {
                    assert_eq!(running.insert((pod, container), false), Some(true));
                }
                EventKind::Finished(phase) => {
                    assert!(phase.is_terminal() && !finished.contains(&pod));
                    assert!(running.iter().all(|(&(owner, _), &up)| owner != pod || !up));
                    finished.push(pod);
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        prop_assert!(matches!(report.end, End::Settled | End::Horizon));
    }

    #[test]
    fn a_lone_wait_is_at_most_the_cap_and_the_lags(
        setup in generate::lone_setup(),
        timing in generate::timing(),
    ) {
        let scenario = setup.validate()?;
        // A jittered requeue, then the check of the queue. One relist may come before.
        let jitter = if scenario.version.minor() >= 35 { 30 } else { 15 };
        let sync_lag = if timing == Timing::Nominal { Span::ZERO } else { secs(jitter + 1) };
        let longest = scenario.curve().cap + sync_lag + scenario.start_lag.longest();
        let (waits, _) = gather(&scenario, timing, at(HORIZON), Detail::Runs, |_, _, kind| {
            if let EventKind::Started { waited, .. } = kind { waited } else { None }
        });
        prop_assert!(waits.iter().all(|&wait| wait <= longest), "{waits:?} pass {longest}");
    }

    #[test]
    fn the_fast_path_gives_the_events_of_the_full_machine(
        setup in generate::lone_setup(),
        timing in generate::sampled(),
    ) {
        let scenario = setup.validate()?;
        let [fast, full] = [Detail::Runs, Detail::Statuses]
            .map(|detail| log(&scenario, timing, detail, Detail::Runs));
        prop_assert_eq!(first_difference(&fast, &full), None);
        let [fast, full] = [Detail::Runs, Detail::Statuses].map(|detail| {
            scenario.simulate(timing, at(HORIZON), detail, |_| ControlFlow::Continue(()))
        });
        prop_assert_eq!((fast.end, fast.fixed_at), (full.end, full.fixed_at));
    }

    #[test]
    fn detail_changes_no_result(setup in generate::setup(), timing in generate::timing()) {
        let scenario = setup.validate()?;
        for heard in [Detail::Runs, Detail::Statuses] {
            let [least, most] =
                [heard, Detail::Everything].map(|detail| log(&scenario, timing, detail, heard));
            prop_assert_eq!(first_difference(&least, &most), None);
        }
    }

    #[test]
    fn what_is_proved_never_to_happen_does_not(
        setup in prop_oneof![3 => generate::setup(), 1 => generate::lone_setup()],
    ) {
        let scenario = setup.validate()?;
        let reached = reached(&scenario);
        prop_assert_eq!(scenario.why_never_restarts(reached.restarts), None, "{:?}", reached);
        prop_assert_eq!(scenario.why_never_capped().filter(|_| reached.capped), None);
        prop_assert_eq!(scenario.why_never_fails().filter(|_| reached.failed), None);
        prop_assert_eq!(scenario.why_never_ready().filter(|_| reached.ready), None);
        prop_assert_eq!(scenario.why_never_succeeds().filter(|_| reached.succeeded), None);
        prop_assert_eq!(scenario.why_never_backs_off().filter(|_| reached.backed_off), None);
        for index in reached.probe_killed {
            prop_assert!(scenario.probe_may_kill(index));
        }
        for index in reached.stopped {
            prop_assert!(scenario.may_stop(index));
        }
    }

    #[test]
    fn spans_print_and_parse_back(millis in prop_oneof![0..100_000_u64, 0..=Span::LONGEST.as_millis()]) {
        let span = Span::from_millis(millis);
        prop_assert_eq!(span.to_string().parse(), Ok(span));
    }

    #[test]
    fn specs_print_and_parse_back(spec in generate::typed_spec()) {
        prop_assert_eq!(spec.to_string().parse(), Ok(spec));
    }

    #[test]
    fn text_that_is_read_as_a_spec_means_the_same_when_printed(
        text in "(exp:|weibull:|lognormal:)?([0-9]{1,25}|[.,: -]|\\.\\.|[smhdyµ]|never|\\PC){0,6}",
    ) {
        if let Ok(spec) = text.parse::<Distribution>() {
            prop_assert_eq!(spec.to_string().parse(), Ok(spec));
        }
    }
}

proptest! {
    #![proptest_config(with(config(), |config| config.cases /= 10))]

    #[test]
    fn skipping_cycles_equals_stepping(
        setup in prop_oneof![4 => generate::setup(), 1 => generate::looping_setup()],
    ) {
        let scenario = with(setup, |s| (s.fixed_at, s.node_lost_at) = (None, None)).validate()?;
        let (_, report) = gather(&scenario, Timing::Nominal, at(HORIZON), Detail::Runs, |_, _, _| None::<()>);
        if report.end == End::Settled {
            prop_assert_eq!(scenario.nominal_cycle(), None);
        }
        let Some(cycle) = scenario.nominal_cycle() else { return Ok(()) };
        let last = cycle.after as usize + 3 * cycle.restarts as usize + 200;

        // When RESTARTS first reaches 0, 1, 2 and so on, in the last pod.
        let mut reached = Vec::new();
        let replaced = scenario.deleted_at.is_some();
        scenario.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
            match event.kind {
                _ if replaced && event.pod.serial == 0 => {}
                EventKind::Restarts(count) if count as usize >= reached.len() => {
                    reached.resize(count as usize + 1, event.at);
                }
                _ => {}
            }
            if reached.len() > last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        for count in cycle.after as usize..=last - cycle.restarts as usize {
            let later = reached.get(count + cycle.restarts as usize).copied();
            prop_assert_eq!(later, Some(reached[count] + cycle.period), "{:?} at {}", cycle, count);
        }
    }
}
