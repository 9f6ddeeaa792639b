//! What turns an answer into a check.

use crashloop_analysis::alert::{Firing, Monitoring, NotChecked};
use crashloop_kernel::Span;
use serde::Serialize;

use crate::error::{Error, Result};

/// What every rule must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Expect {
    /// It fires.
    Fires,
    /// It does not.
    Silent,
}

/// What every rule must do, how soon and how surely. A rule that is not checked never does it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectation {
    expect: Expect,
    within: Option<Span>,
    confidence: f64,
}

/// Whether an expectation is met.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Outcome {
    expect: Expect,
    within_seconds: f64,
    confidence: f64,
    met: bool,
    pub failures: Vec<String>,
    /// What to say if it is met.
    #[serde(skip)]
    pub sentence: Option<String>,
}

impl Expectation {
    /// Expects this in 95% of trials, over all the time watched.
    pub fn new(expect: Expect) -> Self {
        Self { expect, within: None, confidence: 0.95 }
    }

    /// Sets the pod's age up to which it looks.
    #[must_use]
    pub fn within(self, age: impl Into<Option<Span>>) -> Self {
        Self { within: age.into(), ..self }
    }

    /// Sets the share of trials that must meet it.
    #[must_use]
    pub fn with_confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    pub(super) fn fits(self, monitoring: &Monitoring) -> Result<()> {
        let (within, until) = (self.age(monitoring), monitoring.until);
        if within > until {
            let problem = format!("{within} is after watching ends; raise --until from {until}");
            return Err(Error::input("--within", problem));
        }
        Ok(())
    }

    fn age(self, monitoring: &Monitoring) -> Span {
        self.within.unwrap_or(monitoring.until)
    }

    pub(super) fn wants_silence(self) -> bool {
        self.expect == Expect::Silent
    }

    /// The share of trials that meet it.
    pub(super) fn share(self, firing: &Firing, monitoring: &Monitoring) -> f64 {
        let fires = firing.probability_within(self.age(monitoring));
        if self.wants_silence() { 1.0 - fires } else { fires }
    }

    /// How a rule falls short, if it does. `subject` is its name, with any circumstance.
    pub(super) fn shortfall(
        self,
        subject: &str,
        firing: Result<&Firing, &NotChecked>,
        monitoring: &Monitoring,
    ) -> Option<String> {
        match firing.map(|firing| self.share(firing, monitoring)) {
            Err(_) => {
                Some(format!("{subject} could not be checked; pick the others with --alert."))
            }
            // The allowance keeps 1 - 0.05 from falling a hair under 0.95.
            Ok(share) if share + 1e-12 >= self.confidence => None,
            Ok(share) => Some(format!(
                "{subject} {} in {} of trials, and {} are required.",
                self.deed(monitoring),
                exact_percent(share),
                exact_percent(self.confidence)
            )),
        }
    }

    pub(super) fn outcome(self, failures: Vec<String>, monitoring: &Monitoring) -> Outcome {
        let Self { expect, confidence, .. } = self;
        let (deed, share, met) =
            (self.deed(monitoring), exact_percent(confidence), failures.is_empty());
        let sentence =
            met.then(|| format!("As expected, each rule {deed} in at least {share} of trials."));
        let within_seconds = self.age(monitoring).as_secs_f64();
        Outcome { expect, within_seconds, confidence, met, failures, sentence }
    }

    fn deed(self, monitoring: &Monitoring) -> String {
        let age = self.age(monitoring);
        match self.expect {
            Expect::Fires => format!("fires within {age}"),
            Expect::Silent => format!("stays silent for {age}"),
        }
    }
}

/// With enough digits that a share just under the confidence does not read as equal to it.
fn exact_percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}
