//! One probe's worker (pkg/kubelet/prober/worker.go).
//!
//! Within a run, probes fail until the app is healthy and pass from then on. So a worker sets its
//! timer only for a pass that can change something, and a healthy one sets none.

use super::run::Run;
use crate::{Instant, Probe, ProbeKind, Span};

/// What a worker has published about the current run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ProbeResult {
    /// The worker has not looked at this run yet.
    Waiting,
    Probing,
    Passed,
    Failed,
}

/// What one firing of a worker's timer amounts to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pass {
    pub failed: bool,
    pub wants_sync: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Prober {
    pub kind: ProbeKind,
    pub probe: Probe,
    /// How long a failing pass takes.
    failure_takes: Span,
    /// Ticks fall at whole periods from here, whatever the container does.
    pub origin: Instant,
    /// The streaks outlive a run: its successor inherits them.
    pub failures: u32,
    pub successes: u32,
    pub result: ProbeResult,
    /// When the pending pass begins, or `None` if it will find the container stopped.
    pub pending: Option<Instant>,
    /// When the pending pass has its result.
    pub due: Instant,
}

impl Prober {
    pub(super) fn new(kind: ProbeKind, probe: Probe, hangs: bool, origin: Instant) -> Self {
        let hangs = hangs && kind != ProbeKind::Readiness;
        Self {
            kind,
            probe,
            failure_takes: if hangs { probe.timeout } else { Span::ZERO },
            origin,
            failures: 0,
            successes: 0,
            result: ProbeResult::Waiting,
            pending: None,
            due: Instant::NEVER,
        }
    }

    /// Forgets the last run, when a sync publishes a new one.
    pub(super) fn reset(&mut self) {
        (self.result, self.due) = (ProbeResult::Waiting, Instant::NEVER);
    }

    /// Begins probing at the first tick after `now` that is not before `eligible`.
    pub(super) fn arm(&mut self, now: Instant, eligible: Instant, run: &Run) {
        self.result = ProbeResult::Probing;
        if run.mended {
            self.failures = 0;
        }
        self.schedule(self.tick_after(now.max(eligible - Span::from_millis(1))), run);
    }

    /// Makes the extra pass that a sync asks of a readiness probe. One that comes before `eligible`
    /// probes nothing, but still resets the ticker.
    pub(super) fn trigger(&mut self, now: Instant, eligible: Instant, resets: bool, run: &Run) {
        if resets {
            self.origin = now;
        }
        if now < eligible { self.arm(now, eligible, run) } else { self.schedule(now, run) }
    }

    /// Lets the next tick find the container stopped, unless that would change no result.
    pub(super) fn see_stopped(&mut self, now: Instant) {
        let unchanged = matches!(
            (self.kind, self.result),
            (_, ProbeResult::Failed)
                | (ProbeKind::Startup, ProbeResult::Passed)
                | (ProbeKind::Readiness, ProbeResult::Probing)
        );
        self.pending = None;
        self.due = if unchanged { Instant::NEVER } else { self.tick_after(now) };
    }

    /// Takes the pending pass. Unless `each_failure` is wanted, skips those that only count.
    pub(super) fn fire(&mut self, now: Instant, run: &Run, each_failure: bool) -> Pass {
        self.due = Instant::NEVER;
        match self.pending {
            None => self.publish(ProbeResult::Failed),
            Some(_) if now >= run.ends => Pass::default(),
            Some(began) if began >= run.healthy_at => self.succeed(now, run),
            Some(began) => Pass { failed: true, ..self.fail(began, run, each_failure) },
        }
    }

    fn succeed(&mut self, now: Instant, run: &Run) -> Pass {
        self.failures = 0;
        self.successes = (self.successes + 1).min(self.probe.success_threshold);
        if self.successes == self.probe.success_threshold {
            return self.publish(ProbeResult::Passed);
        }
        self.schedule(self.tick_after(now), run);
        Pass::default()
    }

    fn fail(&mut self, began: Instant, run: &Run, each_failure: bool) -> Pass {
        self.successes = 0;
        let kills = self.kind != ProbeKind::Readiness;
        self.failures += u32::from(kills);
        if self.failures == self.probe.failure_threshold {
            self.failures = 0;
            return self.publish(ProbeResult::Failed);
        }

        // A pass that outlasts the period is followed at once by the tick that it missed.
        let stride = self.probe.period.max(self.failure_takes);
        let mut next =
            if stride == self.failure_takes { began + stride } else { self.tick_after(began) };
        let last_failure = run.healthy_at.min(run.ends - self.failure_takes);
        if !each_failure && next < last_failure {
            let mut skipped = (last_failure - next).as_millis().div_ceil(stride.as_millis());
            if kills {
                let spare = self.probe.failure_threshold - self.failures - 1;
                skipped = skipped.min(spare.into());
                self.failures += skipped as u32;
            }
            next = next + stride * skipped;
        }
        self.schedule(next, run);
        Pass::default()
    }

    fn publish(&mut self, result: ProbeResult) -> Pass {
        self.result = result;
        // Liveness starts out as a success, so passing is no news.
        let wants_sync = (self.kind, result) != (ProbeKind::Liveness, ProbeResult::Passed);
        Pass { failed: false, wants_sync }
    }

    fn schedule(&mut self, begins: Instant, run: &Run) {
        self.pending = Some(begins);
        self.due = if begins < run.healthy_at { begins + self.failure_takes } else { begins };
    }

    fn tick_after(&self, now: Instant) -> Instant {
        self.origin + self.probe.period * ((now - self.origin).count(self.probe.period) + 1)
    }
}
