//! How one simulated rollout goes.

use std::ops::ControlFlow;

use crashloop_kernel::{
    Detail, End, EventKind, Instant, Revision, Scenario, Span, Start, Timing, Tool, TrialSummary,
    Verdict, Workload, WorkloadStatus,
};
use serde::Serialize;

use crate::horizon::{generous, last_disruption, longest_lap};

/// How a rollout ends, as `kubectl rollout status` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum RolloutOutcome {
    /// It is done, and the new pods stay Ready.
    Succeeds,
    /// Its progress deadline passes, and it is done later all the same.
    SucceedsLate,
    /// It is done, and new pods fail afterwards.
    SucceedsThenBreaks,
    /// Its progress deadline passes.
    Fails,
    /// It has stopped advancing, and neither succeeds nor fails.
    Hangs,
    /// Every new pod is Ready, but the controller misses that they have become available.
    Stalls,
    /// It is still open at the time that was asked about.
    Unfinished,
    /// Its strategy is OnDelete, for which kubectl cannot wait.
    OnDelete,
}

impl RolloutOutcome {
    /// Whether the new version is good, however long it takes.
    pub fn is_sound(self) -> bool {
        matches!(self, Self::Succeeds | Self::SucceedsLate)
    }
}

/// Its name in JSON and CSV.
impl From<RolloutOutcome> for &str {
    fn from(outcome: RolloutOutcome) -> Self {
        match outcome {
            RolloutOutcome::Succeeds => "succeeds",
            RolloutOutcome::SucceedsLate => "succeeds-late",
            RolloutOutcome::SucceedsThenBreaks => "succeeds-then-breaks",
            RolloutOutcome::Fails => "fails",
            RolloutOutcome::Hangs => "hangs",
            RolloutOutcome::Stalls => "stalls",
            RolloutOutcome::Unfinished => "unfinished",
            RolloutOutcome::OnDelete => "on-delete",
        }
    }
}

/// Which rollout to follow, and for how long.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub start: Start,
    pub timeout: Option<Span>,
    /// Without it, each trial goes on until its outcome is plain.
    pub until: Option<Span>,
}

/// The fewest pods that served in some stretch of time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Low {
    pub ready: u32,
    pub first_at: Span,
    /// For how long, in all.
    pub lasted: Span,
}

/// A wait from one sign of a Deployment's progress to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stall {
    pub from: Span,
    pub length: Span,
}

/// What one trial showed. Times count from the update.
#[derive(Clone, Debug)]
pub(super) struct Course {
    pub timing: Timing,
    pub outcome: RolloutOutcome,
    /// When each of [`Tool::ALL`] first calls it done, and first calls it failed.
    done: [Option<Span>; 3],
    failed: [Option<Span>; 3],
    pub fewest: Low,
    pub fewest_after_success: Option<Low>,
    pub first_new_ready: Option<Span>,
    pub longest_stall: Stall,
    /// When it last got further than it had been.
    pub last_advance: Span,
    pub last_status: WorkloadStatus,
    pub end: Span,
}

impl Course {
    pub(super) fn done(&self, tool: Tool) -> Option<Span> {
        self.done[tool as usize]
    }

    pub(super) fn failed(&self, tool: Tool) -> Option<Span> {
        self.failed[tool as usize]
    }

    /// Whether the tool reports success before it runs out of time or sees a failure.
    pub(super) fn is_done_within(&self, tool: Tool, timeout: Span) -> bool {
        let gives_up = self.failed(tool).map_or(timeout, |failed| failed.min(timeout));
        self.done(tool).is_some_and(|done| done <= gives_up)
    }
}

pub(super) fn serving(status: &WorkloadStatus) -> u32 {
    status.ready_old + status.ready_new
}

pub(super) fn progress_deadline(scenario: &Scenario) -> Option<Span> {
    let Workload::Deployment(deployment) = &scenario.workload else { return None };
    Some(deployment.progress_deadline).filter(|&deadline| deadline < Span::FOREVER)
}

