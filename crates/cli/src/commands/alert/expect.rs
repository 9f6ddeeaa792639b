//! `--expect`: what turns an answer into a check.

use std::fmt;

use crashloop_analysis::alert::{Firing, NotChecked};
use crashloop_kernel::Span;
use serde_json::json;

use crate::error::{Error, Result};
use crate::flags::values;
use crate::output::Answer;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Expect {
    Fires,
    Silent,
}

#[derive(clap::Args)]
pub(super) struct ExpectFlags {
    /// Exit with 1 unless every rule does this; one that cannot be checked does not
    #[arg(long, value_enum, value_name = "WHAT", ignore_case = true)]
    expect: Option<Expect>,
    /// The pod's age up to which --expect looks [default: --until]
    #[arg(long, value_name = "TIME", requires = "expect", value_parser = values::length)]
    pub within: Option<Span>,
    /// The share of trials that must meet --expect
    #[arg(long, value_name = "SHARE", default_value = "0.95", requires = "expect", value_parser = share)]
    confidence: f64,
}

fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let share = match text.trim().strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.trim().parse(),
    };
    let share = share.ok().filter(|&share| 0.0 < share && share <= 1.0);
    share.ok_or("give a share above 0 and up to 1, like 0.95")
}

impl ExpectFlags {
    pub(super) fn resolve(&self, until: Span) -> Result<Option<Expectation>> {
        let within = self.within.unwrap_or(until);
        if within > until {
            let problem = format!("{within} is after watching ends; raise --until from {until}");
            return Err(Error::input("--within", problem));
        }
        Ok(self.expect.map(|expect| Expectation { expect, within, confidence: self.confidence }))
    }
}

pub(super) struct Expectation {
    expect: Expect,
    within: Span,
    confidence: f64,
}

impl Expectation {
    pub(super) fn wants_silence(&self) -> bool {
        self.expect == Expect::Silent
    }

    /// The share of trials that meet it.
    pub(super) fn share(&self, firing: &Firing) -> f64 {
        let fires = firing.probability_within(self.within);
        if self.wants_silence() { 1.0 - fires } else { fires }
    }

    /// How a rule falls short, if it does. `subject` is its name, with any circumstance.
    pub(super) fn shortfall(
        &self,
        subject: &str,
        firing: std::result::Result<&Firing, &NotChecked>,
    ) -> Option<String> {
        match firing.map(|firing| self.share(firing)) {
            Err(_) => {
                Some(format!("{subject} could not be checked; pick the others with --alert."))
            }
            // The allowance keeps 1 - 0.05 from falling a hair under 0.95.
            Ok(share) if share + 1e-12 >= self.confidence => None,
            Ok(share) => Some(format!(
                "{subject} {self} in {} of trials, and {} are required.",
                exact_percent(share),
                exact_percent(self.confidence)
            )),
        }
    }

    pub(super) fn report(&self, shortfalls: &[String], answer: &mut Answer) {
        if shortfalls.is_empty() {
            let confidence = exact_percent(self.confidence);
            answer
                .sentences
                .push(format!("As expected, each rule {self} in at least {confidence} of trials."));
        }
        let json = json!({
            "expect": self.expect,
            "within_seconds": self.within.as_secs_f64(),
            "confidence": self.confidence,
            "met": shortfalls.is_empty(),
            "failures": shortfalls,
        });
        answer.json.insert("expectation".into(), json);
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.expect {
            Expect::Fires => write!(f, "fires within {}", self.within),
            Expect::Silent => write!(f, "stays silent for {}", self.within),
        }
    }
}

/// With enough digits that a share just under the confidence does not read as equal to it.
fn exact_percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}
