//! The evidence, in the form in which trajectories are held against it.

use crashloop_kernel::{Exit, Span};

use super::model::{LONG_RUN, SLOW_RUN};
use super::range::Range;
use super::row_constraint::RowConstraint;
use super::{Evidence, Interval, ObservedState, watch};

/// How many of a pod's earlier rows are weighed.
const MOST_EARLIER: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct Constraints {
    pub latest: RowConstraint,
    /// Oldest first.
    pub earlier: Vec<RowConstraint>,
    pub exit_age: Option<Range>,
    /// The shortest and the longest run that was measured.
    pub measured: Option<Interval>,
    /// The mean run times that could have given those.
    pub runs: Option<Range>,
    pub waited: Option<f64>,
    pub started_ago: Option<Range>,
    pub delay: Option<Span>,
    /// Whether the pod may have stopped looping for good and still look like this.
    pub may_have_ended: bool,
}

impl Constraints {
    pub(super) fn new(evidence: &Evidence) -> Self {
        let observations = watch::same_life(evidence);
        // A run of hours is part of a slow loop, or came before the loop.
        let in_a_loop = evidence.runs.iter().filter(|run| run.as_secs_f64() <= SLOW_RUN);
        let timed = in_a_loop.copied().map(Interval::exactly);
        let measured = timed.chain(watch::runs(&observations)).reduce(Interval::hull);

        let mut earlier: Vec<RowConstraint> =
            observations.iter().copied().filter_map(RowConstraint::of).collect();
        earlier.truncate(earlier.len().saturating_sub(1));
        earlier.dedup_by_key(|row| (row.shown, row.restarts));
        earlier.drain(..earlier.len().saturating_sub(MOST_EARLIER));

        let latest = &evidence.latest;
        let completed =
            latest.shown == ObservedState::Exited && evidence.exit == Some(Exit::SUCCESS);
        Self {
            latest: RowConstraint::new(latest, latest.restarts.unwrap_or(0)),
            earlier,
            exit_age: evidence.exit_age.map(|age| Range::point(age.as_secs_f64()).widen(1.0)),
            measured: measured.map(|runs| Range::from(runs).widen(1.0).rounded_out()),
            runs: measured.map(Range::from).map(|runs| {
                // Timestamps are whole seconds, and no two runs are quite alike.
                Range::new(runs.low * 0.9, runs.high * 1.1).widen(1.5)
            }),
            waited: evidence.waited.map(Span::as_secs_f64),
            started_ago: evidence.started_ago.map(Range::from),
            delay: evidence.delay,
            may_have_ended: latest.shown == ObservedState::Running || completed,
        }
    }

    /// What is left of them if the latest runs were unlike the others; `None` if that changes
    /// nothing. The "ago" of an exit holds a whole run, which may have been an unusually long one.
    pub(super) fn if_runs_vary(&self) -> Option<Self> {
        let holds_a_run = self.latest.shown == ObservedState::Exited && !self.may_have_ended;
        let shorter = self
            .latest
            .ago
            .filter(|ago| holds_a_run && ago.low < 2.0 * LONG_RUN)
            .map(|ago| Range { low: ago.low / 3.0, ..ago });
        (self.runs.is_some() || shorter.is_some()).then(|| {
            let latest = RowConstraint { ago: shorter.or(self.latest.ago), ..self.latest };
            Self { latest, runs: None, ..self.clone() }
        })
    }

    /// Whether there is more to go on than one row.
    pub(super) fn are_detailed(&self) -> bool {
        self.measured.is_some() || self.delay.is_some() || !self.earlier.is_empty()
    }

    /// The pod's age at the exit, given that "ago" lies in `ago`.
    pub(super) fn exit_age(&self, ago: Range) -> Option<Range> {
        self.exit_age.or(self.latest.age.map(|age| age - ago))
    }

    pub(super) fn is_dated(&self) -> bool {
        self.exit_age.is_some() || self.latest.age.is_some()
    }
}
