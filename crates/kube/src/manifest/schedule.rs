//! A CronJob's schedule, as robfig/cron reads it for the API server and the CronJob controller.

use crashloop_kernel::{Schedule, Span};
use jiff::civil::{Date, date};

use crate::error::Quoted;

/// Why Kubernetes refuses a schedule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("Kubernetes refuses the schedule {}: {cause}", Quoted(text))]
pub struct ScheduleError {
    text: String,
    cause: String,
}

/// Reads a CronJob's `schedule`. Its clock is taken never to change for daylight saving.
///
/// ```
/// use crashloop_kube::manifest::schedule;
///
/// assert_eq!(schedule("0 1,23 * * *")?.shortest_interval(), Some("2h".parse()?));
/// assert!(schedule("0 0 * * 7").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the API server would refuse it.
pub fn schedule(text: &str) -> Result<Schedule, ScheduleError> {
    let text = text.trim();
    read(text).map_err(|cause| ScheduleError { text: text.to_owned(), cause })
}

fn read(text: &str) -> Result<Schedule, String> {
    let mut words: Vec<_> = text.split_whitespace().collect();
    if text.starts_with("TZ=") || text.starts_with("CRON_TZ=") {
        words.remove(0);
    }
    let [minute, hour, day, month, weekday] = match words[..] {
        ["@every", time] => return interval(time).map(|time| Schedule::every(text, time)),
        ["@yearly" | "@annually"] => ["0", "0", "1", "1", "*"],
        ["@monthly"] => ["0", "0", "1", "*", "*"],
        ["@weekly"] => ["0", "0", "*", "*", "0"],
        ["@daily" | "@midnight"] => ["0", "0", "*", "*", "*"],
        ["@hourly"] => ["0", "*", "*", "*", "*"],
        [name, ..] if name.starts_with('@') => {
            return Err("after @ it knows only hourly, daily, midnight, weekly, monthly, yearly, \
                        annually, and every with a time"
                .to_owned());
        }
        _ => words.as_slice().try_into().map_err(|_| {
            let count = words.len();
            format!("it needs 5 fields (minute, hour, day, month and weekday), and has {count}")
        })?,
    };
    let minutes = MINUTE.read(minute)?;
    let hours = HOUR.read(hour)?;
    let days = due_days(DAY.read(day)?, MONTH.read(month)?, WEEKDAY.read(weekday)?);
    Ok(Schedule::on_days(text, &days, |at| hours.has(at / 60) && minutes.has(at % 60)))
}

/// Go's durations need a unit, and have none above the hour.
fn interval(text: &str) -> Result<Span, String> {
    let is_go = text.ends_with(['h', 'm', 's']) && !text.contains(['d', 'w', 'y']);
    let interval = text.parse().ok().filter(|_| is_go);
    interval.ok_or_else(|| "@every needs a time in h, m or s, such as 1h30m".to_owned())
}

/// Whether each day is due, for as many days as it takes them to repeat.
fn due_days(days: Values, months: Values, weekdays: Values) -> Vec<bool> {
    /// Dates fall on the same weekdays again after 28 years.
    const DAYS_IN_A_CYCLE: usize = 28 * 365 + 7;
    let is_due = |date: Date| {
        let by_day = days.has(date.day().unsigned_abs().into());
        let by_weekday = weekdays.has(date.weekday().to_sunday_zero_offset().unsigned_abs().into());
        let needs_both = days.is_star || weekdays.is_star;
        months.has(date.month().unsigned_abs().into())
            && if needs_both { by_day && by_weekday } else { by_day || by_weekday }
    };
    let cycle = if days.is_star && months.is_star { 7 } else { DAYS_IN_A_CYCLE };
    let dates = std::iter::successors(Some(date(2000, 1, 1)), |date| date.tomorrow().ok());
    dates.take(cycle).map(is_due).collect()
}

/// One of a schedule's five fields.
struct Field {
    name: &'static str,
    least: u64,
    most: u64,
    /// The words for its values, from the least.
    words: &'static [&'static str],
}

const MINUTE: Field = Field { name: "minute", least: 0, most: 59, words: &[] };
const HOUR: Field = Field { name: "hour", least: 0, most: 23, words: &[] };
const DAY: Field = Field { name: "day", least: 1, most: 31, words: &[] };
const MONTH: Field = Field {
    name: "month",
    least: 1,
    most: 12,
    words: &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
};
const WEEKDAY: Field = Field {
    name: "weekday",
    least: 0,
    most: 6,
    words: &["sun", "mon", "tue", "wed", "thu", "fri", "sat"],
};

/// The values that a field names.
#[derive(Clone, Copy, Default)]
struct Values {
    bits: u64,
    is_star: bool,
}

impl Values {
    fn has(self, value: u64) -> bool {
        self.bits >> value & 1 == 1
    }
}

impl Field {
    fn read(&self, text: &str) -> Result<Values, String> {
        let mut values = Values::default();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let (range, step) = match part.split_once('/') {
                Some((range, step)) => (range, Some(self.step(step)?)),
                None => (part, None),
            };
            let (from, to) = match range.split_once('-') {
                _ if matches!(range.split('-').next(), Some("*" | "?")) => {
                    values.is_star |= step.is_none_or(|step| step == 1);
                    (self.least, self.most)
                }
                Some((from, to)) => (self.value(from)?, self.value(to)?),
                None if step.is_some() => (self.value(range)?, self.most),
                None => (self.value(range)?, self.value(range)?),
            };
            if from > to {
                let name = self.name;
                let range = Quoted(range);
                return Err(format!("the {name}s {range} run backwards; write two ranges"));
            }
            (from..=to).step_by(step.unwrap_or(1)).for_each(|value| values.bits |= 1 << value);
        }
        Ok(values)
    }

    fn step(&self, text: &str) -> Result<usize, String> {
        text.parse().ok().filter(|&step| step > 0).ok_or_else(|| {
            format!("the {}'s step must be a whole number above 0, not {}", self.name, Quoted(text))
        })
    }

    fn value(&self, text: &str) -> Result<u64, String> {
        let Self { name, least, most, words } = *self;
        let named = (least..).zip(words).find(|(_, word)| word.eq_ignore_ascii_case(text));
        let value = named.map(|(value, _)| value).or(text.parse().ok());
        value.filter(|value| (least..=most).contains(value)).ok_or_else(|| {
            let hint = if (name, text) == (WEEKDAY.name, "7") { "; Sunday is 0" } else { "" };
            format!("the {name} must be from {least} to {most}, not {}{hint}", Quoted(text))
        })
    }
}
