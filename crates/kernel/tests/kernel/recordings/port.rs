//! Against Webernetes, a port of the 1.36 kubelet. It is not a real cluster.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crashloop_kernel::{
    Container, CreateFailure, Detail, Distribution, EventKind, Exit, Instant, Probe, ProbeKind,
    Row, Scenario, Span,
};
use serde_json::Value;

use super::{read, rows};
use crate::support::{Sample, at, gather, pod, statuses, trials, with};

const TRIALS: u64 = 2000;
const LEAST_INSIDE: f64 = 0.85;

/// The model's p5 to p95, widened by 1 s.
fn band(model: &Sample) -> RangeInclusive<f64> {
    model.percentile(5) - 1.0..=model.percentile(95) + 1.0
}

/// The scenarios of one set, as the recorder reads them, and how long each was recorded.
fn scenarios(set: &str) -> Vec<(String, Scenario, u64)> {
    let sets: Value = serde_json::from_str(&read("tools/port/scenarios.json")).unwrap();
    let scenario = |(name, fields): (&String, &Value)| {
        let containers = fields["containers"].as_array().unwrap().iter().enumerate().map(container);
        let scenario = pod(containers.collect::<Vec<_>>(), |setup| {
            setup.version = "1.36".parse().unwrap();
            (setup.first_start, setup.start_lag) = (Distribution::ZERO, Distribution::ZERO);
        });
        (name.clone(), scenario, fields["seconds"].as_u64().unwrap())
    };
    sets[set].as_object().unwrap().iter().map(scenario).collect()
}

fn container((index, fields): (usize, &Value)) -> Container {
    let span = |value: &Value| value.as_f64().map(Span::from_secs_f64);
    let count = |value: &Value| value.as_u64().map(|count| count as u32);
    let mut c = Container::new(index.to_string());
    if let Some(runs) = fields["runs"].as_array() {
        c.run = Distribution::List(runs.iter().filter_map(span).collect());
    }
    c.exit = Exit::Code(fields["exit"].as_u64().unwrap_or(1) as u8);
    c.healthy_after = span(&fields["healthyAfter"]).unwrap_or(Span::FOREVER).into();
    c.shutdown = span(&fields["shutdown"]).unwrap_or_default().into();
    c.probe_hangs = fields["hangs"] == true;
    c.obstruction = (fields["missingImage"] == true).then_some(CreateFailure::Pull);
    for &kind in ProbeKind::ALL {
        *c.probe_mut(kind) = fields.get(format!("{kind}Probe")).map(|fields| {
            with(Probe::default(), |p| {
                p.initial_delay = span(&fields["initialDelaySeconds"]).unwrap_or(p.initial_delay);
                p.period = span(&fields["periodSeconds"]).unwrap_or(p.period);
                p.timeout = span(&fields["timeoutSeconds"]).unwrap_or(p.timeout);
                p.failure_threshold = count(&fields["failureThreshold"]).unwrap_or(3);
                p.success_threshold = count(&fields["successThreshold"]).unwrap_or(1);
            })
        });
    }
    c
}

/// For each series of events, such as one container's restarts: the times of its first, second ...
#[derive(Default)]
struct Series(BTreeMap<String, Vec<Vec<f64>>>);

impl Series {
    fn add(&mut self, series: &str, number: usize, at: f64) {
        let all = self.0.entry(series.to_owned()).or_default();
        all.resize(all.len().max(number), Vec::new());
        all[number - 1].push(at);
    }

    fn simulated(scenario: &Scenario, until: u64) -> Self {
        let mut series = Self::default();
        for timing in trials(TRIALS) {
            let mut seen = BTreeMap::new();
            gather(scenario, timing, at(until), Detail::Runs, |at: Instant, _, kind| {
                let name = match kind {
                    EventKind::Started { container, restart: 1.., .. } => {
                        ["restart-0", "restart-1"][container]
                    }
                    EventKind::PullFailed { .. } => "failed-pull",
                    EventKind::Ready(true) => "ready",
                    _ => return None,
                };
                let number = seen.entry(name).and_modify(|number| *number += 1).or_insert(1);
                series.add(name, *number, at.as_secs_f64());
                Some(())
            });
        }
        series
    }
}

/// How well one simulated series fits its recording.
struct Fit {
    recorded: usize,
    /// The share of recorded times in the model's band.
    inside: f64,
    /// The largest difference of the means of one event: in seconds, and as a share of the allowed.
    worst_seconds: f64,
    worst: f64,
}

impl Fit {
    fn new(recorded: &[Vec<f64>], simulated: &[Vec<f64>], tolerance: f64) -> Self {
        let mut fit = Self { recorded: 0, inside: 0.0, worst_seconds: 0.0, worst: 0.0 };
        // An event that only some pods got to before the recording ended is a biased sample.
        let complete = recorded.iter().take_while(|times| times.len() == recorded[0].len());
        for (number, times) in complete.enumerate() {
            let [port, model] = [times, &simulated[number]].map(|t| Sample::from_iter(t.clone()));
            fit.recorded += port.len();
            fit.inside += port.share(|at| band(&model).contains(&at)) * port.len() as f64;
            let allowed = (tolerance * port.mean()).max(1.0).max(3.0 * port.standard_error());
            let off = model.mean() - port.mean();
            if off.abs() / allowed > fit.worst {
                (fit.worst_seconds, fit.worst) = (off, off.abs() / allowed);
            }
        }
        fit.inside /= fit.recorded as f64;
        fit
    }

