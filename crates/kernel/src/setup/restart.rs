//! A pod's or a container's `restartPolicy`, and its rules.

use std::fmt;

/// When a container is restarted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RestartPolicy {
    /// After any exit.
    Always,
    /// After a failure.
    OnFailure,
    /// Not at all.
    Never,
}

impl RestartPolicy {
    /// Every policy.
    pub const ALL: &[Self] = &[Self::Always, Self::OnFailure, Self::Never];
}

impl fmt::Display for RestartPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One of `restartPolicyRules`. The first that matches an exit code decides.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestartRule {
    /// The action Restart, on these exit codes.
    In(Vec<i32>),
    /// The action Restart, on all but these exit codes.
    NotIn(Vec<i32>),
    /// The action RestartAllContainers, on these exit codes.
    RestartAllIn(Vec<i32>),
    /// The action RestartAllContainers, on all but these exit codes.
    RestartAllNotIn(Vec<i32>),
}

impl RestartRule {
    pub(super) fn codes(&self) -> &[i32] {
        let (Self::In(codes)
        | Self::NotIn(codes)
        | Self::RestartAllIn(codes)
        | Self::RestartAllNotIn(codes)) = self;
        codes
    }

    pub(super) fn matches(&self, exit_code: u8) -> bool {
        let listed = self.codes().contains(&exit_code.into());
        listed == matches!(self, Self::In(_) | Self::RestartAllIn(_))
    }

    pub(crate) fn restarts_all(&self) -> bool {
        matches!(self, Self::RestartAllIn(_) | Self::RestartAllNotIn(_))
    }
}
