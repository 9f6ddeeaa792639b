//! What becomes of one source's events about one pod (client-go tools/record/events_cache.go).
//!
//! Each is aggregated, then counted, and only then filtered. So a dropped event is not lost from the
//! count: it shows when the next of its kind gets through.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use crashloop_kernel::{Span, Version};
use serde::Serialize;

const BURST: u64 = 25;
const REFILL: Span = Span::from_secs(300);
const SIMILAR_MESSAGES: usize = 10;
const SIMILAR_WITHIN: Span = Span::from_secs(600);
/// The API server's default `--event-ttl`.
const TIME_TO_LIVE: Span = Span::from_secs(3600);

/// An event's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) enum Severity {
    Normal,
    Warning,
}

/// An event as its source reports it. Equal ones share a count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Notice {
    pub severity: Severity,
    pub container: Option<usize>,
    pub reason: &'static str,
    pub message: Rc<str>,
}

/// An event as the API server holds it.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub notice: Notice,
    pub count: u64,
    pub true_count: u64,
    pub first: Span,
    pub last: Span,
}

type Topic = (Severity, &'static str);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Exact(Notice),
    Combined(Topic),
}

struct Tally {
    count: u64,
    first: Span,
    written: Option<Write>,
}

struct Write {
    /// Orders the writes of one instant.
    serial: u64,
    at: Span,
    count: u64,
    notice: Notice,
}

/// The distinct messages lately seen on one topic.
#[derive(Default)]
struct Similar {
    messages: VecDeque<Rc<str>>,
    last: Span,
}

impl Similar {
    /// Notes a message, and says whether there are now enough to combine them.
    fn overflows(&mut self, now: Span, message: &Rc<str>) -> bool {
        if now - std::mem::replace(&mut self.last, now) > SIMILAR_WITHIN {
            self.messages.clear();
        }
        if !self.messages.contains(message) {
            self.messages.push_back(message.clone());
        }
        // client-go forgets one at random. The oldest keeps the answer repeatable.
        self.messages.len() >= SIMILAR_MESSAGES && self.messages.pop_front().is_some()
    }
}

/// A token bucket, kept as the time at which it is full again.
#[derive(Default)]
struct Bucket {
    full_at: Span,
}

impl Bucket {
    fn take(&mut self, now: Span) -> bool {
        let full_at = self.full_at.max(now) + REFILL;
        let has_token = full_at - now <= REFILL * BURST;
        if has_token {
            self.full_at = full_at;
        }
        has_token
    }
}

/// Times are the pod's age.
pub(super) struct Correlator {
    filters_by_type: bool,
    buckets: BTreeMap<Option<Severity>, Bucket>,
    similar: BTreeMap<Topic, Similar>,
    tallies: BTreeMap<Key, Tally>,
    writes: u64,
}

impl Correlator {
    pub(super) fn new(version: Version) -> Self {
        Self {
            filters_by_type: version.filters_events_by_type(),
            buckets: BTreeMap::new(),
            similar: BTreeMap::new(),
            tallies: BTreeMap::new(),
            writes: 0,
        }
    }

    pub(super) fn record(&mut self, now: Span, notice: &Notice) {
        let topic = (notice.severity, notice.reason);
        let combined = self.similar.entry(topic).or_default().overflows(now, &notice.message);
        let key = if combined { Key::Combined(topic) } else { Key::Exact(notice.clone()) };
        let tally =
            self.tallies.entry(key).or_insert(Tally { count: 0, first: now, written: None });
        tally.count += 1;

        let bucket = self.buckets.entry(self.filters_by_type.then_some(notice.severity));
        if bucket.or_default().take(now) {
            let mut notice = notice.clone();
            if combined {
                notice.message =
                    format!("(combined from similar events): {}", notice.message).into();
            }
            self.writes += 1;
            tally.written =
                Some(Write { serial: self.writes, at: now, count: tally.count, notice });
        }
    }

    /// What the API server still holds at `now`, in the order of the last write.
    pub(super) fn stored(self, now: Span) -> Vec<Record> {
        let live =
            self.tallies.into_values().filter_map(|Tally { count: true_count, first, written }| {
                let Write { serial, at, count, notice } =
                    written.filter(|w| now - w.at < TIME_TO_LIVE)?;
                Some((serial, Record { notice, count, true_count, first, last: at }))
            });
        live.collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Severity::{Normal, Warning};
    use super::*;

    /// The message, count, first and last second of what is stored at `now`.
    fn stored(
        version: &str,
        events: impl IntoIterator<Item = (u64, Severity, String)>,
        now: u64,
    ) -> Vec<(String, u64, u64, u64)> {
        let mut correlator = Correlator::new(version.parse().unwrap());
        for (at, severity, message) in events {
            let notice = Notice { severity, container: None, reason: "R", message: message.into() };
            correlator.record(Span::from_secs(at), &notice);
        }
        let records = correlator.stored(Span::from_secs(now)).into_iter();
        records
            .map(|r| (r.notice.message.to_string(), r.count, r.first.as_secs(), r.last.as_secs()))
            .collect()
    }

    fn each_second(until: u64) -> impl Iterator<Item = (u64, Severity, String)> {
        (0..=until).map(|at| (at, Warning, "a".to_owned()))
    }

    #[test]
    fn after_a_burst_of_25_one_write_in_300_seconds_carries_the_true_count() {
        assert_eq!(stored("1.37", each_second(299), 299), [("a".into(), 25, 0, 24)]);
        assert_eq!(stored("1.37", each_second(599), 599), [("a".into(), 301, 0, 300)]);
        assert_eq!(stored("1.37", each_second(600), 600), [("a".into(), 601, 0, 600)]);
    }

    #[test]
    fn the_types_share_a_bucket_up_to_1_31() {
        let events = || each_second(30).chain([(31, Normal, "b".to_owned())]);
        assert_eq!(stored("1.31", events(), 31).len(), 1);
        assert_eq!(stored("1.32", events(), 31)[1], ("b".into(), 1, 31, 31));
    }

    #[test]
    fn the_tenth_distinct_message_is_combined_unless_600_seconds_passed() {
        let events =
            |gap: u64| (0..12).map(move |n| (if n < 9 { 0 } else { gap }, Normal, format!("m{n}")));
        let combined = stored("1.37", events(600), 600);
        assert_eq!(combined[9..], [("(combined from similar events): m11".into(), 3, 600, 600)]);
        assert_eq!(stored("1.37", events(601), 601).len(), 12);
    }

    #[test]
    fn an_event_expires_an_hour_after_its_last_write_and_returns_with_its_count() {
        assert_eq!(stored("1.37", each_second(5), 3604).len(), 1);
        assert_eq!(stored("1.37", each_second(5), 3605), []);
        let again = each_second(5).chain([(9000, Warning, "a".to_owned())]);
        assert_eq!(stored("1.37", again, 9000), [("a".into(), 7, 0, 9000)]);
    }
}
