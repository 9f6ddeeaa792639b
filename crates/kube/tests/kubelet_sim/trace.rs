//! What a user could watch of one copy of a case, in the same form for a recording and a trial.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crashloop_kernel::{
    Condition, Detail, EventKind, Instant, Scenario, Span, Start, Timing, Tool, WaitEnd, Workload,
};
use crashloop_kube::describe::Description;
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
    /// For how many seconds the newest pod had each condition.
    #[serde(default)]
    pub conditions: BTreeMap<String, f64>,
    /// The counts of the kubelet's events about the newest pod at the end, by type and reason.
    #[serde(default)]
    pub events: BTreeMap<String, f64>,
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
    fn new(at: f64, pod: u32, row: crashloop_kernel::Row) -> Self {
        Self {
            at,
            pod,
            ready: format!("{}/{}", row.ready, row.total),
            status: row.status.into_owned(),
            restarts: row.restarts,
            ago: row.ago.map(|ago| human(ago).parse::<Span>().unwrap().as_secs_f64()),
        }
    }

    fn cells(&self) -> (&str, &str, u32) {
        (&self.ready, &self.status, self.restarts)
    }

    fn line(&self) -> String {
        let Self { at, pod, ready, status, restarts, ago } = self;
        let ago = ago.map(|ago| format!(" ({ago}s ago)")).unwrap_or_default();
        format!("{at:8.2} #{pod} {ready} {status} {restarts}{ago}")
    }
}

pub(crate) fn describe(scenario: &Scenario, trial: u64, at: Instant) -> Option<Description> {
    let timing = Timing::Sampled { seed: 0, trial };
    Description::observe(scenario, timing, timing, at, "web", "default")
}

impl Trace {
    /// Below [`Detail::Statuses`] it has only outcomes.
    pub(crate) fn simulate(scenario: &Scenario, trial: u64, end: Instant, detail: Detail) -> Self {
        let timing = Timing::Sampled { seed: 0, trial };
        let mut trace = Self::default();
        let (mut removals, mut conditions) = (BTreeMap::new(), Vec::new());
        scenario.simulate(timing, end, detail, |event| {
            let (at, pod) = (event.at.as_secs_f64(), event.pod.serial);
            let mut reach = |outcome| _ = trace.outcomes.insert(outcome, at);
            match event.kind {
                EventKind::JobFailed(why) => reach(format!("FailureTarget:{}", why.name())),
                EventKind::JobFailedCondition(why) => reach(format!("Failed:{}", why.name())),
                EventKind::JobComplete => reach("Complete".into()),
                EventKind::Deleted { gone_at, .. } => _ = removals.insert(pod, gone_at),
                EventKind::Status(status) => {
                    trace.push(Row::new(at, pod, status.row(scenario, event.at)));
                    if conditions.last().is_none_or(|&(_, newest, _)| pod >= newest) {
                        conditions.push((event.at, pod, status.conditions(scenario)));
                    }
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        trace.add_conditions(&conditions, &removals, end);
        trace.add_removals(&removals, end);
        if detail >= Detail::Statuses {
            // A probe whose tick is at the very end has no result in a recording.
            trace.add_events(describe(scenario, trial, end - Span::from_millis(1)));
        }
        if let Workload::Deployment(_) = &scenario.workload
            && let (Some(WaitEnd::DeadlineExceeded(at)), _) =
                scenario.wait_for(Tool::Kubectl, Start::Install, timing, end)
        {
            trace.outcomes.insert("ProgressDeadlineExceeded".into(), at.as_secs_f64());
        }
        trace
    }

    fn add_conditions(
        &mut self,
        changes: &[(Instant, u32, Vec<Condition>)],
        removals: &BTreeMap<u32, Instant>,
        end: Instant,
    ) {
        let ends = changes.iter().skip(1).map(|change| change.0).chain([end]);
        for ((at, pod, conditions), until) in changes.iter().zip(ends) {
            let until = removals.get(pod).map_or(until, |&gone_at| until.min(gone_at));
            for Condition { kind, holds, reason, .. } in conditions {
                let status = if *holds { "True" } else { "False" };
                let reason = reason.map(|reason| format!(":{reason}")).unwrap_or_default();
                *self.conditions.entry(format!("{kind}={status}{reason}")).or_default() +=
                    (until - *at).as_secs_f64();
            }
        }
    }

    fn add_removals(&mut self, removals: &BTreeMap<u32, Instant>, end: Instant) {
        for (&pod, gone_at) in removals.iter().filter(|&(_, &gone_at)| gone_at <= end) {
            if let Some(last) = self.last_row(pod).cloned() {
                self.push(Row { at: gone_at.as_secs_f64(), status: GONE.into(), ..last });
            }
        }
        self.rows.sort_by(|a, b| a.at.total_cmp(&b.at));
    }

    fn add_events(&mut self, description: Option<Description>) {
        let description = serde_json::json!(description);
        for event in description["events"].as_array().into_iter().flatten() {
            let [from, kind, reason] =
                ["from", "type", "reason"].map(|f| event[f].as_str().unwrap());
            if from == "kubelet" {
                *self.events.entry(format!("{kind} {reason}")).or_default() +=
                    event["count"].as_f64().unwrap();
            }
        }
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

    /// The rows of the first pod that is deleted, from then on.
    pub(crate) fn being_deleted(&self) -> impl Iterator<Item = &Row> {
        let start = self.rows.iter().position(|row| row.status == "Terminating");
        let rows = &self.rows[start.unwrap_or(self.rows.len())..];
        rows.iter().filter(|row| row.pod == rows[0].pod)
    }

    fn lines(&self) -> Vec<String> {
        let outcomes = self.outcomes.iter().map(|(outcome, at)| format!("{at:8.2} {outcome}"));
        let totals = self.conditions.iter().chain(&self.events);
        let totals = totals.map(|(what, total)| format!("{total:8.0} {what}"));
        self.rows.iter().map(Row::line).chain(outcomes).chain(totals).collect()
    }
}

pub(crate) fn print_side_by_side(case: &Case, scenario: &Scenario, copies: usize) {
    for (recorded, trial) in case.traces.iter().take(copies).zip(0..) {
        if trial == 0 {
            println!("\n{}\n{}", case.label(), case.definition());
        }
        let modelled = Trace::simulate(scenario, trial, case.end(), Detail::Statuses);
        let (left, right) = (recorded.lines(), modelled.lines());
        println!("\n{:64}modelled", "recorded");
        for index in 0..left.len().max(right.len()) {
            let [left, right] = [&left, &right].map(|lines| lines.get(index).cloned());
            println!("{:64}{}", left.unwrap_or_default(), right.unwrap_or_default());
        }
    }
}
