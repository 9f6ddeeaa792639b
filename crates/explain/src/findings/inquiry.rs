//! Weighs all that a paste says about one pod together.

use std::cmp::Reverse;

use crate::infer::{
    Evidence, Explainer, Explanation, Interval, Kind, NodeFault, ObservedState, Reading, Verdict,
};
use crate::paste::{Activity, ContainerDetail, JobDetail, Owner, Pod, State, Timestamp};
use crashloop_kernel::{Exit, Job, Span};

use crate::evidence::clock::Clock;
use crate::evidence::events::{self, Events};
use crate::evidence::statuses;
use crate::findings::finding::{Cells, Finding, JobLimit, Subject, urgency};
use crate::note::ExplainNote;
use crate::paste::name;

/// What is asked of a pod, and what the rest of the paste adds.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'e> {
    pub explainer: &'e Explainer,
    pub now: Option<Timestamp>,
    pub target: Option<u32>,
    /// What the other pods show of its node.
    pub node_fault: Option<NodeFault>,
    pub jobs: &'e [JobDetail],
    /// For an age that misleads. A static pod keeps its count when its AGE starts again.
    pub ignores_age: bool,
}

impl<'e> Inquiry<'e> {
    /// About a pod by itself.
    pub(crate) fn new(
        explainer: &'e Explainer,
        now: Option<Timestamp>,
        target: Option<u32>,
    ) -> Self {
        let (node_fault, jobs, ignores_age) = Default::default();
        Self { explainer, now, target, node_fault, jobs, ignores_age }
    }

