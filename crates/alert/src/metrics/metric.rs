//! One metric, whatever object it is about.

use std::collections::BTreeMap;
use std::fmt;

use crashloop_kernel::{PodId, Role};

use super::container::Field;
use super::cron_job::{self, CronJobView};
use super::family::{Emit, PodView, allowlisted};
use super::labels::Labels;
use super::pod;
use super::subject::{Batch, Subject};
use super::workload::{self, WorkloadView};

/// The start of a metric's name, its object's kind, and the label that names the object.
const OBJECTS: [(&str, &str, &str); 6] = [
    ("kube_deployment_", "Deployment", "deployment"),
    ("kube_replicaset_", "ReplicaSet", "replicaset"),
    ("kube_statefulset_", "StatefulSet", "statefulset"),
    ("kube_daemonset_", "DaemonSet", "daemonset"),
    ("kube_job_", "Job", "job_name"),
    ("kube_cronjob_", "CronJob", "cronjob"),
];
/// Rules join these, whose value is always 1, to pick namespaces or to name a team.
const NAMESPACE_METRICS: [&str; 2] = ["kube_namespace_labels", "kube_namespace_annotations"];
/// A metric with one of these in its name says what was asked for, or what a failing pod leaves as
/// it is.
const STEADY: [&str; 10] = [
    "_spec_",
    "_generation",
    "_labels",
    "_annotations",
    "_owner",
    "_info",
    "kube_statefulset_replicas",
    "_desired_number_scheduled",
    "_current_number_scheduled",
    "_misscheduled",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    /// `init` metrics cover init containers and sidecars, and the others regular containers.
    Container { init: bool, field: Field },
    /// An index into [`pod::FAMILIES`].
    Pod(usize),
    /// An index into [`workload::FAMILIES`].
    Workload(usize),
    /// An index into [`cron_job::FAMILIES`].
    CronJob(usize),
    /// An index into [`NAMESPACE_METRICS`].
    Namespace(usize),
}

impl Metric {
    pub(crate) const PHASE: Self = Self::Pod(0);
    pub(crate) const COUNT: usize = Self::Namespace(NAMESPACE_METRICS.len()).index();

    pub(crate) fn named(name: &str) -> Option<Self> {
        let of_container = |(prefix, init): (&str, bool)| {
            let suffix = name.strip_prefix(prefix)?;
            let &(field, _) = Field::ALL.iter().find(|(_, known)| *known == suffix)?;
            Some(Self::Container { init, field })
        };
        let prefixes = [("kube_pod_container_", false), ("kube_pod_init_container_", true)];
        let mut others = ((0..pod::FAMILIES.len()).map(Self::Pod))
            .chain((0..workload::FAMILIES.len()).map(Self::Workload))
            .chain((0..cron_job::FAMILIES.len()).map(Self::CronJob))
            .chain((0..NAMESPACE_METRICS.len()).map(Self::Namespace));
        (prefixes.into_iter().find_map(of_container))
            .or_else(|| others.find(|metric| metric.name() == name))
    }

