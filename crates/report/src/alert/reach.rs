//! What was taken for granted about which workloads the rules reach.

use std::collections::BTreeSet;

use crate::note::AlertNote;
use crate::remarks::Remarks;

/// What a single check and a sweep both know of a rule that was checked.
pub(super) struct Reach<'r> {
    pub name: &'r str,
    pub assumed_scope: &'r [String],
    pub mixes_pods: bool,
}

pub(super) fn remarks(rules: &[Reach]) -> Remarks {
    let mut remarks = Remarks::default();
    let scope: BTreeSet<_> = rules.iter().flat_map(|rule| rule.assumed_scope).cloned().collect();
    if !scope.is_empty() {
        remarks.note(AlertNote::AssumedScope { matchers: scope.into_iter().collect() });
    }
    let mixing = rules.iter().filter(|rule| rule.mixes_pods).map(|rule| rule.name.to_owned());
    let mixing: Vec<_> = mixing.collect();
    if !mixing.is_empty() {
        remarks.note(AlertNote::OtherPodsCount { rules: mixing });
    }
    remarks
}
