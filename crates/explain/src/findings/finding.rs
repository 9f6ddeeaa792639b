//! One pod: what was seen of it, and what that means.

use crate::infer::{Evidence, Explanation, Forecast, Kind, ObservedState, Reading, Verdict};
use crate::paste::{ContainerDetail, Pod, Status, Timestamp};
use crashloop_kernel::Span;

use crate::answer::Between;
use crate::evidence::clock::Clock;
use crate::evidence::events::Events;
use crate::note::ExplainNote;

pub(crate) struct Finding<'p> {
    pub pod: &'p Pod,
    pub cells: Cells,
    pub clock: Clock,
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

/// The restart count at which a pod's Job fails.
#[derive(Clone, Copy)]
pub(crate) struct JobLimit {
    pub restarts: u32,
    pub is_assumed: bool,
    pub reached: Option<Forecast>,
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
            status: Some(row.status.clone()),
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

    /// A forecast on the wall clock.
    pub(crate) fn at(&self, forecast: Forecast, clock: Clock) -> Option<Between> {
        match (clock.known(), self.exit_at.filter(|_| !self.is_a(Kind::Pull))) {
            (Some(now), _) if now.high.since(now.low) <= Some(Span::SECOND) => {
                let now = self.exit_at.map_or(now.low, |exit| now.low.in_zone_of(exit));
                Between::at(now).after(forecast.from_now)
            }
            (now, Some(exit)) => {
                let Between { low, high } = Between::at(exit).after(forecast.from_exit)?;
                let now = now.map_or(exit, |now| now.low.in_zone_of(exit));
                Some(Between { low: low.max(now), high: high.max(now) })
            }
            (now, None) => now?.after(forecast.from_now),
        }
    }
}

impl<'p> Finding<'p> {
    pub(crate) fn explanation(&self) -> &Explanation {
        self.several.as_ref().unwrap_or(&self.worst.explanation)
    }

    /// The likeliest reading, if it expects another restart or pull.
    pub(crate) fn outlook(&self) -> Option<&Reading> {
        self.explanation().readings.first().filter(|reading| reading.goes_on())
    }

    pub(crate) fn subjects(&self) -> impl Iterator<Item = &Subject<'p>> {
        std::iter::once(&self.worst).chain(&self.others)
    }

    /// A forecast of the likeliest reading on the wall clock.
    pub(crate) fn at(&self, forecast: Forecast) -> Option<Between> {
        match self.several {
            Some(_) => self.clock.known()?.after(forecast.from_now),
            None => self.worst.at(forecast, self.clock),
        }
    }
}

/// Lower is worse.
pub(crate) fn urgency(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Looping => 0,
        Verdict::NothingFits(_) => 1,
        Verdict::Unclear => 2,
        Verdict::NotRunning => 3,
        Verdict::Quiet => 5,
        _ => 4,
    }
}
