//! How a container's process behaves: the one place where a run's fate is decided.

use crate::run::{Health, Run};
use crate::sampler::Sampler;
use crate::{Container, Distribution, Exit, Instant, ProbeKind, RestartPolicy, Role, Setup, Span};

/// The time in which the cause is present, in one trial.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outage {
    pub begins: Instant,
    pub ends: Instant,
    is_permanent: bool,
}

impl Outage {
    #[inline(always)]
    pub(crate) fn draw(setup: &Setup, sampler: &mut Sampler) -> Self {
        let (mut begins, mut ends) = (Instant::ZERO, Instant::NEVER);
        if let Some(at) = &setup.fixed_at {
            ends = Instant::at(sampler.draw(at, 0));
        }
        if let Some(at) = &setup.broken_at {
            begins = Instant::at(sampler.draw(at, 0));
        }
        Self { begins, ends, is_permanent: (begins, ends) == (Instant::ZERO, Instant::NEVER) }
    }

    #[inline]
    pub(crate) fn covers(&self, at: Instant) -> bool {
        self.begins <= at && at < self.ends
    }
}

/// What a run does when the cause is absent.
#[derive(Clone, Debug)]
pub(crate) enum SoundRun {
    StaysUp,
    /// It is an init container's: it succeeds at once, unless it would have succeeded anyway.
    Initializes,
    /// It succeeds after this long, or else after as long as a failing run takes.
    Completes(Option<Distribution>),
}

/// How long into a run its probes pass, and what is done about it when they do not.
#[derive(Clone, Debug)]
pub(crate) struct Probed {
    pub healthy_after: Distribution,
    pub healthy_until: Distribution,
    /// A run that is healthy after this long is not killed, unless it inherits failures.
    pub allowed_warm_up: Span,
    has_startup: bool,
    has_liveness: bool,
}

/// A container's process, as its [`Container`] describes it.
#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub run: Distribution,
    pub exit: Exit,
    pub failure_rate: f64,
    pub sound_run: SoundRun,
    /// Without a probe, nothing looks at its health.
    pub probed: Option<Probed>,
}

impl Process {
    pub(crate) fn new(container: &Container, setup: &Setup) -> Self {
        let in_job = setup.workload.job().is_some();
        let may_finish = container.policy(setup.restart_policy) != RestartPolicy::Always;
        let sound_run = match (container.role, &container.run_when_fixed) {
            (Role::Init, None) => SoundRun::Initializes,
            (Role::Init, takes) => SoundRun::Completes(takes.clone()),
            (Role::App, takes) if in_job || (may_finish && takes.is_some()) => {
                SoundRun::Completes(takes.clone())
            }
            (Role::App | Role::Sidecar, _) => SoundRun::StaysUp,
        };
        let probed = container.probes().next().map(|_| Probed {
            healthy_after: container.healthy_after.clone(),
            healthy_until: container.healthy_until.clone(),
            allowed_warm_up: container.allowed_warm_up(),
            has_startup: container.startup.is_some(),
            has_liveness: container.working_probe(ProbeKind::Liveness).is_some(),
        });
        let Container { run, exit, failure_rate, .. } = container;
        let run = if *exit == Exit::StartError { Distribution::ZERO } else { run.clone() };
        Self { run, exit: *exit, failure_rate: *failure_rate, sound_run, probed }
    }

    /// Starts run `number`, counted across replacement pods.
    #[inline(always)]
    pub(crate) fn start(
        &self,
        now: Instant,
        number: u32,
        outage: &Outage,
        sampler: &mut Sampler,
    ) -> Run {
        let ends = now + sampler.draw(&self.run, number);
        let mut health = Health::from(now);
        if let Some(probed) = &self.probed {
            health.from = now + sampler.draw(&probed.healthy_after, number);
            health.until = now + sampler.draw(&probed.healthy_until, number);
        }
        let run =
            Run { started: now, ends, exit: self.exit, killed_by: None, health, sound: false };
        if outage.is_permanent && self.failure_rate >= 1.0 {
            return run;
        }
        let fails = outage.covers(now) && sampler.happens(self.failure_rate);
        let takes = match &self.sound_run {
            SoundRun::Completes(Some(takes)) => Some(sampler.draw(takes, number)),
            _ => None,
        };
        self.apply_outage(run, fails, takes, outage)
    }

