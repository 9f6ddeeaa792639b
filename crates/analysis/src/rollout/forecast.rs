//! The figures of many simulated rollouts.

use std::cmp::Reverse;

use crashloop_kernel::{Scenario, Span, Tool, Workload};
use serde::Serialize;

use super::course::{Course, Plan, RolloutOutcome, serving};
use crate::{Limit, Sampling, Spread};

/// What holds in this share of trials counts as safe.
pub(super) const SAFE_PERCENTILE: f64 = 99.0;

/// What many simulated rollouts showed. Times are seconds from the update, and a pod serves while
/// it is Ready and not being deleted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RolloutForecast {
    /// How many rollouts were simulated.
    pub trials: u32,
    /// The replicas, or a DaemonSet's nodes.
    pub replicas: u32,
    /// For how long the longest of them was watched.
    pub until_seconds: f64,
    /// The commonest outcome.
    pub outcome: RolloutOutcome,
    /// Every outcome that occurred, the commonest first.
    pub outcomes: Vec<OutcomeShare>,
    /// The chance that `kubectl rollout status` would report success, even after a passed deadline.
    pub success_probability: f64,
    /// When it first would.
    pub success_seconds: Option<Spread>,
    /// The chance that the progress deadline passes.
    pub failure_probability: f64,
    /// When it first does.
    pub failure_seconds: Option<Spread>,
    /// The fewest pods that serve, old or new.
    pub fewest_ready: Spread,
    /// For how long in all only so few serve. It is zero where all the replicas always do.
    pub fewest_ready_seconds: Spread,
    /// How many serve at the end.
    pub ready_at_end: Spread,
    /// The deploy tool's limit, if one was given.
    pub timeout_seconds: Option<f64>,
    /// The chance that kubectl reports success inside it, and before any passed deadline.
    pub timeout_probability: Option<f64>,
    /// A timeout that leaves room for every tool, if the rollout all but surely ends.
    pub safe_timeout_seconds: Option<f64>,
    /// Likewise a Deployment's `progressDeadlineSeconds`.
    pub safe_progress_deadline_seconds: Option<f64>,
    /// When kubectl, Helm 3 and kstatus each call it done.
    pub tools: [ToolForecast; 3],
}

/// When one deploy tool calls a rollout done.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolForecast {
    /// `kubectl`, `helm3`, or `kstatus`, which Helm 4 and Flux use.
    pub name: &'static str,
    /// The chance that it would.
    pub success_probability: f64,
    /// When it first would.
    pub success_seconds: Option<Spread>,
    /// The chance that it does so inside the timeout, and before it sees a failure.
    pub timeout_probability: Option<f64>,
}

/// The trials that had one outcome.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutcomeShare {
    /// The outcome.
    pub outcome: RolloutOutcome,
    /// Their share of all trials.
    pub probability: f64,
    /// When kubectl reports success in them.
    pub success_seconds: Option<Spread>,
    /// When the progress deadline passes in them.
    pub failure_seconds: Option<Spread>,
    /// The one in the middle, by its time and then by the pods that serve.
    #[serde(skip)]
    pub(super) typical: Course,
}

impl RolloutForecast {
    pub(super) fn of(plan: &Plan, scenario: &Scenario, sampling: &Sampling) -> Result<Self, Limit> {
        let courses = sampling.map_workload(|timing| plan.follow(scenario, timing))?;
        let sample = Sample { courses: courses.iter().collect(), sampling };
        let replicas = scenario.workload.replicas();
        let tools = Tool::ALL.map(|tool| sample.tool(tool, plan.timeout));
        let kubectl = tools[Tool::Kubectl as usize];
        let outcomes = sample.outcomes();
        let last_done = |course: &Course| {
            course.done(Tool::Kubectl)?;
            Tool::ALL.iter().filter_map(|&tool| course.done(tool)).max()
        };
        let stall = |course: &Course| {
            course.done(Tool::Kubectl)?;
            Some(course.longest_stall.length.max(scenario.workload.min_ready()))
        };
        let has_deadline = matches!(scenario.workload, Workload::Deployment(_));
        Ok(Self {
            trials: courses.len() as u32,
            replicas,
            until_seconds: courses.iter().map(|it| it.end.as_secs_f64()).fold(0.0, f64::max),
            outcome: outcomes[0].outcome,
            outcomes,
            success_probability: kubectl.success_probability,
            success_seconds: kubectl.success_seconds,
            failure_probability: sample.share(|course| course.failed(Tool::Kubectl).is_some()),
            failure_seconds: sample.times(|course| course.failed(Tool::Kubectl)),
            fewest_ready: sample.figure(|course| course.fewest.ready.into())?,
            fewest_ready_seconds: sample.figure(|course| match course.fewest.ready < replicas {
                true => course.fewest.lasted.as_secs_f64(),
                false => 0.0,
            })?,
            ready_at_end: sample.figure(|course| serving(&course.last_status).into())?,
            timeout_seconds: plan.timeout.map(Span::as_secs_f64),
            timeout_probability: kubectl.timeout_probability,
            safe_timeout_seconds: sample.safe_limit(last_done),
            safe_progress_deadline_seconds: sample.safe_limit(stall).filter(|_| has_deadline),
            tools,
        })
    }

