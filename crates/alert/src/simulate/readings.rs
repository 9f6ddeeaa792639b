//! What the input leaves open, and what a rule does if that is the other way.

use std::collections::BTreeMap;

use crashloop_analysis::output::words::some_of;
use crashloop_analysis::{Case, Error, Result, Sampling};
use crashloop_kernel::{Container, Deployment, Setup, Workload};
use promql_parser::label::{MatchOp, Matcher};

use super::caveats::Conduct;
use super::firing::{Firing, Verdict};
use super::kinds::controllers;
use super::not_checked::Checked;
use super::plan::Plan;
use crate::metrics::{Controller, Exporter, Guess, MOST_REPLICAS, Stated, Subject};
use crate::rules::Rule;

/// Another reading rests on no more trials than this, unless a number was asked for.
const TRIALS: u64 = 200;
/// Stands for "several", where nothing says how many pods there are.
pub(crate) const SEVERAL: u32 = 10;

/// What is found out about a rule in each reading.
pub(crate) trait Comparable {
    /// Whether a reader would take them for different answers. Chance alone does not do that.
    fn differs_from(&self, other: &Self) -> bool;
    fn is_silent(&self) -> bool;
}

impl Comparable for Conduct {
    fn differs_from(&self, other: &Self) -> bool {
        let own = &self.firing;
        let others = &other.firing;
        let shares = |one: &Firing| [one.probability, one.flap_probability, one.lapse_probability];
        let gaps = shares(own).into_iter().zip(shares(others)).map(|(a, b)| (a - b).abs());
        let is_sooner_or_later =
            own.first_seconds.zip(others.first_seconds).is_some_and(|(a, b)| {
                // The medians are far apart, and not only for the width of their ranges.
                let gap = (a.p50 - b.p50).abs();
                gap > (a.p50 / 4.0).max(60.0).max((a.p95 - a.p5) / 2.0)
            });
        own.verdict != others.verdict && gaps.fold(0.0, f64::max) > 0.1
            || own.verdict != Verdict::Sometimes && is_sooner_or_later
            || self.caveats.fires_when_healthy() != other.caveats.fires_when_healthy()
    }

    fn is_silent(&self) -> bool {
        self.firing.verdict == Verdict::Silent
    }
}

/// What a rule does in a less likely reading of the input.
#[derive(Clone, Debug)]
pub(crate) struct Alternative<T> {
    /// What holds in it, as a clause that names the flags which choose it.
    pub condition: String,
    /// What must hold instead for the rule to fire at all, likewise.
    pub only_if: Option<String>,
    /// Whether an expectation must hold in it. Otherwise it is another scenario, and only of interest.
    pub is_required: bool,
    pub differs: bool,
    pub found: Checked<T>,
}

/// Something that the input leaves open.
#[derive(Clone, Debug)]
enum Doubt {
    /// One that every command has, with its condition.
    Case(String),
    LabelsAreAbsent,
    /// `job` is no slip for `job_name`.
    LabelsArePresent,
    HasSeveralPods,
    HasNeighbours,
    IsRollout,
}

/// A workload in its likeliest reading, and in each other one.
pub(crate) struct Readings {
    pub likeliest: Subject,
    others: Vec<(Doubt, Subject)>,
}

impl Readings {
    /// Those of a case, under an example of `controller` if there is one.
    pub(crate) fn of(
        case: &Case,
        exporter: &Exporter,
        is_rollout: bool,
        controller: Option<Controller>,
    ) -> Result<Self> {
        let subject = |case: &Case| {
            let own = Subject::of(case, exporter)?;
            let subject = match controller {
                Some(controller) => own.under(controller)?,
                None if is_rollout && own.kind().is_none() => own.under(Controller::Deployment)?,
                None => own,
            };
            let has_rollout = subject.scenario.workload.has_rollout();
            if is_rollout && !has_rollout && controller.is_none() {
                let kind = subject.kind().unwrap_or("Pod");
                return Err(Error::flag(
                    "rollout",
                    format!("a {kind} has no rollout; leave it out"),
                ));
            }
            Ok(Subject { is_update: is_rollout && has_rollout, ..subject })
        };
        let mut readings = Self::around(subject(case)?)?;
        for other in case.alternatives().iter().rev() {
            let doubt = Doubt::Case(format!("{} ({})", other.condition, other.flags));
            readings.others.insert(0, (doubt, subject(&other.case)?));
        }
        let own = &readings.likeliest;
        if own.guesses_replicas() {
            readings.others.push((Doubt::HasSeveralPods, own.with_replicas(SEVERAL)?));
        }
        let is_new = !own.is_update && own.scenario.broken_at.is_none();
        if is_new && own.scenario.workload.has_rollout() && own.replicas() <= MOST_REPLICAS {
            readings.others.push((Doubt::IsRollout, Subject { is_update: true, ..own.clone() }));
        }
        Ok(readings)
    }

