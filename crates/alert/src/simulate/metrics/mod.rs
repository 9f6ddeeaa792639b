//! What kube-state-metrics 2.20 exposes (internal/store).

mod container;
mod family;
mod metric;
mod pod;
mod workload;

pub(super) use container::Field;
pub(super) use family::{PodView, WorkloadView, allowlisted};
pub(super) use metric::Metric;