    /// Whether a good version may well miss its timeout, with any tool.
    pub(super) fn may_time_out(&self) -> bool {
        let mut chances = self.tools.iter().filter_map(|tool| tool.timeout_probability);
        self.outcome.is_sound() && chances.any(|chance| 100.0 * chance < SAFE_PERCENTILE)
    }

    /// A trial that stands for the commonest outcome.
    pub(super) fn typical(&self) -> &Course {
        &self.outcomes[0].typical
    }
}

struct Sample<'a> {
    courses: Vec<&'a Course>,
    sampling: &'a Sampling,
}

impl Sample<'_> {
    fn share(&self, holds: impl Fn(&Course) -> bool) -> f64 {
        self.courses.iter().filter(|course| holds(course)).count() as f64
            / self.courses.len() as f64
    }

    fn times(&self, time: impl Fn(&Course) -> Option<Span>) -> Option<Spread> {
        self.sampling.spread(self.courses.iter().filter_map(|it| time(it)).map(Span::as_secs_f64))
    }

    fn figure(&self, value: impl Fn(&Course) -> f64) -> Result<Spread, Limit> {
        let values = self.courses.iter().map(|course| value(course));
        self.sampling.spread(values).ok_or(Limit::Zero("the number of trials"))
    }

    fn tool(&self, tool: Tool, timeout: Option<Span>) -> ToolForecast {
        ToolForecast {
            name: tool.name(),
            success_probability: self.share(|course| course.done(tool).is_some()),
            success_seconds: self.times(|course| course.done(tool)),
            timeout_probability: timeout
                .map(|timeout| self.share(|course| course.is_done_within(tool, timeout))),
        }
    }

    fn outcomes(&self) -> Vec<OutcomeShare> {
        let mut sorted = self.courses.clone();
        sorted.sort_by_key(|course| {
            let ended = course.done(Tool::Kubectl).or(course.failed(Tool::Kubectl));
            (course.outcome, ended, course.fewest.ready, course.fewest.lasted)
        });
        let mut groups: Vec<_> = sorted.chunk_by(|a, b| a.outcome == b.outcome).collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        let share = |group: &[&Course]| {
            let typical = group[(group.len() - 1) / 2].clone();
            let alike = Sample { courses: group.to_vec(), sampling: self.sampling };
            OutcomeShare {
                outcome: typical.outcome,
                probability: group.len() as f64 / self.courses.len() as f64,
                success_seconds: alike.times(|course| course.done(Tool::Kubectl)),
                failure_seconds: alike.times(|course| course.failed(Tool::Kubectl)),
                typical,
            }
        };
        groups.into_iter().map(share).collect()
    }

    /// A round limit with room above nearly every `time`, unless too many trials have none.
    fn safe_limit(&self, time: impl Fn(&Course) -> Option<Span>) -> Option<f64> {
        let seconds = self.courses.iter().map(|course| time(course));
        let seconds = seconds.map(|time| time.map_or(f64::INFINITY, Span::as_secs_f64));
        let (_, slow) = Spread::of(seconds, Some(SAFE_PERCENTILE))?.extra?;
        slow.is_finite().then(|| with_room(slow))
    }
}

/// A fifth more, and at least half a minute more, rounded up to a figure that people would write.
fn with_room(seconds: f64) -> f64 {
    let roomy = (seconds * 1.2).max(seconds + 30.0);
    let step = match roomy {
        ..300.0 => 30.0,
        ..1800.0 => 60.0,
        ..10_800.0 => 300.0,
        _ => 3600.0,
    };
    (roomy / step).ceil() * step
}
