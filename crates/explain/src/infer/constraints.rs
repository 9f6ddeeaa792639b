//! The evidence, in the form in which trajectories are held against it.

use crashloop_kernel::{Exit, Span};

use super::model::{LONG_RUN, LONGEST_RUN};
use super::priors::{EARLY_BACK_OFF, UNREADY_BUT_RUNNING};
use super::trajectory::{Stage, Trajectory};
use super::window::Window;
use super::{Evidence, Interval, Observation, ObservedState, watch};

/// How many of a pod's earlier rows are weighed.
const MOST_EARLIER: usize = 12;
/// A real status may appear this much sooner, and last this much longer, than a simulated one.
const STATUS_SLACK: (f64, f64) = (1.0, 2.0);

#[derive(Clone, Debug)]
pub(super) struct Constraints {
    pub latest: RowConstraint,
    /// Oldest first.
    pub earlier: Vec<RowConstraint>,
    pub exit_age: Option<Window>,
    /// The shortest and the longest run that was measured.
    pub measured: Option<Interval>,
    /// The mean run times that could have given those.
    pub runs: Option<Window>,
    pub waited: Option<f64>,
    pub started_ago: Option<Window>,
    pub delay: Option<Span>,
    /// Whether the pod may have stopped looping for good and still look like this.
    pub may_have_ended: bool,
}

/// An observation, in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowConstraint {
    pub shown: ObservedState,
    pub restarts: u32,
    pub ago: Option<Window>,
    pub age: Option<Window>,
    pub unready: Option<u32>,
}

/// A stretch of a simulated pod's life in which it shows the right status.
#[derive(Clone, Copy, Debug)]
pub(super) struct MatchWindow {
    /// The pod's age at the exit that "ago" counts from.
    pub exit: f64,
    /// The values that "ago" passes through.
    pub ago: Window,
    /// 1 if the model shows this status then; less if only a real pod might.
    pub trust: f64,
}

impl Constraints {
    pub(super) fn new(evidence: &Evidence) -> Self {
        let observations = watch::same_life(evidence);
        // A run of days came before the loop, if there is one.
        let in_a_loop = evidence.runs.iter().filter(|run| run.as_secs_f64() <= LONGEST_RUN);
        let timed = in_a_loop.copied().map(Interval::exactly);
        let measured = timed.chain(watch::runs(&observations)).reduce(Interval::hull);

        let mut earlier: Vec<RowConstraint> =
            observations.iter().copied().filter_map(RowConstraint::of).collect();
        earlier.truncate(earlier.len().saturating_sub(1));
        earlier.dedup_by_key(|row| (row.shown, row.restarts));
        earlier.drain(..earlier.len().saturating_sub(MOST_EARLIER));

        let latest = &evidence.latest;
        let completed =
            latest.shown == ObservedState::Exited && evidence.exit == Some(Exit::SUCCESS);
        Self {
            latest: RowConstraint::new(latest, latest.restarts.unwrap_or(0)),
            earlier,
            exit_age: evidence.exit_age.map(|age| Window::point(age.as_secs_f64()).widen(1.0)),
            measured: measured.map(|runs| Window::from(runs).widen(1.0).rounded_out()),
            runs: measured.map(Window::from).map(|runs| {
                // Timestamps are whole seconds, and no two runs are quite alike.
                Window::new(runs.low * 0.9, runs.high * 1.1).widen(1.5)
            }),
            waited: evidence.waited.map(Span::as_secs_f64),
            started_ago: evidence.started_ago.map(Window::from),
            delay: evidence.delay,
            may_have_ended: latest.shown == ObservedState::Running || completed,
        }
    }

    /// What is left of them if the latest runs were unlike the others; `None` if that changes
    /// nothing. The "ago" of an exit holds a whole run, which may have been an unusually long one.
    pub(super) fn if_runs_vary(&self) -> Option<Self> {
        let holds_a_run = self.latest.shown == ObservedState::Exited && !self.may_have_ended;
        let shorter = self
            .latest
            .ago
            .filter(|ago| holds_a_run && ago.low < 2.0 * LONG_RUN)
            .map(|ago| Window { low: ago.low / 3.0, ..ago });
        (self.runs.is_some() || shorter.is_some()).then(|| {
            let latest = RowConstraint { ago: shorter.or(self.latest.ago), ..self.latest };
            Self { latest, runs: None, ..self.clone() }
        })
    }

    /// Whether there is more to go on than one row.
    pub(super) fn are_detailed(&self) -> bool {
        self.measured.is_some() || self.delay.is_some() || !self.earlier.is_empty()
    }

    /// The pod's age at the exit, given that "ago" lies in `ago`.
    pub(super) fn exit_age(&self, ago: Window) -> Option<Window> {
        self.exit_age.or(self.latest.age.map(|age| age - ago))
    }

    pub(super) fn is_dated(&self) -> bool {
        self.exit_age.is_some() || self.latest.age.is_some()
    }
}

impl RowConstraint {
    fn new(observation: &Observation, restarts: u32) -> Self {
        // An exact time still stands for a second, as the API stores no less.
        let window = |interval: Interval| {
            Window::from(Interval {
                high: interval.high.max(interval.low + Span::SECOND),
                ..interval
            })
        };
        Self {
            shown: observation.shown,
            restarts,
            ago: observation.ago.map(window),
            age: observation.age.map(window),
            unready: observation.unready,
        }
    }

    fn of(observation: &Observation) -> Option<Self> {
        Some(Self::new(observation, observation.restarts?)).filter(|row| row.shown.is_in_a_loop())
    }

    /// When `pod` shows this status at this count, whatever "ago" reads then.
    pub(super) fn windows(self, pod: &Trajectory) -> impl Iterator<Item = MatchWindow> {
        pod.stages(self.restarts).filter_map(move |stage| self.window(&stage))
    }

    fn window(self, stage: &Stage) -> Option<MatchWindow> {
        let (exit, trust) = match (self.shown, stage.shown) {
            (shown, simulated) if shown == simulated => (stage.counted_exit, 1.0),
            (ObservedState::Down, ObservedState::Exited | ObservedState::BackingOff) => {
                (stage.newest_exit, 1.0)
            }
            (ObservedState::BackingOff, ObservedState::Exited) => {
                (stage.newest_exit, EARLY_BACK_OFF)
            }
            _ => return None,
        };
        let readiness = match self.unready.map(|unready| unready.max(1)) {
            Some(unready) if stage.down > unready => return None,
            Some(unready) if stage.down.max(1) < unready => UNREADY_BUT_RUNNING,
            _ => 1.0,
        };
        let (sooner, longer) = STATUS_SLACK;
        let ago = Window::new(stage.lasts.low - sooner, stage.lasts.high + longer) + -exit;
        Some(MatchWindow { exit, ago, trust: trust * readiness })
    }

    /// The part of a window in which "ago" also reads right.
    pub(super) fn narrow(self, window: MatchWindow) -> Option<MatchWindow> {
        Some(MatchWindow { ago: window.ago.overlap(self.ago.unwrap_or(Window::ANY))?, ..window })
    }
}
