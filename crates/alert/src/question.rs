//! What is asked of each case.

use crashloop_analysis::{Error, Remarks};

use crate::expect::Expectation;
use crate::rules::Rules;
use crate::simulate::{AlertError, Monitoring};
use crate::sweep::range::SweepRange;

/// What do these rules do about the loop? The [module's documentation](super) has an example.
#[derive(Clone, Debug)]
pub struct Alert {
    pub(crate) rules: Rules,
    pub(crate) monitoring: Monitoring,
    pub(crate) expectation: Option<Expectation>,
    pub(crate) sweep: Option<SweepRange>,
    pub(crate) replicas: Option<u32>,
}

impl Alert {
    /// Checks these rules under the default [`Monitoring`].
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            monitoring: Monitoring::default(),
            expectation: None,
            sweep: None,
            replicas: None,
        }
    }

    /// Sets how the workload is watched.
    #[must_use]
    pub fn with_monitoring(self, monitoring: Monitoring) -> Self {
        Self { monitoring, ..self }
    }

    /// Sets what every rule must do.
    #[must_use]
    pub fn with_expectation(self, expectation: impl Into<Option<Expectation>>) -> Self {
        Self { expectation: expectation.into(), ..self }
    }

    /// Tries many run times in place of one. The case must come of [`SweepRange::settings`].
    #[must_use]
    pub fn with_sweep(self, sweep: impl Into<Option<SweepRange>>) -> Self {
        Self { sweep: sweep.into(), ..self }
    }

    /// Sets how many pods the workload has, in place of its manifest's count. A pod that has no
    /// manifest is then a Deployment's.
    #[must_use]
    pub fn with_replicas(self, replicas: impl Into<Option<u32>>) -> Self {
        Self { replicas: replicas.into(), ..self }
    }

    /// Adds remarks to every answer.
    #[must_use]
    pub fn with_remarks(mut self, remarks: &Remarks) -> Self {
        self.rules.remarks.append(remarks);
        self
    }

    /// How the workload is watched, as part of what was assumed.
    pub(crate) fn watching(&self) -> String {
        let Monitoring { prometheus, scrape, evaluate, group_wait, .. } = self.monitoring;
        let mut intervals = self.rules.all().iter().map(|rule| rule.interval.unwrap_or(evaluate));
        let shared = intervals.next().filter(|&first| intervals.all(|every| every == first));
        let pace = match shared {
            Some(every) if every == scrape => format!("scrapes and evaluates every {scrape}"),
            Some(every) => format!("scrapes every {scrape} and evaluates every {every}"),
            None => format!("scrapes every {scrape} and evaluates at each group's interval"),
        };
        let wait =
            group_wait.map(|wait| format!("; Alertmanager waits {wait}")).unwrap_or_default();
        format!("Prometheus {prometheus} {pace}{wait}")
    }
}

impl From<AlertError> for Error {
    fn from(error: AlertError) -> Self {
        match error {
            AlertError::Scrape { .. } => Self::input("--scrape and --until", error),
            AlertError::Evaluate { .. } => Self::input("--evaluate and --until", error),
            AlertError::TooManySamples => Self::input("--until", error),
            AlertError::TooManyTrials { .. } => Self::input("--trials", error),
            AlertError::Sampling(error) => error.into(),
            _ => Self::Usage(error.to_string()),
        }
    }
}
