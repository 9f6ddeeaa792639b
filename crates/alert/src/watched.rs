//! From a case to the workload that Prometheus watches.

use crashloop_analysis::{Case, Error, Result};
use crashloop_kernel::{Deployment, Scenario, Workload};

use crate::simulate::{Metadata, Subject};

/// A case's scenario, with what its manifest states.
pub(crate) struct Watched {
    pub scenario: Scenario,
    pub metadata: Metadata,
}

impl Watched {
    /// Given `replicas`, a pod that only flags describe is a Deployment's.
    pub(crate) fn of(case: &Case, replicas: Option<u32>) -> Result<Self> {
        let mut metadata = Metadata::default();
        if let Some(manifest) = &case.manifest {
            metadata.kind = Some(manifest.kind.clone());
            metadata.name = manifest.is_named.then(|| manifest.name.clone());
            metadata.namespace.clone_from(&manifest.namespace);
            let is_cron_job = manifest.kind == "CronJob";
            metadata.labels =
                if is_cron_job { &manifest.job_labels } else { &manifest.labels }.clone();
            metadata.pod_labels.clone_from(&manifest.pod_labels);
        }
        metadata.replicas = replicas.or(Some(case.scenario.workload.replicas()));

        let mut setup = case.scenario().to_setup();
        match (&setup.workload, replicas) {
            (Workload::Pod, Some(_)) if case.manifest.is_none() => {
                setup.workload = Workload::Deployment(Deployment::default());
            }
            (Workload::Pod | Workload::Job(_), Some(_)) => {
                let kind = setup.workload.kind();
                return Err(Error::input(
                    "--replicas",
                    format!("a {kind} has no replicas; leave it out"),
                ));
            }
            _ => {}
        }
        let scenario = setup.validate().map_err(|error| Error::input("--replicas", error))?;
        Ok(Self { scenario, metadata })
    }

    pub(crate) fn subject(&self) -> Subject<'_> {
        Subject::new(&self.scenario, &self.metadata)
    }
}
