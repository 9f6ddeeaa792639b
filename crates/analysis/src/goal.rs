//! What a pod can be followed to.

/// What to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The start of the run that first makes RESTARTS reach this count.
    Restarts(u32),
    /// The first exit, or failed pull, whose stored delay is the cap.
    Capped,
    /// The failure of the pod, of its Job or of its Deployment's rollout.
    Failed,
    /// The moment from which the pod stays Ready.
    Ready,
    /// The completion of the Job, or else the pod's phase turning Succeeded.
    Succeeded,
    /// STATUS first reading CrashLoopBackOff or ImagePullBackOff, with or without `Init:`.
    BackOff,
}
