//! When a paste was taken.

use crate::infer::Interval;
use crate::paste::{Activity, Moment, Pod, Printed, Timestamp};
use crashloop_kernel::Span;

use crate::answer::Between;
use crate::note::ExplainNote;
use crate::words::times::{clock_times, interval};
use crashloop_analysis::{Error, Result};

/// A paste with no clock is taken to be no older than this beyond its newest timestamp.
const FRESH: Span = Span::from_secs(600);
/// `--now` may be behind the cluster's clock by this much.
const SKEW: Span = Span::from_secs(60);

/// When the paste was taken, and how that is known.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Clock {
    Given(Timestamp),
    /// From the ages in the pod's row, and in its events if they agree.
    OfRow(Between),
    /// From the ages in its events.
    OfEvents(Between),
    /// Not before this, its newest timestamp.
    After(Timestamp),
    Unknown,
}

impl Clock {
    pub(crate) fn of(pod: &Pod, given: Option<Timestamp>) -> Self {
        let Some(newest) = pod.newest_timestamp().filter(|_| given.is_none()) else {
            return given.map_or(Self::Unknown, Self::Given);
        };
        let possible = |Between { low, high }| Between { low: low.max(newest), high }.checked();
        let events = pod.described.and_then(|(low, high)| possible(Between { low, high }));
        match (of_row(pod).and_then(possible), events) {
            (Some(row), Some(events)) if events.low > row.high => Self::OfEvents(events),
            (Some(row), events) => {
                let both = events.and_then(|events| {
                    Between { low: row.low.max(events.low), high: row.high.min(events.high) }
                        .checked()
                });
                Self::OfRow(both.unwrap_or(row))
            }
            (None, Some(events)) => Self::OfEvents(events),
            (None, None) => Self::After(newest),
        }
    }

    /// The time of the paste, unless it is only a guess.
    pub(crate) fn known(self) -> Option<Between> {
        match self {
            Self::Given(now) => Some(Between::at(now)),
            Self::OfRow(between) | Self::OfEvents(between) => Some(between),
            Self::After(_) | Self::Unknown => None,
        }
    }

    /// How long before the paste `then` was.
    pub(crate) fn since(self, then: Timestamp) -> Option<Interval> {
        let Between { low, high } = match self {
            Self::After(newest) => Between { low: newest, high: newest.after(FRESH)? },
            // The machine's clock is cut to the second, as the API's times are.
            Self::Given(now) => Between { low: now, high: now.after(Span::SECOND)? },
            _ => self.known()?,
        };
        let since = |now: Timestamp| now.since(then).unwrap_or_default();
        Some(Interval::new(since(low), since(high)))
    }

    /// How long before the paste an event was.
    pub(crate) fn age_of(self, moment: Option<Moment>) -> Option<Interval> {
        match moment? {
            Moment::Ago(age) => Some(interval(age)),
            Moment::At(then) => self.since(then),
        }
    }

    /// What was assumed, if anything.
    pub(crate) fn assumption(self) -> Option<ExplainNote> {
        match self {
            Self::OfEvents(between) => Some(ExplainNote::TakenAt(clock_times(between, None))),
            Self::After(newest) => {
                Some(ExplainNote::TakenSoonAfter(clock_times(Between::at(newest), None)))
            }
            Self::Given(_) | Self::OfRow(_) | Self::Unknown => None,
        }
    }
}

/// A row dates a description that shows the same run or the same wait.
fn of_row(pod: &Pod) -> Option<Between> {
    let row = pod.rows.last().filter(|row| pod.restarts() == Some(row.restarts))?;
    let after = |then: Timestamp, age: Printed| Between::at(then).after(interval(age));
    let is_same = pod.status().is_some_and(|status| status.activity() == row.status.activity());
    let exits = pod.counted().filter_map(|container| match row.status.activity() {
        _ if is_same => container.last.as_ref()?.finished,
        Activity::BackingOff => container.newest_exit()?.finished,
        _ => None,
    });
    match row.ago {
        Some(ago) => after(exits.max()?, ago),
        None => after(pod.created?, row.age?),
    }
}

impl Between {
    pub(crate) fn at(moment: Timestamp) -> Self {
        Self { low: moment, high: moment }
    }

    pub(crate) fn after(self, wait: Interval) -> Option<Self> {
        Some(Self { low: self.low.after(wait.low)?, high: self.high.after(wait.high)? })
    }

    fn checked(self) -> Option<Self> {
        Some(self).filter(|_| self.low < self.high)
    }
}

/// Refuses a `--now` from before something that the paste reports.
pub(crate) fn check(now: Option<Timestamp>, newest: Option<Timestamp>) -> Result<()> {
    match now.zip(newest) {
        Some((now, newest)) if newest.since(now).is_some_and(|early| early > SKEW) => {
            let problem = format!(
                "{now} is before {newest}, which is in the paste; check the date and the zone"
            );
            Err(Error::input("--now", problem))
        }
        _ => Ok(()),
    }
}