    pub(crate) fn about<'p>(self, pod: &'p Pod) -> Finding<'p> {
        let mut finding = self.weigh(pod);
        let is_static = pod.owner == Some(Owner::Node)
            || pod.name.as_deref().map(name::of).is_some_and(name::is_control_plane);
        let is_too_young = finding.worst.is_a(Kind::ShorterBackOff)
            || matches!(finding.explanation().verdict, Verdict::NothingFits(_));
        let has_only_events = pod.rows.is_empty() && pod.containers.is_empty();
        let is_unmatched = finding.outlook().is_none_or(|first| first.began.is_some());
        if (is_static && is_too_young) || (has_only_events && is_unmatched) {
            finding = Self { ignores_age: true, ..self }.weigh(pod);
        }
        Finding { job: self.job_limit(&finding), ..finding }
    }

    fn weigh<'p>(self, pod: &'p Pod) -> Finding<'p> {
        let clock = Clock::of(pod, self.now);
        let rows = statuses::of_rows(&pod.rows);
        let described = (!is_row_newer(pod, clock)).then(|| self.about_containers(pod, clock));
        match (described.flatten(), rows) {
            (Some(described), Some(rows)) => self.reconcile(described, rows),
            (Some(described), None) => described,
            (None, Some(rows)) => self.about_rows(pod, rows),
            (None, None) => self.about_events(pod, clock),
        }
    }

    /// Adds what the events and the other pods show.
    fn completed(self, mut evidence: Evidence, events: Events<'_>) -> Evidence {
        events.add_to(&mut evidence);
        let latest = &mut evidence.latest;
        let is_older_than_pod =
            latest.ago.zip(latest.age).is_some_and(|(ago, age)| ago.low > age.high);
        if self.ignores_age || (is_older_than_pod && latest.shown == ObservedState::Running) {
            (latest.age, evidence.exit_age) = (None, None);
        }
        // The codes of a process that was stopped, or whose end the runtime did not see.
        let was_stopped = |exit| matches!(exit, Exit::Code(0 | 2 | 137 | 143 | 255));
        if !evidence.probe_killed && evidence.exit.is_none_or(was_stopped) {
            evidence.node_fault = evidence.node_fault.or(self.node_fault);
        }
        evidence
    }

    /// The last row is "now". Any piece of a description adds the cause, and the times if they fit.
    fn about_rows<'p>(self, pod: &'p Pod, mut evidence: Evidence) -> Finding<'p> {
        let clock = self.now.map_or(Clock::Unknown, Clock::Given);
        let has_exited = |container: &&ContainerDetail| container.newest_exit().is_some();
        let detail = pod.counted().filter(has_exited).max_by_key(|container| container.restarts);
        let name = detail.map_or("", |container| &container.spec.name);
        let events = Events { pod, container: name, clock };
        detail.into_iter().for_each(|container| statuses::add_cause(&mut evidence, container));
        let mut evidence = self.completed(evidence, events);
        let mut explanation = self.explainer.explain(&evidence, self.target);

        let mut conflict = None;
        if detail.is_some() || pod.delay.is_some() {
            let mut timed = evidence.clone();
            detail.into_iter().for_each(|container| statuses::add_times(&mut timed, container));
            if detail.is_none() && timed.latest.shown == ObservedState::BackingOff {
                timed.delay = events.delay();
            }
            let weighed = self.explainer.explain(&timed, self.target);
            if is_strained(&weighed)
                && !is_strained(&explanation)
                && explanation.verdict == Verdict::Looping
            {
                conflict = Some(ExplainNote::DetailsDoNotFitRow);
            } else {
                (evidence, explanation) = (timed, weighed);
            }
        }
        let worst = Subject { events, detail, evidence, explanation, exit_at: None };
        let cells = Cells::of_last_row(pod).unwrap_or_default();
        Finding { conflict, ..self.finding(cells, worst, Vec::new()) }
    }

    /// `None` if the pod has no container with a status.
    fn about_containers<'p>(self, pod: &'p Pod, mut clock: Clock) -> Option<Finding<'p>> {
        let is_up = pod.counted().all(|c| matches!(c.state, Some(State::Running(_))));
        if let (Clock::After(own), Some(newest), true) = (clock, pod.listed_after, is_up) {
            // It has been up at least until the newest thing that happened to any pod of its list.
            clock = Clock::After(newest.in_zone_of(own));
        }
        let unweighed = pod.counted().map(|container| {
            let events = Events { pod, container: &container.spec.name, clock };
            (events, Some(container), statuses::of_container(pod, container, clock))
        });
        self.about_each(unweighed.collect(), Cells::of_containers(pod, clock))
    }

    fn about_events<'p>(self, pod: &'p Pod, clock: Clock) -> Finding<'p> {
        let of = |container| {
            let events = Events { pod, container, clock };
            let by_events = Some(events.alone()).filter(|alone| {
                pod.phase.is_none()
                    || alone.latest.shown != ObservedState::Running
                    || pod.probe_killed
            });
            let by_phase = || pod.phase.as_ref().map(statuses::of_phase);
            (events, None, by_events.or_else(by_phase).unwrap_or_else(|| events.alone()))
        };
        let cells = || Cells { status: pod.phase.clone(), ..Cells::default() };
        let unweighed = events::troubled_containers(pod).into_iter().map(of).collect();
        self.about_each(unweighed, cells()).unwrap_or_else(|| {
            let (events, detail, evidence) = of("");
            let explanation = self.explainer.explain(&evidence, None);
            let worst = Subject { events, detail, evidence, explanation, exit_at: None };
            self.finding(cells(), worst, Vec::new())
        })
    }

    fn about_each<'p>(
        self,
        containers: Vec<(Events<'p>, Option<&'p ContainerDetail>, Evidence)>,
        cells: Cells,
    ) -> Option<Finding<'p>> {
        let (sources, all): (Vec<_>, Vec<_>) = (containers.into_iter())
            .map(|(events, detail, evidence)| ((events, detail), self.completed(evidence, events)))
            .unzip();
        let explanations = self.explainer.explain_containers(&all, self.target);
        let several = Explanation::of_several(&explanations);

        let mut subjects: Vec<_> = (sources.into_iter().zip(all).zip(explanations))
            .map(|(((events, detail), evidence), explanation)| {
                let exit_at = match detail {
                    Some(container) => container.newest_exit().and_then(|run| run.finished),
                    None => events.last_kill_at().filter(|_| evidence.latest.ago.is_some()),
                };
                Subject { events, detail, evidence, explanation, exit_at }
            })
            .collect();
        subjects.sort_by_key(|subject| {
            let Subject { explanation, evidence, .. } = subject;
            // A container that waits for another to start has nothing to say.
            let is_bare = explanation.readings.is_empty();
            (urgency(explanation.verdict), is_bare, Reverse(evidence.latest.restarts))
        });
        let mut subjects = subjects.into_iter();
        let worst = subjects.next()?;
        let others = subjects.filter(Subject::may_loop).collect();
        Some(Finding { several, ..self.finding(cells, worst, others) })
    }

    fn finding<'p>(
        self,
        cells: Cells,
        worst: Subject<'p>,
        others: Vec<Subject<'p>>,
    ) -> Finding<'p> {
        let Events { pod, clock, .. } = worst.events;
        let (several, conflict, job) = Default::default();
        Finding { pod, cells, clock, target: self.target, worst, others, several, conflict, job }
    }

    /// Holds the answer from a description against that from the pod's row, so that more evidence
    /// never widens a range without a word on why.
    fn reconcile<'p>(self, mut described: Finding<'p>, rows: Evidence) -> Finding<'p> {
        let pod = described.pod;
        let is_same_moment = matches!(described.clock, Clock::OfRow(_));
        let alone = self.explainer.explain(&rows, None);
        if matches!(described.explanation().verdict, Verdict::NothingFits(_))
            && !is_strained(&alone)
        {
            let conflict = Some(ExplainNote::DetailsDoNotFitRow);
            return Finding { conflict, ..self.about_rows(pod, rows) };
        }
        if is_same_moment {
            described.cells = Cells::of_last_row(pod).unwrap_or(described.cells);
        }
        let first = described.several.as_mut().unwrap_or(&mut described.worst.explanation);
        let (Some(reading), Some(by_row)) = (first.readings.first_mut(), alone.readings.first())
        else {
            return described;
        };
        let (own, rows_own) = (reading.next_restart.from_now, by_row.next_restart.from_now);
        if own.width() <= rows_own.width() || !reading.goes_on() {
            return described;
        }
        let is_same_loop = reading.delay == by_row.delay && !reading.runs_vary;
        let is_close = own.width() * 2 <= rows_own.width() * 3;
        match own.overlap(rows_own).filter(|_| is_same_loop || is_close) {
            // Two samples of one forecast differ in their tails. Keep the part nearest the row's.
            Some(both) if is_same_moment => {
                let low = both.low.min(own.high - rows_own.width());
                reading.next_restart.from_now = Interval::new(low, low + rows_own.width());
            }
            _ if is_same_moment => described.conflict = Some(ExplainNote::RowAloneMisleads),
            _ if matches!(described.clock, Clock::Given(_)) => {}
            _ => described.conflict = Some(ExplainNote::DescriptionIsNewer),
        }
        described
    }

    /// Under OnFailure, a Job fails when its pod's restarts reach `backoffLimit`.
    fn job_limit(self, finding: &Finding<'_>) -> Option<JobLimit> {
        let Some(Owner::Job(name)) = &finding.pod.owner else { return None };
        finding.outlook().filter(|reading| reading.kind != Kind::Pull)?;
        let is_its = |job: &&JobDetail| {
            job.name.as_ref() == Some(name) && job.namespace == finding.pod.namespace
        };
        let given = self.jobs.iter().find(is_its).and_then(|job| job.backoff_limit);
        let restarts = given.unwrap_or(Job::default().backoff_limit);
        let at_limit = Self { target: Some(restarts), ..self }.weigh(finding.pod);
        let reached = at_limit.outlook().and_then(|reading| reading.target);
        Some(JobLimit { restarts, is_assumed: given.is_none(), reached })
    }
}

