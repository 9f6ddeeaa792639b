//! One run of a container's process.

use crate::{Exit, Instant, ProbeKind, Span};

/// A run that has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Termination {
    /// When it started.
    pub started: Instant,
    /// When it ended.
    pub finished: Instant,
    /// How it ended.
    pub exit: Exit,
}

impl Termination {
    /// What the kubelet writes at `now` for a container that it cannot find.
    pub(crate) fn made_up(exit: Exit, now: Instant) -> Self {
        Self { started: now, finished: now, exit }
    }
}

/// Why the kubelet stops a container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KillReason {
    /// It failed its liveness or startup probe.
    FailedProbe(ProbeKind),
    /// Its `postStart` hook failed.
    FailedPostStartHook,
    /// A RestartAllContainers rule matched.
    RestartAllContainers,
    /// The whole pod is stopped: it is deleted, or over, or has nothing left to run.
    StopPod,
}

/// One run of a container's process. All that it will do is drawn when it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub started: Instant,
    /// When it exits, or did. A kill brings this forward.
    pub ends: Instant,
    pub exit: Exit,
    pub killed_by: Option<ProbeKind>,
    pub health: Health,
    /// Whether it started free of the cause.
    pub sound: bool,
}

impl Run {
    /// Sends SIGTERM at `at` and SIGKILL after `grace`, unless the process ends sooner by itself.
    pub(crate) fn stop(&mut self, at: Instant, shutdown: Span, grace: Span, obeyed: Exit) {
        let (takes, exit) =
            if shutdown <= grace { (shutdown, obeyed) } else { (grace, Exit::SIGKILL) };
        if at + takes < self.ends {
            self.ends = at + takes;
            self.exit = exit;
        }
    }

    #[inline]
    pub(crate) fn termination(&self) -> Termination {
        Termination { started: self.started, finished: self.ends, exit: self.exit }
    }
}

/// When a run's probes pass: between `from` and `until`, and for good once it `recovers`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Health {
    pub from: Instant,
    pub until: Instant,
    pub recovers: Instant,
}

impl Health {
    pub(crate) const fn from(from: Instant) -> Self {
        Self { from, until: Instant::NEVER, recovers: Instant::NEVER }
    }

    /// Whether a probe that begins at `at` passes, and until when that holds at least.
    #[inline]
    pub(crate) fn at(&self, at: Instant) -> (bool, Instant) {
        if at >= self.recovers {
            (true, Instant::NEVER)
        } else if at >= self.until || self.from >= self.until {
            (false, self.recovers)
        } else if at >= self.from {
            (true, self.until)
        } else {
            (false, self.from.min(self.recovers))
        }
    }
}
