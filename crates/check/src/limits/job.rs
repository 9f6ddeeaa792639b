//! How long an outage a Job survives, and the limits with which it survives a given one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use crashloop_kernel::{
    Distribution, Job, JobFailure, RestartPolicy, Role, ScenarioError, Setup, Span, Timing, Version,
};

use super::attempts::{Attempts, attempts, ending, failing};
use super::lateness::Lateness;
use super::ranges::{Seen, TRUNCATION, soonest_last_attempt, windows};
use super::trials::{MOST, Simulated, lowest, trials};

/// A Job is followed for this many attempts, which at the usual caps take three days or more.
const ATTEMPTS: u32 = 1000;
/// Or for up to this many, to see the end of a longer outage.
const MOST_ATTEMPTS: u32 = 20_000;
/// A suggested deadline is a multiple of this.
const DEADLINE_STEP: Span = Span::from_secs(10);
/// How many pods try out a change.
const PODS: u32 = 20;

/// What a Job must get through.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ordeal {
    /// For this long from its creation, every run fails.
    pub outage: Span,
    /// How long a run takes to fail.
    pub fail_time: Span,
    /// How long a sound run takes.
    pub run: Span,
    /// The container that waits out an outage, so that no run fails.
    pub waiter: Option<usize>,
    /// When something other than its own deadline ends the Job, or stops waiting for it.
    pub cut_off: Option<Span>,
}

/// How far a Job's retries reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retries {
    /// The longest outage after which it is sure to make an attempt that can finish. There is none
    /// if it can fail with no outage at all. If it was not seen to give up, it may survive longer.
    pub survives: Option<Span>,
    /// When and why it fails, with nothing late, if every run fails. There is none if it was still
    /// retrying after 1,000 attempts or more.
    pub gives_up: Option<(Span, JobFailure)>,
    gives_up_by: Span,
    /// It is known that the Job can fail in an outage longer than this.
    at_risk_after: Span,
}

impl Retries {
    /// Whether the Job can fail in an outage of this length.
    pub(crate) fn may_fail_in(&self, outage: Span) -> bool {
        self.survives.is_none() || outage > self.at_risk_after
    }
}

/// What makes the kubelet late: the containers' roles, the version, and the curve's ends.
type Circumstances = (Vec<Role>, Version, Span, Span);

/// Works out the retries of Jobs. It keeps what it has measured, so use one for many.
#[derive(Debug, Default)]
pub(crate) struct Jobs {
    lateness: RefCell<HashMap<Circumstances, Rc<Lateness>>>,
}

impl Jobs {
    pub(crate) fn retries(&self, setup: &Setup, ordeal: &Ordeal) -> Simulated<Retries> {
        let scenario = failing(setup, ordeal.fail_time).validate()?;
        let lateness = self.lateness(setup)?;
        let [last_start, last_start_in_pod] = last_starts(setup, ordeal, &lateness)?;
        let of_container = |container| {
            let Attempts { all, failure } =
                attempts(&scenario, container, Timing::Nominal, |count, last| {
                    let is_past = last.at > ordeal.outage + TRUNCATION;
                    count >= if is_past { ATTEMPTS } else { MOST_ATTEMPTS } as usize
                });
            let seen = Seen::of(&scenario, container, ordeal.fail_time);
            let useful = windows(&all, &lateness, &seen, last_start_in_pod);
            let survives = match useful.first().filter(|first| first.high <= last_start) {
                None => None,
                Some(first) if ordeal.waiter.is_some() => {
                    Some(before(last_start.min(last_start_in_pod), first.high))
                }
                Some(_) => {
                    let last_start = before(last_start, lingering(setup, ordeal));
                    Some(soonest_last_attempt(&useful, last_start).unwrap_or_default())
                }
            };
            let survives = survives.map(whole_seconds);
            let is_known = failure.is_some() || ordeal.waiter.is_some();
            let fails_at = failure.map_or(Span::FOREVER, |(at, _)| at);
            let soonest = whole_seconds(fails_at.min(seen.soonest_failure.unwrap_or(fails_at)));
            // The attempt that reaches the limit is not among the others, and can be late too.
            let steps = all.iter().chain(all.last().filter(|last| last.restart > 0));
            Retries {
                survives,
                at_risk_after: survives.filter(|_| is_known).unwrap_or(last_start),
                gives_up: failure.map(|(_, reason)| (soonest, reason)),
                gives_up_by: steps.fold(fails_at + lateness.notice, |by, it| by + lateness.of(it)),
            }
        };
        // Only a hook sets the regular containers apart, and then the first and the last the most.
        let last = scenario.containers.len() - 1;
        let first = scenario.containers.iter().position(|it| it.role == Role::App);
        let first = first.filter(|&first| first < last && has_hooks(setup)).map(of_container);
        let last = of_container(last);
        Ok(first.filter(|first| first.survives < last.survives).unwrap_or(last))
    }

