//! Why there is no answer.

use crate::ChartError;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. The message names the file or the setting, the cause and the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is at fault.
    #[error("--{setting}: {problem}")]
    Setting {
        /// Its name, such as `run`.
        setting: String,
        /// The cause and the fix.
        problem: String,
    },
    /// A file is at fault.
    #[error("{origin}: {problem}")]
    Input {
        /// The file, with its line.
        origin: String,
        /// The cause and the fix.
        problem: String,
    },
    /// A setting is needed and was not given.
    #[error("{question}")]
    Missing {
        /// Its name, such as `run`.
        setting: &'static str,
        /// What it would say, and how to give it.
        question: String,
    },
    /// The inputs do not go together.
    #[error("{0}")]
    Usage(String),
    /// The question is beyond a limit of the simulation.
    #[error(transparent)]
    Analysis(#[from] crate::Limit),
    /// A chart could not be drawn.
    #[error(transparent)]
    Chart(#[from] ChartError),
    /// The answer could not be rendered.
    #[error("the answer cannot be written as {0}: {1}")]
    Render(&'static str, String),
}

impl Error {
    /// An error for which the setting of this name, without dashes, is at fault.
    pub fn flag(setting: impl ToString, problem: impl ToString) -> Self {
        Self::Setting { setting: setting.to_string(), problem: problem.to_string() }
    }

    /// An error for which the file named by `origin` is at fault.
    pub fn input(origin: impl ToString, problem: impl ToString) -> Self {
        Self::Input { origin: origin.to_string(), problem: problem.to_string() }
    }

    /// The setting at fault, by its name in [`Settings::with`](crate::Settings::with), so that a
    /// form can show [`Self::problem`] beside the field.
    pub fn setting(&self) -> Option<&str> {
        match self {
            Self::Setting { setting, .. } => Some(setting),
            Self::Missing { setting, .. } => Some(setting),
            _ => None,
        }
    }

    /// The message without the name of the setting or file at fault.
    pub fn problem(&self) -> String {
        match self {
            Self::Setting { problem, .. } | Self::Input { problem, .. } => problem.clone(),
            other => other.to_string(),
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Render("JSON", error.to_string())
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        Self::Render("CSV", error.to_string())
    }
}
