//! Generated rollouts: when each tool calls them done, when they fail, and their Ready pods.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crashloop_kernel::{Detail, EventKind, Instant, Scenario, Start, Timing, Tool, Verdict};
use serde::Deserialize;

use crate::recordings::{Recording, differing, trials};
use crate::statistics::Sample;

/// The cases that differ. docs/accuracy.md says how.
const KNOWN: &[&str] = &[];
/// The Ready pods are compared in this many equal parts of the time watched.
const WINDOWS: u32 = 10;

#[derive(Default, Deserialize)]
pub(crate) struct Trace {
    pub success: BTreeMap<String, Option<f64>>,
    pub failure: Option<f64>,
    /// Each row begins with a time, and the old and the new pods that are Ready from then on.
    pods: Vec<Vec<f64>>,
}

impl Trace {
    pub(crate) fn simulate(
        scenario: &Scenario,
        start: Start,
        timing: Timing,
        end: Instant,
    ) -> Self {
        let mut trace = Self::default();
        scenario.simulate_all(start, timing, end, Detail::Runs, |event| {
            if let EventKind::Workload(status) = event.kind {
                let at = event.at.as_secs_f64();
                trace.pods.push(vec![at, status.ready_old.into(), status.ready_new.into()]);
                for tool in Tool::ALL {
                    match tool.verdict(scenario, status) {
                        Verdict::Done => {
                            _ = trace.success.entry(tool.name().into()).or_insert(Some(at))
                        }
                        Verdict::Failed => _ = trace.failure.get_or_insert(at),
                        Verdict::Waiting | Verdict::Unsupported => {}
                    }
                }
            }
            ControlFlow::Continue(())
        });
        trace
    }

    pub(crate) fn success(&self, tool: Tool) -> Option<f64> {
        *self.success.get(tool.name())?
    }

    pub(crate) fn ready(&self) -> impl Iterator<Item = f64> {
        self.pods.iter().map(|row| row[1] + row[2])
    }

    /// The seconds for which the pods of a column are Ready between two times, summed.
    fn pod_seconds(&self, column: usize, from: f64, to: f64) -> f64 {
        let ends = self.pods.iter().skip(1).map(|row| row[0]).chain([to]);
        let stretches = self.pods.iter().zip(ends);
        stretches.map(|(row, end)| row[column] * (end.min(to) - row[0].max(from)).max(0.0)).sum()
    }
}

/// Whether two means differ by more than 4 standard errors and `slack`.
pub(crate) fn means_differ(recorded: &Sample, modelled: &Sample, slack: f64) -> bool {
    let deviation = recorded.deviation(1.0).max(modelled.deviation(1.0));
    let error = deviation * (1.0 / recorded.count() + 1.0 / modelled.count()).sqrt();
    (modelled.mean() - recorded.mean()).abs() > 4.0 * error + slack
}

fn differences(recording: &Recording<Trace>) -> Vec<String> {
    let Recording { scenario, end, is_update, traces } = recording;
    let start = if *is_update { Start::Update } else { Start::Install };
    let modelled: Vec<_> =
        trials(60).map(|timing| Trace::simulate(scenario, start, timing, *end)).collect();
    let end = end.as_secs_f64();
    let mut found = Vec::new();
    let mut compare = |what: &str, figure: &dyn Fn(&Trace) -> f64, slack: &dyn Fn(f64) -> f64| {
        let [recorded, modelled] =
            [traces, &modelled].map(|all| all.iter().map(figure).collect::<Sample>());
        if means_differ(&recorded, &modelled, slack(recorded.mean())) {
            found.push(format!("{what} is {recorded}, modelled {modelled}"));
        }
    };

    // What has not happened by the end counts as coming well after it.
    let time = |moment: Option<f64>| moment.unwrap_or(end * 1.1);
    let late = |time: f64| (0.01 * time).max(1.0);
    for tool in Tool::ALL {
        compare(tool.name(), &|trace| time(trace.success(tool)), &late);
    }
    compare("failure", &|trace| time(trace.failure), &late);
    compare("fewest Ready", &|trace| trace.ready().fold(f64::MAX, f64::min), &|_| 0.0);
    let replicas = f64::from(scenario.workload.replicas());
    for window in 0..WINDOWS {
        let [from, to] =
            [window, window + 1].map(|edge| end * f64::from(edge) / f64::from(WINDOWS));
        for (column, pods) in [(1, "old"), (2, "new")] {
            let what = format!("{pods} pod-seconds from {from:.0}");
            compare(&what, &|trace| trace.pod_seconds(column, from, to), &|_| replicas * late(to));
        }
    }
    found
}

#[test]
fn generated_updates_agree() {
    let mut differing = differing("updates", differences);
    differing.retain(|label| !KNOWN.contains(&label.as_str()));
    assert_eq!(differing, [""; 0]);
}
