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
}

impl From<crashloop_report::Error> for Error {
    fn from(error: crashloop_report::Error) -> Self {
        match error {
            crashloop_report::Error::Input { origin, problem } => Self::Input { origin, problem },
            other => Self::Usage(other.to_string()),
        }
    }
}

impl From<crashloop_analysis::Error> for Error {
    fn from(error: crashloop_analysis::Error) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<ChartError> for Error {
    fn from(error: ChartError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl Error {
    pub(crate) fn input(origin: impl ToString, problem: impl ToString) -> Self {
        Self::Input { origin: origin.to_string(), problem: problem.to_string() }
    }
}
