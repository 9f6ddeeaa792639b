//! What a container's own probes would do to it.

use std::ops::ControlFlow;

use crashloop_kernel::{Container, Detail, Distribution, EventKind, Instant, Setup, Span, Timing};

use super::Interval;

/// Only the timing of its probes, on a container that never answers them.
fn unanswering(container: &Container) -> Container {
    let mut copy = Container::new("app");
    // While a startup probe fails, the liveness probe does not run.
    copy.startup = container.startup;
    copy.liveness = container.liveness;
    copy.healthy_after = Distribution::FOREVER;
    copy
}

/// How long the first run lasts, nominally.
fn first_run(container: Container) -> Option<Span> {
    let scenario = Setup::new(vec![container]).validate().ok()?;
    let mut exit = None;
    scenario.simulate(Timing::Nominal, Instant::NEVER, Detail::Runs, |event| {
        if let EventKind::Exited { .. } = event.kind {
            exit = Some(event.at.elapsed());
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    exit
}

/// The container with each of its killing probes alone, and when that probe would kill it.
fn killers(container: &Container) -> impl Iterator<Item = (Container, Interval)> {
    let both = unanswering(container);
    let mut startup = both.clone();
    let mut liveness = both;
    startup.liveness = None;
    liveness.startup = None;
    [startup, liveness].into_iter().filter_map(|alone| {
        let period = alone.probes().next()?.1.period;
        let run = first_run(alone.clone())?;
        // A real run starts anywhere between two ticks.
        Some((alone, Interval::new(run - period - Span::SECOND, run + period)))
    })
}

/// How long a run lasts if a probe never passes and the process stops at once. `None` if it has no
/// probe that kills.
pub(super) fn kill_times(container: &Container) -> Option<Interval> {
    killers(container).map(|(_, kills)| kills).reduce(Interval::hull)
}

/// The probe that would end a run of this length: the one whose time it is, or else the last.
fn killer(container: &Container, run: Option<Span>, grace: Span) -> Option<(Container, Interval)> {
    let fits =
        |kills: &Interval| run.is_some_and(|run| kills.low <= run && run <= kills.high + grace);
    killers(container).find(|(_, kills)| fits(kills)).or_else(|| killers(container).last())
}

/// The period of the probe that would end a run of this length.
pub(super) fn period(container: &Container, run: Option<Span>) -> Option<Span> {
    let (alone, _) = killer(container, run, Setup::new(Vec::new()).grace)?;
    alone.probes().next().map(|(_, probe)| probe.period)
}

/// A container with the real probe, and a shutdown or a hang that makes its runs last `run`.
pub(super) fn killed_after(container: &Container, run: Span, grace: Span) -> Option<Container> {
    let (mut alone, kills) = killer(container, Some(run), grace).filter(|(_, k)| k.low <= run)?;
    if run > kills.high + grace {
        let probe = alone.liveness?;
        let detection = probe.period * probe.failure_threshold.saturating_sub(1).into();
        alone.healthy_after = Distribution::ZERO;
        alone.healthy_until = (run - detection - Span::SECOND).into();
    } else if run > kills.high {
        let typical = Span::from_secs((kills.low + kills.high).as_secs() / 2);
        alone.shutdown =
            if run - typical < grace { (run - typical).into() } else { Distribution::FOREVER };
    }
    Some(alone)
}
