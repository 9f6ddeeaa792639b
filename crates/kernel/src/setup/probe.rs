//! A container's probes.

use std::fmt;

use crate::Span;

/// The three kinds of probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProbeKind {
    /// Holds the other two back, and kills a container that does not come up.
    Startup,
    /// Kills a container that does not answer.
    Liveness,
    /// Marks a container ready.
    Readiness,
}

impl ProbeKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Startup, Self::Liveness, Self::Readiness];
}

impl fmt::Display for ProbeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Startup => "startup",
            Self::Liveness => "liveness",
            Self::Readiness => "readiness",
        })
    }
}

/// A probe. The default has the timing of Kubernetes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Probe {
    /// `initialDelaySeconds`
    pub initial_delay: Span,
    /// `periodSeconds`
    pub period: Span,
    /// `timeoutSeconds`
    pub timeout: Span,
    /// `failureThreshold`
    pub failure_threshold: u32,
    /// `successThreshold`
    pub success_threshold: u32,
    /// The probe's own `terminationGracePeriodSeconds`.
    pub grace: Option<Span>,
    /// Whether it names a port that its container lacks. Then it cannot run, so it neither passes
    /// nor fails, and no fix changes that.
    pub lacks_port: bool,
}

impl Probe {
    /// No two passes begin further apart.
    pub(crate) fn longest_stride(&self) -> Span {
        self.period.max(self.timeout)
    }
}

impl Default for Probe {
    fn default() -> Self {
        Self {
            initial_delay: Span::ZERO,
            period: Span::from_secs(10),
            timeout: Span::SECOND,
            failure_threshold: 3,
            success_threshold: 1,
            grace: None,
            lacks_port: false,
        }
    }
}