    fn lateness(&self, setup: &Setup) -> Simulated<Rc<Lateness>> {
        let curve = setup.kubelet.curve(setup.version).map_err(ScenarioError::from)?;
        let roles = setup.containers.iter().map(|container| container.role).collect();
        let key = (roles, setup.version, curve.first, curve.cap);
        if let Some(known) = self.lateness.borrow().get(&key) {
            return Ok(known.clone());
        }
        let measured = Rc::new(Lateness::measure(&key.0, setup)?);
        self.lateness.borrow_mut().insert(key, measured.clone());
        Ok(measured)
    }

    fn survives(&self, setup: &Setup, ordeal: &Ordeal, outage: Span) -> Simulated<bool> {
        Ok(self.retries(setup, ordeal)?.survives.is_some_and(|survives| survives >= outage))
    }

    /// `setup` with the lowest limits, none below its own, that get it through `ordeal`.
    pub(crate) fn raise_limits(&self, setup: &Setup, ordeal: &Ordeal) -> Simulated<Option<Setup>> {
        let Some(job) = setup.workload.job() else { return Ok(None) };
        let mut raised = edited(setup, |job| job.active_deadline = None);
        if let Some(own) = raised.active_deadline {
            let outage = if ordeal.waiter.is_some() { ordeal.outage } else { Span::ZERO };
            let with = |deadline| raised.clone().with_active_deadline(deadline);
            let deadline = lowest_deadline(own, |it| self.survives(&with(it), ordeal, outage))?;
            let Some(deadline) = deadline else { return Ok(None) };
            raised = with(deadline);
        }
        let own = job.backoff_limit_per_index.unwrap_or(job.backoff_limit);
        let with = |limit| with_retry_limit(&raised, limit);
        let suffices = |limit| self.survives(&with(limit), ordeal, ordeal.outage);
        let Some(limit) = lowest(
            own,
            own.max(MOST_ATTEMPTS).max(job.width().saturating_mul(20)).min(MOST),
            suffices,
        )?
        else {
            return Ok(None);
        };
        raised = with(limit);
        if let Some(own) = job.active_deadline {
            let Some(deadline) = self.deadline_for(&raised, ordeal, own)? else { return Ok(None) };
            raised = edited(&raised, |job| job.active_deadline = Some(deadline));
        }
        Ok(always_completes(&raised, ordeal)?.then_some(raised))
    }

    /// The lowest deadline, from `least` on, within which the Job is sure to get through `ordeal`.
    pub(crate) fn deadline_for(
        &self,
        setup: &Setup,
        ordeal: &Ordeal,
        least: Span,
    ) -> Simulated<Option<Span>> {
        lowest_deadline(least, |deadline| {
            let limited = edited(setup, |job| job.active_deadline = Some(deadline));
            self.survives(&limited, ordeal, ordeal.outage)
        })
    }

    /// By when the Job would be sure to have got through `ordeal` if it had no limits. There is
    /// none if that is within `limit`, and it is [`Span::FOREVER`] if it is too far to follow.
    pub(crate) fn overrun(
        &self,
        setup: &Setup,
        ordeal: &Ordeal,
        limit: Span,
    ) -> Simulated<Option<Span>> {
        let unlimited = with_retry_limit(setup, Job::NO_LIMIT);
        let mut unlimited = edited(&unlimited, |job| job.pod_failure_policy.clear());
        unlimited.active_deadline = None;
        let needed = self.deadline_for(&unlimited, &Ordeal { cut_off: None, ..*ordeal }, limit)?;
        Ok(Some(needed.unwrap_or(Span::FOREVER)).filter(|&needed| needed > limit))
    }

    /// `setup` with the highest limit on retries at which it is sure to give up within `interval`,
    /// if that still gets it through `ordeal`.
    pub(crate) fn lower_limit(
        &self,
        setup: &Setup,
        ordeal: &Ordeal,
        interval: Span,
    ) -> Simulated<Option<Setup>> {
        let retries = |limit| self.retries(&with_retry_limit(setup, limit), ordeal);
        let too_high = lowest(0, ATTEMPTS, |limit| Ok(retries(limit)?.gives_up_by >= interval))?;
        let Some(limit) = too_high.and_then(|limit| limit.checked_sub(1)) else { return Ok(None) };
        let is_enough = !retries(limit)?.may_fail_in(ordeal.outage);
        Ok(is_enough.then(|| with_retry_limit(setup, limit)))
    }
}

