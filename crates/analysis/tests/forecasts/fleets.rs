//! Fleets, with figures worked out from the rules.

use crashloop_analysis::{Fleet, Limit, Sampling, fleet};
use crashloop_kernel::{RestartPolicy, Span};

use crate::{crashing, plain, time};

#[test]
fn the_steady_rate_is_one_restart_a_cycle() {
    // On 1.34 a wait overruns by about half of a 13 s retry, and each end adds about half a second.
    let old = crashing("5s", |setup| setup.version = "1.34".parse().unwrap());
    let load = fleet(&old, &Fleet::new(1000, time("6h")), &Sampling::default()).unwrap();
    let steady = load.steady_per_second.unwrap();
    assert!((1000.0 / 314.0..1000.0 / 311.0).contains(&steady), "{steady}");
    let late: u64 =
        load.rows.iter().filter(|row| row.at > time("3h")).map(|row| row.restarts).sum();
    assert!((late as f64 / 10_800.0 / steady - 1.0).abs() < 0.02);
}

#[test]
fn pods_created_together_peak_together() {
    let mut pods = Fleet::new(2000, time("30m"));
    let together = fleet(&plain("5s"), &pods, &Sampling::default()).unwrap();
    // Each pod's free first restart comes within 3 + 5 + 1 + 1 s.
    assert_eq!((together.peak_at, together.peak_per_second), (Span::ZERO, 200.0));
    assert_eq!(together.rows.len(), 30);

    pods.spread = time("20m");
    let spread = fleet(&plain("5s"), &pods, &Sampling::default()).unwrap();
    assert!(spread.peak_per_second < 20.0 && spread.total_restarts < together.total_restarts);
}

#[test]
fn after_a_fix_all_pods_are_ready_within_one_wait() {
    let fixed = crashing("5s", |setup| setup.fixed_at = Some(time("20m").into()));
    let load = fleet(&fixed, &Fleet::new(500, time("30m")), &Sampling::default()).unwrap();
    let ready = |at| load.rows.iter().find(|row| row.at == time(at)).unwrap().ready_fraction;
    assert_eq!((ready("20m"), ready("26m")), (0.0, 1.0));
    let recovery = load.recovery.unwrap();
    assert!(Some(time("20m")) < recovery.half && recovery.half < recovery.all);
    assert!(recovery.all <= Some(time("20m") + time("340s")));
}

#[test]
fn the_last_row_may_be_short() {
    let mut pods = Fleet::new(100, time("10s"));
    pods.every = Some(time("4s"));
    let rows = fleet(&plain("5s"), &pods, &Sampling::default()).unwrap().rows;
    assert_eq!(rows.iter().map(|row| row.at.as_secs()).collect::<Vec<_>>(), [4, 8, 10]);
    assert_eq!(rows[2].restarts_per_second, rows[2].restarts as f64 / 2.0);
}

#[test]
fn a_short_last_row_can_be_the_peak() {
    // With no lags, every pod's second restart comes a few seconds after 20 s.
    let prompt = crashing("5s", |setup| {
        (setup.first_start, setup.start_lag) = (Span::ZERO.into(), Span::ZERO.into());
    });
    let mut pods = Fleet::new(100, time("28s"));
    pods.every = Some(time("10s"));
    let load = fleet(&prompt, &pods, &Sampling::default()).unwrap();
    assert_eq!((load.peak_at, load.peak_per_second), (time("20s"), 100.0 / 8.0));
    assert_eq!(load.rows[2].restarts_per_second, load.peak_per_second);
}

#[test]
fn pods_that_do_not_loop_have_no_steady_rate() {
    let once = crashing("5s", |setup| setup.restart_policy = RestartPolicy::Never);
    let load = fleet(&once, &Fleet::new(10, time("1m")), &Sampling::default()).unwrap();
    assert_eq!((load.total_restarts, load.steady_per_second), (0, None));
    assert!(matches!(
        fleet(&once, &Fleet::new(0, time("1m")), &Sampling::default()),
        Err(Limit::Zero(_))
    ));
}
