//! What is happening to a pod, in words.

use crate::infer::{Evidence, Kind, Misfit, ObservedState, Reading, Verdict};
use crate::paste::{Activity, Status};
use crashloop_kernel::{Exit, Span};
use crashloop_kube::duration::human;

use crate::evidence::clock::Clock;
use crate::findings::ending;
use crate::findings::finding::{Finding, Subject};
use crate::words::times::times;
use crashloop_analysis::output::words;

/// What follows the pod's name in the first sentence.
pub(crate) fn verdict(finding: &Finding<'_>, subject: &Subject<'_>) -> String {
    let Evidence { latest, exit, .. } = &subject.evidence;
    let own = subject.detail.and_then(|container| container.status());
    let status = finding.cells.status.as_ref().or(own.as_ref());
    let reads = status.map_or("unknown".into(), Status::to_string);
    let restarted = match latest.restarts {
        Some(count) => format!("has restarted {}", words::counted(count.into(), "time")),
        None => "has restarted".to_owned(),
    };
    let ago = latest.ago.or(subject.evidence.started_ago).map(|ago| {
        let at_least = if matches!(finding.clock, Clock::After(_)) { "at least " } else { "" };
        format!("{at_least}{} ago", human(ago.low))
    });
    match (subject.explanation.verdict, subject.likeliest()) {
        (Verdict::Looping, Some(reading)) if reading.kind == Kind::Pull => format!(
            "is looping, though STATUS reads {reads}: it {restarted} and last exited {}, and now \
             its image cannot be pulled",
            ago.unwrap_or_default()
        ),
        (_, Some(reading)) if reading.kind == Kind::Pull => {
            "cannot start: its image cannot be pulled".into()
        }
        (verdict, Some(reading)) if !reading.goes_on() => {
            let when = ago.filter(|_| !matches!(finding.clock, Clock::After(_)));
            node_restart(subject, reading, verdict, when)
        }
        (Verdict::Looping, Some(reading)) => {
            let is_hidden = status.is_some_and(|status| status.activity() == Activity::Running)
                || reads.ends_with("Completed");
            let count = latest.restarts.filter(|_| finding.pod.rows.is_empty());
            let aside = match count {
                _ if is_hidden && !finding.pod.rows.is_empty() => {
                    format!(", though STATUS reads {reads}")
                }
                Some(count) => format!(", with {} so far", words::counted(count.into(), "restart")),
                None => String::new(),
            };
            format!("is looping{aside}: {}", story(subject, reading))
        }
        (Verdict::Looping, None) if subject.evidence.node_fault.is_some() => {
            "is looping: its node keeps stopping it".into()
        }
        (Verdict::Looping, None) => "is looping: it exits, and waits before each restart".into(),
        (Verdict::Unclear, Some(reading))
            if subject.evidence.probe_killed && reading.kind == Kind::ProbeKill =>
        {
            let (probe, run) = (ending::probe(subject), length(subject, reading));
            let after = run.map(|run| format!(" after {run}")).unwrap_or_default();
            format!("was killed by {probe}{after}. It is too soon to tell whether that will go on")
        }
        (Verdict::Unclear, Some(reading)) => format!(
            "{restarted}, and may be looping or may have recovered. If it loops, {}",
            story(subject, reading)
        ),
        (Verdict::Unclear, None)
            if latest.restarts.is_none() && exit.is_none() && subject.detail.is_none() =>
        {
            "has been in trouble, but the paste does not show whether it is looping now".into()
        }
        (Verdict::Unclear, None) if ago.is_none() => {
            format!("{restarted}. The paste does not show when, so it may or may not be looping")
        }
        (Verdict::Unclear, None) => {
            format!("{restarted} and is up now. It is too soon to tell whether it will stay up")
        }
        (Verdict::NothingFits(why), _) => {
            format!("fits no loop: {}", misfit(&subject.evidence, why))
        }
        (Verdict::NotRunning, _) => format!("is not in a crash loop now: STATUS reads {reads}"),
        (Verdict::Stopped, _)
            if status.is_some_and(|status| status.activity() == Activity::FailedToStart) =>
        {
            format!("cannot be started, and its count has stopped rising: STATUS reads {reads}")
        }
        (Verdict::Stopped, _) if latest.shown == ObservedState::Finished => {
            format!("has ended ({reads}), and will not be restarted")
        }
        (Verdict::Stopped, _) => "has exited, and has not been restarted. If that lasts, its \
                                  restartPolicy is Never or its Job has failed"
            .into(),
        _ if *exit == Some(Exit::SUCCESS) && !subject.is_running() => {
            "shows no loop: it has completed".into()
        }
        _ if latest.restarts == Some(0) => "shows no loop: it has never restarted".into(),
        _ => match (ago, subject.evidence.runs.last()) {
            (Some(ago), Some(&run)) if Some(run) > latest.ago.map(|ago| ago.high) => {
                format!("shows no loop: it last exited {ago}, after a run of {}", human(run))
            }
            (Some(ago), _) => format!("shows no loop: it {restarted}, but last exited {ago}"),
            (None, _) => format!("shows no loop: it {restarted}, but is probably past that"),
        },
    }
}

