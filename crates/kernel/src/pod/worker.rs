//! What a pod's worker is doing, and what it has been asked to do next.

use crate::Instant;

/// What the worker is blocked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Idle,
    Killing,
    /// The stop of every container and of the sandbox, by a sync that finds nothing left to run.
    KillingPod,
    CreatingSandbox,
    Starting(usize),
    PostStart,
    /// A `postStart` hook of this container that will fail.
    FailingPostStart(usize),
    /// The stop of every container, after which the pod is over.
    Terminating,
    /// The relist after that, if the pod's last phase has yet to be published.
    Terminated,
    KubeletStarting,
}

/// What a sync has done, and what it has left undone.
#[derive(Clone, Copy, Debug)]
pub(super) struct SyncResult {
    /// Whether it killed or started anything.
    pub acted: bool,
    pub failed: bool,
    pub created_sandbox: bool,
    /// The earliest end of a refused restart's delay.
    pub deadline: Instant,
    /// The earliest moment at which another sync would get further.
    pub retry_at: Instant,
}

impl SyncResult {
    pub(super) const NONE: Self = Self {
        acted: false,
        failed: false,
        created_sandbox: false,
        deadline: Instant::NEVER,
        retry_at: Instant::NEVER,
    };

    #[inline]
    pub(super) fn fail(&mut self, retry_at: Instant) {
        self.failed = true;
        self.retry_at = self.retry_at.min(retry_at);
    }
}

#[derive(Clone, Debug)]
pub(super) struct PodWorker {
    pub work: Work,
    /// When it takes, or took, its next update.
    pub update_at: Instant,
    /// When its last sync ended, if the next must wait for a relist after that.
    pub synced_at: Option<Instant>,
    /// Whether a further update is held.
    pub pending: bool,
    /// Whether anything has happened that could change what the last sync decided.
    pub changed: bool,
    pub result: SyncResult,
    pub may_restart_all_at: Instant,
    /// Whether a probe's worker ends and is made again at each sync, which calls for the next.
    pub is_restless: bool,
}

impl PodWorker {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            work: Work::Idle,
            update_at: now,
            synced_at: None,
            pending: false,
            changed: true,
            result: SyncResult::NONE,
            may_restart_all_at: now,
            is_restless: false,
        }
    }
}
