//! The question that `crashloop check` asks.

use crashloop_analysis::output::plain;
use crashloop_analysis::{Cluster, Error, Question, Report, Result, Sampling};

use crate::declared::Flags;
use crate::output::{blocks, tables};
use crate::release::Release;
use crate::release::gap::Weight;
use crate::review::Review;
use crate::reviewer::Reviewer;
use crate::rules::Rule;

/// What do a release's probes, Jobs and rollouts allow, and where is that too little? The
/// [crate's documentation](crate) has an example.
///
/// Its figures are worst cases, so the [`Sampling`] plays no part.
#[derive(Clone, Debug, Default)]
pub struct Check {
    flags: Flags,
    cluster: Cluster,
    origin: Option<String>,
    allows_empty: bool,
}

impl Check {
    /// A check with nothing declared, for a default cluster of the newest version.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one of the command's flags: `start-time`, `outage`, `run-time`, `fail-time`, `timeout`,
    /// `nodes`, `ignore` or `enable`.
    ///
    /// # Errors
    /// If there is no such flag, or the text is not one of its values.
    pub fn with(mut self, name: &str, text: &str) -> Result<Self> {
        self.flags.set(name, text).map_err(|problem| Error::flag(name, problem))?;
        Ok(self)
    }

    /// Sets the version and the kubelet's settings.
    #[must_use]
    pub fn with_cluster(self, cluster: Cluster) -> Self {
        Self { cluster, ..self }
    }

    /// Sets the chart's folder, or the file, that piped manifests were made from. SARIF and GitHub's
    /// annotations put their findings there.
    #[must_use]
    pub fn with_origin(self, origin: Option<String>) -> Self {
        Self { origin, ..self }
    }

    /// Sets whether a release with no workload gets a review, and not an error.
    #[must_use]
    pub fn allowing_empty(self, allows_empty: bool) -> Self {
        Self { allows_empty, ..self }
    }
}

impl Question for Check {
    type Input = Release;
    type Answer = Review;

    /// # Errors
    /// If the input has no workload, a name matches nothing, or an annotation cannot be read.
    fn ask(&self, release: &Release, _: &Sampling) -> Result<Report<Review>> {
        let (entries, mut gaps) = release.sort();
        let mut reviewer = Reviewer {
            cluster: &self.cluster,
            origin: self.origin.as_deref(),
            with_namespace: entries.iter().any(|it| it.namespace() != entries[0].namespace()),
            jobs: Default::default(),
            review: Review::default(),
            remarks: self.cluster.remarks.clone(),
            assumptions: Default::default(),
        };
        // With nothing to check, that is the news, and not that a name matches nothing.
        let declared = match entries[..] {
            [] => Vec::new(),
            _ => self.flags.apply(&entries, &mut reviewer.remarks)?,
        };
        for (entry, declared) in entries.iter().zip(&declared) {
            gaps.extend(
                reviewer.add(entry, declared).err().map(|why| entry.gap(Weight::Fatal, why)),
            );
        }
        let has_timeout = declared.iter().any(|declared| declared.needs.timeout.is_some());
        gaps.sort_by_key(|gap| (gap.file.name(), gap.line));
        let mut has_a_workload = !reviewer.review.workloads.is_empty();
        for gap in gaps {
            let is_fatal =
                gap.weight == Weight::Fatal || (gap.weight == Weight::WithTimeout && has_timeout);
            let is_a_finding = is_fatal && self.flags.selection.has(Rule::NotChecked);
            has_a_workload |= is_a_finding && gap.is_in_an_object;
            reviewer.add_gap(gap, is_a_finding);
        }

        let Reviewer { mut review, mut remarks, assumptions, .. } = reviewer;
        if !has_a_workload && !self.allows_empty {
            return Err(nothing_to_check(&review));
        }
        assumptions.iter().for_each(|assumption| remarks.warn(assumption));
        review.findings.sort_by_key(|finding| (finding.severity, finding.rule));
        let is_anything_declared = declared.iter().any(|declared| declared.needs.has_a_time());
        let sentences = blocks::headline(&review, is_anything_declared);
        let report = Report::new(review).with_sentences(sentences).with_remarks(&remarks);
        Ok(report.with_blocks(blocks::all).with_csv_of(tables::csv))
    }
}

fn nothing_to_check(review: &Review) -> Error {
    const SHOWN: usize = 10;
    let groups = blocks::alike(&review.skipped, |skipped| &skipped.reason);
    let line = |group: &Vec<_>| format!("\n  {}", plain(&blocks::skipped_line(group)));
    let mut reasons: String = groups.iter().take(SHOWN).map(line).collect();
    match groups.len() {
        0 => {
            reasons +=
                " Give manifests that have a pod template, such as a Deployment's or a Job's."
        }
        count if count > SHOWN => reasons += &format!("\n  and {} more", count - SHOWN),
        _ => {}
    }
    Error::Usage(format!("there is no workload to check.{reasons}"))
}
