//! Inactive, pending and firing (rules/alerting.go).

use std::ops::Range;

use crate::monitoring::{Ticks, millis};
use crate::rules::Rule;

/// The state of an alert. That of a rule is the furthest that any of its alerts has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum State {
    /// The expression gives nothing.
    Inactive,
    /// The expression holds, but has not yet held as long as `for`.
    Pending,
    /// Prometheus sends it to Alertmanager.
    Firing,
}

/// The state at each tick of the alert for one series with these values.
pub(crate) fn states(
    values: &[Option<f64>],
    rule: &Rule,
    ticks: Ticks,
) -> impl Iterator<Item = State> {
    let hold = millis(rule.hold);
    let keep = millis(rule.keep_firing_for);
    let mut state = State::Inactive;
    let mut active_at = 0;
    let mut missed_at = None;
    values.iter().zip(ticks.iter()).map(move |(value, now)| {
        if value.is_some() {
            if state == State::Inactive {
                active_at = now;
            }
            missed_at = None;
            state = if now - active_at >= hold { State::Firing } else { State::Pending };
        } else if state != State::Firing || now - *missed_at.get_or_insert(now) >= keep {
            state = State::Inactive;
        }
        state
    })
}

/// Each unbroken stretch of items for which `holds` is true.
pub(crate) fn stretches<T>(
    items: &[T],
    holds: impl Fn(&T) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + items[next..].iter().position(&holds)?;
        next = start + items[start..].iter().take_while(|item| holds(item)).count();
        Some(start..next)
    })
}
