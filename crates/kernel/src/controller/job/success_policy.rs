//! When a Job has succeeded before all its indexes have (success_policy.go).

use crate::{Job, SuccessRule};

/// For each rule, how many of its indexes have succeeded.
#[derive(Debug)]
pub(super) struct SuccessPolicy<'s>(Vec<(&'s SuccessRule, u32)>);

impl<'s> SuccessPolicy<'s> {
    pub(super) fn of(job: &'s Job) -> Self {
        Self(job.success_policy.iter().map(|rule| (rule, 0)).collect())
    }

    pub(super) fn add_success(&mut self, index: u32) {
        for (rule, matched) in &mut self.0 {
            let ranges = rule.indexes.as_ref();
            *matched +=
                u32::from(ranges.is_none_or(|all| all.iter().any(|one| one.contains(&index))));
        }
    }

    /// It is asked only once some index has succeeded.
    pub(super) fn is_met(&self) -> bool {
        self.0.iter().any(|&(rule, matched)| rule.count.or(rule.listed()) <= Some(matched))
    }
}
