use crate::infer::ObservedState::{BackingOff, Exited, Running};
use crate::infer::{Evidence, Kind, Misfit, Observation, Verdict};
use crashloop_kernel::Exit;

use super::{EXPLAINER, explain, kinds, row, secs};

#[test]
fn four_restarts_in_under_three_minutes_fit_a_crash_after_two_seconds() {
    let likeliest = &explain(&row(BackingOff, 4, 67, 164)).readings[0];
    assert_eq!((likeliest.kind, likeliest.delay), (Kind::Crash, Some(secs(80))));
    assert!(likeliest.run.contains(secs(2)));
}

#[test]
fn restarts_that_came_too_fast_for_a_crash_are_a_probe() {
    // A container that exits by itself needs 310 s for six restarts, and 150 s for five.
    for evidence in [row(BackingOff, 6, 52, 312), row(BackingOff, 5, 12, 134)] {
        let kinds = kinds(&evidence);
        assert!(kinds[0] == Kind::ProbeKill && !kinds.contains(&Kind::Crash), "{kinds:?}");
    }
}

#[test]
fn no_crash_is_faster_than_the_waits_allow() {
    for (restarts, waits) in [(2, 10), (3, 30), (4, 70), (5, 150), (6, 310), (7, 610), (12, 2110)] {
        let kinds = kinds(&row(BackingOff, restarts, 12, waits - 3 + 12));
        assert!(!kinds.contains(&Kind::Crash), "{restarts}");
    }
}

#[test]
fn what_fits_nothing_is_not_forced() {
    let why = |evidence| match explain(&evidence) {
        explanation if explanation.readings.is_empty() => explanation.verdict,
        explanation => panic!("{explanation:?}"),
    };
    // The first restart is free, and each of the others waits at least a second.
    let hurried = why(row(BackingOff, 500, 10, 120));
    assert!(
        matches!(hurried, Verdict::NothingFits(Misfit::TooManyRestarts { need, .. }) if need == secs(499))
    );
    assert_eq!(why(row(Running, 500, 10, 120)), hurried);
    let stale = why(row(BackingOff, 3, 240, 90_000));
    assert!(
        matches!(stale, Verdict::NothingFits(Misfit::Overdue { longest, .. }) if longest == secs(40))
    );
    assert_eq!(why(row(BackingOff, 3, 240, 100)), Verdict::NothingFits(Misfit::ExitBeforeCreation));
}

#[test]
fn too_few_restarts_for_the_age_began_late() {
    let age = 41 * 86_400;
    let explanation = explain(&row(BackingOff, 92, 179, age));
    let likeliest = &explanation.readings[0];
    assert_eq!(likeliest.kind, Kind::StartedLate);
    // 92 restarts take at least 310 s + 86 × 300 s, which is over 7 hours.
    assert!(likeliest.began.unwrap().high < secs(age - 7 * 3600));
    assert!(likeliest.next_restart.from_now.contains(secs(125)));
}

#[test]
fn a_pod_that_is_weeks_old_is_read_like_a_young_one() {
    let likeliest = &explain(&row(BackingOff, 5000, 100, 5000 * 400)).readings[0];
    // Each restart takes the 300 s wait, some 10 s of overrun, and the run.
    assert!(likeliest.kind == Kind::Crash && likeliest.run.contains(secs(90)));
    assert!(likeliest.run.width() < secs(40) && likeliest.period.contains(secs(400)));
}

#[test]
fn counts_that_only_add_up_are_several_containers() {
    let mut evidence = row(BackingOff, 14, 235, 930);
    (evidence.latest.containers, evidence.latest.unready) = (4, Some(2));
    let likeliest = &explain(&evidence).readings[0];
    assert_eq!((likeliest.kind, likeliest.containers), (Kind::SeveralContainers, 2));
}

#[test]
fn ago_is_one_exit_behind_while_status_is_error() {
    // One second apart on a real cluster. The 160 s wait had run for 10 s in both.
    for evidence in [row(Exited, 5, 105, 229), row(BackingOff, 5, 11, 230)] {
        assert!(explain(&evidence).readings[0].next_restart.from_now.contains(secs(155)));
    }
}

#[test]
fn an_exit_after_an_unusually_long_run_is_still_a_loop() {
    assert_eq!(explain(&row(Exited, 1, 87, 130)).verdict, Verdict::Looping);
}

#[test]
fn a_running_pod_is_judged_by_its_past() {
    let verdict = |restarts, ago, age| explain(&row(Running, restarts, ago, age)).verdict;
    assert_eq!(verdict(6, 186, 990), Verdict::Looping);
    assert_eq!(verdict(36, 700, 86_400), Verdict::Looping);
    assert_eq!(verdict(1, 180, 20 * 86_400), Verdict::Unclear);
    assert_eq!(verdict(5, 1200, 1440), Verdict::Quiet);
    assert_eq!(verdict(1, 1200, 7200), Verdict::Quiet);
    assert_eq!(verdict(3, 5 * 86_400, 20 * 86_400), Verdict::Quiet);

    // With no times at all, a count says nothing either way.
    let undated = Evidence::new(Observation::new(Running, Some(71)));
    assert_eq!(explain(&undated).verdict, Verdict::Unclear);

    let mut completed = row(Exited, 2, 1800, 1900);
    assert_eq!(explain(&completed).verdict, Verdict::Stopped);
    completed.exit = Some(Exit::SUCCESS);
    assert_eq!(explain(&completed).verdict, Verdict::Quiet);
}

#[test]
fn a_target_is_forecast_only_if_it_is_ahead() {
    let target = |to| EXPLAINER.explain(&row(BackingOff, 4, 67, 164), Some(to)).readings[0].target;
    assert_eq!(target(4), None);
    // 13 s of this wait, then 160 s and 300 s, with two runs and three overruns.
    assert!(target(7).unwrap().from_now.contains(secs(500)));
    assert!(target(u32::MAX).unwrap().from_now.low > secs(300 * u64::from(u32::MAX - 7)));
}
