//! What the paste leaves open, and what would settle it.

use super::times::{clock_times, from_now};
use crate::answer::EndedBy;
use crate::evidence::clock::Clock;
use crate::findings::finding::{Finding, Subject};
use crate::infer::{Kind, ObservedState, Reading, Verdict};
use crate::note::ExplainNote;
use crate::paste::Between;

/// An account with this share of the weight is named beside the first.
const CLOSE_SECOND: f64 = 0.1;

/// Another account, if the reader would do something else about it.
pub(crate) fn other_account(subject: &Subject<'_>) -> Option<String> {
    let readings = &subject.explanation.readings;
    let is_slow = readings.first().is_some_and(|first| first.is_slow);
    let other_pace = readings.iter().find(|other| other.is_slow != is_slow && other.forecasts());
    Some(match other_pace.filter(|other| other.weight >= 2.0 * CLOSE_SECOND) {
        Some(fast) if is_slow => format!(
            "It may instead have just begun to crash, and then restarts again {}.",
            from_now(fast.next_restart.from_now)
        ),
        Some(_) => "Its restarts may instead be hours apart, over its whole life.".into(),
        None if is_probe_open(subject) => {
            "This paste cannot tell a crash from a kill by a failing probe.".into()
        }
        None => return None,
    })
}

/// Whether the paste leaves both of the two common causes open.
fn is_probe_open(subject: &Subject<'_>) -> bool {
    let readings = &subject.explanation.readings;
    let weight = |is_wanted: fn(&Reading) -> bool| {
        readings.iter().filter(|one| is_wanted(one)).map(|one| one.weight).sum::<f64>()
    };
    let probe = weight(|one| one.kind == Kind::ProbeKill);
    match subject.explanation.verdict {
        Verdict::Unclear if readings.is_empty() => {
            subject.evidence.latest.restarts > Some(0) && subject.ended_by().is_none()
        }
        _ if subject.ended_by() == Some(EndedBy::Signal) => false,
        Verdict::Looping | Verdict::Unclear => probe.min(1.0 - probe) >= CLOSE_SECOND,
        _ => false,
    }
}

/// What would tell the accounts apart, what conflicts, and what else may surprise.
pub(crate) fn notes(finding: &Finding<'_>) -> Vec<ExplainNote> {
    let worst = &finding.worst;
    let evidence = &worst.evidence;
    let is_unsure_probe = |reading: &Reading| {
        reading.kind == Kind::ProbeKill
            && reading.weight < 1.0
            && worst.may_loop()
            && !evidence.probe_killed
    };
    let decider = match worst.detail {
        _ if worst.is_from_crictl() => None,
        _ if worst.is_a(Kind::ShorterBackOff) && evidence.delay.is_none() => {
            Some(ExplainNote::DelayDecides)
        }
        None if worst.explanation.readings.iter().any(is_unsure_probe) => {
            Some(ExplainNote::DescriptionDecides)
        }
        _ if other_account(worst).is_none() => None,
        Some(container) if container.probes_known => Some(ExplainNote::EventDecides),
        _ => Some(ExplainNote::DescriptionDecides),
    };
    let first = finding.outlook();
    let counts_from_before =
        evidence.latest.shown == ObservedState::Exited && finding.cells.ago.is_some();
    let is_overruled = evidence.probe_killed && worst.ended_by() != Some(EndedBy::Probe);
    let lacks_count = evidence.latest.restarts.is_none() && worst.detail.is_none();
    let runs_vary =
        first.is_some_and(|first| first.runs_vary) && finding.explanation().runs_measured;
    let assumed_time = match finding.clock {
        Clock::After(newest) if first.is_some() && !finding.is_live => {
            Some(clock_times(Between::at(newest), None))
        }
        _ => None,
    };
    let notes = [
        decider,
        finding.conflict.clone(),
        (is_overruled && worst.may_loop()).then_some(ExplainNote::KillingIsOlder),
        runs_vary.then_some(ExplainNote::RunsVary),
        worst.is_a(Kind::ShorterBackOff).then_some(ExplainNote::ShorterBackOffIsRare),
        (counts_from_before && first.is_some_and(|first| !first.is_slow))
            .then_some(ExplainNote::AgoIsOneExitBehind),
        (lacks_count && worst.may_loop()).then_some(ExplainNote::NoRestartCount),
        assumed_time.map(ExplainNote::TakenSoonAfter),
    ];
    notes.into_iter().flatten().collect()
}
