//! The workload that is watched, and the names that its objects have.

use std::collections::BTreeMap;

use crashloop_analysis::{Case, Error, Result};
use crashloop_kernel::{
    Instant, PodId, RestartPolicy, Revision, Scenario, Setup, Span, Start, Workload,
};
use crashloop_kube::manifest::Manifest;

use super::controller::Controller;
use super::exporter::{Exporter, Guess};

/// What Kubernetes makes hashes and the ends of generated names from.
const GENERATED: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";
/// A generated name keeps this much of its owner's.
const LONGEST_STEM: usize = 58;
/// A CronJob's Job is named after the minute for which it was due. This is the first one's.
const FIRST_MINUTE: u64 = 29_876_540;
/// No more pods than this are scraped side by side.
pub(crate) const MOST_REPLICAS: u32 = 500;

/// What a manifest states about a workload. A matcher that contradicts it matches nothing, and one
/// on anything that it leaves out is taken to match.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stated {
    /// Its kind, such as `Deployment`. With it, the containers' names and the labels are stated too.
    pub kind: Option<String>,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub labels: BTreeMap<String, String>,
    /// The labels of a Job, or of a CronJob's Jobs.
    pub job_labels: BTreeMap<String, String>,
    pub pod_labels: BTreeMap<String, String>,
}

impl Stated {
    fn of(manifest: &Manifest) -> Self {
        // A pod that was dumped from a cluster stands for its owner, whose name is not the pod's.
        let is_dumped = manifest.kind == "Pod" && manifest.setup.workload != Workload::Pod;
        let kind = if is_dumped { manifest.setup.workload.kind() } else { &manifest.kind };
        let job_labels = match kind {
            "CronJob" => &manifest.job_labels,
            _ => &manifest.labels,
        };
        Self {
            kind: Some(kind.to_owned()),
            name: (manifest.is_named && !is_dumped).then(|| manifest.name.clone()),
            namespace: manifest.namespace.clone(),
            labels: manifest.labels.clone(),
            // The API server gives a Job that has no labels those of its pods.
            job_labels: if job_labels.is_empty() { &manifest.pod_labels } else { job_labels }
                .clone(),
            pod_labels: manifest.pod_labels.clone(),
        }
    }
}

/// Which of a workload's ReplicaSets or Jobs is meant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch {
    pub revision: Revision,
    /// When a CronJob's Job was due.
    pub scheduled: Instant,
}

impl Batch {
    pub(crate) const FIRST: Self = Self { revision: Revision::New, scheduled: Instant::ZERO };
}

/// A scenario, with all that bears on its series.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub scenario: Scenario,
    /// Whether the failure comes with a rolling update.
    pub is_update: bool,
    /// When the rules begin to be evaluated. The times of an answer count from here.
    pub onset: Span,
    pub stated: Stated,
    /// Whether the workload is only an example of its kind.
    pub is_example: bool,
    pub has_stated_replicas: bool,
    pub exporter: Exporter,
    pub guess: Guess,
    /// Another workload that is scraped beside it.
    pub neighbour: Option<Box<Self>>,
}

impl Subject {
    pub(crate) fn of(case: &Case, exporter: &Exporter) -> Result<Self> {
        let unchanged = Self {
            scenario: case.scenario().clone(),
            is_update: false,
            onset: Span::ZERO,
            stated: case.manifest.as_ref().map(Stated::of).unwrap_or_default(),
            is_example: false,
            has_stated_replicas: match &case.scenario().workload {
                Workload::DaemonSet(set) => set.nodes.is_some(),
                workload => {
                    *workload != Workload::Pod
                        && case.manifest.as_ref().is_none_or(|own| own.kind != "Pod")
                }
            },
            exporter: exporter.clone(),
            guess: Guess::Likeliest,
            neighbour: None,
        };
        // What is scaled to zero is taken to have been scaled up.
        unchanged.with_replicas(case.scenario().workload.replicas().max(1))
    }

    /// The same workload in another scenario.
    pub(crate) fn changed(&self, change: impl FnOnce(&mut Setup)) -> Result<Self> {
        let mut setup = self.scenario.to_setup();
        change(&mut setup);
        let scenario = setup.validate().map_err(|why| Error::Usage(why.to_string()))?;
        Ok(Self { scenario, ..self.clone() })
    }

    pub(crate) fn with_replicas(&self, replicas: u32) -> Result<Self> {
        self.changed(|setup| {
            setup.workload.set_replicas(replicas);
        })
    }

    /// The same pod, under an example of this controller.
    pub(crate) fn under(&self, controller: Controller) -> Result<Self> {
        let workload = controller.example().map_err(|why| Error::Usage(why.to_string()))?;
        let mut subject = self.changed(|setup| {
            if workload.job().is_some() && setup.restart_policy == RestartPolicy::Always {
                setup.restart_policy = RestartPolicy::Never;
            }
            setup.workload = workload;
            setup.workload.set_replicas(self.replicas());
        })?;
        subject.stated.kind = subject.stated.kind.map(|_| controller.kind().to_owned());
        Ok(Self { is_example: true, ..subject })
    }

    pub(crate) fn healthy(&self) -> Self {
        Self { scenario: self.scenario.healthy(), ..self.clone() }
    }

