//! What comes next for a pod: the wait, the next restart, the rate, and its Job's end.

use crashloop_analysis::output::words;
use crashloop_kernel::{Exit, Span};
use crashloop_kube::duration::human;

use super::times::{clock_times, from_now, rate, times};
use crate::answer::EndedBy;
use crate::evidence::clock::Clock;
use crate::findings::finding::{Finding, JobLimit, Subject};
use crate::infer::{Forecast, Kind, Reading, Verdict, is_sure};
use crate::paste::{Between, Owner};

/// Deleting a pod to save less than this is not worth a thought.
const WORTH_DELETING: Span = Span::from_secs(30);

/// The wait and the next restart.
pub(crate) fn next_restart(
    finding: &Finding<'_>,
    subject: &Subject<'_>,
    reading: &Reading,
) -> String {
    let next = when(finding, reading.next_restart, subject.at(reading.next_restart, finding.clock));
    let is_longest = reading.delay >= Some(reading.cap.low);
    let is_looping = subject.explanation.verdict == Verdict::Looping;
    if reading.kind == Kind::Pull {
        let every = match is_longest && is_sure(reading.delay_share) {
            true => format!("The pull is tried again about every {}.", reading.cap.low),
            false => format!("The waits between pulls double, up to {}.", reading.cap.low),
        };
        return format!("The next pull comes {next}. {every}");
    } else if reading.is_slow {
        let is_killed =
            reading.kind == Kind::ProbeKill || subject.evidence.exit == Some(Exit::OutOfMemory);
        let end = if is_killed { "kill" } else { "exit" };
        return match subject.is_running() {
            true if is_looping => format!("The next {end} and restart are likely {next}."),
            true => format!("If it goes on, the next restart is likely {next}."),
            false => format!(
                "It restarts without a wait, so the next {end} is likely in about {}.",
                human(reading.run.high)
            ),
        };
    } else if !is_looping {
        return format!("If it goes on, the next restart comes {next}.");
    }
    let longest = if is_longest { ", the longest" } else { "" };
    let likely = if is_sure(reading.delay_share) { "" } else { " probably" };
    let wait = match (subject.is_running(), reading.delay) {
        _ if !subject.shows_wait(reading) => String::new(),
        (true, Some(delay)) => format!("After this run{likely} comes the {delay} wait{longest}. "),
        (true, None) => format!("After this run it{likely} restarts without a wait. "),
        (false, Some(delay)) => format!("It is{likely} in the {delay} wait{longest}. "),
        (false, None) => format!("This restart{likely} does not wait. "),
    };
    format!("{wait}The next restart comes {next}.")
}

/// The sentences on the whole pod that follow its next restart.
pub(crate) fn afterwards(finding: &Finding<'_>) -> impl Iterator<Item = String> {
    let habits: Vec<String> =
        [expected_rate(finding), deleting(finding)].into_iter().flatten().collect();
    let habits = Some(habits.join(" ")).filter(|line| !line.is_empty());
    [habits, job(finding), target(finding)].into_iter().flatten()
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

fn deleting(finding: &Finding<'_>) -> Option<String> {
    let is_apps_own = finding.worst.ended_by() != Some(EndedBy::Node);
    let saves = finding.deleting_saves().filter(|_| is_apps_own && !finding.worst.is_running())?;
    let sooner = match saves.low {
        Span::ZERO => format!("up to {}", words::about(saves.high.as_secs_f64())),
        _ => times(saves),
    };
    let helps = format!("Once the cause is fixed, deleting the pod starts it {sooner} sooner");
    Some(match finding.pod.owner {
        Some(Owner::Node) => "It is a static pod, so deleting it does not restart it.".into(),
        _ if saves.high < WORTH_DELETING => return None,
        Some(Owner::Nobody) => {
            format!("{helps}, but no controller owns it: you must create it again.")
        }
        _ if finding.job.is_some() => {
            format!("{helps}, less its Job's own wait, and counts as a failure.")
        }
        _ => format!("{helps}."),
    })
}

fn expected_rate(finding: &Finding<'_>) -> Option<String> {
    let explanation = finding.explanation();
    let reading =
        finding.outlook().filter(|first| explanation.shows_run(first) && finding.job.is_none())?;
    let rate = rate(reading.per_hour());
    Some(match explanation.verdict {
        Verdict::Looping if reading.is_settled() => format!("Expect {rate}."),
        Verdict::Looping => format!("Expect {rate} once the waits stop growing."),
        _ if reading.is_slow && finding.cells.restarts > Some(2) => format!("That pace is {rate}."),
        _ => return None,
    })
}

fn job(finding: &Finding<'_>) -> Option<String> {
    let JobLimit { restarts, is_assumed, is_shared, reached, deadline } = finding.job?;
    if let Some(deadline) =
        deadline.filter(|left| reached.is_none_or(|limit| left.low < limit.from_now.low))
    {
        return Some(format!(
            "Its Job reaches its deadline {}, and then gives up and deletes the pod.",
            from_now(deadline)
        ));
    }
    let restarts = restarts?;
    let limit = match is_assumed {
        true => "That is the default backoffLimit; the paste does not show its own.",
        false if is_shared => {
            "Its other pods' restarts count towards backoffLimit too, so it may come sooner."
        }
        false => "That follows from its backoffLimit.",
    };
    Some(match reached {
        Some(forecast) => {
            let when = when(finding, forecast, finding.at(forecast));
            format!("Its Job gives up and deletes the pod at restart {restarts}, {when}. {limit}")
        }
        None if is_assumed => {
            "Its Job gives up when RESTARTS reaches its backoffLimit, which the paste does not \
             show."
                .into()
        }
        None => format!("Its Job gives up and deletes the pod at restart {restarts}. {limit}"),
    })
}

fn target(finding: &Finding<'_>) -> Option<String> {
    let target = finding.target?;
    let forecast = finding.outlook().and_then(|reading| reading.target);
    let when = forecast.map(|forecast| when(finding, forecast, finding.at(forecast)));
    Some(match (when, finding.job.filter(|_| finding.job_ends_first())) {
        _ if finding.cells.restarts >= Some(target) => {
            format!("RESTARTS has already reached {target}.")
        }
        (Some(when), Some(job)) if job.is_assumed => {
            format!(
                "So RESTARTS never reaches {target}. With a higher backoffLimit, it would {when}."
            )
        }
        (_, Some(_)) => format!("So RESTARTS never reaches {target}."),
        (Some(when), None) => format!("RESTARTS reaches {target} {when}."),
        (None, None) => format!("The paste does not show when RESTARTS would reach {target}."),
    })
}
