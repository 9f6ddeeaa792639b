//! The figures and findings of a review.

use crashloop_analysis::{Result, Source};
use crashloop_kernel::Span;
use crashloop_kube::manifest::{self, Edit};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::limits::probes::Window;
use crate::rule::Severity;
use crate::rules::Rule;

/// What `crashloop check` says of a release.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// Each workload that was checked, in the order of the input.
    pub workloads: Vec<WorkloadTiming>,
    /// What is wrong, the worst first.
    pub findings: Vec<Finding>,
    /// For each workload that can be cured, the one change that does it.
    pub changes: Vec<Change>,
    /// What was not checked, or not looked into.
    pub skipped: Vec<Skipped>,
}

impl Review {
    /// Whether a finding is as bad as this, or worse.
    pub fn has(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity <= severity)
    }

    /// The text of `source`, with every change that is for it.
    ///
    /// # Errors
    /// As for [`Change::apply`].
    pub fn apply(&self, source: &Source) -> Result<String> {
        let own = self.changes.iter().filter(|change| change.file == source.name());
        let edits: Vec<_> = own.map(|change| &change.edit).collect();
        source.read(|text| manifest::edit(text, &edits))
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
    /// When a Job fails, with nothing late, if every run fails. There is none if it is
    /// still retrying after 1,000 attempts.
    #[serde(rename = "gives_up_seconds", serialize_with = "seconds")]
    pub gives_up: Option<Span>,
    /// Whether a Kustomize patch changes its timing, so that its figures are only the base's.
    pub is_patched: bool,
    /// Its containers, init containers first.
    pub containers: Vec<ContainerTiming>,
    /// What people call it: `deployment/web`.
    #[serde(skip)]
    pub(crate) label: String,
    #[serde(skip)]
    pub(crate) is_job: bool,
    /// Whether it waits out an outage in a loop.
    #[serde(skip)]
    pub(crate) is_waiting: bool,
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
    /// The workload's name. It is empty, as is its kind, for a document that cannot be read.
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
    /// Its workload's [`Change::fix`]. It is empty if that does not cure it.
    pub fix: String,
    /// Where the change goes, such as `the container web`.
    pub fix_in: String,
    /// The command that shows it.
    pub command: String,
    /// The workload and the container, for people.
    #[serde(skip)]
    pub(crate) about: String,
    /// Where a CI system shows it.
    #[serde(skip)]
    pub(crate) address: Address,
    #[serde(skip)]
    pub(crate) is_piped: bool,
}

impl Finding {
    /// Its file and line, and what it is about.
    pub(crate) fn place(&self) -> String {
        let from = self.template.as_ref().map(|name| format!(" (from {name})"));
        let about = if self.about.is_empty() { String::new() } else { format!(": {}", self.about) };
        format!("{}:{}{}{about}", self.file, self.line, from.unwrap_or_default())
    }

    /// The words that lead to its command.
    pub(crate) fn command_lead(&self) -> &'static str {
        if self.is_piped { "To see it, pipe the same manifests into:" } else { "To see it:" }
    }
}

/// A line of a file in the user's repository.
#[derive(Clone, Debug, Default)]
pub(crate) struct Address {
    /// There is none for piped input that does not say where it comes from.
    pub path: Option<String>,
    pub line: usize,
    /// How many characters the line has, or 1 if that is not known.
    pub width: usize,
}

/// The one change that cures all the findings of a workload together. It was simulated first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The workload's name.
    pub workload: String,
    /// The workload's kind.
    pub kind: String,
    /// The workload's namespace.
    pub namespace: String,
    /// The file.
    pub file: String,
    /// The line on which the workload starts.
    pub line: usize,
    /// Only what changes, as YAML to merge. Containers are matched by their names.
    pub fix: String,
    /// Where it goes, such as `the container web`.
    pub fix_in: String,
    /// The rules that the workload still breaks afterwards, since no number cures them.
    pub leaves: Vec<Rule>,
    #[serde(skip)]
    pub(crate) label: String,
    #[serde(skip)]
    pub(crate) edit: Edit,
}

impl Change {
    /// What people call its workload: `deployment/web`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The text of `source` with this change, and with its comments and layout as they were.
    ///
    /// # Errors
    /// If that is not the text that was reviewed, or a YAML anchor shares the place with others.
    pub fn apply(&self, source: &Source) -> Result<String> {
        source.read(|text| manifest::edit(text, &[&self.edit]))
    }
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
    /// Whether a finding of [`Rule::NotChecked`] says the same.
    #[serde(skip)]
    pub(crate) is_a_finding: bool,
    #[serde(skip)]
    pub(crate) address: Address,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.reason)
    }
}

fn seconds<S: Serializer>(span: &Option<Span>, serializer: S) -> Result<S::Ok, S::Error> {
    span.map(Span::as_secs).serialize(serializer)
}

fn window<S: Serializer>(window: &Option<Window>, serializer: S) -> Result<S::Ok, S::Error> {
    window
        .map(|it| json!({"low": it.low.as_secs(), "high": it.high.as_secs()}))
        .serialize(serializer)
}
