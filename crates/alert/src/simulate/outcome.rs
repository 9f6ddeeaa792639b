//! What is kept of one rule in one trial, with whether Alertmanager tells anyone.

use std::ops::Range;

use crashloop_kernel::{Instant, Span};

use super::plan::Run;
use super::states::{State, stretches};
use crate::metrics::Scraped;
use crate::monitoring::{Monitoring, Ticks};

/// A `group_wait` of whole intervals ends just as an evaluation's result arrives. Prometheus 2.42
/// and Alertmanager 0.28 ended the wait first in 25 of 80 such ties.
const WAIT_ENDS_FIRST: f64 = 25.0 / 80.0;

/// Its times count from the subject's onset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub first: Option<Instant>,
    pub firings: u32,
    pub lapses: bool,
    /// The longest time from the first to the last evaluation of an unbroken stretch that holds.
    pub longest_hold: Option<Span>,
    pub is_late: bool,
    /// The first notification.
    pub notified: Option<Instant>,
    /// The same if every tie ended in a notification, and if none did.
    pub possibly_notified: Option<Instant>,
    pub surely_notified: Option<Instant>,
    pub is_unsent: bool,
    /// The fix and the last clearing, which may be never, if it is firing at the fix or later.
    pub fixed_and_cleared: Option<(Instant, Instant)>,
}

impl Outcome {
    pub(crate) fn of(run: &Run, scraped: &Scraped, monitoring: &Monitoring) -> Self {
        let Run { ticks, ref columns, ref states } = *run;
        let spells = || stretches(states, |&state| state == State::Firing);
        let ends = || spells().map(|spell| end_of(&spell, ticks));
        let holds = columns.iter().flat_map(|column| stretches(&column.values, Option::is_some));
        let holds = holds.map(|hold| ticks.instant(hold.end - 1) - ticks.instant(hold.start));

        let first = spells().next().map(|spell| ticks.instant(spell.start));
        let failing_until = scraped.failing_until();
        let has_recovered = scraped.trial.ready_for_good().is_some_and(|at| first > Some(at));
        let since_onset = |at: Instant| Instant::at(at - Instant::at(scraped.subject.onset));
        let notification = |is_told: &dyn Fn(Tie) -> bool| match monitoring.group_wait {
            Some(wait) => first_notification(spells(), ticks, wait, is_told).map(since_onset),
            None => first.map(since_onset),
        };
        let in_time = |at: &Instant| at.elapsed() <= monitoring.until;
        let notified = notification(&|Tie { tick, clears }| {
            scraped.phases.happens(WAIT_ENDS_FIRST, tick) == clears
        });
        let fixed_at = scraped.trial.summary().fixed_at;
        Self {
            first: first.map(since_onset),
            firings: spells().count() as u32,
            lapses: ends().any(|end| end < failing_until),
            longest_hold: holds.max(),
            is_late: failing_until > Instant::ZERO && has_recovered,
            notified: notified.filter(in_time),
            possibly_notified: notification(&|_| true).filter(in_time),
            surely_notified: notification(&|_| false).filter(in_time),
            is_unsent: first.is_some() && notified.is_none(),
            fixed_and_cleared: fixed_at
                .and_then(|fix| Some((fix, ends().last()?)))
                .filter(|(fix, end)| end >= fix),
        }
    }
}

fn end_of(spell: &Range<usize>, ticks: Ticks) -> Instant {
    if spell.end < ticks.count { ticks.instant(spell.end) } else { Instant::NEVER }
}

/// Alertmanager's wait ends at the very evaluation at which the rule clears, or fires again.
struct Tie {
    tick: usize,
    clears: bool,
}

/// Alertmanager sends what is firing when the wait is over, and forgets an empty group.
fn first_notification(
    mut spells: impl Iterator<Item = Range<usize>>,
    ticks: Ticks,
    wait: Span,
    is_told: &dyn Fn(Tie) -> bool,
) -> Option<Instant> {
    let mut waiting_until = None;
    spells.find_map(|spell| {
        let start = ticks.instant(spell.start);
        let end = end_of(&spell, ticks);
        let still_waits = |&flush: &Instant| {
            flush > start || flush == start && is_told(Tie { tick: spell.start, clears: false })
        };
        let flush = waiting_until.filter(still_waits).unwrap_or(start + wait);
        waiting_until = Some(flush);
        (flush < end || flush == end && is_told(Tie { tick: spell.end, clears: true }))
            .then_some(flush)
    })
}
