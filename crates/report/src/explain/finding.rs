//! One pod: what was seen of it, and what that means.

use std::cmp::Reverse;

use crashloop_analysis::explain::{Evidence, Explainer, Explanation, Forecast, Reading, Verdict};
use crashloop_kernel::Span;
use crashloop_kube::paste::{Pod, State, Status, Timestamp};

use super::clock::{Between, Clock};
use super::evidence;

/// What is asked of every pod in a paste.
pub(super) struct Question<'e> {
    pub explainer: &'e Explainer,
    pub now: Option<Timestamp>,
    /// The newest timestamp anywhere in the paste.
    pub newest: Option<Timestamp>,
    pub target: Option<u32>,
}

pub(super) struct Finding<'p> {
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
}

/// The row that kubectl printed, or would have.
#[derive(Default)]
pub(super) struct Cells {
    pub ready: Option<(u32, u32)>,
    pub status: Option<Status>,
    pub restarts: Option<u32>,
    pub ago: Option<Span>,
    pub age: Option<Span>,
}

/// A pod or a container, explained.
pub(super) struct Subject<'p> {
    pub container: Option<&'p str>,
    pub evidence: Evidence,
    pub explanation: Explanation,
    /// When its last run ended.
    pub exit_at: Option<Timestamp>,
}

impl Question<'_> {
    pub(super) fn about_all<'p>(&self, pods: &'p [Pod]) -> Vec<Finding<'p>> {
        // Like counts look at the same parts of the simulated pods, which then stay in the cache.
        let mut numbered: Vec<_> = pods.iter().enumerate().collect();
        numbered.sort_by_key(|(_, pod)| pod.rows.last().map(|row| row.restarts));
        let mut findings: Vec<_> =
            crashloop_analysis::parallel::map(&numbered, |&(number, pod)| {
                (number, self.about(pod))
            });
        findings.sort_by_cached_key(|&(number, _)| number);
        findings.into_iter().map(|(_, finding)| finding).collect()
    }

    fn about<'p>(&self, pod: &'p Pod) -> Finding<'p> {
        self.about_containers(pod).unwrap_or_else(|| self.about_rows(pod))
    }

    fn about_rows<'p>(&self, pod: &'p Pod) -> Finding<'p> {
        let evidence = evidence::of_rows(pod);
        let explanation = self.explainer.explain(&evidence, self.target);
        let cells = match pod.rows.last() {
            Some(row) => Cells {
                ready: row.ready,
                status: Some(row.status.clone()),
                restarts: Some(row.restarts),
                ago: row.ago.map(|ago| ago.value),
                age: row.age.map(|age| age.value),
            },
            None => Cells { status: pod.phase.clone(), ..Cells::default() },
        };
        let worst = Subject { container: None, evidence, explanation, exit_at: None };
        let clock = self.now.map_or(Clock::Unknown, Clock::Given);
        Finding { pod, cells, clock, target: self.target, worst, others: Vec::new(), several: None }
    }

    /// `None` if the pod was not described, or a row of it is newer than its description.
    fn about_containers<'p>(&self, pod: &'p Pod) -> Option<Finding<'p>> {
        if pod.rows.last().is_some_and(|row| Some(row.restarts) > pod.restarts()) {
            return None;
        }
        let mut clock = Clock::of(pod, self.now);
        let is_up = pod.counted().all(|c| matches!(c.state, Some(State::Running(_))));
        if let (Clock::After(own), Some(newest), true) = (clock, self.newest, is_up) {
            // It has been up at least until the newest thing that happened to any pod.
            clock = Clock::After(newest.in_zone_of(own));
        }
        let all: Vec<_> = pod.counted().map(|c| evidence::of_container(pod, c, clock)).collect();
        let explanations = self.explainer.explain_containers(&all, self.target);
        let several = Explanation::of_several(&explanations);

        let mut subjects: Vec<_> = (pod.counted().zip(all).zip(explanations))
            .map(|((container, evidence), explanation)| Subject {
                container: Some(container.spec.name.as_str()).filter(|name| !name.is_empty()),
                evidence,
                explanation,
                exit_at: container.newest_exit().and_then(|run| run.finished),
            })
            .collect();
        subjects.sort_by_key(|subject| {
            (urgency(subject.explanation.verdict), Reverse(subject.evidence.latest.restarts))
        });
        let mut subjects = subjects.into_iter();
        let worst = subjects.next()?;
        let others = subjects.filter(Subject::may_loop).collect();
        let cells = Cells::of_containers(pod, clock);
        Some(Finding { pod, cells, clock, target: self.target, worst, others, several })
    }
}

impl Cells {
    fn of_containers(pod: &Pod, clock: Clock) -> Self {
        let since =
            |then: Option<Timestamp>| Some(clock.known()?.0.since(then?).unwrap_or_default());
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

impl Subject<'_> {
    pub(super) fn may_loop(&self) -> bool {
        let verdict = self.explanation.verdict;
        matches!(verdict, Verdict::Looping | Verdict::Unclear | Verdict::NothingFits(_))
    }

    /// A forecast on the wall clock.
    pub(super) fn at(&self, forecast: Forecast, clock: Clock) -> Option<Between> {
        let Some(exit) = self.exit_at else { return clock.known()?.after(forecast.from_now) };
        let Between(earliest, latest) = Between(exit, exit).after(forecast.from_exit)?;
        let now = clock.known().map_or(exit, |now| now.0.in_zone_of(exit));
        Some(Between(earliest.max(now), latest.max(now)))
    }
}

impl<'p> Finding<'p> {
    pub(super) fn explanation(&self) -> &Explanation {
        self.several.as_ref().unwrap_or(&self.worst.explanation)
    }

    pub(super) fn likeliest(&self) -> Option<&Reading> {
        self.explanation().readings.first()
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = &Subject<'p>> {
        std::iter::once(&self.worst).chain(&self.others)
    }

    /// A forecast of the likeliest reading on the wall clock.
    pub(super) fn at(&self, pick: fn(&Reading) -> Option<Forecast>) -> Option<Between> {
        let forecast = pick(self.likeliest()?)?;
        match self.several {
            Some(_) => self.clock.known()?.after(forecast.from_now),
            None => self.worst.at(forecast, self.clock),
        }
    }

    /// `shop/cart-0`
    pub(super) fn label(&self) -> Option<String> {
        let name = self.pod.name.as_deref()?;
        Some(self.pod.namespace.as_ref().map_or(name.to_owned(), |space| format!("{space}/{name}")))
    }

    /// Lower is worse.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        (urgency(self.explanation().verdict), Reverse(self.cells.restarts))
    }
}

fn urgency(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Looping => 0,
        Verdict::NothingFits(_) => 1,
        Verdict::Unclear => 2,
        Verdict::NotRunning => 3,
        Verdict::Quiet => 5,
        _ => 4,
    }
}