    /// A CronJob is watched from a moment at which it is due, since most are seldom due.
    pub(crate) fn start(&self) -> Start {
        match self.is_update || self.is_cron_job() {
            true => Start::Update,
            false => Start::Install,
        }
    }

    pub(crate) fn is_cron_job(&self) -> bool {
        matches!(self.scenario.workload, Workload::CronJob(_))
    }

    /// A pod that only flags describe may belong to anything.
    pub(crate) fn kind(&self) -> Option<&str> {
        let simulated = Some(self.scenario.workload.kind()).filter(|&kind| kind != "Pod");
        self.stated.kind.as_deref().or(simulated)
    }

    /// Whether it is a custom resource, of whose controller nothing is known.
    pub(crate) fn is_custom(&self) -> bool {
        let simulated = self.scenario.workload.kind();
        self.kind().is_some_and(|kind| ![simulated, "ReplicationController"].contains(&kind))
    }

    pub(crate) fn name(&self) -> &str {
        self.stated.name.as_deref().unwrap_or("app")
    }

    pub(crate) fn namespace(&self) -> &str {
        self.stated.namespace.as_deref().unwrap_or("default")
    }

    /// How many pods run side by side.
    pub(crate) fn replicas(&self) -> u32 {
        self.scenario.workload.replicas()
    }

    /// Whether nothing says how many pods it has.
    pub(crate) fn guesses_replicas(&self) -> bool {
        !self.has_stated_replicas && self.scenario.workload.has_rollout()
    }

    /// The name of a Deployment's ReplicaSet, or of a StatefulSet's revision.
    pub(crate) fn revision_name(&self, revision: Revision) -> String {
        let template_hash = match revision {
            Revision::Old => "7c6b5f4d98",
            Revision::New => "5d8f7c9b64",
        };
        format!("{}-{template_hash}", self.name())
    }

    /// The kind and name of the pods' owner. A bare pod has none.
    pub(crate) fn owner(&self, batch: Batch) -> (&str, String) {
        let name = self.name();
        match self.kind() {
            None | Some("Pod") => ("", String::new()),
            Some("Deployment") => ("ReplicaSet", self.revision_name(batch.revision)),
            Some("CronJob") => (
                "Job",
                format!("{name}-{}", FIRST_MINUTE + batch.scheduled.elapsed().as_secs() / 60),
            ),
            Some(kind) => (kind, name.to_owned()),
        }
    }

    pub(crate) fn pod_name(&self, PodId { slot, serial, .. }: PodId, batch: Batch) -> String {
        let stem = match &self.scenario.workload {
            Workload::Pod => return self.name().to_owned(),
            Workload::StatefulSet(set) => {
                return format!(
                    "{}-{}",
                    self.name(),
                    u64::from(set.first_ordinal) + u64::from(slot)
                );
            }
            Workload::Deployment(_) => format!("{}-", self.revision_name(batch.revision)),
            workload if workload.job().is_some_and(|job| job.indexed) => {
                format!("{}-{slot}-", self.owner(batch).1)
            }
            Workload::ReplicaSet(_)
            | Workload::DaemonSet(_)
            | Workload::Job(_)
            | Workload::CronJob(_) => format!("{}-", self.owner(batch).1),
        };
        // Each serial number gets another ending, with both letters and digits in the first.
        let base = GENERATED.len() as u64;
        let number = 9_000_000 + 7919 * u64::from(serial);
        let ending = (0..5).map(|place| GENERATED[(number / base.pow(place) % base) as usize]);
        stem.chars().take(LONGEST_STEM).chain(ending.map(char::from)).collect()
    }

    /// The names of its first pods.
    pub(crate) fn pod_names(&self) -> impl Iterator<Item = String> {
        (0..self.replicas().min(MOST_REPLICAS)).map(|number| {
            let mut pod = PodId::default();
            pod.slot = number;
            pod.serial = number;
            self.pod_name(pod, Batch::FIRST)
        })
    }

    /// Whether Kubernetes could have generated `real` where `made_up` stands in for such a name.
    pub(crate) fn could_generate(&self, made_up: &str, real: &str) -> bool {
        let ending =
            |name: &'_ str| Some(name.strip_prefix(self.name())?.strip_prefix('-')?.to_owned());
        let is_generated = |byte: u8| GENERATED.contains(&byte) || b"-013".contains(&byte);
        !matches!(self.scenario.workload, Workload::StatefulSet(_))
            && ending(made_up).zip(ending(real)).is_some_and(|(made_up, real)| {
                real.bytes().all(is_generated)
                    && real.split('-').count() == made_up.split('-').count()
            })
    }

    /// Whether the series have an invented value for this label.
    pub(crate) fn makes_up(&self, label: &str) -> bool {
        match label {
            "namespace" => self.stated.namespace.is_none(),
            "container" | "image_spec" => self.stated.kind.is_none(),
            "pod" | "owner_name" | "created_by_name" | "deployment" | "replicaset"
            | "statefulset" | "daemonset" | "job_name" | "cronjob" => self.stated.name.is_none(),
            "schedule" | "concurrency_policy" => self.is_example,
            "job" | "instance" => !self.exporter.labels.contains_key(label),
            "uid" | "node" | "host_ip" | "pod_ip" | "image" | "image_id" | "container_id"
            | "revision" | "timezone" => true,
            _ => false,
        }
    }
}