impl Plan {
    pub(super) fn follow(&self, scenario: &Scenario, timing: Timing) -> (Course, TrialSummary) {
        self.follow_with(scenario, timing, |_, _| {})
    }

    /// Runs one trial, and shows each change of the workload's status to `observe`.
    pub(super) fn follow_with(
        &self,
        scenario: &Scenario,
        timing: Timing,
        mut observe: impl FnMut(Span, &WorkloadStatus),
    ) -> (Course, TrialSummary) {
        let quiet = Quiet::of(scenario, self.timeout);
        let mut follower = Follower::new(scenario, timing);
        let end = |course: &Course| self.until.unwrap_or(quiet.plain_by(course.last_advance));
        let horizon = Instant::at(self.until.unwrap_or(Span::LONGEST));
        let mut summary =
            scenario.simulate_all(self.start, timing, horizon, Detail::Runs, |event| {
                let at = event.at.elapsed();
                if at > end(&follower.course) {
                    return ControlFlow::Break(());
                }
                match (event.kind, event.pod.revision) {
                    (EventKind::Workload(status), _) => {
                        follower.observe(at, status);
                        observe(at, status);
                    }
                    (EventKind::Created, Revision::New) => follower.new_pods += 1,
                    (EventKind::Deleted { .. }, Revision::New) => follower.new_pods -= 1,
                    _ => {}
                }
                ControlFlow::Continue(())
            });
        // Setting the old pods up is work too, even if the rollout never gets to them.
        summary.steps += u64::from(scenario.workload.replicas());
        let end = end(&follower.course);
        let is_quiet = end >= quiet.plain_by(follower.course.last_advance);
        (follower.finish(end, summary.end == End::Settled, is_quiet), summary)
    }
}

/// How long a rollout must stand still before nothing more is expected of it.
struct Quiet {
    not_before: Span,
    lasting: Span,
}

impl Quiet {
    fn of(scenario: &Scenario, timeout: Option<Span>) -> Self {
        let laps = scenario.containers.iter().map(|container| longest_lap(container, scenario));
        // Init containers and sidecars start one after another.
        let lap = laps.fold(generous(&scenario.first_start), |sum, lap| sum + lap);
        let eviction = scenario.node_lost_at.map(|lost| lost + scenario.unreachable_toleration);
        let scheduled = [scenario.fixed_at.as_ref().map(generous), eviction, timeout];
        let scheduled = scheduled.into_iter().flatten().filter(|&at| at < Span::LONGEST);
        Self {
            not_before: scheduled.fold(last_disruption(scenario), Span::max),
            lasting: lap * (2 + u64::from(scenario.lead_in()))
                + scenario.workload.min_ready()
                + progress_deadline(scenario).unwrap_or_default(),
        }
    }

    fn plain_by(&self, last_advance: Span) -> Span {
        (last_advance.max(self.not_before) + self.lasting).min(Span::LONGEST)
    }
}

/// Folds a trial's statuses into its course.
struct Follower<'s> {
    scenario: &'s Scenario,
    course: Course,
    last_change: Span,
    /// The most pods that were updated, and the fewest old ones that served.
    most_updated: u32,
    fewest_old: u32,
    /// How many new pods there are that nobody has deleted.
    new_pods: i64,
    is_unsupported: bool,
    /// How often a new pod stopped serving after the rollout was done.
    losses: usize,
}

impl<'s> Follower<'s> {
    fn new(scenario: &'s Scenario, timing: Timing) -> Self {
        let course = Course {
            timing,
            outcome: RolloutOutcome::Unfinished,
            done: [None; 3],
            failed: [None; 3],
            fewest: Low::UNSEEN,
            fewest_after_success: None,
            first_new_ready: None,
            longest_stall: Stall::default(),
            last_advance: Span::ZERO,
            last_status: WorkloadStatus::default(),
            end: Span::ZERO,
        };
        Self {
            scenario,
            course,
            last_change: Span::ZERO,
            most_updated: 0,
            fewest_old: u32::MAX,
            new_pods: 0,
            is_unsupported: false,
            losses: 0,
        }
    }

