//! Why no loop fits.

use crashloop_analysis::output::words;
use crashloop_kernel::Span;

use crate::infer::{Evidence, Misfit};

pub(crate) fn misfit(evidence: &Evidence, why: Misfit) -> String {
    let restarts = words::counted(evidence.latest.restarts.unwrap_or(0).into(), "restart");
    match why {
        Misfit::ExitBeforeCreation => "its last exit is older than the pod. A static pod can show \
                                       that; for any other, check the numbers"
            .into(),
        Misfit::TooManyRestarts { need, .. } => format!(
            "even at the shortest back-off, {restarts} need over {}. A static pod keeps its count \
             when its AGE starts again; for any other, check the numbers",
            rounded_down(need)
        ),
        Misfit::Overdue { longest, .. } => format!(
            "after {restarts} the wait is at most {longest}, and that is long past. The status \
             may be stale, as when the node is down, or the paste is older than it seems"
        ),
        Misfit::FirstRestartWaits => {
            "the first restart never waits, so it should come at any moment; look again".into()
        }
        _ => format!(
            "no simulated pod shows this status with {restarts} at this age. The kubelet may have \
             restarted, which clears its back-off, or the row was edited"
        ),
    }
}

fn rounded_down(span: Span) -> String {
    match span.as_secs() {
        seconds @ ..120 => words::counted(seconds, "second"),
        seconds @ ..7200 => words::counted(seconds / 60, "minute"),
        seconds => words::counted(seconds / 3600, "hour"),
    }
}
