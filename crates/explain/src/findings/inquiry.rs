//! Weighs all that a paste says about one pod together.

use std::cmp::Reverse;

use crate::evidence::node_clocks::NodeTime;
use crate::infer::JobEvidence;
use crate::infer::{
    Evidence, Explainer, Explanation, Interval, Kind, NodeFault, ObservedState, Reading, Verdict,
};
use crate::paste::{Activity, ContainerDetail, JobDetail, Owner, Pod, State, Timestamp};
use crashloop_analysis::{Error, Result};
use crashloop_kernel::{Exit, ScenarioError, Span};

use crate::evidence::clock::Clock;
use crate::evidence::events::{self, Events};
use crate::evidence::statuses;
use crate::findings::finding::{Cells, Finding, JobLimit, Subject};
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
    /// Whether a pod that was created with it, and has its count, is looping.
    pub has_looping_sibling: bool,
    /// For a pod straight from the cluster: the time on its node.
    pub node_time: Option<NodeTime>,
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
        Self {
            explainer,
            now,
            target,
            node_fault: None,
            jobs: &[],
            has_looping_sibling: false,
            node_time: None,
            ignores_age: false,
        }
    }

    pub(crate) fn about<'p>(self, pod: &'p Pod) -> Result<Finding<'p>> {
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
        let job = self.job_limit(&finding).map_err(|error| Error::input("the pod's Job", error))?;
        Ok(Finding { job, ..finding })
    }

    fn weigh<'p>(self, pod: &'p Pod) -> Finding<'p> {
        let clock = match (self.node_time, Clock::of(pod, self.now)) {
            (Some(NodeTime::About(now)), _) => Clock::Given(now),
            (Some(NodeTime::NotBefore(newest)), _) => Clock::After(newest),
            (None, clock) => clock,
        };
        if pod.containers.is_empty()
            && !pod.events.is_empty()
            && (Events { pod, container: "", clock }).are_later_than_row()
        {
            return Finding {
                conflict: Some(ExplainNote::EventsAreNewer),
                ..self.about_events(pod, clock)
            };
        }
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
            latest.age = None;
            evidence.exit_age = None;
        }
        // `Init:0/1` also stands for an init container that has not been created yet.
        if latest.init
            && latest.restarts == Some(0)
            && latest.shown == ObservedState::Running
            && events.is_blocked()
        {
            latest.shown = ObservedState::Other;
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
                evidence = timed;
                explanation = weighed;
            }
        }
        let is_still_down = evidence.latest.unready > Some(0) && events.has_just_backed_off();
        if (self.has_looping_sibling || is_still_down) && explanation.verdict == Verdict::Unclear {
            explanation.verdict = Verdict::Looping;
        }
        let worst = Subject { events, detail, evidence, explanation, exit_at: None };
        let cells = Cells::of_last_row(pod).unwrap_or_default();
        Finding { conflict, ..self.finding(cells, worst, Vec::new()) }
    }

    /// `None` if the pod has no container with a status.
    fn about_containers<'p>(self, pod: &'p Pod, mut clock: Clock) -> Option<Finding<'p>> {
        let is_up = pod.counted().all(|c| matches!(c.state, Some(State::Running(_))));
        if let (Clock::After(own), Some(newest), true) =
            (clock, pod.listed_after, is_up && self.node_time.is_none())
        {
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
            (explanation.verdict.urgency(), is_bare, Reverse(evidence.latest.restarts))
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
        let is_live = self.node_time.is_some();
        Finding {
            pod,
            cells,
            clock,
            is_live,
            target: self.target,
            worst,
            others,
            several: None,
            conflict: None,
            job: None,
        }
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
        let own = reading.next_restart.from_now;
        let rows_own = by_row.next_restart.from_now;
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

    /// A Job's pod that is restarted in place lives only as long as its Job.
    fn job_limit(
        self,
        finding: &Finding<'_>,
    ) -> std::result::Result<Option<JobLimit>, ScenarioError> {
        let pod = finding.pod;
        let name = match &pod.owner {
            Some(Owner::Job(name)) => Some(name.as_str()),
            Some(_) => None,
            None => pod.name.as_deref().and_then(name::scheduled_job),
        };
        let restarts_in_place = finding.outlook().is_some_and(|reading| reading.kind != Kind::Pull);
        let Some(name) = name.filter(|_| restarts_in_place) else { return Ok(None) };
        let is_its = |job: &&JobDetail| {
            job.name.as_deref() == Some(name)
                && job.namespace.as_ref().zip(pod.namespace.as_ref()).is_none_or(|(a, b)| a == b)
        };
        let job = self.jobs.iter().find(is_its);
        let spec = job.map(|job| job.spec.clone()).unwrap_or_default();
        let age = job.and_then(|job| finding.clock.since(job.started?));
        let deadline = spec
            .active_deadline
            .zip(age)
            .map(|(all, age)| Interval::new(all - age.high, all - age.low));
        let is_shared = spec.width() > 1;
        let restarts = JobEvidence::new(spec, self.explainer.newest_version()).restart_limit()?;
        let reached = Self { target: restarts, ..self }
            .weigh(pod)
            .outlook()
            .and_then(|reading| reading.target);
        let is_assumed = job.is_none_or(|job| !job.states_limit);
        Ok(Some(JobLimit { restarts, is_assumed, is_shared, reached, deadline }))
    }
}

/// Whether the last row shows a later state than the description, or the same with a better clock.
fn is_row_newer(pod: &Pod, clock: Clock) -> bool {
    let Some(row) = pod.rows.last() else { return false };
    let was_running = pod.status().is_some_and(|status| status.activity() == Activity::Running);
    let has_exited = was_running && row.status.activity() != Activity::Running;
    let is_vague = clock.known().is_none_or(|now| now.width() > VAGUE);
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
