//! One container that exits by itself.

use std::ops::ControlFlow;

use crashloop_kernel::{
    BackOffModel, Detail, Distribution, End, EventKind, Exit, Gate, Instant, RestartPolicy,
    Scenario, Setup, Timing, TrialSummary,
};

use crate::support::*;

fn running(run: &str, change: impl FnOnce(&mut Setup)) -> Scenario {
    pod([crashing("app", run)], change)
}

/// A container that starts without lag, on this version.
fn prompt(run: &str, version: &str) -> Scenario {
    running(run, |s| {
        s.version = version.parse().unwrap();
        (s.first_start, s.start_lag) = (Distribution::ZERO, Distribution::ZERO);
    })
}

#[track_caller]
fn assert_restarts(scenario: &Scenario, expected: &[u64]) {
    assert_eq!(nominal(scenario, *expected.last().unwrap(), restart), expected);
}

/// The wait before restart `number`, in many trials.
fn waits(scenario: &Scenario, number: u32) -> Sample {
    let pick = |_, _, kind: EventKind<'_>| match kind {
        EventKind::Started { restart, waited, .. } if restart == number => waited,
        _ => None,
    };
    let wait = |timing| gather(scenario, timing, at(2000), Detail::Runs, pick).0[0].as_secs_f64();
    trials(4000).map(wait).collect()
}

#[test]
fn the_first_restart_is_free_and_waits_double_to_the_cap() {
    assert_restarts(&running("5s", |_| {}), &[5, 20, 45, 90, 175, 340, 645, 950, 1255, 1560]);
}

#[test]
fn by_the_docs_every_restart_waits_and_only_a_long_run_resets() {
    let docs = |run| running(run, |s| s.rules = BackOffModel::Docs);
    assert_restarts(&docs("5s"), &[15, 40, 85, 170, 335, 640]);
    assert_restarts(&docs("400s"), &[410, 830, 1270, 1750, 2310, 3010, 3710]);
    assert_restarts(&docs("5s,5s,10m,5s"), &[15, 40, 650, 675]);
}

#[test]
fn a_lower_cap_is_also_the_first_delay_when_under_ten_seconds() {
    assert_restarts(&running("0s", |s| s.kubelet.limit_period(secs(30))), &[0, 10, 30, 60, 90]);
    assert_restarts(&running("0s", |s| s.kubelet.limit_period(secs(1))), &[0, 1, 2, 3]);
}

#[test]
fn the_decay_gate_alone_lowers_the_cap_only_up_to_1_34() {
    let decayed = |version: &str| {
        running("0s", |s| {
            s.version = version.parse().unwrap();
            s.kubelet.gates.set(Gate::ReducedDecay, true);
        })
    };
    assert_restarts(&decayed("1.34"), &[0, 1, 3, 7, 15, 31, 63, 123, 183]);
    assert_restarts(&decayed("1.35"), &[0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 811]);
}

#[test]
fn the_reset_counts_from_the_start_and_can_cut_a_wait_short() {
    assert_restarts(&running("400s", |_| {}), &[400, 810, 1230, 1670, 2150, 2710, 3310, 3720]);
    assert_restarts(&running("30m", |_| {}), &[1800, 3600, 5400]);
    assert_restarts(&running("595s", |_| {}), &[595, 1195, 1795]);
    assert_restarts(&running("2s,2s,2s,11m,2s", |_| {}), &[2, 14, 36, 696, 708, 730]);
}

#[test]
fn a_wait_that_ends_just_as_its_record_expires_still_doubles() {
    assert_restarts(&running("590s,590s,1s", |_| {}), &[590, 1190, 1211]);
}

#[test]
fn the_policy_and_not_the_exit_code_decides() {
    use RestartPolicy::{Always, Never, OnFailure};
    let restarts = |policy, exit| {
        let app = with(crashing("app", "5s"), |c| c.exit = exit);
        nominal(&pod([app], |s| s.restart_policy = policy), 50, restart)
    };
    for exit in [Exit::Code(1), Exit::OutOfMemory] {
        assert_eq!(restarts(Always, exit), [5, 20, 45]);
        assert_eq!(restarts(OnFailure, exit), [5, 20, 45]);
        assert_eq!(restarts(Never, exit), [0; 0]);
    }
    assert_eq!(restarts(Always, Exit::SUCCESS), [5, 20, 45]);
    assert_eq!(restarts(OnFailure, Exit::SUCCESS), [0; 0]);
    assert_eq!(restarts(OnFailure, Exit::StartError), [0, 10, 30]);
}

#[test]
fn nominal_timing_keeps_a_fixed_lag_and_drops_a_random_one() {
    let lagging = |first: &str, later: &str| {
        running("5s", |s| {
            (s.first_start, s.start_lag) = (first.parse().unwrap(), later.parse().unwrap())
        })
    };
    assert_restarts(&lagging("20s", "2s"), &[27, 44, 71]);
    assert_restarts(&lagging("10s..20s", "1s..2s"), &[5, 20, 45]);
}

