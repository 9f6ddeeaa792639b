//! One probe's worker (pkg/kubelet/prober/worker.go).
//!
//! A run's health is known from its start. So a worker sets its timer only for a tick that can
//! change something, and that of a healthy container sets none.

use crate::run::Run;
use crate::{Instant, Probe, ProbeKind, Span};

/// What a worker has published about the current run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ProbeResult {
    Unknown,
    Success,
    Failure,
}

/// The container as the worker sees it, in the published status.
#[derive(Clone, Copy)]
pub(super) struct Target<'r> {
    pub run: &'r Run,
    pub running: bool,
    pub started: bool,
    /// The run's start, cut to a whole second. The initial delay counts from it.
    pub started_at: Instant,
    /// Whether each failure must have its own tick. If not, those that only count are skipped.
    pub each_failure: bool,
}

/// What came of one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Update {
    None,
    /// The worker filed a first result for a run that it had not seen.
    Initial,
    Changed,
}

#[derive(Clone, Debug)]
pub(super) struct Prober {
    pub kind: ProbeKind,
    pub probe: Probe,
    /// How long a failing probe takes.
    pub failure_takes: Span,
    /// Ticks fall at whole periods from here, whatever the container does.
    pub origin: Instant,
    /// The streaks outlive a run: its successor inherits them.
    pub failures: u32,
    pub successes: u32,
    pub result: ProbeResult,
    /// Whether it has looked at the current run.
    pub knows_run: bool,
    /// Whether it has stopped probing until there is a new run.
    pub on_hold: bool,
    /// Whether a sync asked for an extra probe while one was hanging, and if that resets the ticker.
    pub held_trigger: Option<bool>,
    /// When its next probe begins, and when that has its result.
    pub begins: Instant,
    pub due: Instant,
}

impl Prober {
    pub(super) fn new(kind: ProbeKind, probe: Probe, hangs: bool, origin: Instant) -> Self {
        Self {
            kind,
            probe,
            failure_takes: if hangs && !probe.lacks_port { probe.timeout } else { Span::ZERO },
            origin,
            failures: 0,
            successes: 0,
            result: ProbeResult::Unknown,
            knows_run: false,
            on_hold: false,
            held_trigger: None,
            begins: Instant::NEVER,
            due: Instant::NEVER,
        }
    }

    #[inline]
    pub(super) fn kills(&self) -> bool {
        self.kind != ProbeKind::Readiness
    }

