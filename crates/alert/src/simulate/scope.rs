//! Which of a rule's matchers are applied, and which the workload is taken to satisfy.

use crashloop_kernel::{Deployment, PodId};
use promql_parser::label::{METRIC_NAME, MatchOp, Matcher};
use promql_parser::parser::Expr;

use crate::metrics::subject::Subject;
use crate::metrics::{Metric, allowlisted};
use crate::promql::rewrite::{Place, each_selector};
use crate::promql::{Selector, metric_name};

/// Prometheus adds the first two to every series, and the Prometheus Operator the others.
const SCRAPE_LABELS: [&str; 4] = ["job", "instance", "endpoint", "service"];
/// These say what state an object is in, and not which it is.
const STATE_LABELS: [&str; 4] = ["reason", "phase", "condition", "status"];
/// A scrape can add these only with the names of the exporter's own pod.
const EXPORTER_LABELS: [&str; 3] = ["container", "pod", "uid"];
const EXPORTERS: [&str; 2] = ["kube-state-metrics", "kube-rbac-proxy"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    Applied,
    Assumed,
    /// Assumed, though it needs a label that only a scrape of the user's own can add.
    Doubted,
}

/// The matchers that say which workloads a rule is for.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    /// Those that the workload is taken to satisfy.
    assumed: Vec<Matcher>,
    /// Of those, the ones that need a label which the metric lacks.
    doubted: Vec<Matcher>,
    /// Of those, the ones found on the right of an `unless`, and not before it.
    exclusions: Vec<Matcher>,
    /// All of them, and whether kube-state-metrics gave the label.
    all: Vec<(Matcher, bool)>,
}

impl Scope {
    /// Takes those that cannot be applied out of `expr`.
    pub(crate) fn take_from(expr: &mut Expr, subject: Subject, strict_labels: bool) -> Self {
        let mut scope = Self::default();
        each_selector(expr, |selector, place| {
            let Some(metric) = metric_name(selector).and_then(Metric::named) else { return };
            selector.matchers.matchers.retain_mut(|matcher| {
                let treatment = treatment(subject, metric, matcher, strict_labels);
                scope.add(metric, matcher, treatment, place);
                treatment == Treatment::Applied || place.is_absent && aim(subject, metric, matcher)
            });
        });
        scope
    }

    fn add(&mut self, metric: Metric, matcher: &Matcher, treatment: Treatment, place: Place) {
        let name = matcher.name.as_str();
        let picks = !place.excludes && name != METRIC_NAME && !STATE_LABELS.contains(&name);
        // One that is applied to a label which the metric lacks is a mistake, and not to be copied.
        let is_sound = metric.has(name) || treatment != Treatment::Applied;
        if picks && is_sound && self.all.iter().all(|(known, _)| known != matcher) {
            self.all.push((matcher.clone(), metric.has(name)));
        }
        if treatment == Treatment::Doubted && !self.doubted.contains(matcher) {
            self.doubted.push(matcher.clone());
        }
        if treatment != Treatment::Applied && !self.assumed.contains(matcher) {
            // All these metrics come from one job, so naming it leaves out no pod.
            if place.excludes && !SCRAPE_LABELS.contains(&name) {
                self.exclusions.push(matcher.clone());
            }
            self.assumed.push(matcher.clone());
        }
    }

    pub(crate) fn assumed(&self) -> Vec<String> {
        self.assumed.iter().map(ToString::to_string).collect()
    }

    pub(crate) fn doubted(&self) -> Vec<String> {
        self.doubted.iter().map(ToString::to_string).collect()
    }

    /// The matchers that pick the same workloads from another metric.
    pub(crate) fn for_metric(&self, metric: Metric) -> Vec<String> {
        let fitting = self.all.iter().filter(|(one, is_own)| !is_own || metric.has(&one.name));
        fitting.map(|(matcher, _)| matcher.to_string()).collect()
    }

    /// Why taking the workload to satisfy every matcher would mislead, if it would.
    pub(crate) fn objection(&self) -> Option<String> {
        if let Some(matcher) = self.exclusions.first() {
            return Some(format!(
                "it leaves out pods with {matcher}, and this pod may or may not be one; give a \
                 manifest that says, or check the rule without that part"
            ));
        }
        let mut pairs = self.assumed.iter().flat_map(|a| self.assumed.iter().map(move |b| (a, b)));
        let (one, other) = pairs.find(|(one, other)| contradicts(one, other))?;
        Some(format!(
            "no pod has both {one} and {other}; give a manifest that says which this one has, or \
             check each part of the rule by itself"
        ))
    }
}

