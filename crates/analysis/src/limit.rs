//! Why a question cannot be answered.

use crashloop_kernel::{End, TrialSummary};

/// No table, watch or timeline has more rows than this.
pub const MOST_ROWS: u64 = 100_000;

/// Why a question cannot be answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// One trial alone would take too long to simulate.
    #[error(
        "one trial would take over {} million steps; ask about an earlier time, a lower count or fewer parallel pods",
        TrialSummary::MOST_STEPS / 1_000_000
    )]
    TooLong,
    /// The time lies beyond the range of the virtual clock.
    #[error(
        "that is over 500 million years away, where the model's clock ends; ask about a lower \
         count"
    )]
    BeyondTheClock,
    /// The answer would have too many rows.
    #[error("that is more than {MOST_ROWS} rows; ask for a shorter time or a longer step")]
    TooManyRows,
    /// The trials would not fit in memory.
    #[error("{0} trials of that many rows would not fit in memory; ask for fewer of either")]
    TooManyTrials(u32),
    /// A fleet would take too long. This many pods would not.
    #[error("that is too many pods to follow for so long; ask for at most {0}, or a shorter time")]
    TooManyPods(u64),
    /// A length or a count that must be positive is zero.
    #[error("{0} must be above zero")]
    Zero(&'static str),
    /// Even a small sample would take long, and no number of trials was asked for.
    #[error(
        "each simulated pod takes about {0} million steps, which is too slow for a sample; ask \
         about an earlier time or a lower count, or give a number of trials (--trials) and wait"
    )]
    TooSlow(u64),
}

/// Passes on the summary of a simulation that was not abandoned.
pub fn finished(summary: TrialSummary) -> Result<TrialSummary, Limit> {
    if summary.end == End::TooLong { Err(Limit::TooLong) } else { Ok(summary) }
}

/// Passes on a number of rows that is within the limit.
pub fn row_count(rows: u64) -> Result<usize, Limit> {
    if rows > MOST_ROWS { Err(Limit::TooManyRows) } else { Ok(rows as usize) }
}
