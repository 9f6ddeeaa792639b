//! What the tables of metrics are made of.

use std::collections::BTreeMap;

use crashloop_kernel::{Instant, PodId, PodStatus, Revision};

use super::subject::{Batch, Subject};

/// Takes one sample: the values of the metric's own labels, in order, and its value.
pub(crate) type Emit<'e> = &'e mut dyn FnMut(&[&str], f64);

/// A metric, the labels that it has beside its object's, and its samples in one scrape.
pub(super) struct Family<Read> {
    pub name: &'static str,
    pub labels: &'static [&'static str],
    pub read: Read,
}

pub(super) const fn plain<Read>(name: &'static str, read: Read) -> Family<Read> {
    Family { name, labels: &[], read }
}

pub(super) const fn labelled<Read>(
    name: &'static str,
    labels: &'static [&'static str],
    read: Read,
) -> Family<Read> {
    Family { name, labels, read }
}

/// What was there before a rolling update is taken to be a day old, in milliseconds.
pub(super) const OLD_AGE: i64 = 86_400_000;

pub(super) const OWNER: &[&str] = &["owner_kind", "owner_name", "owner_is_controller"];

/// A pod, as one scrape finds it.
pub(crate) struct PodView<'v> {
    pub subject: &'v Subject,
    pub id: PodId,
    pub batch: Batch,
    pub status: &'v PodStatus,
    pub deleted_at: Option<Instant>,
    /// The Unix time of age zero, in milliseconds.
    pub epoch: i64,
}

impl PodView<'_> {
    /// The Unix time of a moment in its status. The kernel starts an old pod at zero.
    pub(super) fn unix(&self, at: Instant) -> f64 {
        let was_before = self.id.revision == Revision::Old && at == Instant::ZERO;
        unix(self.epoch - if was_before { OLD_AGE } else { 0 }, at)
    }
}

/// The API keeps times in whole seconds.
pub(super) fn unix(epoch: i64, at: Instant) -> f64 {
    epoch.saturating_add_unsigned(at.elapsed().as_millis()).div_euclid(1000) as f64
}

/// A condition has a series for each of its three statuses.
pub(super) fn condition(holds: bool, mut emit: impl FnMut(&str, f64)) {
    for (status, value) in [("true", holds), ("false", !holds), ("unknown", false)] {
        emit(status, value.into());
    }
}

pub(super) fn owner(kind: &str, name: &str, emit: Emit) {
    emit(&[kind, name, if kind.is_empty() { "" } else { "true" }], 1.0);
}

/// An object's labels under the names that a `_labels` metric gives them.
pub(crate) fn allowlisted(
    labels: &BTreeMap<String, String>,
) -> impl Iterator<Item = (String, &str)> {
    labels.iter().map(|(key, value)| {
        let mut name = String::from("label_");
        let mut before = '_';
        for letter in key.chars() {
            if letter.is_ascii_uppercase()
                && (before.is_ascii_lowercase() || before.is_ascii_digit())
            {
                name.push('_');
            }
            name.push(if letter.is_ascii_alphanumeric() {
                letter.to_ascii_lowercase()
            } else {
                '_'
            });
            before = letter;
        }
        (name, value.as_str())
    })
}
