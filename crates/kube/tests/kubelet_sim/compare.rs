//! What is compared. Each difference reads "the model says this, not what was recorded".

use std::collections::{BTreeMap, BTreeSet};

use crashloop_kernel::{Detail, Scenario, Workload};

use crate::case::Case;
use crate::statistics::{Sample, shares_differ, times_differ};
use crate::trace::{GONE, Row, Trace};

/// More trials would widen the model's range, and so loosen the test of ranges.
const TRIALS: u64 = 90;
const OUTCOME_TRIALS: u64 = 1000;

/// The recorded copies of a case, and trials of the model.
struct Sides<'a> {
    recorded: &'a [Trace],
    modelled: Vec<Trace>,
    end: f64,
}

pub(crate) fn differences(case: &Case, scenario: &Scenario) -> Vec<String> {
    let sides = |trials, detail| Sides {
        recorded: &case.traces,
        modelled: (0..trials).map(|n| Trace::simulate(scenario, n, case.end(), detail)).collect(),
        end: case.seconds,
    };
    let mut found = Vec::new();
    // Some recordings hold only the newest pod's rows, and the moment of a failure.
    let has_details = case.traces.iter().any(|trace| !trace.conditions.is_empty());
    if scenario.workload != Workload::Pod {
        let is_flaky = scenario.containers.iter().any(|container| container.failure_rate < 1.0);
        let mut sides = sides(OUTCOME_TRIALS, Detail::Runs);
        if !has_details {
            sides.modelled.iter_mut().for_each(|trace| {
                let first = trace.outcomes.values().copied().reduce(f64::min);
                trace.outcomes = first.map(|at| ("failure".to_owned(), at)).into_iter().collect();
            });
        }
        found.extend(sides.outcomes(is_flaky));
    }
    let sides = sides(TRIALS, Detail::Statuses);
    if has_details {
        found.extend(sides.replacements());
    }
    if !matches!(&scenario.workload, Workload::Job(job) if job.parallelism > 1) {
        found.extend([sides.restarts(), sides.back_off(), sides.states()].into_iter().flatten());
        if has_details {
            let conditions = sides.conditions(case.first_pull > 0.0);
            let events = sides.events(case.first_pull > 0.0);
            found.extend([sides.ago(), sides.deletion(), conditions, events].into_iter().flatten());
        }
    }
    found
}

/// Says how two samples differ, if they do.
fn contrast(label: &str, [recorded, modelled]: [Sample; 2]) -> Option<String> {
    times_differ(&recorded, &modelled).then(|| format!("{label} {modelled}, not {recorded}"))
}

