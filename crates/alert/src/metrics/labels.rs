//! The labels of a series. The metric's name is not one: alerts and joins both leave it out.

use std::collections::BTreeMap;
use std::rc::Rc;

/// The labels that `by`, `without`, `on` or `ignoring` keep.
#[derive(Clone, Debug)]
pub(crate) enum Grouping {
    Only(Vec<String>),
    Without(Vec<String>),
}

impl Grouping {
    pub(crate) const NONE: Self = Self::Only(Vec::new());
    pub(crate) const ALL: Self = Self::Without(Vec::new());

    pub(crate) fn keeps(&self, label: &str) -> bool {
        match self {
            Self::Only(kept) => kept.iter().any(|name| name == label),
            Self::Without(dropped) => !dropped.iter().any(|name| name == label),
        }
    }
}

/// As in Prometheus, a label that is absent and one that is empty are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Labels(BTreeMap<Rc<str>, Rc<str>>);

impl Labels {
    pub(crate) fn get(&self, label: &str) -> &str {
        self.0.get(label).map_or("", |value| value)
    }

    pub(crate) fn set(&mut self, label: &str, value: &str) {
        match value {
            "" => self.0.remove(label),
            _ => self.0.insert(label.into(), value.into()),
        };
    }

    pub(crate) fn with<'t>(&self, more: impl IntoIterator<Item = (&'t str, &'t str)>) -> Self {
        let mut labels = self.clone();
        more.into_iter().for_each(|(label, value)| labels.set(label, value));
        labels
    }

    /// These labels, with those in `taken` as `other` has them.
    pub(crate) fn taking(&self, taken: &[String], other: &Self) -> Self {
        self.with(taken.iter().map(|label| (label.as_str(), other.get(label))))
    }

    pub(crate) fn grouped(&self, grouping: &Grouping) -> Self {
        let mut labels = self.clone();
        labels.0.retain(|label, _| grouping.keeps(label));
        labels
    }

    /// Each label and its value, in the order of their names.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(label, value)| (&**label, &**value))
    }

    /// The labels whose values are not those in `other`, in order.
    pub(crate) fn differences<'l>(&'l self, other: &'l Self) -> Vec<&'l str> {
        let all = self.iter().chain(other.iter()).map(|(label, _)| label);
        let mut differing: Vec<_> =
            all.filter(|label| self.get(label) != other.get(label)).collect();
        differing.sort_unstable();
        differing.dedup();
        differing
    }
}
