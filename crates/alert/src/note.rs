//! Notes on a check of alert rules.

use std::fmt;

use crashloop_analysis::Note;
use crashloop_analysis::output::words::some_of;
use crashloop_kernel::Span;

use crate::simulate::Prometheus;

/// A note on a check of alert rules.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum AlertNote {
    /// No rule was given, so the standard one was checked. This is its `yaml`.
    #[non_exhaustive]
    StandardRule { yaml: String },
    /// The workload is taken to satisfy these `matchers`.
    #[non_exhaustive]
    AssumedScope { matchers: Vec<String> },
    /// Pods that are not simulated would count in these `rules`.
    #[non_exhaustive]
    OtherPodsCount { rules: Vec<String> },
    /// kube-state-metrics gives these `metrics` only if it is told to.
    #[non_exhaustive]
    NeedsAllowlist { metrics: Vec<String> },
    /// These `rules` were checked against all the `replicas`, and any others against one pod.
    #[non_exhaustive]
    AllReplicas { replicas: u32, rules: Vec<String> },
    /// The DaemonSet is taken to run on one node.
    OneNode,
    /// Only one Job of the CronJob is simulated.
    OneJob,
    /// The workload has no pods of an earlier version.
    NewWorkload,
    /// Each run time of a sweep is watched for this long.
    #[non_exhaustive]
    Swept { until: Span },
    /// The unit test evaluates all groups at this `interval`.
    #[non_exhaustive]
    OneInterval { interval: Span },
    /// The unit test at this `path` is for the promtool of this `prometheus`.
    #[non_exhaustive]
    RunPromtool { path: String, prometheus: Prometheus },
    /// The chart and the unit test leave out the cases that are compared with the base.
    FilesShowBase,
}

impl From<AlertNote> for Note {
    fn from(note: AlertNote) -> Self {
        let sentences = note.to_string();
        let listing = if let AlertNote::StandardRule { yaml } = note { Some(yaml) } else { None };
        Self::Other { sentences, listing }
    }
}

impl fmt::Display for AlertNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[String]| some_of(items.iter().cloned());
        match self {
            Self::StandardRule { .. } => {
                write!(f, "No rule was given, so this is the standard one:")
            }
            Self::AssumedScope { matchers } => {
                write!(f, "This assumes that the pod matches {}.", list(matchers))
            }
            Self::OtherPodsCount { rules } => write!(
                f,
                "Only this workload is simulated. In a cluster, other pods would count too in {}.",
                list(rules)
            ),
            Self::NeedsAllowlist { metrics } => write!(
                f,
                "This assumes that you have {}. kube-state-metrics gives labels only with \
                 --metric-labels-allowlist, and annotations only with \
                 --metric-annotations-allowlist.",
                list(metrics)
            ),
            Self::AllReplicas { replicas, rules } => write!(
                f,
                "For {}, all {replicas} replicas fail, each at its own pace. Use --replicas to try \
                 another number.",
                list(rules)
            ),
            Self::OneNode => {
                write!(
                    f,
                    "The DaemonSet is taken to have one pod. Give the real number with --replicas."
                )
            }
            Self::OneJob => {
                write!(f, "Only one Job of the CronJob is simulated, and none after it.")
            }
            Self::NewWorkload => write!(
                f,
                "The workload is taken to be new. In a rolling update the old pods stay up, so more \
                 would be available."
            ),
            Self::Swept { until } => write!(
                f,
                "Each run time is watched for {until}. To learn why one is missed, give it as --run."
            ),
            Self::OneInterval { interval } => {
                write!(f, "promtool has one interval for all groups, so its test uses {interval}.")
            }
            Self::RunPromtool { path, prometheus } => write!(
                f,
                "Run `promtool test rules {}` with the promtool of Prometheus {prometheus}.",
                shlex::try_quote(path).unwrap_or_default()
            ),
            Self::FilesShowBase => write!(f, "The files show the base scenario only."),
        }
    }
}
