//! One metric, whatever object it is about.

use std::collections::BTreeMap;
use std::fmt;

use crashloop_kernel::{PodId, Role};

use super::container::Field;
use super::family::{Emit, PodView, WorkloadView, allowlisted};
use super::{pod, workload};
use crate::metrics::labels::Labels;
use crate::metrics::subject::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    /// `init` metrics cover init containers and sidecars, and the others regular containers.
    Container { init: bool, field: Field },
    /// An index into [`pod::FAMILIES`].
    Pod(usize),
    /// An index into [`workload::FAMILIES`].
    Workload(usize),
}

impl Metric {
    pub(crate) const PHASE: Self = Self::Pod(0);
    pub(crate) const COUNT: usize =
        2 * Field::ALL.len() + pod::FAMILIES.len() + workload::FAMILIES.len();

    pub(crate) fn named(name: &str) -> Option<Self> {
        let of_container = |(prefix, init): (&str, bool)| {
            let suffix = name.strip_prefix(prefix)?;
            let &(field, _) = Field::ALL.iter().find(|(_, known)| *known == suffix)?;
            Some(Self::Container { init, field })
        };
        let prefixes = [("kube_pod_container_", false), ("kube_pod_init_container_", true)];
        (prefixes.into_iter().find_map(of_container))
            .or_else(|| pod::FAMILIES.iter().position(|one| one.name == name).map(Self::Pod))
            .or_else(|| {
                workload::FAMILIES.iter().position(|one| one.name == name).map(Self::Workload)
            })
    }

    /// The metric that reports `field` for a container in this role.
    pub(crate) fn of(role: Role, field: Field) -> Self {
        Self::Container { init: role != Role::App, field }
    }

    /// A different number below [`Self::COUNT`] for each metric.
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Pod(index) => index,
            Self::Workload(index) => pod::FAMILIES.len() + index,
            Self::Container { init, field } => {
                Self::COUNT - 1 - 2 * field as usize - usize::from(init)
            }
        }
    }

    pub(crate) fn field(self) -> Option<Field> {
        match self {
            Self::Container { field, .. } => Some(field),
            Self::Pod(_) | Self::Workload(_) => None,
        }
    }

    /// Whether it says anything about a container in this role.
    pub(crate) fn covers(self, role: Role) -> bool {
        self.field().is_none_or(|field| self == Self::of(role, field))
    }

    /// Unless it is about pods, the kind of its object and the label that names that.
    pub(crate) fn object(self) -> Option<(&'static str, &'static str)> {
        let Self::Workload(index) = self else { return None };
        let name = workload::FAMILIES[index].name;
        let &(_, kind, label) =
            workload::OBJECTS.iter().find(|(start, ..)| name.starts_with(start))?;
        Some((kind, label))
    }

    /// The name of its object, if that is the workload or the owner of its pods.
    pub(crate) fn object_name(self, subject: Subject) -> Option<String> {
        let ((kind, _), (owner_kind, owner_name)) = (self.object()?, subject.owner());
        let is_workload = || (subject.kind() == Some(kind)).then(|| subject.name().to_owned());
        if kind == owner_kind { Some(owner_name) } else { is_workload() }
    }

    /// The labels that tell the series of one object apart.
    pub(crate) fn own_labels(self) -> &'static [&'static str] {
        match self {
            Self::Container { init, field } => field.labels(init),
            Self::Pod(index) => pod::FAMILIES[index].labels,
            Self::Workload(index) => workload::FAMILIES[index].labels,
        }
    }

    /// If it is there only for an allowlist of labels or annotations, how their names start.
    pub(crate) fn allowlist(self) -> Option<&'static str> {
        let name = match self {
            Self::Container { .. } => return None,
            Self::Pod(index) => pod::FAMILIES[index].name,
            Self::Workload(index) => workload::FAMILIES[index].name,
        };
        let all = [("_labels", "label_"), ("_annotations", "annotation_")];
        all.into_iter().find(|(end, _)| name.ends_with(end)).map(|(_, start)| start)
    }

    /// The Kubernetes labels that it carries.
    pub(crate) fn stated_labels(self, subject: Subject<'_>) -> Option<&BTreeMap<String, String>> {
        let metadata = subject.metadata;
        let labels = if self.object().is_some() { &metadata.labels } else { &metadata.pod_labels };
        (self.allowlist() == Some("label_")).then_some(labels)
    }

    /// Whether kube-state-metrics gives it this label.
    pub(crate) fn has(self, label: &str) -> bool {
        let names_object =
            self.object().map_or(["pod", "uid"].contains(&label), |(_, own)| own == label);
        names_object
            || label == "namespace"
            || self.own_labels().contains(&label)
            || self.allowlist().is_some_and(|start| label.starts_with(start))
    }

    /// The labels on all its series about a pod, or with `None` about the workload.
    pub(crate) fn object_labels(self, subject: Subject, pod: Option<PodId>) -> Labels {
        let mut labels = Labels::default();
        labels.set("job", "kube-state-metrics");
        labels.set("instance", "kube-state-metrics:8080");
        labels.set("namespace", subject.namespace());
        if let Some(pod) = pod {
            labels.set("pod", &subject.pod_name(pod));
            labels.set("uid", &format!("uid-{}", pod.serial));
        }
        if let Some(((_, label), name)) = self.object().zip(self.object_name(subject)) {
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
            Self::Workload(_) => {}
        }
    }

    /// Hands over each sample that a scrape finds for the workload.
    pub(crate) fn read_workload(self, workload: &WorkloadView, emit: Emit) {
        if let Self::Workload(index) = self {
            (workload::FAMILIES[index].read)(workload, emit);
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Container { init, field } => {
                let init = if init { "init_" } else { "" };
                write!(f, "kube_pod_{init}container_{}", Field::ALL[field as usize].1)
            }
            Self::Pod(index) => f.write_str(pod::FAMILIES[index].name),
            Self::Workload(index) => f.write_str(workload::FAMILIES[index].name),
        }
    }
}
