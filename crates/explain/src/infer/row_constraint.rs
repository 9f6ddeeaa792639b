//! One row, in the form in which trajectories are held against it.

use crashloop_kernel::Span;

use super::evidence::{Interval, Observation, ObservedState};
use super::priors::{EARLY_BACK_OFF, UNREADY_BUT_RUNNING};
use super::range::Range;
use super::trajectory::{Stage, Trajectory};

/// A real status may appear this much sooner, and last this much longer, than a simulated one.
const STATUS_SLACK: (f64, f64) = (1.0, 2.0);

/// An observation, in seconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowConstraint {
    pub shown: ObservedState,
    pub restarts: u32,
    pub ago: Option<Range>,
    pub age: Option<Range>,
    pub unready: Option<u32>,
}

/// A stretch of a simulated pod's life in which it shows the right status.
#[derive(Clone, Copy, Debug)]
pub(super) struct MatchWindow {
    /// The pod's age at the exit that "ago" counts from.
    pub exit: f64,
    /// The values that "ago" passes through.
    pub ago: Range,
    /// 1 if the model shows this status then; less if only a real pod might.
    pub trust: f64,
}

impl RowConstraint {
    pub(super) fn new(observation: &Observation, restarts: u32) -> Self {
        // An exact time still stands for a second, as the API stores no less.
        let window = |interval: Interval| {
            Range::from(Interval {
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

    pub(super) fn of(observation: &Observation) -> Option<Self> {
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
        let ago = Range::new(stage.lasts.low - sooner, stage.lasts.high + longer) + -exit;
        Some(MatchWindow { exit, ago, trust: trust * readiness })
    }

    /// The part of a window in which "ago" also reads right.
    pub(super) fn narrow(self, window: MatchWindow) -> Option<MatchWindow> {
        Some(MatchWindow { ago: window.ago.overlap(self.ago.unwrap_or(Range::ANY))?, ..window })
    }
}