    /// Forgets the last run, when a sync publishes a new one.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.result = match self.kind {
            ProbeKind::Startup => ProbeResult::Unknown,
            ProbeKind::Liveness => ProbeResult::Success,
            ProbeKind::Readiness => ProbeResult::Failure,
        };
        // Nothing reacts to a liveness worker's first result, so its first look needs no timer.
        (self.knows_run, self.on_hold) = (self.kind == ProbeKind::Liveness, false);
    }

    pub(super) fn forget_streaks(&mut self) {
        (self.failures, self.successes, self.due) = (0, 0, Instant::NEVER);
    }

    /// Becomes a new kubelet's worker.
    pub(super) fn restart(&mut self, first_tick: Instant, passes: bool) {
        self.forget_streaks();
        self.result = if passes { ProbeResult::Success } else { ProbeResult::Failure };
        (self.origin, self.knows_run, self.on_hold) = (first_tick, true, false);
    }

    /// Sets the timer for the first tick after `now` that matters.
    #[inline]
    pub(super) fn schedule(&mut self, now: Instant, target: &Target<'_>) {
        self.held_trigger = None;
        self.schedule_from(self.tick_after(now), target);
    }

    /// Makes the extra probe that a sync asks of a readiness worker.
    pub(super) fn trigger(&mut self, now: Instant, resets_ticker: bool, target: &Target<'_>) {
        // A new kubelet's worker is still asleep.
        if now < self.origin {
            return;
        }
        if self.is_under_way(now) && self.hangs_until_recovery(now, target.run) {
            self.held_trigger = Some(resets_ticker);
            return;
        }
        if resets_ticker {
            self.origin = now;
        }
        self.schedule_from(now, target);
    }

    #[inline(always)]
    fn schedule_from(&mut self, tick: Instant, target: &Target<'_>) {
        let idle = self.on_hold
            || if target.running {
                (self.kind == ProbeKind::Startup) == target.started
                    || (self.probe.lacks_port && !target.each_failure)
            } else {
                self.result == ProbeResult::Failure
            };
        if !self.knows_run || !(idle || target.running) {
            (self.begins, self.due) = (tick, tick);
        } else if idle {
            self.due = Instant::NEVER;
        } else {
            let allowed = target.started_at + self.probe.initial_delay;
            let tick = if tick < allowed { self.tick_from(allowed) } else { tick };
            let tick = if self.kills() { self.skip_failures(tick, target) } else { tick };
            self.begin_at(tick, target.run);
        }
    }

    /// Takes the tick that is due, and says whether a probe failed.
    #[inline]
    pub(super) fn do_probe(&mut self, now: Instant, target: &Target<'_>) -> (Update, bool) {
        self.due = Instant::NEVER;
        let first_look = !std::mem::replace(&mut self.knows_run, true);
        if !target.running {
            let update = self.set(ProbeResult::Failure);
            return (if first_look { Update::Initial } else { update }, false);
        }
        if first_look {
            self.schedule_from(now, target);
            return (Update::Initial, false);
        }
        // A probe of a process that is gone, or of no port, is an error and counts for nothing.
        if self.begins >= target.run.ends || self.probe.lacks_port {
            if target.each_failure {
                self.begin_at(self.tick_after(now), target.run);
            }
            return (Update::None, true);
        }
        match target.run.health.at(self.begins) {
            (true, until) => (self.succeed(now, until, target), false),
            (false, _) => (self.fail(now, target), true),
        }
    }

    fn succeed(&mut self, now: Instant, healthy_until: Instant, target: &Target<'_>) -> Update {
        let run = target.run;
        self.failures = 0;
        self.successes = (self.successes + 1).min(self.probe.success_threshold);
        if self.successes < self.probe.success_threshold && self.result != ProbeResult::Success {
            self.begin_at(self.tick_after(now), run);
            return Update::None;
        }
        self.on_hold = self.kind == ProbeKind::Startup;
        let fails_from = healthy_until.min(run.ends);
        if !self.on_hold
            && (fails_from < run.ends || target.each_failure)
            && fails_from < Instant::NEVER
        {
            self.begin_at(self.tick_from(fails_from), run);
        }
        self.set(ProbeResult::Success)
    }

    fn fail(&mut self, now: Instant, target: &Target<'_>) -> Update {
        let update =
            if self.count_failure() { self.set(ProbeResult::Failure) } else { Update::None };
        if let Some(resets_ticker) = self.held_trigger.take() {
            self.trigger(now, resets_ticker, target);
        } else if !self.on_hold {
            // A probe that outlasts the period is followed at once by the tick that it missed.
            let overruns = self.failure_takes >= self.probe.period;
            let next = if overruns {
                self.begins + self.failure_takes
            } else {
                self.tick_after(self.begins)
            };
            // A kill can cut a run short, and readiness failures counted ahead would then be wrong.
            let may_skip = self.kills()
                || (self.result == ProbeResult::Failure
                    && !self.hangs_until_recovery(now, target.run));
            let next = if may_skip { self.skip_failures(next, target) } else { next };
            self.begin_at(next, target.run);
        }
        update
    }

    /// Counts a failure, and says whether it calls for a new result.
    #[inline]
    pub(super) fn count_failure(&mut self) -> bool {
        self.successes = 0;
        if self.result == ProbeResult::Failure {
            return false;
        }
        self.failures += 1;
        let is_last = self.failures >= self.probe.failure_threshold;
        if is_last {
            (self.failures, self.on_hold) = (0, self.kills());
        }
        is_last
    }

    /// Whether a probe has begun, and has no result yet.
    #[inline]
    pub(super) fn is_under_way(&self, now: Instant) -> bool {
        self.due < Instant::NEVER && (self.begins..self.due).contains(&now)
    }

    /// Whether the exact times of its hanging probes decide when it will pass.
    fn hangs_until_recovery(&self, now: Instant, run: &Run) -> bool {
        let (healthy, until) = run.health.at(now.min(self.begins));
        self.failure_takes > Span::ZERO && !healthy && until < run.ends
    }

    /// Counts the failures from `tick` on that change no result, and returns the tick after them.
    #[inline]
    fn skip_failures(&mut self, tick: Instant, target: &Target<'_>) -> Instant {
        let (healthy, until) = target.run.health.at(tick);
        let last_failure = until.min(target.run.ends - self.failure_takes);
        if target.each_failure || healthy || tick >= last_failure {
            return tick;
        }
        let stride = self.probe.period.max(self.failure_takes);
        let mut skipped = (last_failure - tick).as_millis().div_ceil(stride.as_millis());
        if self.result != ProbeResult::Failure {
            skipped = skipped.min((self.probe.failure_threshold - self.failures - 1).into());
            self.failures += skipped as u32;
        }
        tick + stride * skipped
    }

    #[inline]
    fn set(&mut self, result: ProbeResult) -> Update {
        if std::mem::replace(&mut self.result, result) == result {
            Update::None
        } else {
            Update::Changed
        }
    }

    #[inline]
    fn begin_at(&mut self, at: Instant, run: &Run) {
        let hangs = self.failure_takes > Span::ZERO && !run.health.at(at).0;
        (self.begins, self.due) = (at, if hangs { at + self.failure_takes } else { at });
    }

    #[inline]
    fn tick_after(&self, now: Instant) -> Instant {
        if now < self.origin {
            return self.origin;
        }
        self.origin + self.probe.period * ((now - self.origin).count(self.probe.period) + 1)
    }

    fn tick_from(&self, at: Instant) -> Instant {
        self.tick_after(at - Span::from_millis(1))
    }
}
