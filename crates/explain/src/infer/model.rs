//! The loops that are simulated, and how common each run time is taken to be.

use crashloop_kernel::{Container, Distribution, KubeletConfig, Probe, Setup, Span, Version};
use statrs::function::erf::erf;

use super::priors;
use super::range::Range;

/// What keeps a pod restarting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    /// This many containers exit by themselves.
    Exits(u32),
    /// A probe has it killed. Its period is this, if the paste shows it.
    Probe(Option<Span>),
}

impl Cause {
    pub(super) fn is_probe(self) -> bool {
        matches!(self, Self::Probe(_))
    }

    /// The restart of a new pod that first finds an exited run, and so starts the back-off. The
    /// sync that kills for a probe does not see the exit that it causes.
    pub(super) fn first_recorded_restart(self) -> u32 {
        if self.is_probe() { 2 } else { 1 }
    }

    /// How far one run can be from the mean of its loop: a probe ticks only so often. Seconds.
    pub(super) fn tick(self) -> f64 {
        match self {
            Self::Exits(_) => 0.0,
            Self::Probe(period) => period.unwrap_or(Probe::default().period).as_secs_f64(),
        }
    }
}

/// A kubelet's back-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BackOff {
    /// What the user said, or else the default.
    Given,
    /// `maxContainerRestartPeriod` is set to this.
    Capped(Span),
    /// 1 s, doubling to 60 s.
    Reduced,
}

/// A kind of loop on a kind of node. Only the run time is left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Model {
    pub cause: Cause,
    pub version: Version,
    pub back_off: BackOff,
}

/// A little over the run that resets any back-off. Beyond it, restarts are simply a run apart.
pub(super) const LONG_RUN: f64 = 660.0;
/// Longer runs than this are not simulated. They make a [slow loop](super::slow).
pub(super) const SLOW_RUN: f64 = 1800.0;

impl Model {
    /// The run times that are tried, in bands that are narrow where the answer needs it.
    pub(super) fn bands(self) -> impl Iterator<Item = Range> {
        let (shortest, longest, least_width, growth) = match (self.cause, self.back_off) {
            (Cause::Exits(1), BackOff::Given) => (0.0, SLOW_RUN, 1.0_f64, 0.06),
            (Cause::Exits(_), _) => (0.0, LONG_RUN / 2.0, 2.0, 0.25),
            (Cause::Probe(_), _) => (3.0, 2.0 * LONG_RUN, 2.0, 0.1),
        };
        let band = move |low: f64| {
            let growth = if low < LONG_RUN { growth } else { 2.0 * growth };
            Range::new(low, low + least_width.max(low * growth))
        };
        std::iter::successors(Some(band(shortest)), move |last| Some(band(last.high)))
            .take_while(move |band| band.low < longest)
    }

    /// The share of such loops whose runs fall in `band`, by a judged log-normal distribution.
    pub(super) fn prior(self, band: Range) -> f64 {
        let (median, spread) =
            if self.cause.is_probe() { priors::PROBED_RUN } else { priors::CRASH_RUN };
        let below = |run: f64| erf((run / median).ln() / (spread * std::f64::consts::SQRT_2)) / 2.0;
        below(band.high) - below(band.low)
    }

    /// A pod whose runs last about `run`. `variety`, from 0 to 1, picks among such pods.
    pub(super) fn setup(self, run: f64, variety: f64, given: &KubeletConfig) -> Setup {
        let containers = match self.cause {
            Cause::Exits(1) => vec![exiting("app".into(), run)],
            Cause::Exits(count) => (0..count)
                .map(|index| {
                    let place = f64::from(index) / f64::from(count - 1) - 0.5;
                    exiting(format!("app{}", index + 1), run * (1.0 + 2.0 * variety * place))
                })
                .collect(),
            Cause::Probe(period) => vec![probed(run, period, variety)],
        };
        let mut setup = Setup::new(containers);
        setup.version = self.version;
        setup.kubelet = given.clone();
        match self.back_off {
            BackOff::Given => {}
            BackOff::Capped(cap) => setup.kubelet.limit_period(cap),
            BackOff::Reduced => setup.kubelet.reduce_decay(self.version),
        }
        setup
    }
}

fn exiting(name: String, run: f64) -> Container {
    let mut container = Container::new(name);
    container.run = Span::from_secs_f64(run).into();
    container
}

/// A container that a probe kills after about `run`. Only the period and the time to the kill shape
/// the loop, so this stands for hangs, startup probes and slow shutdowns too.
fn probed(run: f64, period: Option<Span>, variety: f64) -> Container {
    let passes = f64::from(Probe::default().failure_threshold);
    // The default period locks runs to multiples of 10 s; shorter ones fill the gaps.
    let usual = [10.0, 10.0, 5.0, 1.0_f64][(variety * 4.0) as usize % 4];
    let period = period.map_or(usual.min((run / passes).round().max(1.0)), Span::as_secs_f64);
    let passes = (run / period).round().clamp(1.0, passes);
    let probe = Probe::default()
        .with_period(Span::from_secs_f64(period))
        .with_failure_threshold(passes as u32)
        .with_initial_delay(Span::from_secs_f64((run - (passes - 0.5) * period).round()));
    Container::new("app").with_liveness(probe).with_healthy_after(Distribution::FOREVER)
}