    fn observe(&mut self, at: Span, status: &WorkloadStatus) {
        self.pass_time(at);
        let course = &mut self.course;
        if course.done(Tool::Kubectl).is_some() {
            self.losses += course.last_status.ready_new.saturating_sub(status.ready_new) as usize;
        } else {
            let from = course.last_status.last_progress.elapsed();
            if at - from > course.longest_stall.length {
                course.longest_stall = Stall { from, length: at - from };
            }
        }
        if status.updated > self.most_updated || status.ready_old < self.fewest_old {
            self.most_updated = self.most_updated.max(status.updated);
            self.fewest_old = self.fewest_old.min(status.ready_old);
            course.last_advance = at;
        }
        for tool in Tool::ALL {
            let first = match tool.verdict(self.scenario, status) {
                Verdict::Done => &mut course.done[tool as usize],
                Verdict::Failed => &mut course.failed[tool as usize],
                Verdict::Waiting => continue,
                Verdict::Unsupported => {
                    self.is_unsupported = true;
                    continue;
                }
            };
            if first.is_none() {
                *first = Some(at);
                course.last_advance = at;
            }
        }
        if status.ready_new > 0 {
            course.first_new_ready.get_or_insert(at);
        }
        course.fewest.see(at, serving(status));
        if course.done(Tool::Kubectl).is_some() {
            course.fewest_after_success.get_or_insert(Low::UNSEEN).see(at, serving(status));
        }
        course.last_status = *status;
    }

    fn pass_time(&mut self, until: Span) {
        let course = &mut self.course;
        let ready = serving(&course.last_status);
        let lows = [&mut course.fewest].into_iter().chain(&mut course.fewest_after_success);
        for low in lows.filter(|low| low.ready == ready) {
            low.lasted = low.lasted + (until - self.last_change);
        }
        self.last_change = until;
    }

    /// Each may cost a pod that is not at fault.
    fn disruptions(&self, from: Span, to: Span) -> usize {
        let scenario = self.scenario;
        let lost = scenario.node_lost_at.map(|_| to); // It shows only some time later.
        let all = [scenario.deleted_at, scenario.kubelet_restarted_at, lost];
        all.into_iter().flatten().filter(|at| (from..=to).contains(at)).count()
    }

    fn finish(mut self, end: Span, is_settled: bool, is_quiet: bool) -> Course {
        let ready_new = self.course.last_status.ready_new;
        let are_all_ready = ready_new > 0 && i64::from(ready_new) == self.new_pods;
        self.pass_time(end);
        let outcome = match (self.course.done(Tool::Kubectl), self.course.failed(Tool::Kubectl)) {
            _ if self.is_unsupported => RolloutOutcome::OnDelete,
            (Some(done), _) if self.losses > self.disruptions(done, end) => {
                RolloutOutcome::SucceedsThenBreaks
            }
            (Some(_), Some(_)) => RolloutOutcome::SucceedsLate,
            (Some(_), None) => RolloutOutcome::Succeeds,
            (None, Some(_)) => RolloutOutcome::Fails,
            (None, None) if is_settled && are_all_ready => RolloutOutcome::Stalls,
            (None, None) if is_settled || is_quiet => RolloutOutcome::Hangs,
            (None, None) => RolloutOutcome::Unfinished,
        };
        Course { outcome, end, ..self.course }
    }
}

impl Low {
    const UNSEEN: Self = Self { ready: u32::MAX, first_at: Span::ZERO, lasted: Span::ZERO };

    fn see(&mut self, at: Span, ready: u32) {
        if ready < self.ready {
            *self = Self { ready, first_at: at, lasted: Span::ZERO };
        }
    }
}
