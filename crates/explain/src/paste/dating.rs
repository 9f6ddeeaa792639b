//! When a pod was described. `describe` prints no clock, but its events have ages.

use crashloop_kernel::Span;

use super::{Between, Event, EventKind, Moment, Pod, Printed, Timestamp};

/// The kubelet turns to a new pod's first image within this time, unless a volume holds it up.
const FIRST_PULL: Span = Span::from_secs(5);

/// The earliest and the latest moment at which the ages in a pod's events were printed.
pub(super) fn described(pod: &Pod) -> Option<Between> {
    let newest = pod.newest_timestamp();
    let is_possible = |between: &Between| Some(between.high) >= newest;
    let known = pod.events.iter().filter_map(|event| {
        Some(after(happened(pod, event)?, event.last?.ago()?, Span::ZERO)?).filter(is_possible)
    });
    known.reduce(narrowed).or_else(|| by_first_pull(pod).filter(is_possible))
}

/// The time of an event's last occurrence, if a timestamp gives it.
fn happened(pod: &Pod, event: &Event) -> Option<Timestamp> {
    match event.kind {
        EventKind::Scheduled => pod.created,
        EventKind::Started => {
            let mut named = pod.containers.iter().filter(|c| event.may_be_about(&c.spec.name));
            let (container, None) = (named.next()?, named.next()) else { return None };
            // The count soon falls behind, and then the age is not that of the newest start.
            let is_newest = container.restarts? == event.count?.checked_sub(1)?;
            container.started().or(container.last.as_ref()?.started).filter(|_| is_newest)
        }
        _ => None,
    }
}

/// The Scheduled event expires after an hour, but one that keeps recurring keeps its first time.
fn by_first_pull(pod: &Pod) -> Option<Between> {
    let has_init = pod.containers.iter().any(|container| container.is_finished_init());
    let pulls = pod.events.iter().filter(|event| event.kind == EventKind::Pulled && !has_init);
    let ages = pulls.filter_map(|event| event.first.and_then(Moment::ago));
    after(pod.created?, ages.max_by_key(|age| age.value)?, FIRST_PULL)
}

fn after(happened: Timestamp, age: Printed, slack: Span) -> Option<Between> {
    Between::at(happened).after(age.value, age.value + age.step + slack)
}

/// What both allow, or else the narrower.
fn narrowed(a: Between, b: Between) -> Between {
    a.overlap(b).unwrap_or(std::cmp::min_by_key(a, b, |between| between.width()))
}
