//! The run times of a sweep.

use std::ops::RangeInclusive;
use std::str::FromStr;

use crashloop_analysis::settings::values::{Named, named_spec};
use crashloop_analysis::{Case, Error, Result, Settings};
use crashloop_kernel::{Distribution, Span};

/// The run times to try, and the container that has them if it is named: `1s..15m`, `app=1s..15m`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SweepRange {
    container: Option<String>,
    low: Span,
    high: Span,
}

impl FromStr for SweepRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match named_spec(text).map_err(Error::Usage)? {
            Named { name, value: Distribution::Uniform(low, high) }
                if Span::ZERO < low && low < high && high <= Span::LONGEST =>
            {
                Ok(Self { container: name, low, high })
            }
            _ => Err(Error::Usage(
                "a sweep goes from a time above zero to a longer one, like 1s..15m".into(),
            )),
        }
    }
}

impl SweepRange {
    /// `base` with the range as a `run`, so that it picks its container as that does.
    ///
    /// # Errors
    /// If the result describes no valid case.
    pub fn settings(&self, base: &Settings) -> Result<Settings> {
        let only_run = if let [only] = base.runs() { only.name.clone() } else { None };
        let is_alone = base.runs().is_empty();
        let name = self.container.clone().or(only_run).map(|name| name + "=").unwrap_or_default();
        let settings = base.clone().with("run", &format!("{name}{}", self.distribution()))?;
        match Case::from_settings(&settings) {
            Ok(_) => Ok(settings),
            Err(Error::Setting { setting, problem }) if setting == "run" && is_alone => {
                Err(Error::flag("sweep", problem.replace("--run", "--sweep")))
            }
            Err(error) => Err(error),
        }
    }

    fn distribution(&self) -> Distribution {
        Distribution::Uniform(self.low, self.high)
    }

    pub(crate) fn runs(&self) -> RangeInclusive<Span> {
        self.low..=self.high
    }

    /// The number of the container that is swept.
    pub(crate) fn container(&self, case: &Case) -> Result<usize> {
        let mut containers = case.scenario().containers.iter();
        containers.position(|one| one.run == self.distribution()).ok_or_else(|| {
            Error::flag("sweep", format!("{} sets the run time too; leave that out", case.label()))
        })
    }
}
