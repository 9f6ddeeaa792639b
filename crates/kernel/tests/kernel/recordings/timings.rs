//! Against the restart times and waits of real clusters in field-timings.csv.

use std::collections::HashMap;

use crashloop_kernel::{Container, Detail, Distribution, EventKind, Exit, Probe, Scenario, Setup};

use super::rows;
use crate::support::*;

/// Timestamps and ages are cut to whole seconds.
const ROUNDING: f64 = 1.0;

fn liveness(settings: &str) -> Probe {
    settings.split(',').fold(Probe::default(), |probe, setting| {
        match setting.split_once('=').unwrap() {
            ("delay", time) => probe.with_initial_delay(time.parse().unwrap()),
            ("timeout", time) => probe.with_timeout(time.parse().unwrap()),
            ("period", time) => probe.with_period(time.parse().unwrap()),
            ("threshold", count) => probe.with_failure_threshold(count.parse().unwrap()),
            (other, _) => panic!("a probe has no {other}"),
        }
    })
}

/// What the command makes of the few flags that the file uses.
fn scenario(version: &str, flags: &str) -> Scenario {
    let mut setup = Setup::new(vec![Container::new("app")]).with_version(version.parse().unwrap());
    for flag in flags.split("--").skip(1).map(str::trim) {
        let app = &mut setup.containers[0];
        match flag.split_once(' ').unwrap_or((flag, "")) {
            ("run", time) => app.run = time.parse().unwrap(),
            ("exit", "start-error") => app.exit = Exit::StartError,
            ("liveness", settings) => {
                (app.liveness, app.healthy_after) =
                    (Some(liveness(settings)), Distribution::FOREVER)
            }
            ("probe-hangs", "") => app.probe_hangs = true,
            ("shutdown", "never") => app.shutdown = Distribution::FOREVER,
            ("grace", time) => setup.grace = time.parse().unwrap(),
            _ => panic!("--{flag} is not read"),
        }
    }
    setup.validate().unwrap()
}

/// The model's 90% range of the time of restart `number`, or of the wait before it.
fn range(scenario: &Scenario, quantity: &str, number: u32) -> (f64, f64) {
    let until = at(600 + 400 * u64::from(number));
    let value = |timing| {
        gather(scenario, timing, until, Detail::Runs, |at, _, kind| match kind {
            EventKind::Started { restart, waited, .. } if restart == number => match quantity {
                "wait" => waited.map(|wait| wait.as_secs_f64()),
                _ => Some(at.as_secs_f64()),
            },
            _ => None,
        })
        .0[0]
    };
    let model: Sample = trials(2000).map(value).collect();
    (model.percentile(5), model.percentile(95))
}

/// The share of the timings of one quantity that are inside the model's range. Prints the misses.
fn share_inside(quantity: &str) -> f64 {
    let timings = with(rows("field-timings.csv"), |all| all.retain(|r| r["quantity"] == quantity));
    let mut ranges = HashMap::new();
    let (mut early, mut late, mut widths) = (0, 0, Vec::new());
    println!();
    for row in &timings {
        let (version, flags, number) = (&row["kubernetes"], &row["flags"], &row["n"]);
        let (low, high) = *ranges
            .entry((version, flags, number))
            .or_insert_with(|| range(&scenario(version, flags), quantity, number.parse().unwrap()));
        widths.push(high - low);
        let real: f64 = row["value"].parse().unwrap();
        let (count, direction, by) = match real {
            _ if real < low - ROUNDING => (&mut early, "earlier", low - real),
            _ if real > high + ROUNDING => (&mut late, "later", real - high),
            _ => continue,
        };
        *count += 1;
        println!(
            "{quantity} {number} of {} ({version} {flags}): {real} s, \
             {by:.1} s {direction} than {low:.1} to {high:.1} s",
            row["pod"]
        );
    }
    let (all, width) = (timings.len(), Sample::from_iter(widths).mean());
    let share = (all - early - late) as f64 / all as f64;
    println!(
        "{quantity}: {:.1}% of {all} inside, {early} earlier, {late} later; mean width {width:.1} s",
        100.0 * share
    );
    share
}

#[test]
fn real_restart_times_are_inside_the_range() {
    assert!(share_inside("restart_time") >= 0.85);
}

#[test]
fn real_waits_are_inside_the_range() {
    assert!(share_inside("wait") >= 0.85);
}
