//! The value that each field has in a setup, which the page shows while the field is blank.

use crashloop_kernel::{Container, Role, Setup, Strategy, Workload};
use crashloop_kube::manifest::Manifest;

pub(crate) type Values = Vec<(&'static str, String)>;

pub(crate) fn of_manifest(manifest: &Manifest) -> Values {
    let mut values = of_setup(&manifest.setup);
    values.push(("name", manifest.name.clone()));
    if let Some(app) = only_app(&manifest.setup).filter(|app| manifest.scripted.contains(&app.name))
    {
        values.extend([("run", app.run.to_string()), ("exit", app.exit.code().to_string())]);
    }
    values
}

pub(crate) fn of_setup(setup: &Setup) -> Values {
    let kind = match setup.workload {
        Workload::Job(_) => "job",
        Workload::CronJob(_) => "cronjob",
        Workload::Pod
        | Workload::Deployment(_)
        | Workload::ReplicaSet(_)
        | Workload::StatefulSet(_)
        | Workload::DaemonSet(_) => "pod",
    };
    let mut values =
        vec![("kind", kind.to_owned()), ("restart-policy", setup.restart_policy.to_string())];
    values.extend(of_workload(&setup.workload));
    let app = only_app(setup);
    if let Some(probe) = app.and_then(|app| app.liveness) {
        values.extend([
            ("liveness.delay", probe.initial_delay.to_string()),
            ("liveness.period", probe.period.to_string()),
            ("liveness.threshold", probe.failure_threshold.to_string()),
        ]);
    }
    if let Some(probe) = app.and_then(|app| app.startup) {
        values.extend([
            ("startup.period", probe.period.to_string()),
            ("startup.threshold", probe.failure_threshold.to_string()),
        ]);
    }
    values
}

fn of_workload(workload: &Workload) -> Values {
    let mut values = match workload {
        Workload::Deployment(deployment) => vec![
            ("replicas", deployment.replicas.to_string()),
            ("progress-deadline", deployment.progress_deadline.to_string()),
        ],
        Workload::StatefulSet(set) => vec![("replicas", set.replicas.to_string())],
        Workload::CronJob(cron_job) => vec![
            ("schedule", cron_job.schedule.text().to_owned()),
            ("concurrency", cron_job.concurrency.to_string()),
        ],
        Workload::Pod | Workload::ReplicaSet(_) | Workload::DaemonSet(_) | Workload::Job(_) => {
            Vec::new()
        }
    };
    if let Some(job) = workload.job() {
        values.push(("backoff-limit", job.backoff_limit.to_string()));
        values.extend(job.active_deadline.map(|time| ("active-deadline", time.to_string())));
    }
    if let Some(Strategy::RollingUpdate(update)) = workload.strategy() {
        values.extend([
            ("max-surge", update.max_surge.to_string()),
            ("max-unavailable", update.max_unavailable.to_string()),
            ("min-ready", workload.min_ready().to_string()),
        ]);
    }
    values
}

/// The container that a value with no name is for.
fn only_app(setup: &Setup) -> Option<&Container> {
    let mut apps = setup.containers.iter().filter(|container| container.role == Role::App);
    apps.next().filter(|_| apps.next().is_none())
}
