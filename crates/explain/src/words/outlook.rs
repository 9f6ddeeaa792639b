//! A pod's answer, a sentence a line: what is happening, who did it, and what comes next.

use crate::infer::{Forecast, Interval, Kind, ObservedState, Reading, Verdict};
use crate::paste::Owner;
use crashloop_kernel::Span;

use crate::answer::{Between, EndedBy, Range};
use crate::evidence::clock::Clock;
use crate::findings::ending;
use crate::findings::finding::{Finding, JobLimit, Subject};
use crate::note::ExplainNote;
use crate::words::times::{clock_times, from_now, hourly, is_sure, label, times};
use crate::words::verdict;
use crashloop_analysis::output::words;

/// Deleting a pod to save less than this is not worth a thought.
const WORTH_DELETING: Span = Span::from_secs(30);
/// A reading with this share of the weight is named beside the first.
const CLOSE_SECOND: f64 = 0.1;

pub(crate) fn answer(finding: &Finding<'_>) -> Vec<String> {
    let pod = label(finding.pod.namespace.as_deref(), finding.pod.name.as_deref());
    let mut lines = Vec::new();
    if let Some(sum) = finding.several.as_ref().and(finding.outlook()) {
        let pod = pod.as_deref().unwrap_or("This pod");
        lines.push(format!(
            "{pod} is looping in {} containers, whose restarts add up.",
            sum.containers
        ));
    }
    for subject in finding.subjects() {
        let is_one_of_many = finding.pod.containers.len() > 1 || !finding.others.is_empty();
        let who = match (subject.container(), &pod) {
            (Some(name), Some(pod)) if lines.is_empty() && is_one_of_many => {
                format!("Container {name} of {pod}")
            }
            (_, Some(pod)) if lines.is_empty() => pod.clone(),
            (Some(name), _) => format!("Container {name}"),
            (None, _) if lines.is_empty() => "This pod".into(),
            (None, _) => "One container".into(),
        };
        lines.push(format!("{who} {}.", verdict::verdict(finding, subject)));
        lines.extend(ending::sentence(subject).or_else(|| crash_or_probe(subject)));
        let goes_on = subject.likeliest().filter(|reading| reading.goes_on());
        lines.extend(goes_on.map(|reading| outlook(finding, subject, reading)));
    }
    lines.extend(
        [deleting(finding), rate(finding), job(finding), target(finding)].into_iter().flatten(),
    );
    lines
}

/// Names the other of the two common causes, where the paste leaves both open.
fn crash_or_probe(subject: &Subject<'_>) -> Option<String> {
    if subject.evidence.probe_failed && subject.likeliest().is_none() && subject.may_loop() {
        return Some("A liveness or startup probe has failed, so that may be what ends it.".into());
    }
    let weight = |is_probe: bool| -> f64 {
        let readings = subject.explanation.readings.iter();
        readings.filter(|r| (r.kind == Kind::ProbeKill) == is_probe).map(|r| r.weight).sum()
    };
    let is_open = match subject.explanation.verdict {
        Verdict::Unclear if subject.likeliest().is_none() => {
            subject.evidence.latest.restarts.is_some()
        }
        _ => weight(true).min(weight(false)) >= CLOSE_SECOND,
    };
    is_open.then(|| "This paste cannot tell a crash from a kill by a failing probe.".into())
}

