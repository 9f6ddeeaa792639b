//! When a paste was taken.

use crashloop_analysis::explain::Interval;
use crashloop_kernel::Span;
use crashloop_kube::paste::{Activity, Pod, Timestamp};

use crate::error::{Error, Result};
use crate::render::words;

/// A paste with no clock is taken to be no older than this beyond its newest timestamp.
pub(super) const FRESH: Span = Span::from_secs(600);
/// `--now` may be behind the cluster's clock by this much.
const SKEW: Span = Span::from_secs(60);

/// A moment that is known to lie between two others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Between(pub Timestamp, pub Timestamp);

/// When the paste was taken, and how that is known.
#[derive(Clone, Copy, Debug)]
pub(super) enum Clock {
    Given(Timestamp),
    /// From the ages in its events or in a row beside it.
    Derived(Between),
    /// Not before this, its newest timestamp.
    After(Timestamp),
    Unknown,
}

impl Clock {
    pub(super) fn of(pod: &Pod, given: Option<Timestamp>) -> Self {
        let newest = pod.newest_timestamp();
        let derived = pod.described.map(|(a, b)| Between(a, b)).or_else(|| from_row(pod));
        match (given, newest, derived) {
            (Some(now), ..) => Self::Given(now),
            (None, Some(newest), Some(Between(earliest, latest))) if latest >= newest => {
                Self::Derived(Between(earliest.max(newest), latest))
            }
            (None, Some(newest), _) => Self::After(newest),
            (None, None, _) => Self::Unknown,
        }
    }

    /// The time of the paste, unless it is only a guess.
    pub(super) fn known(self) -> Option<Between> {
        match self {
            Self::Given(now) => Some(Between(now, now)),
            Self::Derived(between) => Some(between),
            Self::After(_) | Self::Unknown => None,
        }
    }

    /// How long before the paste `then` was.
    pub(super) fn since(self, then: Timestamp) -> Option<Interval> {
        let Between(earliest, latest) = match self {
            Self::After(newest) => Between(newest, newest.after(FRESH)?),
            _ => self.known()?,
        };
        let since = |now: Timestamp| now.since(then).unwrap_or_default();
        Some(Interval::new(since(earliest), since(latest) + Span::SECOND))
    }

    /// What was assumed, if anything.
    pub(super) fn assumption(self) -> Option<String> {
        match self {
            Self::Derived(between) => Some(format!(
                "By the ages in it, the paste was taken at {}; --now sets that.",
                between.shown(None)
            )),
            Self::After(newest) => Some(format!(
                "The paste has no clock, so it is assumed to be from the {FRESH} after {}, its \
                 newest timestamp. --now sets the time; for live output, use --now now.",
                Between(newest, newest).shown(None)
            )),
            Self::Given(_) | Self::Unknown => None,
        }
    }
}

/// A row of the same wait, pasted beside a description, dates it.
fn from_row(pod: &Pod) -> Option<Between> {
    let row = pod.rows.last().filter(|row| row.status.activity() == Activity::BackingOff)?;
    let ago = row.ago.filter(|_| pod.restarts() == Some(row.restarts))?;
    let exit = pod.counted().filter_map(|container| container.newest_exit()?.finished).max()?;
    Some(Between(exit.after(ago.value)?, exit.after(ago.value + ago.step)?))
}

impl Between {
    pub(super) fn after(self, wait: Interval) -> Option<Self> {
        Some(Self(self.0.after(wait.low)?, self.1.after(wait.high)?))
    }

    /// `10:11:12 to 10:11:44 +01:00`, with the date unless it is that of `today`.
    pub(super) fn shown(self, today: Option<Timestamp>) -> String {
        let Self(first, last) = self;
        let at = |moment: Timestamp, before: Option<Timestamp>| match before
            .is_some_and(|before| before.in_zone_of(moment).date() == moment.date())
        {
            true => moment.time(),
            false => format!("{} {}", moment.date(), moment.time()),
        };
        let start = at(first, today);
        let end =
            if last == first { start.clone() } else { at(last.in_zone_of(first), Some(first)) };
        format!("{} {}", words::range(start, end), first.zone())
    }
}

/// Refuses a `--now` from before something that the paste reports.
pub(super) fn check(now: Option<Timestamp>, newest: Option<Timestamp>) -> Result<()> {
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
