//! One run of a container's process.

use crate::sampler::{NodeClocks, Sampler};
use crate::{Container, Exit, Instant, Probe, ProbeKind, Role, Scenario, Span, Termination};

/// One run of a container's process, with its fate drawn at the start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub started: Instant,
    /// When it exits, or did. A kill brings this forward.
    pub ends: Instant,
    pub exit: Exit,
    pub killed_by: Option<ProbeKind>,
    /// Probes that begin before this fail.
    pub healthy_at: Instant,
    /// Whether it started after the fix.
    pub mended: bool,
}

impl Run {
    /// Starts run `number` of a container, counted across replacement pods.
    #[inline]
    pub(crate) fn begin(
        now: Instant,
        number: u32,
        container: &Container,
        scenario: &Scenario,
        fixed_at: Instant,
        sampler: &mut Sampler,
    ) -> Self {
        let mut run = Self {
            started: now,
            ends: now + sampler.draw(&container.run, number),
            exit: container.exit,
            killed_by: None,
            healthy_at: now + sampler.draw(&container.healthy_after, number),
            mended: now >= fixed_at,
        };
        if run.mended {
            run.mend(container, scenario);
        } else if run.exit == Exit::StartError {
            run.ends = now;
        } else if fixed_at < Instant::NEVER {
            run.await_fix(fixed_at, container);
        }
        run
    }

    /// Makes a run sound: it does what a container in its place is meant to do.
    fn mend(&mut self, container: &Container, scenario: &Scenario) {
        // A warm-up that the probes allow was never the fault, so it stays.
        if self.healthy_at - self.started > container.allowed_warm_up() {
            self.healthy_at = self.started;
        }
        match container.role {
            Role::Init if self.exit == Exit::SUCCESS && self.ends < Instant::NEVER => {}
            Role::Init => self.ends = self.started,
            Role::App if scenario.job().is_some() && self.exit != Exit::StartError => {}
            Role::App | Role::Sidecar => self.ends = Instant::NEVER,
        }
        self.exit = Exit::SUCCESS;
    }

    /// Lets the fix reach a run that hangs, as nothing would ever replace it.
    fn await_fix(&mut self, fixed_at: Instant, container: &Container) {
        if container.role == Role::Init && self.ends == Instant::NEVER {
            (self.ends, self.exit) = (fixed_at, Exit::SUCCESS);
        }
        if self.healthy_at == Instant::NEVER && container.first_killing_probe().is_none() {
            self.healthy_at = fixed_at;
        }
    }

    /// Sends SIGTERM now and SIGKILL after `grace`, unless the process ends sooner by itself.
    pub(crate) fn kill(&mut self, now: Instant, shutdown: Span, grace: Span, obeyed: Exit) {
        const SHORTEST_GRACE: Span = Span::from_secs(2);
        let grace = grace.max(SHORTEST_GRACE);
        let (takes, exit) =
            if shutdown <= grace { (shutdown, obeyed) } else { (grace, Exit::SIGKILL) };
        if now + takes < self.ends {
            (self.ends, self.exit) = (now + takes, exit);
        }
    }

    /// When a probe's initial delay is over. The worker counts from a start cut to whole seconds.
    pub(crate) fn probeable_at(&self, probe: &Probe, node: &NodeClocks) -> Instant {
        self.started + probe.initial_delay - node.truncation(self.started)
    }

    #[inline]
    pub(crate) fn termination(&self) -> Termination {
        Termination { started: self.started, finished: self.ends, exit: self.exit }
    }
}
