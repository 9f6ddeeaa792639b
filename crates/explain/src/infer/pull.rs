//! When the kubelet next tries to pull an image that it could not.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Container, ContainerState, CreateFailure, Detail, EventKind, Instant, Setup, Span, Timing,
    Version, WaitReason,
};

use super::range::Range;
use super::{Forecast, Interval, Kind, Observation, ObservedState, Reading};

const PODS: u64 = 16;
/// From this age on, a pod may be anywhere in the longest wait. Seconds.
const SETTLED: f64 = 1800.0;
/// Simulated pulls fail at once. Real ones may take this share of the time.
const TIME_IN_PULLS: f64 = 0.15;

/// A stretch of a simulated pod's life with one status, and the attempt that follows it.
#[derive(Clone, Copy, Debug)]
struct Stage {
    shown: ObservedState,
    lasts: Range,
    delay: Span,
    last_pull: f64,
    next_pull: f64,
}

#[derive(Debug)]
pub(super) struct Pulls {
    setup: Setup,
    stages: Vec<Stage>,
}

impl Pulls {
    /// The pull's back-off is the same on every version, and no setting changes it.
    pub(super) fn simulate(version: Version, seed: u64) -> Self {
        let app = Container::new("app").with_create_failure(CreateFailure::Pull);
        let setup = Setup::new(vec![app]).with_version(version);
        let pods = (0..PODS).map(|trial| stages(&setup, Timing::Sampled { seed, trial }));
        Self { stages: pods.flatten().collect(), setup }
    }

    pub(super) fn reading(&self, seen: &Observation) -> Option<Reading> {
        // After a restart, the pod's age says nothing about when the pulls began to fail.
        let age = seen.age.filter(|_| seen.restarts.is_none_or(|count| count == 0));
        let ages = match age.map(Range::from) {
            Some(age) if age.high < SETTLED => {
                Range::new(age.low * (1.0 - TIME_IN_PULLS), age.high).widen(1.0)
            }
            Some(_) => Range::new(SETTLED, 1.5 * SETTLED),
            None => Range::new(0.0, 1.5 * SETTLED),
        };
        let during = |stage: &Stage| Some((*stage, stage.lasts.overlap(ages)?));
        let mut found: Vec<_> = self.stages.iter().filter_map(during).collect();
        if found.iter().any(|(stage, _)| stage.shown == seen.shown) {
            found.retain(|(stage, _)| stage.shown == seen.shown);
        }
        let cover = |of: fn(&(Stage, Range)) -> Range| {
            found.iter().map(of).reduce(Range::hull).map(Range::rounded_out)
        };
        let time_at = |delay| -> f64 {
            found.iter().filter(|(stage, _)| stage.delay == delay).map(|(_, at)| at.width()).sum()
        };
        let mut delays: Vec<Span> = found.iter().map(|(stage, _)| stage.delay).collect();
        delays.sort();
        delays.dedup();
        let delay = delays.iter().copied().max_by(|&a, &b| time_at(a).total_cmp(&time_at(b)))?;
        let settled = self.stages.last()?;
        Some(Reading {
            delay: Some(delay),
            delay_share: time_at(delay) / delays.iter().copied().map(time_at).sum::<f64>(),
            cap: Interval::exactly(settled.delay),
            next_restart: Forecast {
                from_now: cover(|&(stage, at)| Range::point(stage.next_pull) - at)?,
                from_exit: cover(|(stage, _)| Range::point(stage.next_pull - stage.last_pull))?,
            },
            period: Range::point(settled.next_pull - settled.last_pull).rounded_out(),
            ..Reading::bare(Kind::Pull, Interval::exactly(Span::ZERO), self.setup.clone())
        })
    }
}

fn stages(setup: &Setup, timing: Timing) -> Vec<Stage> {
    let Ok(scenario) = setup.clone().validate() else { return Vec::new() };
    let (mut stages, mut finished) = (Vec::<Stage>::new(), 0);
    let mut last_pull = 0.0;
    let mut delay = Span::ZERO;
    let until = Instant::at(Span::from_secs_f64(2.0 * SETTLED));
    scenario.simulate(timing, until, Detail::Statuses, |event| {
        let now = event.at.as_secs_f64();
        let shown = match event.kind {
            EventKind::PullFailed { delay: next, .. } => {
                stages[finished..].iter_mut().for_each(|stage| stage.next_pull = now);
                finished = stages.len();
                last_pull = now;
                delay = next;
                stages.last().map(|stage| stage.shown)
            }
            EventKind::Status(status) => status.containers.first().map(|one| match one.state {
                ContainerState::Waiting(WaitReason::ErrImagePull) => ObservedState::PullFailed,
                ContainerState::Waiting(WaitReason::ImagePullBackOff) => ObservedState::PullBackOff,
                _ => ObservedState::Other,
            }),
            _ => None,
        };
        if let Some(shown) = shown {
            stages.last_mut().into_iter().for_each(|stage| stage.lasts.high = now);
            stages.push(Stage {
                shown,
                lasts: Range::point(now),
                delay,
                last_pull,
                next_pull: now,
            });
        }
        ControlFlow::Continue(())
    });
    stages.truncate(finished);
    stages.retain(|stage| stage.delay > Span::ZERO);
    stages
}
