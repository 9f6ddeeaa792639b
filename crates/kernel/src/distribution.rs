//! A time that may differ from run to run.

use std::fmt;
use std::str::FromStr;

use statrs::function::erf::erfc_inv;

use crate::{Span, SpanError};

/// A time that may differ from run to run.
///
/// ```
/// use crashloop_kernel::{Span, Distribution};
///
/// let spec: Distribution = "1s..30s".parse()?;
/// assert!(spec.is_random());
/// assert_eq!(spec.longest(), Span::from_secs(30));
/// # Ok::<(), crashloop_kernel::DistributionError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Distribution {
    /// Always the same: `5s`, or `forever`.
    Fixed(Span),
    /// One item a run, the last repeating: `2s,2s,11m,2s`.
    List(Vec<Span>),
    /// Uniform between two times: `1s..30s`.
    Uniform(Span, Span),
    /// Exponential with this mean: `exp:2m`.
    Exponential(Span),
    /// Log-normal with this median and 95th percentile: `lognormal:10s:1m`.
    LogNormal(Span, Span),
    /// Weibull with this scale and shape: `weibull:30s:1.5`.
    Weibull(Span, f64),
    /// Any one of these measured times, each as likely as the next.
    Measured(Vec<Span>),
}

/// Why a [`Distribution`] is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DistributionError {
    /// One of its times is not valid.
    #[error(transparent)]
    Time(#[from] SpanError),
    /// The distribution is not known, or has the wrong number of parameters.
    #[error("{0:?} is not one of exp:MEAN, lognormal:MEDIAN:P95 or weibull:SCALE:SHAPE")]
    Distribution(String),
    /// A parameter is out of range.
    #[error("{0}")]
    Parameter(&'static str),
}

impl Distribution {
    /// No time at all.
    pub const ZERO: Self = Self::Fixed(Span::ZERO);
    /// A time that does not end.
    pub const FOREVER: Self = Self::Fixed(Span::FOREVER);

    /// Whether it takes a random draw.
    pub fn is_random(&self) -> bool {
        !matches!(self, Self::Fixed(_) | Self::List(_)) && self.shortest() != self.longest()
    }

    /// No value is shorter than this.
    pub fn shortest(&self) -> Span {
        match self {
            Self::Fixed(span) | Self::Uniform(span, _) => *span,
            Self::List(all) | Self::Measured(all) => all.iter().copied().min().unwrap_or_default(),
            Self::LogNormal(median, p95) if median == p95 => *median,
            Self::Exponential(_) | Self::LogNormal(..) | Self::Weibull(..) => Span::ZERO,
        }
    }

    /// No value is longer than this.
    pub fn longest(&self) -> Span {
        match self {
            Self::Fixed(span) | Self::Uniform(_, span) => *span,
            Self::List(all) | Self::Measured(all) => all.iter().copied().max().unwrap_or_default(),
            Self::LogNormal(median, p95) if median == p95 => *median,
            Self::Exponential(_) | Self::LogNormal(..) | Self::Weibull(..) => Span::LONGEST,
        }
    }

    /// How many runs pass before every later one is drawn alike.
    pub(crate) fn lead_in(&self) -> u32 {
        match self {
            Self::List(all) => u32::try_from(all.len()).unwrap_or(u32::MAX),
            _ => 0,
        }
    }

    /// The shortest and the longest value after the lead-in.
    pub(crate) fn steady_range(&self) -> (Span, Span) {
        match self {
            Self::List(all) => all.last().map(|&last| (last, last)).unwrap_or_default(),
            _ => (self.shortest(), self.longest()),
        }
    }

    /// Puts measured times in order, so that the middle one is their median.
    pub(crate) fn sort_measured(&mut self) {
        if let Self::Measured(all) = self {
            all.sort_unstable();
        }
    }

    /// The value for run number `run`. A random form calls `unit` once, for a number in (0, 1).
    #[inline(always)]
    pub(crate) fn value(&self, run: u32, unit: impl FnOnce() -> f64) -> Span {
        // Most are fixed, and one comparison costs less than a jump table.
        if let Self::Fixed(span) = self {
            return *span;
        }
        match self {
            Self::List(all) => all.get(run as usize).or(all.last()).copied().unwrap_or_default(),
            Self::Uniform(low, high) => {
                // Signed conversions are single instructions, and 100 years fit.
                let width = (*high - *low).as_millis() as i64 + 1;
                *low + Span::from_millis((unit() * width as f64) as i64 as u64)
            }
            _ => self.quantile(unit()),
        }
    }

    fn quantile(&self, unit: f64) -> Span {
        let normal = |p: f64| -std::f64::consts::SQRT_2 * erfc_inv(2.0 * p);
        let seconds = match self {
            Self::Exponential(mean) => mean.as_secs_f64() * -(1.0 - unit).ln(),
            Self::LogNormal(median, p95) => {
                let ratio = p95.as_secs_f64() / median.as_secs_f64();
                median.as_secs_f64() * ratio.powf(normal(unit) / normal(0.95))
            }
            Self::Weibull(scale, shape) => {
                scale.as_secs_f64() * (-(1.0 - unit).ln()).powf(shape.recip())
            }
            Self::Measured(all) => {
                return all.get((unit * all.len() as f64) as usize).copied().unwrap_or_default();
            }
            Self::Fixed(_) | Self::List(_) | Self::Uniform(..) => return self.shortest(),
        };
        Span::from_secs_f64(seconds).min(Span::LONGEST)
    }

    pub(crate) fn check(&self) -> Result<(), DistributionError> {
        let problem = match self {
            Self::List(all) | Self::Measured(all) if all.is_empty() => "give at least one time",
            Self::Uniform(low, high) if low > high => "a range goes from low to high, like 1s..30s",
            Self::Uniform(_, high) if *high > Span::LONGEST => Err(SpanError::TooLong)?,
            Self::Exponential(Span::ZERO) => "the mean must be above zero",
            Self::LogNormal(Span::ZERO, _) => "the median must be above zero",
            Self::LogNormal(median, p95) if p95 < median => {
                "the 95th percentile cannot be below the median"
            }
            Self::Weibull(Span::ZERO, _) => "the scale must be above zero",
            Self::Weibull(_, shape) if !(shape.is_finite() && *shape > 0.0) => {
                "the shape must be a number above zero"
            }
            _ => return Ok(()),
        };
        Err(DistributionError::Parameter(problem))
    }
}

impl From<Span> for Distribution {
    fn from(span: Span) -> Self {
        Self::Fixed(span)
    }
}

impl FromStr for Distribution {
    type Err = DistributionError;

    fn from_str(text: &str) -> Result<Self, DistributionError> {
        let item = |text: &str| match text.trim() {
            "forever" | "never" => Ok(Span::FOREVER),
            time => time.parse::<Span>(),
        };
        let spec = if text.contains(':') {
            match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
                ["exp", mean] => Self::Exponential(mean.parse()?),
                ["lognormal", median, p95] => Self::LogNormal(median.parse()?, p95.parse()?),
                ["weibull", scale, shape] => {
                    Self::Weibull(scale.parse()?, shape.parse().unwrap_or(f64::NAN))
                }
                _ => return Err(DistributionError::Distribution(text.to_owned())),
            }
        } else if text.contains(',') {
            Self::List(text.split(',').map(item).collect::<Result<_, _>>()?)
        } else if let Some((low, high)) = text.split_once("..") {
            Self::Uniform(low.parse()?, high.parse()?)
        } else {
            Self::Fixed(item(text)?)
        };
        spec.check()?;
        Ok(spec)
    }
}

impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(span) => write!(f, "{span}"),
            Self::List(all) => {
                f.write_str(&all.iter().map(Span::to_string).collect::<Vec<_>>().join(","))
            }
            Self::Uniform(low, high) => write!(f, "{low}..{high}"),
            Self::Exponential(mean) => write!(f, "exp:{mean}"),
            Self::LogNormal(median, p95) => write!(f, "lognormal:{median}:{p95}"),
            Self::Weibull(scale, shape) => write!(f, "weibull:{scale}:{shape}"),
            Self::Measured(all) => {
                let count = all.len();
                let low = self.shortest();
                let high = self.longest();
                write!(f, "one of {count} measured times from {low} to {high}")
            }
        }
    }
}
