//! What turns an answer into a check.

use crashloop_analysis::output::words::{counted, some_of};
use crashloop_analysis::{Error, Result};
use crashloop_kernel::Span;
use serde::Serialize;

use crate::monitoring::Monitoring;
use crate::simulate::{Alternative, Caveats, Firing};

/// More rules than this that share a fate get one line between them.
pub(crate) const FEW: usize = 3;

/// What every rule must do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Expect {
    /// It fires, and does not fire for the same workload in good health.
    Fires,
    /// It does not.
    Silent,
}

/// What every rule must do, how soon and how surely. A rule that is not checked never does it,
/// and one that is must do it in every reading of the input. With a `group_wait`, what counts is
/// the notification.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectation {
    expect: Expect,
    within: Option<Span>,
    confidence: f64,
}

/// Whether an expectation is met.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Judgement {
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

    pub(crate) fn fits(self, monitoring: &Monitoring) -> Result<()> {
        let within = self.age(monitoring);
        let until = monitoring.until;
        if within > until {
            let problem = format!("{within} is after watching ends; raise --until from {until}");
            return Err(Error::flag("within", problem));
        }
        Ok(())
    }

    fn age(self, monitoring: &Monitoring) -> Span {
        self.within.unwrap_or(monitoring.until)
    }

    pub(crate) fn wants_silence(self) -> bool {
        self.expect == Expect::Silent
    }

    /// The share of trials that meet it, however the ties with a `group_wait` fall.
    pub(crate) fn share(self, firing: &Firing, monitoring: &Monitoring) -> f64 {
        let (least, most) = firing.notified_within(self.age(monitoring)).into_inner();
        if self.wants_silence() { 1.0 - most } else { least }
    }

    /// How a rule falls short in its likeliest reading, or else in the first other one where it does.
    pub(crate) fn in_each_reading<T>(
        name: &str,
        own: Option<String>,
        alternatives: &[Alternative<T>],
        shortfall: impl Fn(&T) -> Option<String>,
    ) -> Option<String> {
        let mut required = alternatives.iter().filter(|other| other.is_required);
        own.or_else(|| {
            required.find_map(|Alternative { condition, only_if, found, .. }| {
                let fault = match found {
                    Ok(found) => shortfall(found)?,
                    Err(reason) => format!("{name} could not be checked: {reason}."),
                };
                Some(match only_if {
                    Some(only_if) => format!("{name} fires only if {only_if}."),
                    None => format!("If {condition}: {fault}"),
                })
            })
        })
    }

    /// How a rule falls short in one reading, if it does. In a sweep, `run` is its worst run time.
    pub(crate) fn shortfall(
        self,
        name: &str,
        run: Option<Span>,
        (firing, caveats): (&Firing, &Caveats),
        monitoring: &Monitoring,
    ) -> Option<String> {
        if caveats.is_counted_otherwise {
            return Some(format!(
                "{name} was not checked as VictoriaMetrics counts. To accept how Prometheus does, \
                 give --prometheus."
            ));
        }
        if !self.wants_silence() && caveats.fires_when_healthy() {
            return Some(format!("{name} fires for a healthy pod too."));
        }
        let share = self.share(firing, monitoring);
        let has_ties = firing.notification.as_ref().is_some_and(|one| one.tie_probability > 0.0);
        // The allowance keeps 1 - 0.05 from falling a hair under 0.95.
        (share + 1e-12 < self.confidence).then(|| {
            format!(
                "{}{name} {}{} in {} of trials, and {} are required.",
                run.map(|run| format!("With runs of {run}, ")).unwrap_or_default(),
                if has_ties { "surely " } else { "" },
                self.deed(monitoring),
                exact_percent(share),
                exact_percent(self.confidence)
            )
        })
    }

    /// The outcome, given the shortfalls and the names of the rules that were not checked.
    pub(crate) fn outcome<'n>(
        self,
        mut failures: Vec<String>,
        unchecked: impl ExactSizeIterator<Item = &'n str>,
        monitoring: &Monitoring,
    ) -> Judgement {
        let failure =
            |who: &str| format!("{who} could not be checked; pick the others with --alert.");
        match unchecked.len() {
            ..=FEW => failures.extend(unchecked.map(failure)),
            count => {
                let names = some_of(unchecked.map(str::to_owned));
                failures.push(failure(&format!("{} ({names})", counted(count as u64, "rule"))));
            }
        }
        let Self { expect, confidence, .. } = self;
        let deed = self.deed(monitoring);
        let share = exact_percent(confidence);
        let met = failures.is_empty();
        let sentence =
            met.then(|| format!("As expected, each rule {deed} in at least {share} of trials."));
        let within_seconds = self.age(monitoring).as_secs_f64();
        Judgement { expect, within_seconds, confidence, met, failures, sentence }
    }

    fn deed(self, monitoring: &Monitoring) -> String {
        let age = self.age(monitoring);
        match (self.expect, monitoring.group_wait) {
            (Expect::Fires, None) => format!("fires within {age}"),
            (Expect::Fires, Some(_)) => format!("notifies someone within {age}"),
            (Expect::Silent, None) => format!("stays silent for {age}"),
            (Expect::Silent, Some(_)) => format!("notifies nobody for {age}"),
        }
    }
}

/// With enough digits that a share just under the confidence does not read as equal to it.
fn exact_percent(share: f64) -> String {
    format!("{}%", (share * 1e6).round() / 1e4)
}
