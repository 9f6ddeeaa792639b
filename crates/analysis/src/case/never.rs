//! Why something never happens, and what to ask instead.

use crashloop_kernel::{NeverReason, RestartPolicy};

use super::Case;

impl Case {
    /// Why something never happens, as a clause.
    pub(crate) fn reason(&self, reason: NeverReason) -> String {
        let scenario = &self.scenario;
        let is_job = scenario.workload.job().is_some();
        let makes_new_pods = is_job && scenario.restart_policy == RestartPolicy::Never;
        let hint = match reason {
            NeverReason::NotRestarted { .. } if makes_new_pods => {
                "; the Job makes new pods instead (see `when failed`)"
            }
            NeverReason::NotRestarted { .. }
                if scenario.workload.keeps_pods_running() && scenario.may_end() =>
            {
                "; its controller makes a new pod instead"
            }
            NeverReason::NeverSound { .. } if scenario.fixed_at.is_none() => {
                "; say when the cause goes away with --fixed-at"
            }
            NeverReason::NeverSucceeds { .. } if is_job && scenario.fixed_at.is_none() => {
                "; say when runs succeed with --fixed-at or --failure-rate"
            }
            _ => "",
        };
        reason.in_words(scenario) + hint
    }
}
