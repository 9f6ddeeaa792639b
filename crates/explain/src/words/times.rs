//! Names and times as every part of an explanation writes them.

use crate::infer::Interval;
use crate::paste::{Printed, Timestamp};
use crashloop_kernel::Span;

use crate::answer::{Between, Range};
use crashloop_analysis::output::words;

/// `shop/cart-0`
pub(crate) fn label(namespace: Option<&str>, name: Option<&str>) -> Option<String> {
    let name = name?;
    Some(namespace.map_or_else(|| name.to_owned(), |namespace| format!("{namespace}/{name}")))
}

/// All that a printed time can stand for.
pub(crate) fn interval(time: Printed) -> Interval {
    Interval::new(time.value, time.value + time.step)
}

/// `4s to 16s`
pub(crate) fn times(range: impl Into<Range>) -> String {
    let Range { low, high } = range.into();
    words::range(words::about(low), words::about(high))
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
    let shown = |rate: f64| {
        if rate < 3.0 { format!("{rate:.1}") } else { words::number(rate.round() as u64) }
    };
    words::range(shown(rate.low), shown(rate.high))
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

/// Whether so many of the matching pods agree on the wait that it needs no "probably".
pub(crate) fn is_sure(share: f64) -> bool {
    share >= 0.9
}