/// Whether the last row shows a later state than the description, or the same with a better clock.
fn is_row_newer(pod: &Pod, clock: Clock) -> bool {
    let Some(row) = pod.rows.last() else { return false };
    let was_running = pod.status().is_some_and(|status| status.activity() == Activity::Running);
    let has_exited = was_running && row.status.activity() != Activity::Running;
    let is_vague = clock.known().is_none_or(|now| now.high.since(now.low) > Some(VAGUE));
    let has_state = pod.counted().any(|container| container.state.is_some());
    let is_same_state = was_running == (row.status.activity() == Activity::Running);
    match Some(row.restarts).cmp(&pod.restarts()) {
        std::cmp::Ordering::Equal => {
            has_exited
                || !has_state
                || (is_vague && is_same_state && row.ago.is_some_and(|ago| ago.step < VAGUE))
        }
        order => order.is_gt(),
    }
}

/// A clock that is no closer than this says less than a row's "ago".
const VAGUE: Span = Span::from_secs(10);

/// Whether no loop fits, or only one with an unusual history.
fn is_strained(explanation: &Explanation) -> bool {
    let is_unusual = |reading: &Reading| reading.earlier_restarts > 0 && !reading.kubelet_restarted;
    explanation.readings.first().is_none_or(is_unusual)
}