    /// Changes a failing run where the cause is absent for some or all of it. `takes` is the time
    /// given for a sound run.
    #[inline(always)]
    fn apply_outage(&self, failing: Run, fails: bool, takes: Option<Span>, outage: &Outage) -> Run {
        let mut run = if fails { failing } else { self.sound(&failing, takes) };
        let breaks = failing.started < outage.begins && outage.begins < outage.ends.min(run.ends);
        if breaks {
            self.break_at(outage.begins, &mut run, &failing);
        }
        if (fails || breaks) && outage.ends < Instant::NEVER {
            self.apply_fix(outage.ends, &mut run, takes);
        }
        run
    }

    /// The run that a container in its place is meant to have.
    #[inline]
    fn sound(&self, failing: &Run, takes: Option<Span>) -> Run {
        let Run { started, health, .. } = *failing;
        let ends = match (&self.sound_run, takes) {
            (_, Some(takes)) => started + takes,
            (SoundRun::Initializes, _) if self.succeeds(failing) => failing.ends,
            (SoundRun::Initializes, _) => started,
            (SoundRun::Completes(_), _) if failing.exit != Exit::StartError => failing.ends,
            (SoundRun::Completes(_) | SoundRun::StaysUp, _) => Instant::NEVER,
        };
        // A warm-up that the probes allow was never the fault, so it stays.
        let health =
            Health::from(if self.starts_too_slowly(failing) { started } else { health.from });
        Run { started, ends, exit: Exit::SUCCESS, killed_by: None, health, sound: true }
    }

    /// Makes a sound run fail in the way in which `failing` does, if that does.
    #[inline]
    fn break_at(&self, at: Instant, run: &mut Run, failing: &Run) {
        if failing.ends < Instant::NEVER && !self.succeeds(failing) {
            run.ends = at;
            run.exit = self.exit_while_running();
        } else if failing.health.until < failing.ends || self.starts_too_slowly(failing) {
            run.health.until = at;
        }
    }

    /// Lets the fix reach a run that hangs, as nothing would ever replace it.
    #[inline]
    fn apply_fix(&self, at: Instant, run: &mut Run, takes: Option<Span>) {
        if run.ends < Instant::NEVER {
            return;
        }
        let rest = takes.or(matches!(self.sound_run, SoundRun::Initializes).then_some(Span::ZERO));
        if let Some(rest) = rest {
            run.ends = at + rest;
            run.exit = Exit::SUCCESS;
        }
        let Some(probed) = self.probed.as_ref().filter(|probed| !probed.has_liveness) else {
            return;
        };
        if run.health.from == Instant::NEVER && !probed.has_startup {
            run.health.recovers = at;
        } else if run.health.until < Instant::NEVER {
            run.health.recovers = at.max(run.health.from);
        }
    }

    /// How a run that did start ends when the cause strikes it.
    pub(crate) fn exit_while_running(&self) -> Exit {
        if self.exit == Exit::StartError { Exit::Code(1) } else { self.exit }
    }

    /// Whether it is meant to end, as an init container or in a Job.
    pub(crate) fn is_meant_to_end(&self) -> bool {
        !matches!(self.sound_run, SoundRun::StaysUp)
    }

    #[inline]
    fn succeeds(&self, run: &Run) -> bool {
        self.is_meant_to_end() && run.exit == Exit::SUCCESS && run.ends < Instant::NEVER
    }

    #[inline]
    fn starts_too_slowly(&self, run: &Run) -> bool {
        let warm_up = run.health.from - run.started;
        self.probed.as_ref().is_some_and(|probed| warm_up > probed.allowed_warm_up)
    }
}
