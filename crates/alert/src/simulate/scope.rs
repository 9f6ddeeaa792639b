//! Which of a rule's matchers are applied, and which the workload is taken to satisfy.

use promql_parser::label::{METRIC_NAME, MatchOp, Matcher};
use promql_parser::parser::Expr;

use crate::metrics::{Batch, Guess, Metric, Subject, allowlisted};
use crate::promql::rewrite::{Place, each_selector};
use crate::promql::{Selector, metric_name};

/// Prometheus adds the first two to every series, and the Prometheus Operator the others.
const SCRAPE_LABELS: [&str; 4] = ["job", "instance", "endpoint", "service"];
/// What the names of this exporter's usual scrapes have in them, and those of its usual ports.
const SCRAPE_HINTS: [&str; 4] = ["kube-state", "kube_state", "ksm", "kubernetes-service-endpoints"];
const PORT_HINTS: [&str; 2] = ["http", "metrics"];
/// Controllers and Helm add labels with these in their names, which a manifest does not show.
const ADDED_LABELS: [&str; 9] = [
    "_hash",
    "_job_name",
    "_controller_uid",
    "_pod_name",
    "_pod_index",
    "_completion_index",
    "_template_generation",
    "_managed_by",
    "label_topology_",
];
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
    /// Applied, as `job` on a Job's metric is nearly always a slip for `job_name`.
    Slip,
}

impl Treatment {
    fn is_applied(self) -> bool {
        matches!(self, Self::Applied | Self::Slip)
    }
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
    /// Those on `job` that were applied, as they look like slips.
    slips: Vec<Matcher>,
    /// All of them, and whether kube-state-metrics gave the label.
    all: Vec<(Matcher, bool)>,
}

impl Scope {
    /// Takes those that cannot be applied out of `expr`.
    pub(crate) fn take_from(expr: &mut Expr, subject: &Subject) -> Self {
        let mut scope = Self::default();
        each_selector(expr, |selector, place| {
            let Some(metric) = metric_name(selector).and_then(Metric::named) else { return };
            selector.matchers.matchers.retain_mut(|matcher| {
                let treatment = treatment(subject, metric, matcher);
                scope.add(subject, metric, matcher, treatment, place);
                treatment.is_applied() || place.is_absent && aim(subject, metric, matcher)
            });
        });
        scope
    }

    fn add(
        &mut self,
        subject: &Subject,
        metric: Metric,
        matcher: &Matcher,
        treatment: Treatment,
        place: Place,
    ) {
        let name = matcher.name.as_str();
        let picks = !place.excludes && name != METRIC_NAME && !STATE_LABELS.contains(&name);
        let is_added = subject.exporter.labels.contains_key(name);
        // One that is applied to a label which the metric lacks is a mistake, and not to be copied.
        let is_sound = metric.has(name) || is_added || !treatment.is_applied();
        if picks && is_sound && self.all.iter().all(|(known, _)| known != matcher) {
            self.all.push((matcher.clone(), metric.has(name)));
        }
        if treatment == Treatment::Doubted && !self.doubted.contains(matcher) {
            self.doubted.push(matcher.clone());
        }
        if treatment == Treatment::Slip && !self.slips.contains(matcher) {
            self.slips.push(matcher.clone());
        }
        if !treatment.is_applied() && !self.assumed.contains(matcher) {
            // All these metrics come from one job, so naming it leaves out no pod.
            if place.excludes && !SCRAPE_LABELS.contains(&name) {
                self.exclusions.push(matcher.clone());
            }
            self.assumed.push(matcher.clone());
        }
    }

    pub(crate) fn assumed(&self) -> &[Matcher] {
        &self.assumed
    }

    pub(crate) fn doubted(&self) -> &[Matcher] {
        &self.doubted
    }

    pub(crate) fn slips(&self) -> &[Matcher] {
        &self.slips
    }

    /// Whether a matcher that is taken to match may leave out the other workloads of a namespace.
    pub(crate) fn picks_workloads(&self) -> bool {
        let is_wider = |name: &str| {
            name == "namespace" || name.contains("cluster") || SCRAPE_LABELS.contains(&name)
        };
        self.assumed.iter().any(|matcher| !is_wider(&matcher.name))
    }

