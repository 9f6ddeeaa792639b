//! What will kubectl show at a given time?

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use crashloop_kernel::{
    Detail, EventKind, Instant, Phase, Row, Scenario, Span, Timing, TrialSummary,
};
use crashloop_kube::describe::Description;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::limit::finished;
use crate::{Limit, Sampling, Spread};

/// STATUS of a pod that kubectl no longer lists.
const GONE: &str = "Deleted";

/// What one pod looks like.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PodSnapshot {
    /// Its row. STATUS is `Deleted` if the pod has gone and has no replacement.
    pub row: Row,
    /// Its phase.
    pub phase: Phase,
}

/// The figures of [`At`](crate::At).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AtAnswer {
    /// The pod with exact timing, if there is one.
    pub nominal: Option<PodSnapshot>,
    /// RESTARTS.
    pub restarts: Spread,
    /// The share of trials at each restart count.
    pub probabilities: BTreeMap<u32, f64>,
    /// The share of trials with each STATUS, commonest first.
    pub statuses: Vec<(String, f64)>,
    /// A trial with the median restart count, and the commonest STATUS at that count.
    pub typical: (Timing, PodSnapshot),
    /// How many trials the answer rests on.
    pub trials: u32,
    /// RESTARTS with exact timing. Like `restarts` it counts a run from its start, which the pod's
    /// row may show a moment later.
    pub nominal_restarts: Option<u32>,
    /// What `kubectl describe pod` would show, if that was asked for and the pod still exists.
    pub description: Option<Description>,
    pub(super) json: Map<String, Value>,
}

/// The JSON that the command prints.
impl Serialize for AtAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}

/// What the pod looks like at `time`, with all that happens exactly then.
///
/// # Errors
/// If one pod would take too long to follow that far.
pub fn at(scenario: &Scenario, time: Span, sampling: &Sampling) -> Result<AtAnswer, Limit> {
    let now = Instant::at(time);
    let looks = sampling.map(|timing| {
        let (look, summary) = look(scenario, timing, now);
        (look.map(|(restarts, pod)| (restarts, timing, pod)), summary)
    })?;
    let looks: Vec<_> = looks.into_iter().flatten().collect();
    let no_trials = Limit::Zero("the number of trials");
    let restarts =
        sampling.spread(looks.iter().map(|look| f64::from(look.0))).ok_or(no_trials.clone())?;

    let at_median = || looks.iter().filter(|look| f64::from(look.0) == restarts.p50);
    let commonest = ranked(shares(at_median().map(|look| (&*look.2.row.status, 1))));
    let typical =
        at_median().find(|look| commonest.first().is_some_and(|top| top.0 == look.2.row.status));
    let (_, timing, pod) = typical.ok_or(no_trials)?.clone();

    let mut nominal_restarts = None;
    let mut nominal = None;
    if scenario.has_nominal() {
        let (look, summary) = look(scenario, Timing::Nominal, now);
        finished(summary)?;
        (nominal_restarts, nominal) = look.unzip();
    }
    Ok(AtAnswer {
        nominal,
        nominal_restarts,
        restarts,
        probabilities: shares(looks.iter().map(|look| (look.0, 1))),
        statuses: ranked(shares(looks.iter().map(|look| (&*look.2.row.status, 1)))),
        typical: (timing, pod),
        trials: looks.len() as u32,
        description: None,
        json: Map::new(),
    })
}

/// The restart count, with each run counted from its start, and the published pod.
fn look(
    scenario: &Scenario,
    timing: Timing,
    now: Instant,
) -> (Option<(u32, PodSnapshot)>, TrialSummary) {
    let mut pod = None;
    let trial = scenario.track(timing, now, Detail::Statuses, |_, event| {
        if let EventKind::Status(status) = event.kind
            && event.is_followed
        {
            pod = Some(PodSnapshot { row: status.row(scenario, now), phase: status.phase });
        }
        ControlFlow::Continue(())
    });
    if let Some(pod) = pod.as_mut().filter(|_| !trial.tracker().is_listed(now)) {
        pod.row.status = GONE.into();
        pod.row.ready = 0;
    }
    (pod.map(|pod| (trial.tracker().restarts(), pod)), trial.summary())
}

/// The share of the time up to `until` that pods spend with each STATUS, commonest first.
///
/// # Errors
/// If one pod would take too long to follow that far.
pub fn status_shares(
    scenario: &Scenario,
    until: Span,
    sampling: &Sampling,
) -> Result<Vec<(String, f64)>, Limit> {
    let until = Instant::at(until);
    let pods = sampling.map(|timing| {
        let mut spent = BTreeMap::<Cow<'static, str>, u64>::new();
        let mut showing = (Cow::from(GONE), Instant::ZERO);
        let mut show = |status, at: Instant| {
            let (before, since) = std::mem::replace(&mut showing, (status, at));
            *spent.entry(before).or_default() += (at - since).as_millis();
        };
        let summary = scenario.simulate(timing, until, Detail::Statuses, |event| {
            match event.kind {
                _ if !event.is_followed => {}
                EventKind::Status(status) => show(status.row(scenario, event.at).status, event.at),
                EventKind::Deleted { .. } => show(GONE.into(), event.at),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        show(GONE.into(), until);
        (spent, summary)
    })?;
    let spells = pods.iter().flatten().filter(|&(_, &millis)| millis > 0);
    Ok(ranked(shares(spells.map(|(status, &millis)| (&**status, millis)))))
}

fn shares<K: Ord>(weighted: impl Iterator<Item = (K, u64)>) -> BTreeMap<K, f64> {
    let mut sums = BTreeMap::new();
    for (key, weight) in weighted {
        *sums.entry(key).or_insert(0.0) += weight as f64;
    }
    let total: f64 = sums.values().sum();
    sums.values_mut().for_each(|sum| *sum /= total);
    sums
}

fn ranked(shares: BTreeMap<&str, f64>) -> Vec<(String, f64)> {
    let mut ranked: Vec<_> =
        shares.into_iter().map(|(key, share)| (key.to_owned(), share)).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
