//! Times and rates, as every part of an explanation writes them.

use crashloop_analysis::output::words;
use crashloop_kernel::Span;

use crate::infer::{Interval, Range};
use crate::paste::{Between, Timestamp};

/// `4s to 16s`
pub(crate) fn times(range: impl Into<Range>) -> String {
    let Range { low, high } = range.into();
    let shown = |time: f64| match low {
        ..1800.0 => words::about(time),
        // Seconds say nothing about an hour.
        _ => words::about((time / 60.0).round() * 60.0),
    };
    words::range(shown(low), shown(high))
}

/// `in 3m33s to 4m5s`, or `within 20s`
pub(crate) fn from_now(interval: Interval) -> String {
    match interval.low {
        Span::ZERO => format!("within {}", words::about(interval.high.as_secs_f64())),
        _ => format!("in {}", times(interval)),
    }
}

/// `11 to 12`
pub(crate) fn hourly(rate: Range) -> String {
    let shown = |rate: f64| match rate {
        ..0.1 => format!("{rate:.3}"),
        ..1.0 => format!("{rate:.2}"),
        ..2.95 => format!("{rate:.1}"),
        _ => words::number(rate.round() as u64),
    };
    words::range(shown(rate.low), shown(rate.high))
}

/// `11 to 12 restarts an hour`, in the shortest unit that has at least one.
pub(crate) fn rate(per_hour: Range) -> String {
    let (hours, unit) = match per_hour.high {
        1.0.. => (1.0, "an hour"),
        0.042.. => (24.0, "a day"),
        _ => (7.0 * 24.0, "a week"),
    };
    format!("{} restarts {unit}", hourly(Range::new(per_hour.low * hours, per_hour.high * hours)))
}

/// `10:11:12 to 10:11:44 +01:00`, with the date unless it is that of `today`.
pub(crate) fn clock_times(Between { low, high }: Between, today: Option<Timestamp>) -> String {
    let at = |moment: Timestamp, before: Option<Timestamp>| match before
        .is_some_and(|before| before.in_zone_of(moment).date() == moment.date())
    {
        true => moment.time(),
        false => format!("{} {}", moment.date(), moment.time()),
    };
    let start = at(low, today);
    let end = if high == low { start.clone() } else { at(high.in_zone_of(low), Some(low)) };
    format!("{} {}", words::range(start, end), low.zone())
}
