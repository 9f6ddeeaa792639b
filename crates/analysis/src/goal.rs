//! What a pod can be followed to.

use crashloop_kernel::{Scenario, Workload};

/// What to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The start of the run that first makes RESTARTS reach this count.
    Restarts(u32),
    /// The first exit, or failed pull, whose stored delay is the cap.
    Capped,
    /// The failure of the pod, of its Job or of its Deployment's first rollout.
    Failed,
    /// The moment from which the pod stays Ready.
    Ready,
    /// The completion of the Job or of the first rollout, or else the pod's phase turning Succeeded.
    Succeeded,
    /// STATUS first reading CrashLoopBackOff or ImagePullBackOff, with or without `Init:`.
    BackOff,
}

impl Goal {
    /// Whether it is about the scenario's first rollout. Only a Deployment's can fail.
    pub(crate) fn is_about_rollout(self, scenario: &Scenario) -> bool {
        match self {
            Self::Succeeded => scenario.workload.has_rollout(),
            Self::Failed => matches!(scenario.workload, Workload::Deployment(_)),
            Self::Restarts(_) | Self::Capped | Self::Ready | Self::BackOff => false,
        }
    }
}
