//! A finding in words.

use crashloop_analysis::explain::{
    Evidence, Forecast, Kind, Misfit, ObservedState, Reading, Verdict,
};
use crashloop_kernel::{Exit, Span};
use crashloop_kube::duration::human;
use crashloop_kube::paste::{Activity, Status};

use super::clock::{Between, Clock};
use super::finding::{Finding, Subject};
use super::times;
use crate::render::words;

/// The answer, a sentence a line.
pub(super) fn answer(finding: &Finding<'_>) -> Vec<String> {
    let pod = finding.label().unwrap_or("This pod".into());
    let mut lines = Vec::new();
    if let Some(sum) = finding.several.as_ref().and(finding.likeliest()) {
        lines.push(format!(
            "{pod} is looping in {} containers, whose restarts add up.",
            sum.containers
        ));
    }
    for subject in finding.subjects() {
        let who = match subject.container.filter(|_| finding.pod.containers.len() > 1) {
            Some(name) if lines.is_empty() => format!("Container {name} of {pod}"),
            Some(name) => format!("Container {name}"),
            None if lines.is_empty() => pod.clone(),
            None => "One container".into(),
        };
        lines.push(format!("{who} {}.", verdict(finding, subject)));
        if let Some(reading) = subject.explanation.readings.first() {
            lines.push(outlook(finding, subject, reading));
        }
    }
    if let Some(reading) = finding.likeliest() {
        let looping = finding.explanation().verdict == Verdict::Looping;
        let lead = if looping { "Expect" } else { "If it goes on, expect" };
        let never_waits = reading.delay.is_none() && reading.kind != Kind::ProbeKill;
        let settled = reading.delay >= Some(reading.cap.low) || reading.resets || never_waits;
        let when = if settled { "" } else { " once the waits stop growing" };
        lines.push(format!("{lead} {} restarts an hour{when}.", hourly(reading)));
    }
    lines.extend(target(finding));
    lines
}

/// What follows the pod's name.
fn verdict(finding: &Finding<'_>, subject: &Subject<'_>) -> String {
    let Evidence { latest, exit, .. } = &subject.evidence;
    let status = finding.cells.status.as_ref().map_or("unknown".into(), Status::to_string);
    let restarted =
        format!("restarted {}", words::counted(latest.restarts.unwrap_or(0).into(), "time"));
    match (subject.explanation.verdict, subject.explanation.readings.first()) {
        (Verdict::Looping, Some(reading)) => {
            let activity = finding.cells.status.as_ref().map(Status::activity);
            let is_hidden = activity == Some(Activity::Running) || status.ends_with("Completed");
            let though =
                if is_hidden { format!(", though STATUS reads {status}") } else { String::new() };
            format!("is looping{though}: {}", story(subject, reading))
        }
        (Verdict::Looping, None) => "is looping: the kubelet is backing off. The paste has no \
                                     restart count, and an event's count is not one, so paste \
                                     `kubectl get pods` too"
            .into(),
        (Verdict::Unclear, Some(reading)) => {
            format!(
                "has {restarted}, and may be looping or have recovered. If it loops, {}",
                story(subject, reading)
            )
        }
        (Verdict::Unclear, None) if latest.ago.is_none() => {
            format!(
                "has {restarted}. The paste does not show when, so it may or may not be looping"
            )
        }
        (Verdict::Unclear, None) => {
            format!("has {restarted} and is up now. It is too soon to tell whether it will stay up")
        }
        (Verdict::NothingFits(why), _) => {
            format!("fits no loop: {}", misfit(&subject.evidence, why))
        }
        (Verdict::NotRunning, _) => format!("is not in a crash loop now: STATUS reads {status}"),
        (Verdict::Stopped, _) if latest.shown == ObservedState::Finished => {
            format!("has ended ({status}), and will not be restarted")
        }
        (Verdict::Stopped, _) => format!(
            "has exited ({status}) and has not been restarted. If that lasts, its restartPolicy \
             is Never or its Job has failed"
        ),
        _ if *exit == Some(Exit::SUCCESS) && latest.shown != ObservedState::Running => {
            "shows no loop: it has completed".into()
        }
        _ if latest.restarts == Some(0) => "shows no loop: it has never restarted".into(),
        _ => match latest.ago {
            Some(ago) => {
                format!("shows no loop: it has {restarted}, but last exited {} ago", human(ago.low))
            }
            None => format!("shows no loop: it has {restarted}, but is probably past that"),
        },
    }
}

