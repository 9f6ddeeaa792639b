//! Going through a release, one workload at a time.

use crate::limits::Jobs;
use crashloop_analysis::Sampling;
use crashloop_kernel::{Job, Span, Workload};

use crate::declared::Flags;
use crate::page;
use crate::release::Release;
use crate::review::{Review, Skipped, WorkloadTiming};
use crate::rules::{containers, jobs};
use crate::subject::Subject;
use crashloop_analysis::Cluster;
use crashloop_analysis::Question;
use crashloop_analysis::Remarks;
use crashloop_analysis::Report;
use crashloop_analysis::{Error, Result};

/// What do a release's probes and Jobs allow, and where is that too little? The
/// [module's documentation](super) has an example.
///
/// Its figures are worst cases, so the [`Sampling`] plays no part.
#[derive(Clone, Debug, Default)]
pub struct Check {
    flags: Flags,
    cluster: Cluster,
}

impl Check {
    /// A check with nothing declared, for a default cluster of the newest version.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one of the command's flags: `start-time`, `outage`, `run-time` or `ignore`.
    ///
    /// # Errors
    /// If there is no such flag, or the text is not one of its values.
    pub fn with(mut self, name: &str, text: &str) -> Result<Self> {
        self.flags.set(name, text).map_err(|problem| Error::input(format!("--{name}"), problem))?;
        Ok(self)
    }

    /// Sets the version and the kubelet's settings.
    #[must_use]
    pub fn with_cluster(self, cluster: Cluster) -> Self {
        Self { cluster, ..self }
    }
}

impl Question for Check {
    type Input = Release;
    type Answer = Review;

    /// # Errors
    /// If no workload can be checked, a name matches nothing, or an annotation cannot be read.
    fn ask(&self, release: &Release, _: &Sampling) -> Result<Report<Review>> {
        let (mut entries, skipped) = release.sort();
        let mut reviewer =
            Reviewer { remarks: self.cluster.remarks.clone(), ..Reviewer::default() };
        reviewer.review.skipped = skipped;
        entries.retain(|entry| {
            let mut setup = entry.manifest.setup.clone().with_version(self.cluster.version());
            if let Some(job) = setup.workload.job_mut() {
                job.parallelism = job.parallelism.min(Job::MOST_PODS);
            }
            let outcome = setup.with_kubelet(self.cluster.kubelet()).validate();
            outcome.map_err(|error| reviewer.review.skipped.push(entry.skipped(error))).is_ok()
        });
        let Some(first) = entries.first() else {
            return Err(nothing_to_check(&reviewer.review.skipped));
        };

        let with_namespace = entries.iter().any(|entry| entry.namespace() != first.namespace());
        let declared = self.flags.apply(&entries, &mut reviewer.remarks)?;
        let is_anything_declared = declared.iter().any(|declared| declared.has_a_time());
        for (entry, declared) in entries.into_iter().zip(declared) {
            reviewer.add(&Subject::new(entry, declared, &self.cluster, with_namespace));
        }
        let Reviewer { mut review, remarks, .. } = reviewer;
        review.findings.sort_by_key(|finding| finding.rule);
        let sentences = page::headline(&review, is_anything_declared);
        let report = Report::new(review).with_sentences(sentences).with_remarks(&remarks);
        Ok(report.rendered_by(page::render))
    }
}

#[derive(Default)]
struct Reviewer {
    review: Review,
    remarks: Remarks,
    jobs: Jobs,
}

impl Reviewer {
    fn add(&mut self, subject: &Subject<'_>) {
        let (entry, manifest) = (subject.entry, subject.entry.manifest);
        let (mut findings, mut timings) = (Vec::new(), Vec::new());
        for index in 0..subject.setup.containers.len() {
            let container = containers::Reviewed::new(subject, index);
            let name = Some(container.timing.name.as_str());
            findings.extend(container.faults().map(|fault| subject.finding(name, fault)));
            timings.push(container.timing);
        }
        let job = jobs::Reviewed::new(subject, &mut self.jobs);
        if let Some(job) = &job {
            findings.extend(job.faults(&mut self.jobs).map(|fault| subject.finding(None, fault)));
        }
        findings.retain(|finding| !subject.declared.ignored.contains(&finding.rule));
        self.warn_of_assumptions(subject, job.as_ref());

        let retries = job.map(|job| job.retries);
        let survives = retries.map(|retries| retries.survives.unwrap_or_default());
        self.review.workloads.push(WorkloadTiming {
            kind: manifest.kind.clone(),
            namespace: entry.namespace().to_owned(),
            name: manifest.name.clone(),
            file: entry.file.to_owned(),
            line: entry.line(),
            survives_outage: survives.filter(|&survives| survives < Span::FOREVER),
            gives_up: retries.and_then(|retries| retries.gives_up).map(|(at, _)| at),
            containers: timings,
            label: subject.label.clone(),
            is_job: retries.is_some(),
            broken: findings.iter().map(|one| (one.rule, one.container.clone())).collect(),
        });
        self.review.findings.append(&mut findings);
    }

    /// Warns only of what can make a verdict wrong: a manifest's other warnings do not bear on one.
    fn warn_of_assumptions(&mut self, subject: &Subject<'_>, job: Option<&jobs::Reviewed<'_>>) {
        let (file, manifest, label) = (subject.entry.file, subject.entry.manifest, &subject.label);
        self.remarks.warn_about(file, manifest.assumed_controller());
        for probe in manifest.containers.iter().flat_map(|it| &it.probes).filter(|it| !it.can_run) {
            self.remarks.warn(format!(
                "{file}: line {}: the {} probe of {label} names a port that its container lacks, \
                 so it never passes and never fails.",
                probe.line, probe.kind
            ));
        }
        if let Some(init) =
            job.and_then(|job| job.waiting_init()).filter(|_| subject.declared.outage.is_some())
        {
            self.remarks.warn(format!(
                "{label} is taken to wait out the outage in its init container {init}. If that \
                 waits for something else, the Job survives less."
            ));
        }
    }
}

fn nothing_to_check(skipped: &[Skipped]) -> Error {
    const SHOWN: usize = 10;
    let line = |one: &Skipped| {
        format!(
            "\n  {}: line {}: {}",
            crashloop_analysis::output::plain(&one.file),
            one.line,
            crashloop_analysis::output::plain(&one.reason)
        )
    };
    let mut reasons: String = skipped.iter().take(SHOWN).map(line).collect();
    match skipped.len() {
        0 => {
            reasons +=
                " Give manifests that have a pod template, such as a Deployment's or a Job's."
        }
        count if count > SHOWN => reasons += &format!("\n  and {} more", count - SHOWN),
        _ => {}
    }
    Error::Usage(format!("there is no workload to check.{reasons}"))
}
