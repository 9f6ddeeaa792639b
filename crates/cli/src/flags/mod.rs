//! The flags that every command that simulates shares.

mod scenario;

/// The values of flags that are not a scenario's.
pub(crate) mod values {
    pub(crate) use crashloop_report::values::{percentile, positive_time as length};
}

use clap::{Args, value_parser};

pub(crate) use scenario::{ClusterFlags, ScenarioFlags};

/// Shown under the flags of each command that takes a scenario.
pub(crate) const FORMS: &str = "\
A TIME is what Go, kubectl or Prometheus would print (300s, 5m0s, 1.5h, 2d9h), or a number of \
seconds, and counts from the pod's creation.

A SPEC is a TIME, a list whose last item repeats (2s,2s,11m,2s), a range (1s..30s), exp:MEAN, \
lognormal:MEDIAN:P95, weibull:SCALE:SHAPE, or forever.

With several containers, put NAME= before the value of a container's flag: --run web=5s.";

/// How the sample is drawn.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Sample")]
pub(crate) struct SampleFlags {
    /// How many pods to simulate [default: 10000, or fewer for long work]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub trials: Option<u32>,
    /// Picks the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many threads to use; the answer does not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// One more percentile in each spread, such as 99.9 for a test's timeout
    #[arg(long, value_name = "P", value_parser = values::percentile)]
    pub percentile: Option<f64>,
}