/// The wait and the next restart.
pub(crate) fn outlook(finding: &Finding<'_>, subject: &Subject<'_>, reading: &Reading) -> String {
    let next = when(finding, reading.next_restart, subject.at(reading.next_restart, finding.clock));
    let is_longest = reading.delay >= Some(reading.cap.low);
    if reading.kind == Kind::Pull {
        let every = match is_longest && is_sure(reading.delay_share) {
            true => format!("The pull is tried again about every {}.", reading.cap.low),
            false => format!("The waits between pulls double, up to {}.", reading.cap.low),
        };
        return format!("The next pull comes {next}. {every}");
    }
    let longest = if is_longest { ", the longest" } else { "" };
    let likely = if is_sure(reading.delay_share) { "" } else { " probably" };
    let wait = match (subject.is_running(), reading.delay) {
        _ if reading.delay_share < 0.5 => String::new(),
        (true, Some(delay)) => format!("After this run{likely} comes the {delay} wait{longest}. "),
        (true, None) => format!("After this run it{likely} restarts without a wait. "),
        (false, Some(delay)) => format!("It is{likely} in the {delay} wait{longest}. "),
        (false, None) => format!("This restart{likely} does not wait. "),
    };
    match subject.explanation.verdict {
        Verdict::Looping => format!("{wait}The next restart comes {next}."),
        _ => format!("If it goes on, the next restart comes {next}."),
    }
}

/// `in 3m33s to 4m5s, at 10:11:12 to 10:11:44 UTC`
fn when(finding: &Finding<'_>, forecast: Forecast, at: Option<Between>) -> String {
    match (finding.clock, at) {
        (Clock::After(newest), Some(at)) => {
            let at = clock_times(at, Some(newest));
            format!("at {at}, which is {} after the last exit", times(forecast.from_exit))
        }
        (clock, Some(at)) => {
            let at = clock_times(at, clock.known().map(|now| now.low));
            format!("{}, at {at}", from_now(forecast.from_now))
        }
        (_, None) => from_now(forecast.from_now),
    }
}

/// How much sooner the next start comes if the pod is deleted now.
pub(crate) fn deleting_saves(finding: &Finding<'_>) -> Option<Interval> {
    let reading = finding.outlook()?;
    Some(match finding.pod.owner {
        Some(Owner::Node) => Interval::exactly(Span::ZERO),
        _ => reading.deleting_saves(finding.worst.is_running()),
    })
}

fn deleting(finding: &Finding<'_>) -> Option<String> {
    let is_apps_own = ending::ended_by(&finding.worst) != Some(EndedBy::Node);
    let saves = deleting_saves(finding).filter(|_| is_apps_own && !finding.worst.is_running())?;
    let sooner = match saves.low {
        Span::ZERO => format!("up to {}", words::about(saves.high.as_secs_f64())),
        _ => times(saves),
    };
    let helps = format!("Once the cause is fixed, deleting the pod starts it {sooner} sooner");
    Some(match finding.pod.owner {
        Some(Owner::Node) => "It is a static pod, so deleting it does not restart it.".into(),
        _ if saves.high < WORTH_DELETING => "Deleting the pod would save almost no time.".into(),
        Some(Owner::Nobody) => {
            format!("{helps}, but no controller owns it: you must create it again.")
        }
        Some(Owner::Job(_)) => {
            format!("{helps}, less its Job's own wait, and counts as a failure.")
        }
        _ => format!("{helps}."),
    })
}

/// Whether the waits have stopped growing.
pub(crate) fn is_settled(reading: &Reading) -> bool {
    let never_waits = reading.delay.is_none() && reading.kind != Kind::ProbeKill;
    reading.delay >= Some(reading.cap.low) || reading.resets || never_waits
}

/// The least and the most restarts an hour, once the loop has settled.
pub(crate) fn per_hour(reading: &Reading) -> Range {
    let rate = |period: Span| 3600.0 / period.max(Span::SECOND).as_secs_f64();
    let [low, high] = match reading.kind {
        _ if !reading.goes_on() => [0.0; 2],
        Kind::Pull => [0.0; 2],
        _ => [rate(reading.period.high), rate(reading.period.low)],
    };
    Range { low: (low * 10.0).floor() / 10.0, high: (high * 10.0).ceil() / 10.0 }
}

fn rate(finding: &Finding<'_>) -> Option<String> {
    let is_looping = finding.explanation().verdict == Verdict::Looping && finding.job.is_none();
    let reading = finding.outlook().filter(|reading| is_looping && reading.kind != Kind::Pull)?;
    let when = if is_settled(reading) { "" } else { " once the waits stop growing" };
    Some(format!("Expect {} restarts an hour{when}.", hourly(per_hour(reading))))
}

