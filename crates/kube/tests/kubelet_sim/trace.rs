//! What a user could watch of one copy of a case, in the same form for a recording and a trial.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crashloop_kernel::{Detail, EventKind, Instant, Rollout, Scenario, Span, Timing, Workload};
use crashloop_kube::duration::human;
use serde::Deserialize;

use crate::case::Case;

/// Stands for STATUS once the pod is no longer listed.
pub(crate) const GONE: &str = "Deleted";

#[derive(Default, Deserialize)]
pub(crate) struct Trace {
    /// Each change of READY, STATUS or RESTARTS, of every pod.
    pub rows: Vec<Row>,
    /// When the Job or Deployment first had each final condition.
    pub outcomes: BTreeMap<String, f64>,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Row {
    pub at: f64,
    /// How many pods were created before this one.
    pub pod: u32,
    pub ready: String,
    pub status: String,
    pub restarts: u32,
    /// The "(X ago)", as kubectl rounds it.
    pub ago: Option<f64>,
}

impl Row {
    fn cells(&self) -> (&str, &str, u32) {
        (&self.ready, &self.status, self.restarts)
    }

    fn line(&self) -> String {
        let Self { at, pod, ready, status, restarts, ago } = self;
        let ago = ago.map(|ago| format!(" ({ago}s ago)")).unwrap_or_default();
        format!("{at:8.2} #{pod} {ready} {status} {restarts}{ago}")
    }
}

impl Trace {
    pub(crate) fn simulate(scenario: &Scenario, trial: u64, end: Instant, detail: Detail) -> Self {
        let timing = Timing::Sampled { seed: 0, trial };
        let mut trace = Self::default();
        let mut removals = BTreeMap::new();
        scenario.simulate(timing, end, detail, |event| {
            let (at, pod) = (event.at.as_secs_f64(), event.pod.serial);
            match event.kind {
                EventKind::Status(status) => {
                    let row = status.row(scenario, event.at);
                    trace.push(Row {
                        at,
                        pod,
                        ready: format!("{}/{}", row.ready, row.total),
                        status: row.status.into_owned(),
                        restarts: row.restarts,
                        ago: row.ago.map(|ago| human(ago).parse::<Span>().unwrap().as_secs_f64()),
                    });
                }
                EventKind::Deleted { gone_at, .. } => _ = removals.insert(pod, gone_at),
                EventKind::JobFailed(_) => _ = trace.outcomes.insert("failure".into(), at),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        for (pod, gone_at) in removals.into_iter().filter(|&(_, gone_at)| gone_at <= end) {
            if let Some(last) = trace.last_row(pod).cloned() {
                trace.push(Row { at: gone_at.as_secs_f64(), status: GONE.into(), ..last });
            }
        }
        trace.rows.sort_by(|a, b| a.at.total_cmp(&b.at));
        if let Workload::Deployment(deployment) = &scenario.workload
            && let (Some(Rollout::DeadlineExceeded(at)), _) =
                scenario.roll_out(deployment, timing, end)
        {
            trace.outcomes.insert("failure".into(), at.as_secs_f64());
        }
        trace
    }

    fn last_row(&self, pod: u32) -> Option<&Row> {
        self.rows.iter().rfind(|row| row.pod == pod)
    }

    fn push(&mut self, row: Row) {
        if self.last_row(row.pod).is_none_or(|last| last.cells() != row.cells()) {
            self.rows.push(row);
        }
    }

    /// The rows of whichever pod is the newest at the time.
    pub(crate) fn newest(&self) -> impl Iterator<Item = &Row> {
        let mut newest = 0;
        self.rows.iter().filter(move |row| {
            newest = row.pod.max(newest);
            row.pod == newest
        })
    }

    fn lines(&self) -> Vec<String> {
        let outcomes = self.outcomes.iter().map(|(outcome, at)| format!("{at:8.2} {outcome}"));
        self.rows.iter().map(Row::line).chain(outcomes).collect()
    }
}

pub(crate) fn print_side_by_side(case: &Case, scenario: &Scenario, copies: usize) {
    for (recorded, trial) in case.traces.iter().take(copies).zip(0..) {
        if trial == 0 {
            println!("\n{} {}\n{}", case.kubernetes, case.name, case.definition());
        }
        let modelled = Trace::simulate(scenario, trial, case.end(), Detail::Statuses);
        let (left, right) = (recorded.lines(), modelled.lines());
        println!("\n{:56}modelled", "recorded");
        for index in 0..left.len().max(right.len()) {
            let [left, right] = [&left, &right].map(|lines| lines.get(index).cloned());
            println!("{:56}{}", left.unwrap_or_default(), right.unwrap_or_default());
        }
    }
}