/// One reading, as a clause.
pub(super) fn story(subject: &Subject<'_>, reading: &Reading) -> String {
    let Evidence { latest, exit, exit_age, .. } = &subject.evidence;
    let measured = subject.explanation.runs_measured;
    let is_blind = !measured && latest.age.is_none() && exit_age.is_none();
    let run = match reading.run {
        _ if is_blind => "some time after each start (AGE would tell how long)".into(),
        run if measured && run.high <= Span::SECOND => "within 1s of each start".into(),
        run if measured && run.width() <= Span::from_secs(2) => {
            format!("about {} after each start", run.high - Span::SECOND)
        }
        run if run.low == Span::ZERO => {
            format!("within {} of each start", words::about(run.high.as_secs_f64()))
        }
        run => format!("{} after each start", times(run)),
    };
    let ends = match exit {
        Some(Exit::OutOfMemory) => "runs out of memory".into(),
        Some(Exit::Code(code)) => format!("exits (code {code})"),
        _ => "exits".into(),
    };
    let mut story = match reading.kind {
        Kind::ProbeKill => format!("a failing probe has it killed {run}"),
        Kind::SeveralContainers if reading.containers == 1 => format!("one container {ends} {run}"),
        Kind::SeveralContainers => {
            format!("{} containers exit {run}", reading.containers)
        }
        _ if *exit == Some(Exit::StartError) => "its process cannot be started".into(),
        _ if latest.init && subject.container.is_none() => {
            format!("an init container {ends} {run}")
        }
        _ => format!("it {ends} {run}"),
    };
    if reading.kind == Kind::ShorterBackOff {
        story += &format!(", on a node whose waits stop at {}", times(reading.cap));
    }
    if reading.resets {
        story += ", which is long enough to reset the back-off";
    }
    match (reading.began, reading.earlier_restarts) {
        (None, others @ 1..) => {
            let others = words::counted(others.into(), "restart");
            story + &format!(", and another that has since stayed up adds about {others}")
        }
        (_, earlier @ 1..) => {
            let earlier = words::counted(earlier.into(), "restart");
            story + &format!(", and its back-off began afresh after about {earlier}")
        }
        (Some(began), _) => {
            let age = words::range(human(began.low), human(began.high));
            story + &format!(", in a loop that began late, when the pod was {age} old")
        }
        _ => story,
    }
}

/// The wait and the next restart.
fn outlook(finding: &Finding<'_>, subject: &Subject<'_>, reading: &Reading) -> String {
    let latest = &subject.evidence.latest;
    let wait = reading.delay.map(|delay| {
        format!("the {delay} wait{}", if delay >= reading.cap.low { ", the longest" } else { "" })
    });
    let likely = if is_delay_sure(reading) { "" } else { " probably" };
    let wait = match (latest.shown, wait) {
        (ObservedState::Running, Some(wait)) => format!("After this run{likely} comes {wait}."),
        (ObservedState::Running, None) => {
            format!("After this run it{likely} restarts without a wait.")
        }
        (_, Some(wait)) => format!("It is{likely} in {wait}."),
        (_, None) => format!("This restart{likely} does not wait."),
    };
    let next = reading.next_restart;
    let at = subject.at(next, finding.clock);
    format!("{wait} The next restart comes {}.", when(finding, next, at))
}

pub(super) fn is_delay_sure(reading: &Reading) -> bool {
    reading.delay_share >= 0.9
}

/// `in 3m33s to 4m5s, at 10:11:12 to 10:11:44 UTC`
fn when(finding: &Finding<'_>, forecast: Forecast, at: Option<Between>) -> String {
    let from_now = match forecast.from_now {
        soon if soon.low == Span::ZERO => {
            format!("within {}", words::about(soon.high.as_secs_f64()))
        }
        later => format!("in {}", times(later)),
    };
    match (finding.clock, at) {
        (Clock::After(newest), Some(at)) => {
            format!(
                "at {}, {} after the last exit",
                at.shown(Some(newest)),
                times(forecast.from_exit)
            )
        }
        (clock, Some(at)) => format!("{from_now}, at {}", at.shown(clock.known().map(|now| now.0))),
        (_, None) => from_now,
    }
}

