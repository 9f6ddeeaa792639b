//! What a review looks for.

pub(crate) mod containers;
pub(crate) mod jobs;

use std::fmt;

use serde::{Serialize, Serializer};

/// How bad a finding is. The worst sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It breaks something that was declared, or the manifest contradicts itself.
    Error,
    /// It is probably not what was meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A kind of finding. The worst sorts first, and [`Rule::summary`] describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`summary` describes each")]
pub enum Rule {
    SlowStartKilled,
    JobGivesUp,
    PreStopOutlastsGrace,
    StartupOutlastsRollout,
    KilledBeforeReady,
    ProbeTimeoutOverPeriod,
    RetriesOutlastSchedule,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Self] = &[
        Self::SlowStartKilled,
        Self::JobGivesUp,
        Self::PreStopOutlastsGrace,
        Self::StartupOutlastsRollout,
        Self::KilledBeforeReady,
        Self::ProbeTimeoutOverPeriod,
        Self::RetriesOutlastSchedule,
    ];

    /// Its name in `--ignore` and in the output.
    pub fn name(self) -> &'static str {
        match self {
            Self::SlowStartKilled => "slow-start-killed",
            Self::JobGivesUp => "job-gives-up",
            Self::PreStopOutlastsGrace => "pre-stop-outlasts-grace",
            Self::StartupOutlastsRollout => "startup-outlasts-rollout",
            Self::KilledBeforeReady => "killed-before-ready",
            Self::ProbeTimeoutOverPeriod => "probe-timeout-over-period",
            Self::RetriesOutlastSchedule => "retries-outlast-schedule",
        }
    }

    /// What it finds, as a sentence.
    pub fn summary(self) -> &'static str {
        match self {
            Self::SlowStartKilled => "A probe can kill the container within its start time.",
            Self::JobGivesUp => "The Job can fail before the outage ends and one run finishes.",
            Self::PreStopOutlastsGrace => "The preStop hook takes the whole grace period.",
            Self::StartupOutlastsRollout => {
                "The probes allow a start that the progress deadline does not."
            }
            Self::KilledBeforeReady => {
                "The liveness probe can kill before the readiness probe acts."
            }
            Self::ProbeTimeoutOverPeriod => {
                "A hang is found much later than the probe's period suggests."
            }
            Self::RetriesOutlastSchedule => {
                "A failing Job is still retrying when the next one is due."
            }
        }
    }

    /// How bad its findings are.
    pub fn severity(self) -> Severity {
        if self <= Self::PreStopOutlastsGrace { Severity::Error } else { Severity::Warning }
    }

    /// Reads names that are separated by commas.
    pub(crate) fn list(text: &str) -> Result<Vec<Self>, String> {
        let named = |name: &str| {
            Self::ALL.iter().copied().find(|rule| rule.name() == name).ok_or_else(|| {
                let all: Vec<_> = Self::ALL.iter().map(|rule| rule.name()).collect();
                format!("there is no rule {name:?}; the rules are {}", all.join(", "))
            })
        };
        text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(named).collect()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
