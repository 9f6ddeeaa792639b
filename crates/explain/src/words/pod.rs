//! From a finding to its answer, which is all that is kept of it: what is wrong, why, what comes
//! next, and what to run.

use crashloop_kernel::Span;

use super::{commands, doubts, flags, misfit, outlook, verdict, why};
use crate::answer::{ContainerAnswer, FailedRun, PodAnswer, ReadingAnswer};
use crate::findings::clues::{self, Clue};
use crate::findings::finding::{Finding, Subject};
use crate::infer::{Explanation, Range, Reading, Verdict};
use crate::paste::name::label;

/// `connection` has the flags that make kubectl ask the same cluster.
pub(crate) fn answer(finding: &Finding<'_>, connection: &[String]) -> PodAnswer {
    let cells = &finding.cells;
    let explanation = finding.explanation();
    let next = finding.outlook().map(|reading| reading.next_restart);
    let target =
        finding.outlook().and_then(|reading| reading.target).filter(|_| !finding.job_ends_first());
    let containers = finding.subjects().filter(|subject| subject.may_loop());
    let clues = clues::of(finding);
    PodAnswer {
        name: finding.pod.name.clone(),
        namespace: finding.pod.namespace.clone(),
        line: Some(finding.pod.line).filter(|&line| line > 0),
        ready: cells.ready.map(|(ready, all)| format!("{ready}/{all}")),
        status: cells.status.clone(),
        restarts: cells.restarts,
        ago_seconds: cells.ago.map(Span::as_secs),
        age_seconds: cells.age.map(Span::as_secs),
        verdict: explanation.verdict,
        reason: match explanation.verdict {
            Verdict::NothingFits(why) => Some(misfit::misfit(&finding.worst.evidence, why)),
            _ => None,
        },
        ended_by: finding.worst.ended_by(),
        causes: clues.iter().map(|clue| why::cause(finding, clue)).collect(),
        runs_measured: explanation.runs_measured,
        next_restart_seconds: next.map(|next| next.from_now.into()),
        next_restart_at: next.and_then(|next| finding.at(next)),
        to_seconds: target.map(|target| target.from_now.into()),
        to_at: target.and_then(|target| finding.at(target)),
        deleting_saves_seconds: finding.deleting_saves().map(Range::from),
        job_gives_up_seconds: finding.job.and_then(|job| job.gives_up()).map(Range::from),
        now: finding.clock.known(),
        sentences: compact(sentences(finding, &clues)),
        notes: doubts::notes(finding).as_slice().into(),
        commands: compact(commands::next_steps(finding, clues.first(), connection)),
        readings: readings(explanation, &finding.worst).into(),
        containers: containers.filter_map(container).collect(),
        failed_run: failed_run(&finding.worst).map(Box::new),
    }
}

fn sentences(finding: &Finding<'_>, clues: &[Clue<'_>]) -> Vec<String> {
    let pod = label(finding.pod.namespace.as_deref(), finding.pod.name.as_deref());
    let mut lines = Vec::new();
    if let Some(sum) = finding.several.as_ref().and(finding.outlook()) {
        let pod = pod.as_deref().unwrap_or("This pod");
        lines.push(format!(
            "{pod} is looping in {} containers, whose restarts add up.",
            sum.containers
        ));
    }
    for (index, subject) in finding.subjects().enumerate() {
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
        let owner =
            |clue: &Clue<'_>| finding.subjects().position(|one| one.container() == clue.container);
        let own: Vec<_> = clues.iter().filter(|clue| owner(clue).unwrap_or(0) == index).collect();
        lines.push(format!("{who} {}.", verdict::verdict(finding, subject, own.first().copied())));
        lines.extend(why::sentences(subject, &own));
        lines.extend(doubts::other_account(subject));
        let forecast = subject.likeliest().filter(|reading| subject.shows_restart(reading));
        lines.extend(forecast.map(|reading| outlook::next_restart(finding, subject, reading)));
    }
    lines.extend(outlook::afterwards(finding));
    lines
}

/// There may be 100,000 pods, and `format!` leaves room to spare.
fn compact(lines: Vec<String>) -> Box<[String]> {
    lines.as_slice().into()
}

fn failed_run(subject: &Subject<'_>) -> Option<FailedRun> {
    let container = subject.container().filter(|_| subject.has_failed_run())?.to_owned();
    Some(FailedRun { container, is_previous: !subject.has_just_exited(), log: Vec::new() })
}

fn container(subject: &Subject<'_>) -> Option<ContainerAnswer> {
    Some(ContainerAnswer {
        name: subject.container()?.to_owned(),
        restarts: subject.evidence.latest.restarts,
        exit_code: subject.evidence.exit.map(|exit| exit.code()),
        verdict: subject.explanation.verdict,
        readings: readings(&subject.explanation, subject),
    })
}

fn readings(explanation: &Explanation, subject: &Subject<'_>) -> Vec<ReadingAnswer> {
    let reading = |reading: &Reading| ReadingAnswer {
        kind: reading.kind,
        weight: (reading.weight * 1000.0).round() / 1000.0,
        run_seconds: reading.has_times.then(|| reading.run.into()),
        wait_seconds: reading.delay.map_or(0.0, Span::as_secs_f64),
        wait_share: reading.delay_share,
        cap_seconds: reading.cap.into(),
        next_restart_seconds: reading.forecasts().then(|| reading.next_restart.from_now.into()),
        restarts_per_hour: reading.has_times.then(|| reading.per_hour()),
        began_seconds: reading.began.map(Range::from),
        earlier_restarts: reading.earlier_restarts,
        containers: reading.containers,
        resets: reading.resets,
        flags: flags::of(reading),
        shows_run: explanation.shows_run(reading),
        shows_restart: subject.shows_restart(reading),
        shows_wait: subject.shows_wait(reading),
        is_slow: reading.is_slow,
        steady_period: Some(reading.period).filter(|_| reading.is_even()),
    };
    explanation.readings.iter().map(reading).collect()
}
