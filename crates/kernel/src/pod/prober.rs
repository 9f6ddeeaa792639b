//! One probe's worker (pkg/kubelet/prober/worker.go).
//!
//! A run's health is known from its start. So a worker sets its timer only for a tick that can
//! change something, and that of a healthy container sets none.

use crate::run::Run;
use crate::sampler::NodeClocks;
use crate::{Container, Instant, Probe, ProbeKind, Scenario, Span};

/// Sets apart two things that tie in the model, and never do on a real clock.
pub(super) const MOMENT: Span = Span::from_millis(1);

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
    /// Whether it has exited for good, so that a worker which looks at it ends.
    pub is_over: bool,
    pub node: &'r NodeClocks,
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
    /// Whether failures can be counted before they happen. A restart rule can cut a run short.
    pub counts_ahead: bool,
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
    pub(super) fn new(
        kind: ProbeKind,
        probe: Probe,
        spec: &Container,
        scenario: &Scenario,
        origin: Instant,
    ) -> Self {
        let hangs = spec.probe_hangs && !probe.lacks_port;
        Self {
            kind,
            probe,
            failure_takes: if hangs { probe.timeout } else { Span::ZERO },
            counts_ahead: scenario.containers.iter().all(|spec| spec.restart_rules.is_empty()),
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

    pub(super) fn has_filed_success(&self) -> bool {
        self.knows_run && self.result == ProbeResult::Success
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
        self.knows_run = self.kind == ProbeKind::Liveness;
        self.on_hold = false;
    }

    /// Like [`Self::reset`]. A sound run is not the one to pay for the failures before it.
    #[inline]
    pub(super) fn reset_for(&mut self, is_sound: bool) {
        self.reset();
        if is_sound {
            self.failures = 0;
        }
    }

    pub(super) fn forget_streaks(&mut self) {
        self.failures = 0;
        self.successes = 0;
        self.due = Instant::NEVER;
    }

    /// Becomes a new kubelet's worker.
    pub(super) fn restart(&mut self, first_tick: Instant, passes: bool) {
        self.forget_streaks();
        self.result = if passes { ProbeResult::Success } else { ProbeResult::Unknown };
        self.origin = first_tick;
        self.knows_run = true;
        self.on_hold = false;
    }

    /// Sets the timer for the first tick after `now` that matters.
    #[inline]
    pub(super) fn schedule(&mut self, now: Instant, target: &Target<'_>) {
        self.held_trigger = None;
        if self.on_hold {
            self.due = Instant::NEVER;
        } else {
            self.schedule_from(self.tick_after(now), target);
        }
    }

    /// Makes the extra probe that a sync asks of a readiness worker.
    pub(super) fn trigger(&mut self, now: Instant, resets_ticker: bool, target: &Target<'_>) {
        // A new kubelet's worker is still asleep, and finds the request after its first probe.
        if now + MOMENT < self.origin {
            self.held_trigger = Some(false);
            return;
        }
        if self.is_under_way(now) {
            // Only `each_failure` shows the probes of a run that never recovers, so they move no tick.
            let is_timed = self.hangs_until_recovery(now, target.run);
            self.held_trigger = Some(resets_ticker && is_timed);
            if resets_ticker && !is_timed {
                self.origin = now;
            }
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
                self.result == ProbeResult::Failure && !target.is_over
            };
        if !self.knows_run || !(idle || target.running) {
            self.begins = tick;
            self.due = tick;
        } else if idle {
            self.due = Instant::NEVER;
        } else {
            let tick = self.after_initial_delay(tick, target);
            let tick = if self.kills() { self.skip_failures(tick, target) } else { tick };
            self.begin_at(tick, target.run);
        }
    }

    /// The first tick from `tick` on that the initial delay allows. That counts from the run's
    /// start, cut to a whole second.
    #[inline]
    fn after_initial_delay(&self, tick: Instant, target: &Target<'_>) -> Instant {
        let started = target.run.started;
        if tick - started >= self.probe.initial_delay {
            return tick;
        }
        let allowed = started - target.node.truncation(started) + self.probe.initial_delay;
        if tick < allowed { self.tick_from(allowed) } else { tick }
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
        self.held_trigger = None;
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

    /// Whether the tick that is due at `now` calls for a kill.
    pub(super) fn is_about_to_kill(&self, now: Instant, run: &Run) -> bool {
        self.due == now
            && self.kills()
            && self.knows_run
            && !self.probe.lacks_port
            && self.failures + 1 >= self.probe.failure_threshold
            && self.begins < run.ends
            && !run.health.at(self.begins).0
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
            if !self.counts_ahead {
                return tick;
            }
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
        self.begins = at;
        self.due = if hangs { at + self.failure_takes } else { at };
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
