//! What pasted kubectl output means, and what happens next.

mod advice;
mod clock;
mod data;
mod evidence;
mod finding;
mod input;
mod page;
mod prose;

use crashloop_analysis::Sampling;
use crashloop_analysis::explain::{Explainer, Interval, Options};
use crashloop_kernel::Curve;
use crashloop_kube::paste::{Pod, Timestamp};
use serde::Serialize;

use crate::error::{Error, Result};
use crate::render::{Format, words};
use crate::{Cluster, Question, Report};
pub use input::Paste;

/// What is happening to the pods in a [`Paste`], and when will they restart?
#[derive(Clone, Debug, Default)]
pub struct Explain {
    cluster: Cluster,
    now: Option<Timestamp>,
    target: Option<u32>,
}

/// The figures for [`Explain`].
#[derive(Clone, Debug, Serialize)]
pub struct ExplainAnswer {
    #[serde(flatten)]
    json: serde_json::Value,
    #[serde(skip)]
    pages: [String; 2],
}

impl Explain {
    /// For any cluster, at the time that the paste itself shows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what is known of the cluster.
    #[must_use]
    pub fn with_cluster(self, cluster: Cluster) -> Self {
        Self { cluster, ..self }
    }

    /// Sets when the paste was taken.
    #[must_use]
    pub fn with_now(self, now: impl Into<Option<Timestamp>>) -> Self {
        Self { now: now.into(), ..self }
    }

    /// Also asks when RESTARTS reaches this count.
    #[must_use]
    pub fn with_target(self, restarts: impl Into<Option<u32>>) -> Self {
        Self { target: restarts.into(), ..self }
    }
}

impl Question for Explain {
    type Input = Paste;
    type Answer = ExplainAnswer;

    fn ask(&self, input: &Paste, sampling: &Sampling) -> Result<Report<ExplainAnswer>> {
        let mut options = Options::default();
        options.version = self.cluster.given_version;
        options.kubelet = self.cluster.given_kubelet.clone();
        options.seed = sampling.seed;
        options.trials = sampling.trials.unwrap_or(options.trials);
        let explainer =
            Explainer::new(&options).map_err(|error| Error::input("the kubelet's flags", error))?;
        let paste = &input.found;
        let newest = paste.pods.iter().filter_map(Pod::newest_timestamp).max();
        clock::check(self.now, newest)?;
        let (now, target) = (self.now, self.target);
        let question = finding::Question { explainer: &explainer, now, newest, target };
        let findings = question.about_all(&paste.pods);
        let assumed = assumed(&options, &explainer);
        let page = |format| page::page(&findings, paste, &assumed, format);
        let pages = [Format::Text, Format::Markdown].map(page);
        Ok(Report::new(ExplainAnswer { json: data::json(&findings, paste), pages })
            .with_csv(data::table(&findings))
            .with_assumed(assumed)
            .with_remarks(&self.cluster.remarks)
            .with_remarks(&input.remarks)
            .rendered_by(|report, format| {
                let page = [Format::Text, Format::Markdown].iter().position(|&one| one == format);
                Ok(page.map(|page| report.answer.pages[page].clone()))
            }))
    }
}

/// What was taken for granted about the cluster.
fn assumed(options: &Options, explainer: &Explainer) -> String {
    let kubelet = options.kubelet.clone().unwrap_or_default();
    let versions = explainer.versions();
    let mut curves: Vec<Curve> = versions.iter().filter_map(|&v| kubelet.curve(v).ok()).collect();
    curves.dedup();
    let waits = |curve: &Curve| match curve.first == curve.cap {
        true => format!("waits of {}", curve.cap),
        false => format!("waits of {} doubling to {}", curve.first, curve.cap),
    };
    let waits = curves.iter().map(waits).collect::<Vec<_>>().join(" or ");
    match versions {
        [version] => format!("Kubernetes {version}, {waits}"),
        _ => format!("any kubelet version (--kubernetes narrows the ranges), {waits}"),
    }
}

/// `4s to 16s`
fn times(interval: Interval) -> String {
    words::range(
        words::about(interval.low.as_secs_f64()),
        words::about(interval.high.as_secs_f64()),
    )
}
