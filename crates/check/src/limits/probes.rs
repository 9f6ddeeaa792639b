//! When a probe gives up on a container.

use std::fmt;
use std::ops::ControlFlow::{Break, Continue};

use crashloop_analysis::bisect::lowest;
use crashloop_analysis::output::words;
use crashloop_kernel::{
    Container, Detail, Distribution, EventKind, Instant, Probe, Setup, Span, Timing,
};

use super::trials::Simulated;

const MILLISECOND: Span = Span::from_millis(1);

/// The soonest and the latest that something happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// The soonest.
    pub low: Span,
    /// The latest.
    pub high: Span,
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&words::range(self.low.to_string(), self.high.to_string()))
    }
}

/// `container` as one that takes `start` to come up, and then stays up.
pub(crate) fn starting(container: &Container, start: Span) -> Container {
    let mut starting = container.clone().with_run(Distribution::FOREVER);
    starting.healthy_after = Distribution::Fixed(start);
    starting.post_start_fails = false;
    starting
}

/// The longest start, in whole seconds, that no probe kills. There is none if nothing can kill it.
pub(crate) fn tolerated_start(container: &Container) -> Option<Span> {
    container.startup.or(container.liveness)?;
    let mut starting = starting(container, Span::ZERO);
    let too_slow = lowest(1, u32::try_from(Span::LONGEST.as_secs()).ok()?, |seconds| {
        starting.healthy_after = Distribution::Fixed(Span::from_secs(seconds.into()));
        starting.may_be_probe_killed()
    })?;
    Some(Span::from_secs((too_slow - 1).into()))
}

/// From the moment an app hangs until `probe` gives up on it, with each try timing out.
pub(crate) fn hang_detected(probe: &Probe) -> Simulated<Option<Window>> {
    detected(probe, true)
}

/// From the moment an app begins to refuse `probe` until that gives up on it.
pub(crate) fn failure_detected(probe: &Probe) -> Simulated<Option<Window>> {
    detected(probe, false)
}

fn detected(probe: &Probe, hangs: bool) -> Simulated<Option<Window>> {
    // Every kind of probe counts its failures alike, and one that kills shows when it gives up.
    let killer = probe.with_initial_delay(Span::ZERO).with_success_threshold(1);
    let failing = Container::new("app")
        .with_liveness(killer)
        .with_healthy_after(Distribution::FOREVER)
        .with_probe_hangs(hangs);
    let killed_after = |phase| -> Simulated<Option<Span>> {
        let setup = Setup::new(vec![failing.clone()]).with_first_start(Distribution::Fixed(phase));
        let mut lasted = None;
        setup.validate()?.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
            let EventKind::Exited { ran, .. } = event.kind else { return Continue(()) };
            lasted = Some(Span::from_secs_f64(ran.as_secs_f64().round()));
            Break(())
        });
        Ok(lasted)
    };
    let ends = killed_after(probe.period - MILLISECOND)?.zip(killed_after(MILLISECOND)?);
    Ok(ends.map(|(low, high)| Window { low, high }))
}