#[test]
fn at_three_minutes_the_rule_gives_five_restarts_and_the_kubelet_four() {
    let scenario = running("5s", |_| {});
    assert_eq!(nominal(&scenario, 180, restart).len(), 5);
    let counts: Sample =
        trials(2000).map(|t| times(&scenario, t, 180, restart).len() as f64).collect();
    assert!(counts.share(|count| count == 4.0) > 0.99);
}

#[test]
fn from_1_35_the_sync_frequency_bounds_how_late_a_restart_is() {
    let with_sync_frequency = |version, seconds| {
        let setup = prompt("5s..6s", version).to_setup();
        with(setup, |s| s.kubelet.sync_frequency = Some(secs(seconds))).validate()
    };
    // The last requeue is at most half its base late, and is then found within a second.
    waits(&with_sync_frequency("1.35", 10).unwrap(), 7).assert_fills(300.0, 306.0, 1.5);
    waits(&with_sync_frequency("1.35", 200).unwrap(), 7).assert_fills(300.0, 351.0, 5.0);
    waits(&with_sync_frequency("1.34", 2).unwrap(), 7).assert_fills(300.0, 316.0, 1.5);
    assert!(with_sync_frequency("1.35", 0).is_err());
}

#[test]
fn an_old_kubelet_is_up_to_sixteen_seconds_late() {
    let scenario = prompt("5s..6s", "1.34");
    waits(&scenario, 1).assert_fills(0.0, 1.002, 0.01);
    waits(&scenario, 2).assert_fills(10.0, 17.0, 1.0);
    waits(&scenario, 7).assert_fills(300.0, 316.0, 1.5);
}

#[test]
fn a_new_kubelet_is_late_by_up_to_half_of_the_last_leg() {
    let scenario = prompt("5s..6s", "1.35");
    waits(&scenario, 2).assert_fills(10.0, 16.0, 1.0);
    waits(&scenario, 4).assert_fills(40.0, 61.0, 1.0);
    waits(&scenario, 7).assert_fills(300.0, 331.0, 3.0);
}

#[test]
fn a_refusal_shows_one_sync_after_the_exit() {
    let error_shows_for = |version, restarts| -> Sample {
        let scenario = prompt("5s", version);
        let lasts = |timing| {
            let all = statuses(&scenario, timing, 1000);
            let first = |wanted| {
                let rows = all.iter().map(|(at, status)| (*at, status.row(&scenario, *at)));
                rows.filter(|(_, row)| row.restarts == restarts)
                    .find(|(_, row)| row.status == wanted)
            };
            (first("CrashLoopBackOff").unwrap().0 - first("Error").unwrap().0).as_secs_f64()
        };
        trials(1000).map(lasts).collect()
    };
    error_shows_for("1.34", 5).assert_fills(10.0, 16.0, 1.0);
    error_shows_for("1.35", 5).assert_fills(60.0, 91.0, 1.0);
    error_shows_for("1.35", 2).assert_fills(19.0, 31.0, 2.0);
}

#[test]
fn ago_counts_from_the_exit_that_is_shown_as_the_last_state() {
    let scenario = running("5s", |_| {});
    let ago = |seconds| status_at(&scenario, seconds).row(&scenario, at(seconds)).ago;
    assert_eq!([3, 8, 15, 22].map(ago), [None, Some(secs(3)), Some(secs(5)), Some(secs(12))]);
}

#[test]
fn a_trial_depends_on_its_seed_and_number_alone() {
    let scenario = running("1s..30s", |_| {});
    let run = |seed, trial| times(&scenario, Timing::Sampled { seed, trial }, 600, restart);
    assert_eq!(run(7, 3), run(7, 3));
    assert_ne!(run(7, 3), run(7, 4));
    assert_ne!(run(7, 3), run(8, 2));
}

#[test]
fn a_report_says_why_the_trial_ended() {
    let end = |run, timing, until, flow: ControlFlow<()>| {
        running(run, |_| {}).simulate(timing, until, Detail::Runs, |_| flow)
    };
    let (go, stop) = (ControlFlow::Continue(()), ControlFlow::Break(()));
    for timing in trials(1).chain([Timing::Nominal]) {
        assert_eq!(end("5s,forever", timing, Instant::NEVER, go).end, End::Settled);
        assert_eq!(end("5s", timing, at(100), go).end, End::Horizon);
        assert_eq!(end("5s", timing, at(100), stop).end, End::Stopped);
    }
    let endless = end("11m", Timing::Sampled { seed: 0, trial: 0 }, Instant::NEVER, go);
    assert!(endless.end == End::TooLong && endless.steps > TrialSummary::MOST_STEPS);
}

#[test]
fn a_loop_has_the_cycle_that_its_waits_add_up_to() {
    let cycle =
        |scenario: Scenario| scenario.nominal_cycle().map(|c| (c.restarts, c.period.as_secs()));
    assert_eq!(cycle(running("5s", |_| {})), Some((1, 305)));
    // Five waits from 10 s to 160 s, and one that the reset ends at 600 s.
    assert_eq!(cycle(running("400s", |_| {})), Some((6, 5 * 400 + 310 + 600)));
    assert_eq!(cycle(lone(unresponsive())), Some((2, 30 + 30 + 300)));
    assert_eq!(cycle(running("5s,forever", |_| {})), None);
}