    pub(crate) fn picks_namespaces(&self) -> bool {
        self.all.iter().any(|(one, _)| one.name == "namespace" && !one.is_match(""))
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

fn treatment(subject: &Subject, metric: Metric, matcher: &Matcher) -> Treatment {
    let label = matcher.name.as_str();
    let applied_if = |holds| if holds { Treatment::Applied } else { Treatment::Assumed };
    if label == METRIC_NAME || STATE_LABELS.contains(&label) {
        return Treatment::Applied;
    }
    if !metric.has(label) {
        return treatment_if_lacking(subject, metric, matcher);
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
        ("schedule" | "concurrency_policy", None) => !subject.makes_up(label),
        (label, None) => ["type", "restart_policy"].contains(&label),
    })
}

/// For a label that only the scrape can give the metric.
fn treatment_if_lacking(subject: &Subject, metric: Metric, matcher: &Matcher) -> Treatment {
    let label = matcher.name.as_str();
    let mentions = |names: &[&str]| names.iter().any(|name| matcher.value.contains(name));
    let is_strict = subject.exporter.strict_labels || subject.guess == Guess::Absent;
    let is_scrapes = SCRAPE_LABELS.contains(&label);
    let needs_label = !matcher.is_match("");
    let is_jobs = label == "job" && matches!(metric.kind(), Some("Job" | "CronJob"));
    let is_usual = matcher.is_match(EXPORTERS[0])
        || needs_label && mentions(&SCRAPE_HINTS)
        || label == "endpoint" && mentions(&PORT_HINTS);
    match label {
        _ if subject.exporter.labels.contains_key(label) => Treatment::Applied,
        _ if EXPORTER_LABELS.contains(&label) && mentions(&EXPORTERS) => Treatment::Assumed,
        _ if EXPORTER_LABELS.contains(&label) => Treatment::Applied,
        "job" if !needs_label && !matcher.is_match(EXPORTERS[0]) => Treatment::Applied,
        _ if is_scrapes && is_usual => Treatment::Assumed,
        _ if is_strict => Treatment::Applied,
        _ if !needs_label => Treatment::Assumed,
        _ if is_jobs && subject.guess == Guess::Likeliest => Treatment::Slip,
        _ => Treatment::Doubted,
    }
}

/// Every value that a label of this metric has, if the manifest or the scenario settles it.
fn stated(subject: &Subject, metric: Metric, label: &str) -> Option<Vec<String>> {
    let knows_owner = match metric {
        Metric::Workload(_) => subject.stated.kind.is_some() || subject.is_cron_job(),
        _ => subject.kind().is_some() && !subject.is_custom(),
    };
    let (owner_kind, owner_name) = match metric.object() {
        None => subject.owner(Batch::FIRST),
        Some((kind, _)) if subject.kind() == Some(kind) => ("", String::new()),
        Some(_) => (subject.kind().unwrap_or_default(), subject.name().to_owned()),
    };
    Some(match label {
        _ if subject.makes_up(label) => return None,
        "namespace" => vec![subject.namespace().to_owned()],
        "container" => subject.scenario.containers.iter().map(|one| one.name.clone()).collect(),
        "image_spec" => subject.scenario.containers.iter().map(|one| one.image.clone()).collect(),
        "pod" => subject.pod_names().collect(),
        "owner_kind" | "created_by_kind" if knows_owner => vec![owner_kind.to_owned()],
        "owner_name" | "created_by_name" if knows_owner => vec![owner_name],
        _ if metric.object().is_some_and(|(_, own)| own == label) => {
            vec![metric.object_name(subject, Batch::FIRST)?]
        }
        _ => {
            let mut labels = allowlisted(metric.stated_labels(subject)?);
            let is_open = !label.starts_with("label_")
                || ADDED_LABELS.iter().any(|part| label.contains(part));
            match labels.find(|(name, _)| name == label) {
                Some((_, value)) => vec![value.to_owned()],
                None if is_open => return None,
                None => vec![String::new()],
            }
        }
    })
}

/// `absent` copies a matcher's value into its result, so that must be the one that the series have.
fn aim(subject: &Subject, metric: Metric, matcher: &mut Matcher) -> bool {
    let labels = metric.object_labels(subject, None, Batch::FIRST);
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
    pub(crate) fn contradiction(&self, subject: &Subject) -> Option<String> {
        self.matchers.iter().filter(|matcher| self.metric.has(&matcher.name)).find_map(|matcher| {
            let label = &matcher.name;
            let values = stated(subject, self.metric, &matcher.name)?;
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
    pub(crate) fn picks_a_later_replica(&self, subject: &Subject) -> bool {
        subject
            .pod_names()
            .position(|name| self.accepts("pod", &name))
            .is_some_and(|first| first > 0)
    }
}
