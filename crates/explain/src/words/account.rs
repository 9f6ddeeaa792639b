//! One reading in words: what ends the runs, and after how long.

use crashloop_analysis::output::words;
use crashloop_kernel::{Exit, Span};
use crashloop_kube::duration::human;

use super::times::times;
use crate::answer::EndedBy;
use crate::findings::finding::Subject;
use crate::infer::{Evidence, Kind, Reading, is_sure};

/// A loop that began later than this in the pod's life had another cause than a slow start.
const LATE: Span = Span::from_secs(1800);

/// `its liveness probe`, or `a probe` if the paste does not show which.
pub(crate) fn probe(subject: &Subject<'_>) -> String {
    subject.killing_probe().map_or_else(|| "a probe".to_owned(), |kind| format!("its {kind} probe"))
}

/// How long each run lasts, if the paste shows that. A measured run comes before any average.
pub(super) fn length(subject: &Subject<'_>, reading: &Reading) -> Option<String> {
    let run = reading.run;
    let last = subject.evidence.runs.last().copied();
    Some(match last {
        _ if !subject.explanation.shows_run(reading) => return None,
        _ if reading.is_slow && run.width() * 5 < run.low => {
            format!(
                "about {}",
                human(last.unwrap_or(Span::from_secs((run.low + run.high).as_secs() / 2 + 30)))
            )
        }
        _ if reading.is_slow => words::range(human(run.low), human(run.high)),
        Some(Span::ZERO) => "less than 1s".into(),
        Some(last) if reading.runs_vary || run.width() <= Span::from_secs(2) => {
            format!("about {last}")
        }
        _ if run.low == Span::ZERO => format!("at most {}", words::about(run.high.as_secs_f64())),
        _ => times(run),
    })
}

/// One reading, as a clause.
pub(super) fn clause(subject: &Subject<'_>, reading: &Reading) -> String {
    let Evidence { latest, exit, .. } = &subject.evidence;
    let ends = match exit {
        Some(Exit::OutOfMemory) => "runs out of memory",
        Some(Exit::Code(137 | 143)) => "is killed",
        None if reading.is_slow => "stops",
        _ => "exits",
    };
    let after = length(subject, reading).map(|run| format!(" after {run} of running"));
    let after = after.unwrap_or_else(|| " again and again".to_owned());
    let story = match reading.kind {
        Kind::ProbeKill if is_sure(reading.weight) => {
            format!("{} fails and has it killed{after}", probe(subject))
        }
        Kind::ProbeKill => format!("most likely {} fails and has it killed{after}", probe(subject)),
        Kind::NodeRestart => "its node keeps stopping it".into(),
        Kind::SeveralContainers if reading.containers == 1 => {
            format!("one container {ends}{after}")
        }
        Kind::SeveralContainers => format!("{} containers exit{after}", reading.containers),
        _ if subject.ended_by() == Some(EndedBy::Hook) => {
            "its postStart hook fails and has it killed".into()
        }
        _ if *exit == Some(Exit::StartError) => "its process cannot be started".into(),
        _ if latest.init && subject.container().is_none() => {
            format!("an init container {ends}{after}")
        }
        _ => format!("it {ends}{after}"),
    };
    let has_rival = subject.explanation.readings.iter().any(|other| other.kind == Kind::ProbeKill);
    match reading.kind {
        Kind::Crash | Kind::StartedLate if has_rival && exit.is_none() && !reading.is_slow => {
            format!("most likely {story}")
        }
        Kind::ShorterBackOff => {
            format!("{story}, on a node whose waits stop at {}", times(reading.cap))
        }
        _ => story,
    }
}

/// When the loop began, if the pod ran well for a long time first: something changed then.
pub(super) fn history(subject: &Subject<'_>, reading: &Reading) -> String {
    let is_plain = !reading.runs_vary && reading.earlier_restarts == 0 && reading.weight > 0.5;
    let began = reading.began.filter(|began| began.low > LATE && is_plain);
    let clause = began.zip(subject.evidence.latest.age).map(|(began, age)| {
        let (low, high) = (human(age.low - began.high), human(age.high - began.low));
        format!(". The loop began {} ago, long after the pod started", words::range(low, high))
    });
    clause.filter(|_| subject.explanation.runs_measured).unwrap_or_default()
}
