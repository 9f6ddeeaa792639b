//! From a finding to its figures, which are all that is kept of it.

use crate::infer::{Explanation, Reading, Verdict};
use crashloop_kernel::Span;

use crate::answer::{ContainerAnswer, PodAnswer, Range, ReadingAnswer};
use crate::findings::ending;
use crate::findings::finding::{Finding, Subject};
use crate::words::commands;
use crate::words::outlook;
use crate::words::verdict;

pub(crate) fn pod(finding: &Finding<'_>) -> PodAnswer {
    let (cells, explanation) = (&finding.cells, finding.explanation());
    let next = finding.outlook().map(|reading| reading.next_restart);
    let target = finding.outlook().and_then(|reading| reading.target);
    let containers = finding.subjects().filter(|subject| subject.may_loop());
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
            Verdict::NothingFits(why) => Some(verdict::misfit(&finding.worst.evidence, why)),
            _ => None,
        },
        ended_by: ending::ended_by(&finding.worst),
        runs_measured: explanation.runs_measured,
        next_restart_seconds: next.map(|next| next.from_now.into()),
        next_restart_at: next.and_then(|next| finding.at(next)),
        to_seconds: target.map(|target| target.from_now.into()),
        to_at: target.and_then(|target| finding.at(target)),
        deleting_saves_seconds: outlook::deleting_saves(finding).map(Range::from),
        job_gives_up_seconds: finding.job.and_then(|job| Some(job.reached?.from_now.into())),
        now: finding.clock.known(),
        sentences: compact(outlook::answer(finding)),
        notes: outlook::notes(finding).as_slice().into(),
        commands: compact(commands::commands(finding)),
        readings: readings(explanation),
        containers: containers.filter_map(container).collect(),
    }
}

/// There may be 100,000 pods, and `format!` leaves room to spare.
fn compact(lines: Vec<String>) -> Vec<String> {
    lines.as_slice().into()
}

fn container(subject: &Subject<'_>) -> Option<ContainerAnswer> {
    Some(ContainerAnswer {
        name: subject.container()?.to_owned(),
        restarts: subject.evidence.latest.restarts,
        exit_code: subject.evidence.exit.map(|exit| exit.code()),
        verdict: subject.explanation.verdict,
        readings: readings(&subject.explanation),
    })
}

fn readings(explanation: &Explanation) -> Vec<ReadingAnswer> {
    explanation.readings.iter().map(reading).collect()
}

fn reading(reading: &Reading) -> ReadingAnswer {
    ReadingAnswer {
        kind: reading.kind,
        weight: (reading.weight * 1000.0).round() / 1000.0,
        run_seconds: reading.run.into(),
        wait_seconds: reading.delay.map_or(0.0, Span::as_secs_f64),
        wait_share: reading.delay_share,
        cap_seconds: reading.cap.into(),
        next_restart_seconds: reading.goes_on().then(|| reading.next_restart.from_now.into()),
        restarts_per_hour: outlook::per_hour(reading),
        began_seconds: reading.began.map(Range::from),
        earlier_restarts: reading.earlier_restarts,
        containers: reading.containers,
        resets: reading.resets,
        flags: commands::flags(reading),
        steady_period: Some(reading.period).filter(|_| is_even(reading)),
    }
}

/// A probe's restarts come in pairs, and those of long runs and of several containers unevenly.
fn is_even(reading: &Reading) -> bool {
    let is_probed = reading.setup.containers.iter().any(|one| one.probes().next().is_some());
    reading.delay >= Some(reading.cap.low)
        && !reading.resets
        && reading.containers == 1
        && !is_probed
}
