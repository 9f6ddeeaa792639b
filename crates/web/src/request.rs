//! What comes from the page.

use crashloop_kube::manifest;
use crashloop_report::explain::Paste;
use crashloop_report::{Result, Source};
use serde::{Deserialize, Serialize};

/// One of the page's forms, as it was filled in.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Request {
    pub job: Job,
    /// The name and text of each field that is in use. Most are named as the command's flags.
    pub fields: Vec<(String, String)>,
    /// What was pasted.
    pub text: String,
    /// In pixels.
    pub chart_width: u32,
    /// Asks for the text with this fix made, in place of an answer.
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Fix {
    All,
    /// The change at this place in the review.
    One(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Job {
    Paste,
    Ask,
    Rollout,
    Check,
}

impl Request {
    pub(crate) fn has_text(&self) -> bool {
        !self.text.trim().is_empty()
    }

    /// What was pasted, as the file that the matching command reads. `web/src/prose.ts` knows the
    /// names, and shows a place in the file as a line of the text.
    pub(crate) fn source(&self) -> Result<Source> {
        let name = match self.job {
            Job::Paste => "pasted.txt",
            Job::Ask | Job::Rollout => "pod.yaml",
            Job::Check => "manifests.yaml",
        };
        Source::new(name, &self.text)
    }

    /// The job for a text of the other sort: manifests in Paste, or kubectl's output elsewhere.
    pub(crate) fn better_job(&self) -> Option<Job> {
        let source = self.source().ok()?;
        let has_workload = !manifest::read_all(source.text()).workloads.is_empty();
        match self.job {
            Job::Paste => has_workload.then_some(Job::Check),
            _ => (!has_workload && Paste::read(&source).is_ok()).then_some(Job::Paste),
        }
    }
}