fn treatment(subject: Subject, metric: Metric, matcher: &Matcher, strict: bool) -> Treatment {
    let label = matcher.name.as_str();
    let applied_if = |holds| if holds { Treatment::Applied } else { Treatment::Assumed };
    if label == METRIC_NAME || STATE_LABELS.contains(&label) {
        return Treatment::Applied;
    }
    if !metric.has(label) {
        return match label {
            _ if SCRAPE_LABELS.contains(&label) => Treatment::Assumed,
            _ if EXPORTER_LABELS.contains(&label) => {
                applied_if(!EXPORTERS.iter().any(|name| matcher.value.contains(name)))
            }
            _ if strict || matcher.is_match("") => applied_if(strict),
            _ => Treatment::Doubted,
        };
    }
    let is_exact = matcher.op == MatchOp::Equal;
    let containers = &subject.scenario.containers;
    applied_if(match (label, stated(subject, metric, label)) {
        (_, Some(values)) => {
            let is_generated = |made_up: &String| subject.could_generate(made_up, &matcher.value);
            let is_name =
                !label.starts_with("label_") && !["container", "namespace"].contains(&label);
            !(is_exact && is_name && values.iter().any(is_generated))
        }
        ("container", None) if containers.iter().any(|one| matcher.is_match(&one.name)) => true,
        // Flags describe a Job by its settings, so a pod without those is not a Job's.
        ("owner_kind" | "created_by_kind", None) => {
            let is_plain = subject.kind().is_none();
            let kinds = ["", "ReplicaSet", "StatefulSet", "DaemonSet"];
            is_plain && matcher.is_match("Job") && !kinds.iter().any(|kind| matcher.is_match(kind))
        }
        ("namespace" | "pod" | "container" | "uid", None) => is_exact && matcher.value.is_empty(),
        (label, None) => ["type", "restart_policy"].contains(&label),
    })
}

/// Every value that a label of this metric has, if the manifest or the scenario settles it.
fn stated(subject: Subject, metric: Metric, label: &str) -> Option<Vec<String>> {
    let knows_owner = match metric {
        Metric::Workload(_) => subject.metadata.kind.is_some(),
        _ => subject.kind().is_some() && !subject.is_custom(),
    };
    let (owner_kind, owner_name) = match metric.object() {
        None => subject.owner(),
        Some((kind, _)) if subject.kind() == Some(kind) => ("", String::new()),
        Some(_) => (subject.kind().unwrap_or_default(), subject.name().to_owned()),
    };
    Some(match label {
        _ if subject.makes_up(label) => return None,
        "namespace" => vec![subject.namespace().to_owned()],
        "container" => subject.scenario.containers.iter().map(|one| one.name.clone()).collect(),
        "pod" => pod_names(subject).collect(),
        "owner_kind" | "created_by_kind" if knows_owner => vec![owner_kind.to_owned()],
        "owner_name" | "created_by_name" if knows_owner => vec![owner_name],
        _ if metric.object().is_some_and(|(_, own)| own == label) => {
            vec![metric.object_name(subject)?]
        }
        _ => {
            let mut labels = allowlisted(metric.stated_labels(subject)?);
            vec![labels.find(|(name, _)| name == label)?.1.to_owned()]
        }
    })
}

fn pod_names(subject: Subject) -> impl Iterator<Item = String> {
    (0..subject.replicas().min(100)).map(move |number| {
        let mut pod = PodId::default();
        (pod.slot, pod.serial) = (number, number);
        subject.pod_name(pod)
    })
}

/// `absent` copies a matcher's value into its result, so that must be the one that the series have.
fn aim(subject: Subject, metric: Metric, matcher: &mut Matcher) -> bool {
    let labels = metric.object_labels(subject, None);
    let value = Some(labels.get(&matcher.name)).filter(|value| !value.is_empty());
    value
        .filter(|_| matcher.op == MatchOp::Equal)
        .map(|value| matcher.value = value.into())
        .is_some()
}

fn contradicts(one: &Matcher, other: &Matcher) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "-_|".contains(c);
    one.name == other.name
        && match (&one.op, &other.op) {
            (MatchOp::Equal, _) => !other.is_match(&one.value),
            (MatchOp::Re(_), MatchOp::NotRe(_)) if one.value == other.value => true,
            (MatchOp::Re(_), _) if one.value.chars().all(is_word) => {
                !one.value.split('|').any(|value| other.is_match(value))
            }
            _ => false,
        }
}

impl Selector {
    /// If one of its matchers contradicts the manifest, says so.
    pub(crate) fn contradiction(&self, subject: Subject) -> Option<String> {
        self.matchers.iter().filter(|matcher| self.metric.has(&matcher.name)).find_map(|matcher| {
            let (label, values) = (&matcher.name, stated(subject, self.metric, &matcher.name)?);
            let like = if label == "pod" { " like" } else { "" };
            let own = match values.first()?.as_str() {
                _ if values.iter().any(|value| matcher.is_match(value)) => return None,
                "" => format!("which has no {label}"),
                value => format!("whose {label} is{like} {value}"),
            };
            Some(format!("{matcher} does not match this workload, {own}"))
        })
    }

    /// Whether it passes over the first pod, but not over all.
    pub(crate) fn picks_a_later_replica(&self, subject: Subject) -> bool {
        pod_names(subject)
            .position(|name| self.accepts("pod", &name))
            .is_some_and(|first| first > 0)
    }
}
