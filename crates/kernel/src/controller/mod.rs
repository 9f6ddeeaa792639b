//! The controllers (pkg/controller), each under its name in Kubernetes.

mod bare_pod;
mod control_loop;
mod cron_job;
mod daemon_set;
mod deployment;
mod job;
mod recheck;
mod replica_set;
mod stateful_set;

use bare_pod::BarePod;
pub use control_loop::Start;
pub(crate) use control_loop::{Controller, Extent};
use cron_job::CronJobController;
use daemon_set::DaemonSetController;
use deployment::DeploymentController;
use job::JobController;
use replica_set::ReplicaSetController;
use stateful_set::StatefulSetController;

use crate::context::Context;
use crate::pods::Pods;
use crate::{ConcurrencyPolicy, Instant, Span, Workload};

/// The scenario's controller and its pods, once it has acted at time zero.
pub(crate) fn start<'s>(
    extent: Extent,
    cx: &mut Context<'s, '_>,
) -> (Box<dyn Controller + 's>, Pods) {
    let workload = &cx.scenario.workload;
    let is_one = extent == Extent::OnePod;
    let replicas = if is_one { 1 } else { workload.replicas() };
    let old =
        if extent == Extent::All(Start::Update) && workload.has_rollout() { replicas } else { 0 };
    let mut all = Pods::new(workload, if is_one { Span::ZERO } else { workload.min_ready() });
    let pods = &mut all;
    if old > 0 {
        pods.add_old(old, cx);
    }
    let controller: Box<dyn Controller> = match workload {
        Workload::Pod => Box::new(BarePod::start(pods, cx)),
        Workload::Deployment(spec) if !is_one => {
            Box::new(DeploymentController::start(spec, old, pods, cx))
        }
        Workload::Deployment(_) | Workload::ReplicaSet(_) => {
            Box::new(ReplicaSetController::start(replicas, pods, cx))
        }
        Workload::StatefulSet(spec) => {
            Box::new(StatefulSetController::start(spec, replicas, old, pods, cx))
        }
        Workload::DaemonSet(_) => Box::new(DaemonSetController::start(replicas, old, pods, cx)),
        Workload::Job(spec) => Box::new(JobController::start(spec, 0, Instant::ZERO, pods, cx)),
        // Only under Replace does the schedule bear on a Job that has begun.
        Workload::CronJob(spec) if is_one && spec.concurrency != ConcurrencyPolicy::Replace => {
            Box::new(JobController::start(&spec.job, 0, Instant::ZERO, pods, cx))
        }
        Workload::CronJob(spec) => Box::new(CronJobController::start(spec, extent, pods, cx)),
    };
    (controller, all)
}
