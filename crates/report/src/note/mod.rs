//! Things to know beside an answer, and their wording.

mod alert;
mod explain;
mod startup_probe;

use std::fmt;

use crashloop_kernel::{Distribution, Gate, NeverReason, Span, Version};
use serde::{Serialize, Serializer};

use crate::render::plain;
use crate::render::words::{counted, percent};
pub use alert::*;
pub use explain::*;
pub use startup_probe::StartupProbeAdvice;

/// Something to know beside an answer. It displays, and serializes, as its sentences.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Note {
    /// On this `version` the decay gate alone does not lower the cap.
    #[non_exhaustive]
    DecayGateKeepsCap { version: Version },
    /// `count` run times were read from this `column` of this `file`.
    #[non_exhaustive]
    RunTimesRead { count: usize, column: String, file: String },
    /// The container's command gave its `run` time, its exit `code`, or both.
    #[non_exhaustive]
    ReadFromCommand { container: String, run: Option<Distribution>, code: Option<u8> },
    /// No wait is ever at the cap, for this `reason`, which `because` puts in words.
    #[non_exhaustive]
    NeverCapped { reason: NeverReason, because: String },
    /// The 10-minute reset comes during the wait at the `cap`.
    #[non_exhaustive]
    ResetCutsWait { cap: Span },
    /// A container that exits 0 is restarted, and waits like one that fails.
    ExitZeroBacksOff,
    /// When the pod's status is `frozen` by a lost node, and when it is `deleted` and `replaced`.
    #[non_exhaustive]
    Disrupted { frozen: Option<Span>, deleted: Option<Span>, replaced: Option<Span> },
    /// STATUS reads `status` for this `share` of the time, and CrashLoopBackOff for only `back_off`.
    #[non_exhaustive]
    BackOffHidden { status: String, share: f64, back_off: f64 },
    /// A probe kills a container that would have started up.
    StartupProbe(StartupProbeAdvice),
    /// The range is extrapolated from a steady state.
    Extrapolated,
    /// The description mixes the nominal pod's states with the typical pod's events.
    NominalDescribed,
    /// API requests are estimated as `per_restart` for each restart.
    #[non_exhaustive]
    RequestsEstimated { per_restart: f64 },
    /// In a fleet whose pods are created over some time, the fix is spread over that time too.
    FixIsSpread,
    /// A note on a check of alert rules.
    Alert(AlertNote),
    /// A note on the explanation of a paste.
    Explain(ExplainNote),
    #[doc(hidden)]
    Legacy(String, Option<String>),
}

impl Note {
    fn sentences(&self) -> String {
        match self {
            Self::DecayGateKeepsCap { version } => format!(
                "On {version} the decay gate alone keeps the 300s cap, because {} is on and its \
                 field defaults to 300s. For a 60s cap also set \
                 crashLoopBackOff.maxContainerRestartPeriod: \"60s\" (here, --reduced-decay).",
                Gate::BackOffMax
            ),
            Self::RunTimesRead { count, column, file } => {
                let count = counted(*count as u64, "run time");
                format!("Read {count} from the column {column:?} of {file}.")
            }
            Self::ReadFromCommand { container, run, code } => {
                let what = match (run, code) {
                    (Some(Distribution::Fixed(Span::FOREVER)), _) | (None, None) => {
                        "it stays up".to_owned()
                    }
                    (Some(run), None) => format!("it runs for {run}"),
                    (Some(run), Some(code)) => format!("it runs for {run} and exits {code}"),
                    (None, Some(code)) => format!("it exits {code}. --exit changes that"),
                };
                format!("Read from the command of {container}: {what}.")
            }
            Self::NeverCapped { because, .. } => {
                format!("This loop never reaches the cap: {because}.")
            }
            Self::ResetCutsWait { cap } => format!(
                "This loop never stays at the cap: the 10-minute reset counts from the last \
                 start, so it cuts the {cap} wait short and the delays begin again."
            ),
            Self::ExitZeroBacksOff => "Exit code 0 backs off like any other.".to_owned(),
            &Self::Disrupted { frozen, deleted, replaced } => {
                let frozen = frozen.map(|at| format!("From {at} the pod's status is frozen."));
                let then = match (deleted, replaced) {
                    (_, Some(at)) => Some(format!(
                        "A new pod takes its place at about {at}, with RESTARTS at 0 and no \
                         back-off; times still count from the first pod."
                    )),
                    (Some(at), None) => {
                        Some(format!("The pod is deleted at about {at}, and is not replaced."))
                    }
                    (None, None) => None,
                };
                Vec::from_iter(frozen.into_iter().chain(then)).join(" ")
            }
            Self::BackOffHidden { status, share, back_off } => format!(
                "STATUS will mostly read {status} ({} of this time), not CrashLoopBackOff ({}): \
                 since 1.35 that shows only late in a wait.",
                percent(*share),
                percent(*back_off)
            ),
            Self::StartupProbe(advice) => advice.to_string(),
            Self::Extrapolated => "The range extends the measured steady state statistically, \
                                   instead of following every restart. Far out, most of its width \
                                   is the doubt in the measured time between restarts."
                .to_owned(),
            Self::NominalDescribed => "The states are those with nothing late. The events are the \
                                       typical pod's, since their counts follow real syncs."
                .to_owned(),
            Self::RequestsEstimated { per_restart } => format!(
                "API requests are an estimate: {per_restart} a restart, as KEP-4603 assumes. The \
                 model does not slow a busy node."
            ),
            Self::FixIsSpread => {
                "--fixed-at counts from each pod's own creation, so --spread spreads the fix too."
                    .to_owned()
            }
            Self::Alert(note) => note.to_string(),
            Self::Explain(note) => note.to_string(),
            Self::Legacy(text, _) => text.clone(),
        }
    }

    /// Lines to copy, shown under the sentences.
    fn block(&self) -> Option<&str> {
        match self {
            Self::StartupProbe(advice) => Some(&advice.yaml),
            Self::Alert(note) => note.block(),
            Self::Legacy(_, block) => block.as_deref(),
            _ => None,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&plain(&self.sentences()))?;
        self.block().unwrap_or_default().lines().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl From<AlertNote> for Note {
    fn from(note: AlertNote) -> Self {
        Self::Alert(note)
    }
}

impl From<ExplainNote> for Note {
    fn from(note: ExplainNote) -> Self {
        Self::Explain(note)
    }
}
