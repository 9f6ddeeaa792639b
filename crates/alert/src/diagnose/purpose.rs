//! Tells a rule that misses this loop from one that is meant for something else.

use crashloop_kernel::{Container, CreateFailure, Exit};

use super::replay::Replay;
use crate::metrics::{Field, Metric};
use crate::promql::{Comparison, Kind, Node, Operator, Selector, SetOperator};

/// The reasons that a container's status can have. Any other is a mistake, and no purpose.
const WAIT_REASONS: [&str; 9] = [
    "CrashLoopBackOff",
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "CreateContainerConfigError",
    "CreateContainerError",
    "RunContainerError",
    "ContainerCreating",
    "PodInitializing",
];
const EXIT_REASONS: [&str; 7] = [
    "Error",
    "OOMKilled",
    "StartError",
    "ContainerCannotRun",
    "DeadlineExceeded",
    "Evicted",
    "Completed",
];

/// What a silent rule is meant for, if not for this failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Purpose {
    /// Workloads of another kind, such as `Job`.
    OtherKind(&'static str),
    /// Workloads with other names or labels.
    OtherWorkload,
    /// Another kind of failure, such as OOMKilled for a pod that exits with an error.
    OtherFailure,
}

impl Purpose {
    /// `other-kind`, `other-workload` or `other-failure`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::OtherKind(_) => "other-kind",
            Self::OtherWorkload => "other-workload",
            Self::OtherFailure => "other-failure",
        }
    }

    /// What keeps the rule from having anything to do with this trial, if anything does.
    pub(crate) fn of(replay: &Replay) -> Option<Self> {
        let root = &replay.plan.node;
        let is_steady = root.selectors().all(|one| one.metric.is_steady()) && !root.reads_clock();
        Self::of_node(root, replay).or(is_steady.then_some(Self::OtherFailure))
    }

    fn of_node(node: &Node, replay: &Replay) -> Option<Self> {
        let of = |node| Self::of_node(node, replay);
        let rhythm = &replay.rhythm;
        match &node.kind {
            Kind::Instant(selector) | Kind::Window { selector, .. } => {
                Self::of_selector(selector, replay)
            }
            // It waits for an object to be deleted.
            Kind::Absent { vector, .. } if vector.children().next().is_none() => {
                let is_of_object = vector.selectors().all(|one| !one.metric.has("reason"));
                (is_of_object && std::ptr::eq(node, &replay.plan.node))
                    .then_some(Self::OtherFailure)
            }
            Kind::Absent { .. } => None,
            Kind::Set { operator: SetOperator::Unless, left, .. } => of(left),
            Kind::Set { operator: SetOperator::Or, left, right, .. } => {
                Some(of(left)?.max(of(right)?))
            }
            Kind::WithNumber {
                operator: Operator::Filter(Comparison::Equal),
                vector,
                number,
                ..
            } if vector.selectors().all(|one| one.metric.field() == Some(Field::LastExitCode)) => {
                let is_other = rhythm.exits().all(|exit| f64::from(exit.code()) != *number);
                of(vector).or(is_other.then_some(Self::OtherFailure))
            }
            _ => node.children().filter_map(of).min(),
        }
    }

    fn of_selector(selector: &Selector, replay: &Replay) -> Option<Self> {
        let Replay { scraped, rhythm, .. } = replay;
        let metric = selector.metric;
        let subject = scraped.subject;
        if let Some(kind) = metric.kind().filter(|_| !metric.is_about(subject)) {
            return Some(Self::OtherKind(kind));
        }
        if selector.contradiction(subject).is_some() {
            return Some(Self::OtherWorkload);
        }
        let accepts_reason = |reason: &str| selector.accepts("reason", reason);
        let is_other = match metric {
            Metric::Container { init: true, .. }
                if scraped.series(metric).is_empty() && subject.is_example =>
            {
                true
            }
            Metric::PHASE => {
                let accepts = |phase| selector.accepts("phase", phase);
                let ends_there = |last: Option<_>| last.is_some_and(|(_, value)| value == 1.0);
                let end = scraped.scrapes.at(scraped.scrapes.count.saturating_sub(1));
                let mut lasts =
                    selector.select(scraped).map(|one| one.samples.last().map(|s| (s.at, s.value)));
                ["Pending", "Failed", "Unknown"].into_iter().any(accepts)
                    && !lasts.any(|last| ends_there(last.filter(|&(at, _)| at == end)))
            }
            Metric::Container { field: Field::WaitingReason, .. } => {
                let own = rhythm.culprit().map_or(&[][..], waiting_reasons);
                WAIT_REASONS.into_iter().any(accepts_reason)
                    && !own.iter().copied().any(accepts_reason)
            }
            Metric::Container { .. } if metric.has("reason") => {
                let mut own = rhythm.exits().map(|exit| exit.reason());
                EXIT_REASONS.into_iter().any(accepts_reason) && !own.any(accepts_reason)
            }
            Metric::Pod(_) if metric.has("reason") => selector.select(scraped).next().is_none(),
            Metric::Pod(_) => scraped.series(metric).is_empty(),
            _ => false,
        };
        is_other.then_some(Self::OtherFailure)
    }
}

/// What a rule on this container's trouble would wait for, even if no scrape finds it.
fn waiting_reasons(culprit: &Container) -> &'static [&'static str] {
    match culprit.obstruction {
        None if culprit.exit == Exit::StartError => &["CrashLoopBackOff", "RunContainerError"],
        None => &["CrashLoopBackOff"],
        Some(CreateFailure::Pull) => &["ErrImagePull", "ImagePullBackOff"],
        Some(_) => &["CreateContainerConfigError"],
    }
}
