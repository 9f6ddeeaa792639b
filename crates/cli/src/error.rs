//! Why there is no answer. Each message names the file or the flag, the cause and the fix.

use std::io;

use crashloop_analysis::ChartError;

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The flag or the file named by `origin` is at fault.
    #[error("{origin}: {problem}")]
    Input { origin: String, problem: String },
    /// Something is missing, or the inputs do not go together.
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action} {path}: {source}")]
    Io { action: &'static str, path: String, source: io::Error },
    #[error(transparent)]
    Analysis(#[from] crashloop_analysis::Error),
    #[error(transparent)]
    Chart(#[from] ChartError),
    #[error("the answer cannot be written as JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("the answer cannot be written as CSV: {0}")]
    Csv(#[from] csv::Error),
}

impl Error {
    pub(crate) const EXIT_STATUS: u8 = 2;

    pub(crate) fn input(origin: impl ToString, problem: impl ToString) -> Self {
        Self::Input { origin: origin.to_string(), problem: problem.to_string() }
    }
}
