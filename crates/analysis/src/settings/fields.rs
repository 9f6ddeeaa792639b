//! What the flags of a scenario set.

use crashloop_kernel::{RestartPolicy, Span};

use super::cluster::ClusterSettings;
use super::containers::ContainerSettings;
use super::timing::TimingSettings;
use super::workload::WorkloadSettings;

/// The value of each flag that was given.
#[derive(Clone, Debug, Default)]
pub(super) struct Fields {
    pub name: Option<String>,
    pub restart_policy: Option<RestartPolicy>,
    pub grace: Option<Span>,
    pub workload: WorkloadSettings,
    pub containers: ContainerSettings,
    pub cluster: ClusterSettings,
    pub timing: TimingSettings,
}