    pub(crate) fn certain(likeliest: Subject) -> Self {
        Self { likeliest, others: Vec::new() }
    }

    /// Those that leave the workload as it is, and differ in what else Prometheus has.
    pub(crate) fn around(likeliest: Subject) -> Result<Self> {
        let guessing = |guess| Subject { guess, ..likeliest.clone() };
        let neighbour = Some(Box::new(neighbour(&likeliest)?));
        let others = vec![
            (Doubt::LabelsAreAbsent, guessing(Guess::Absent)),
            (Doubt::LabelsArePresent, guessing(Guess::Present)),
            (Doubt::HasNeighbours, Subject { neighbour, ..likeliest.clone() }),
        ];
        Ok(Self { likeliest, others })
    }

    /// For each rule, with what was found in the likeliest reading, what `measure` finds in each
    /// other reading that bears on it.
    pub(crate) fn alternatives<T: Comparable>(
        &self,
        rules: &[Option<(&Plan, &T)>],
        sampling: &Sampling,
        measure: impl Fn(&Subject, &[&Rule], &Sampling) -> Result<Vec<Checked<T>>>,
    ) -> Result<Vec<Vec<Alternative<T>>>> {
        let sampling = sampling.by_default_at_most(TRIALS);
        let mut all: Vec<_> = rules.iter().map(|_| Vec::new()).collect();
        for (doubt, subject) in &self.others {
            let affected = rules.iter().enumerate().filter_map(|(index, rule)| {
                let (plan, own) = (*rule)?;
                Some((index, plan, own, doubt.condition(plan)?))
            });
            let affected: Vec<_> = affected.collect();
            if affected.is_empty() {
                continue;
            }
            let rules: Vec<_> = affected.iter().map(|(_, plan, ..)| plan.rule).collect();
            let found = measure(subject, &rules, &sampling)?;
            for ((index, plan, own, condition), found) in affected.into_iter().zip(found) {
                let silences = !own.is_silent() && found.as_ref().is_ok_and(T::is_silent);
                all[index].push(Alternative {
                    condition,
                    only_if: doubt.opposite(plan).filter(|_| silences),
                    is_required: doubt.is_required(plan),
                    differs: found.as_ref().map_or(true, |found| own.differs_from(found)),
                    found,
                });
            }
        }
        Ok(all)
    }
}

impl Doubt {
    /// What holds in its reading, if that can change what the rule does.
    fn condition(&self, plan: &Plan) -> Option<String> {
        match self {
            Self::Case(condition) => Some(condition.clone()),
            Self::LabelsAreAbsent => {
                let labels = listed(plan.scope.doubted())
                    .map(|labels| format!("your scrape does not add {labels} (--strict-labels)"));
                let metrics = listed(&plan.unlisted_metrics())
                    .map(|metrics| format!("kube-state-metrics has no allowlist for {metrics}"));
                both(labels, metrics)
            }
            Self::LabelsArePresent => scrape_adds(plan.scope.slips()),
            Self::HasSeveralPods => (plan.sight.has_all_pods)
                .then(|| format!("the workload has {SEVERAL} pods (--replicas {SEVERAL})")),
            Self::HasNeighbours => (plan.mixes_workloads() && !plan.scope.picks_workloads())
                .then(|| format!("{SEVERAL} healthy pods of another workload count too")),
            // Only a Deployment's update is sure to make a pod that is just like a new workload's.
            Self::IsRollout => (plan.sight.has_all_pods
                || plan.subject.kind() != Some("Deployment"))
            .then(|| "the failure comes with a rolling update (--rollout)".to_owned()),
        }
    }

