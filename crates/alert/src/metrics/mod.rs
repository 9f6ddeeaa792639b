//! What kube-state-metrics 2.20 exposes (internal/store).

mod container;
mod family;
pub(crate) mod labels;
mod metric;
mod pod;
pub(crate) mod scrape;
pub(crate) mod subject;
mod workload;

pub(crate) use container::Field;
pub(crate) use family::{PodView, WorkloadView, allowlisted};
pub(crate) use metric::Metric;