    fn holds(&self) -> bool {
        self.inside >= LEAST_INSIDE && self.worst <= 1.0
    }
}

/// Prints a table of the fits in one set, and returns the series that miss the thresholds.
fn misfits(set: &str, file: &str, columns: [&str; 2]) -> Vec<String> {
    let (rows, mut misfits) = (rows(file), Vec::new());
    let mut table = String::from(
        "| Scenario | Series | Recorded | In the band | Worst mean | Of the allowed |\n\
         |---|---|--:|--:|--:|--:|\n",
    );
    for (name, scenario, seconds) in scenarios(set) {
        let mut recorded = Series::default();
        for row in rows.iter().filter(|row| row["scenario"] == name) {
            let series = row.get("series").map_or("restart-0", String::as_str);
            recorded.add(
                series,
                row[columns[0]].parse().unwrap(),
                row[columns[1]].parse().unwrap(),
            );
        }
        assert!(!recorded.0.is_empty(), "{name} has no recording");
        let simulated = Series::simulated(&scenario, seconds + 700);
        let probed = scenario.containers.iter().any(|c| c.probes().next().is_some());
        for (series, times) in &recorded.0 {
            let fit = Fit::new(times, &simulated.0[series], if probed { 0.04 } else { 0.02 });
            let Fit { recorded, inside, worst_seconds, worst } = fit;
            table += &format!(
                "| {name} | {series} | {recorded} | {:.0}% | {worst_seconds:+.1} s | {:.0}% |\n",
                100.0 * inside,
                100.0 * worst
            );
            misfits.extend((!fit.holds()).then(|| format!("{name} {series}")));
        }
    }
    println!("\n{table}");
    misfits
}

#[test]
fn the_original_scenarios_fit() {
    assert_eq!(misfits("original", "port-starts.csv", ["restart", "start_seconds"]), [""; 0]);
}

/// docs/accuracy.md gives the cause of each difference.
#[test]
fn the_further_scenarios_fit_but_for_the_known_differences() {
    let known = [
        "two-containers restart-0",
        "two-containers restart-1",
        "readiness ready",
        "readiness-patched ready",
        "readiness-delay-patched ready",
    ];
    assert_eq!(misfits("further", "port-further.csv", ["number", "at_seconds"]), known);
}

/// Numbers each status by how often the same has shown before, as in "ErrImagePull 0 Pending #2".
fn numbered(shown: impl Iterator<Item = (String, f64)>) -> BTreeMap<String, f64> {
    let mut shown: Vec<_> = shown.collect();
    shown.dedup_by(|later, earlier| later.0 == earlier.0);
    let number = |index: usize| shown[..=index].iter().filter(|s| s.0 == shown[index].0).count();
    let named =
        shown.iter().enumerate().map(|(i, (what, at))| (format!("{what} #{}", number(i)), *at));
    named.collect()
}

/// Holds each recorded change of STATUS, restart count or phase against the model's time for it.
fn check_statuses(set: &str, file: &str) {
    let rows = rows(file);
    let (mut inside, mut recorded) = (0, 0);
    // The recordings show the first container, which is all that kubectl shows of a lone one.
    for (name, scenario, _) in scenarios(set).into_iter().filter(|s| s.1.containers.len() == 1) {
        let simulate = |timing| {
            numbered(statuses(&scenario, timing, 2400).into_iter().map(|(at, status)| {
                let Row { status: shown, restarts, .. } = status.row(&scenario, at);
                (format!("{shown} {restarts} {}", status.phase.name()), at.as_secs_f64())
            }))
        };
        let simulated: Vec<_> = trials(TRIALS / 4).map(simulate).collect();
        for pod in ["0", "1"] {
            let of_pod = rows.iter().filter(|row| row["scenario"] == name && row["pod"] == pod);
            let shown = of_pod.map(|row| {
                let what = format!("{} {} {}", row["status"], row["restarts"], row["phase"]);
                (what, row["at_seconds"].parse().unwrap())
            });
            for (what, at) in numbered(shown) {
                let model: Sample =
                    simulated.iter().filter_map(|s| s.get(&what).copied()).collect();
                assert!(model.len() > 0, "in {name} the model never shows {what}");
                inside += u32::from(band(&model).contains(&at));
                recorded += 1;
            }
        }
    }
    println!("\n{file}: {inside} of {recorded} statuses are in the band.");
    assert!(recorded > 0 && f64::from(inside) >= LEAST_INSIDE * f64::from(recorded));
}

#[test]
fn the_statuses_show_when_the_model_shows_them() {
    check_statuses("original", "port-statuses.csv");
    check_statuses("further", "port-further-statuses.csv");
}