    /// What holds in the likeliest reading instead, if that is worth leading with.
    fn opposite(&self, plan: &Plan) -> Option<String> {
        match self {
            Self::LabelsAreAbsent => {
                let metrics = listed(&plan.unlisted_metrics()).map(|metrics| {
                    format!("kube-state-metrics has an allowlist for {metrics} (--allowlist)")
                });
                both(scrape_adds(plan.scope.doubted()), metrics)
            }
            Self::HasNeighbours if self.is_required(plan) => {
                Some("the cluster has no other workload; narrow it with a matcher".to_owned())
            }
            _ => None,
        }
    }

    fn is_required(&self, plan: &Plan) -> bool {
        match self {
            Self::Case(_)
            | Self::LabelsAreAbsent
            | Self::LabelsArePresent
            | Self::HasSeveralPods => true,
            // A namespace may hold one workload, and a cluster never does.
            Self::HasNeighbours => plan.mixes_namespaces(),
            Self::IsRollout => false,
        }
    }
}

fn listed(items: &[impl ToString]) -> Option<String> {
    (!items.is_empty()).then(|| some_of(items.iter().map(ToString::to_string)))
}

fn both(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}, and {second}"))
}

fn scrape_adds(matchers: &[Matcher]) -> Option<String> {
    let flags = matchers.iter().map(|matcher| {
        let value = if matcher.op == MatchOp::Equal { &matcher.value } else { "VALUE" };
        format!("--label {}={}", matcher.name, shlex::try_quote(value).unwrap_or_default())
    });
    let flags = flags.collect::<Vec<_>>().join(" ");
    listed(matchers).map(|labels| format!("your scrape adds {labels} ({flags})"))
}

/// A healthy workload with other names, in the same namespace, and of the same kind if it can be.
fn neighbour(subject: &Subject) -> Result<Subject> {
    const NAME: &str = "unrelated";
    let other = subject.changed(|setup| {
        let own = std::mem::replace(setup, Setup::new(vec![Container::new(NAME)])).workload;
        setup.workload =
            if own.has_rollout() { own } else { Workload::Deployment(Deployment::default()) };
        setup.workload.set_replicas(SEVERAL);
    })?;
    let namespace = subject.stated.namespace.clone();
    let stated = Stated { name: Some(NAME.into()), namespace, ..Stated::default() };
    Ok(Subject { stated, is_update: false, ..other })
}

/// What `find` gives for each rule, in order. It is asked once for each workload, with the rules
/// that are for it: where only flags describe the pod, a rule gets the kind that it reads.
pub(crate) fn by_workload<T>(
    case: &Case,
    exporter: &Exporter,
    is_rollout: bool,
    rules: &[Rule],
    mut find: impl FnMut(&Readings, &[&Rule]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let workload = &case.scenario().workload;
    let takes = |controller: &Controller| match (&case.manifest, workload) {
        // No schedule would be a fair guess.
        (None, Workload::Pod) => *controller != Controller::CronJob,
        (None, Workload::Deployment(_)) => {
            !matches!(controller, Controller::CronJob | Controller::Deployment)
        }
        // A dumped pod names only its ReplicaSet, which is nearly always a Deployment's.
        (Some(manifest), Workload::ReplicaSet(_)) => {
            manifest.kind == "Pod" && *controller == Controller::Deployment
        }
        _ => false,
    };
    let mut groups: BTreeMap<Option<Controller>, Vec<usize>> = BTreeMap::new();
    for (index, rule) in rules.iter().enumerate() {
        let about = controllers(rule);
        let controller =
            about.possible.first().copied().filter(|first| about.are_read && takes(first));
        groups.entry(controller).or_default().push(index);
    }
    let mut found = Vec::new();
    for (controller, indices) in groups {
        let readings = Readings::of(case, exporter, is_rollout, controller)?;
        let own: Vec<_> = indices.iter().map(|&index| &rules[index]).collect();
        found.extend(indices.into_iter().zip(find(&readings, &own)?));
    }
    found.sort_by_key(|&(index, _)| index);
    Ok(found.into_iter().map(|(_, one)| one).collect())
}
