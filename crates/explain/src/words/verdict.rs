//! The first sentence: what is happening to a pod.

use crashloop_analysis::output::words;
use crashloop_kernel::{Exit, Span};
use crashloop_kube::duration::human;

use super::account::{clause, history, length, probe};
use super::misfit::misfit;
use super::times::clock_times;
use crate::evidence::clock::Clock;
use crate::findings::clues::Clue;
use crate::findings::finding::{Finding, Subject};
use crate::infer::{Evidence, Interval, Kind, ObservedState, Reading, Verdict};
use crate::meanings::CauseKind;
use crate::paste::{Activity, Between, EventKind, Status};

/// What follows the pod's name in the first sentence.
pub(crate) fn verdict(
    finding: &Finding<'_>,
    subject: &Subject<'_>,
    clue: Option<&Clue<'_>>,
) -> String {
    let own = subject.detail.and_then(|container| container.status());
    let status = finding.cells.status.as_ref().or(own.as_ref());
    let reads = status.map(|status| format!(": STATUS reads {status}")).unwrap_or_default();
    let restarted = restarted(subject);
    let ago = ago(finding, subject);
    let kind = clue.map(|clue| clue.kind);
    match (subject.explanation.verdict, subject.likeliest()) {
        (Verdict::Looping, Some(reading)) if reading.kind == Kind::Pull => format!(
            "is looping: it {restarted} and last exited {}, and now its image cannot be pulled",
            ago.unwrap_or_default()
        ),
        (_, Some(reading)) if reading.kind == Kind::Pull => {
            "cannot start: its image cannot be pulled".into()
        }
        (_, Some(reading)) if reading.kind == Kind::NodeRestart && !reading.goes_on() => {
            node_restart(
                subject,
                reading,
                ago.filter(|_| !matches!(finding.clock, Clock::After(_))),
            )
        }
        (Verdict::Looping, reading) => looping(finding, subject, reading, status),
        (Verdict::Unclear, Some(reading)) => maybe_looping(subject, reading, ago),
        (Verdict::Unclear, None) => unclear(subject, kind, ago),
        (Verdict::NothingFits(why), _) => {
            format!("fits no loop: {}", misfit(&subject.evidence, why))
        }
        (Verdict::NotRunning, _) if kind.is_some_and(|kind| kind != CauseKind::Log) => {
            format!("cannot start{reads}")
        }
        (Verdict::NotRunning, _) => format!("is not in a crash loop now{reads}"),
        (Verdict::Stopped, _) => stopped(subject, status),
        (Verdict::Quiet, _) => quiet(subject, kind, ago),
    }
}

/// `has restarted 6 times`
fn restarted(subject: &Subject<'_>) -> String {
    match subject.evidence.latest.restarts {
        Some(1) => "has restarted once".to_owned(),
        Some(count) => format!("has restarted {}", words::counted(count.into(), "time")),
        None => "has restarted".to_owned(),
    }
}

/// ` in 2d`, the pod's age.
fn in_its_life(subject: &Subject<'_>) -> String {
    subject.evidence.latest.age.map(|age| format!(" in {}", human(age.low))).unwrap_or_default()
}

/// The time since the last exit. With no clock, a bound of seconds says nothing.
fn ago(finding: &Finding<'_>, subject: &Subject<'_>) -> Option<String> {
    let ago = subject.evidence.latest.ago.or(subject.evidence.started_ago)?.low;
    match finding.clock {
        Clock::After(_) => (ago.as_secs() >= 60).then(|| format!("at least {} ago", human(ago))),
        _ => Some(format!("{} ago", human(ago))),
    }
}

/// ` 9 times in 22m`, by the count of an event.
fn how_often((count, span): (u32, Option<Interval>)) -> String {
    let span =
        span.filter(|span| span.low > Span::ZERO).map(|span| format!(" in {}", human(span.low)));
    if count > 1 {
        format!(" {} times{}", words::number(count.into()), span.unwrap_or_default())
    } else {
        String::new()
    }
}

