use crate::infer::ObservedState::{BackingOff, Running};
use crate::infer::{Evidence, Explanation, Kind, Observation, Verdict};
use crashloop_kernel::{Container, Exit, Probe};

use super::{EXPLAINER, explain, kinds, row, secs};

fn timed(restarts: u32, ago: u64, exit_age: u64, run: u64) -> Evidence {
    let mut evidence = row(BackingOff, restarts, ago, exit_age + ago);
    (evidence.exit_age, evidence.runs) = (Some(secs(exit_age)), vec![secs(run)]);
    evidence
}

#[test]
fn a_measured_run_tells_a_late_start_from_long_runs() {
    assert_eq!(kinds(&timed(6, 100, 1000, 92)), [Kind::Crash]);
    let late = &explain(&timed(6, 100, 1000, 2)).readings[0];
    assert!(late.kind == Kind::StartedLate && late.weight > 0.95);
}

#[test]
fn one_odd_run_does_not_hide_the_loop() {
    let mut evidence = timed(6, 100, 450, 60);
    evidence.container = Some(Container::new("app"));
    let likeliest = &explain(&evidence).readings[0];
    assert_eq!((likeliest.kind, likeliest.delay), (Kind::Crash, Some(secs(300))));
    assert!(likeliest.run.contains(secs(60)));
}

#[test]
fn a_probe_is_blamed_only_if_it_could_have_done_it() {
    let mut evidence = timed(9, 100, 50_000, 30);
    let mut container = Container::new("app");
    (evidence.exit, evidence.container) = (Some(Exit::Code(137)), Some(container.clone()));
    assert!(!kinds(&evidence).contains(&Kind::ProbeKill));

    let probe = container.liveness.insert(Probe::default());
    probe.initial_delay = secs(120);
    evidence.container = Some(container.clone());
    assert!(!kinds(&evidence).contains(&Kind::ProbeKill));

    container.liveness = Some(Probe::default());
    evidence.container = Some(container);
    assert_eq!(kinds(&evidence)[0], Kind::ProbeKill);
    evidence.exit = Some(Exit::OutOfMemory);
    assert!(!kinds(&evidence).contains(&Kind::ProbeKill));
}

#[test]
fn the_stated_delay_is_believed() {
    // A short delay after many restarts: the back-off was cleared, or is capped.
    let mut evidence = timed(50, 5, 300_000, 2);
    for (delay, kind) in [(20, Kind::StartedLate), (25, Kind::ShorterBackOff)] {
        evidence.delay = Some(secs(delay));
        let likeliest = &explain(&evidence).readings[0];
        assert_eq!((likeliest.kind, likeliest.delay), (kind, evidence.delay));
        assert!(likeliest.next_restart.from_now.contains(secs(delay)));
    }
}

#[test]
fn a_delay_alone_bounds_the_next_restart() {
    let mut evidence = Evidence::new(Observation::new(BackingOff, None));
    assert_eq!((explain(&evidence).verdict, kinds(&evidence).len()), (Verdict::Looping, 0));
    evidence.delay = Some(secs(80));
    let next = explain(&evidence).readings[0].next_restart.from_now;
    assert!(next.contains(secs(1)) && next.contains(secs(75)) && next.high < secs(112));
}

#[test]
fn earlier_rows_add_evidence_unless_the_pod_was_replaced() {
    let mut evidence = row(BackingOff, 5, 22, 292);
    assert_eq!(kinds(&evidence)[0], Kind::Crash);
    // Restarts 45 s apart that never wait.
    evidence.earlier = (2..=5).map(|n| row(Running, n, 0, 45 * u64::from(n)).latest).collect();
    assert_eq!(kinds(&evidence)[0], Kind::ProbeKill);
    evidence.earlier.push(row(Running, 0, 0, 9000).latest);
    assert_eq!(kinds(&evidence)[0], Kind::Crash);
}

#[test]
fn containers_that_loop_side_by_side_add_up() {
    let containers = [timed(7, 100, 680, 2), timed(7, 250, 680, 4)];
    let each = EXPLAINER.explain_containers(&containers, Some(18));
    let sum = &Explanation::of_several(&each).unwrap().readings[0];
    assert_eq!((sum.kind, sum.containers), (Kind::SeveralContainers, 2));
    // They restart after about 55, 205, 365 and 515 s.
    assert!(
        sum.next_restart.from_now.contains(secs(55)) && sum.next_restart.from_now.high < secs(100)
    );
    assert!(sum.target.unwrap().from_now.contains(secs(520)));
    assert!(sum.period.contains(secs(157)));
    assert_eq!(Explanation::of_several(&each[..1]), None);
}

#[test]
fn a_late_loop_of_many_restarts_is_at_the_cap_however_fresh_its_exit() {
    let next = explain(&timed(400, 8, 700_000, 60)).readings[0].next_restart.from_now;
    assert!(next.low > secs(285) && next.high < secs(335), "{next:?}");
}