impl Sides<'_> {
    fn all(&self) -> impl Iterator<Item = &Trace> {
        self.recorded.iter().chain(&self.modelled)
    }

    /// One value from each recorded copy that has it, and from each such trial.
    fn samples(&self, value: impl Fn(&Trace) -> Option<f64>) -> [Sample; 2] {
        [self.recorded, &self.modelled].map(|side| side.iter().filter_map(&value).collect())
    }

    /// How often and when the Job or the rollout ends in each way.
    fn outcomes(&self, is_flaky: bool) -> Vec<String> {
        let outcomes: BTreeSet<_> = self.all().flat_map(|trace| trace.outcomes.keys()).collect();
        let difference = |outcome: &String| {
            let [recorded, modelled] = self.samples(|trace| trace.outcomes.get(outcome).copied());
            let seen = 100.0 * recorded.count() / self.recorded.len() as f64;
            let said = 100.0 * modelled.count() / self.modelled.len() as f64;
            if (said - seen).abs() > 30.0 {
                return Some(format!("{outcome} in {said:.0}%, not {seen:.0}%"));
            }
            // A flaky Job may end this way in so few copies that they say nothing of the spread.
            let spread = if is_flaky { &modelled } else { &recorded }.deviation(0.0);
            let allowed = 2.0 + 0.01 * recorded.mean() + 4.0 * spread / recorded.count().sqrt();
            ((modelled.mean() - recorded.mean()).abs() > allowed)
                .then(|| format!("{outcome} at {modelled}, not {recorded}"))
        };
        outcomes.into_iter().filter_map(difference).collect()
    }

    /// When the newest pod first shows something. One that never does counts as the end.
    fn first(&self, label: &str, shows: impl Fn(&Row) -> bool) -> Option<String> {
        self.moment(label, |trace| trace.newest().find(|row| shows(row)))
    }

    fn moment(&self, label: &str, find: impl Fn(&Trace) -> Option<&Row>) -> Option<String> {
        let time = |trace: &Trace| Some(find(trace).map_or(self.end, |row| row.at));
        contrast(&format!("{label} at"), self.samples(time))
    }

    /// When each later pod is created.
    fn replacements(&self) -> Option<String> {
        let most = self.all().flat_map(|trace| &trace.rows).map(|row| row.pod).max()?;
        (1..=most).find_map(|pod| {
            self.moment(&format!("pod #{pod}"), |trace| {
                trace.rows.iter().find(|row| row.pod == pod)
            })
        })
    }

    /// When the first pod that is deleted shows each STATUS from then on.
    fn deletion(&self) -> Option<String> {
        let statuses = self.all().flat_map(Trace::being_deleted).map(|row| &row.status);
        BTreeSet::from_iter(statuses).into_iter().find_map(|status| {
            self.moment(&format!("the deleted pod reads {status}"), |trace| {
                trace.being_deleted().find(|row| row.status == *status)
            })
        })
    }

    /// The "(X ago)" of the first row with each STATUS and RESTARTS that half of the copies show.
    fn ago(&self) -> Option<String> {
        let rows = self.recorded.iter().flat_map(Trace::newest).filter(|row| row.status != GONE);
        let cells = BTreeSet::from_iter(rows.map(|row| (row.restarts, &row.status)));
        cells.into_iter().find_map(|cells @ (restarts, status)| {
            let samples = self.samples(|trace| {
                let row = trace.newest().find(|row| (row.restarts, &row.status) == cells)?;
                Some(row.ago.unwrap_or(0.0))
            });
            let is_common = 2.0 * samples[0].count() >= self.recorded.len() as f64
                && 2.0 * samples[1].count() >= self.modelled.len() as f64;
            contrast(&format!("{status} {restarts} (X ago) is"), samples).filter(|_| is_common)
        })
    }

    /// The share of time with each condition. The model has a first pull only as a later first
    /// start, so it cannot tell when the sandbox is ready.
    fn conditions(&self, has_first_pull: bool) -> Option<String> {
        self.shares(|trace| {
            let mut seconds = trace.conditions.clone();
            seconds.retain(|kind, _| !(has_first_pull && kind.starts_with("PodReadyToStart")));
            seconds
        })
    }

    /// The count of each kind of event, but for the start of a first pull.
    fn events(&self, has_first_pull: bool) -> Option<String> {
        let kinds = BTreeSet::from_iter(self.all().flat_map(|trace| trace.events.keys()));
        let mut kinds =
            kinds.into_iter().filter(|&kind| !has_first_pull || kind != "Normal Pulling");
        kinds.find_map(|kind| {
            let count = |trace: &Trace| Some(trace.events.get(kind).copied().unwrap_or(0.0));
            contrast(&format!("{kind} counts"), self.samples(count))
        })
    }

    fn restarts(&self) -> Option<String> {
        let most = self.all().flat_map(Trace::newest).map(|row| row.restarts).max()?;
        (1..=most).find_map(|n| self.first(&format!("RESTARTS {n}"), |row| row.restarts >= n))
    }

    fn back_off(&self) -> Option<String> {
        let statuses = ["CrashLoopBackOff", "Init:CrashLoopBackOff"];
        statuses.into_iter().find_map(|status| self.first(status, |row| row.status == status))
    }

    /// The share of time for which the newest pod shows each READY and STATUS.
    fn states(&self) -> Option<String> {
        self.shares(|trace| {
            let mut seconds = BTreeMap::new();
            let ends = trace.newest().skip(1).map(|row| row.at).chain([self.end]);
            for (row, until) in trace.newest().zip(ends) {
                let state = match row.status.as_str() {
                    "Terminating" | GONE => "being deleted".to_owned(),
                    status => format!("{} {status}", row.ready),
                };
                *seconds.entry(state).or_default() += until - row.at;
            }
            seconds
        })
    }

    /// The state whose share of the time is furthest out, given the seconds spent in each.
    fn shares(&self, seconds: impl Fn(&Trace) -> BTreeMap<String, f64>) -> Option<String> {
        let sides = [self.recorded, &self.modelled].map(|side| side.iter().map(&seconds));
        let sides = sides.map(Vec::from_iter);
        let states: BTreeSet<_> = sides.iter().flatten().flat_map(BTreeMap::keys).collect();
        let samples = states.into_iter().map(|state| {
            let share = |pod: &BTreeMap<_, f64>| pod.get(state).map_or(0.0, |time| time / self.end);
            (state, sides.each_ref().map(|side| side.iter().map(share).collect::<Sample>()))
        });
        let (state, [seen, said]) = samples
            .filter(|(_, [recorded, modelled])| shares_differ(recorded, modelled))
            .map(|(state, samples)| (state, samples.map(|sample| 100.0 * sample.mean())))
            .max_by(|(_, a), (_, b)| (a[0] - a[1]).abs().total_cmp(&(b[0] - b[1]).abs()))?;
        Some(format!("{state} for {said:.0}% of the time, not {seen:.0}%"))
    }
}