fn job(finding: &Finding<'_>) -> Option<String> {
    let JobLimit { restarts, is_assumed, reached } = finding.job?;
    let limit = match is_assumed {
        true => format!(
            "The paste does not show its backoffLimit, so the default of {restarts} is assumed."
        ),
        false => "That is its backoffLimit.".to_owned(),
    };
    Some(match reached {
        Some(forecast) => {
            let when = when(finding, forecast, finding.at(forecast));
            format!("Its Job gives up and deletes the pod at restart {restarts}, {when}. {limit}")
        }
        None if is_assumed => {
            "Its Job gives up when RESTARTS reaches its backoffLimit, which the paste does not show."
                .into()
        }
        None => format!("Its Job gives up and deletes the pod at restart {restarts}. {limit}"),
    })
}

fn target(finding: &Finding<'_>) -> Option<String> {
    let target = finding.target?;
    Some(match finding.outlook().and_then(|reading| reading.target) {
        _ if finding.cells.restarts >= Some(target) => {
            format!("RESTARTS has already reached {target}.")
        }
        Some(forecast) => {
            format!("RESTARTS reaches {target} {}.", when(finding, forecast, finding.at(forecast)))
        }
        None => format!("The paste does not show when RESTARTS would reach {target}."),
    })
}

/// The other readings of the worst container, each with its next restart if that is far off.
pub(crate) fn alternatives(finding: &Finding<'_>) -> Vec<String> {
    let [first, others @ ..] = &finding.explanation().readings[..] else { return Vec::new() };
    let (likeliest, slack) = (first.next_restart.from_now, Span::from_secs(15));
    let line = |reading: &Reading| {
        let (story, next) =
            (verdict::story(&finding.worst, reading), reading.next_restart.from_now);
        let differs = next.low + slack < likeliest.low || next.high > likeliest.high + slack;
        let next = differs.then(|| format!("; the next restart is then {}", from_now(next)));
        format!("{story}{}", next.unwrap_or_default())
    };
    others.iter().map(line).collect()
}

/// What would tell the readings apart, what conflicts, and what else may surprise.
pub(crate) fn notes(finding: &Finding<'_>) -> Vec<ExplainNote> {
    let (readings, worst) = (&finding.explanation().readings, &finding.worst);
    let evidence = &worst.evidence;
    let has = |kind| readings.iter().any(|reading| reading.kind == kind);
    let decider = match worst.detail {
        _ if has(Kind::ShorterBackOff) && evidence.delay.is_none() => ExplainNote::DelayDecides,
        Some(container) if container.probes_known && !has(Kind::ProbeKill) => {
            ExplainNote::WatchDecides
        }
        Some(container) if container.probes_known => ExplainNote::EventDecides,
        _ => ExplainNote::DescriptionDecides,
    };
    let has_forecast = finding.outlook().is_some();
    let counts_from_before =
        evidence.latest.shown == ObservedState::Exited && finding.cells.ago.is_some();
    let is_overruled = evidence.probe_killed && ending::ended_by(worst) != Some(EndedBy::Probe);
    let lacks_count = evidence.latest.restarts.is_none() && worst.detail.is_none();
    let notes = [
        (readings.len() > 1).then_some(decider),
        finding.conflict.clone(),
        (is_overruled && worst.may_loop()).then_some(ExplainNote::KillingIsOlder),
        (finding
            .outlook()
            .is_some_and(|first| first.runs_vary && finding.explanation().runs_measured))
        .then_some(ExplainNote::RunsVary),
        worst.is_a(Kind::ShorterBackOff).then_some(ExplainNote::ShorterBackOffIsRare),
        (counts_from_before && has_forecast).then_some(ExplainNote::AgoIsOneExitBehind),
        (lacks_count && worst.may_loop()).then_some(ExplainNote::NoRestartCount),
        finding.clock.assumption().filter(|_| worst.may_loop()),
    ];
    notes.into_iter().flatten().collect()
}
