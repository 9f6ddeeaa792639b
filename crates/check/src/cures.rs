//! The cures that more than one rule gives.

use crashloop_analysis::startup_probe_for;
use crashloop_kernel::{ConcurrencyPolicy, Probe, ProbeKind, Setup, Span, Workload};

use crate::limits::probes::{starting, tolerated_start};
use crate::rule::{Cure, cure};
use crate::subject::Subject;

/// A longer check is not copied into a startup probe: nobody could review such a line.
const LONGEST_CHECK: usize = 90;

/// Lets a container take this long to start.
pub(crate) fn allow_start(subject: &Subject<'_>, index: usize, start: Span) -> Option<Cure> {
    let own = &subject.setup.containers[index];
    let allowance = subject.allowances[index].as_ref()?;
    let is_startup_of_use = match own.startup {
        Some(_) => allowance.killer == ProbeKind::Startup,
        None => {
            let written = subject.probe(index, ProbeKind::Liveness)?;
            written.can_run && written.check.len() <= LONGEST_CHECK
        }
    };
    if is_startup_of_use {
        return Some(set_probe(
            index,
            ProbeKind::Startup,
            startup_probe_for(&starting(own, start))?,
        ));
    }
    let liveness = own.liveness?;
    let delayed = |seconds: u32| liveness.with_initial_delay(Span::from_secs(seconds.into()));
    let delay = crashloop_analysis::bisect::lowest(0, i32::MAX.unsigned_abs(), |seconds| {
        tolerated_start(&allowance.container.clone().with_liveness(delayed(seconds))) >= Some(start)
    })?;
    Some(set_probe(index, ProbeKind::Liveness, delayed(delay)))
}

pub(crate) fn set_probe(index: usize, kind: ProbeKind, probe: Probe) -> Cure {
    cure(move |setup| *setup.containers[index].probe_mut(kind) = Some(probe))
}

pub(crate) fn raise_progress_deadline(deadline: Span) -> Cure {
    cure(move |setup| {
        if let Workload::Deployment(deployment) = &mut setup.workload {
            deployment.progress_deadline = deployment.progress_deadline.max(deadline);
        }
    })
}

/// Gives a Job the limits and deadlines of `limited`.
pub(crate) fn take_limits(limited: Setup) -> Cure {
    cure(move |setup| {
        setup.active_deadline = limited.active_deadline;
        if let Some((job, limited)) = setup.workload.job_mut().zip(limited.workload.job()) {
            job.clone_from(limited);
        }
    })
}

pub(crate) fn forbid_overlap() -> Cure {
    cure(|setup| {
        if let Workload::CronJob(cron_job) = &mut setup.workload {
            cron_job.concurrency = ConcurrencyPolicy::Forbid;
        }
    })
}
