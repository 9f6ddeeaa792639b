//! When a paste was taken.

use std::collections::HashMap;

use crashloop_analysis::{Error, Result};
use crashloop_kernel::Span;

use crate::infer::Interval;
use crate::paste::{Activity, Between, Moment, Pod, Printed, Row, Timestamp};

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
        let possible = |Between { low, high }| {
            Some(Between { low: low.max(newest), high }).filter(|it| it.low < high)
        };
        let events = pod.described.and_then(possible);
        match (pod.rows.last().and_then(|row| of_row(pod, row)).and_then(possible), events) {
            (Some(row), Some(events)) if events.low > row.high => Self::OfEvents(events),
            (Some(row), events) => {
                Self::OfRow(events.and_then(|events| row.overlap(events)).unwrap_or(row))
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
            Moment::Ago(age) => Some(age.into()),
            Moment::At(then) => self.since(then),
        }
    }
}

impl From<Printed> for Interval {
    /// All that a printed time can stand for.
    fn from(time: Printed) -> Self {
        Self::new(time.value, time.value + time.step)
    }
}

/// The API server's time when it printed a table of the same pods. It counts their ages from the
/// timestamps by its own clock, whatever the nodes' clocks read.
pub(crate) fn of_table(pods: &[Pod], table: &[Pod]) -> Option<Between> {
    let by_name: HashMap<_, _> =
        table.iter().map(|pod| ((pod.namespace.as_ref(), pod.name.as_ref()), pod)).collect();
    let times = pods.iter().filter_map(|pod| {
        let listed = by_name
            .get(&(pod.namespace.as_ref(), pod.name.as_ref()))
            .or(by_name.get(&(None, pod.name.as_ref())))?;
        of_row(pod, listed.rows.last().filter(|row| row.ago.is_some() || pod.node_lag == 0)?)
    });
    times.min_by_key(|between| between.width())
}

/// A row dates a description that shows the same run or the same wait.
fn of_row(pod: &Pod, row: &Row) -> Option<Between> {
    pod.restarts().filter(|&restarts| restarts == row.restarts)?;
    let after =
        |then: Timestamp, age: Printed| Between::at(then).after(age.value, age.value + age.step);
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

/// Refuses a `--now` from before something that the paste reports.
pub(crate) fn check(now: Option<Timestamp>, newest: Option<Timestamp>) -> Result<()> {
    match now.zip(newest) {
        Some((now, newest)) if newest.since(now).is_some_and(|early| early > SKEW) => {
            let problem = format!(
                "{now} is before {newest}, which is in the paste; check the date and the zone"
            );
            Err(Error::flag("now", problem))
        }
        _ => Ok(()),
    }
}