    /// Its name, or for a container's metric the end of that.
    fn name(self) -> &'static str {
        match self {
            Self::Container { field, .. } => Field::ALL[field as usize].1,
            Self::Pod(index) => pod::FAMILIES[index].name,
            Self::Workload(index) => workload::FAMILIES[index].name,
            Self::CronJob(index) => cron_job::FAMILIES[index].name,
            Self::Namespace(index) => NAMESPACE_METRICS[index],
        }
    }

    /// The metric that reports `field` for a container in this role.
    pub(crate) fn of(role: Role, field: Field) -> Self {
        Self::Container { init: role != Role::App, field }
    }

    /// A different number below [`Self::COUNT`] for each metric.
    pub(crate) const fn index(self) -> usize {
        match self {
            Self::Container { init, field } => 2 * field as usize + init as usize,
            Self::Pod(index) => 2 * Field::ALL.len() + index,
            Self::Workload(index) => Self::Pod(pod::FAMILIES.len()).index() + index,
            Self::CronJob(index) => Self::Workload(workload::FAMILIES.len()).index() + index,
            Self::Namespace(index) => Self::CronJob(cron_job::FAMILIES.len()).index() + index,
        }
    }

    pub(crate) fn field(self) -> Option<Field> {
        if let Self::Container { field, .. } = self { Some(field) } else { None }
    }

    pub(crate) fn is_of_namespace(self) -> bool {
        matches!(self, Self::Namespace(_))
    }

    /// Whether no failure that is simulated changes it.
    pub(crate) fn is_steady(self) -> bool {
        STEADY.iter().any(|part| self.name().contains(part))
    }

    /// Whether it says anything about a container in this role.
    pub(crate) fn covers(self, role: Role) -> bool {
        self.field().is_none_or(|field| self == Self::of(role, field))
    }

    /// If it is about a workload, the kind of that and the label that names it.
    pub(crate) fn object(self) -> Option<(&'static str, &'static str)> {
        let &(_, kind, label) =
            OBJECTS.iter().find(|(start, ..)| self.name().starts_with(start))?;
        Some((kind, label))
    }

    pub(crate) fn kind(self) -> Option<&'static str> {
        self.object().map(|(kind, _)| kind)
    }

    /// The name of its object, if that is the workload or the owner of its pods.
    pub(crate) fn object_name(self, subject: &Subject, batch: Batch) -> Option<String> {
        let kind = self.kind()?;
        match subject.owner(batch) {
            (owner_kind, name) if owner_kind == kind => Some(name),
            _ => (subject.kind() == Some(kind)).then(|| subject.name().to_owned()),
        }
    }

    /// Whether its object is the workload, or the owner of its pods.
    pub(crate) fn is_about(self, subject: &Subject) -> bool {
        self.object_name(subject, Batch::FIRST).is_some()
    }

    /// The labels that tell the series of one object apart.
    pub(crate) fn own_labels(self) -> &'static [&'static str] {
        match self {
            Self::Container { init, field } => field.labels(init),
            Self::Pod(index) => pod::FAMILIES[index].labels,
            Self::Workload(index) => workload::FAMILIES[index].labels,
            Self::CronJob(index) => cron_job::FAMILIES[index].labels,
            Self::Namespace(_) => &[],
        }
    }

    /// If it is there only for an allowlist of labels or annotations, how their names start.
    pub(crate) fn allowlist(self) -> Option<&'static str> {
        let all = [("_labels", "label_"), ("_annotations", "annotation_")];
        all.into_iter().find(|(end, _)| self.name().ends_with(end)).map(|(_, start)| start)
    }

    /// The Kubernetes labels that it carries, if a manifest states them.
    pub(crate) fn stated_labels(self, subject: &Subject) -> Option<&BTreeMap<String, String>> {
        let stated = &subject.stated;
        let labels = match self {
            Self::Namespace(_) => return None,
            Self::Container { .. } | Self::Pod(_) => &stated.pod_labels,
            Self::Workload(_) if self.kind() == Some("Job") => &stated.job_labels,
            Self::Workload(_) | Self::CronJob(_) => &stated.labels,
        };
        (self.allowlist() == Some("label_") && stated.kind.is_some()).then_some(labels)
    }

    /// Whether kube-state-metrics gives it this label.
    pub(crate) fn has(self, label: &str) -> bool {
        let names_object = match self {
            Self::Container { .. } | Self::Pod(_) => ["pod", "uid"].contains(&label),
            _ => self.object().is_some_and(|(_, own)| own == label),
        };
        names_object
            || label == "namespace"
            || self.own_labels().contains(&label)
            || self.allowlist().is_some_and(|start| label.starts_with(start))
    }

    /// The labels on all its series about a pod, or with `None` about another object.
    pub(crate) fn object_labels(
        self,
        subject: &Subject,
        pod: Option<PodId>,
        batch: Batch,
    ) -> Labels {
        let mut labels = Labels::default();
        labels.set("job", "kube-state-metrics");
        labels.set("instance", "kube-state-metrics:8080");
        for (name, value) in subject.exporter.labels.iter().filter(|(name, _)| !self.has(name)) {
            labels.set(name, value);
        }
        labels.set("namespace", subject.namespace());
        if let Some(pod) = pod {
            labels.set("pod", &subject.pod_name(pod, batch));
            labels.set("uid", &format!("{}-uid-{}", subject.name(), pod.serial));
        }
        if let Some(((_, label), name)) = self.object().zip(self.object_name(subject, batch)) {
            labels.set(label, &name);
        }
        let stated = self.stated_labels(subject).filter(|stated| !stated.is_empty());
        match (stated, self.allowlist()) {
            (Some(stated), _) => {
                allowlisted(stated).for_each(|(name, value)| labels.set(&name, value))
            }
            // Whatever is on the allowlist keeps it from joining another metric without `on`.
            (None, Some(start)) => labels.set(&format!("{start}example"), "example"),
            (None, None) => {}
        }
        labels
    }

    /// Hands over each sample that a scrape finds for this pod.
    pub(crate) fn read_pod(self, pod: &PodView, emit: Emit) {
        match self {
            Self::Container { field, .. } => {
                let all = pod.subject.scenario.containers.iter().zip(&pod.status.containers);
                for (container, status) in all.filter(|(container, _)| self.covers(container.role))
                {
                    field.read(pod, container, status, emit);
                }
            }
            Self::Pod(index) => (pod::FAMILIES[index].read)(pod, emit),
            Self::Workload(_) | Self::CronJob(_) | Self::Namespace(_) => {}
        }
    }

    /// Hands over each sample that a scrape finds for the workload.
    pub(crate) fn read_workload(self, workload: &WorkloadView, emit: Emit) {
        if let Self::Workload(index) = self {
            (workload::FAMILIES[index].read)(workload, emit);
        }
    }

    pub(crate) fn read_cron_job(self, cron_job: &CronJobView, emit: Emit) {
        if let Self::CronJob(index) = self {
            (cron_job::FAMILIES[index].read)(cron_job, emit);
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Container { init: true, .. } => f.write_str("kube_pod_init_container_")?,
            Self::Container { init: false, .. } => f.write_str("kube_pod_container_")?,
            _ => {}
        }
        f.write_str(self.name())
    }
}
