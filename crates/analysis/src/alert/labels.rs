//! The labels of the pod's series, as a fixed table that needs no allocation.

use std::borrow::Cow;

use crashloop_kernel::Scenario;

/// A label that kube-state-metrics or its scrape puts on a series. The metric's name is not one:
/// alerts and vector matching both leave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Label {
    Condition,
    Container,
    Instance,
    Job,
    Namespace,
    Phase,
    Pod,
    Reason,
    Uid,
}

impl Label {
    const ALL: [(Self, &'static str); 9] = [
        (Self::Condition, "condition"),
        (Self::Container, "container"),
        (Self::Instance, "instance"),
        (Self::Job, "job"),
        (Self::Namespace, "namespace"),
        (Self::Phase, "phase"),
        (Self::Pod, "pod"),
        (Self::Reason, "reason"),
        (Self::Uid, "uid"),
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|&(label, _)| label)
    }

    pub(super) fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it tells what state the pod is in.
    pub(super) fn is_state(self) -> bool {
        matches!(self, Self::Condition | Self::Phase | Self::Reason)
    }

    /// Whether it can differ between two series of one trial.
    pub(super) fn varies(self) -> bool {
        !matches!(self, Self::Instance | Self::Job | Self::Namespace)
    }
}

/// A set of [`Label`]s, as `by`, `without`, `on` and `ignoring` name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct LabelSet(u16);

impl LabelSet {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self(u16::MAX);

    /// Names that no series has are left out, as they neither group nor part any two series.
    pub(super) fn of(names: &[String]) -> Self {
        let labels = names.iter().filter_map(|name| Label::named(name));
        Self(labels.fold(0, |set, label| set | 1 << label as u16))
    }

    pub(super) fn complement(self) -> Self {
        Self(!self.0)
    }

    pub(super) fn contains(self, label: Label) -> bool {
        self.0 & 1 << label as u16 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Value {
    Absent,
    Text(&'static str),
    /// An index into the scenario's containers.
    Container(usize),
    /// The serial number of a pod.
    Pod(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Labels([Value; Label::ALL.len()]);

impl Labels {
    const NONE: Self = Self([Value::Absent; Label::ALL.len()]);

    /// The labels on every series about one pod.
    pub(super) fn of_pod(name: u32, uid: u32) -> Self {
        Self::NONE
            .with(Label::Instance, Value::Text("kube-state-metrics:8080"))
            .with(Label::Job, Value::Text("kube-state-metrics"))
            .with(Label::Namespace, Value::Text("default"))
            .with(Label::Pod, Value::Pod(name))
            .with(Label::Uid, Value::Pod(uid))
    }

    pub(super) fn with(mut self, label: Label, value: Value) -> Self {
        self.0[label as usize] = value;
        self
    }

    /// These labels, with those in `set` as `other` has them.
    pub(super) fn taking(self, set: LabelSet, other: &Self) -> Self {
        let taken = Label::ALL.iter().filter(|(label, _)| set.contains(*label));
        taken.fold(self, |labels, &(label, _)| labels.with(label, other.0[label as usize]))
    }

    pub(super) fn only(&self, set: LabelSet) -> Self {
        Self::NONE.taking(set, self)
    }

    /// The labels that it has.
    pub(super) fn present(&self) -> impl Iterator<Item = Label> {
        self.differences(&Self::NONE)
    }

    /// The labels whose values are not those in `other`.
    pub(super) fn differences(&self, other: &Self) -> impl Iterator<Item = Label> {
        let all = Label::ALL.iter().map(|&(label, _)| label);
        all.filter(|&label| self.0[label as usize] != other.0[label as usize])
    }

    /// A label's value, which is empty if the label is absent.
    pub(super) fn text<'s>(&self, label: Label, scenario: &'s Scenario) -> Cow<'s, str> {
        match self.0[label as usize] {
            Value::Absent => "".into(),
            Value::Text(text) => text.into(),
            Value::Container(index) => scenario.containers[index].name.as_str().into(),
            Value::Pod(serial) => format!("{}-{serial}", label.name()).into(),
        }
    }
}
