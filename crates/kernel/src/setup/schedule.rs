//! A CronJob's due times. They repeat in a cycle, so no calendar is needed to follow them.

use std::sync::Arc;

use crate::Span;

const DAY: Span = Span::from_secs(86_400);

/// When a CronJob is due. `crashloop_kube::manifest::schedule` makes one from its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    text: String,
    due: DueTimes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum DueTimes {
    /// This long after whatever moment is asked about.
    Every(Span),
    /// At each of `times` on each of `days`. Both rise, and count from the start of the `cycle`.
    OnDays { days: Arc<[Span]>, times: Arc<[Span]>, cycle: Span },
}

impl Schedule {
    /// Due each time `interval` has passed, in whole seconds, from the CronJob's creation.
    pub fn every(text: impl Into<String>, interval: Span) -> Self {
        let interval = Span::from_secs(interval.min(Span::LONGEST).as_secs().max(1));
        Self { text: text.into(), due: DueTimes::Every(interval) }
    }

    /// Due on each day for which `days` is true, over and over, at those minutes of the day for
    /// which `is_due_at` is.
    pub fn on_days(
        text: impl Into<String>,
        days: &[bool],
        is_due_at: impl Fn(u64) -> bool,
    ) -> Self {
        let minutes = (0..DAY.as_secs() / 60).filter(|&minute| is_due_at(minute));
        let times: Arc<[Span]> = minutes.map(|minute| Span::from_secs(minute * 60)).collect();
        let due_days = (0..).zip(days).filter(|&(_, &is_due)| is_due && !times.is_empty());
        let due = DueTimes::OnDays {
            days: due_days.map(|(day, _)| DAY * day).collect(),
            cycle: DAY * days.len() as u64,
            times,
        };
        Self { text: text.into(), due }
    }

    /// The schedule as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The shortest time from one due time to the next, unless it is never due.
    pub fn shortest_interval(&self) -> Option<Span> {
        self.intervals().into_iter().min()
    }

    /// The longest time from one due time to the next, unless it is never due.
    pub fn longest_interval(&self) -> Option<Span> {
        self.intervals().into_iter().max()
    }

    /// The intervals within a due day, and those from each due day to the next.
    fn intervals(&self) -> Vec<Span> {
        let (days, times) = match &self.due {
            DueTimes::Every(interval) => return vec![*interval],
            DueTimes::OnDays { days, times, .. } => (days, times),
        };
        let Some(&last) = times.last().filter(|_| !days.is_empty()) else { return Vec::new() };
        let lasts = days.iter().map(|&day| day + last);
        let overnight = lasts.map(|due| self.next_after(due) - due);
        times.windows(2).map(|pair| pair[1] - pair[0]).chain(overnight).collect()
    }

    /// After this long it repeats.
    pub(crate) fn cycle(&self) -> Span {
        let (DueTimes::Every(cycle) | DueTimes::OnDays { cycle, .. }) = self.due;
        cycle
    }

    /// The first due time later than `at`, or [`Span::FOREVER`]. Both count from a cycle's start.
    pub(crate) fn next_after(&self, at: Span) -> Span {
        let (days, times, cycle) = match &self.due {
            DueTimes::Every(interval) => return Span::from_secs(at.as_secs()) + *interval,
            DueTimes::OnDays { days, times, cycle } => (days, times, *cycle),
        };
        let (Some(&first_day), Some(&first), Some(&last)) =
            (days.first(), times.first(), times.last())
        else {
            return Span::FOREVER;
        };
        let began = cycle * at.count(cycle);
        match days.get(days.partition_point(|&day| began + day + last <= at)) {
            Some(&day) => {
                let passed = times.partition_point(|&time| began + day + time <= at);
                began + day + times.get(passed).copied().unwrap_or(last)
            }
            None => began + cycle + first_day + first,
        }
    }
}
