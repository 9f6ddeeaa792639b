use crashloop_analysis::output::words::about;
use crashloop_analysis::{Rollout, Sampling, StrategyChange};
use crashloop_kernel::{DaemonSet, Span, Strategy, Workload};

use crate::limits::rollout::with_progress_deadline;
use crate::rule::{Checker, Cure, Definition, Fault, Found, Severity, cure};
use crate::subject::Subject;

pub(super) const RULE: Definition = Definition {
    name: "outlasts-timeout",
    severity: Severity::Error,
    is_on_by_default: true,
    summary: "A sound rollout, or a hook Job, can take longer than the deploy tool waits.",
    reason: "The tool then reports a failure, and may undo a release that would have worked.",
    help: "Raise the tool's timeout, or let the rollout replace more pods at a time.",
    check: Checker::Workload(check),
};

/// So few that the search for a strategy lets none of them miss. A large rollout gets fewer.
const TRIALS: u64 = 90;

fn check(subject: &Subject<'_>) -> Found {
    let Some(timeout) = subject.needs.timeout else { return Ok(None) };
    match subject.setup.workload {
        Workload::Job(_) => of_job(subject, timeout),
        Workload::DaemonSet(DaemonSet { nodes: None, .. }) => Ok(None),
        Workload::Deployment(_) | Workload::StatefulSet(_) | Workload::DaemonSet(_) => {
            of_rollout(subject, timeout)
        }
        Workload::Pod | Workload::ReplicaSet(_) | Workload::CronJob(_) => Ok(None),
    }
}

fn of_job(subject: &Subject<'_>, timeout: Span) -> Found {
    let ordeal = subject.ordeal();
    let Some(needed) = subject.jobs.overrun(&subject.setup, &ordeal, timeout)? else {
        return Ok(None);
    };
    let outage = subject.needs.outage.map(|outage| format!(" after an outage of {outage}"));
    let advice = (needed < Span::FOREVER).then(|| format!(" A timeout of {needed} is enough."));
    Ok(Some(Fault {
        line: None,
        message: format!(
            "With a run of {}{}, it can take longer than the {timeout} that the deploy tool waits.{}",
            ordeal.run,
            outage.unwrap_or_default(),
            advice.unwrap_or_default()
        ),
        shown_by: Some(subject.in_ordeal("when succeeded", &ordeal)),
        cure: None,
    }))
}

fn of_rollout(subject: &Subject<'_>, timeout: Span) -> Found {
    // The progress deadline has a rule of its own.
    let scenario = with_progress_deadline(&subject.sound(), Span::FOREVER).validate()?;
    let rollout = Rollout::default().with_timeout(timeout);
    let sampling = Sampling::default().by_default_at_most(TRIALS);
    let forecast = rollout.forecast(&scenario, &sampling)?;
    let chances = forecast.tools.iter().filter_map(|tool| tool.timeout_probability);
    if chances.fold(1.0, f64::min) == 1.0 || !is_automatic(&scenario.workload) {
        return Ok(None);
    }
    let times = forecast.tools.iter().filter_map(|tool| Some(tool.success_seconds?.p95));
    let message = match (times.reduce(f64::max), forecast.safe_timeout_seconds) {
        (Some(takes), Some(safe)) => format!(
            "With sound pods its rollout takes about {}, and can outlast the timeout of {timeout}. \
             A timeout of {} leaves room.",
            about(takes),
            about(safe)
        ),
        _ => format!(
            "Even with sound pods, its rollout does not end within the timeout of {timeout}."
        ),
    };
    let change = rollout.strategy_that_fits(&scenario, &sampling)?;
    Ok(Some(Fault {
        line: subject.manifest.line_of("replicas"),
        message,
        shown_by: Some(subject.rolling_out(timeout)),
        cure: change.and_then(|change| new_numbers(&scenario.workload, &change)),
    }))
}

/// Under OnDelete nothing is replaced, so there is nothing to wait for.
fn is_automatic(workload: &Workload) -> bool {
    workload.strategy() != Some(Strategy::OnDelete)
}

/// The change as a cure, if it only changes numbers. Recreate and a StatefulSet's order are chosen
/// for reasons that a review cannot see.
fn new_numbers(own: &Workload, change: &StrategyChange) -> Option<Cure> {
    let strategy = change.workload.strategy().filter(|_| change.needs_gate.is_none())?;
    let mut changed = own.clone();
    let slot = changed.strategy_mut().filter(|own| matches!(own, Strategy::RollingUpdate(_)))?;
    *slot = strategy;
    (changed == change.workload).then(|| {
        cure(move |setup| setup.workload.strategy_mut().into_iter().for_each(|it| *it = strategy))
    })
}
