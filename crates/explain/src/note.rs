//! Notes on the explanation of a paste.

use std::fmt;

use serde::{Serialize, Serializer};

/// A note on the explanation of a paste. It displays, and serializes, as its sentences.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExplainNote {
    /// Several readings fit a row, and the pod's description would decide.
    DescriptionDecides,
    /// Several readings fit, and the delay in the pod's YAML would decide.
    DelayDecides,
    /// Several readings fit a description, and a Killing event would decide.
    EventDecides,
    /// The likeliest reading needs a setting that few nodes have.
    ShorterBackOffIsRare,
    /// In this status, "ago" counts from the exit before the newest.
    AgoIsOneExitBehind,
    /// The last run was unlike the others, which widens the ranges.
    RunsVary,
    /// An event blames a probe, but the last run was not ended by one.
    KillingIsOlder,
    /// The description is from a later time than the row, and the answer counts from it.
    DescriptionIsNewer,
    /// The events are from a later time than the row, and the answer follows them.
    EventsAreNewer,
    /// The description or the log does not fit the row, and the answer follows the row.
    DetailsDoNotFitRow,
    /// The row alone points to another cause or time than all the evidence does.
    RowAloneMisleads,
    /// Events alone give no restart count.
    NoRestartCount,
    /// The paste has no clock, and is assumed to be from soon after this time.
    TakenSoonAfter(String),
}

impl fmt::Display for ExplainNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DescriptionDecides => {
                "To be sure, paste `kubectl describe pod` too: it has the last run and the probes."
            }
            Self::DelayDecides => {
                "To be sure, paste `kubectl get pod -o yaml` too: it states the wait."
            }
            Self::EventDecides => {
                "To be sure, look for a Killing event in `kubectl describe pod`: it names the \
                 probe."
            }
            Self::ShorterBackOffIsRare => {
                "Few nodes have a shorter back-off. If this one has, give --max-restart-period or \
                 --reduced-decay. If not, something on the node may be restarting the container or \
                 the kubelet: look for SandboxChanged in the pod's events."
            }
            Self::AgoIsOneExitBehind => {
                "Until STATUS turns to CrashLoopBackOff, \"ago\" counts from the exit before \
                 this one."
            }
            Self::RunsVary => {
                "The last run does not fit the count and the age, so the runs differ in length. \
                 That makes the ranges wider."
            }
            Self::KillingIsOlder => {
                "An event says that a probe had it killed, but the last run did not end that way. \
                 It may have two problems."
            }
            Self::DescriptionIsNewer => {
                "The description is newer than the row, so the times count from the description."
            }
            Self::EventsAreNewer => {
                "The events are newer than the row, so the answer follows them."
            }
            Self::DetailsDoNotFitRow => {
                "The other lines about this pod do not fit its row, and may be from another time. \
                 The times here follow the row."
            }
            Self::RowAloneMisleads => {
                "The row alone would suggest another cause or time. The answer follows the \
                 description, which shows more."
            }
            Self::NoRestartCount => {
                "For the restart count and closer times, paste `kubectl get pods` too."
            }
            Self::TakenSoonAfter(time) => {
                return write!(
                    f,
                    "The paste has no clock, so it is assumed to be from the 10 minutes after \
                     {time}. If you took it just now, add --now now."
                );
            }
        })
    }
}

impl Serialize for ExplainNote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