fn target(finding: &Finding<'_>) -> Option<String> {
    let target = finding.target?;
    Some(match finding.likeliest().and_then(|reading| reading.target) {
        _ if finding.cells.restarts >= Some(target) => {
            format!("RESTARTS has already reached {target}.")
        }
        Some(forecast) => {
            let at = finding.at(|reading| reading.target);
            format!("RESTARTS reaches {target} {}.", when(finding, forecast, at))
        }
        None => format!("The paste does not show when RESTARTS would reach {target}."),
    })
}

/// The other readings of the worst container, each with its next restart if that is far off.
pub(super) fn alternatives(finding: &Finding<'_>) -> Vec<String> {
    let [first, others @ ..] = &finding.explanation().readings[..] else { return Vec::new() };
    let (likeliest, slack) = (first.next_restart.from_now, Span::from_secs(15));
    let line = |reading: &Reading| {
        let (story, next) = (story(&finding.worst, reading), reading.next_restart.from_now);
        let differs = next.low + slack < likeliest.low || next.high > likeliest.high + slack;
        let next = differs
            .then(|| format!("; next restart {}", when(finding, reading.next_restart, None)));
        format!("{story}{}", next.unwrap_or_default())
    };
    others.iter().map(line).collect()
}

/// What would tell the readings apart, and what else may surprise.
pub(super) fn notes(finding: &Finding<'_>) -> Vec<String> {
    let (readings, evidence) = (&finding.explanation().readings, &finding.worst.evidence);
    let has = |kind| readings.iter().any(|reading| reading.kind == kind);
    let described = !finding.pod.containers.is_empty();
    let decider = match described {
        _ if has(Kind::ShorterBackOff) && evidence.delay.is_none() => {
            "`kubectl get pod -o yaml` can: it states the delay and the last run's times. Paste it \
             here."
        }
        false => {
            "`kubectl describe pod` can: it has each container's last run and probes. Paste it \
             here."
        }
        true if has(Kind::ProbeKill) => {
            "A Killing event in `kubectl describe pod` would show a probe."
        }
        true => "A few restarts of `kubectl get pods -w` can.",
    };
    let counts_from_before =
        evidence.latest.shown == ObservedState::Exited && finding.cells.ago.is_some();
    let notes = [
        (readings.len() > 1).then(|| format!("This paste cannot tell these apart. {decider}")),
        (finding.likeliest().is_some_and(|reading| reading.kind == Kind::ShorterBackOff)).then(
            || {
                "A shorter back-off is rare: it needs maxContainerRestartPeriod or the decay gate \
                 on the node. If the node has neither, its kubelet may have restarted; otherwise \
                 give --max-restart-period or --reduced-decay."
                    .into()
            },
        ),
        (counts_from_before && !readings.is_empty()).then(|| {
            "Until STATUS turns to CrashLoopBackOff, \"ago\" counts from the exit before this one."
                .into()
        }),
        (evidence.exit == Some(Exit::SUCCESS) && !readings.is_empty() && !has(Kind::ProbeKill))
            .then(|| {
                "Under restartPolicy Always, exit code 0 is restarted and backs off too.".into()
            }),
        finding.clock.assumption().filter(|_| finding.worst.may_loop()),
    ];
    notes.into_iter().flatten().collect()
}

pub(super) fn misfit(evidence: &Evidence, why: Misfit) -> String {
    let restarts = words::counted(evidence.latest.restarts.unwrap_or(0).into(), "restart");
    match why {
        Misfit::ExitBeforeCreation => {
            "its last exit is older than the pod; check the numbers".into()
        }
        Misfit::TooManyRestarts { need, .. } => format!(
            "even at the shortest back-off, {restarts} need over {}; check the numbers",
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

/// The least and the most restarts an hour, once the loop has settled.
pub(super) fn per_hour(reading: &Reading) -> [f64; 2] {
    let rate = |period: Span| 3600.0 / period.max(Span::SECOND).as_secs_f64();
    [
        (rate(reading.period.high) * 10.0).floor() / 10.0,
        (rate(reading.period.low) * 10.0).ceil() / 10.0,
    ]
}

pub(super) fn hourly(reading: &Reading) -> String {
    let shown = |rate: f64| {
        if rate < 3.0 { format!("{rate:.1}") } else { words::number(rate.round() as u64) }
    };
    let [low, high] = per_hour(reading).map(shown);
    words::range(low, high)
}
