//! One pod's life, as `kubectl get pods -w` shows it.

use std::collections::HashMap;
use std::ops::ControlFlow;

use crashloop_kernel::{
    Detail, Event, EventKind, Instant, Phase, PodId, Row, Scenario, Span, Timing, TrialSummary,
};

use crate::Limit;
use crate::limit::{MOST_ROWS, finished, row_count};

/// One line of a watch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WatchLine {
    /// When it is printed.
    pub at: Span,
    /// Which pod it shows.
    pub pod: PodId,
    /// Its cells.
    pub row: Row,
    /// The pod's phase.
    pub phase: Phase,
}

/// A line for each change of READY, STATUS or RESTARTS in one trial, up to `until`.
///
/// # Errors
/// If there would be too many lines.
pub fn watch(scenario: &Scenario, timing: Timing, until: Span) -> Result<Vec<WatchLine>, Limit> {
    let until = Instant::at(until);
    lines(scenario, |observer| scenario.simulate(timing, until, Detail::Statuses, observer))
}

/// The lines of the trial that `simulate` shows to its observer.
pub(crate) fn lines(
    scenario: &Scenario,
    simulate: impl FnOnce(&mut dyn FnMut(Event<'_>) -> ControlFlow<()>) -> TrialSummary,
) -> Result<Vec<WatchLine>, Limit> {
    let mut lines: Vec<WatchLine> = Vec::new();
    let mut latest = HashMap::<PodId, usize>::new();
    let summary = simulate(&mut |event| {
        if let EventKind::Status(status) = event.kind {
            let row = status.row(scenario, event.at);
            let repeats =
                latest.get(&event.pod).map(|&index| &lines[index].row).is_some_and(|last| {
                    (last.ready, &last.status, last.restarts)
                        == (row.ready, &row.status, row.restarts)
                });
            if !repeats {
                latest.insert(event.pod, lines.len());
                lines.push(WatchLine {
                    at: event.at.elapsed(),
                    pod: event.pod,
                    row,
                    phase: status.phase,
                });
            }
        }
        if lines.len() as u64 > MOST_ROWS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    finished(summary)?;
    row_count(lines.len() as u64)?;
    Ok(lines)
}
