//! The figures and findings of a review.

use crate::limits::Window;
use crashloop_kernel::Span;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::rules::{Rule, Severity};

/// What `crashloop check` says of a release.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Each workload that was checked, in the order of the input.
    pub workloads: Vec<WorkloadTiming>,
    /// What is wrong, the worst first.
    pub findings: Vec<Finding>,
    /// What could not be checked.
    pub skipped: Vec<Skipped>,
}

impl Review {
    /// Whether a finding is as bad as this, or worse.
    pub fn has(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity <= severity)
    }
}

/// What one workload's settings allow.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorkloadTiming {
    /// Its kind.
    pub kind: String,
    /// Its namespace, which is `default` if it names none.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// Its file.
    pub file: String,
    /// The line on which it starts.
    pub line: usize,
    /// The longest outage after which a Job is sure to make an attempt that can finish. There is
    /// none for other kinds, or if the Job waits for ever.
    #[serde(rename = "survives_outage_seconds", serialize_with = "seconds")]
    pub survives_outage: Option<Span>,
    /// When a Job fails, with nothing late, if every run fails at once. There is none if it is
    /// still retrying after 1,000 attempts.
    #[serde(rename = "gives_up_seconds", serialize_with = "seconds")]
    pub gives_up: Option<Span>,
    /// Its containers, init containers first.
    pub containers: Vec<ContainerTiming>,
    /// What people call it: `deployment/web`.
    #[serde(skip)]
    pub(crate) label: String,
    #[serde(skip)]
    pub(crate) is_job: bool,
    /// The rules that it breaks, each with its container if it is about one.
    #[serde(skip)]
    pub(crate) broken: Vec<(Rule, Option<String>)>,
}

/// What one container's probes allow.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ContainerTiming {
    /// Its name.
    pub name: String,
    /// The longest start that is never killed. There is none if nothing can kill it.
    #[serde(rename = "tolerated_start_seconds", serialize_with = "seconds")]
    pub tolerated_start: Option<Span>,
    /// From a hang until the liveness probe kills it, if it has one.
    #[serde(rename = "hang_detected_seconds", serialize_with = "window")]
    pub hang_detected: Option<Window>,
    /// Whether it is an init container, which can have no probes.
    #[serde(skip)]
    pub(crate) is_init: bool,
}

/// One thing that is wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: Rule,
    /// The rule's severity.
    pub severity: Severity,
    /// The workload's name.
    pub workload: String,
    /// The workload's kind.
    pub kind: String,
    /// The workload's namespace.
    pub namespace: String,
    /// The container, if it is about one.
    pub container: Option<String>,
    /// The file.
    pub file: String,
    /// The line of the field at fault, or of what lacks it.
    pub line: usize,
    /// The Helm template that made the workload, if a `# Source:` comment names it.
    pub template: Option<String>,
    /// What will happen, and when.
    pub message: String,
    /// The smallest change that cures it, as YAML. It is empty if no number does.
    pub fix: String,
    /// Where the change goes, such as `the container web`.
    pub fix_in: String,
    /// The command that shows it.
    pub command: String,
    /// The workload and the container, for people.
    #[serde(skip)]
    pub(crate) about: String,
}

/// A file or an object that was not checked.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// The file.
    pub file: String,
    /// The line at fault, or 1.
    pub line: usize,
    /// Why.
    pub reason: String,
}

fn seconds<S: Serializer>(span: &Option<Span>, serializer: S) -> Result<S::Ok, S::Error> {
    span.map(Span::as_secs).serialize(serializer)
}

fn window<S: Serializer>(window: &Option<Window>, serializer: S) -> Result<S::Ok, S::Error> {
    window
        .map(|it| json!({"low": it.low.as_secs(), "high": it.high.as_secs()}))
        .serialize(serializer)
}
