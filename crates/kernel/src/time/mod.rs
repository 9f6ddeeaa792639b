//! The virtual clock: whole milliseconds, saturating at "never".

mod text;

use std::fmt;
use std::ops::{Add, Mul, Sub};

pub use text::SpanError;

/// A length of time, in whole milliseconds.
///
/// It parses what Go, kubectl and Prometheus print, and a bare number of seconds.
///
/// ```
/// use crashloop_kernel::Span;
///
/// let span: Span = "1.5h".parse()?;
/// assert_eq!(span, Span::from_secs(5400));
/// assert_eq!(span.to_string(), "1h30m");
/// # Ok::<(), crashloop_kernel::SpanError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u64);

impl Span {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// One second.
    pub const SECOND: Self = Self(1000);
    /// The longest time that can be parsed or drawn: 100 years.
    pub const LONGEST: Self = Self::from_secs(100 * 365 * 86_400);
    /// A span that does not end. Arithmetic saturates here.
    pub const FOREVER: Self = Self(u64::MAX);

    /// A span of whole milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    /// A span of whole seconds.
    pub const fn from_secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1000))
    }

    /// The nearest span to `secs`; zero if that is negative or not a number.
    pub fn from_secs_f64(secs: f64) -> Self {
        Self((secs * 1000.0).round() as u64)
    }

    /// The length in milliseconds.
    pub const fn as_millis(self) -> u64 {
        self.0
    }

    /// The length in whole seconds, rounded down.
    pub const fn as_secs(self) -> u64 {
        self.0 / 1000
    }

    /// The length in seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    /// How many whole times `step` fits, or 0 if `step` is zero.
    pub fn count(self, step: Self) -> u64 {
        self.0.checked_div(step.0).unwrap_or(0)
    }
}

/// A moment on the virtual clock, which starts when the first pod is created.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(u64);

impl Instant {
    /// The creation of the first pod.
    pub const ZERO: Self = Self(0);
    /// A moment that never comes. Arithmetic saturates here.
    pub const NEVER: Self = Self(u64::MAX);

    pub(crate) const LAST: Self = Self(u64::MAX - 1);

    /// The moment at which the first pod is this old.
    pub const fn at(age: Span) -> Self {
        Self(age.0)
    }

    /// The time since the first pod was created.
    pub const fn elapsed(self) -> Span {
        Span(self.0)
    }

    /// The time since the first pod was created, in seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.elapsed().as_secs_f64()
    }
}

macro_rules! saturating {
    ($($trait:ident::$method:ident($left:ty, $right:ty) -> $out:ident by $by:ident;)*) => {$(
        impl $trait<$right> for $left {
            type Output = $out;

            #[inline]
            fn $method(self, other: $right) -> $out {
                $out(self.0.$by(other.0))
            }
        }
    )*};
}

saturating! {
    Add::add(Span, Span) -> Span by saturating_add;
    Sub::sub(Span, Span) -> Span by saturating_sub;
    Add::add(Instant, Span) -> Instant by saturating_add;
    Sub::sub(Instant, Span) -> Instant by saturating_sub;
    Sub::sub(Instant, Instant) -> Span by saturating_sub;
}

impl Mul<u64> for Span {
    type Output = Self;

    #[inline]
    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl fmt::Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::NEVER { f.pad("never") } else { self.elapsed().fmt(f) }
    }
}

impl fmt::Debug for Instant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{self}")
    }
}

/// Something that happens every `PERIOD` milliseconds. Its ticks are computed, never queued.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ticker<const PERIOD: u64> {
    /// How far into a period the clock starts.
    offset: u64,
}

impl<const PERIOD: u64> Ticker<PERIOD> {
    pub(crate) const PERIOD: Span = Span(PERIOD);

    pub(crate) fn new(offset: Span) -> Self {
        Self { offset: offset.0 }
    }

    /// The time from the latest tick to `now`.
    #[inline]
    pub(crate) fn since_tick(self, now: Instant) -> Span {
        Span(now.0.wrapping_add(self.offset) % PERIOD)
    }

    /// The first tick later than `now`.
    #[inline]
    pub(crate) fn after(self, now: Instant) -> Instant {
        // Each tick of a wait follows from the last, so this is written for a short dependency chain.
        match now.0.checked_add(2 * PERIOD) {
            Some(_) => Instant((now.0 + self.offset) / PERIOD * PERIOD + (PERIOD - self.offset)),
            None => Instant::NEVER,
        }
    }
}
