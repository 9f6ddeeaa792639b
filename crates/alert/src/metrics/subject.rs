//! The workload that is watched, and the names that its objects have.

use std::collections::BTreeMap;

use crashloop_kernel::{Deployment, PodId, Scenario, Workload};

/// What Kubernetes makes hashes and the ends of generated names from.
const GENERATED: &[u8; 27] = b"bcdfghjklmnpqrstvwxz2456789";
/// A generated name keeps this much of its owner's.
const LONGEST_STEM: usize = 58;
/// The hash of a Deployment's pod template, and the minute for which a CronJob's Job was due.
pub(crate) const TEMPLATE_HASH: &str = "5d8f7c9b64";
const SCHEDULED_MINUTE: &str = "29876540";

/// What a manifest states about a workload. A matcher that contradicts it matches nothing, and one
/// on anything that it leaves out is taken to match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// Its kind, such as `Deployment` or `CronJob`. With it, the containers' names are stated too.
    pub kind: Option<String>,
    /// Its name.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// Its own labels, or those of a CronJob's Jobs.
    pub labels: BTreeMap<String, String>,
    /// The labels of its pods.
    pub pod_labels: BTreeMap<String, String>,
    /// How many pods it keeps running. A Job has those of its spec.
    pub replicas: Option<u32>,
}

static UNSTATED: Metadata = Metadata {
    kind: None,
    name: None,
    namespace: None,
    labels: BTreeMap::new(),
    pod_labels: BTreeMap::new(),
    replicas: None,
};

/// A scenario with what its manifest states.
///
/// ```
/// use crashloop_analysis::Sampling;
/// use crashloop_alert::simulate::{Metadata, Monitoring, Rule, Subject, Verdict};
/// use crashloop_kernel::{Container, Setup};
///
/// let scenario = Setup::new(vec![Container::new("web").with_run("5s".parse()?)]).validate()?;
/// let mut metadata = Metadata::default();
/// metadata.namespace = Some("shop".into());
///
/// let rule = Rule::new("Pay", r#"kube_pod_container_status_restarts_total{namespace="pay"} > 3"#)?;
/// let subject = Subject::new(&scenario, &metadata);
/// let findings = subject.check(&[rule], &Monitoring::default(), &Sampling::default())?;
/// assert_eq!(findings[0].clone()?.firing.verdict, Verdict::Silent);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Subject<'s> {
    pub(crate) scenario: &'s Scenario,
    pub(crate) metadata: &'s Metadata,
}

impl<'s> Subject<'s> {
    /// The scenario of a workload with this metadata.
    pub fn new(scenario: &'s Scenario, metadata: &'s Metadata) -> Self {
        Self { scenario, metadata }
    }

    pub(crate) fn unnamed(scenario: &'s Scenario) -> Self {
        Self::new(scenario, &UNSTATED)
    }

    /// The same workload in another scenario.
    pub(crate) fn with(self, scenario: &'s Scenario) -> Self {
        Self { scenario, ..self }
    }

    /// A pod that only flags describe may belong to anything.
    pub(crate) fn kind(self) -> Option<&'s str> {
        let simulated = Some(self.scenario.workload.kind()).filter(|&kind| kind != "Pod");
        self.metadata.kind.as_deref().or(simulated)
    }

    /// Whether it is a custom resource, of whose controller nothing is known.
    pub(crate) fn is_custom(self) -> bool {
        let simulated = self.scenario.workload.kind();
        self.kind()
            .is_some_and(|kind| ![simulated, "CronJob", "ReplicationController"].contains(&kind))
    }

    pub(crate) fn name(self) -> &'s str {
        self.metadata.name.as_deref().unwrap_or("app")
    }

    pub(crate) fn namespace(self) -> &'s str {
        self.metadata.namespace.as_deref().unwrap_or("default")
    }

    /// How many pods run side by side. What is scaled to zero is taken to have been scaled up.
    pub(crate) fn replicas(self) -> u32 {
        match &self.scenario.workload {
            Workload::Pod => 1,
            Workload::Job(job) => job.width(),
            Workload::Deployment(Deployment { replicas, .. }) => {
                self.metadata.replicas.unwrap_or(*replicas).max(1)
            }
            _ => self.metadata.replicas.unwrap_or(1).max(1),
        }
    }

    /// The kind and name of the pods' owner. A bare pod has none.
    pub(crate) fn owner(self) -> (&'s str, String) {
        let name = self.name();
        match self.kind() {
            None | Some("Pod") => ("", String::new()),
            Some("Deployment") => ("ReplicaSet", format!("{name}-{TEMPLATE_HASH}")),
            Some("CronJob") => ("Job", format!("{name}-{SCHEDULED_MINUTE}")),
            Some(kind) => (kind, name.to_owned()),
        }
    }

    pub(crate) fn pod_name(self, PodId { slot, serial, .. }: PodId) -> String {
        let stem = match &self.scenario.workload {
            Workload::Pod => return self.name().to_owned(),
            Workload::StatefulSet(_) => return format!("{}-{slot}", self.name()),
            Workload::Job(job) if job.indexed => format!("{}-{slot}-", self.owner().1),
            Workload::Deployment(_) => format!("{}-{TEMPLATE_HASH}-", self.name()),
            _ => format!("{}-", self.owner().1),
        };
        // Each serial number gets another ending, with both letters and digits in the first.
        let (base, number) = (GENERATED.len() as u64, 9_000_000 + 7919 * u64::from(serial));
        let ending = (0..5).map(|place| GENERATED[(number / base.pow(place) % base) as usize]);
        stem.chars().take(LONGEST_STEM).chain(ending.map(char::from)).collect()
    }

    /// Whether Kubernetes could have generated `real` where `made_up` stands in for such a name.
    pub(crate) fn could_generate(self, made_up: &str, real: &str) -> bool {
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
    pub(crate) fn makes_up(self, label: &str) -> bool {
        match label {
            "namespace" => self.metadata.namespace.is_none(),
            "container" => self.metadata.kind.is_none(),
            "pod" | "owner_name" | "created_by_name" | "deployment" | "replicaset"
            | "statefulset" | "daemonset" | "job_name" => self.metadata.name.is_none(),
            "job" | "instance" | "uid" | "node" | "host_ip" | "pod_ip" | "image" | "image_spec"
            | "image_id" | "container_id" | "revision" => true,
            _ => false,
        }
    }
}