fn node_restart(
    subject: &Subject<'_>,
    reading: &Reading,
    verdict: Verdict,
    ago: Option<String>,
) -> String {
    let ago = ago.map(|ago| format!(" {ago}")).unwrap_or_default();
    let run = match subject.explanation.runs_measured {
        true => format!("a run of {}", human(reading.run.low)),
        false => "its last run".to_owned(),
    };
    match verdict {
        Verdict::Quiet => {
            format!("shows no loop: its node stopped or restarted{ago}, which ended {run}")
        }
        _ => format!(
            "is not in a crash loop: its node stopped or restarted, which ended {run}. It has not \
             been started again, so check the node"
        ),
    }
}

/// How long each run lasts, unless the paste gives no hint of that.
fn length(subject: &Subject<'_>, reading: &Reading) -> Option<String> {
    let Evidence { latest, exit_age, runs, .. } = &subject.evidence;
    let measured = subject.explanation.runs_measured;
    let is_dated =
        (latest.age.is_some() || exit_age.is_some()) && reading.kind != Kind::NodeRestart;
    Some(match reading.run {
        _ if !measured && !is_dated => return None,
        run if measured && run.high <= Span::SECOND => "less than 1s".into(),
        run if measured && run.width() <= Span::from_secs(2) => {
            format!("about {}", runs.last().copied().unwrap_or(run.high - Span::SECOND))
        }
        run if run.low == Span::ZERO => format!("at most {}", words::about(run.high.as_secs_f64())),
        run => times(run),
    })
}

/// One reading, as a clause.
pub(crate) fn story(subject: &Subject<'_>, reading: &Reading) -> String {
    let Evidence { latest, exit, .. } = &subject.evidence;
    let ends = match exit {
        Some(Exit::OutOfMemory) => "runs out of memory",
        Some(Exit::Code(137 | 143)) => "is killed",
        _ => "exits",
    };
    let after = length(subject, reading).map(|run| format!(" after {run} of running"));
    let after = after.unwrap_or_else(|| " again and again".to_owned());
    let mut story = match reading.kind {
        Kind::ProbeKill => format!("{} fails and has it killed{after}", ending::probe(subject)),
        Kind::NodeRestart => return "its node keeps stopping it".into(),
        Kind::SeveralContainers if reading.containers == 1 => {
            format!("one container {ends}{after}")
        }
        Kind::SeveralContainers => format!("{} containers exit{after}", reading.containers),
        _ if *exit == Some(Exit::StartError) => "its process cannot be started".into(),
        _ if latest.init && subject.container().is_none() => {
            format!("an init container {ends}{after}")
        }
        _ => format!("it {ends}{after}"),
    };
    if reading.kind == Kind::ShorterBackOff {
        story += &format!(", on a node whose waits stop at {}", times(reading.cap));
    }
    if reading.resets && after.contains("after") {
        story += ", which is long enough to reset the waits";
    }
    story + &history(reading)
}

fn history(reading: &Reading) -> String {
    let earlier = words::counted(reading.earlier_restarts.into(), "restart");
    match (reading.began, reading.earlier_restarts) {
        _ if reading.kubelet_restarted => {
            ". Its waits were reset once, as happens when the kubelet restarts".into()
        }
        (_, 1..) if reading.kind == Kind::SeveralContainers => {
            format!(", and another that has since stayed up adds about {earlier}")
        }
        (_, 1..) => format!(". Its waits were reset after about {earlier}"),
        (Some(began), _) => {
            format!(", since the pod was {} old", words::range(human(began.low), human(began.high)))
        }
        _ => String::new(),
    }
}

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
