//! How kubectl sums a pod's containers up (printPod in pkg/printers/internalversion/printers.go).

use std::borrow::Cow;

use crate::{Role, Version, WaitReason};

/// A container's state, as far as kubectl's row depends on it. Kubernetes has these three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrintedState<'a> {
    /// It is waiting, for this reason, which may be empty.
    Waiting(&'a str),
    /// It is running.
    Running {
        /// Whether it has passed its startup probe, or has none.
        started: bool,
        /// Whether it is ready.
        ready: bool,
    },
    /// It has exited.
    Exited {
        /// The reason given.
        reason: &'a str,
        /// Whether its exit code is 0.
        succeeded: bool,
    },
}

/// Which containers kubectl adds up, and which one STATUS speaks of. It serves a simulated pod and
/// a pasted one alike.
///
/// ```
/// use crashloop_kernel::{Role, PrintedState, Summary, Version};
///
/// let migrate = (Role::Init, PrintedState::Waiting("CrashLoopBackOff"));
/// let summary = Summary::of([migrate].into_iter(), false);
/// let web = PrintedState::Waiting("PodInitializing");
/// let status = summary.status([web].into_iter(), Version::NEWEST);
/// assert_eq!(status.as_deref(), Some("Init:CrashLoopBackOff"));
/// assert!(summary.includes(0, Role::Init) && !summary.includes(1, Role::App));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Summary<'a> {
    /// The first init container that has neither succeeded nor, as a sidecar, started.
    blocker: Option<(usize, PrintedState<'a>)>,
    inits: usize,
    /// Whether the regular containers are looked at.
    regular: bool,
}

impl<'a> Summary<'a> {
    /// Looks at the init containers and sidecars, in order, and at the Initialized condition.
    #[inline]
    pub fn of(
        inits: impl ExactSizeIterator<Item = (Role, PrintedState<'a>)>,
        initialized: bool,
    ) -> Self {
        let count = inits.len();
        let blocker = inits.enumerate().find_map(|(index, init)| match init {
            (_, PrintedState::Exited { succeeded: true, .. })
            | (Role::Sidecar, PrintedState::Running { started: true, .. }) => None,
            (_, standing) => Some((index, standing)),
        });
        Self { blocker, inits: count, regular: blocker.is_none() || initialized }
    }

    /// Whether a container counts towards READY and RESTARTS. Init containers have the first indexes.
    #[inline]
    pub fn includes(&self, index: usize, role: Role) -> bool {
        let visited = self.blocker.is_none_or(|(blocker, _)| index <= blocker);
        match role {
            Role::Init => visited && !self.regular,
            Role::Sidecar => visited,
            Role::App => self.regular,
        }
    }

    /// STATUS, given the regular containers in order of name. `None` leaves it at the pod's phase.
    pub fn status(
        &self,
        regular: impl Iterator<Item = PrintedState<'a>> + Clone,
        version: Version,
    ) -> Option<Cow<'a, str>> {
        if let Some(reason) = self.regular.then(|| regular_reason(regular, version)).flatten() {
            return Some(reason.into());
        }
        let queued = ["", WaitReason::PodInitializing.name()];
        let status = match self.blocker? {
            (_, PrintedState::Waiting(reason) | PrintedState::Exited { reason, .. })
                if !queued.contains(&reason) =>
            {
                format!("Init:{reason}")
            }
            (index, _) => format!("Init:{index}/{}", self.inits),
        };
        Some(status.into())
    }
}

/// The reason of the first regular container that is not running, unless that hides a worse one.
fn regular_reason<'a>(
    mut regular: impl Iterator<Item = PrintedState<'a>> + Clone,
    version: Version,
) -> Option<&'a str> {
    let (first, succeeded) = regular.clone().find_map(|standing| match standing {
        PrintedState::Running { .. }
        | PrintedState::Waiting("")
        | PrintedState::Exited { reason: "", .. } => None,
        PrintedState::Waiting(reason) => Some((reason, false)),
        PrintedState::Exited { reason, succeeded } => Some((reason, succeeded)),
    })?;
    if !succeeded {
        return Some(first);
    }
    let failure = regular.clone().find_map(|standing| match standing {
        PrintedState::Exited { reason, succeeded: false } => Some(reason),
        _ => None,
    });
    let serving =
        regular.any(|standing| matches!(standing, PrintedState::Running { ready: true, .. }));
    let failure = failure.filter(|_| version.version_rules().error_outranks_completed);
    Some(failure.unwrap_or(if serving { "NotReady" } else { first }))
}