fn looping(
    finding: &Finding<'_>,
    subject: &Subject<'_>,
    reading: Option<&Reading>,
    status: Option<&Status>,
) -> String {
    let aside = aside(finding, subject, status);
    let Some(reading) = reading else {
        let story = match subject.evidence.exit {
            _ if subject.evidence.node_fault.is_some() => "its node keeps stopping it",
            Some(Exit::StartError) => "its process cannot be started",
            _ => "it keeps stopping, and waits before each restart",
        };
        return format!("is looping{aside}: {story}");
    };
    let slowly = if reading.is_slow { " slowly" } else { "" };
    format!("is looping{slowly}{aside}: {}{}", clause(subject, reading), history(subject, reading))
}

/// What shows the loop: the count, or else the events. A row's count is in plain sight.
fn aside(finding: &Finding<'_>, subject: &Subject<'_>, status: Option<&Status>) -> String {
    let Evidence { latest, least_restarts, .. } = &subject.evidence;
    let is_row =
        finding.cells.ready.is_some() || (subject.detail.is_none() && latest.restarts.is_some());
    let hiding = status.filter(|status| {
        status.activity() == Activity::Running || status.exit() == Some(Exit::SUCCESS)
    });
    let restarts = |count: u32| words::counted(count.into(), "restart");
    match (hiding, latest.restarts, subject.evidence.recurrence) {
        (Some(status), ..) if is_row => format!(", though STATUS reads {status}"),
        (_, Some(count), _) if !is_row => format!(", with {} so far", restarts(count)),
        (_, None, Some((kills @ 2.., span))) => {
            format!(", with {kills} kills in {}{}", human(span.low), last_kill(subject))
        }
        (_, None, _) if *least_restarts > 1 => {
            format!(", with at least {}", restarts(*least_restarts))
        }
        _ => String::new(),
    }
}

/// ` (the last 13m ago)`
fn last_kill(subject: &Subject<'_>) -> String {
    match (subject.exit_at, subject.evidence.latest.ago) {
        (Some(at), _) => format!(" (the last at {})", clock_times(Between::at(at), None)),
        (None, Some(ago)) => format!(" (the last {} ago)", human(ago.low)),
        (None, None) => String::new(),
    }
}

fn maybe_looping(subject: &Subject<'_>, reading: &Reading, ago: Option<String>) -> String {
    let restarted = restarted(subject);
    if subject.evidence.probe_killed && reading.kind == Kind::ProbeKill {
        let after = length(subject, reading).map(|run| format!(" after {run}")).unwrap_or_default();
        let often = how_often(subject.events.tally(|kind| matches!(kind, EventKind::ProbeKill(_))));
        return format!(
            "was killed by {}{often}{after}. The paste does not show whether that goes on",
            probe(subject)
        );
    }
    if reading.is_slow && !subject.explanation.runs_measured {
        let last = match ago {
            Some(ago) => format!("It last exited {ago}"),
            None => "The row does not show when it last did".to_owned(),
        };
        let every = length(subject, reading).unwrap_or_default();
        return format!(
            "keeps restarting: it {restarted}{}, which is once in {every}. {last}",
            in_its_life(subject)
        );
    }
    let ended = match subject.evidence.exit {
        Some(Exit::OutOfMemory) => "ran out of memory",
        Some(Exit::Code(137 | 143)) => "was killed",
        _ => "exited",
    };
    match length(subject, reading).filter(|_| !subject.evidence.runs.is_empty()) {
        Some(run) => format!(
            "{restarted}: it last {ended} after {run} of running. It may be looping, or may \
             have recovered"
        ),
        None => format!(
            "{restarted}, and may be looping or may have recovered. If it loops, {}",
            clause(subject, reading)
        ),
    }
}

