//! What no loop can do, so that "nothing fits" comes with a reason.

use crashloop_kernel::{Curve, KubeletConfig, ScenarioError, Span, Timing, Version};

use super::hypothesis::Hypothesis;
use super::model::{BackOff, Cause, LONG_RUN, Model};
use super::trajectory::Trajectory;
use super::{Evidence, Misfit, ObservedState};

#[derive(Debug)]
pub(super) struct Limits {
    /// A container that exits at once, with nothing late: at the given back-off, and at the
    /// shortest.
    fastest_crash: Trajectory,
    fastest: Trajectory,
    /// The back-off that the user gave, or the default.
    curve: Curve,
    /// From an exit to the restart, after a run that has reset the back-off. Seconds.
    pub wait_after_reset: f64,
}

impl Limits {
    pub(super) fn new(
        version: Version,
        kubelet: &KubeletConfig,
        kubelet_known: bool,
    ) -> Result<Self, ScenarioError> {
        let instant = |back_off| {
            Model { cause: Cause::Exits(1), version, back_off }.setup(0.0, 0.0, kubelet).validate()
        };
        let given = instant(BackOff::Given)?;
        let shortest = instant(BackOff::Capped(Span::SECOND)).ok().filter(|_| !kubelet_known);
        let fastest = Trajectory::simulate(shortest.as_ref().unwrap_or(&given), Timing::Nominal);
        let fastest_crash = Trajectory::simulate(&given, Timing::Nominal);
        let model = Model { cause: Cause::Exits(1), version, back_off: BackOff::Given };
        let slow = model.setup(LONG_RUN, 0.0, kubelet).validate()?;
        let slow = Trajectory::simulate(&slow, Timing::Nominal);
        Ok(Self {
            fastest_crash,
            fastest,
            curve: given.curve(),
            wait_after_reset: slow.period - slow.run,
        })
    }

    /// Why no simulation is needed to see that nothing fits.
    pub(super) fn contradiction(&self, evidence: &Evidence) -> Option<Misfit> {
        let latest = &evidence.latest;
        if latest.restarts == Some(0) {
            return (latest.shown == ObservedState::BackingOff)
                .then_some(Misfit::FirstRestartWaits);
        }
        let age = latest.age?.high;
        (latest.ago?.low > age).then_some(Misfit::ExitBeforeCreation)
    }

    /// Whether a hypothesis could bring its restarts about in the time. Matching is blurred, and
    /// would otherwise let a crash be a few seconds faster than any can be.
    pub(super) fn has_time_for(&self, hypothesis: &Hypothesis, evidence: &Evidence) -> bool {
        let Model { cause, back_off, .. } = hypothesis.model;
        let need = Span::from_secs_f64(self.fastest_crash.reaches(hypothesis.restarts));
        (cause, back_off) != (Cause::Exits(1), BackOff::Given)
            || time_for_restarts(evidence).is_none_or(|time| time >= need)
    }

    /// Why no simulated pod matched.
    pub(super) fn misfit(&self, evidence: &Evidence) -> Misfit {
        let latest = &evidence.latest;
        let Some(restarts) = latest.restarts else { return Misfit::Unmatched };
        let each = restarts / latest.containers.max(1);
        let need = Span::from_secs_f64(self.fastest.reaches(each));
        if time_for_restarts(evidence).is_some_and(|time| time < need) {
            return Misfit::TooManyRestarts { need };
        }
        let longest = self.curve.delays().take(restarts as usize).last().unwrap_or_default();
        let waiting = latest.shown != ObservedState::Running;
        match latest.ago {
            Some(ago) if waiting && ago.low > longest => Misfit::Overdue { longest },
            _ => Misfit::Unmatched,
        }
    }
}

/// The pod's greatest possible age at its latest restart.
fn time_for_restarts(evidence: &Evidence) -> Option<Span> {
    let latest = &evidence.latest;
    let age = latest.age.map(|age| age.high);
    match latest.shown {
        // Only here does "ago" count from an exit after that restart.
        ObservedState::BackingOff | ObservedState::Down => {
            let by_ago = age.map(|age| age - latest.ago.map_or(Span::ZERO, |ago| ago.low));
            evidence.exit_age.map(|age| age + Span::SECOND).or(by_ago)
        }
        _ => age,
    }
}
