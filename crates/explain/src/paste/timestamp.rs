//! Moments on the wall clock.

use std::fmt;
use std::str::FromStr;

use crashloop_kernel::Span;
use jiff::fmt::{rfc2822, strtime, temporal::Pieces};
use jiff::tz::Offset;
use serde::{Serialize, Serializer};

/// A moment in whole seconds, and the UTC offset in which it was written.
///
/// ```
/// use crashloop_explain::paste::Timestamp;
///
/// let start: Timestamp = "Mon, 04 Mar 2024 10:00:00 +0100".parse()?;
/// let later: Timestamp = "2024-03-04T09:06:12Z".parse()?;
/// assert_eq!(later.since(start).map(|span| span.as_secs()), Some(372));
/// assert_eq!(later.in_zone_of(start).to_string(), "2024-03-04T10:06:12+01:00");
/// # Ok::<(), crashloop_explain::paste::TimestampError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp {
    /// Since the start of 1970, and within jiff's range.
    seconds: i64,
    offset: Offset,
}

/// From the earliest to the latest that a moment can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Between {
    /// The earliest.
    pub low: Timestamp,
    /// The latest.
    pub high: Timestamp,
}

impl Between {
    pub(crate) fn at(moment: Timestamp) -> Self {
        Self { low: moment, high: moment }
    }

    /// From `soonest` after the earliest to `latest` after the latest.
    pub(crate) fn after(self, soonest: Span, latest: Span) -> Option<Self> {
        Some(Self { low: self.low.after(soonest)?, high: self.high.after(latest)? })
    }

    /// What both allow, if anything.
    pub(crate) fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { low: self.low.max(other.low), high: self.high.min(other.high) })
            .filter(|both| both.low < both.high)
    }

    pub(crate) fn width(self) -> Span {
        self.high.since(self.low).unwrap_or_default()
    }
}

/// Why some text is not a [`Timestamp`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a date and time with a zone; write it like 2024-03-04T10:08:00Z, \
     2024-03-04T10:08:00+01:00 or 'Mon, 04 Mar 2024 10:08:00 +0100'"
)]
pub struct TimestampError(String);

impl Timestamp {
    /// This many seconds after the start of 1970, in UTC. `None` beyond the year 9999.
    pub fn from_unix(seconds: i64) -> Option<Self> {
        jiff::Timestamp::from_second(seconds).ok().map(|_| Self { seconds, offset: Offset::UTC })
    }

    /// The time since `earlier`, unless that is later.
    pub fn since(self, earlier: Self) -> Option<Span> {
        u64::try_from(self.seconds - earlier.seconds).ok().map(Span::from_secs)
    }

    /// The moment `span` later. `None` beyond the year 9999.
    pub fn after(self, span: Span) -> Option<Self> {
        let seconds = self.seconds.checked_add_unsigned(span.as_secs())?;
        Some(Self::from_unix(seconds)?.in_zone_of(self))
    }

    /// The moment `span` earlier.
    pub(crate) fn before(self, span: Span) -> Option<Self> {
        Some(Self::from_unix(self.seconds.checked_sub_unsigned(span.as_secs())?)?.in_zone_of(self))
    }

    /// The same moment, written with the offset of `other`.
    pub fn in_zone_of(self, other: Self) -> Self {
        Self { offset: other.offset, ..self }
    }

    /// Its date, as in `2024-03-04`.
    pub(crate) fn date(self) -> String {
        self.civil().date().to_string()
    }

    /// Its time of day, as in `10:06:12`.
    pub(crate) fn time(self) -> String {
        self.civil().time().to_string()
    }

    /// Its offset, as in `+01:00`, or `UTC`.
    pub(crate) fn zone(self) -> String {
        let minutes = self.offset.seconds().unsigned_abs() / 60;
        let sign = if self.offset.is_negative() { '-' } else { '+' };
        if minutes == 0 {
            "UTC".into()
        } else {
            format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
        }
    }

    fn civil(self) -> jiff::civil::DateTime {
        self.offset.to_datetime(jiff::Timestamp::from_second(self.seconds).unwrap_or_default())
    }

    /// Reads a time in a status. The runtime reports 1970 or the year 1 for one that it never had.
    pub(super) fn recorded(text: &str) -> Result<Option<Self>, TimestampError> {
        Ok(Some(text.parse::<Self>()?).filter(|time| time.seconds > 0))
    }
}

impl FromStr for Timestamp {
    type Err = TimestampError;

    /// Reads RFC 3339 as in JSON, RFC 2822 as in `describe`, and what `date -u` prints.
    fn from_str(text: &str) -> Result<Self, TimestampError> {
        let text = text.trim();
        let rfc3339 = || {
            let offset = Pieces::parse(text).ok()?.to_numeric_offset()?;
            Some((text.parse().ok()?, offset))
        };
        let rfc2822 = || {
            let zoned = rfc2822::DateTimeParser::new()
                .relaxed_weekday(true)
                .parse_zoned_datetime(text)
                .ok()?;
            Some((zoned.timestamp(), zoned.offset()))
        };
        let date = || {
            let civil =
                strtime::parse("%a %b %e %H:%M:%S UTC %Y", text).ok()?.to_datetime().ok()?;
            Some((Offset::UTC.to_timestamp(civil).ok()?, Offset::UTC))
        };
        let whole = |(at, offset): (jiff::Timestamp, Offset)| {
            Some(Self { offset, ..Self::from_unix(at.as_second())? })
        };
        let parsed = rfc3339().or_else(rfc2822).or_else(date).and_then(whole);
        parsed.ok_or_else(|| TimestampError(text.chars().take(60).collect()))
    }
}

impl fmt::Display for Timestamp {
    /// RFC 3339.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}T{}{}", self.date(), self.time(), self.zone().replace("UTC", "Z"))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
