//! How a controller replaces its pods when their template changes.

use std::fmt;
use std::str::FromStr;

/// A Deployment's `strategy`, or the `updateStrategy` of a StatefulSet or DaemonSet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A few pods at a time.
    RollingUpdate(RollingUpdate),
    /// A Deployment stops all its old pods, and then creates the new ones.
    Recreate,
    /// A StatefulSet or DaemonSet replaces only the pods that someone deletes.
    OnDelete,
}

impl Strategy {
    pub(super) const ONE_AT_A_TIME: Self =
        Self::RollingUpdate(RollingUpdate::new(PodCount::Pods(0), PodCount::Pods(1)));

    /// Its `type`.
    pub fn name(self) -> &'static str {
        match self {
            Self::RollingUpdate(_) => "RollingUpdate",
            Self::Recreate => "Recreate",
            Self::OnDelete => "OnDelete",
        }
    }

    /// How many of a StatefulSet's pods, from the first, an update leaves alone.
    pub fn partition(self) -> u32 {
        match self {
            Self::RollingUpdate(update) => update.partition,
            Self::Recreate | Self::OnDelete => 0,
        }
    }
}

/// A strategy's `rollingUpdate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RollingUpdate {
    /// `maxSurge`, which a StatefulSet does not have.
    pub max_surge: PodCount,
    /// `maxUnavailable`
    pub max_unavailable: PodCount,
    /// `partition`, which only a StatefulSet has.
    pub partition: u32,
}

impl RollingUpdate {
    /// An update of every pod, within these limits.
    pub const fn new(max_surge: PodCount, max_unavailable: PodCount) -> Self {
        Self { max_surge, max_unavailable, partition: 0 }
    }
}

/// A number of pods, or a share of the replicas.
///
/// ```
/// use crashloop_kernel::PodCount;
///
/// assert_eq!("25%".parse(), Ok(PodCount::Percent(25)));
/// assert_eq!(PodCount::Pods(2).to_string(), "2");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodCount {
    /// This many.
    Pods(u32),
    /// This share.
    Percent(u32),
}

/// Why some text is not a [`PodCount`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a number of pods; write a whole number such as 2, or a share such as 25%")]
pub struct PodCountError(String);

impl PodCount {
    pub(crate) fn rounded_down(self, replicas: u32) -> u32 {
        u32::try_from(self.hundredths(replicas) / 100).unwrap_or(u32::MAX)
    }

    pub(crate) fn rounded_up(self, replicas: u32) -> u32 {
        u32::try_from(self.hundredths(replicas).div_ceil(100)).unwrap_or(u32::MAX)
    }

    fn hundredths(self, replicas: u32) -> u64 {
        match self {
            Self::Pods(pods) => u64::from(pods) * 100,
            Self::Percent(percent) => u64::from(percent) * u64::from(replicas),
        }
    }

    pub(super) fn is_zero(self) -> bool {
        matches!(self, Self::Pods(0) | Self::Percent(0))
    }

    pub(super) fn is_more_than_all(self) -> bool {
        matches!(self, Self::Percent(101..))
    }
}

impl FromStr for PodCount {
    type Err = PodCountError;

    fn from_str(text: &str) -> Result<Self, PodCountError> {
        let count = match text.strip_suffix('%') {
            Some(percent) => percent.parse().map(Self::Percent),
            None => text.parse().map(Self::Pods),
        };
        count.ok().filter(|_| !text.starts_with('+')).ok_or_else(|| PodCountError(text.to_owned()))
    }
}

impl fmt::Display for PodCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pods(pods) => write!(f, "{pods}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

/// What a strategy allows, in pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UpdateLimits {
    /// How many pods there may be beyond the replicas.
    pub surge: u32,
    /// How many of the replicas a rolling update may make unavailable.
    pub unavailable: u32,
}
