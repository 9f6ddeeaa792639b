//! What differs between versions of Prometheus.

use std::fmt;
use std::str::FromStr;

/// A version of Prometheus, which decides how windows are cut and extrapolated. The default is the
/// newest. Every 3.x prints as `3`.
///
/// ```
/// use crashloop_alert::Prometheus;
///
/// assert_eq!("v2.53.1".parse::<Prometheus>()?.to_string(), "2.53");
/// assert_eq!(Prometheus::default().to_string(), "3");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prometheus {
    /// Major and minor.
    release: (u16, u16),
}

impl Default for Prometheus {
    fn default() -> Self {
        Self { release: (3, u16::MAX) }
    }
}

impl Prometheus {
    const LAST_OF_2: u16 = 55;

    pub(crate) fn has_keep_firing_for(self) -> bool {
        self.release >= (2, 42)
    }

    /// Whether a series that starts inside a window is extended by half a step before, and not
    /// after, a counter is kept from being extended below zero.
    pub(crate) fn halves_before_clamping(self) -> bool {
        self.release >= (2, 51)
    }

    /// Whether `sum` makes up for what rounding loses. The last digit can differ.
    pub(crate) fn compensates_sums(self) -> bool {
        self.release >= (2, 54)
    }

    /// Whether a mean is a sum over a count, and not a running mean. The last digit can differ.
    pub(crate) fn averages_directly(self) -> bool {
        self.release >= (2, 55)
    }

    /// The earliest millisecond that a window or a look-back from `start` includes.
    pub(crate) fn first_included(self, start: i64) -> i64 {
        start + i64::from(self.release >= (3, 0))
    }

    /// Whether a comparison of two vectors fails on several matches even if it keeps only one.
    pub(crate) fn finds_clashes_before_filtering(self) -> bool {
        self.release >= (3, 9)
    }

    pub(crate) fn has_duration_expressions(self) -> bool {
        self.release >= (3, 14)
    }
}

/// Why some text is not a version of [`Prometheus`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a version of Prometheus 2 or 3; write it like 3, 2.53 or v2.42.0")]
pub struct PrometheusError(String);

impl FromStr for Prometheus {
    type Err = PrometheusError;

    /// A bare `2` or `3` is the last such release.
    fn from_str(text: &str) -> Result<Self, PrometheusError> {
        let release = text.trim().trim_start_matches('v').split(['+', '-']).next().unwrap_or("");
        let numbers: Result<Vec<u16>, _> = release.split('.').map(str::parse).collect();
        let release = match numbers.as_deref() {
            Ok([3]) => Self::default().release,
            Ok([2]) => (2, Self::LAST_OF_2),
            Ok(&[3, minor] | &[3, minor, _]) => (3, minor),
            Ok(&[2, minor] | &[2, minor, _]) if minor <= Self::LAST_OF_2 => (2, minor),
            _ => return Err(PrometheusError(text.to_owned())),
        };
        Ok(Self { release })
    }
}

impl fmt::Display for Prometheus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.release {
            (2, minor) => write!(f, "2.{minor}"),
            (major, _) => write!(f, "{major}"),
        }
    }
}
