//! A loop's own numbers, for explanations.

use crashloop_kernel::{Container, Event, EventKind, Exit, Instant, Scenario, Span, Tracker};

/// What one container did in one trial, across the pods of one slot.
#[derive(Clone, Debug, Default)]
struct Record {
    failures: usize,
    exits: Vec<Exit>,
    restarts: Vec<Instant>,
    runs: Vec<Span>,
    waits: Vec<Span>,
}

/// Gathers the runs and restarts of one trial, and speaks of the container that fails most.
#[derive(Debug)]
pub(super) struct Rhythm<'s> {
    scenario: &'s Scenario,
    /// What happens before this is no part of the loop.
    onset: Instant,
    records: Vec<Record>,
    pods: u32,
    turns_ready: bool,
}

impl<'s> Rhythm<'s> {
    pub(super) fn new(scenario: &'s Scenario, onset: Span) -> Self {
        Self {
            scenario,
            onset: Instant::at(onset),
            records: vec![Record::default(); scenario.containers.len()],
            pods: 0,
            turns_ready: false,
        }
    }

    pub(super) fn observe(&mut self, tracker: &Tracker, event: Event<'_>) {
        self.pods = tracker.pods();
        self.turns_ready |= tracker.ready_since() >= Some(self.onset);
        match event.kind {
            _ if !event.is_followed => {}
            EventKind::Started { container, restart, waited, .. } => {
                let record = &mut self.records[container];
                record.restarts.extend((restart > 0).then_some(event.at));
                record.waits.extend(waited);
            }
            EventKind::Exited { container, exit, ran, .. }
                if tracker.last_failure() == Some(event.at) =>
            {
                let record = &mut self.records[container];
                record.failures += 1;
                record.runs.extend((self.onset + ran <= event.at).then_some(ran));
                record.exits.extend(Some(exit).filter(|exit| !record.exits.contains(exit)));
            }
            EventKind::PullFailed { container, .. } | EventKind::ConfigFailed { container, .. } => {
                self.records[container].failures += 1;
            }
            _ => {}
        }
    }

    fn worst(&self) -> Option<(&Record, &'s Container)> {
        let all = self.records.iter().zip(&self.scenario.containers);
        all.filter(|(record, _)| record.failures > 0).max_by_key(|(record, _)| record.failures)
    }

    /// The container that fails most, if any fails.
    pub(super) fn culprit(&self) -> Option<&'s Container> {
        self.worst().map(|(_, container)| container)
    }

    pub(super) fn is_replaced(&self) -> bool {
        self.pods > 1
    }

    /// Whether the pod is ever Ready.
    pub(super) fn turns_ready(&self) -> bool {
        self.turns_ready
    }

    /// Each way in which some container fails.
    pub(super) fn exits(&self) -> impl Iterator<Item = Exit> {
        self.records.iter().flat_map(|record| record.exits.iter().copied())
    }

    fn restarts(&self) -> &[Instant] {
        self.worst().map_or(&[], |(record, _)| &record.restarts)
    }

    pub(super) fn restart_count(&self) -> usize {
        self.restarts().len()
    }

    fn gaps(&self) -> Vec<Span> {
        self.restarts().windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    pub(super) fn longest_gap(&self) -> Option<Span> {
        self.gaps().into_iter().max()
    }

    pub(super) fn longest_run(&self) -> Option<Span> {
        self.worst()?.0.runs.iter().copied().max()
    }

    pub(super) fn longest_wait(&self) -> Option<Span> {
        self.worst()?.0.waits.iter().copied().max()
    }

    /// Such as "restarts are 5m7s to 5m35s apart", or how few there are.
    pub(super) fn pace(&self) -> String {
        let culprit = self.culprit();
        match (settled(&self.gaps()), self.restarts()) {
            (Some(gaps), _) => format!("restarts are {gaps} apart"),
            (_, [only]) => format!("the one restart comes at {}", whole(only.elapsed())),
            _ if culprit.is_some_and(|container| container.obstruction.is_some()) => {
                "the container is never created and never restarts".into()
            }
            _ if culprit.is_some() && self.is_replaced() => {
                "each failure makes a new pod and no container restarts".into()
            }
            _ => "no container restarts".into(),
        }
    }

    /// Such as "runs last 5s and restarts are 5m7s to 5m35s apart".
    pub(super) fn summary(&self) -> String {
        match self.worst().and_then(|(record, _)| settled(&record.runs)) {
            Some(runs) if self.restart_count() > 0 => {
                format!("runs last {runs} and {}", self.pace())
            }
            _ => self.pace(),
        }
    }
}

/// What some times come to in the later half of a loop: `5s`, `5m7s to 5m35s` or `up to 10m`.
fn settled(times: &[Span]) -> Option<String> {
    let later = &times[times.len() / 2..];
    let (least, most) = (whole(*later.iter().min()?), whole(*later.iter().max()?));
    let longest = whole(*times.iter().max()?);
    Some(match longest.as_millis() <= least.as_millis() / 4 * 5 {
        true if least == most => least.to_string(),
        true => format!("{least} to {longest}"),
        false => format!("up to {longest}"),
    })
}

/// To the nearest second, unless that is none.
pub(super) fn whole(span: Span) -> Span {
    Some(Span::from_secs((span + Span::from_millis(500)).as_secs()))
        .filter(|&whole| whole > Span::ZERO)
        .unwrap_or(span)
}