/// The last moment at which an attempt can start and still finish: by the Job's age, and its pod's.
fn last_starts(setup: &Setup, ordeal: &Ordeal, lateness: &Lateness) -> Simulated<[Span; 2]> {
    let job = setup.workload.job();
    let deadline = job.and_then(|job| job.active_deadline).into_iter().chain(ordeal.cut_off).min();
    if deadline.or(setup.active_deadline).is_none() {
        return Ok([Span::FOREVER; 2]);
    }
    // Hooks, init containers and the stop of a sidecar all add to a run.
    let mut one_pod = in_outage(setup, &Ordeal { outage: Span::ZERO, ..*ordeal });
    one_pod = edited(&one_pod, |job| *job = Job::default());
    one_pod.active_deadline = None;
    let sound = ending(&one_pod.validate()?, Timing::Nominal);
    let whole_pod = sound.completed.unwrap_or(Span::FOREVER) + lateness.notice;
    let to_finish = whole_pod - sound.last_start + TRUNCATION;
    let waves = job.map_or(1, |job| job.successes_needed().div_ceil(job.width().max(1)));
    let later_waves = (whole_pod + lateness.new_pod) * waves.saturating_sub(1).into();
    let deadlines = [(deadline, to_finish + later_waves), (setup.active_deadline, to_finish)];
    Ok(deadlines.map(|(deadline, needed)| deadline.map_or(Span::FOREVER, |at| at - needed)))
}

/// How long a failed pod can hold the next one back. If the outage ends between the starts of two
/// of its containers, the second has a whole sound run.
fn lingering(setup: &Setup, ordeal: &Ordeal) -> Span {
    let regular = setup.containers.iter().filter(|container| container.role == Role::App).count();
    let is_replaced = setup.restart_policy == RestartPolicy::Never;
    if regular > 1 && is_replaced { ordeal.run } else { Span::ZERO }
}

fn before(moment: Span, by: Span) -> Span {
    if moment < Span::FOREVER { moment - by } else { moment }
}

fn whole_seconds(span: Span) -> Span {
    if span < Span::FOREVER { Span::from_secs(span.as_secs()) } else { span }
}

fn has_hooks(setup: &Setup) -> bool {
    setup.containers.iter().any(|container| container.post_start.longest() > Span::ZERO)
}

fn lowest_deadline(
    own: Span,
    mut suffices: impl FnMut(Span) -> Simulated<bool>,
) -> Simulated<Option<Span>> {
    let deadline = |steps: u32| own.max(DEADLINE_STEP * steps.into());
    let least = u32::try_from(own.count(DEADLINE_STEP)).unwrap_or(u32::MAX);
    Ok(lowest(least, MOST / 10, |steps| suffices(deadline(steps)))?.map(deadline))
}

/// The Job's first pods, in the outage and after it.
fn in_outage(setup: &Setup, ordeal: &Ordeal) -> Setup {
    let fixed_at = Distribution::Fixed(ordeal.outage);
    let mut setup = failing(setup, ordeal.fail_time).with_fixed_at(fixed_at);
    let is_waiter_regular = ordeal.waiter.is_some_and(|it| setup.containers[it].role == Role::App);
    for (index, container) in setup.containers.iter_mut().enumerate() {
        let is_regular = container.role == Role::App;
        if is_regular {
            container.run_when_fixed = Some(Distribution::Fixed(ordeal.run));
        }
        if ordeal.waiter == Some(index) || (is_regular && is_waiter_regular) {
            container.run = Distribution::FOREVER;
        }
    }
    setup
}

/// Whether the Job got through `ordeal` in every trial.
pub(crate) fn always_completes(setup: &Setup, ordeal: &Ordeal) -> Simulated<bool> {
    let mut setup_in_outage = in_outage(setup, ordeal);
    if let Some((first_pods, job)) = setup_in_outage.workload.job_mut().zip(setup.workload.job()) {
        first_pods.completions = job
            .completions
            .map(|_| job.successes_needed().max(first_pods.width()).min(MOST_ATTEMPTS));
    }
    let pods = setup_in_outage.workload.job().and_then(|job| job.completions.or(Some(job.width())));
    let scenario = setup_in_outage.validate()?;
    let cut_off = ordeal.cut_off.unwrap_or(Span::FOREVER);
    Ok(trials(PODS.div_ceil(pods.unwrap_or(1).max(1)))
        .all(|timing| ending(&scenario, timing).completed.is_some_and(|at| at <= cut_off)))
}

fn edited(setup: &Setup, edit: impl FnOnce(&mut Job)) -> Setup {
    let mut setup = setup.clone();
    setup.workload.job_mut().map(edit);
    setup
}

/// Sets `backoffLimitPerIndex` if the Job has it, and else `backoffLimit`.
fn with_retry_limit(setup: &Setup, limit: u32) -> Setup {
    edited(setup, |job| {
        *job.backoff_limit_per_index.as_mut().unwrap_or(&mut job.backoff_limit) = limit;
    })
}