/// What the paste does show of a pod that may be looping.
fn unclear(subject: &Subject<'_>, clue: Option<CauseKind>, ago: Option<String>) -> String {
    let Evidence { latest, exit, .. } = &subject.evidence;
    let events = subject.events;
    let restarted = restarted(subject);
    if latest.shown == ObservedState::Unknown {
        return match latest.restarts {
            Some(1..) => format!(
                "{restarted} and is not ready, so it may be looping. The paste does not show \
                 its state"
            ),
            _ => "is in a state that the paste does not show".into(),
        };
    } else if latest.restarts.is_some()
        || exit.is_some_and(|exit| exit != Exit::StartError)
        || subject.detail.is_some()
    {
        return match ago.is_some() || subject.detail.is_some_and(|one| one.is_running()) {
            true => {
                format!("{restarted} and is up now. It is too soon to tell whether it will stay up")
            }
            false => format!(
                "{restarted}{}. The paste does not show when, so it may still be looping",
                in_its_life(subject)
            ),
        };
    }
    let often = |is_wanted| how_often(events.tally(is_wanted));
    match clue {
        Some(CauseKind::Sandbox) => format!(
            "has lost its sandbox{}, which stops all its containers",
            often(|kind| kind == EventKind::SandboxChanged)
        ),
        Some(CauseKind::Eviction) => "was stopped by its node".into(),
        Some(CauseKind::Start) => "cannot be started".into(),
        Some(CauseKind::Hook) => "is killed when its postStart hook fails".into(),
        _ if events.failing_probe().is_some() => format!(
            "has failed {}{}. The paste does not show whether that had it killed",
            probe(subject),
            often(|kind| matches!(kind, EventKind::ProbeFailed(_)))
        ),
        _ if events.pod.backed_off => {
            "was in a crash loop, but its events are too old to show whether it still is".into()
        }
        Some(CauseKind::Readiness) => "is not ready. The paste shows no restart".into(),
        _ => "has failed. The paste does not show its state".into(),
    }
}

fn stopped(subject: &Subject<'_>, status: Option<&Status>) -> String {
    let latest = &subject.evidence.latest;
    match status {
        Some(status) if status.activity() == Activity::FailedToStart => {
            format!("cannot be started: STATUS reads {status}")
        }
        Some(status) if latest.shown == ObservedState::Finished => {
            format!("has ended ({status}), and will not be restarted")
        }
        _ if latest.restarts > Some(0) => format!(
            "{}, but has now exited and has not been started again. If that lasts, its node \
             has shut down or its Job has failed",
            restarted(subject)
        ),
        _ => "has exited, and has not been restarted. If that lasts, its restartPolicy is Never \
             or its Job has failed"
            .into(),
    }
}

fn quiet(subject: &Subject<'_>, clue: Option<CauseKind>, ago: Option<String>) -> String {
    let Evidence { latest, exit, runs, .. } = &subject.evidence;
    let is_unready = latest.unready > Some(0) && !latest.init && subject.is_running();
    let restarted = restarted(subject);
    let past = match (ago, runs.last()) {
        _ if *exit == Some(Exit::SUCCESS) && !subject.is_running() => "it has completed".to_owned(),
        _ if latest.restarts == Some(0) => "it has never restarted".to_owned(),
        (ago, Some(&run)) if Some(run) > latest.ago.map(|ago| ago.high) => {
            let ended = ago.map(|ago| format!(", and ended {ago}")).unwrap_or_default();
            format!("it {restarted}, but its last run lasted {}{ended}", human(run))
        }
        (Some(ago), _) => format!("it {restarted}, but last exited {ago}"),
        (None, _) => format!("it {restarted}{}", in_its_life(subject)),
    };
    match is_unready || clue == Some(CauseKind::Readiness) {
        true => format!("is running, but is not ready. It shows no loop: {past}"),
        false => format!("shows no loop: {past}"),
    }
}

fn node_restart(subject: &Subject<'_>, reading: &Reading, ago: Option<String>) -> String {
    let ago = ago.map(|ago| format!(" {ago}")).unwrap_or_default();
    let run = match subject.explanation.runs_measured {
        true => format!("a run of {}", human(reading.run.low)),
        false => "its last run".to_owned(),
    };
    match subject.explanation.verdict {
        Verdict::Quiet => {
            format!("shows no loop: its node stopped or restarted{ago}, which ended {run}")
        }
        _ => format!(
            "is not in a crash loop: its node stopped or restarted, which ended {run}. It has not \
             been started again, so check the node"
        ),
    }
}
