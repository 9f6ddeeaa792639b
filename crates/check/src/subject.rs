//! One workload in one reading of its manifest, as the rules see it.

use crashloop_kernel::{
    ConcurrencyPolicy, Container, CronJob, Distribution, Exit, ProbeKind, Role, Setup, Span,
    Workload,
};
use crashloop_kube::manifest::{Depth, Manifest, ProbeSource};

use crate::limits::job::{Jobs, Ordeal, Retries};
use crate::limits::probes::{starting, tolerated_start};
use crate::limits::trials::{MOST, Simulated};
use crate::needs::Needs;

pub(crate) struct Subject<'r> {
    pub manifest: &'r Manifest,
    pub needs: &'r Needs,
    /// On the cluster in question, and with the cures that have been tried so far.
    pub setup: Setup,
    /// For each container that a probe can kill while it starts.
    pub allowances: Vec<Option<Allowance>>,
    /// For a Job or a CronJob.
    pub retries: Option<Retries>,
    pub jobs: &'r Jobs,
}

/// How slow a start a container may have.
pub(crate) struct Allowance {
    pub start: Span,
    /// The probe that ends a slower one.
    pub killer: ProbeKind,
    /// The container, without a startup probe that may pass too soon to protect it.
    pub container: Container,
}

impl<'r> Subject<'r> {
    pub(crate) fn new(
        manifest: &'r Manifest,
        needs: &'r Needs,
        setup: Setup,
        jobs: &'r Jobs,
    ) -> Simulated<Self> {
        let mut subject =
            Self { manifest, needs, setup, allowances: Vec::new(), retries: None, jobs };
        let containers = 0..subject.setup.containers.len();
        subject.allowances = containers.map(|index| subject.allowance(index)).collect();
        if subject.setup.workload.job().is_some() {
            subject.retries = Some(jobs.retries(&subject.setup, &subject.ordeal())?);
        }
        Ok(subject)
    }

    /// How a probe is written. A startup probe that a cure adds has the liveness probe's check.
    pub(crate) fn probe(&self, index: usize, kind: ProbeKind) -> Option<&'r ProbeSource> {
        let source = &self.manifest.containers[index];
        self.setup.containers[index].probe(kind)?;
        source.probe(kind).or(source.probe(ProbeKind::Liveness))
    }

    fn allowance(&self, index: usize) -> Option<Allowance> {
        let own = &self.setup.containers[index];
        let depth = |kind| self.probe(index, kind).map(|probe| probe.depth);
        let by = |killer, container: Container| {
            depth(killer).filter(|&depth| depth > Depth::Process)?;
            Some(Allowance { start: tolerated_start(&container)?, killer, container })
        };
        let Some(startup) = own.startup else { return by(ProbeKind::Liveness, own.clone()) };
        // A startup probe that asks less than the liveness probe may pass at its first try.
        let may_pass_early =
            !startup.lacks_port && depth(ProbeKind::Startup) < depth(ProbeKind::Liveness);
        let by_liveness = own.liveness.filter(|_| may_pass_early).and_then(|liveness| {
            let delay = liveness.initial_delay.max(startup.initial_delay);
            let mut unguarded = own.clone().with_liveness(liveness.with_initial_delay(delay));
            unguarded.startup = None;
            by(ProbeKind::Liveness, unguarded)
        });
        by(ProbeKind::Startup, own.clone()).into_iter().chain(by_liveness).min_by_key(|it| it.start)
    }

    /// The workload with pods that take their declared times to start, and in which nothing fails.
    pub(crate) fn sound(&self) -> Setup {
        let mut setup = self.setup.clone();
        for (container, &start) in setup.containers.iter_mut().zip(&self.needs.start_times) {
            if container.role == Role::Init {
                container.exit = Exit::SUCCESS;
                start.into_iter().for_each(|run| container.run = Distribution::Fixed(run));
                continue;
            }
            *container = starting(container, start.unwrap_or_default());
            container.liveness = None;
            container.startup = container.startup.map(|it| it.with_failure_threshold(MOST));
            for probe in [&mut container.startup, &mut container.readiness].into_iter().flatten() {
                probe.lacks_port = false;
            }
        }
        setup
    }

    /// What the Job must get through.
    pub(crate) fn ordeal(&self) -> Ordeal {
        let Needs { outage, fail_time, run_time, .. } = *self.needs;
        let succeeding = self.regular().filter(|(_, it)| it.exit == Exit::SUCCESS);
        let stated = succeeding.map(|(_, it)| it.run.longest()).filter(|&run| run < Span::FOREVER);
        let replacing = self.cron_job().filter(|it| it.concurrency == ConcurrencyPolicy::Replace);
        Ordeal {
            outage: outage.unwrap_or_default(),
            fail_time: fail_time.unwrap_or_default(),
            run: run_time.or(stated.max()).unwrap_or_default(),
            waiter: self.waiter(),
            cut_off: replacing.and_then(|cron_job| cron_job.schedule.shortest_interval()),
        }
    }

    /// An init container that waits in a loop, or the first regular one if all of those do.
    fn waiter(&self) -> Option<usize> {
        let waits = |index: usize| self.manifest.containers[index].waits;
        let is_init = |index: usize| self.setup.containers[index].role == Role::Init;
        let init = (0..self.setup.containers.len()).find(|&index| is_init(index) && waits(index));
        let all_wait = self.regular().all(|(index, _)| waits(index));
        init.or(self.regular().next().map(|(index, _)| index).filter(|_| all_wait))
    }

    pub(crate) fn regular(&self) -> impl Iterator<Item = (usize, &Container)> {
        self.setup.containers.iter().enumerate().filter(|(_, it)| it.role == Role::App)
    }

    /// The workload, if it is a CronJob that makes Jobs.
    pub(crate) fn cron_job(&self) -> Option<&CronJob> {
        let Workload::CronJob(cron_job) = &self.setup.workload else { return None };
        Some(cron_job).filter(|cron_job| !cron_job.is_suspended)
    }
}
