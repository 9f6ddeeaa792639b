//! Kubernetes versions, and the one table of how they differ.

use std::fmt;
use std::str::FromStr;

use crate::Span;

/// A Kubernetes minor version, from 1.22.
///
/// ```
/// use crashloop_kernel::Version;
///
/// assert_eq!("v1.29.4+k3s1".parse::<Version>()?.to_string(), "1.29");
/// # Ok::<(), crashloop_kernel::VersionError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u16);

/// Why some text is not a [`Version`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VersionError {
    /// It does not have the form of a version.
    #[error("{0:?} is not a Kubernetes version; write it like 1.34 or v1.34.3")]
    Malformed(String),
    /// It is older than [`Version::OLDEST`].
    #[error("Kubernetes 1.{0} is older than the model goes; the oldest is {oldest}", oldest = Version::OLDEST)]
    TooOld(u16),
}

/// What a version does, where versions differ.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VersionRules {
    pub requeues_at_deadline: bool,
    pub probe_grace: bool,
    pub manual_probe_resets_ticker: bool,
    pub error_outranks_completed: bool,
    pub stays_initialized: bool,
    pub reports_sandbox_at_once: bool,
    pub explains_missing_sandbox: bool,
    pub keeps_status_on_kubelet_restart: bool,
    pub probers_follow_restart_rules: bool,
    pub adds_every_missing_prober: bool,
    pub job_batches_updates: bool,
    pub job_delays_sync: bool,
    pub job_counts_deleted_pods: bool,
    pub job_ends_once_stopped: bool,
    pub job_delay_cap: Span,
    pub replica_set_rechecks_on_time: bool,
    pub stateful_set_rechecks_on_time: bool,
    pub counts_terminating_replicas: bool,
    pub node_monitor_grace: Span,
}

impl Version {
    /// The oldest version modelled: the first whose kubectl prints "(X ago)".
    pub const OLDEST: Self = Self(22);
    /// The newest version modelled. A later one behaves like it.
    pub const NEWEST: Self = Self(37);
    /// The last version whose kubelet retries a refused start on a fixed 10 s timer.
    pub const LAST_WITH_RETRY_TIMER: Self = Self(34);

    pub(crate) const fn new(minor: u16) -> Self {
        Self(minor)
    }

    /// The 34 of 1.34.
    pub fn minor(self) -> u16 {
        self.0
    }

    /// Whether Normal and Warning events have a spam-filter bucket each.
    pub fn filters_events_by_type(self) -> bool {
        // client-go tools/record/events_cache.go
        self.0 >= 32
    }

    /// Whether a pod has the PodReadyToStartContainers condition.
    pub(crate) fn reports_sandbox(self) -> bool {
        // KEP-3085
        self.0 >= 29
    }

    pub(crate) fn has_pod_failure_policy(self) -> bool {
        // KEP-3329
        self.0 >= 26
    }

    pub(crate) fn has_job_index_and_replacement_policies(self) -> bool {
        // KEP-3850, KEP-3939
        self.0 >= 29
    }

    pub(crate) fn has_stateful_set_min_ready(self) -> bool {
        // KEP-2599
        self.0 >= 23
    }

    pub(crate) fn has_start_ordinal(self) -> bool {
        // KEP-3335
        self.0 >= 27
    }

    pub(crate) fn has_success_policy(self) -> bool {
        // KEP-3998
        self.0 >= 31
    }

    pub(crate) fn refuses_zone_in_schedule(self) -> bool {
        // KEP-3140
        self.0 >= 29
    }

    pub(crate) fn version_rules(self) -> VersionRules {
        let since = |minor| self.0 >= minor;
        VersionRules {
            // pkg/kubelet/pod_workers.go; kubernetes/kubernetes#133066
            requeues_at_deadline: self > Self::LAST_WITH_RETRY_TIMER,
            // KEP-2238
            probe_grace: since(25),
            // pkg/kubelet/prober/worker.go; kubernetes/kubernetes#119089
            manual_probe_resets_ticker: since(32),
            // printPod in pkg/printers/internalversion/printers.go
            error_outranks_completed: since(35),
            // computeInitContainerActions in pkg/kubelet/kuberuntime/kuberuntime_container.go
            stays_initialized: since(37),
            // OnPodSandboxReady in pkg/kubelet/kubelet.go
            reports_sandbox_at_once: since(36),
            // pkg/kubelet/status/generate.go
            explains_missing_sandbox: since(37),
            // The gate ChangeContainerStatusOnKubeletRestart is off.
            keeps_status_on_kubelet_restart: since(35),
            // doProbe in pkg/kubelet/prober/worker.go
            probers_follow_restart_rules: since(35),
            // AddPod in pkg/kubelet/prober/prober_manager.go
            adds_every_missing_prober: since(37),
            // KEP-2879
            job_batches_updates: since(24),
            // kubernetes/kubernetes#114516, #114768
            job_delays_sync: !since(27),
            // The gate JobTrackingWithFinalizers is on; KEP-2307
            job_counts_deleted_pods: since(25),
            // enactJobFinished in pkg/controller/job/job_controller.go; KEP-4368
            job_ends_once_stopped: since(31),
            // pkg/controller/job/job_controller.go; kubernetes/kubernetes#118615
            job_delay_cap: Span::from_secs(if since(28) { 600 } else { 360 }),
            // FindMinNextPodAvailabilityCheck in pkg/controller/controller_utils.go
            replica_set_rechecks_on_time: since(34),
            stateful_set_rechecks_on_time: since(35),
            // The gate DeploymentReplicaSetTerminatingReplicas is on.
            counts_terminating_replicas: since(35),
            // kubernetes/kubernetes#126287
            node_monitor_grace: Span::from_secs(if since(32) { 50 } else { 40 }),
        }
    }
}

impl FromStr for Version {
    type Err = VersionError;

    fn from_str(text: &str) -> Result<Self, VersionError> {
        let minor = text
            .trim()
            .trim_start_matches(['v', 'V'])
            .strip_prefix("1.")
            .and_then(|rest| rest.split(['.', '+', '-']).next()?.parse().ok())
            .ok_or_else(|| VersionError::Malformed(text.to_owned()))?;
        if minor < Self::OLDEST.0 { Err(VersionError::TooOld(minor)) } else { Ok(Self(minor)) }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}
