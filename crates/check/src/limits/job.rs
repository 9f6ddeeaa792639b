//! How long an outage a Job survives, and the limits with which it survives a given one.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};

use crashloop_kernel::{
    Detail, Distribution, EventKind, Instant, Job, JobFailure, Role, Setup, Span, Timing, Version,
    Workload,
};

use super::attempts::{Attempt, Attempts, attempts, failing};
use super::lateness::Lateness;
use super::{MOST, trials};
use crashloop_analysis::bisect::lowest;

/// A Job is followed for this many attempts, which at the usual caps take three days or more.
const ATTEMPTS: u32 = 1000;
/// Or for up to this many, to see the end of a longer outage.
const MOST_ATTEMPTS: u32 = 20_000;
/// The API stores times in whole seconds, so a wait or a deadline can end this much too soon.
const TRUNCATION: Span = Span::SECOND;
/// A suggested deadline is a multiple of this.
const DEADLINE_STEP: Span = Span::from_secs(10);
/// How many pods try out a change.
const PODS: u32 = 20;

/// What a Job must get through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobNeeds {
    /// For this long from its creation, every run fails at once.
    pub outage: Span,
    /// How long a sound run takes.
    pub run: Span,
    /// The init container that waits out an outage, so that no run fails.
    pub waiting_init: Option<usize>,
}

/// How far a Job's retries reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Retries {
    /// The longest outage after which it is sure to make an attempt that can finish. There is none
    /// if it can fail with no outage at all. If it was not seen to give up, it may survive longer.
    pub survives: Option<Span>,
    /// When and why it fails, with nothing late, if every run fails at once. There is none if it
    /// was still retrying after 1,000 attempts or more.
    pub gives_up: Option<(Span, JobFailure)>,
    gives_up_by: Span,
    /// It is known that the Job can fail in an outage longer than this.
    at_risk_after: Span,
}

impl Retries {
    /// Whether the Job can fail in an outage of this length.
    pub fn may_fail_in(&self, outage: Span) -> bool {
        self.survives.is_none() || outage > self.at_risk_after
    }
}

/// Works out the retries of Jobs. It keeps what it has measured, so use one for many.
#[derive(Debug, Default)]
pub struct Jobs {
    lateness: HashMap<(Vec<Role>, Version, Span, Span), Option<Lateness>>,
}

impl Jobs {
    /// The retries of a Job. There are none if `setup` is not a valid Job.
    pub fn retries(&mut self, setup: &Setup, needs: &JobNeeds) -> Option<Retries> {
        let scenario = failing(setup).validate().ok()?;
        let Some(job) = scenario.workload.job() else { return None };
        let roles = scenario.containers.iter().map(|container| container.role).collect();
        let key = (roles, scenario.version, scenario.curve().first, scenario.curve().cap);
        let measured = self.lateness.entry(key);
        let lateness =
            measured.or_insert_with_key(|key| Lateness::measure(&key.0, setup)).as_ref()?;

        let Attempts { all, failure } = attempts(&scenario, Timing::Nominal, |count, last| {
            let most = if last.at > needs.outage + TRUNCATION { ATTEMPTS } else { MOST_ATTEMPTS };
            count >= most as usize
        });
        let to_finish = needs.run + lateness.notice + TRUNCATION;
        let [last_start, last_start_in_pod] = [job.active_deadline, setup.active_deadline]
            .map(|deadline| deadline.map_or(Span::FOREVER, |at| at - to_finish));
        // Under OnFailure, the restart that reaches the limit is stopped as it starts.
        let fails_at = failure.map_or(Span::FOREVER, |(at, _)| at);
        let before_failure = &all[..all.partition_point(|attempt| attempt.at < fails_at)];
        let useful = ranges(before_failure, lateness, last_start_in_pod);
        let survives = match useful.first().filter(|&&(_, latest)| latest <= last_start) {
            None => None,
            Some(&(_, latest)) if needs.waiting_init.is_some() => {
                Some(job.active_deadline.map_or(Span::FOREVER, |_| last_start - latest))
            }
            Some(_) => soonest_last_attempt(&useful, last_start),
        };
        let whole =
            |span: Span| if span < Span::FOREVER { Span::from_secs(span.as_secs()) } else { span };
        let survives = survives.map(whole);
        let is_known = failure.is_some() || needs.waiting_init.is_some();
        Some(Retries {
            survives,
            at_risk_after: survives.filter(|_| is_known).unwrap_or(last_start),
            gives_up: failure.map(|(at, reason)| (whole(at), reason)),
            gives_up_by: all
                .iter()
                .fold(fails_at + lateness.notice, |by, one| by + lateness.of(one)),
        })
    }

