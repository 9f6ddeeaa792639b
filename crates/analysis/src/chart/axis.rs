//! Axes: where a value falls, and where the labels go.

use crashloop_kernel::Span;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// The lengths of time that people think in, in seconds.
#[rustfmt::skip]
const ROUND_TIMES: [u64; 23] = [
    1, 2, 5, 10, 15, 30,
    MINUTE, 2 * MINUTE, 5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE,
    HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR,
    DAY, 2 * DAY, 7 * DAY, 14 * DAY, 30 * DAY, 365 * DAY,
];

/// The shortest round step that covers `length` in at most `most` steps.
pub fn round_step(length: Span, most: u64) -> Span {
    let mut steps = ROUND_TIMES.into_iter().map(Span::from_secs);
    let year = Span::from_secs(365 * DAY);
    steps.find(|&step| step * most >= length).unwrap_or(year * (length.count(year * most) + 1))
}

/// The range of an axis, and the kind of its labels.
#[derive(Clone, Debug)]
pub enum Axis {
    /// Seconds from zero to this time, labelled in minutes and hours.
    Time(Span),
    /// Seconds between these two times, on a logarithmic scale.
    LogTime(Span, Span),
    /// From zero to a round number.
    Number {
        /// The highest value that must fit.
        highest: f64,
        /// Whether the labels are integers.
        whole: bool,
    },
    /// From 0 to 1, labelled in percent.
    Share,
    /// Named rows, the first at the top.
    Lanes(Vec<String>),
}

impl Axis {
    /// How far along the axis `value` is, from 0 to 1.
    pub(super) fn place(&self, value: f64) -> f64 {
        let place = match self {
            Self::Time(end) => value / end.as_secs_f64(),
            Self::LogTime(low, high) => {
                (value / low.as_secs_f64()).ln() / (high.as_secs_f64() / low.as_secs_f64()).ln()
            }
            &Self::Number { highest, whole } => {
                let (step, count) = number_steps(highest, whole);
                value / (step * f64::from(count))
            }
            Self::Share => value,
            Self::Lanes(names) => 1.0 - (value + 0.5) / names.len() as f64,
        };
        if place.is_nan() { 0.0 } else { place.clamp(0.0, 1.0) }
    }

    /// The labelled values.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let time = |span: Span| (span.as_secs_f64(), span.to_string());
        match self {
            &Self::Time(end) => {
                let step = round_step(end, 10);
                (0..=end.count(step)).map(|index| time(step * index)).collect()
            }
            &Self::LogTime(low, high) => {
                let round = ROUND_TIMES.into_iter().map(Span::from_secs);
                round.filter(|span| (low..=high).contains(span)).map(time).collect()
            }
            &Self::Number { highest, whole } => {
                let (step, count) = number_steps(highest, whole);
                let decimals = (-step.log10().floor()).max(0.0) as usize;
                let values = (0..=count).map(|index| step * f64::from(index));
                values.map(|value| (value, format!("{value:.decimals$}"))).collect()
            }
            Self::Share => (0..=4).map(|n| (f64::from(n) / 4.0, format!("{}%", 25 * n))).collect(),
            Self::Lanes(names) => {
                names.iter().zip(0..).map(|(name, n)| (f64::from(n), name.clone())).collect()
            }
        }
    }
}

/// A step of 1, 2 or 5 times a power of ten, and how many of them pass `highest`.
fn number_steps(highest: f64, whole: bool) -> (f64, u32) {
    let highest = if highest > 0.0 { highest } else { 1.0 };
    let least = if whole { (highest / 6.0).max(1.0) } else { highest / 6.0 };
    let power = 10_f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * power);
    (step, (highest / step) as u32 + 1)
}
