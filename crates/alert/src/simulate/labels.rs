//! The labels of a series. The metric's name is not one: alerts and joins both leave it out.

use std::collections::BTreeMap;
use std::rc::Rc;

/// The labels that `by`, `without`, `on` or `ignoring` keep.
#[derive(Clone, Debug)]
pub(super) enum Grouping {
    Only(Vec<String>),
    Without(Vec<String>),
}

impl Grouping {
    pub(super) const NONE: Self = Self::Only(Vec::new());
    pub(super) const ALL: Self = Self::Without(Vec::new());

    pub(super) fn keeps(&self, label: &str) -> bool {
        match self {
            Self::Only(kept) => kept.iter().any(|name| name == label),
            Self::Without(dropped) => !dropped.iter().any(|name| name == label),
        }
    }
}

/// As in Prometheus, a label that is absent and one that is empty are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Labels(BTreeMap<Rc<str>, Rc<str>>);

impl Labels {
    pub(super) fn get(&self, label: &str) -> &str {
        self.0.get(label).map_or("", |value| value)
    }

    pub(super) fn set(&mut self, label: &str, value: &str) {
        match value {
            "" => self.0.remove(label),
            _ => self.0.insert(label.into(), value.into()),
        };
    }

    pub(super) fn with<'t>(&self, more: impl IntoIterator<Item = (&'t str, &'t str)>) -> Self {
        let mut labels = self.clone();
        more.into_iter().for_each(|(label, value)| labels.set(label, value));
        labels
    }

    /// These labels, with those in `taken` as `other` has them.
    pub(super) fn taking(&self, taken: &[String], other: &Self) -> Self {
        self.with(taken.iter().map(|label| (label.as_str(), other.get(label))))
    }

    pub(super) fn grouped(&self, grouping: &Grouping) -> Self {
        let mut labels = self.clone();
        labels.0.retain(|label, _| grouping.keeps(label));
        labels
    }

    /// Each label and its value, in the order of their names.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(label, value)| (&**label, &**value))
    }

    /// The labels whose values are not those in `other`, in order.
    pub(super) fn differences<'l>(&'l self, other: &'l Self) -> Vec<&'l str> {
        let all = self.iter().chain(other.iter()).map(|(label, _)| label);
        let mut differing: Vec<_> =
            all.filter(|label| self.get(label) != other.get(label)).collect();
        differing.sort_unstable();
        differing.dedup();
        differing
    }
}