    /// `setup` with the lowest limits, none below its own, that meet `needs`.
    pub fn raise_limits(&mut self, setup: &Setup, needs: &JobNeeds) -> Option<Setup> {
        let mut raised = setup.clone();
        let deadline = job_of(&mut raised)?.active_deadline.take();
        let mut survives = |setup: &Setup, outage| {
            let survives = self.retries(setup, needs).and_then(|retries| retries.survives);
            survives.is_some_and(|survives| survives >= outage)
        };
        if let Some(own) = raised.active_deadline {
            let with = |deadline| raised.clone().with_active_deadline(deadline);
            raised = with(lowest_deadline(own, |deadline| survives(&with(deadline), Span::ZERO))?);
        }
        let own = *retry_limit(job_of(&mut raised)?);
        let with = |limit| edited(&raised, |job| *retry_limit(job) = limit);
        let most = own.max(MOST_ATTEMPTS);
        raised = with(lowest(own, most, |limit| survives(&with(limit), needs.outage))?);
        if let Some(own) = deadline {
            let with = |deadline| edited(&raised, |job| job.active_deadline = Some(deadline));
            raised =
                with(lowest_deadline(own, |deadline| survives(&with(deadline), needs.outage))?);
        }
        always_completes(&raised, needs).then_some(raised)
    }

    /// `setup` with the highest limit on retries at which it is sure to give up within `interval`,
    /// if that still meets `needs`.
    pub fn lower_limit(
        &mut self,
        setup: &Setup,
        needs: &JobNeeds,
        interval: Span,
    ) -> Option<Setup> {
        let with = |limit| edited(setup, |job| *retry_limit(job) = limit);
        let too_high = lowest(0, ATTEMPTS, |limit| {
            self.retries(&with(limit), needs).is_none_or(|retries| retries.gives_up_by >= interval)
        })?;
        let lowered = with(too_high.checked_sub(1)?);
        (!self.retries(&lowered, needs)?.may_fail_in(needs.outage)).then_some(lowered)
    }
}

/// The earliest and latest time of each attempt that is sure to start by this age of its pod.
fn ranges(attempts: &[Attempt], lateness: &Lateness, last_start: Span) -> Vec<(Span, Span)> {
    let (mut late, mut late_in_pod) = (Span::ZERO, Span::ZERO);
    let range = |attempt: &Attempt| {
        let Attempt { at, pod_created, restart } = *attempt;
        late = late + lateness.of(attempt);
        late_in_pod = lateness.of(attempt) + if restart > 0 { late_in_pod } else { Span::ZERO };
        let early = if pod_created > Span::ZERO { TRUNCATION } else { Span::ZERO };
        (at - pod_created + late_in_pod <= last_start).then_some((at - early, at + late))
    };
    attempts.iter().filter_map(range).collect()
}

/// The soonest that the last attempt by `last_start` can come, given the range of each attempt.
fn soonest_last_attempt(attempts: &[(Span, Span)], last_start: Span) -> Option<Span> {
    let in_time = &attempts[..attempts.partition_point(|&(earliest, _)| earliest <= last_start)];
    // For the next attempt to come too late, this one must be within the longest wait of the end.
    let next_is_late = in_time.windows(2).filter(|pair| pair[1].1 > last_start);
    let cut_short = next_is_late.map(|pair| pair[0].0.max(last_start - (pair[1].1 - pair[0].1)));
    cut_short.chain(in_time.last().map(|&(earliest, _)| earliest)).min()
}

fn lowest_deadline(own: Span, mut suffices: impl FnMut(Span) -> bool) -> Option<Span> {
    let deadline = |steps: u32| own.max(DEADLINE_STEP * steps.into());
    let least = u32::try_from(own.count(DEADLINE_STEP)).ok()?;
    lowest(least, MOST / 10, |steps| suffices(deadline(steps))).map(deadline)
}

fn always_completes(setup: &Setup, needs: &JobNeeds) -> bool {
    let mut outage = failing(setup).with_fixed_at(Distribution::Fixed(needs.outage));
    for (index, container) in outage.containers.iter_mut().enumerate() {
        if container.role == Role::App {
            container.run_when_fixed = Some(Distribution::Fixed(needs.run));
        } else if needs.waiting_init == Some(index) {
            container.run = Distribution::FOREVER;
        }
    }
    let width = job_of(&mut outage).map_or(1, |job| job.width());
    let Ok(scenario) = outage.validate() else { return false };
    trials(PODS.div_ceil(width) as usize).all(|timing| {
        let mut is_complete = false;
        scenario.simulate(timing, Instant::at(Span::LONGEST), Detail::Runs, |event| {
            is_complete = event.kind == EventKind::JobComplete;
            let is_over = is_complete || matches!(event.kind, EventKind::JobFailed(_));
            if is_over { Break(()) } else { Continue(()) }
        });
        is_complete
    })
}

fn job_of(setup: &mut Setup) -> Option<&mut Job> {
    setup.workload.job_mut()
}

fn edited(setup: &Setup, edit: impl FnOnce(&mut Job)) -> Setup {
    let mut setup = setup.clone();
    job_of(&mut setup).map(edit);
    setup
}

/// `backoffLimitPerIndex` if the Job has it, and else `backoffLimit`.
fn retry_limit(job: &mut Job) -> &mut u32 {
    job.backoff_limit_per_index.as_mut().unwrap_or(&mut job.backoff_limit)
}
