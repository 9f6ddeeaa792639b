//! One pod: what was seen of it, and what that means.

use crashloop_kernel::{Exit, Span};

use crate::evidence::clock::Clock;
use crate::evidence::events::Events;
use crate::infer::{
    Evidence, Explanation, Forecast, Interval, Kind, ObservedState, Reading, Verdict,
};
use crate::note::ExplainNote;
use crate::paste::{Between, ContainerDetail, Owner, Pod, Run, State, Status, Timestamp};

pub(crate) struct Finding<'p> {
    pub pod: &'p Pod,
    pub cells: Cells,
    pub clock: Clock,
    /// Whether it comes straight from the cluster.
    pub is_live: bool,
    pub target: Option<u32>,
    /// The pod as a whole if only rows show it, or else its worst container.
    pub worst: Subject<'p>,
    /// Its other containers that may be looping.
    pub others: Vec<Subject<'p>>,
    /// All of them together, if several are.
    pub several: Option<Explanation>,
    /// How the pieces of evidence disagree, if they do.
    pub conflict: Option<ExplainNote>,
    /// The limit of the Job that it belongs to, if it is looping.
    pub job: Option<JobLimit>,
}

/// What ends the Job of a pod that restarts in place.
#[derive(Clone, Copy)]
pub(crate) struct JobLimit {
    /// The pod's restart count at which the Job fails, unless that is out of reach.
    pub restarts: Option<u32>,
    pub is_assumed: bool,
    /// Whether the Job has other pods, whose restarts count too.
    pub is_shared: bool,
    pub reached: Option<Forecast>,
    /// The time to its `activeDeadlineSeconds`.
    pub deadline: Option<Interval>,
}

impl JobLimit {
    /// The time until the first of the two.
    pub(crate) fn gives_up(self) -> Option<Interval> {
        let ends = self.reached.map(|reached| reached.from_now).into_iter().chain(self.deadline);
        ends.reduce(|a, b| Interval::new(a.low.min(b.low), a.high.min(b.high)))
    }
}

/// The row that kubectl printed, or would have.
#[derive(Default)]
pub(crate) struct Cells {
    pub ready: Option<(u32, u32)>,
    pub status: Option<Status>,
    pub restarts: Option<u32>,
    pub ago: Option<Span>,
    pub age: Option<Span>,
}

/// A pod or a container, explained.
pub(crate) struct Subject<'p> {
    /// Its events, and its name if it is one container.
    pub events: Events<'p>,
    pub detail: Option<&'p ContainerDetail>,
    pub evidence: Evidence,
    pub explanation: Explanation,
    /// When the exit was that its forecasts count from.
    pub exit_at: Option<Timestamp>,
}

impl Cells {
    pub(crate) fn of_last_row(pod: &Pod) -> Option<Self> {
        let row = pod.rows.last()?;
        Some(Self {
            ready: row.ready,
            status: Some(row.status.clone()).filter(|status| !status.is_missing()),
            restarts: Some(row.restarts),
            ago: row.ago.map(|ago| ago.value),
            age: row.age.map(|age| age.value),
        })
    }

    pub(crate) fn of_containers(pod: &Pod, clock: Clock) -> Self {
        let since =
            |then: Option<Timestamp>| Some(clock.known()?.low.since(then?).unwrap_or_default());
        let last_exit = pod.counted().filter_map(|c| c.last.as_ref()?.finished).max();
        Self {
            ready: None,
            status: pod.status(),
            restarts: pod.restarts(),
            ago: since(last_exit),
            age: since(pod.created),
        }
    }
}

