//! What kube-state-metrics 2.20 exposes (internal/store), and Prometheus stores of it.
//!
//! A [`Subject`] is a workload with its names, and [`Scraped`] is one trial of it. Each kind of
//! object has a table of metrics, which reads that object's status at each scrape.

mod container;
mod controller;
mod cron_job;
mod exporter;
mod family;
mod labels;
mod metric;
mod pod;
mod scrape;
mod subject;
mod workload;

pub(crate) use container::Field;
pub(crate) use controller::Controller;
pub use exporter::Exporter;
pub(crate) use exporter::Guess;
pub(crate) use family::allowlisted;
pub(crate) use labels::{Grouping, Labels};
pub(crate) use metric::Metric;
pub(crate) use scrape::{Sample, Scraped, Series, Sight};
pub(crate) use subject::{Batch, MOST_REPLICAS, Stated, Subject};
