//! Against the restart times and waits of real clusters in field-timings.csv.

use std::collections::HashMap;

use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Exit, Probe, Scenario, Setup, Span,
};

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
fn setup(version: &str, flags: &str) -> Setup {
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
    setup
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

fn timings(quantity: &str) -> Vec<HashMap<String, String>> {
    with(rows("field-timings.csv"), |all| all.retain(|row| row["quantity"] == quantity))
}

/// The share of the timings of one quantity that are inside the model's range, and the mean width
/// of that range. Prints the misses.
fn score(quantity: &str, adjust: impl Fn(&mut Setup)) -> (f64, f64) {
    let timings = timings(quantity);
    let mut ranges = HashMap::new();
    let (mut early, mut late, mut widths) = (0, 0, Vec::new());
    println!();
    for row in &timings {
        let (version, flags, number) = (&row["kubernetes"], &row["flags"], &row["n"]);
        let (low, high) = *ranges.entry((version, flags, number)).or_insert_with(|| {
            let scenario = with(setup(version, flags), &adjust).validate().unwrap();
            range(&scenario, quantity, number.parse().unwrap())
        });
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
    (share, width)
}

#[test]
fn most_real_restart_times_are_inside_the_range() {
    let (share, width) = score("restart_time", |_| {});
    assert!(share >= 0.80 && width <= 19.0);
}

/// The Java services of one benchmark take 25 s to 35 s to fail, and a row gives only one such run.
#[test]
fn more_are_inside_when_runs_that_vary_are_drawn() {
    let is_java = |run: &Span| (secs(25)..=secs(35)).contains(run);
    let run = |setup: &Setup| setup.containers[0].run.longest();
    let all = timings("restart_time");
    let runs = all.iter().map(|row| run(&setup(&row["kubernetes"], &row["flags"])));
    let measured: Vec<_> = runs.filter(is_java).collect();
    let (share, width) = score("restart_time", |setup| {
        if is_java(&run(setup)) {
            setup.containers[0].run = Distribution::Measured(measured.clone());
        }
    });
    assert!(share >= 0.87 && width <= 22.5);
}

#[test]
fn real_waits_are_inside_the_range() {
    let (share, width) = score("wait", |_| {});
    assert!(share >= 0.98 && width <= 4.6);
}
