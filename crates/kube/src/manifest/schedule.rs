//! A CronJob's schedule, as robfig/cron reads it for the CronJob controller.

use crashloop_kernel::Span;
use jiff::civil::{Date, date};

/// When a CronJob makes its Jobs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schedule {
    /// `schedule`, as it is written.
    pub text: String,
    /// `concurrencyPolicy`
    pub concurrency: ConcurrencyPolicy,
    /// `suspend`
    pub is_suspended: bool,
}

/// What a CronJob does when a Job is due and the last one has not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConcurrencyPolicy {
    /// Both run.
    Allow,
    /// The new one waits, or is left out.
    Forbid,
    /// The old one is deleted.
    Replace,
}

const MONTHS: &[&str] =
    &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const MINUTES_IN_A_DAY: u64 = 24 * 60;
/// Dates fall on the same weekdays again after 28 years.
const DAYS_IN_A_CYCLE: usize = 28 * 365 + 7;

impl Schedule {
    /// The shortest time from one Job to the next, leaving aside changes of the clocks. There is
    /// none if the text is not a schedule, or names no date that exists.
    pub fn shortest_interval(&self) -> Option<Span> {
        let words = self.text.split_whitespace();
        let words: Vec<_> = words.skip_while(|word| word.contains("TZ=")).collect();
        let [minute, hour, day, month, weekday] = match words[..] {
            ["@every", time] => return time.parse().ok().map(|time: Span| time.max(Span::SECOND)),
            ["@yearly" | "@annually"] => ["0", "0", "1", "1", "*"],
            ["@monthly"] => ["0", "0", "1", "*", "*"],
            ["@weekly"] => ["0", "0", "*", "*", "0"],
            ["@daily" | "@midnight"] => ["0", "0", "*", "*", "*"],
            ["@hourly"] => ["0", "*", "*", "*", "*"],
            _ => words.try_into().ok()?,
        };
        let (minute, hour) = (Field::read(minute, 0, 59, &[])?, Field::read(hour, 0, 23, &[])?);
        let (day, month) = (Field::read(day, 1, 31, &[])?, Field::read(month, 1, 12, MONTHS)?);
        let weekday = Field::read(weekday, 0, 6, WEEKDAYS)?;

        let is_due = |date: &Date| {
            let by_day = day.has(date.day());
            let by_weekday = weekday.has(date.weekday().to_sunday_zero_offset());
            let needs_both = day.is_star || weekday.is_star;
            month.has(date.month())
                && if needs_both { by_day && by_weekday } else { by_day || by_weekday }
        };
        let dates = std::iter::successors(Some(date(2000, 1, 1)), |date| date.tomorrow().ok());
        let due_days = (0..).zip(dates.take(DAYS_IN_A_CYCLE)).filter(|(_, date)| is_due(date));
        let days = least_gap(due_days.map(|(number, _)| number))?;

        let times = || hour.values().flat_map(|hour| minute.values().map(move |at| hour * 60 + at));
        let first_of_next_day = days * MINUTES_IN_A_DAY + times().next()?;
        least_gap(times().chain([first_of_next_day])).map(|minutes| Span::from_secs(minutes * 60))
    }
}

/// The least difference between neighbours in a rising series.
fn least_gap(mut series: impl Iterator<Item = u64>) -> Option<u64> {
    let (mut last, mut least) = (series.next()?, None);
    for next in series {
        let gap = next - std::mem::replace(&mut last, next);
        least = Some(gap.min(least.unwrap_or(gap)));
        if gap == 1 {
            break;
        }
    }
    least
}

/// One of a schedule's five fields.
#[derive(Clone, Copy, Default)]
struct Field {
    bits: u64,
    is_star: bool,
}

impl Field {
    fn read(text: &str, least: u8, most: u8, names: &[&str]) -> Option<Self> {
        let number = |word: &str| {
            let named = (least..).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(word));
            let number = named.map(|(number, _)| number).or(word.parse().ok());
            number.filter(|number| (least..=most).contains(number))
        };
        let mut field = Self::default();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let (range, step) = match part.split_once('/') {
                Some((range, step)) => (range, Some(step.parse().ok().filter(|&step| step > 0)?)),
                None => (part, None),
            };
            let (from, to) = match range.split_once('-') {
                _ if matches!(range, "*" | "?") => {
                    field.is_star |= step.is_none_or(|step| step == 1);
                    (least, most)
                }
                Some((from, to)) => (number(from)?, number(to)?),
                None if step.is_some() => (number(range)?, most),
                None => (number(range)?, number(range)?),
            };
            (from..=to).step_by(step.unwrap_or(1)).for_each(|value| field.bits |= 1 << value);
        }
        Some(field)
    }

    fn has(self, value: i8) -> bool {
        self.bits >> value & 1 == 1
    }

    fn values(self) -> impl Iterator<Item = u64> {
        (0..60).filter(move |value| self.bits >> value & 1 == 1)
    }
}
