//! What the API server refuses in a controller (pkg/apis/apps/validation).

use super::problem::first_problem;
use super::validate_job::{cron_job_problem, job_problem};
use super::{RollingUpdate, Setup, Strategy, Workload};
use crate::{Gate, Span};

const BOTH_ZERO: &str =
    "maxSurge and maxUnavailable cannot both be 0, since then no pod could be replaced";
const TOO_UNAVAILABLE: &str = "maxUnavailable cannot be more than 100%";
const NO_PARTITION: &str = "only a StatefulSet has a partition";
const NO_RECREATE: &str = "only a Deployment can have the strategy Recreate";

pub(super) fn workload_problem(setup: &Setup) -> Option<&'static str> {
    let problem = match &setup.workload {
        Workload::Pod | Workload::ReplicaSet(_) => None,
        Workload::Deployment(deployment) => first_problem([(
            deployment.progress_deadline <= deployment.min_ready,
            "progressDeadlineSeconds must be greater than minReadySeconds",
        )])
        .or(deployment_problem(deployment.strategy)),
        Workload::StatefulSet(set) => stateful_set_problem(set.strategy, setup),
        Workload::DaemonSet(set) => daemon_set_problem(set.strategy),
        Workload::Job(job) => job_problem(job, setup),
        Workload::CronJob(cron_job) => cron_job_problem(cron_job, setup),
    };
    problem.or(first_problem([
        (setup.workload.replicas() == 0, "a workload needs at least 1 replica to run a pod"),
        (setup.workload.min_ready() > Span::LONGEST, "minReadySeconds cannot exceed 100 years"),
    ]))
}

fn deployment_problem(strategy: Strategy) -> Option<&'static str> {
    match strategy {
        Strategy::RollingUpdate(RollingUpdate { max_surge, max_unavailable, partition }) => {
            first_problem([
                (max_surge.is_zero() && max_unavailable.is_zero(), BOTH_ZERO),
                (max_unavailable.is_more_than_all(), TOO_UNAVAILABLE),
                (partition > 0, NO_PARTITION),
            ])
        }
        Strategy::Recreate => None,
        Strategy::OnDelete => Some("a Deployment cannot have the strategy OnDelete"),
    }
}

fn stateful_set_problem(strategy: Strategy, setup: &Setup) -> Option<&'static str> {
    // While the gate is off, the API server drops maxUnavailable unread.
    let is_read = setup.kubelet.gates.is_on(Gate::MaxUnavailableStatefulSet, setup.version);
    match strategy {
        Strategy::RollingUpdate(RollingUpdate { max_surge, max_unavailable, partition: _ }) => {
            first_problem([
                (!max_surge.is_zero(), "a StatefulSet has no maxSurge"),
                (
                    is_read && max_unavailable.is_zero(),
                    "a StatefulSet's maxUnavailable cannot be 0",
                ),
                (is_read && max_unavailable.is_more_than_all(), TOO_UNAVAILABLE),
            ])
        }
        Strategy::Recreate => Some(NO_RECREATE),
        Strategy::OnDelete => None,
    }
}

fn daemon_set_problem(strategy: Strategy) -> Option<&'static str> {
    match strategy {
        Strategy::RollingUpdate(RollingUpdate { max_surge, max_unavailable, partition }) => {
            first_problem([
                (max_surge.is_zero() && max_unavailable.is_zero(), BOTH_ZERO),
                (
                    !max_surge.is_zero() && !max_unavailable.is_zero(),
                    "a DaemonSet can have a maxSurge only if its maxUnavailable is 0; the default is 1",
                ),
                (max_unavailable.is_more_than_all(), TOO_UNAVAILABLE),
                (max_surge.is_more_than_all(), "a DaemonSet's maxSurge cannot be more than 100%"),
                (partition > 0, NO_PARTITION),
            ])
        }
        Strategy::Recreate => Some(NO_RECREATE),
        Strategy::OnDelete => None,
    }
}