impl<'p> Subject<'p> {
    pub(crate) fn container(&self) -> Option<&'p str> {
        Some(self.events.container).filter(|name| !name.is_empty())
    }

    pub(crate) fn likeliest(&self) -> Option<&Reading> {
        self.explanation.readings.first()
    }

    pub(crate) fn is_a(&self, kind: Kind) -> bool {
        self.likeliest().is_some_and(|reading| reading.kind == kind)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.evidence.latest.shown == ObservedState::Running
    }

    pub(crate) fn may_loop(&self) -> bool {
        let verdict = self.explanation.verdict;
        matches!(verdict, Verdict::Looping | Verdict::Unclear | Verdict::NothingFits(_))
    }

    /// Whether the run that failed is still the current one, as it is until the back-off shows.
    pub(crate) fn has_just_exited(&self) -> bool {
        let is_terminated =
            self.detail.is_none_or(|one| matches!(one.state, Some(State::Terminated(_))));
        match self.evidence.latest.shown {
            ObservedState::Exited | ObservedState::Finished => true,
            shown => shown == ObservedState::Down && is_terminated,
        }
    }

    /// Whether the paste shows a run that failed and has left a log.
    pub(crate) fn has_failed_run(&self) -> bool {
        let has_failed =
            |exit| exit != Exit::StartError && (exit != Exit::SUCCESS || self.may_loop());
        self.detail.is_some() && self.evidence.exit.is_some_and(has_failed) && !self.was_lost()
    }

    /// Whether the runtime found the last run gone, as after a restart of the node.
    pub(crate) fn was_lost(&self) -> bool {
        self.detail.and_then(ContainerDetail::newest_exit).is_some_and(Run::was_lost)
    }

    /// Whether `crictl ps` shows it, which suggests that kubectl does not work.
    pub(crate) fn is_from_crictl(&self) -> bool {
        self.detail.is_some_and(|container| container.started_ago.is_some())
    }

    /// Whether the paste settles the next restart. Only the prior says when a node ends a run.
    pub(crate) fn shows_restart(&self, reading: &Reading) -> bool {
        let is_up_to_node = reading.kind == Kind::NodeRestart && self.is_running();
        reading.forecasts() && (self.explanation.runs_measured || !is_up_to_node)
    }

    /// Whether the paste settles which wait it is in. With no count, age or delay, the prior does.
    pub(crate) fn shows_wait(&self, reading: &Reading) -> bool {
        let Evidence { latest, delay, .. } = &self.evidence;
        let is_shown = latest.restarts.is_some() || latest.age.is_some() || delay.is_some();
        reading.delay_share >= 0.5 && (is_shown || reading.kind == Kind::Pull)
    }

    /// A forecast on the wall clock.
    pub(crate) fn at(&self, forecast: Forecast, clock: Clock) -> Option<Between> {
        match (clock.known(), self.exit_at.filter(|_| !self.is_a(Kind::Pull))) {
            (Some(now), _) if now.width() <= Span::SECOND => {
                let now = self.exit_at.map_or(now.low, |exit| now.low.in_zone_of(exit));
                after(Between::at(now), forecast.from_now)
            }
            (now, Some(exit)) => {
                let Between { low, high } = after(Between::at(exit), forecast.from_exit)?;
                // No restart comes before the newest moment in the paste.
                let newest = if let Clock::After(newest) = clock { newest } else { exit };
                let now = now.map_or(newest, |now| now.low).in_zone_of(exit);
                Some(Between { low: low.max(now), high: high.max(now) })
            }
            (now, None) => after(now?, forecast.from_now),
        }
    }
}

impl<'p> Finding<'p> {
    pub(crate) fn explanation(&self) -> &Explanation {
        self.several.as_ref().unwrap_or(&self.worst.explanation)
    }

    /// The likeliest reading, if it forecasts another restart or pull.
    pub(crate) fn outlook(&self) -> Option<&Reading> {
        self.explanation().readings.first().filter(|reading| reading.forecasts())
    }

    /// How much sooner the next start comes if the pod is deleted now.
    pub(crate) fn deleting_saves(&self) -> Option<Interval> {
        let reading = self.outlook().filter(|reading| !reading.is_slow)?;
        Some(match self.pod.owner {
            Some(Owner::Node) => Interval::exactly(Span::ZERO),
            _ => reading.deleting_saves(self.worst.is_running()),
        })
    }

    /// Whether its Job gives up before RESTARTS reaches the count that was asked about.
    pub(crate) fn job_ends_first(&self) -> bool {
        let Some((job, target)) = self.job.zip(self.outlook().and_then(|first| first.target))
        else {
            return false;
        };
        let is_limit_known = !job.is_assumed || job.reached.is_some();
        (is_limit_known && job.restarts.is_some_and(|limit| Some(limit) < self.target))
            || job.deadline.is_some_and(|left| left.high < target.from_now.low)
    }

    pub(crate) fn subjects(&self) -> impl Iterator<Item = &Subject<'p>> {
        std::iter::once(&self.worst).chain(&self.others)
    }

    /// A forecast of the likeliest reading on the wall clock.
    pub(crate) fn at(&self, forecast: Forecast) -> Option<Between> {
        match self.several {
            Some(_) => after(self.clock.known()?, forecast.from_now),
            None => self.worst.at(forecast, self.clock),
        }
    }
}

fn after(start: Between, wait: Interval) -> Option<Between> {
    start.after(wait.low, wait.high)
}
