//! Things to know beside an answer, and their wording.

mod startup_probe;

use std::fmt;

use crate::{Completion, PhaseEffect, Sampling};
use crashloop_kernel::{Distribution, Gate, NeverReason, Span, Version};
use serde::{Serialize, Serializer};

use crate::output::plain;
use crate::output::words::{about, counted, percent, time_range};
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
    /// Whether a probe kills this `container` depends on when its ticks fall.
    #[non_exhaustive]
    ProbePhaseDecides { container: String, effect: PhaseEffect },
    /// A comparison with the fix at one moment may mislead; this range is fair `instead`.
    #[non_exhaustive]
    FixAtOneMoment { instead: Distribution },
    /// The Job can succeed: the chance and the time.
    JobSucceeds(Completion),
    /// Each trial is so long that the default sample was cut to this many.
    FewTrials(u32),
    /// In a fleet whose pods are created over some time, the fix is spread over that time too.
    FixIsSpread,
    /// A note of another crate: its `sentences`, and perhaps a `listing` to copy.
    Other { sentences: String, listing: Option<String> },
}

impl Note {
    /// A note if a sample of so few `trials` was not asked for.
    pub(crate) fn few_trials(trials: u32, sampling: &Sampling) -> Option<Self> {
        ((1..60).contains(&trials) && sampling.trials.is_none()).then_some(Self::FewTrials(trials))
    }

    fn sentences(&self) -> String {
        match self {
            Self::DecayGateKeepsCap { version } => format!(
                "On {version} this gate alone leaves the cap at 300s, because {} is on and its \
                 setting defaults to 300s. For a cap of 60s, also set \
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
                format!("The wait never reaches the cap: {because}.")
            }
            Self::ResetCutsWait { cap } => format!(
                "The kubelet resets the back-off 10 minutes after a start. With runs this long, \
                 that can end the {cap} wait early, and the waits then begin again from the shortest."
            ),
            Self::ExitZeroBacksOff => {
                "A container that exits with code 0 waits before each restart too, like one that fails."
                    .to_owned()
            }
            &Self::Disrupted { frozen, deleted, replaced } => disrupted(frozen, deleted, replaced),
            Self::BackOffHidden { status, share, back_off } => format!(
                "STATUS reads {status} for {} of this time, and CrashLoopBackOff for {}. It is \
                 still a crash loop: since 1.35, CrashLoopBackOff shows only late in a wait.",
                percent(*share),
                percent(*back_off)
            ),
            Self::StartupProbe(advice) => advice.to_string(),
            Self::Extrapolated => "This is too far to simulate each restart. The range is an \
                                   estimate from the first few hundred, and so a little too wide."
                .to_owned(),
            Self::ProbePhaseDecides { container, effect } => format!(
                "This depends on how soon {container} first starts. Here the {} probe kills its \
                 first run in {} of pods. If the image must be pulled first (--first-start {}), \
                 the checks fall at other moments, and that becomes {}.",
                effect.killer,
                percent(effect.share),
                effect.first_start,
                percent(effect.share_at_any_phase)
            ),
            Self::FixAtOneMoment { instead } => format!(
                "With the fix at one exact moment, luck decides which setting looks better: the \
                 fix may come just before a restart, or just after one. For a fair comparison give \
                 a range, such as --fixed-at {instead}."
            ),
            Self::JobSucceeds(Completion { probability, seconds, .. }) => format!(
                "The Job succeeds in {} of simulations, about {} after it is created (90% of \
                 those: {}).",
                percent(*probability),
                about(seconds.p50),
                time_range(seconds)
            ),
            Self::FewTrials(trials) => format!(
                "This answer rests on only {}, because each takes long. --trials runs more.",
                counted((*trials).into(), "simulation")
            ),
            Self::FixIsSpread => {
                "--fixed-at counts from each pod's own creation, so --spread spreads the fix too."
                    .to_owned()
            }
            Self::Other { sentences, .. } => sentences.clone(),
        }
    }

    /// Lines to copy, shown under the sentences.
    fn block(&self) -> Option<&str> {
        match self {
            Self::StartupProbe(advice) => Some(&advice.yaml),
            Self::Other { listing, .. } => listing.as_deref(),
            _ => None,
        }
    }
}

fn disrupted(frozen: Option<Span>, deleted: Option<Span>, replaced: Option<Span>) -> String {
    let frozen = frozen.map(|at| format!("From {at}, kubectl shows the pod as it last was."));
    let then = match (deleted, replaced) {
        (_, Some(at)) => Some(format!(
            "A new pod takes its place at about {at}, with RESTARTS at 0 and no back-off. Times \
             still count from the creation of the first pod."
        )),
        (Some(at), None) => Some(format!("The pod is deleted at about {at}, and is not replaced.")),
        (None, None) => None,
    };
    Vec::from_iter(frozen.into_iter().chain(then)).join(" ")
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

impl From<String> for Note {
    fn from(sentences: String) -> Self {
        Self::Other { sentences, listing: None }
    }
}
