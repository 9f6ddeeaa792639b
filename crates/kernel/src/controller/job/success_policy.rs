//! When a Job has succeeded before all its indexes have (success_policy.go).

use crate::{Job, SuccessRule};

/// Each rule, and how many more of its indexes must succeed.
#[derive(Debug)]
pub(super) struct SuccessPolicy<'s>(Vec<(&'s SuccessRule, u32)>);

impl<'s> SuccessPolicy<'s> {
    pub(super) fn of(job: &'s Job) -> Self {
        Self(job.success_policy.iter().map(|rule| (rule, rule.needed())).collect())
    }

    pub(super) fn add_success(&mut self, index: u32) {
        for (rule, missing) in &mut self.0 {
            let counts = rule.indexes.as_ref().is_none_or(|ranges| {
                let passed = ranges.partition_point(|range| *range.end() < index);
                ranges.get(passed).is_some_and(|range| range.contains(&index))
            });
            *missing = missing.saturating_sub(counts.into());
        }
    }

    /// It is asked only once some index has succeeded.
    pub(super) fn is_met(&self) -> bool {
        self.0.iter().any(|&(_, missing)| missing == 0)
    }
}
